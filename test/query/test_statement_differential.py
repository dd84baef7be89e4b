"""Random whole statements give the same rows on files as on ordinary tables, to the digit.

support/random_statements.py has the shapes.  Each statement runs under default settings, and again in
one of WAYS, on one of SCHEMAS, under some of SETTINGS.  STATEMENT_SEED picks other rows and statements,
and STATEMENT_COUNT is their number for each shape.
"""

import os
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import psycopg
import pytest

from support.cluster import SETUP
from support.database import Database
from support.plans import PARALLEL, is_parallel, operators, plan_nodes
from support.random_statements import SHAPES, Ordered
from support.statement_tables import create_tables
from support.twins import printed_rows

SEED = os.environ.get("STATEMENT_SEED", "0")
COUNT = int(os.environ.get("STATEMENT_COUNT", 6))
DATABASE = "statements"

SETTINGS = [
    {"work_mem": "64kB"},
    {"work_mem": "64kB", **PARALLEL, "csv_spark_fdw.work_unit_size": 200000},
    {**PARALLEL, "csv_spark_fdw.work_unit_size": 20000},
    {**PARALLEL, "parallel_leader_participation": "off"},
    {"max_parallel_workers_per_gather": 0},
    {"max_parallel_workers": 0},
    {"enable_hashagg": "off"},
    {"enable_hashjoin": "off", "enable_nestloop": "off"},
    {"enable_material": "off", "enable_memoize": "off"},
    {"cpu_tuple_cost": 1},
    {"csv_spark_fdw.simd": "baseline"},
]
SCHEMAS = [
    {},
    {"search_path": "parted, files, public"},
    {"search_path": "guarded, files, public", "role": "reader"},
]

# The shapes that are there for an operator.  It must run in at least a third of their statements.
OPERATORS = {
    "Vector Aggregate": ["groups", "sorting_aggregates", "statistics", "grouping_sets", "lateral_groups"],
    "Vector Hash Join": ["join_without_keys", "join_on_odd_keys", "large_join", "rescanned_join",
                         "subquery_of_own_key", "value_of_one_row", "semi_join", "bounded_subquery",
                         "subquery_among_joins"],
    "Vector First Rows": ["first_rows"],
    "Vector Window": ["window_results", "window_frames"],
    "Vector Sort": ["window_results", "sorted_rows", "sorted_groups"],
}


def bound(sql, parameter):
    return sql.replace("$1", f"({parameter}::integer)")


def directly(db, sql, parameter):
    return printed_rows(db, bound(sql, parameter))


def by_generic_plan(db, sql, parameter):
    """The plan has run before, with another value."""
    db.run(f"SET LOCAL plan_cache_mode = force_generic_plan; PREPARE statement (integer) AS {sql}")
    db.run(f"EXECUTE statement ({(parameter + 1) % 7})")
    rows = printed_rows(db, f"EXECUTE statement ({parameter})")
    db.run("DEALLOCATE statement")
    return rows


def by_cursor(db, sql, parameter):
    """It is rewound when partly read."""
    db.run(f"DECLARE rows SCROLL CURSOR FOR {bound(sql, parameter)}; MOVE 2 IN rows; MOVE ABSOLUTE 0 IN rows")
    return printed_rows(db, "FETCH 3 FROM rows") + printed_rows(db, "FETCH ALL FROM rows")


def after_a_cancel(db, sql, parameter):
    """The session has been stopped at some point of the same statement, or just after it."""
    with pytest.raises(psycopg.errors.QueryCanceled), db.connection.transaction():
        timeout = f"SET LOCAL statement_timeout = {1 + parameter**2}"
        db.run(f"{timeout}; {bound(sql, parameter)}; SELECT pg_sleep(60)")
    return directly(db, sql, parameter)


WAYS = [directly, by_generic_plan, by_cursor, after_a_cancel]


@pytest.fixture(scope="module")
def folder(cluster):
    cluster.query(f"CREATE DATABASE {DATABASE}; CREATE ROLE reader")
    with tempfile.TemporaryDirectory(dir=cluster.dir) as name:
        Path(name).chmod(0o755)
        db = Database(cluster, Path(name), database=DATABASE)
        with db.connection:
            db.run(SETUP)
            create_tables(db, SEED)
        yield db.folder
    cluster.query(f"DROP DATABASE {DATABASE} WITH (FORCE); DROP ROLE reader")


@pytest.fixture
def db(cluster, folder):
    database = Database(cluster, folder, database=DATABASE)
    database.run("SET search_path = files, public; SET statement_timeout = '120s'")
    yield database
    database.close()


def answer(db, sql, parameter, way, settings):
    with db.connection.transaction():
        for name, value in settings.items():
            db.run("SELECT set_config(%s, %s, true)", [name, str(value)])
        rows = way(db, sql, parameter)
    return list(enumerate(rows)) if isinstance(sql, Ordered) else rows


def compare(db, sql, parameter, runs):
    """Each run is a way and its settings."""
    plainly = {"search_path": "heap, public", "max_parallel_workers_per_gather": 0, "jit": "off"}
    expected = Counter(answer(db, sql, parameter, directly, plainly))
    for way, settings in runs:
        print(f"seed {SEED}, {way.__name__}, $1 = {parameter}, {settings}:\n{sql}")  # shown on failure
        found = Counter(answer(db, sql, parameter, way, settings))
        missing, extra = list(expected - found)[:5], list(found - expected)[:5]
        assert (missing, extra) == ([], [])
    return bool(expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_same_rows_as_ordinary_tables(db, shape):
    operator = next((name for name, shapes in OPERATORS.items() if shape in shapes), None)
    with_rows = with_operator = 0
    for number in range(COUNT):
        random = Random(f"{SEED} {shape} {number}")
        sql = SHAPES[shape](random)
        settings = {name: value for some in random.sample(SETTINGS, 2) for name, value in some.items()}
        runs = [(directly, {}), (WAYS[number % len(WAYS)], {**settings, **SCHEMAS[number % len(SCHEMAS)]})]
        with_rows += compare(db, sql, random.randrange(7), runs)
        with_operator += operator is None or bool(operators(db, bound(sql, 1), operator))
    assert min(with_rows, with_operator) >= COUNT // 3


def test_planner_chooses_workers_by_itself(db):
    """Otherwise the runs under default settings would prove much less."""
    assert is_parallel(db, "SELECT g, sum(n) FROM facts GROUP BY g")


def test_three_outer_rows_are_enough_for_rows_to_be_kept(db):
    lateral = "SELECT l.* FROM picks, LATERAL (SELECT id FROM facts ORDER BY g, abs(id - p_n) LIMIT 1) l"
    assert any("Rows Kept" in node for node in plan_nodes(db, lateral, analyze=True))
