"""Server processes on loopback, for as long as a test needs them."""

import http.client
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def send(
    port: int, method: str, target: str, body: bytes = b"", headers: Mapping[str, str] | None = None
) -> Reply:
    """Raises if the server refuses."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, target, body, dict(headers or {}))
        response = connection.getresponse()
        reply = Reply(response.status, response.headers, response.read())
    finally:
        connection.close()
    if reply.status >= 400:
        raise OSError(f"{method} {target}: {reply.status} {reply.body[:500]!r}")
    return reply


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="csvfdw-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def running(
    command: Sequence[str | Path],
    log: Path,
    is_ready: Callable[[], object],
    environment: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """Runs a server, once is_ready gives something true without an OSError."""
    with open(log, "wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent, env=environment)
    try:
        deadline = time.monotonic() + 180
        while not answers(is_ready):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait()


def answers(is_ready: Callable[[], object]) -> bool:
    try:
        return bool(is_ready())
    except OSError:
        return False


def accepts_connections(port: int) -> bool:
    socket.create_connection(("127.0.0.1", port)).close()
    return True
