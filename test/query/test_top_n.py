"""ORDER BY with LIMIT drops rows inside the scan, but only where nothing above it can drop others."""

from random import Random

import pytest

from support.plans import executed_scan, planned_scan, scans, use_parallel_plans

ROWS = 20000


def write_numbers(db, numbers, name="a.csv"):
    db.write(name, "".join(f"{n},{n % 7}\n" for n in numbers))


@pytest.mark.parametrize("order", ["ascending", "descending", "random"])
def test_few_rows_leave_the_scan(db, order):
    numbers = sorted(range(ROWS), reverse=order == "descending")
    if order == "random":
        Random(1).shuffle(numbers)
    write_numbers(db, numbers)
    db.table("n int, k int")
    sql = "SELECT n FROM t ORDER BY n DESC LIMIT 3 OFFSET 2"
    assert db.rows(sql) == [(ROWS - 3,), (ROWS - 4,), (ROWS - 5,)]
    assert executed_scan(db, sql)["Actual Rows"] < ROWS / 100


@pytest.mark.default_costs
def test_later_keys_break_ties_inside_the_scan(db):
    write_numbers(db, range(ROWS))
    db.table("n int, k int")
    sql = "SELECT n FROM t ORDER BY k DESC, n LIMIT 2"
    assert db.rows(sql) == [(6,), (13,)]
    assert executed_scan(db, sql)["Actual Rows"] == 2


def test_ties_are_all_kept(db):
    write_numbers(db, range(7000))
    db.table("n int, k int")
    assert len(db.rows("SELECT n FROM t ORDER BY k FETCH FIRST 1 ROW WITH TIES")) == 1000


def test_rows_that_cannot_make_the_top_are_not_converted(db):
    db.write("a.csv", "3,30\n1,bad\n2,20\n")
    db.table("n int, other int")
    assert db.rows("SELECT * FROM t ORDER BY n DESC LIMIT 2") == [(3, 30), (2, 20)]
    assert db.error("SELECT * FROM t ORDER BY n LIMIT 2").sqlstate == "22P02"


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_a_dropped_record_pushes_no_other_out(db, defaults):
    db.write("a.csv", "1,bad\n2,bad\n" + "".join(f"{n},0\n" for n in range(3000, 2, -1)))
    db.table("n int, other int", mode="DROPMALFORMED", defaults=defaults)
    assert db.rows("SELECT * FROM t ORDER BY n LIMIT 2") == [(3, 0), (4, 0)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT n FROM t JOIN (VALUES (5), (6), (7)) v(n) USING (n) ORDER BY n LIMIT 2",
        "SELECT n FROM t WHERE n + random() >= 5 ORDER BY n LIMIT 2",
        "SELECT n FROM t WHERE n > ALL (SELECT generate_series(0, 4)) ORDER BY n LIMIT 2",
        "SELECT DISTINCT k FROM t WHERE k > 4 ORDER BY k LIMIT 2",
        "SELECT k FROM t GROUP BY k HAVING sum(k) > 400 ORDER BY k LIMIT 2",
        "SELECT count(*) OVER () - 695 + n FROM t ORDER BY n LIMIT 2",
        "SELECT generate_series(n, (n >= 5)::int * 2 * n - n - 1 + (n >= 5)::int) FROM t ORDER BY n LIMIT 2",
        "SELECT n FROM t WHERE n > 4 ORDER BY n LIMIT (SELECT 2)",
        "SELECT n FROM t WHERE n > 4 ORDER BY n LIMIT 2 FOR UPDATE",
    ],
)
def test_not_where_a_later_step_needs_the_other_rows(db, sql):
    write_numbers(db, range(700))
    db.table("n int, k int")
    assert db.rows(sql) == [(5,), (6,)]
    assert "Top-N Key" not in planned_scan(db, sql)


def test_rows_that_a_subquery_rules_out_are_not_among_the_first(db):
    write_numbers(db, range(700))
    db.table("n int, k int")
    sql = "SELECT n FROM t WHERE n <> ALL (SELECT generate_series(0, 4)) ORDER BY n LIMIT 2"
    assert db.rows(sql) == [(5,), (6,)]
    assert "Top-N Key" in planned_scan(db, sql)


def test_a_limit_from_a_parameter_is_never_baked_in(db):
    write_numbers(db, range(100))
    db.table("n int, k int")
    db.run("SET plan_cache_mode = force_generic_plan; PREPARE top AS SELECT n FROM t ORDER BY n LIMIT $1")
    assert [len(db.rows(f"EXECUTE top({limit})")) for limit in (1, 50, "NULL")] == [1, 50, 100]


def test_each_rescan_starts_afresh(db):
    write_numbers(db, range(3000))
    db.table("n int, k int")
    sql = "SELECT (SELECT n FROM t WHERE n > low ORDER BY n * sign LIMIT 1) FROM (VALUES {}) v(low, sign)"
    sql = sql.format("(5, 1), (2000, 1), (0, -1)")
    assert db.rows(sql) == [(6,), (2001,), (2999,)]
    assert "Top-N Key" in planned_scan(db, sql)


def test_each_branch_keeps_its_own_best(db):
    write_numbers(db, range(0, 3000, 2))
    db.write("b.csv", "".join(f"0,{n}\n" for n in range(1, 3000, 2)))
    db.table("n int, k int", db.folder / "a.csv")
    db.table("k int, n int", db.folder / "b.csv", name="u")
    sql = "SELECT n FROM t UNION ALL SELECT n FROM u ORDER BY n DESC LIMIT 3"
    assert db.rows(sql) == [(2999,), (2998,), (2997,)]
    assert [scan["Top-N Rows"] for scan in scans(db, sql)] == [3, 3]


def test_in_parallel(db):
    write_numbers(db, range(ROWS))
    db.table("n int, k int")
    use_parallel_plans(db)
    sql = "SELECT n FROM t ORDER BY k, n DESC LIMIT 2"
    assert db.rows(sql) == [(19999,), (19992,)]
    scan = planned_scan(db, sql)
    assert scan["Parallel Aware"] and scan["Top-N Key"] == ["k", "n DESC"]


def test_keys_too_long_to_keep_track_of(db):
    db.write("a.csv", "".join(f"{n:03}{'x' * 100_000}\n" for n in range(150)))
    db.table("s text")
    assert db.rows("SELECT left(s, 3) FROM t ORDER BY s DESC LIMIT 1 OFFSET 99") == [("050",)]
