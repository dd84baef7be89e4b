"""UNION, INTERSECT and EXCEPT as groupings, against the server's own plans."""

import pytest

from support.operands import SHARED, compare_with_server, under
from support.plans import groupings

GROUPING = "Vector Aggregate"
OPERATIONS = ["UNION", "INTERSECT", "EXCEPT"]


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize(
    "first, second",
    [
        ("k FROM a", "k FROM b"),
        ("word, k % 2 FROM a", "word, k % 2 FROM b"),
        ("id, 1 FROM a", "id, 1 FROM h"),
        ("id, word FROM h", "id, word FROM b WHERE id > 100"),
        ("g, g, NULL::date FROM parts", "g, 2, day FROM a WHERE k > 5 OR day IS NULL"),
        ("k FROM a", "k FROM b WHERE false"),
    ],
)
def test_two_branches(operands, operation, first, second):
    sql = f"SELECT {first} {operation} SELECT {second}"
    compare_with_server(operands, sql, GROUPING)


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("column", ["f", "d", "padded", "folded", "span"])
def test_values_that_are_spelled_differently_are_one(operands, operation, column):
    sql = f"SELECT count(*) FROM (SELECT {column} FROM a {operation} SELECT {column} FROM b) s"
    assert len(groupings(operands, sql)) == 2
    compare_with_server(operands, sql, GROUPING)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT k FROM a UNION SELECT id FROM b UNION SELECT 0.5 UNION ALL SELECT g FROM a",
        "(SELECT k FROM a UNION ALL SELECT id FROM a) UNION SELECT k FROM b",
        "(SELECT k FROM a EXCEPT SELECT id FROM h) INTERSECT (SELECT k FROM b UNION SELECT 7.0)",
        "SELECT id FROM a EXCEPT SELECT k FROM a EXCEPT SELECT id FROM b ORDER BY 1 DESC LIMIT 9",
        "SELECT k FROM a EXCEPT ALL (SELECT k FROM b INTERSECT SELECT id FROM a)",
        "SELECT id FROM h WHERE k IN (SELECT k FROM a INTERSECT SELECT id FROM b)",
        "SELECT n, (SELECT max(k) FROM (SELECT k FROM a EXCEPT SELECT k FROM a WHERE g > n) s) "
        "FROM generate_series(0, 4) n",
    ],
)
def test_nested_and_within_other_queries(operands, sql):
    assert compare_with_server(operands, sql, GROUPING)
    assert "Vector Group Key" in operands.plan(sql, "VERBOSE")


def test_workers_share_the_work(operands):
    sql = "SELECT k FROM a EXCEPT SELECT k FROM b"
    (grouping,) = under(operands, SHARED, lambda: groupings(operands, sql))
    assert grouping["Parallel Aware"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT k FROM a INTERSECT ALL SELECT k FROM b",
        "SELECT g::integer::bit(3) FROM a UNION SELECT B'111'",
        "SELECT k FROM h UNION SELECT id FROM h",
    ],
)
def test_the_rest_is_left_to_the_server(operands, sql):
    assert compare_with_server(operands, sql, GROUPING, runs=False)
