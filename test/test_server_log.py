"""Trouble in a server's log fails the test that caused it."""

import os
import signal
import subprocess
import sys

import pytest

from support.cluster import PROJECT, Cluster, ServerTrouble
from support.database import Database

LEAKING_TESTS = """
from conftest import clean_logs, cluster, db

def test_leaks(db):
    db.run("DO $$BEGIN RAISE WARNING 'relcache reference leak: relation t not closed'; END$$")

def test_only_speaks_of_leaks(db):
    db.error("SELECT 'TRAP: leak'::integer")
"""


def test_crash_is_raised_as_the_cluster_ends():
    with pytest.raises(ServerTrouble, match="terminated by signal 9"), Cluster() as cluster:
        db = Database(cluster, cluster.dir)
        os.kill(db.pid, signal.SIGKILL)
        db.close()


def test_warning_in_a_shared_cluster_fails_its_own_test(tmp_path):
    (tmp_path / "test_leaking.py").write_text(LEAKING_TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider"]
    environment = {**os.environ, "PYTHONPATH": str(PROJECT / "test")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    blamed = [line.split()[1] for line in done.stdout.splitlines() if line.startswith(("ERROR", "FAILED"))]
    assert blamed == ["test_leaking.py::test_leaks"], done.stdout
