"""A correlated aggregate subquery that cannot become a join is answered from one grouping."""

import random

import pytest

from support.plans import operators, scans
from support.twins import create_caseless_collation, make_twins, rows_as_text

COLUMNS = "id int, k int, word text, amount numeric, ratio float8, day date"


@pytest.fixture(scope="module")
def rows():
    draw = random.Random(5).randrange
    return [
        (
            n,
            draw(9000) if draw(20) else None,
            f"{'wW'[draw(2)]}{draw(40)}" + "x" * 20 * draw(2),
            [f"{draw(20)}", f"{draw(20)}.00", f"{draw(9)}e30", None][draw(4)],
            draw(100) / 4,
            f"2024-01-{1 + draw(28)}",
        )
        for n in range(20_000)
    ]


@pytest.fixture
def twins(db, rows):
    make_twins(db, COLUMNS, rows)
    db.run("CREATE INDEX ON twin (k); CREATE TABLE few AS SELECT * FROM twin WHERE id < 30; ANALYZE twin")


def lookup(db, sql):
    (node,) = operators(db, sql, "Vector Group Lookup", analyze=True)
    return node


def check(db, query):
    """From two passes over the file."""
    sql = query.replace("{t}", "t")
    assert rows_as_text(db, sql) == rows_as_text(db, query.replace("{t}", "twin"))
    node = lookup(db, sql)
    assert node["Rows Kept"] > 0 and node["Plans"][0]["Files Read"] == 2


SUBQUERIES = [
    "SELECT avg(id) FROM {t} WHERE k = o.k",
    "SELECT count(*) FROM {t} WHERE k = o.k + 1 AND ratio > 5",
    "SELECT 0.5 * sum(ratio) + o.id FROM {t} WHERE o.k::bigint = k AND day = o.day",
    "SELECT coalesce(max(word), 'none') FROM {t} WHERE k = o.id",
    "SELECT count(DISTINCT day) FILTER (WHERE ratio < 9) FROM {t} WHERE amount = o.amount AND id < 300",
    "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY ratio) FROM {t} WHERE id / 10 = o.k AND id < 900",
    "SELECT min(id) FROM {t} WHERE k = o.k HAVING count(*) > 2",
]


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
@pytest.mark.parametrize("subquery", SUBQUERIES)
def test_under_a_limit(db, twins, subquery, work_mem):
    db.run(f"SET work_mem = '{work_mem}'")
    check(db, f"SELECT id, ({subquery}) FROM few o LIMIT 99")


def test_lateral(db, twins):
    db.run("SET enable_memoize = off")
    check(db, "SELECT o.id, s.* FROM few o, LATERAL (SELECT count(*), min(day) FROM {t} WHERE k = o.k) s")


def test_a_key_from_two_levels_up(db, twins):
    inner = "SELECT sum(id) FROM {t} WHERE day = o.day AND k / 100 = top.id"
    check(db, f"SELECT (SELECT sum(({inner})) FROM {{t}} o WHERE o.id < 9) FROM few top")


def test_a_collation_in_which_other_bytes_are_equal(db, twins):
    create_caseless_collation(db)
    own = "SELECT count(*) FROM {t} WHERE word = o.word COLLATE caseless"
    check(db, f"SELECT ({own}) FROM few o LIMIT 99")


def test_memory_is_bounded(db, twins):
    db.run("SET work_mem = '256kB'")
    node = lookup(db, "SELECT (SELECT max(word) FROM t WHERE id = o.k) FROM few o LIMIT 99")
    assert node["Peak Memory Usage"] <= 512 * 1.1 and node["Disk Usage"] > 500


@pytest.mark.parametrize(
    "subquery",
    [
        "SELECT sum(id * o.id) FROM t WHERE k = o.k",
        "SELECT sum(id) FROM t WHERE k = o.k AND id > o.id",
        "SELECT sum(id) + random() FROM t WHERE k = o.k",
        "SELECT sum(id) FROM t WHERE k = o.k AND random() < 0.5",
    ],
)
def test_what_depends_on_more_than_the_keys_is_not_grouped(db, twins, subquery):
    sql = f"SELECT ({subquery}) FROM few o LIMIT 99"
    assert "Group Lookup" not in db.plan(sql)
    assert scans(db, sql, analyze=True)[0]["Files Read"] == 2


@pytest.mark.parametrize(
    "aggregate, last, state",
    [
        ("sum(100 / n)", "9,0,1", "22012"),
        ("100 / sum(n)", "9,0,1", "22012"),
        ("sum(n) * 0 + 10", "9,bad,1", "22P02"),
        ("sum(x)::int * 10", "9,1,1e308\n9,1,1e308", "22003"),
    ],
)
def test_a_group_fails_only_the_rows_that_ask_for_it(db, aggregate, last, state):
    db.table("k int, n int, x float8", db.write("a.csv", f"1,10,1\n2,10,1\n{last}\n"))
    sql = f"SELECT (SELECT {aggregate} FROM t WHERE k = wanted) FROM unnest(ARRAY[1, 2, 1, 2, 9]) wanted"
    assert db.rows(f"{sql} LIMIT 4") == [(10,)] * 4 and lookup(db, f"{sql} LIMIT 4")
    assert db.error(sql).sqlstate == state


@pytest.mark.default_costs
def test_a_few_outer_rows_read_only_their_partitions(db):
    for day in range(40):
        db.write(f"t/day={day}/a.csv", f"{day}\n100\n")
    db.table("n int, day int", db.folder / "t", header="false")
    db.table("d int", db.write("o.csv", "".join(f"{n % 40}\n" for n in range(400))), name="o")
    sql = "SELECT sum((SELECT sum(n) FROM t WHERE day = d)) FROM o"
    assert lookup(db, f"{sql} WHERE d = 1")["Plans"][0]["Files Read"] == 10
    assert db.value(sql) == 10 * sum(range(100, 140))
    assert lookup(db, sql)["Plans"][0]["Files Read"] <= 80


def test_pushdown_off(db, twins):
    db.run("SET csv_spark_fdw.enable_pushdown = off")
    assert "Lookup" not in db.plan("SELECT (SELECT avg(id) FROM t WHERE k = o.k) FROM few o")
