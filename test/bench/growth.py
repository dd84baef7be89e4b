"""Time and peak memory when a job grows tenfold, and how soon a cancel acts."""

import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psycopg

from bench import report
from bench.datasets import Column, Dataset
from bench.harness import Bench
from bench.workloads import COUNT, MIXED_QUERIES
from support.backend import memory_mb
from support.cluster import literal

BOUND_MB = 32
LINEAR = 13  # the most that ten times the work may cost
PAIR = [Column("id", "integer", ""), Column("note", "text", "")]


@dataclass(frozen=True)
class Job:
    name: str
    create: Callable[[Bench, Path, int], None]  # table t, in a folder, at 1 or 10 times the usual size
    queries: dict[str, str]
    allowance_mb: int = 0  # for its longest record, its file list or the server's plan


def large_file(bench: Bench, folder: Path, times: int) -> None:
    mixed = bench.data.mixed()
    header, records = mixed.path.read_bytes().split(b"\n", 1)
    with (folder / "t.csv").open("wb") as file:
        file.writelines([header, b"\n", *[records] * times])
    bench.table(Dataset(folder, mixed.columns))


def many_files(bench: Bench, folder: Path, times: int) -> None:
    for number in range(bench.data.scaled(10_000) * times):
        (folder / f"{number}.csv").write_text(f"id,note\n{number},x\n")
    bench.table(Dataset(folder, PAIR))


def many_columns(bench: Bench, folder: Path, times: int) -> None:
    columns = [Column(f"c{n}", "integer", "") for n in range(160 * times)]
    record = ",".join(map(str, range(1000, 1000 + len(columns)))) + "\n"
    header = ",".join(column.name for column in columns) + "\n"
    (folder / "t.csv").write_text(header + record * bench.data.scaled(10_000))
    bench.table(Dataset(folder, columns))


def long_field(bench: Bench, folder: Path, times: int) -> None:
    (folder / "t.csv").write_text('id,note\n1,"' + "some text\n" * bench.data.scaled(500_000) * times + '"\n')
    bench.table(Dataset(folder, PAIR))


def all_malformed(bench: Bench, folder: Path, times: int) -> None:
    records = 'x,bad value\n1,too,many\n2,"stray"quote\n'
    (folder / "t.csv").write_text("id,note\n" + records * bench.data.scaled(100_000) * times)
    bench.table(Dataset(folder, PAIR), mode="DROPMALFORMED")


def blank_nulls(bench: Bench, folder: Path, times: int) -> None:
    (folder / "t.csv").write_text("id\n1\n" + "\n" * bench.data.scaled(10_000_000) * times + "2\n")
    bench.table(Dataset(folder, PAIR[:1]))


