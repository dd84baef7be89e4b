"""Subqueries that the server would run for each row become joins, with the same rows and errors."""

import gzip
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.database import Database
from support.plans import joins, plan_nodes, scans, use_parallel_plans
from support.twins import create_caseless_collation, make_twins, rows_as_text, use_plans

COLUMNS = "id int, k int, word varchar(30), amount numeric, ratio float8, day date, flag bool"


@pytest.fixture(scope="module")
def rows():
    draw = random.Random(5).randrange
    return [
        (
            n,
            draw(6000) if draw(20) else None,
            f"{'wW'[draw(2)]}{draw(40)}" + "x" * 20 * draw(2),
            [f"{draw(20)}", f"{draw(20)}.00", f"{draw(9)}e30", None][draw(4)],
            draw(100) / 4,
            f"2024-01-{1 + draw(28)}",
            [True, False, None][draw(3)],
        )
        for n in range(12_000)
    ]


@pytest.fixture
def twins(db, rows):
    make_twins(db, COLUMNS, rows)
    db.run(
        """CREATE INDEX ON twin (k); CREATE INDEX ON twin (id); SET jit = off;
           CREATE TABLE few AS SELECT * FROM twin WHERE id < 30; ANALYZE twin, few"""
    )


def connect_again(db):
    other = Database(db.cluster, db.folder)
    other.run(f"SET search_path = {db.value('SHOW search_path')}")
    return other


def subplan_runs(db, sql):
    nodes = plan_nodes(db, sql, analyze=True)
    return sum(node["Actual Loops"] for node in nodes if node.get("Parent Relationship") == "SubPlan")


def check(db, query):
    """In one process and in several, in memory and beyond it, no subquery is run as such."""
    sql = query.replace("{t}", "t")
    expected = rows_as_text(db, query.replace("{t}", "twin"))
    for parallel, work_mem in [(False, "4MB"), (False, "64kB"), (True, "4MB"), (True, "64kB")]:
        use_plans(db, parallel)
        db.run(f"SET work_mem = '{work_mem}'")
        assert rows_as_text(db, sql) == expected
    assert subplan_runs(db, sql) == 0 and joins(db, sql), db.plan(sql)
    db.run("RESET work_mem")
    return sql


SUBQUERIES = [
    "(SELECT avg(id) FROM {t} WHERE k = o.k)",
    "(SELECT count(*) FROM {t} WHERE k = o.k + 1 AND ratio > 5)",
    "(SELECT 0.5 * sum(ratio) + o.id FROM {t} WHERE o.k::bigint = k AND day = o.day)",
    "(SELECT coalesce(max(word), 'none') FROM {t} WHERE k = o.id)",
    "(SELECT count(DISTINCT day) FILTER (WHERE ratio < 9) FROM {t} WHERE amount = o.amount AND id < 300)",
    "(SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY ratio) FROM {t} WHERE id / 10 = o.k AND id < 90)",
    "(SELECT min(id) FROM {t} WHERE k = o.k HAVING count(*) <> 2)",
    "(SELECT 1 FROM {t} WHERE k = o.k HAVING true)",
    "(SELECT sum(id) FROM {t} WHERE k = o.k AND flag = o.flag AND amount = o.amount)",
    "(SELECT regr_count(id, k) FROM {t} WHERE k = o.id AND k = o.k)",
    "(SELECT max(b.word) FROM {t} a JOIN {t} b ON b.id = a.k WHERE a.k = o.k)",
    "(SELECT count(b.k) FROM {t} a LEFT JOIN {t} b ON b.k = a.id WHERE a.k = o.k)",
    "(SELECT sum(id) FROM {t} a WHERE k = o.k AND EXISTS (SELECT FROM {t} WHERE k = a.id))",
    "(SELECT word || o.id FROM {t} WHERE id = o.k * 7)",
    "(SELECT coalesce(flag, amount > 5) FROM {t} WHERE id = o.k AND ratio > 3)",
    "(SELECT 1 FROM {t} WHERE id = o.k AND day = o.day)",
    "EXISTS (SELECT FROM {t} WHERE k = o.id AND ratio > 9)",
    "(SELECT word FROM {t} WHERE k = o.k AND flag ORDER BY day DESC, id LIMIT 1)",
    "(SELECT id * 2 FROM {t} WHERE o.id = k ORDER BY 1 LIMIT 1)",
    "amount >= ALL (SELECT amount FROM {t} WHERE k = o.k)",
    "k < ALL (SELECT DISTINCT amount FROM {t} WHERE k = o.id)",
    "word > ANY (SELECT word FROM {t} WHERE k = o.k)",
    "flag <= ANY (SELECT flag FROM {t} WHERE k = o.k)",
]


