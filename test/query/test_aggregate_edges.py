"""Aggregates and arithmetic inside the scan, on the values where they are likeliest to go wrong."""

import contextlib
import itertools
import random
from datetime import datetime, timedelta

import pytest
from psycopg.errors import AmbiguousFunction, UndefinedFunction, WrongObjectType

from support.database import Database
from support.plans import groupings
from support.twins import check, create_caseless_collation, make_twins, use_plans

EDGES = {
    "smallint": [0, -1, 7, 32767, -32768, None],
    "integer": [0, -1, 46341, 2**31 - 1, -(2**31), None],
    "bigint": [0, -1, 2**32 + 1, 2**63 - 1, -(2**63), None],
    "real": ["-0", "0.1", "3e38", "1e-37", "NaN", "-Infinity"],
    "float8": ["0", "-0.3", "1e308", "1e-300", "NaN", "Infinity"],
    "numeric": ["0.00", "-7.5", "9223372036854775807", "0.000000000000000003", "NaN", "1" + "0" * 30],
}

OUTCOME = """
    CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE result text;
    BEGIN
        EXECUTE query INTO result;
        RETURN result;
    EXCEPTION WHEN data_exception OR feature_not_supported THEN
        RETURN SQLSTATE || ' ' || SQLERRM;
    END $$
"""


@pytest.fixture(autouse=True)
def serial(db):
    use_plans(db, parallel=False)


def check_outcomes(db, aggregates, cases):
    """Each case is aggregated alone, so that an odd value in one cannot send another the slow way."""
    for aggregate in aggregates:
        query = f"SELECT {aggregate}::text FROM %s WHERE abs(id - %s) < 1"
        assert groupings(db, query % ("t", 0)), query
        outcomes = db.rows(
            """SELECT id, outcome(format(%(query)s, 't', id)), outcome(format(%(query)s, 'twin', id))
               FROM generate_series(0, %(last)s) id""",
            {"query": query, "last": len(cases) - 1},
        )
        assert [(cases[id], ours, theirs) for id, ours, theirs in outcomes if ours != theirs] == [], aggregate


@pytest.mark.parametrize("left", EDGES)
def test_arithmetic_gives_the_servers_results_and_errors(db, left):
    db.run(OUTCOME)
    for right in EDGES:
        pairs = list(itertools.product(EDGES[left], EDGES[right]))
        rows = [(id, *pair) for id, pair in enumerate(pairs)]
        make_twins(db, f"id integer, a {left}, b {right}", rows * 2)
        operators = "+-*/" if {left, right} & {"real", "float8"} else "+-*/%"
        expressions = [f"a {operator} b".replace("%", "%%") for operator in operators]
        expressions += [f"a::{right}", "-a", "abs(a)"]
        check_outcomes(db, [f"min({expression})" for expression in expressions], pairs)


@pytest.mark.parametrize(
    "type, values",
    [
        ("bigint", [2**63 - 1, -(2**63), 1, None]),
        ("integer", [2**31 - 1, -(2**31), None]),
        ("real", ["0", "-0", "3e38", "0.1", "NaN", "Infinity", "-Infinity"]),
        ("float8", ["0", "-0", "1e308", "-1e200", "0.1", "NaN", "Infinity", "-Infinity"]),
        ("numeric", ["1.0", "1.00", "-1", "0.000", "NaN", "Infinity", "-Infinity", "1." + "0" * 25, None]),
        ("numeric", ["9223372036854775807", "-9223372036854775807", "0.000000000000000001", "1" + "0" * 200]),
    ],
)
def test_aggregates_give_the_servers_results_and_errors(db, type, values):
    db.run(OUTCOME)
    cases = [case for length in (1, 2) for case in itertools.product(values, repeat=length)]
    cases += [tuple(random.Random(seed).choices(values, k=4)) for seed in range(40)]
    rows = [(id, value) for id, case in enumerate(cases) for value in case]
    make_twins(db, f"id integer, a {type}", rows)
    functions = ["sum", "avg", "min", "max"] + ["var_samp"] * (type in ("real", "float8"))
    check_outcomes(db, [f"{function}(a)" for function in functions], cases)


def test_a_sum_that_outgrows_128_bits(db):
    large, tiny = "9223372036854775807", "0.000000000000000001"
    rows = [(0, large)] * 3000 + [(0, tiny), (1, tiny)] + [(1, "-" + large)] * 3000
    make_twins(db, "k integer, a numeric", rows)
    check(db, "SELECT sum(a), avg(a) FROM {t}")
    check(db, "SELECT k, sum(a), avg(a) FROM {t} GROUP BY k")


