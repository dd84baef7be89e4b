"""The landing-zone functions, against the plain SQL that they stand in for."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

from bench import report
from bench.costs import compare
from bench.datasets import Dataset
from bench.harness import Bench
from bench.timing import Result, check_agreement
from bench.workloads import COUNT, EVERY_COLUMN

LOAD = "SELECT sum(rows) FROM csv_spark_load('t', 'target')"
INSERT = "INSERT INTO target SELECT * FROM t"


def new_target(bench: Bench) -> None:
    bench.run("DROP TABLE IF EXISTS target; CREATE TABLE target (LIKE t)")


def time_filling(bench: Bench, sql: str) -> Result:
    seconds = bench.time(sql, lambda: new_target(bench)).seconds
    return Result(seconds, bench.time("SELECT count(*), sum(price) FROM target").answer)


def audits(bench: Bench) -> None:
    scan = bench.time_table(bench.data.mixed(), EVERY_COLUMN)
    jobs = {
        "check": ("SELECT sum(records) FROM csv_spark_check('t')", bench.time(COUNT)),
        "rejects": ("SELECT count(*) FROM csv_spark_rejects('t')", Result(0, [[0]])),
    }
    for name, (sql, expected) in jobs.items():
        if bench.wants("query", name):
            result = bench.time(sql)
            check_agreement(name, {name: result, "expected": expected})
            report.cost_row(name, result.seconds, "reading every column", scan.seconds, 1.5)


def one_new_file(bench: Bench) -> None:
    """The old files are made unreadable, so the load fails if it opens one."""
    count = bench.data.scaled(10_000)
    source = bench.data.folder_of_files("loaded", count, 1)
    with tempfile.TemporaryDirectory(dir=bench.data.folder) as scratch:
        os.chmod(scratch, 0o755)
        folder = Path(shutil.copytree(source.path, f"{scratch}/files"))
        bench.table(Dataset(folder, source.columns))
        first = time_filling(bench, LOAD)
        for file in folder.iterdir():
            file.chmod(0)
        numbers = itertools.count()

        def add_file() -> None:
            shutil.copy(bench.data.tiny().path, folder / f"new-{next(numbers)}.csv")

        result = bench.time(LOAD, add_file)
    check_agreement("one new file", {"loaded": result, "expected": Result(0, [[100]])})
    job = f"load one new file, opening none of {count:,} loaded"
    report.cost_row(job, result.seconds, "their first load", first.seconds, None)


def landing(bench: Bench) -> None:
    """check, rejects and load"""
    report.cost_table("The landing zone, on one core")
    audits(bench)
    if bench.wants("query", "load"):
        bench.table(bench.data.medium())
        compare("load", time_filling(bench, LOAD), "INSERT ... SELECT", time_filling(bench, INSERT), 1.2)
    if bench.wants("query", "one-new-file"):
        one_new_file(bench)
    bench.run("DROP TABLE IF EXISTS target")
