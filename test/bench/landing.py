"""The landing-zone functions, against the plain SQL that they stand in for."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

from bench import report
from bench.costs import compare
from bench.datasets import MIXED, WIDE, Dataset
from bench.harness import Bench
from bench.timing import Result, check_agreement
from bench.workloads import COUNT, EVERY_COLUMN
from support.cluster import literal

LOAD = "SELECT sum(rows) FROM csv_spark_load('t', 'target')"
PLAIN = "CREATE TABLE target (LIKE t)"
KEYED = "CREATE TABLE target (LIKE t, PRIMARY KEY (id))"
INDEXED = f"{KEYED}; CREATE INDEX ON target (customer_id); CREATE INDEX ON target (email)"
PARTITIONED = f"{PLAIN} PARTITION BY HASH (id);" + "".join(
    f"CREATE TABLE target_{n} PARTITION OF target FOR VALUES WITH (MODULUS 8, REMAINDER {n});"
    for n in range(8)
)


def time_filling(bench: Bench, sql: str, creation: str = PLAIN) -> Result:
    def prepare() -> None:
        bench.run(f"DROP TABLE IF EXISTS target; {creation}")
        # Else some runs reuse WAL files and others must create them, which can double a load's time.
        bench.run("CHECKPOINT")

    seconds = bench.time(sql, prepare).seconds
    return Result(seconds, bench.time("SELECT count(*), sum(price) FROM target").answer)


def copy_from(data: Dataset, table: str) -> str:
    return f"COPY {table} FROM {literal(str(data.path))} (FORMAT csv, HEADER)"


def against_copy(bench: Bench) -> None:
    data = bench.data.medium()
    bench.table(data)
    targets = {
        "load, primary key": KEYED,
        "load, two more indexes": INDEXED,
        "load, 8 partitions": PARTITIONED,
    }
    for job, creation in targets.items():
        copied = time_filling(bench, copy_from(data, "target"), creation)
        compare(job, time_filling(bench, LOAD, creation), "COPY FROM", copied)


def plain_tables(bench: Bench) -> None:
    """The three ways to fill a table, from files of few and of many columns."""
    narrow = [column for column in MIXED if column.name in ("id", "price", "email")]
    wide = [*WIDE[:-1], *(column for column in MIXED if column.name == "price")]
    files = {
        "3 columns": bench.data.generated("load-narrow.csv", narrow, bench.data.scaled(1_000_000)),
        "13 columns": bench.data.medium(),
        "150 columns": bench.data.generated("load-wide.csv", wide, bench.data.scaled(40_000)),
    }
    ways = {
        "load": (LOAD, PLAIN),
        "INSERT ... SELECT": ("INSERT INTO target TABLE t", PLAIN),
        "CREATE TABLE AS": ("CREATE TABLE target AS TABLE t", ""),
    }
    for shape, data in files.items():
        bench.table(data)
        copied = time_filling(bench, copy_from(data, "target"))
        for way, (sql, creation) in ways.items():
            compare(f"{way}, {shape}", time_filling(bench, sql, creation), "COPY FROM", copied, 0.4)


def against_staging(bench: Bench) -> None:
    """Half of the file's keys are there already."""
    data = bench.data.medium()
    bench.table(data)
    creation = f"{KEYED}; INSERT INTO target (id) SELECT id FROM t WHERE id % 2 = 0"
    assignments = ", ".join(f"{c.name} = EXCLUDED.{c.name}" for c in data.columns if c.name != "id")
    staged = f"""CREATE TEMP TABLE staging (LIKE t) ON COMMIT DROP; {copy_from(data, "staging")};
                 INSERT INTO target TABLE staging ON CONFLICT (id) DO UPDATE SET {assignments}"""
    load = "SELECT sum(rows) FROM csv_spark_load('t', 'target', key => '{id}')"
    keyed = time_filling(bench, load, creation)
    compare("load by key", keyed, "a staging table and ON CONFLICT", time_filling(bench, staged, creation), 1)


def repeated_keys(bench: Bench) -> None:
    """Only the last line of each of 2,000 days is wanted."""
    data = bench.data.medium()
    bench.table(data)
    creation = "CREATE TABLE target (LIKE t, PRIMARY KEY (day))"
    staged = f"""CREATE TEMP TABLE staging (LIKE t) ON COMMIT DROP; {copy_from(data, "staging")};
                 INSERT INTO target SELECT DISTINCT ON (day) * FROM staging ORDER BY day, id DESC"""
    load = "SELECT sum(rows) FROM csv_spark_load('t', 'target', key => '{day}')"
    keyed, peer = (time_filling(bench, sql, creation) for sql in (load, staged))
    compare("load by a key that repeats", keyed, "a staging table and DISTINCT ON", peer, 1)


def replaced_files(bench: Bench) -> None:
    """Every file loses its first record, and then every tenth also gets a malformed one at its end."""
    count = bench.data.scaled(2000)
    source = bench.data.folder_of_files("replaced", count, 100)
    sql = """SELECT sum(rows), count(problem)
             FROM csv_spark_load('t', 'target', skip_bad => true, on_change => 'replace')"""
    with tempfile.TemporaryDirectory(dir=bench.data.folder) as scratch:
        os.chmod(scratch, 0o755)
        bench.table(Dataset(Path(scratch), source.columns))

        def time_replacing(bad: range) -> float:
            def load_and_correct() -> None:
                shutil.copytree(source.path, scratch, dirs_exist_ok=True)
                bench.run("DROP TABLE IF EXISTS target; CREATE TABLE target (LIKE t, _file_path text)")
                bench.run(LOAD)
                for number, file in enumerate(sorted(Path(scratch).iterdir())):
                    header, _, *records = file.read_bytes().splitlines(keepends=True)
                    file.write_bytes(b"".join([header, *records, b"oops\n" * (number in bad)]))

            result = bench.time(sql, load_and_correct)
            expected = Result(0, [[99 * (count - len(bad)), len(bad)]])
            check_agreement("replaced files", {"loaded": result, "expected": expected})
            return result.seconds

        job = f"replace {count:,} files, a tenth of them bad"
        report.cost_row(job, time_replacing(range(0, count, 10)), "none bad", time_replacing(range(0)), 3)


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
        numbers = itertools.count(1)

        def add_file() -> None:
            number = next(numbers)
            content = bench.data.tiny().path.read_bytes().replace(b"\n", b"\n%d" % number, 1)
            (folder / f"new-{number}.csv").write_bytes(content)

        result = bench.time(LOAD, add_file)
    check_agreement("one new file", {"loaded": result, "expected": Result(0, [[100]])})
    job = f"load one new file, opening none of {count:,} loaded"
    report.cost_row(job, result.seconds, "their first load", first.seconds, None)


def landing(bench: Bench) -> None:
    """check, rejects and load"""
    report.cost_table("The landing zone, on one core")
    audits(bench)
    if bench.wants("query", "load"):
        plain_tables(bench)
        against_copy(bench)
    if bench.wants("query", "key"):
        against_staging(bench)
        repeated_keys(bench)
    if bench.wants("query", "replaced-files"):
        replaced_files(bench)
    if bench.wants("query", "one-new-file"):
        one_new_file(bench)
    bench.run("DROP TABLE IF EXISTS target")
