"""A folder as an S3 bucket on loopback, which answers each request after a delay.

A real store does its work on other machines. This one checks no signature and no checksum, so as to
take as little as it can from the cores that are being timed.
"""

import asyncio
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

BUCKET = "files"
PAGE_KEYS = 1000
SMALL_BODY = 65536


def head(status: int, length: int, more: str = "") -> bytes:
    return f'HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nETag: "1"\r\n{more}\r\n'.encode()


class Bucket:
    """Its listings know no folder below the one that is asked for."""

    def __init__(self, root: Path, delay: float, names: list[str]) -> None:
        paths = [root / name for name in names]
        files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
        self.sizes = {str(file.relative_to(root)): file.stat().st_size for file in files}
        self.root, self.delay = root, delay

    @cache
    def page(self, prefix: str, start: int) -> bytes:
        keys = [key for key in self.sizes if key.startswith(prefix)][start:]
        items = [
            f'<Contents><Key>{key}</Key><Size>{self.sizes[key]}</Size><ETag>"1"</ETag></Contents>'
            for key in keys[:PAGE_KEYS]
        ]
        if len(keys) > PAGE_KEYS:
            items.append(f"<NextContinuationToken>{start + PAGE_KEYS}</NextContinuationToken>")
        body = f"<ListBucketResult>{''.join(items)}</ListBucketResult>".encode()
        return head(200, len(body)) + body

    async def send_object(self, key: str, request: str, writer: asyncio.StreamWriter) -> None:
        size = self.sizes[key]
        if match := re.search(r"Range: bytes=(\d+)-(\d+)", request):
            first, count = int(match[1]), min(int(match[2]) + 1, size) - int(match[1])
            start = head(206, count, f"Content-Range: bytes {first}-{first + count - 1}/{size}\r\n")
        else:
            first, count, start = 0, size, head(200, size)
        with open(f"{self.root}/{key}", "rb", buffering=0) as file:
            if count <= SMALL_BODY:
                file.seek(first)
                writer.write(start + file.read(count))
            else:
                writer.write(start)
                await asyncio.get_running_loop().sendfile(writer.transport, file, first, count)

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                request = (await reader.readuntil(b"\r\n\r\n")).decode()
                await asyncio.sleep(self.delay)
                url = urlsplit(request.split(" ", 2)[1])
                key = unquote(url.path).removeprefix(f"/{BUCKET}/")
                if url.query:
                    query = parse_qs(url.query)
                    writer.write(self.page(query["prefix"][0], int(query.get("continuation-token", "0")[0])))
                elif key in self.sizes:
                    await self.send_object(key, request, writer)
                else:
                    writer.write(head(404, 0))
        writer.close()

    async def serve(self) -> None:
        server = await asyncio.start_server(self.converse, "127.0.0.1", 0, backlog=1024)
        print(server.sockets[0].getsockname()[1], flush=True)
        await server.serve_forever()


@contextmanager
def slow_bucket(paths: list[Path], delay: float) -> Iterator[str]:
    """Serves these files and folders, which share a parent, from a process of its own. Gives its endpoint."""
    command = [sys.executable, __file__, str(paths[0].parent), str(delay), *(path.name for path in paths)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


if __name__ == "__main__":
    asyncio.run(Bucket(Path(sys.argv[1]), float(sys.argv[2]), sys.argv[3:]).serve())
