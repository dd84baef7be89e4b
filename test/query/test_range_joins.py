"""A join by BETWEEN and its kin searches for its candidates, and has the server's rows and errors."""

import psycopg
import pytest

from support.operands import ALONE, compare_with_server, under
from support.plans import operators

JOIN = "Vector Hash Join"

KINDS = {
    "inner": "SELECT l.id, r.id FROM {l} l JOIN {r} r ON {on}",
    "left": "SELECT l.id, r.id FROM {l} l LEFT JOIN {r} r ON {on}",
    "semi": "SELECT l.id FROM {l} l WHERE EXISTS (SELECT FROM {r} r WHERE {on})",
    "anti": "SELECT l.id FROM {l} l WHERE NOT EXISTS (SELECT FROM {r} r WHERE {on})",
}
MANY = "(SELECT * FROM a WHERE id % 8 = 1)"
FEW = "(SELECT * FROM a WHERE id < 200)"


@pytest.mark.parametrize("key", ["", "l.g = r.g AND "])
@pytest.mark.parametrize("left, right", [(MANY, FEW), (FEW, MANY)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_join(operands, kind, left, right, key):
    on = key + "l.x > r.x AND l.x <= r.x + r.id % 5"
    assert compare_with_server(operands, KINDS[kind].format(l=left, r=right, on=on), JOIN)


def test_a_full_join_with_a_key(operands):
    on = "l.g = r.g AND l.price BETWEEN r.price AND r.price + 0.1"
    assert compare_with_server(operands, f"SELECT l.id, r.id FROM {MANY} l FULL JOIN {FEW} r ON {on}", JOIN)


def endless(side, kind):
    return (
        f"(CASE {side}.id % 40 WHEN 1 THEN 'infinity' WHEN 9 THEN '-infinity' "
        f"ELSE {side}.day + {side}.id % 24 * interval '1 hour' END)::{kind}"
    )


MOMENTS = ["date", "timestamp", "timestamptz"]
BOUNDS = [
    "l.k BETWEEN r.id::bigint AND r.id + r.g",
    "r.price >= l.price AND l.price + 0.05 > r.price",
    "l.price / 3 BETWEEN r.price / 3 AND r.price / 3 + 0.0000001",
    "l.f BETWEEN r.f::real AND r.f + 1 AND l.id < 100",
    "l.d BETWEEN r.d AND r.d * 1.5 AND l.id < 100",
    "l.word COLLATE \"C\" BETWEEN r.word AND r.word || '5'",
    "l.id <= r.id + 9 AND l.id + 4 >= r.id AND l.x <> r.x",
    "l.id >= r.id * 60 AND l.id < CASE WHEN r.id = 150 THEN 99999 ELSE r.id * 60 + 30 END",
    "l.day >= r.day AND l.day < coalesce(r.day + r.g, 'infinity')",
] + [
    f"{endless('l', one)} BETWEEN {endless('r', other)} AND {endless('r', other)} + interval '5 hours'"
    for one in MOMENTS
    for other in MOMENTS
]


@pytest.mark.parametrize("on", BOUNDS)
@pytest.mark.parametrize("left, right", [(MANY, FEW), (FEW, MANY)])
def test_bounds_of_every_type(operands, left, right, on):
    sql = KINDS["inner"].format(l=left, r=right, on=on)
    far_east = {"timezone": "Pacific/Kiritimati"}
    assert under(operands, far_east, lambda: compare_with_server(operands, sql, JOIN, conditions=[ALONE]))


@pytest.mark.parametrize("key", ["", "l.id % 2 = r.id % 2 AND"])
def test_distant_rows_never_meet(operands, key):
    """The cheapest condition runs first, so it sees every candidate.  Each side has 12,000 rows."""
    near = """CREATE FUNCTION near(one int, other int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.01
              AS 'BEGIN ASSERT abs(one - other) <= 2; RETURN true; END'"""
    sql = f"SELECT count(*) FROM a l JOIN a r ON {key} near(l.id, r.id) AND l.id BETWEEN r.id AND r.id + 2"

    def count():
        operands.run(near)
        return operands.value(sql)

    assert under(operands, ALONE, count) == 12000 + 11998 + (0 if key else 11999)


def test_a_bound_fails_only_for_a_pair_that_reaches_it(operands):
    sql = f"""SELECT l.id, r.id FROM {MANY} l JOIN {FEW} r ON l.g = r.g
              AND l.id >= r.id + 0 / (r.g - 3) AND l.id + 0 / (l.g - 4) <= r.id + 50"""
    unreached = sql.replace("l.g = r.g", "nullif(nullif(l.g, 3), 4) = r.g")
    assert compare_with_server(operands, unreached, JOIN)
    with pytest.raises(psycopg.errors.DivisionByZero):
        operands.run(sql)


def test_a_kept_table_with_bounds_that_change_or_do_not(operands):
    for width in ("7", "n * 20"):
        sql = f"""SELECT n, (SELECT count(*) FROM {MANY} l JOIN {FEW} r
                             ON l.id BETWEEN r.id AND r.id + {width} WHERE l.g <> n)
                  FROM generate_series(1, 4) n"""
        assert len(compare_with_server(operands, sql, JOIN, runs=None)) == 4


def test_one_bound_is_not_enough_for_a_large_side(operands):
    twice = "(TABLE a UNION ALL TABLE a)"
    sql = f"SELECT count(*) FROM {twice} l JOIN {twice} r ON l.id < r.k"
    assert not operators(operands, sql, JOIN)
    assert operators(operands, sql + " AND l.id + 3 > r.k", JOIN)
