"""Starts a throwaway cluster, and queries the sample files or a file of your own."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from support.cluster import SERVER_USER, SETUP, Cluster, literal
from support.pages import copy_sample_files, with_data_folder

TOUR = Path(__file__).with_name("tour.sql")


def psql(cluster: Cluster, *arguments: str) -> list[str]:
    return [str(cluster.bin / "psql"), *arguments, cluster.conninfo()]


def show(cluster: Cluster, script: str) -> bool:
    """Prints each statement and then its result, up to the first error."""
    command = psql(cluster, "-X", "--quiet", "--echo-all", "--set=ON_ERROR_STOP=1", "--pset=pager=off")
    script = script.replace("\n\n", "\n \n")  # psql would not echo an empty line
    return subprocess.run(command, input=script, encoding="utf-8", stderr=subprocess.STDOUT).returncode == 0


def readable_by_server(cluster: Cluster, path: Path) -> Path:
    """Under root the server runs as another user, who gets a copy of what it may not read."""
    if SERVER_USER is None:
        return path
    probe = subprocess.run(["find", path, "!", "-readable"], user=SERVER_USER, cwd="/", capture_output=True)
    if probe.returncode == 0 and not probe.stdout:
        return path
    copy = cluster.dir / "copy" / path.name
    copy.parent.mkdir()
    if path.is_dir():
        shutil.copytree(path, copy)
    else:
        shutil.copyfile(path, copy)
    for entry in (copy, *copy.rglob("*")):
        shutil.chown(entry, SERVER_USER)
    return copy


def script_for_file(cluster: Cluster, file: Path) -> str:
    path = literal(re.sub(r"[][*?{}\\]", r"\\\g<0>", str(readable_by_server(cluster, file))))
    if "\\" not in path:
        path = path.removeprefix("E")
    return f"SELECT csv_spark_open({path}, name => 't');\n\n\\d t\nSELECT * FROM t LIMIT 10;\n"


def converse(cluster: Cluster, script: str) -> None:
    """The table is temporary, so the session that stays open has to make it."""
    greeting = "Your file is the table t. Leave with \\\\q, which removes this server."
    startup = cluster.dir / "psqlrc"
    startup.write_text(f"\\set ECHO all\n{script}\\set ECHO none\n\\echo '{greeting}'\n", encoding="utf-8")
    signal.signal(signal.SIGINT, lambda *_: None)  # it is meant for psql's query
    subprocess.run(psql(cluster, "--pset=pager=off"), env={**os.environ, "PSQLRC": str(startup)})


def main() -> int:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=lambda name: Path(name).expanduser().resolve())
    file = parser.parse_args().file
    if file and not (file.is_file() or file.is_dir()):
        sys.exit(f"{file} is not a file or a folder.")

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    with Cluster() as cluster:
        cluster.dir.chmod(0o700)  # the server trusts whoever reaches its socket
        if not file:
            return 0 if show(cluster, with_data_folder(TOUR.read_text(), copy_sample_files(cluster))) else 1
        cluster.query(SETUP)
        script = script_for_file(cluster, file)
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return 0 if show(cluster, script) else 1
        converse(cluster, script)
        return 0


if __name__ == "__main__":
    sys.exit(main())
