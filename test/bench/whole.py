"""The sections that race other engines on whole queries: joins, subqueries and many groups."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import psycopg

from bench import order_entry, report
from bench.datasets import Dataset, Datasets
from bench.growth import BOUND_MB, LINEAR
from bench.harness import OURS, Bench
from bench.peers import has_two_cores
from bench.timing import Result, check_agreement
from support.backend import memory_mb

MEAN_TARGET = 3
GROWTH_ROUNDS = 3
LEAST_LEAD = 0.8


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    polars_sql: str
    held_out: bool


def read_queries(file: str, held_out: bool) -> Iterator[Query]:
    _, *parts = re.split(r"^-- query: (.*)\n", Path(__file__).with_name(file).read_text(), flags=re.M)
    for name, text in zip(parts[::2], parts[1::2]):
        forms = [form.strip().rstrip(";") for form in text.split("-- for polars\n")]
        yield Query(name, forms[0], forms[-1], held_out)


def chosen_queries(bench: Bench) -> list[Query]:
    queries = list(read_queries("whole_queries.sql", False))
    if bench.arguments.held_out or not bench.arguments.sections:
        queries += read_queries("held_out_queries.sql", True)
    return [query for query in queries if bench.wants("query", query.name)]


def tables_of(query: Query, tables: dict[str, Dataset]) -> dict[str, Dataset]:
    return {name: data for name, data in tables.items() if re.search(rf"\b{name}\b", query.sql)}


def start_cold(bench: Bench, tables: dict[str, Dataset], time_limit: float) -> None:
    """A new connection and new tables, so that a query finds nothing cached."""
    bench.reconnect()
    for name, data in tables.items():
        bench.table(data, name)
    # The peers' code is loaded before they are timed, and this does as much for ours.
    bench.run("SELECT a.status, sum(b.price) FROM warm_up a JOIN warm_up b USING (id) GROUP BY 1")
    bench.run(f"SET statement_timeout = {time_limit * 1000:.0f}")


def time_ours(bench: Bench, tables: dict[str, Dataset], sql: str) -> Result | None:
    """None if it takes too long."""
    try:
        return bench.time(sql, lambda: start_cold(bench, tables, bench.arguments.time_limit))
    except psycopg.errors.QueryCanceled:
        bench.explain(sql, analyze=False)
        return None
    finally:
        bench.run("RESET statement_timeout")


def race_query(bench: Bench, tables: dict[str, Dataset], query: Query) -> float | None:
    """Prints a row, and returns our lead. A query that we do not finish counts as taking the time limit."""
    results = {OURS: time_ours(bench, tables, query.sql)}
    for peer in bench.peer_versions:
        results[peer] = bench.try_peer(peer, tables, query.polars_sql if peer == "polars" else query.sql)
    if finished := {engine: result for engine, result in results.items() if result}:
        check_agreement(query.name, finished)
    ours, *theirs = results.values()
    seconds = ours.seconds if ours else bench.arguments.time_limit
    lead = min((result.seconds / seconds for result in theirs if result), default=None)
    report.row(
        query.name + " (held out)" * query.held_out,
        "over " * (not ours) + report.ms(seconds),
        *(report.ms(result.seconds) if result else "no answer" for result in theirs),
        *((report.times(lead), report.at_least(lead, LEAST_LEAD)) if lead else ("", "")),
    )
    return lead


def race(bench: Bench, title: str) -> None:
    tables = order_entry.tables(bench.data)
    bench.table(bench.data.tiny(), "warm_up")
    engines = [OURS, *bench.peer_versions]
    report.table(f"{title}, in ms", "query", *engines, "lead over the fastest peer", "target")
    leads = {}
    for query in chosen_queries(bench):
        if lead := race_query(bench, tables_of(query, tables), query):
            leads[query] = lead
    if leads:
        mean = geometric_mean(leads.values())
        print(f"\nGeometric mean lead: **{report.times(mean)}**; {report.at_least(mean, MEAN_TARGET)}.")
    if held_out := [lead for query, lead in leads.items() if query.held_out]:
        print(f"On the held-out queries alone: {report.times(geometric_mean(held_out))}.")


def one_core(bench: Bench) -> None:
    """joins, subqueries and groupings, beside DuckDB and Polars; file_fdw would take minutes"""
    race(bench, "Whole queries on one core")


def two_cores(bench: Bench) -> None:
    """the same on two cores"""
    title = "Whole queries on two cores"
    if has_two_cores(bench, title):
        bench.use_cores(2)
        race(bench, title)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float  # how far the query raised the size of its backend
    bound_mb: float


def stated_bound_mb(bench: Bench, sql: str) -> float:
    """A scan's own memory for each table that is read, and a hash table's for each step of the plan."""
    plan = "\n".join(line for (line,) in bench.run(f"EXPLAIN {sql}"))
    [(hash_mb,)] = bench.run(
        "SELECT pg_size_bytes(current_setting('work_mem'))"
        " * current_setting('hash_mem_multiplier')::float8 / 2^20"
    )
    return float(BOUND_MB * plan.count("Path: ") + hash_mb * plan.count("(cost="))


def measure(bench: Bench, tables: dict[str, Dataset], sql: str, time_limit: float) -> Cost | None:
    """Of a serial plan. None if it takes too long."""
    sizes = []

    def prepare() -> None:
        start_cold(bench, tables, time_limit)
        bench.run("SET max_parallel_workers_per_gather = 0")
        sizes.append(memory_mb(bench.connection.info.backend_pid, "VmRSS"))

    try:
        # Even a slow query is repeated: its first run reads the disk, and finds new pages for its spills.
        seconds = min(bench.time(sql, prepare).seconds for _ in range(GROWTH_ROUNDS))
        peak_mb = memory_mb(bench.connection.info.backend_pid, "VmHWM") - sizes[-1]
        return Cost(seconds, peak_mb, stated_bound_mb(bench, sql))
    except psycopg.errors.QueryCanceled:
        return None
    finally:
        bench.run("RESET statement_timeout")


def growth(bench: Bench) -> None:
    """their time and memory at ten times the size"""
    small_tables = order_entry.tables(bench.data)
    large_data = Datasets(bench.data.folder.parent, 10 * bench.data.scale, bench.connect)
    large_tables = order_entry.tables(large_data)
    time_limit = bench.arguments.time_limit
    bench.table(bench.data.tiny(), "warm_up")
    title = "Whole queries at ten times the size, on one core"
    report.table(title, "query", "ms", "growth", "peak MB", "targets")
    for query in chosen_queries(bench):
        small = measure(bench, tables_of(query, small_tables), query.sql, time_limit)
        large = small and measure(bench, tables_of(query, large_tables), query.sql, LINEAR * time_limit)
        if not (small and large):
            report.row(query.name, "no answer", "", "", report.verdict("an answer", False))
            continue
        met = large.seconds <= LINEAR * small.seconds and large.peak_mb <= large.bound_mb
        report.row(
            query.name,
            f"{report.ms(small.seconds)} to {report.ms(large.seconds)}",
            report.times(large.seconds / small.seconds),
            f"{small.peak_mb:.1f} to {large.peak_mb:.1f}",
            report.verdict(f"{LINEAR}x and {large.bound_mb:.0f} MB", met),
        )
