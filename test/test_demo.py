"""The demo's tour, and its look at a user's own file."""

import os
import pty
import subprocess
import sys

from support.cluster import PROJECT

DEMO = [sys.executable, "-m", "demo"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(PROJECT / "test")}


def demo(*arguments, cwd=PROJECT):
    return subprocess.run([*DEMO, *arguments], cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)


def test_tour():
    done = demo()
    assert done.returncode == 0, done.stdout + done.stderr
    assert "SELECT * FROM invoices;" in done.stdout and "12950.00" in done.stdout


def test_private_file_with_a_relative_and_awkward_name(tmp_path):
    file = tmp_path / "it's [mine] {1}.csv"
    file.write_text("Name;Price\nkettle;12,5\n")
    file.chmod(0o600)
    done = demo(file.name, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "price" in done.stdout and "12.5" in done.stdout


def test_missing_file():
    done = demo("absent.csv")
    assert done.returncode == 1 and "absent.csv is not a file" in done.stderr


def test_stays_in_psql_at_a_terminal(tmp_path):
    (tmp_path / "words.csv").write_text("town,river,bridges\nYork,Ouse,9\n")
    ours, theirs = pty.openpty()
    os.write(ours, b"COPY (SELECT river FROM t) TO STDOUT \\g answer\n\\q\n")
    command = [*DEMO, "words.csv"]
    subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, stdin=theirs, stdout=theirs, timeout=120)
    os.close(ours)
    os.close(theirs)
    assert (tmp_path / "answer").read_text() == "Ouse\n"
