"""pg_regress: each script in sql/ that has its output in expected/, in a database of its own."""

import os
import subprocess

import pytest

from support.cluster import PG_CONFIG, PROJECT


@pytest.mark.parametrize("name", sorted(file.stem for file in PROJECT.glob("expected/*.out")))
def test_script(cluster, name):
    cluster.wait_until_ready()
    server = {"PGHOST": str(cluster.dir), "PGPORT": str(cluster.port), "PGUSER": "postgres"}
    done = subprocess.run(
        ["make", "-s", "installcheck", f"REGRESS={name}", f"PG_CONFIG={PG_CONFIG}"],
        cwd=PROJECT,
        env={**os.environ, **server},
        capture_output=True,
        text=True,
    )
    differences = PROJECT / "regression.diffs"
    assert done.returncode == 0, differences.read_text() if differences.exists() else done.stderr
