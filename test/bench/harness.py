"""What every section of the benchmark works with: the server, the peers, the data and the filters."""

import json
import os
import re
import select
import shlex
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psycopg

from bench.datasets import Connection, Dataset, Datasets
from bench.timing import Result, best_of
from support.cluster import PROJECT, Cluster, identifier, literal

OURS = "csv_spark_fdw"
FILE_FDW = "file_fdw"
PEERS = ("duckdb", "polars")
RUNS_OF_A_PEER = 2  # of a slow query: one on each of its engines or readers
ALL_CORES = sorted(os.sched_getaffinity(0))


def peer_version(python: str, name: str) -> str | None:
    command = [python, "-c", f"import {name}; print({name}.__version__)"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None


def file_fdw_source(data: Dataset) -> str:
    """file_fdw reads neither folders nor gzip, so programs feed it those."""
    path = shlex.quote(str(data.path))
    if data.path.is_dir():
        return f"program {literal(f'cd {path} && tail -q -n +2 *.csv')}"
    if data.path.suffix == ".gz":
        return f"program {literal(f'gzip -dc {path}')}, header 'true'"
    return f"filename {literal(str(data.path))}, header 'true'"


def peer_table(data: Dataset) -> tuple[str, dict[str, str]]:
    """A path, and the columns' types. Neither peer has text of a fixed or limited length."""
    types = {column.name: re.sub(r"^(var)?char\(\d+\)", "text", column.type) for column in data.columns}
    return str(data.path / "*.csv" if data.path.is_dir() else data.path), types


class Bench:
    """In a race, each engine runs in a process of its own."""

    def __init__(self, cluster: Cluster, arguments: Namespace, data_folder: Path) -> None:
        self.cluster = cluster
        self.arguments = arguments
        self.data = Datasets(data_folder, arguments.scale, self.connect)
        versions = {name: peer_version(arguments.peers, name) for name in PEERS if self.wants("engine", name)}
        self.peer_versions = {name: version for name, version in versions.items() if version}
        self.peers: dict[str, subprocess.Popen[str]] = {}
        self.connection = self.connect()
        self.run("CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw")

    def wants(self, kind: str, name: str) -> bool:
        """Does the name pass the command line's filter on "file", "query" or "engine"?"""
        return re.search(getattr(self.arguments, kind), name) is not None

    def connect(self) -> Connection:
        return psycopg.connect(self.cluster.conninfo(), autocommit=True, prepare_threshold=None)

    def close(self) -> None:
        self.connection.close()
        while self.peers:
            self.peers.popitem()[1].communicate()

    def use_cores(self, count: int) -> None:
        """Starts afresh, with this process, the server and all that they start pinned to so many cores."""
        self.close()
        postmaster = int((self.cluster.dir / "data/postmaster.pid").read_text().split()[0])
        for process in (0, postmaster):
            os.sched_setaffinity(process, ALL_CORES[-count:])
        self.reconnect()

    def reconnect(self) -> None:
        self.connection.close()
        self.connection = self.connect()
        if self.arguments.cpu_time:
            self.run("SET max_parallel_workers_per_gather = 0")
        for setting in self.arguments.set:
            self.run(f"SET {setting}")

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        cursor = self.connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def table(self, data: Dataset, name: str = "t", server: str = "csv", **options: str) -> None:
        """Creates or replaces one of our tables. The options may override path and header."""
        options = {"path": str(data.path), "header": "true", **options}
        pairs = ", ".join(f"{identifier(key)} {literal(value)}" for key, value in options.items())
        self.create_table(name, data, f"SERVER {server} OPTIONS ({pairs})")

    def file_fdw_table(self, data: Dataset) -> None:
        self.create_table("t", data, f"SERVER files OPTIONS (format 'csv', {file_fdw_source(data)})")

    def create_table(self, name: str, data: Dataset, source: str) -> None:
        self.run(f"DROP FOREIGN TABLE IF EXISTS {name}")
        self.run(f"CREATE FOREIGN TABLE {name} ({data.declaration}) {source}")

    def backend_file(self, name: str) -> str:
        return Path(f"/proc/{self.connection.info.backend_pid}/{name}").read_text()

    def backend_cpu_time(self) -> float:
        return int(self.backend_file("schedstat").split()[0]) / 1e9

    def time(self, sql: str, prepare: Callable[[], object] = lambda: None) -> Result:
        clock = self.backend_cpu_time if self.arguments.cpu_time else time.perf_counter
        result = best_of(lambda: self.run(sql), clock, prepare)
        if self.arguments.explain:
            prepare()
            self.explain(sql, analyze=True)
        return result

    def explain(self, sql: str, analyze: bool) -> None:
        if self.arguments.explain:
            plan = self.run(f"EXPLAIN (ANALYZE {analyze}) {sql}")
            print(*(line for (line,) in plan), sep="\n", file=sys.stderr)

    def time_table(self, data: Dataset, sql: str, **options: str) -> Result:
        self.table(data, "t", "csv", **options)
        return self.time(sql)

    def try_peer(self, name: str, tables: dict[str, Dataset], sql: str) -> Result | None:
        """None if the peer fails, which it then explains on standard error, or takes too long."""
        if name not in self.peers:
            self.peers[name] = subprocess.Popen(
                [self.arguments.peers, "-Wignore", "-m", "bench.peer", name],
                cwd=PROJECT / "test",
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        peer = self.peers[name]
        assert peer.stdin and peer.stdout
        request = {
            "tables": {table: peer_table(data) for table, data in tables.items()},
            "sql": sql,
            "cpu_time": self.arguments.cpu_time,
        }
        print(json.dumps(request), file=peer.stdin, flush=True)
        if select.select([peer.stdout], [], [], RUNS_OF_A_PEER * self.arguments.time_limit)[0]:
            if reply := peer.stdout.readline():
                return Result(**json.loads(reply))
        peer.kill()
        self.peers.pop(name).communicate()
        return None

    def time_peer(self, name: str, data: Dataset, sql: str) -> Result:
        if result := self.try_peer(name, {"t": data}, sql):
            return result
        raise SystemExit(f"{name} failed on: {sql}")

    def time_file_fdw(self, data: Dataset, sql: str) -> Result:
        """In a connection of its own: its queries load the JIT, which our workers would then load too."""
        ours, self.connection = self.connection, self.connect()
        try:
            self.file_fdw_table(data)
            return self.time(sql)
        finally:
            self.connection.close()
            self.connection = ours

    def engines(self) -> list[str]:
        """Ours comes first, and is never filtered out."""
        return [OURS, *(name for name in (FILE_FDW, *self.peer_versions) if self.wants("engine", name))]

    def time_engine(self, engine: str, data: Dataset, sql: str) -> Result:
        if engine == OURS:
            return self.time_table(data, sql)
        if engine == FILE_FDW:
            return self.time_file_fdw(data, sql)
        return self.time_peer(engine, data, sql)
