"""Window functions on vectors, against the server's own."""

import re

import psycopg
import pytest

from support.operands import ALONE, CONDITIONS, SHARED, TIGHT, compare_with_server, under
from support.plans import operators, scans

WINDOW = "Vector Window"
EXTREMES = [ALONE, {**SHARED, **TIGHT}]

# Half of the rows have one k, and no partition of g fits the least memory.
TOTAL_ORDERS = ["PARTITION BY k ORDER BY id", "PARTITION BY g ORDER BY word DESC, id", "ORDER BY x, id"]
ORDERS_WITH_PEERS = [
    "PARTITION BY k ORDER BY day",
    "PARTITION BY folded, g ORDER BY d DESC, f",
    "ORDER BY g NULLS FIRST",
    "PARTITION BY padded ORDER BY span",
    "PARTITION BY word",
    "",
]

# Their results do not depend on the order in which peers are added.
EXACT_AGGREGATES = [
    "count(*)",
    "count(word) FILTER (WHERE x > 0)",
    "sum(price)",
    "avg(k)",
    "sum(x)",
    "sum(id * 1e17)",
    "max(word)",
    "min(day)",
    "bool_or(x > 140)",
    "bit_xor(k)",
]
ORDERED_AGGREGATES = [
    "sum(nullif(d, 'NaN'))",
    "min(d)",
    "max(f)",
    "min(folded)",
    "max(span)",
    "max(ARRAY[k])",
    "avg(x / 7)",
    "sum((x / 3)::real)",
    "stddev(x / 7)",
    "var_pop(price)",
    "corr(x, id)",
    "regr_count(x, k)",
]
VALUES = ["first_value(word)", "last_value(d)", "nth_value(price * 2, 3)", "nth_value(span, 1500)"]


def compare(db, calls, window, conditions=EXTREMES):
    columns = ", ".join(f"{call} OVER w" for call in calls)
    sql = f"SELECT id, {columns} FROM a WINDOW w AS ({window})"
    assert len(compare_with_server(db, sql, WINDOW, conditions=conditions)) == 12000


@pytest.mark.parametrize("window", TOTAL_ORDERS)
def test_positions_and_neighbours(operands, window):
    calls = ["row_number()", "ntile(1)", "ntile(7)", "ntile(20000)", "lag(word)", "lead(d, 2)"]
    calls += ["lag(x, -1, id)", "lead(price, 3000, 0.125)", "lag(word || id, 1025, 'none')", "lag(k, 0)"]
    compare(operands, calls, window, CONDITIONS)


@pytest.mark.parametrize("window", ORDERS_WITH_PEERS)
def test_ranks_and_aggregates_up_to_the_last_peer(operands, window):
    compare(operands, ["rank()", "dense_rank()"], window)
    compare(operands, ["percent_rank()", "cume_dist()"], window)
    compare(operands, EXACT_AGGREGATES, window)


@pytest.mark.parametrize("window", TOTAL_ORDERS)
@pytest.mark.parametrize(
    "frame",
    [
        "UNBOUNDED PRECEDING AND CURRENT ROW",
        "UNBOUNDED PRECEDING AND 2 PRECEDING",
        "UNBOUNDED PRECEDING AND 1100 FOLLOWING",
        "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
        "2 PRECEDING AND 1 FOLLOWING",
        "2000 PRECEDING AND 1999 PRECEDING",
        "2 FOLLOWING AND 1 FOLLOWING",
    ],
)
def test_frames_of_rows(operands, window, frame):
    """Where a row may be in no frame, an argument that can fail is left to the server."""
    calls = EXACT_AGGREGATES + ORDERED_AGGREGATES
    if frame.endswith("PRECEDING") or frame.startswith("2 FOLLOWING"):
        calls = [call for call in calls if re.fullmatch(r"\w+\((\*|[\w, ]+)\)", call)]
    compare(operands, calls + VALUES, f"{window} ROWS BETWEEN {frame}")


@pytest.mark.parametrize("frame", ["99 PRECEDING AND CURRENT ROW", "1100 PRECEDING AND 40 FOLLOWING"])
def test_long_frames_of_aggregates_without_an_inverse(operands, frame):
    calls = ["avg(x / 7)", "stddev(x / 3)", "min(price)", "max(day)"]
    compare(operands, calls, f"PARTITION BY g ORDER BY id ROWS BETWEEN {frame}")


