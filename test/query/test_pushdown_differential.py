"""Random queries give the same rows however they are run, and as on an ordinary table."""

import gzip
import os
from collections import Counter
from itertools import cycle
from random import Random

import pytest

from support import random_queries
from support.plans import is_parallel, plan_nodes, use_parallel_plans, use_serial_plans

ROUNDS = int(os.environ.get("DIFFERENTIAL_ROUNDS", 1))
KERNELS = ["auto", "avx512", "avx2", "baseline", "off"]
TABLES = {
    "clean": {},
    "permissive": {"mode": "PERMISSIVE"},
    "drop": {"mode": "DROPMALFORMED"},
    "spark": {"defaults": "spark", "multiLine": "true"},
    "spark-drop": {"defaults": "spark", "multiLine": "true", "mode": "DROPMALFORMED"},
}

# Each kind's generator, how many of it to run, and the plan's sign that it ran inside the scan.
QUERIES = {
    "filter": (random_queries.filter_query, 60, "Vector Filter"),
    "aggregate": (random_queries.aggregate_query, 30, "Vector Aggregates"),
    "top": (random_queries.top_query, 40, "Top-N Key"),
}


def create_tables(db, random, table):
    """The foreign table t over three files, and an ordinary copy of it."""
    random_queries.create_types(db)
    db.run("SET client_min_messages = error; SET timezone = 'Europe/Berlin'; SET jit = off")
    dirty = table != "clean"
    db.write("a.csv", random_queries.random_file(random, range(1300), dirty))
    db.write("b.csv", random_queries.random_file(random, range(1300, 1400), dirty))
    db.write("c.csv.gz", gzip.compress(random_queries.random_file(random, range(1400, 1600), dirty).encode()))
    db.table(random_queries.DECLARATION, header="true", **TABLES[table])
    db.run("CREATE TABLE ordinary AS TABLE t")
    assert db.value("SELECT count(*) FROM ordinary") > 500


def rows_of(db, sql):
    return Counter(tuple("NaN" if value != value else value for value in row) for row in db.rows(sql))


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("kind", QUERIES)
@pytest.mark.parametrize("table", TABLES)
def test_every_plan_gives_the_same_rows(db, table, kind, seed):
    random = Random(f"{table} {kind} {seed}")
    create_tables(db, random, table)
    generate, count, sign = QUERIES[kind]
    seen = Counter()

    for number, kernel in zip(range(count), cycle(KERNELS)):
        sql = generate(random)
        use_serial_plans(db)
        db.run("SET csv_spark_fdw.enable_pushdown = off; RESET csv_spark_fdw.simd")
        expected = rows_of(db, sql)
        if table != "spark-drop":  # there, the query decides which records are dropped
            assert expected == rows_of(db, sql.replace(" FROM t ", " FROM ordinary ")), sql

        db.run(f"SET csv_spark_fdw.enable_pushdown = on; SET csv_spark_fdw.simd = {kernel}")
        assert rows_of(db, sql) == expected, sql
        seen["pushed"] += any(sign in node for node in plan_nodes(db, sql))
        seen["rows"] += bool(expected)

        if number % 4 == 0:
            use_parallel_plans(db, parallel_leader_participation=number % 8 == 0)
            assert rows_of(db, sql) == expected, sql
            seen["parallel"] += is_parallel(db, sql)

    assert seen["pushed"] >= count * 0.4 and seen["rows"] >= count * 0.6, seen
    assert seen["parallel"] >= count / 4 * 0.6, seen
