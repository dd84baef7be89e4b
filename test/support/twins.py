"""A foreign table `t` and an ordinary table `twin` of the same rows, to compare aggregates on."""

import csv
import io
from collections import Counter

import pytest

from support.cluster import literal
from support.plans import groupings, use_parallel_plans, use_serial_plans


def has_icu(db):
    return db.value("SELECT EXISTS (SELECT FROM pg_collation WHERE collname = 'en-x-icu')")


def require_icu(db):
    if not has_icu(db):
        pytest.skip("the server was built without ICU")


def create_caseless_collation(db):
    require_icu(db)
    db.run("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")


def make_twins(db, columns, rows):
    """None is NULL.  The server's own COPY fills the ordinary table."""
    content = io.StringIO()
    csv.writer(content, lineterminator="\n").writerows(rows)
    file = db.write("twins.csv", content.getvalue())
    db.table(columns, file, header="false", sep=",", escape='"')
    db.run(f"DROP TABLE IF EXISTS twin; CREATE TABLE twin ({columns}) WITH (parallel_workers = 0)")
    db.run(f"COPY twin FROM {literal(str(file))} (FORMAT csv)")


def use_plans(db, parallel):
    if parallel:
        use_parallel_plans(db, work_unit_size=4096)
    else:
        use_serial_plans(db)


def printed_rows(db, query):
    """As the server prints them, so that a scale or the sign of a zero counts."""
    result = db.run(query).pgresult
    fields = range(result.nfields)
    return [tuple(result.get_value(row, field) for field in fields) for row in range(result.ntuples)]


def rows_as_text(db, query):
    return Counter(printed_rows(db, query))


def check(db, query, pushed=True, parallel=False):
    """The query, which names its table {t}, gives the same rows on both, by the expected plan."""
    foreign = query.replace("{t}", "t")
    found = groupings(db, foreign)
    assert bool(found) == pushed, db.plan(foreign)
    assert all(node["Parallel Aware"] == parallel for node in found), db.plan(foreign)
    assert rows_as_text(db, foreign) == rows_as_text(db, query.replace("{t}", "twin")), foreign
