"""Stands between the wrapper and a server on loopback, to count requests, delay them or drop them."""

import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, upstream_port: int, delay: float) -> None:
        super().__init__(("127.0.0.1", 0), Link)
        self.upstream_port = upstream_port
        self.delay = delay
        self.targets: list[str] = []
        self.clients: list[socket.socket] = []

    @property
    def endpoint(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}"

    def drop_connections(self) -> None:
        """As a firewall does to those that have been idle."""
        for client in self.clients:
            hang_up(client)


def hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def pass_answers(upstream: socket.socket, client: socket.socket) -> None:
    with suppress(OSError):
        while data := upstream.recv(1 << 18):
            client.sendall(data)
    hang_up(client)


class Link(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        client = self.request
        self.server.clients.append(client)
        upstream = socket.create_connection(("127.0.0.1", self.server.upstream_port))
        with upstream, suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=pass_answers, args=(upstream, client), daemon=True).start()
            while data := client.recv(1 << 16):
                if data.startswith(b"GET "):
                    self.server.targets.append(data.split()[1].decode())
                    time.sleep(self.server.delay)
                upstream.sendall(data)
            hang_up(upstream)


@contextmanager
def relay_to(port: int, delay: float = 0) -> Iterator[Relay]:
    with Relay(port, delay) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
            relay.drop_connections()
