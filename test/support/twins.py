"""A foreign table `t` and an ordinary table `twin` of the same rows, to compare aggregates on."""

import csv
import io
from collections import Counter

from support.cluster import literal

SERIAL = "SET max_parallel_workers_per_gather = 0"
PARALLEL = """
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
    SET max_parallel_workers_per_gather = 2; SET csv_spark_fdw.work_unit_size = 4096
"""

# Puts aggregation in the scan even where few rows are expected, and the plans cost much the same.
COSTLY_ROWS = "SET cpu_tuple_cost = 1"


def has_icu(db):
    return db.value("SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i')")


def make_twins(db, columns, rows):
    """None is NULL.  The server's own COPY fills the ordinary table."""
    content = io.StringIO()
    csv.writer(content, lineterminator="\n").writerows(rows)
    file = db.write("twins.csv", content.getvalue())
    db.table(columns, file, header="false", sep=",", escape='"')
    db.run(f"DROP TABLE IF EXISTS twin; CREATE TABLE twin ({columns}) WITH (parallel_workers = 0)")
    db.run(f"COPY twin FROM {literal(str(file))} (FORMAT csv)")


def plan_nodes(db, query):
    pending = [db.value(f"EXPLAIN (FORMAT JSON) {query}")[0]["Plan"]]
    while pending:
        node = pending.pop()
        pending += node.get("Plans", [])
        yield node


def aggregating_scans(db, query):
    """A scan that aggregates belongs to no one relation."""
    scans = (node for node in plan_nodes(db, query) if node["Node Type"] == "Foreign Scan")
    return [scan for scan in scans if "Relation Name" not in scan]


def rows_as_text(db, query):
    """As the server prints them, so that a scale or the sign of a zero counts."""
    result = db.run(query).pgresult
    fields = range(result.nfields)
    return Counter(tuple(result.get_value(row, field) for field in fields) for row in range(result.ntuples))


def check(db, query, pushed=True, parallel=False):
    """The query, which names its table {t}, gives the same rows on both, by the expected plan."""
    foreign = query.replace("{t}", "t")
    scans = aggregating_scans(db, foreign)
    assert bool(scans) == pushed, db.plan(foreign)
    assert all(scan["Parallel Aware"] == parallel for scan in scans), db.plan(foreign)
    assert rows_as_text(db, foreign) == rows_as_text(db, query.replace("{t}", "twin")), foreign