@pytest.mark.parametrize("subquery", SUBQUERIES)
def test_values(db, twins, subquery):
    sql = check(db, f"SELECT id, {subquery} FROM {{t}} o WHERE id % 3 = 0")
    assert all(join["Parallel Aware"] for join in joins(db, sql) if "per_key" in join.get("Hash Cond", ""))
    check(db, f"SELECT id, {subquery} FROM few o")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM {t} o WHERE ratio < OWN",
        "SELECT id FROM {t} o WHERE flag OR ratio NOT BETWEEN OWN - 1 AND OWN + 1",
        "SELECT o.id FROM {t} o JOIN few ON o.day = few.day AND few.ratio = OWN",
        "SELECT few.id, OWN FROM few LEFT JOIN {t} o ON o.id = few.k AND o.flag",
        "SELECT few.id, s.id FROM few LEFT JOIN (SELECT * FROM {t} o WHERE ratio < OWN) s ON s.id = few.k",
        "SELECT few.id, o.id FROM few LEFT JOIN {t} o ON o.id = few.k AND o.ratio < OWN",
        "SELECT id FROM few WHERE k IN (SELECT id FROM {t} o WHERE ratio < OWN)",
        "SELECT day, max(OWN), count(*) FILTER (WHERE OWN > 9) FROM {t} o GROUP BY 1 HAVING min(OWN) < 9",
        "SELECT id, coalesce(OWN, OWN + 1, 0) FROM {t} o",
        "SELECT OWN, count(*) FROM {t} o GROUP BY 1",
        "SELECT DISTINCT OWN FROM {t} o ORDER BY 1",
        "SELECT id FROM {t} o WHERE ratio < OWN ORDER BY id LIMIT 5",
    ],
)
def test_places(db, twins, query):
    check(db, query.replace("OWN", "(SELECT avg(ratio) FROM {t} WHERE k = o.k)"))


@pytest.mark.parametrize(
    "subquery",
    [
        "SELECT count(*) FROM {t} WHERE k = o.k AND day < o.day",
        "SELECT sum(id) + o.id FROM {t} WHERE k = o.k AND amount BETWEEN o.amount - 3 AND o.amount",
        "SELECT max(id) FROM {t} WHERE o.word <> word AND k = o.id + 1",
        "SELECT word FROM {t} WHERE k = o.k AND id < o.id ORDER BY id DESC LIMIT 1",
        "SELECT id FROM {t} WHERE id = o.k AND ratio >= o.ratio",
    ],
)
def test_bounds_by_outer_values(db, twins, subquery):
    sql = check(db, f"SELECT id, ({subquery}) FROM {{t}} o WHERE id % 3 = 0")
    assert ["(id % 3)" in scan.get("Vector Filter", "") for scan in scans(db, sql)].count(True) == 2
    check(db, f"SELECT id FROM {{t}} o WHERE ({subquery})::text > '2'")


@pytest.mark.parametrize(
    "values",
    [
        "k FROM {t}",
        "k FROM {t} WHERE k BETWEEN 900 AND 2000",
        "id FROM {t} WHERE id < 0",
        "amount * 200 + 1 FROM {t} WHERE amount < 15 OR amount = 19",
    ],
)
@pytest.mark.parametrize("comparison", ["> ALL", "<= ALL", ">= ANY", "< ANY"])
def test_an_order_with_all_rows_or_any(db, twins, comparison, values):
    check(db, f"SELECT id, k {comparison} (SELECT {values}) FROM {{t}} WHERE id < 300")


