"""nginx on loopback, with and without TLS."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.servers import accepts_connections, free_ports, running, scratch_folder, send

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  log_format brief '$connection $status $body_bytes_sent $request_uri';
  access_log access.log brief;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {
    listen 127.0.0.1:%d; listen 127.0.0.1:%d ssl;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    root www;
    location = /ping { return 204; }
    location /no-ranges/ { alias www/; max_ranges 0; }
    location /no-etag/ { alias www/; etag off; }
    location /no-length/ { alias www/; sub_filter_types *; sub_filter 'never there' ''; }
    location /gzip-offered/ { alias www/; gzip on; gzip_types *; }
    location /gzip-encoded/ { alias www/; add_header Content-Encoding gzip; }
    location /private/ { alias www/; auth_basic files; auth_basic_user_file users; }
  }
}
"""


@dataclass
class Nginx:
    folder: Path
    port: int
    tls_port: int

    @property
    def ca_file(self) -> Path:
        return self.folder / "cert.pem"

    def url(self, path: str = "") -> str:
        return f"http://127.0.0.1:{self.port}/{path}"

    def put(self, name: str, content: bytes) -> Path:
        """Replaces the file at once, as a careful publisher does."""
        file = self.folder / "www" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "upload").write_bytes(content)
        return (self.folder / "upload").rename(file)

    def log_of(self, name: str) -> list[tuple[int, int, int]]:
        """The connection, status and body size of each request for a file."""
        send(self.port, "GET", "/ping")  # it logs a request after answering it
        lines = (line.split() for line in (self.folder / "access.log").read_text().splitlines())
        return [(int(line[0]), int(line[1]), int(line[2])) for line in lines if name in line[-1]]


@contextmanager
def nginx_server() -> Iterator[Nginx]:
    with scratch_folder() as folder:
        server = Nginx(folder, *free_ports(2))
        (folder / "nginx.conf").write_text(CONFIGURATION % (server.port, server.tls_port))
        (folder / "users").write_text("ann:{PLAIN}open sesame\n")
        make_certificate = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
            " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        )
        subprocess.run(make_certificate.split(), cwd=folder, check=True, capture_output=True)
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        command = [program, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
        with running(command, folder / "error.log", lambda: accepts_connections(server.tls_port)):
            yield server