@pytest.mark.parametrize(
    "frame",
    [
        "ROWS BETWEEN 3 FOLLOWING AND UNBOUNDED FOLLOWING",
        "ROWS BETWEEN 5000 PRECEDING AND 7 PRECEDING",
        "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
        "GROUPS CURRENT ROW",
    ],
)
def test_values_in_frames_that_aggregates_are_not_taken_over(operands, frame):
    compare(operands, VALUES, f"PARTITION BY g ORDER BY id {frame}")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, price / sum(price) OVER (), sum(price) OVER (PARTITION BY g) FROM a WHERE x > 0",
        "SELECT id, rank() OVER (PARTITION BY g ORDER BY x), count(*) OVER (PARTITION BY g) FROM parts",
        """SELECT id, lag(k) OVER (PARTITION BY g ORDER BY id),
            sum(k) OVER (PARTITION BY g ORDER BY id RANGE 5 PRECEDING) FROM a""",
        """SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY g ORDER BY id) n,
            rank() OVER (PARTITION BY day ORDER BY x) r FROM a) s WHERE n < 900 AND r <= 2""",
        """SELECT id FROM (SELECT id, count(*) OVER (PARTITION BY word) n FROM a) s
            WHERE n > (SELECT min(id) FROM h)""",
        "SELECT k + 1, lag(sum(price) + k + 1) OVER (ORDER BY k + 1) FROM a GROUP BY k, k + 1",
        "SELECT k, g, sum(count(*)) OVER (PARTITION BY g, grouping(k)) FROM a GROUP BY g, ROLLUP (k)",
        "SELECT id, id - lag(id) OVER (PARTITION BY day ORDER BY id) n FROM a ORDER BY n DESC, 1 LIMIT 500",
        "SELECT id, lead(b.f) OVER w, lag(a) OVER w FROM a LEFT JOIN b USING (id) WINDOW w AS (ORDER BY id)",
        "SELECT id, lag(1 / (12000 - id)) OVER w, lead(1 / (id - 1)) OVER w FROM a WINDOW w AS (ORDER BY id)",
        """SELECT m, (SELECT sum(n) FROM (SELECT sum(k) OVER (PARTITION BY g ORDER BY id * m) n FROM a) s)
            FROM generate_series(-1, 1, 2) m""",
    ],
)
def test_what_a_query_does_around_a_window(operands, sql):
    assert compare_with_server(operands, sql, WINDOW)
    assert operands.rows(f"EXPLAIN VERBOSE {sql}")


@pytest.mark.parametrize(
    "call",
    [
        "sum(k) OVER (ORDER BY id ROWS 40 PRECEDING)",
        "max(k) OVER (PARTITION BY day ORDER BY id ROWS 3000 PRECEDING)",
        "sum(k) OVER (ORDER BY id RANGE 3 PRECEDING)",
        "sum(k) OVER (ORDER BY id ROWS 3 PRECEDING EXCLUDE CURRENT ROW)",
        "lag(k, g) OVER (ORDER BY id)",
        "lag(k, NULL) OVER (ORDER BY id)",
        "lag(k + (SELECT max(id) FROM h)) OVER (ORDER BY id)",
        "array_agg(k) OVER (ORDER BY id ROWS 1 PRECEDING)",
        "sum(1 / (12000 - id)) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)",
        "sum(k) FILTER (WHERE 1 / (id - 1) > 0) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING)",
    ],
)
def test_the_rest_is_left_to_the_server(operands, call):
    compare_with_server(operands, f"SELECT id, {call} FROM a", WINDOW, runs=False, conditions=[ALONE])


def test_a_volatile_argument_below_a_window_over_all_rows(operands):
    calls = "count(clock_timestamp()) OVER (PARTITION BY k), count(*) OVER ()"
    compare_with_server(operands, f"SELECT id, {calls} FROM a", WINDOW, runs=None)


@pytest.mark.parametrize(
    "call, message",
    [
        ("ntile(0) OVER (ORDER BY id)", "argument of ntile must be greater than zero"),
        ("nth_value(k, 0) OVER (ORDER BY id)", "argument of nth_value must be greater than zero"),
        ("sum(k) OVER (ORDER BY id ROWS -1 PRECEDING)", "frame starting offset must not be negative"),
        ("sum(1e308::float8 + id) OVER (ORDER BY id)", "value out of range: overflow"),
        ("lag(1 / (id - 7)) OVER (ORDER BY id)", "division by zero"),
    ],
)
def test_errors_are_those_of_the_server(operands, call, message):
    with pytest.raises(psycopg.DataError, match=message):
        operands.rows(f"SELECT {call} FROM a")