@pytest.mark.parametrize(
    "test",
    [
        "k < ANY (SELECT k FROM {t} WHERE id < 3)",
        "k < ANY (SELECT k FROM {t} WHERE id < 0)",
        "word >= ANY (SELECT word FROM {t} WHERE k = 7)",
        "k > ANY (SELECT ratio * 300 + 2000 FROM {t} WHERE id < 99)",
        "NOT EXISTS (SELECT FROM {t} WHERE amount > o.amount AND amount < 15)",
        "NOT EXISTS (SELECT FROM {t} WHERE o.word COLLATE \"C\" >= word || 'a')",
    ],
)
def test_a_semi_or_anti_join_by_an_order_alone(db, twins, test):
    check(db, f"SELECT id FROM {{t}} o WHERE id < 200 AND {test}")


def test_not_equal_to_all(db, twins):
    check(db, "SELECT id FROM {t} WHERE k <> ALL (SELECT id * 2 FROM {t} WHERE id < 200)")


@pytest.mark.parametrize("test", ["(SELECT count(*) FROM {t} WHERE k = o.k) > 2", "(flag OR k IN (MEMBERS))"])
@pytest.mark.parametrize("side", ["SIDE", "(SIDE LEFT JOIN (SELECT id AS n FROM few) z ON n = s.k)"])
def test_a_condition_on_the_right_of_a_left_join_drops_no_row_of_the_left(db, twins, test, side):
    test = test.replace("MEMBERS", "SELECT id FROM {t} WHERE id < 900")
    side = side.replace("SIDE", f"(SELECT * FROM twin o WHERE {test}) s")
    sql = check(db, f"SELECT few.id, s.id FROM few LEFT JOIN {side} ON s.id::bigint = few.id")
    assert len(db.rows(sql)) == 30


def test_a_with_query(db, twins):
    own = "SELECT 1.2 * avg(total) FROM w WHERE day = o.day"
    totals = "SELECT k, day, sum(id) AS total FROM {t} WHERE id < 1500 GROUP BY 1, 2"
    check(db, f"WITH w AS ({totals}) SELECT id FROM w o JOIN few USING (day) WHERE total > ({own})")
    own = "SELECT k FROM w WHERE day = few.day ORDER BY total DESC, k LIMIT 1"
    check(db, f"WITH w AS MATERIALIZED ({totals}) SELECT id, ({own}) FROM few")


def test_a_collation_in_which_other_bytes_are_equal(db, twins):
    create_caseless_collation(db)
    check(db, "SELECT id, (SELECT count(*) FROM {t} WHERE word = o.word COLLATE caseless) FROM few o")
    check(db, "SELECT id FROM {t} WHERE word COLLATE caseless NOT IN (SELECT word FROM few)")


@pytest.mark.parametrize(
    "test",
    [
        "id IN (SELECT k FROM {t})",
        "k IN (SELECT k::bigint FROM {t} WHERE k > 9)",
        "k IN (SELECT id FROM {t} WHERE id < 0 OR id > 99999)",
        "k IN (SELECT k FROM {t} WHERE id = 11999 AND k IS NULL OR id = 5)",
        "word::text IN (SELECT DISTINCT word FROM {t} ORDER BY 1)",
        "k::numeric(9,3) IN (SELECT amount FROM {t} WHERE amount > 3)",
        "k IN (SELECT k FROM {t} WHERE k > 0 GROUP BY k HAVING count(*) > 2)",
        "k IN (SELECT 7 FROM {t} WHERE id < 0 HAVING true)",
        "k IN (SELECT a.id FROM {t} a JOIN few USING (day))",
    ],
)
def test_in_and_not_in(db, twins, test):
    for outer in ("{t}", "few"):
        sql = check(db, f"SELECT id FROM {outer} WHERE NOT ({test})")
        assert any(join.get("Null Aware") for join in joins(db, sql))
    if "numeric" not in test and "count" not in test:  # those might fail, for all that is known
        check(db, f"SELECT id FROM {{t}} WHERE flag OR {test}")


def test_in_as_the_test_of_a_case_or_a_filter(db, twins):
    test = "k IN (SELECT k FROM {t} WHERE flag)"
    chosen = f"CASE WHEN id < 9 THEN 1 WHEN {test} THEN 2 END"
    check(db, f"SELECT sum({chosen}), count(*) FILTER (WHERE {test}) FROM {{t}}")


