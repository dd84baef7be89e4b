import tempfile
from pathlib import Path

import pytest

from support.cluster import SETUP
from support.database import Database
from support.operands import create_operands


@pytest.fixture(scope="module")
def operands(cluster):
    """A database with the tables of support/operands.py.  A module's tests share it, and its connection."""
    cluster.query("CREATE DATABASE operands")
    with tempfile.TemporaryDirectory(dir=cluster.dir) as folder:
        Path(folder).chmod(0o755)
        db = Database(cluster, Path(folder), database="operands")
        db.run(f"{SETUP} SET statement_timeout = '120s'")
        create_operands(db)
        yield db
        db.close()
    cluster.query("DROP DATABASE operands WITH (FORCE)")


@pytest.fixture
def scratch(operands):
    """The same, in a transaction that is rolled back."""
    with operands.connection.transaction(force_rollback=True):
        yield operands
