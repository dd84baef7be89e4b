"""The functions for a first look at a file."""

from collections.abc import Callable
from functools import partial

from bench import report
from bench.datasets import Dataset
from bench.harness import OURS, Bench
from bench.timing import Result, check_agreement
from bench.workloads import MIXED_QUERIES
from support.cluster import literal


def time_prepared(bench: Bench, sql: str) -> Result:
    """Leaves out the server's parsing of a column list, which shows beside a scan of a few rows."""
    bench.run(f"DEALLOCATE ALL; PREPARE timed AS {sql}")
    return bench.time("EXECUTE timed")


def read_against_table(bench: Bench) -> None:
    report.cost_table("csv_spark_read against a foreign table, on one core")
    sources: list[tuple[str, Dataset, Callable[[str], Result]]] = [
        ("100 rows", bench.data.tiny(), bench.time),
        ("100 rows, prepared", bench.data.tiny(), partial(time_prepared, bench)),
        ("mixed", bench.data.mixed(), bench.time),
    ]
    for size, data, timed in sources:
        call = f"""csv_spark_read({literal(str(data.path))}, '{{"header": true}}') AS t({data.declaration})"""
        for name in ("sums", "filter", "group", "top-10"):
            if bench.wants("file", size) and bench.wants("query", name):
                bench.table(data)
                table = timed(MIXED_QUERIES[name])
                function = timed(MIXED_QUERIES[name].replace("FROM t", f"FROM {call}"))
                check_agreement(name, {"table": table, "function": function})
                report.cost_row(f"{size}: {name}", function.seconds, "a foreign table", table.seconds, 1.1)


def summarize(bench: Bench, data: Dataset) -> tuple[Result, Result]:
    """DuckDB estimates the distinct values, and adds quantiles and a standard deviation."""
    ours = bench.time_table(data, "SELECT name, count + nulls FROM csv_spark_summary('t')")
    theirs = bench.time_peer("duckdb", data, "SUMMARIZE t")
    return ours, Result(theirs.seconds, [[row[0], row[-2]] for row in theirs.answer])


def open_and_count(bench: Bench, data: Dataset) -> tuple[Result, Result]:
    path = literal(str(data.path))
    count = "SELECT count(*) FROM opened"
    ours = bench.time(f"SELECT csv_spark_open({path}, name => 'opened'); {count}")
    theirs = f"SELECT count(*) FROM read_csv('{data.path}', sample_size = -1)"
    return Result(ours.seconds, bench.time(count).answer), bench.time_peer("duckdb", data, theirs)


def exploring(bench: Bench) -> None:
    """csv_spark_read beside a table; csv_spark_summary and csv_spark_open beside DuckDB"""
    read_against_table(bench)
    if "duckdb" not in bench.peer_versions:
        return
    report.table("A first look, on one core, in ms", "job", OURS, "duckdb", "lead", "target")
    jobs = [
        ("summary", summarize, "mixed", bench.data.mixed),
        ("summary", summarize, "wide", bench.data.wide),
        ("open-and-count", open_and_count, "mixed", bench.data.mixed),
        ("open-and-count", open_and_count, "wide", bench.data.wide),
        ("open-and-count", open_and_count, "100 rows", bench.data.tiny),
    ]
    for name, job, size, data in jobs:
        if bench.wants("query", name) and bench.wants("file", size):
            ours, theirs = job(bench, data())
            check_agreement(name, {OURS: ours, "duckdb": theirs})
            lead = theirs.seconds / ours.seconds
            cells = report.ms(ours.seconds), report.ms(theirs.seconds), report.times(lead)
            report.row(f"{size}: {name}", *cells, report.at_least(lead, 2))