def test_a_function_needs_the_right_to_execute_it(scratch):
    scratch.run("CREATE ROLE window_user; GRANT SELECT ON a TO window_user")
    scratch.run("REVOKE EXECUTE ON FUNCTION row_number() FROM PUBLIC; SET LOCAL ROLE window_user")
    assert operators(scratch, "SELECT rank() OVER (ORDER BY id) FROM a", WINDOW)
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="row_number"):
        scratch.rows("SELECT row_number() OVER (ORDER BY id) FROM a")


@pytest.mark.parametrize(
    "call, spills",
    [("lag(w) OVER (ORDER BY id)", False), ("count(*) OVER ()", True), ("ntile(4) OVER (ORDER BY id)", True)],
)
def test_only_rows_that_must_wait_are_spilled(operands, call, spills):
    """The operator may take 2 MB, and the rows have about 3."""
    sql = f"SELECT w, {call} FROM (SELECT id, repeat(word, 9) AS w FROM a OFFSET 0) s"
    settings = {**ALONE, "work_mem": "2MB", "hash_mem_multiplier": 1}
    (window,) = under(operands, settings, lambda: operators(operands, sql, WINDOW, analyze=True))
    assert (window.get("Disk Usage", 0) > 1000) == spills and window["Peak Memory Usage"] < 2048
    assert operands.rows("SELECT name FROM pg_ls_tmpdir()") == []


def test_one_long_maximum_is_not_held_for_all_rows_of_a_batch(operands):
    rows = "SELECT id, CASE id WHEN 11000 THEN repeat('z', 50000) ELSE word END AS w FROM a OFFSET 0"
    sql = f"SELECT id, length(max(w) OVER (ORDER BY id)) FROM ({rows}) s"
    compare_with_server(operands, sql, WINDOW, conditions=[ALONE])
    (window,) = under(operands, ALONE, lambda: operators(operands, sql, WINDOW, analyze=True))
    assert window["Peak Memory Usage"] < 10000


@pytest.mark.parametrize(
    "keys, order",
    [("word", "word, x DESC"), ("id / 2, g", "g DESC, id / 2, folded"), ("k, d", "k, d, span NULLS FIRST")],
)
def test_distinct_on(operands, keys, order):
    rows = "a LEFT JOIN (SELECT id FROM b) b USING (id)"
    first = f"SELECT DISTINCT ON ({keys}) id, b.id AS b_id FROM {rows} ORDER BY {order}, id"
    assert compare_with_server(operands, first, WINDOW, in_order=True)
    for outer in ["sum(id), count(b_id)", "sum(id / 7::float8)", "md5(string_agg(id::text, ','))"]:
        compare_with_server(operands, f"SELECT {outer} FROM ({first}) s", WINDOW)
    compare_with_server(operands, f"SELECT sum(id) FROM ({first} OFFSET 9) s", WINDOW)


@pytest.mark.parametrize(
    "sql, sorts",
    [
        ("SELECT sum(id) FROM ({}) s", 1),
        ("SELECT array_agg(id) FROM ({}) s", 2),
        ("SELECT avg(id::real) FROM ({}) s", 2),
        ("SELECT id FROM ({}) s", 2),
        ("SELECT count(*), ARRAY({}) FROM h", 2),
    ],
)
def test_distinct_on_is_sorted_unless_its_rows_are_only_aggregated(operands, sql, sorts):
    sql = sql.format("SELECT DISTINCT ON (id) id FROM a ORDER BY id, x")
    assert len(under(operands, ALONE, lambda: operators(operands, sql, "Vector Sort"))) == sorts


@pytest.mark.default_costs
def test_a_limit_on_the_rows_number_ends_the_scan(db):
    db.table("n int", db.write("a.csv", "".join(f"{n}\n" for n in range(50_000))), header="false")
    sql = "SELECT n FROM (SELECT n, row_number() OVER () AS place FROM t) s WHERE place BETWEEN 5 AND 6"
    (scan,) = scans(db, sql, analyze=True)
    assert db.rows(sql) == [(4,), (5,)] and scan["Actual Rows"] < 2000
