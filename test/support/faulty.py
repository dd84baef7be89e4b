"""A web server on loopback that misbehaves on request, and records what it is asked."""

import hashlib
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    method: str
    target: str
    headers: Message

    @property
    def range(self) -> tuple[int, int] | None:
        match = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        return (int(match[1]), int(match[2])) if match else None

    @property
    def is_probe(self) -> bool:
        """Does it only want to know the file's size and version?"""
        return self.range == (0, 0)


@dataclass
class Answer:
    """A header that is None is left out; without a length, closing the connection ends the body."""

    status: int
    body: bytes = b""
    headers: dict[str, str | None] = field(default_factory=dict)
    cut_at: int | None = None
    stalls: bool = False  # at cut_at, or else before the headers
    body_delay: float = 0  # as on a slow connection


def file_answer(asked: Asked, content: bytes, ranges: bool = True, etag: bool = True) -> Answer:
    """What a sound server would answer."""
    tag = f'"{hashlib.sha1(content).hexdigest()}"' if etag else None
    if tag and asked.headers.get("If-Match", tag) != tag:
        return Answer(412)
    if not (ranges and asked.range):
        return Answer(200, content, {"ETag": tag})
    first, last = asked.range[0], min(asked.range[1], len(content) - 1)
    if first >= len(content):
        return Answer(416, headers={"Content-Range": f"bytes */{len(content)}"})
    headers = {"ETag": tag, "Content-Range": f"bytes {first}-{last}/{len(content)}"}
    return Answer(206, content[first:last + 1], headers)


def redirect(location: str, status: int = 302) -> Answer:
    return Answer(status, headers={"Location": location})


class FaultyServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.respond: Callable[[Asked], Answer] = lambda asked: Answer(403)
        self.log: list[Asked] = []
        self.closing = threading.Event()

    def url(self, path: str = "") -> str:
        return f"http://127.0.0.1:{self.server_port}/{path}"

    def fetched(self, content: bytes) -> int:
        """How much of a file the logged requests have asked for, but for the probes."""
        return sum(len(file_answer(asked, content).body) for asked in self.log if not asked.is_probe)

    def serve(self, content: bytes, **kind: bool) -> None:
        self.respond = lambda asked: file_answer(asked, content, **kind)


class Handler(BaseHTTPRequestHandler):
    """As a proxy it forwards nothing: it answers for every host itself."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FaultyServer

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        asked = Asked(self.command, self.path, self.headers)
        self.server.log.append(asked)
        answer = self.server.respond(asked)
        headers: dict[str, str | None] = {"Content-Length": str(len(answer.body)), **answer.headers}
        if answer.cut_at is not None or not answer.stalls:
            self.send_response(answer.status)
            for name, value in headers.items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            time.sleep(answer.body_delay)
            self.wfile.write(answer.body[:answer.cut_at])
        if answer.stalls:
            self.server.closing.wait()
        self.close_connection = answer.cut_at is not None or headers["Content-Length"] is None

    do_CONNECT = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def faulty_server() -> Iterator[FaultyServer]:
    with FaultyServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