def test_a_case_with_an_operand(db, twins):
    count = "(SELECT count(*) FROM {t} WHERE k = o.k)"
    check(db, f"SELECT id, CASE {count} WHEN 1 THEN 0 WHEN 2 THEN {count} END FROM few o")


def test_not_in_under_a_limit(db, twins):
    check(db, "SELECT 1 FROM {t} WHERE id NOT IN (SELECT k FROM {t} WHERE k > 0) LIMIT 5")


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO few (id, ratio) SELECT id, (SELECT avg(ratio) FROM {t} WHERE k = o.k) FROM few o",
        "UPDATE few o SET ratio = (SELECT max(ratio) FROM {t} WHERE k = o.k) WHERE id > 3",
        "DELETE FROM few WHERE id NOT IN (SELECT k FROM {t} WHERE k > 0)",
    ],
)
def test_statements_that_change_a_table(db, twins, statement):
    results = []
    for table in ("twin", "t"):
        with db.connection.transaction(force_rollback=True):
            db.run(statement.format(t=table))
            results.append(rows_as_text(db, "TABLE few"))
    assert results[0] == results[1] != rows_as_text(db, "TABLE few")
    assert subplan_runs(db, statement.format(t="t")) == 0 and joins(db, statement.format(t="t"))


@pytest.mark.parametrize("new_key, expected", [(2, [(2, 20)]), (3, [(3, 0)]), (4, [(4, None)])])
def test_a_row_that_is_changed_meanwhile_is_judged_again(db, new_key, expected):
    db.table("k int, n int", db.write("a.csv", "1,10\n2,20\n3,30\n"), header="false")
    db.run("CREATE TABLE target AS SELECT 1 AS k, 0 AS n")
    update = """UPDATE target o SET n = (SELECT sum(n) FROM t WHERE k = o.k)
                WHERE k NOT IN (SELECT k FROM t WHERE n > 25)"""
    assert len(joins(db, update)) == 2
    other = connect_again(db)
    with other.connection, ThreadPoolExecutor() as pool:
        with other.connection.transaction():
            other.run(f"UPDATE target SET k = {new_key}")
            waiting = pool.submit(db.run, update)
            while not (waiting.done() or other.value(f"SELECT pg_blocking_pids({db.pid})")):
                time.sleep(0.01)
        waiting.result()
    assert db.rows("TABLE target") == expected


def test_a_few_outer_rows_filter_the_subquerys_scan(db, twins):
    grouped, _ = scans(db, "SELECT (SELECT avg(id) FROM t WHERE k = o.k) FROM few o", analyze=True)
    assert grouped["Actual Rows"] < 1000 and grouped["Files Read"] == 1


def test_a_sessions_first_query_gets_the_same_plan(db, twins):
    sql = "SELECT (SELECT avg(id) FROM t WHERE k = o.k) FROM few o WHERE k NOT IN (SELECT id FROM t)"
    fresh = connect_again(db)
    with fresh.connection:
        assert len(joins(fresh, sql)) == 2


@pytest.mark.parametrize(
    "subquery",
    [
        "SELECT sum(id * o.id) FROM t WHERE k = o.k",
        "SELECT sum(id) + random() FROM t WHERE k = o.k",
        "SELECT sum(id) FROM t WHERE k = o.k AND random() < 0.5",
        "SELECT count(*) FROM t a, t b WHERE a.k = o.k AND b.id = o.id",
        "SELECT count(*) FROM few LEFT JOIN t ON t.k = o.k",
        "SELECT id FROM t WHERE k = o.k LIMIT 1",
    ],
)
def test_what_is_no_grouping_by_keys_stays_a_subquery(db, twins, subquery):
    assert "per_key" not in db.plan(f"SELECT ({subquery}) FROM few o")