def filler_rows(bench: Bench, folder: Path, times: int) -> None:
    count = bench.data.scaled(5_000_000) * times
    (folder / "t.csv").write_text("id,note\n1,x\n" + "\n" * count + ",\n" * (count // 2) + "2,y\n")
    bench.table(Dataset(folder, PAIR))


def long_footer(bench: Bench, folder: Path, times: int) -> None:
    record = "1," + "x" * 1021 + "\n"
    (folder / "t.csv").write_text("id,note\n" + record * bench.data.scaled(20_000) * times)
    bench.table(Dataset(folder, PAIR), skipFooter=str(128 * times - 1))


def late_evidence(bench: Bench, folder: Path, times: int) -> None:
    columns = [Column(f"c{n}", "numeric" if n % 2 else "date", "") for n in range(10)]
    header = ";".join(column.name for column in columns) + "\n"
    unclear, evidence = (";".join([pair] * 5) + "\n" for pair in ("03/04/2025;1,250", "25/04/2025;1,5"))
    (folder / "t.csv").write_text(header + unclear * bench.data.scaled(120_000) * times + evidence)
    bench.table(Dataset(folder, columns), sep=";")


def many_partitions(bench: Bench, folder: Path, times: int) -> None:
    (folder / "t.csv").write_text("id,note\n" + "1,x\n" * 1000)
    bench.run("DROP TABLE IF EXISTS parts; CREATE TABLE parts (id integer, note text) PARTITION BY LIST (id)")
    for number in range(100 * times):
        bench.run(
            f"CREATE FOREIGN TABLE part_{number} PARTITION OF parts FOR VALUES IN ({number})"
            f" SERVER csv OPTIONS (path {literal(str(folder))})"
        )


JOBS = [
    Job(
        "250 MB to 2.5 GB",
        large_file,
        {name: MIXED_QUERIES[name] for name in ("sums", "group-arithmetic", "every-column", "top-10")},
    ),
    Job("10,000 to 100,000 files", many_files, {"sum": "SELECT sum(id) FROM t"}, 32),
    Job("160 to 1,600 columns", many_columns, {"whole rows": "SELECT count(t.*) FROM t"}),
    Job("a field of 5 to 50 MB", long_field, {"like": "SELECT count(*) FROM t WHERE note LIKE '%z%'"}, 50),
    Job("0.3 to 3 million malformed rows", all_malformed, {"count": COUNT}),
    Job("10 to 100 million blank lines as NULLs", blank_nulls, {"count": COUNT}),
    Job("10 to 100 MB of filler rows", filler_rows, {"count": COUNT}),
    Job("20 to 200 MB, less 127 to 1,279 lines", long_footer, {"count": COUNT}),
    Job(
        "10 to 100 MB before any evidence of formats",
        late_evidence,
        {"every column": f"SELECT {', '.join(f'count(c{n})' for n in range(10))} FROM t"},
    ),
    Job("100 to 1,000 foreign partitions", many_partitions, {"count": "SELECT count(note) FROM parts"}, 32),
]


def measure(bench: Bench, sql: str) -> tuple[float, float]:
    """Seconds, and how far a serial scan raises the size of a new backend that has loaded the code."""
    bench.use_cores(1)
    bench.run("SET max_parallel_workers_per_gather = 0; SET jit = off; SELECT * FROM warm_up")
    pid = bench.connection.info.backend_pid
    before = memory_mb(pid, "VmRSS")
    return bench.time(sql).seconds, memory_mb(pid, "VmHWM") - before


def cancel_delay(bench: Bench, sql: str) -> float:
    asked = []

    def cancel() -> None:
        asked.append(time.perf_counter())
        bench.connection.cancel()

    threading.Timer(0.05, cancel).start()
    try:
        bench.run(sql)
    except psycopg.errors.QueryCanceled:
        return time.perf_counter() - asked[0]
    raise SystemExit("The query ended before it could be cancelled.")


def growth(bench: Bench) -> None:
    """time and memory at ten times the usual size"""
    bench.table(bench.data.tiny(), "warm_up")
    report.table("Ten times the work, on one core", "job", "query", "ms", "growth", "peak MB", "targets")
    for job in JOBS:
        if not bench.wants("file", job.create.__name__):
            continue
        runs = []
        for times in (1, 10):
            folder = Path(tempfile.mkdtemp(dir=bench.data.folder))
            try:
                folder.chmod(0o755)
                job.create(bench, folder, times)
                runs.append([measure(bench, sql) for sql in job.queries.values()])
            finally:
                shutil.rmtree(folder)
        for name, (small, small_mb), (large, large_mb) in zip(job.queries, *runs):
            limit_mb = BOUND_MB + job.allowance_mb
            met = large <= LINEAR * small and large_mb <= limit_mb
            report.row(
                job.name,
                name,
                f"{report.ms(small)} to {report.ms(large)}",
                report.times(large / small),
                f"{small_mb:.1f} to {large_mb:.1f}",
                report.verdict(f"{LINEAR}x and {limit_mb} MB", met),
            )

    bench.table(bench.data.mixed())
    delay = cancel_delay(
        bench, "SELECT (SELECT sum(price) FROM t WHERE id > n) FROM generate_series(1, 1000) n"
    )
    print(f"\nA cancel acted after {report.ms(delay)} ms; {report.verdict('at most 100', delay <= 0.1)}.")
