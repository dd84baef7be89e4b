"""Runs DuckDB or Polars in their own Python: a request on each input line, a result on each output line."""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from bench.timing import Result, best_of

Clock = Callable[[], float]
Tables = dict[str, tuple[str, dict[str, str]]]  # by name: the path, and the columns' types
CORES = len(os.sched_getaffinity(0))


def run_duckdb(duckdb: Any, tables: Tables, sql: str, clock: Clock) -> Result:
    connection = duckdb.connect(config={"threads": CORES, "autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")

    def timed(parallel: bool) -> Result:
        for name, (path, columns) in tables.items():
            connection.execute(
                f"CREATE OR REPLACE VIEW {name} AS FROM read_csv('{path}', columns = {columns},"
                f""" header = true, auto_detect = false, delim = ',', quote = '"', escape = '"',"""
                f" parallel = {parallel})"
            )
        return best_of(lambda: list(connection.execute(sql).fetchall()), clock)

    # Its parallel reader can take a quoted line break for a record's end, and then refuses the file.
    try:
        return timed(True)
    except duckdb.Error:
        return timed(False)


def polars_type(polars: Any, name: str) -> Any:
    if name.startswith("numeric"):
        return polars.Decimal(*map(int, name.removeprefix("numeric").strip("()").split(",")))
    return {
        "integer": polars.Int32,
        "bigint": polars.Int64,
        "double precision": polars.Float64,
        "boolean": polars.Boolean,
        "date": polars.Date,
        "timestamp": polars.Datetime("us"),
        "text": polars.String,
    }[name]


def run_polars(polars: Any, tables: Tables, sql: str, clock: Clock) -> Result:
    """A lazy scan, on whichever of Polars' two engines is faster for the query."""
    sources = {
        table: (path, {name: polars_type(polars, kind) for name, kind in columns.items()})
        for table, (path, columns) in tables.items()
    }

    def timed(engine: str) -> Result:
        def run() -> Any:
            frames = {name: polars.scan_csv(path, schema=types) for name, (path, types) in sources.items()}
            return polars.SQLContext(frames).execute(sql).collect(engine=engine).rows()

        return best_of(run, clock)

    return min(map(timed, ("streaming", "in-memory")), key=lambda result: result.seconds)


def main(name: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = str(CORES)
    module = importlib.import_module(name)
    run = {"duckdb": run_duckdb, "polars": run_polars}[name]
    for line in sys.stdin:
        request = json.loads(line)
        clock = time.process_time if request["cpu_time"] else time.perf_counter
        result = run(module, request["tables"], request["sql"], clock)
        print(json.dumps(asdict(result)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