def test_pushdown_off(db, twins):
    db.run("SET csv_spark_fdw.enable_pushdown = off")
    sql = "SELECT (SELECT avg(id) FROM t WHERE k = o.k) FROM few o WHERE k NOT IN (SELECT id FROM t)"
    assert "Join" not in db.plan(sql)


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("outer", ["o", "temporary"])
@pytest.mark.parametrize(
    "value, tables, bad, state",
    [
        ("avg(100 / n)", "t", "0,0,1", "22012"),
        ("100 / avg(n)", "t", "0,0,1", "22012"),
        ("avg(n)", "t", "0,bad,1", "22P02"),
        ("avg(x) * 10", "t", "0,1,1e308\n0,1,1e308", "22003"),
        ("avg(t.n)", "t JOIN t u (j) ON j = k AND 1 / u.n >= 0", "0,0,1", "22012"),
        ("n", "t", "0,1,1\n0,2,1", "21000"),
    ],
)
def test_a_key_fails_only_the_rows_that_ask_for_it(db, value, tables, bad, state, outer, parallel):
    good = [f"{k},10,1" for k in range(1, 4001)]
    db.table("k int, n int, x float8", db.write("a.csv", "\n".join([*good[:2000], bad, *good[2000:]])))
    db.table("wanted int", db.write("b.csv", "".join(f"{k}\n" for k in [*range(1, 5001), 0])), name="o")
    db.run("CREATE TEMPORARY TABLE temporary AS TABLE o")
    use_plans(db, parallel)
    test = f"(SELECT {value} FROM {tables} WHERE k = wanted) = 10"
    sql = f"SELECT count(*) FROM {outer} WHERE wanted > 0 AND {test}"
    assert db.value(sql) == 4000 and "per_key" in db.plan(sql, "ANALYZE")
    assert db.error(f"SELECT count(*) FROM {outer} WHERE {test}").sqlstate == state
    assert db.rows(f"SELECT * FROM {outer} WHERE {test} LIMIT 1") != []


@pytest.mark.parametrize("parallel", [False, True])
def test_a_bad_value_of_another_key_under_a_bound(db, parallel):
    rows = "".join(f"{n // 2},{n},{n}\n" for n in range(6000))
    db.table("k int, at int, n int", db.write("a.csv", f"{rows}-1,0,bad\n"), header="false")
    use_plans(db, parallel)
    before = "FROM t WHERE k = o.k AND at < o.at"
    for subquery in [f"SELECT max(n) {before}", f"SELECT n {before} ORDER BY at LIMIT 1"]:
        sql = f"SELECT sum(({subquery})) FROM t o WHERE k BETWEEN 1 AND 10"
        assert db.value(sql) == 110 and "per_key" in db.plan(sql, "ANALYZE")


@pytest.mark.parametrize("damage", ["quote", "gzip"])
def test_a_damaged_file_keeps_no_process_waiting(db, damage):
    text = "".join(f"{k},{k * 7919 % 10007}\n" for k in range(30_000)).encode()
    packed = gzip.compress(text)
    content = text + b'1,"\n' + text if damage == "quote" else packed[:40_000] + bytes(99) + packed[40_099:]
    db.table("k int, n int", db.write("a.csv" + ".gz" * (damage == "gzip"), content), header="false")
    db.table("wanted int", db.write("b.csv", "1\n2\n"), name="o")
    expected = db.error("SELECT sum(n) FROM t").sqlstate
    use_parallel_plans(db, work_unit_size=2000, parallel_leader_participation="off")
    assert db.error("SELECT sum((SELECT sum(n) FROM t WHERE k = wanted)) FROM o").sqlstate == expected


def test_a_key_is_computed_only_where_the_subquery_would_be(db):
    db.table("k int, word text", db.write("a.csv", "1,2\n2,x\n"), header="false")
    own = "(SELECT count(*) FROM t WHERE k = o.word::int)"
    assert db.rows(f"SELECT CASE WHEN k = 1 THEN {own} END FROM t o ORDER BY k") == [(1,), (None,)]
    assert db.rows(f"SELECT {own} FROM t o JOIN (VALUES (1), (3)) v (k) USING (k)") == [(1,)]


def test_a_subquery_that_no_row_needs_does_not_fail(db):
    db.table("k int", db.write("a.csv", "1\n2\n"), header="false")
    for test in ["IN", "> ALL"]:
        for values in ["SELECT 1 / (k - 2) FROM t", "SELECT * FROM (SELECT DISTINCT 1 / (k - 2) FROM t) s"]:
            assert db.value(f"SELECT count(*) FROM t WHERE k > 0 OR k {test} ({values})") == 2
    assert db.rows("SELECT k > ANY (SELECT 1 / (k - 2) FROM t) FROM t") == [(True,), (True,)]


