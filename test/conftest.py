import tempfile
from pathlib import Path

import pytest

from support.cluster import SETUP, Cluster
from support.database import Database


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as running:
        running.query(SETUP)
        yield running


@pytest.fixture
def db(cluster):
    """A new connection, with an empty schema and an empty folder that the server can read."""
    cluster.wait_until_ready()
    with tempfile.TemporaryDirectory(dir=cluster.dir) as folder:
        Path(folder).chmod(0o755)
        database = Database(cluster, Path(folder))
        database.run("DROP SCHEMA IF EXISTS test CASCADE; CREATE SCHEMA test")
        database.run("SET search_path = test, public; SET statement_timeout = '120s'")
        database.notices.clear()
        yield database
        database.connection.close()