def test_sums_of_every_scale_and_size(db):
    rng = random.Random(3)
    rows = [
        (scale * 20 + size, f"{rng.randrange(-10**size, 10**size)}e-{scale}")
        for scale, size, _ in itertools.product(range(20), range(20), range(5))
    ]
    make_twins(db, "k integer, a numeric", rows)
    check(db, "SELECT k, sum(a), avg(a), min(a), max(a), sum(a::float8) FROM {t} GROUP BY k")
    for rounded in ["round(a)", "round(a, 2)", "round(a, k % 19)", "round(a, -1)", "round(a - 0.5)"]:
        for condition in ["k % 20 < 9 AND k < 9 * 20", "k % 20 < 18 AND k < 19 * 20", "true"]:
            check(db, f"SELECT k, sum({rounded}) FROM {{t}} WHERE ({condition}) IS NOT FALSE GROUP BY k")


@pytest.mark.parametrize("most_digits, most_decimals", [(4, 5), (10, 10), (18, 18)])
def test_quotients_have_the_servers_scale_and_rounding(db, most_digits, most_decimals):
    rng = random.Random(most_digits)

    def number():
        limit = 10 ** rng.randint(0, most_digits)
        digits = rng.choice([limit, limit - 1, 2 ** rng.randint(0, 3 * most_digits), rng.randrange(limit)])
        return f"{rng.choice('+-')}{digits}e-{rng.randint(0, most_decimals)}"

    make_twins(db, "id integer, a numeric, b numeric", [(id, number(), number()) for id in range(3000)])
    check(db, "SELECT id, min(a / nullif(b, 0)), min(a % nullif(b, 0)) FROM {t} GROUP BY id")


def test_every_built_in_aggregate_of_one_argument(db):
    """Whichever of them the scan takes on, in this version of the server, it must get right."""
    db.run("CREATE TYPE size AS ENUM ('small', 'large')")
    samples = {
        "int2": "3", "int4": "4", "int8": "5", "float4": "1.5", "float8": "2.5", "numeric": "1.25",
        "money": "7", "bool": "true", "text": "a", "bpchar": "b", "bytea": "c", "oid": "9",
        "date": "2024-01-02", "time": "03:04", "timetz": "03:04+02", "interval": "2 days",
        "inet": "10.0.0.1", "bit(3)": "101", "pg_lsn": "1/2", "size": "large", "int4[]": "{1}",
        "int4range": "[1,5)", "int4multirange": "{[1,5)}",
    }
    functions = db.rows("SELECT DISTINCT proname FROM pg_proc WHERE prokind = 'a' AND pronargs = 1")
    columns = ", ".join(f"c{number} {type}" for number, type in enumerate(samples))
    make_twins(db, columns, [list(samples.values()), [None] * len(samples)] * 20)
    pushed = 0
    for (function,), number in itertools.product(functions, range(len(samples))):
        query = f"SELECT {function}(c{number}) FROM {{t}}"
        with contextlib.suppress(UndefinedFunction, AmbiguousFunction, WrongObjectType):
            if groupings(db, query.format(t="t")):
                check(db, query)
                pushed += 1
    assert pushed > 90


def test_infinite_dates_and_times(db):
    rows = [("2024-02-29", "1999-12-31 23:59:59.999999"), ("1901-01-01", "2000-01-01 00:00:00")] * 50
    make_twins(db, "a date, b timestamp", rows)
    check(db, "SELECT min(a), max(a), min(b), max(b) FROM {t}")
    check(db, "SELECT min(CASE WHEN a < '2000-01-01' THEN '-infinity' ELSE a END) FROM {t}")


@pytest.mark.parametrize(
    "type, spellings, counts",
    [
        ("numeric", ["1", "1.0", "1." + "0" * 30, "10", "NaN", "NaN", "0", "-0.00", None], [1, 1, 2, 2, 3]),
        ("float8", ["0", "-0", "NaN", "NaN", "1", None], [1, 1, 2, 2]),
        ("interval", ["1 day", "24 hours", "1 hour"], [1, 2]),
        ("text COLLATE caseless", ["ab", "AB", "Ab", "b", "x" * 20, "X" * 20], [1, 2, 3]),
        ("bpchar", ["a", "a  ", "b"], [1, 2]),
    ],
)
def test_equal_keys_that_are_spelled_differently_share_a_group(db, type, spellings, counts):
    if "caseless" in type:
        create_caseless_collation(db)
    make_twins(db, f"id integer, k {type}", list(enumerate(spellings * 100)))
    query = "SELECT count(*) / 100 FROM t GROUP BY k ORDER BY 1"
    assert groupings(db, query)
    assert [count for (count,) in db.rows(query)] == counts


def test_text_keys_of_every_length_and_the_empty_text(db):
    texts = ["x" * length + end for length in range(40) for end in ("", "y")][1:] + [None]
    make_twins(db, "id integer, k text", list(enumerate(texts * 10)))
    check(db, "SELECT k, count(*), sum(length(k)) FROM {t} GROUP BY k")
    check(db, "SELECT substr(k, 2), count(*), min(substr(k, 2)), max(substr(k, 2)) FROM {t} GROUP BY 1")


