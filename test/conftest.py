import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cluster import SETUP, Cluster
from support.database import Database
from support.faulty import faulty_server
from support.pages import examples_left_to


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item):
    """Runs once the test itself has passed."""
    if item.get_closest_marker("runs_page"):
        assert examples_left_to(item.path) == []


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as running:
        running.query(SETUP)
        yield running


@pytest.fixture(autouse=True)
def clean_logs():
    """Clusters that outlast a test are judged after it; the others, as they end."""
    yield
    for running in Cluster.running:
        running.check_log()


@pytest.fixture
def db(cluster):
    """A new connection, with an empty schema and an empty folder that the server can read."""
    with tempfile.TemporaryDirectory(dir=cluster.dir) as folder:
        Path(folder).chmod(0o755)
        database = Database(cluster, Path(folder))
        database.run("DROP SCHEMA IF EXISTS test CASCADE; CREATE SCHEMA test")
        database.run("SET search_path = test, public; SET statement_timeout = '120s'")
        database.notices.clear()
        yield database
        database.close()


@pytest.fixture
def clerk(db):
    """The name of a role that may create tables in the test's schema, and has no other right."""
    db.run("CREATE ROLE clerk; GRANT ALL ON SCHEMA test TO clerk")
    yield "clerk"
    db.run("RESET ROLE; DROP OWNED BY clerk CASCADE; DROP ROLE clerk")


@pytest.fixture
def new_database(db):
    """Makes a database over the same folder, with the extension or from another's dump."""
    made = {}

    def make(options="", restore=None):
        name = f"extra_{len(made)}"
        db.run(f"CREATE DATABASE {name} {options}")
        made[name] = Database(db.cluster, db.folder, database=name)
        if restore:
            dump = [db.cluster.bin / "pg_dump", db.cluster.conninfo(database=restore.connection.info.dbname)]
            db.cluster.query(f"\\connect {name}\n{subprocess.check_output(dump, encoding='utf-8')}")
        else:
            made[name].run(SETUP)
        return made[name]

    yield make
    for name, database in made.items():
        database.connection.close()
        db.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def web():
    """A web server that refuses everything until it is told how to respond."""
    with faulty_server() as server:
        yield server


@pytest.fixture
def other_web():
    with faulty_server() as server:
        yield server


@pytest.fixture(params=["auto", "avx2", "baseline"])
def each_kernel(db, request):
    db.run(f"SET csv_spark_fdw.simd = '{request.param}'")