@pytest.mark.parametrize("parallel", [False, True])
def test_a_bad_value_of_another_key_among_few_first_rows(db, parallel):
    rows = "".join(f"{n % 5},{n}\n" for n in range(9000))
    db.table("k int, n int", db.write("a.csv", f"{rows}7,bad\n"), header="false")
    db.run("CREATE TABLE wanted AS SELECT n % 3 AS k FROM generate_series(1, 3000) n; ANALYZE wanted")
    use_plans(db, parallel)
    sql = "SELECT sum((SELECT n FROM t WHERE k / 2 = o.k ORDER BY n LIMIT 1)) FROM wanted o"
    assert db.value(sql) == 1000 * (0 + 2 + 4) and "per_key" in db.plan(sql)


@pytest.mark.parametrize("join", [", LATERAL ({}) s", "LEFT JOIN LATERAL ({}) s ON true"])
@pytest.mark.parametrize("test", ["o.k NOT IN (MEMBERS)", "(flag OR k + o.k IN (MEMBERS))"])
def test_a_lateral_condition_on_an_outer_table(db, twins, join, test):
    test = test.replace("MEMBERS", "SELECT id FROM {t} WHERE id < 3000")
    sql = "SELECT o.id, s.id FROM few o " + join.format(f"SELECT id FROM {{t}} WHERE id = o.id AND {test}")
    assert rows_as_text(db, sql.replace("{t}", "t")) == rows_as_text(db, sql.replace("{t}", "twin"))


@pytest.mark.parametrize("test", ["n NOT IN (MEMBERS)", "n = 1 OR n IN (MEMBERS)"])
def test_no_nested_loop_to_a_side_that_depends_on_the_row(db, twins, test):
    test = test.replace("MEMBERS", "SELECT id FROM t WHERE id < 3000")
    sql = f"SELECT count(n) FROM few LEFT JOIN unnest(ARRAY[id, k]) n ON {test}"
    assert "members" not in db.plan(sql) and subplan_runs(db, sql) == 1


def test_where_the_join_would_be_the_servers(db):
    db.table("k int", db.write("a.csv", "1\n2\n"), header="false")
    own = "(SELECT sum(1 / (k - 2)) FROM t WHERE k = o.k)"
    with_record = f"SELECT r::text, {own} FROM t o, (SELECT (1, 2) r OFFSET 0) s WHERE k < 2"
    assert db.rows(with_record) == [("(1,2)", -1)]
    assert db.rows(f"SELECT {own} FROM t o WHERE k < 2 AND now() IS NOT NULL") == [(-1,)]
    assert db.rows(f"SELECT {own} FROM t o WHERE k = 1") == [(-1,)]


@pytest.mark.parametrize("equalities", ["k = (SELECT 1) AND k = 1", "k = (SELECT 1) AND k = j AND j = 1"])
def test_equalities_that_come_to_a_condition_without_columns(db, equalities):
    db.table("k int, j int", db.write("a.csv", "1,1\n2,1\n"), header="false")
    own = "(SELECT sum(1 / (k - 2)) FROM t WHERE j * k = o.k + 0)"
    assert db.rows(f"SELECT {own} FROM t o WHERE {equalities}") == [(-1,)]


@pytest.fixture
def codes(db):
    """Two of them are no numbers, and are listed."""
    db.table("id int, code text", db.write("a.csv", "1,7\n2,x\n3,1\n4,?\n"), header="false")
    db.table("code text", db.write("b.csv", "x\n?\n"), name="bad", header="false")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM t o WHERE GUARD AND code::int > 2",
        "SELECT id FROM t o WHERE GUARD AND (SELECT count(*) FROM t WHERE id = o.code::int) = 0",
        "SELECT id FROM t o WHERE GUARD AND (SELECT 1 FROM t WHERE code = o.code OR o.id = 2) < code::int",
        "SELECT o.id FROM t o JOIN t p ON p.id + 6 = o.code::int WHERE GUARD",
        """SELECT id FROM t LEFT JOIN (SELECT id, coalesce(code::int, 0) n FROM t o WHERE GUARD) s USING (id)
           WHERE coalesce(n, 0) > 2""",
    ],
)
def test_a_condition_still_guards_what_runs_after_it(db, codes, query):
    assert db.rows(query.replace("GUARD", "o.code NOT IN (SELECT code FROM bad)")) == [(1,)]