def test_min_and_max_follow_the_collation(db):
    create_caseless_collation(db)
    words = ["a", "B", "b", "A", "Ärger", "zoo", "Zoo", "same prefix 1", "same prefix 0", "~"]
    rng = random.Random(2)
    make_twins(db, "k integer, a text", [(row % 150, rng.choice(words)) for row in range(600)])
    for collation in ['"C"', '"sv-x-icu"', '"de-x-icu"', "caseless"]:
        extremes = f"min(a COLLATE {collation}), max(a COLLATE {collation})"
        check(db, f"SELECT {extremes} FROM {{t}}")
        check(db, f"SELECT k, {extremes} FROM {{t}} GROUP BY k")


@pytest.mark.parametrize("encoding, total", [("LATIN1", 300), ("EUC_JP", 300), ("SQL_ASCII", 400)])
def test_length_counts_the_characters_of_the_databases_encoding(db, encoding, total):
    db.run(f"CREATE DATABASE lengths ENCODING {encoding} TEMPLATE template0")
    other = Database(db.cluster, db.folder, database="lengths")
    try:
        other.run("CREATE EXTENSION csv_spark_fdw; CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw")
        other.table("a text", other.write("a.csv", "a°c\n" * 100), header="false")
        assert groupings(other, "SELECT sum(length(a)) FROM t")
        assert other.value("SELECT sum(length(a)) FROM t") == total
    finally:
        other.connection.close()
        db.run("DROP DATABASE lengths WITH (FORCE)")


@pytest.mark.parametrize("parallel", [False, True])
def test_no_rows(db, parallel):
    make_twins(db, "k integer, a numeric, b float8, c text", [(1, 2, 3, "x")] * 3000)
    use_plans(db, parallel)
    aggregates = "count(*), count(a), sum(k), avg(k), sum(k::bigint), sum(a), avg(a), avg(b), min(c)"
    check(db, f"SELECT {aggregates} FROM {{t}} WHERE k > 1", parallel=parallel)
    check(db, f"SELECT {aggregates} FROM {{t}} WHERE k > 1 GROUP BY c", parallel=parallel)
    check(db, f"SELECT {aggregates} FROM {{t}} WHERE k > 1 GROUP BY 'x'::text", parallel=parallel)


@pytest.mark.parametrize("zone", ["UTC", "Etc/GMT+11", "America/Sao_Paulo", "Pacific/Apia"])
def test_parts_of_dates_follow_the_time_zone(db, zone):
    """Sao Paulo changed its clocks at midnight, and Apia left out 30 December 2011."""
    starts = [datetime(1890, 1, 1), datetime(1999, 12, 30), datetime(2011, 12, 28), datetime(2017, 10, 14)]
    moments = [start + timedelta(minutes=20 * step) for start in starts for step in range(300)]
    make_twins(db, "a timestamp, b timestamptz", [(moment, f"{moment}+00") for moment in moments])
    db.run(f"SET timezone = '{zone}'")
    for column in "ab":
        keys = [f"date_trunc('{unit}', {column})" for unit in ("hour", "day", "WEEK", "month", "year")]
        keys += [f"extract({unit} FROM {column})" for unit in ("hour", "dow", "doy", "quarter", "isoyear")]
        for key in keys + [f"{column}::date", f"date_part('day', {column}) + date_part('hour', {column})"]:
            check(db, f"SELECT {key}, count(*), min({column}) FROM {{t}} GROUP BY 1")


@pytest.mark.parametrize("repeats, most_calls", [(1, 60000), (20, 4000), (3, 21000)])
def test_a_function_is_called_once_for_inputs_that_repeat(db, repeats, most_calls):
    make_twins(db, "a integer", [(row // repeats,) for row in range(60000)])
    db.run("CREATE FUNCTION label(a integer) RETURNS text STABLE LANGUAGE plpgsql AS 'BEGIN RETURN a; END'")
    check(db, "SELECT min(label(a)), max(label(a)), sum(length(label(a))) FROM {t}")
    db.run("SET track_functions = 'pl'")
    with db.connection.transaction():
        db.run("SELECT count(label(a)) FROM t")
        calls = db.value("SELECT pg_stat_get_xact_function_calls('label'::regproc)")
    assert 60000 // repeats <= calls <= most_calls


def test_a_deviation_that_is_next_to_a_half_is_rounded_once(db):
    db.run(OUTCOME)
    cases = [["0", "0", "1e100"], ["0", "1e-600"], ["0", "1e-990"], ["NaN", "1"], ["1", "2", "4"]]

    # The population's variance is n**4 + n**2, whose root is just below n**2 + 1/2.
    for n in (10**3, 10**7, 10**10, 10**30, 10**200):
        cases.append([n * n + n, -n * n - n, n * n - n, n - n * n])
    make_twins(db, "id integer, a numeric", [(id, a) for id, case in enumerate(cases) for a in case])
    check_outcomes(db, ["stddev_pop(a)", "stddev_samp(a)", "var_pop(a)"], cases)
