"""A throwaway PostgreSQL cluster that runs this checkout's build, without installing it."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PG_CONFIG = os.environ.get("PG_CONFIG", "pg_config")
SERVER_USER = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
SETUP = "CREATE EXTENSION csv_spark_fdw; CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw;"

# What a server logs of a crash, a failed assertion, a sanitizer's finding, a leak or damaged memory.
TROUBLE_SIGNS = [
    r"\] LOG:  (.* was terminated by signal|terminating any other active server processes)",
    r"^TRAP: |\] PANIC:  ",
    r"^==\d+== ?ERROR: |^\S+:\d+:\d+: runtime error: ",
    r"\] WARNING:  .*(\bleak|not closed|still (referenced|active)|left non-empty|don't own a lock)",
    r"\] WARNING:  (problem in |detected write past chunk end|\w+Transaction while in)",
]
TROUBLE = re.compile("|".join(TROUBLE_SIGNS), re.MULTILINE)


@cache
def pg_config(flag: str) -> str:
    return subprocess.check_output([PG_CONFIG, flag], text=True).strip()


def literal(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'", "''")
    return "E'" + escaped.replace("\r", "\\r").replace("\n", "\\n") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def link_missing(source: Path, target: Path) -> None:
    """Completes target with links to whatever source has and it lacks."""
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        twin = target / entry.name
        if not os.path.lexists(twin):
            twin.symlink_to(entry)
        elif entry.is_dir() and not twin.is_symlink():
            link_missing(entry, twin)


def make_install(source: Path, stage: Path) -> None:
    command = ["make", "-s", "install", f"DESTDIR={stage}", f"PG_CONFIG={PG_CONFIG}"]
    subprocess.run(command, cwd=source, check=True, stdout=subprocess.DEVNULL)


class ServerTrouble(Exception):
    pass


class Cluster:
    """Context manager. Reached on a private socket in `dir`; keywords are server settings."""

    running: list["Cluster"] = []

    def __init__(self, **settings: str) -> None:
        for_all = dict(pair.split("=", 1) for pair in os.environ.get("SERVER_SETTINGS", "").split())
        self.bin = Path(pg_config("--bindir"))
        self.settings = {"listen_addresses": "''", "fsync": "off", "timezone": "UTC", **for_all, **settings}
        self.port = int(self.settings.setdefault("port", "5432"))
        self.log_judged = 0

    def __enter__(self) -> "Cluster":
        os.umask(0o022)
        self.dir = Path(tempfile.mkdtemp(prefix="csvfdw-"))
        self.dir.chmod(0o755)
        if SERVER_USER:
            shutil.chown(self.dir, SERVER_USER)
        self._stage()
        self.run_as_server(
            "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"
        )
        with open(self.dir / "data/postgresql.conf", "a") as conf:
            conf.write(f"unix_socket_directories = '{self.dir}'\n")
            conf.writelines(f"{name} = {value}\n" for name, value in self.settings.items())
        self.start()
        Cluster.running.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        Cluster.running.remove(self)
        try:
            self.stop("immediate")
        finally:
            try:
                self.check_log()
            finally:
                shutil.rmtree(self.dir)

    def check_log(self) -> None:
        """Raises if the log has shown trouble since the last call.

        A test that crashes the server on purpose says so, by calling this under pytest.raises.
        """
        with open(self.dir / "log", "rb") as log:
            log.seek(self.log_judged)
            text = log.read().decode(errors="replace")
            self.log_judged = log.tell()
        if trouble := TROUBLE.search(text):
            start = text.rfind("\n", 0, trouble.start()) + 1
            raise ServerTrouble(f"the server's log says:\n{text[start:][:6000]}")

    def install(self, stage: Path) -> None:
        make_install(PROJECT, stage)

    def _stage(self) -> None:
        """The server finds its files relative to its binary, so a copy of that sees our stage."""
        stage = self.dir / "stage"
        self.install(stage)
        for flag in ("--sharedir", "--pkglibdir"):
            link_missing(Path(pg_config(flag)), Path(f"{stage}{pg_config(flag)}"))
        self.postgres = Path(f"{stage}{self.bin}/postgres")
        self.postgres.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.bin / "postgres", self.postgres)

    def start(self) -> None:
        self.run_as_server("pg_ctl", "-D", "data", "-l", "log", "-p", str(self.postgres), "-w", "start")

    def stop(self, mode: str = "fast") -> None:
        self.run_as_server("pg_ctl", "-D", "data", "-m", mode, "stop")

    def run_single_user(self, script: str) -> None:
        """The server must be stopped."""
        log = str(self.dir / "log")
        self.run_as_server(str(self.postgres), "--single", "-D", "data", "-r", log, "postgres", script=script)

    def run_as_server(self, program: str, *args: str, script: str = "") -> None:
        command = [str(self.bin / program), *args]
        preload = os.environ.get("SERVER_PRELOAD")  # a sanitizer's library, which must be loaded first
        environment = {**os.environ, "LD_PRELOAD": preload} if preload else None
        subprocess.run(
            command,
            cwd=self.dir,
            user=SERVER_USER,
            env=environment,
            input=script.encode(),
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def conninfo(self, user: str = "postgres", database: str = "postgres") -> str:
        return f"host={self.dir} port={self.port} user={user} dbname={database} client_encoding=UTF8"

    def psql(self, script: str, user: str = "postgres") -> "subprocess.CompletedProcess[str]":
        """Runs a script up to its first error."""
        command = [str(self.bin / "psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", self.conninfo(user)]
        return subprocess.run(
            command, input=script, capture_output=True, encoding="utf-8", errors="replace"
        )

    def query(self, script: str) -> str:
        """The script's output; raises if it fails."""
        done = self.psql(script)
        if done.returncode:
            raise RuntimeError(done.stderr.strip())
        return done.stdout.strip()

    def wait_until_ready(self) -> None:
        """Waits out crash recovery."""
        for _ in range(300):
            if self.psql("SELECT").returncode == 0:
                return
            time.sleep(0.1)
        raise RuntimeError("the server did not come back")
