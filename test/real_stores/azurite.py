"""Azurite on loopback, and enough of a Blob Storage client to fill it."""

import base64
import hmac
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from real_stores.cache import installed
from support.servers import accepts_connections, free_ports, running, scratch_folder, send

ACCOUNT = "account"
CONTAINER = "files"
KEY = b"the account's test key"
VERSION = "2021-08-06"
EXPIRY = "2099-01-01T00:00:00Z"


def signature(*lines: str) -> str:
    return base64.b64encode(hmac.digest(KEY, "\n".join(lines).encode(), "sha256")).decode()


def container_sas(permissions: str) -> str:
    resource = f"/blob/{ACCOUNT}/{CONTAINER}"
    sig = signature(permissions, "", EXPIRY, resource, "", "", "", VERSION, "c", *[""] * 7)
    return urlencode({"sv": VERSION, "sr": "c", "sp": permissions, "se": EXPIRY, "sig": sig})


def account_sas() -> str:
    sig = signature(ACCOUNT, "rwdlc", "b", "co", "", EXPIRY, "", "", VERSION, "", "")
    return urlencode({"sv": VERSION, "ss": "b", "srt": "co", "sp": "rwdlc", "se": EXPIRY, "sig": sig})


@dataclass
class Azurite:
    port: int

    @property
    def credentials(self) -> dict[str, str]:
        return {"accountKey": base64.b64encode(KEY).decode()}

    def url(self, key: str) -> str:
        return f"abfss://{CONTAINER}@{ACCOUNT}.dfs.core.windows.net/{key}"

    def call(self, method: str, key: str, body: bytes, headers: Mapping[str, str]) -> None:
        send(self.port, method, f"/{ACCOUNT}/{CONTAINER}/{quote(key)}?{account_sas()}", body, headers)

    def put(self, key: str, content: bytes, encoding: str | None = None) -> None:
        headers = {"x-ms-blob-content-encoding": encoding} if encoding else {}
        self.call("PUT", key, content, {"x-ms-blob-type": "BlockBlob", **headers})

    def put_folder(self, key: str) -> None:
        """As an account with a hierarchical namespace shows one, with metadata that misleads."""
        metadata = {"x-ms-meta-hdi_isfolder": "true", "x-ms-meta-Name": "elsewhere"}
        self.call("PUT", key, b"", {"x-ms-blob-type": "BlockBlob", **metadata})

    def delete(self, key: str) -> None:
        self.call("DELETE", key, b"", {})


@contextmanager
def azurite_server() -> Iterator[Azurite]:
    server = Azurite(free_ports(1)[0])
    program = installed("azurite") / "node_modules/.bin/azurite-blob"
    environment = {
        "PATH": os.environ["PATH"],
        "AZURITE_ACCOUNTS": f"{ACCOUNT}:{server.credentials['accountKey']}",
        "APPLICATION_INSIGHTS_NO_STATSBEAT": "true",
    }
    flags = f"--blobHost 127.0.0.1 --blobPort {server.port} --disableTelemetry --silent --skipApiVersionCheck"
    command = ["node", str(program), *flags.split(), "--inMemoryPersistence"]
    with scratch_folder() as folder:
        with running(command, folder / "log", lambda: accepts_connections(server.port), environment):
            send(server.port, "PUT", f"/{ACCOUNT}/{CONTAINER}?restype=container&{account_sas()}")
            yield server