@pytest.mark.parametrize("other", ["code LIKE '_'", "id <= (SELECT avg(id) FROM t WHERE code = o.code)"])
def test_what_cannot_fail_needs_no_guard(db, codes, other):
    sql = f"SELECT id FROM t o WHERE code NOT IN (SELECT code FROM bad) AND {other} ORDER BY id"
    assert db.rows(sql) == [(1,), (3,)] and subplan_runs(db, sql) == 0


def test_a_volatile_operand_is_computed_once_for_a_row(db, codes):
    db.run("CREATE SEQUENCE counter")
    test = "id + nextval('counter') IN (SELECT id FROM t)"
    assert db.rows(f"SELECT count(*), count(*) FILTER (WHERE {test}) FROM t") == [(4, 2)]
    assert db.value("SELECT currval('counter')") == 4


@pytest.mark.parametrize(
    "test",
    [
        "id > 0 OR id IN (SELECT n FROM w)",
        "CASE WHEN id < 0 THEN (SELECT max(n) FROM w WHERE id = o.id) END IS NULL",
        "(id + 9 > ANY (SELECT n FROM w)) IS TRUE",
        "id > 0 OR id IN (SELECT * FROM generate_series(1, 2, 0))",
        "(id < ANY (SELECT n FROM endless)) IS TRUE",
    ],
)
def test_a_with_query_or_a_call_is_read_no_further_than_needed(db, codes, test):
    db.run("SET statement_timeout = '20s'")
    queries = """w AS MATERIALIZED (SELECT id, code::int AS n FROM t),
                 endless (n) AS (SELECT min(id) FROM t UNION ALL SELECT n + 1 FROM endless)"""
    assert db.value(f"WITH RECURSIVE {queries} SELECT count(*) FROM t o WHERE {test}") == 4


def test_all_rows_of_a_with_query_that_cannot_fail(db, twins):
    totals = "SELECT day, sum(id) AS total FROM {t} GROUP BY day"
    least = "total <= ALL (SELECT total FROM w)"
    check(db, f"WITH w AS ({totals}) SELECT day FROM w JOIN few USING (day) WHERE {least}")


def test_an_extreme_that_the_server_might_take_from_an_index(db, twins):
    inner = "SELECT max(id) FROM twin WHERE k NOT IN (SELECT k FROM w)"
    sql = f"WITH w AS MATERIALIZED (SELECT k FROM {{t}} WHERE k > 90) SELECT ({inner})"
    assert db.value(sql.format(t="t")) == db.value(sql.format(t="twin"))


def test_explain_shows_a_fallback_in_a_join_filter(db, twins):
    own = "(SELECT avg(ratio) FROM t WHERE day = few.day)"
    sql = f"SELECT count(*) FROM few JOIN t o ON o.day = few.day AND o.ratio < {own}"
    assert any("Fallback" in join.get("Join Filter", "") for join in joins(db, sql))
    for analyze in (False, True):
        nodes = plan_nodes(db, sql, analyze=analyze)
        assert any("Fallback" in node.get("Subplan Name", "") for node in nodes)


def test_privileges(db, clerk):
    db.table("k int, secret int", db.write("a.csv", "1,10\n2,20\n"), header="false")
    db.run(
        """GRANT SELECT (k) ON t TO clerk; CREATE VIEW shown AS SELECT * FROM t WHERE k = 1;
           GRANT SELECT ON shown TO clerk; SET ROLE clerk"""
    )
    for test in ["9 < (SELECT max(secret) FROM {} WHERE k = o.k)", "k * 20 NOT IN (SELECT secret FROM {})"]:
        sql = f"SELECT min(k) FROM t o WHERE {test}"
        assert db.error(sql.format("t")).sqlstate == "42501"
        assert db.value(sql.format("shown")) == 1 and joins(db, sql.format("shown"))
