import re
import uuid

import pytest

from real_stores.azurite import azurite_server
from real_stores.hdfs import hdfs_server
from real_stores.minio import minio_server
from real_stores.relay import relay_to
from support.remote import COLUMNS, make_server


@pytest.fixture(scope="session")
def minio():
    with minio_server() as server:
        yield server


@pytest.fixture(scope="session")
def azurite():
    with azurite_server() as server:
        yield server


@pytest.fixture(scope="session")
def hdfs():
    with hdfs_server() as server:
        yield server


class Folder:
    """A new folder in a store, which the foreign server "store" reaches through a relay."""

    def __init__(self, db, server, relay):
        self.db, self.server, self.relay = db, server, relay
        self.key = uuid.uuid4().hex
        self.connect(server.credentials)

    def connect(self, credentials, **options):
        make_server(self.db, credentials, endpoint=self.relay.endpoint, **options)

    def url(self, name=""):
        return self.server.url(f"{self.key}/{name}".rstrip("/"))

    def put(self, name, content, **more):
        self.server.put(f"{self.key}/{name}", content, **more)

    def table(self, name="", columns=COLUMNS, scheme=None, **options):
        url = re.sub(r"^\w+", scheme, self.url(name)) if scheme else self.url(name)
        self.db.table(columns, url, server="store", **options)
        self.relay.targets.clear()


@pytest.fixture(params=["minio", "azurite", "hdfs"])
def folder(request, db):
    server = request.getfixturevalue(request.param)
    with relay_to(server.port) as relay:
        yield Folder(db, server, relay)
