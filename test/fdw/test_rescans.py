"""A scan that runs many times keeps its rows, and looks them up."""

import gzip
import random

import pytest

from support.database import report
from support.plans import operators, plan_nodes, scans, use_parallel_plans
from support.twins import create_caseless_collation, make_twins, rows_as_text

ROWS = 20_000
COLUMNS = "id int, k int, skewed bigint, word text, amount numeric, ratio float8, code char(4), u uuid"


@pytest.fixture(scope="module")
def rows():
    draw = random.Random(3).randrange
    return [
        (
            n,
            draw(3000) if draw(20) else None,
            draw(400) if draw(2) else 7,
            f"w{draw(300)}" + "x" * draw(3) * 20,
            [f"{draw(200)}", f"{draw(200)}.00", f"{draw(20)}e30", "NaN"][draw(4)],
            ["0", "-0", "NaN", draw(100) / 4][draw(4)],
            f"c{draw(99)}",
            f"{draw(500):032x}",
        )
        for n in range(ROWS)
    ]


@pytest.fixture
def twins(db, rows):
    make_twins(db, COLUMNS, rows)
    db.run("CREATE TABLE o AS SELECT * FROM twin WHERE id < 40; ANALYZE o, twin")


def kept_scan(db, sql):
    (scan,) = [scan for scan in scans(db, sql, analyze=True) if "Rows Kept" in scan]
    return scan


def check(db, query, keys):
    """The same rows as from an ordinary table, from two passes over the file."""
    sql = query.replace("{t}", "t")
    assert rows_as_text(db, sql) == rows_as_text(db, query.replace("{t}", "twin"))
    scan = kept_scan(db, sql)
    assert (scan.get("Lookup Key", []), scan["Files Read"]) == (keys, 2)
    return scan


def lateral(condition, tail="OFFSET 0"):
    return f"SELECT o.id, s.* FROM o, LATERAL (SELECT * FROM {{t}} t WHERE {condition} {tail}) s"


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
@pytest.mark.parametrize(
    "condition, keys",
    [
        ("t.k = o.k", ["k"]),
        ("o.k::smallint = t.skewed", ["skewed"]),
        ("t.skewed = o.skewed AND t.id % 9 = 0", ["skewed"]),
        ("t.word = o.word::varchar AND t.code = o.code::char(6)", ["word", "code"]),
        ("t.word = o.word::name", ["word"]),
        ("t.amount = o.amount AND t.id % 20 = 0", ["amount"]),
        ("t.ratio = o.ratio::real AND t.id < 200", ["ratio"]),
        ("t.u = o.u AND t.id > o.id * 300", ["u"]),
        ("t.id / 3 = o.k + 1", ["(id / 3)"]),
        ("t.id BETWEEN o.k AND o.k + 5", []),
        ("t.k = o.k OR t.id = o.id", []),
    ],
)
def test_lookups(db, twins, condition, keys, work_mem):
    db.run(f"SET work_mem = '{work_mem}'")
    check(db, lateral(condition), keys)


def test_rows_keep_the_order_of_the_file(db, twins, rows):
    db.run("SET work_mem = '64kB'")
    sql = "SELECT skewed, ARRAY(SELECT id FROM t WHERE skewed = o.skewed AND word <> o.id::text) FROM o"
    assert all(ids == [row[0] for row in rows if row[2] == key] for key, ids in db.rows(sql))
    assert kept_scan(db, sql)["Disk Usage"] > 0


def test_top_rows_and_whole_rows(db, twins):
    check(db, lateral("t.code = o.code", "ORDER BY t.word, t.id LIMIT 3"), ["code"])
    for table in ("t", "twin"):
        db.run(f"ALTER TABLE {table} ADD COLUMN gone int; ALTER TABLE {table} DROP COLUMN gone")
    check(db, "SELECT (SELECT t::text FROM {t} t WHERE t.id = o.k) FROM o", ["id"])


def test_a_collation_in_which_other_bytes_are_equal(db, twins):
    create_caseless_collation(db)
    scan = check(db, lateral("t.word = upper(o.word) COLLATE caseless"), ["word"])
    assert scan["Actual Rows"] > 0


def test_fixed_conditions_narrow_what_is_kept(db, twins):
    scan = check(db, lateral("t.k = o.k AND t.id % 10 = 0"), ["k"])
    assert scan["Rows Kept"] == db.value("SELECT count(k) FROM twin WHERE id % 10 = 0")
    assert scan["Disk Usage"] == 0


def test_memory_is_bounded(db, twins):
    db.run("SET work_mem = '256kB'")
    scan = check(db, lateral("t.k = o.k"), ["k"])
    assert scan["Peak Memory Usage"] <= 512 * 1.1 and scan["Disk Usage"] > 1000
    db.run("SET temp_file_limit = '200kB'")
    assert db.error(lateral("t.k = o.k").replace("{t}", "t")).sqlstate == "53400"


@pytest.mark.parametrize("keys, width", [(1, 100), (50_000, 100), (40, 100_000)])
def test_partitions_and_rows_that_outgrow_memory(db, keys, width):
    count = 10_000_000 // width
    db.write("a.csv", "".join(f"{n % keys},{n:0{width}}\n" for n in range(count)))
    db.table("k int, note text")
    db.run("SET work_mem = '64kB'")
    sql = "SELECT ARRAY(SELECT note::numeric FROM t WHERE k = n) FROM generate_series(0, 30) n"
    assert db.rows(sql) == [(list(range(n, count, keys)) if n < keys else [],) for n in range(31)]
    assert kept_scan(db, sql)["Files Read"] == 2


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN"])
def test_a_nested_loop_looks_rows_up(db, twins, join):
    db.run("SET enable_hashjoin = off; SET enable_mergejoin = off")
    check(db, f"SELECT o.id, t.id FROM o {join} {{t}} t ON t.k = o.k AND t.id > o.id", ["k"])


def test_a_join_whose_outer_side_was_thought_to_be_one_row(db, twins):
    few = "(SELECT * FROM o WHERE id + 0 < 99 AND id * 0 = 0) o"
    (scan,) = scans(db, f"SELECT o.id, t.id FROM {few} JOIN t USING (k)", analyze=True)
    assert scan["Files Read"] <= 2
    use_parallel_plans(db)
    sql = f"SELECT n FROM {few} LEFT JOIN (SELECT count(*) n FROM t) s ON n > o.id"
    assert db.rows(sql) == [(ROWS,)] * 40
    assert {node["Actual Loops"] for node in plan_nodes(db, sql, True) if "Workers Planned" in node} == {1}


def test_a_join_within_a_subquery(db, twins):
    subquery = "SELECT max(b.word) FROM {t} a JOIN {t} b ON b.id = a.k WHERE a.id = o.k"
    query = f"SELECT ({subquery}) FROM o LIMIT 99"
    use_parallel_plans(db)
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))
    found = scans(db, query.format(t="t"), analyze=True)
    assert [(scan["Lookup Key"], scan["Files Read"]) for scan in found] == [(["id"], 2)] * 2


@pytest.mark.parametrize(
    "subquery",
    [
        "(SELECT word || o.amount FROM {t} WHERE code = o.code ORDER BY word, id LIMIT 1)",
        "EXISTS (SELECT FROM {t} WHERE code = o.code AND id::text LIKE o.amount::text || '_')",
    ],
)
def test_results_are_cached_by_the_bytes_of_the_outer_values(db, twins, subquery):
    outer = "(SELECT * FROM (VALUES (1), (1.0), (2)) v(amount), unnest('{{c1,c2,c1}}'::char(4)[]) code) o"
    query = f"SELECT {subquery} FROM {outer}"
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))
    (cache,) = [node for node in plan_nodes(db, query.format(t="t"), True) if "Cache Key" in node]
    assert (cache["Cache Hits"], cache["Cache Misses"]) == (3, 6)


@pytest.mark.parametrize("value", ["random()", "(SELECT random() WHERE id >= 0)"])
def test_a_volatile_subquery_is_not_cached(db, twins, value):
    subquery = f"SELECT {value} FROM t WHERE skewed = n ORDER BY id LIMIT 1"
    assert db.value(f"SELECT count(DISTINCT ({subquery})) FROM unnest(ARRAY[7, 7, 7]) n") == 3


@pytest.mark.parametrize(
    "subquery",
    [
        "SELECT avg(id) FROM w WHERE k = o.k",
        "SELECT max(w::text) FROM w WHERE id > 9 AND o.word = word AND code = o.code AND id < o.k * 9",
        "SELECT id FROM w WHERE k = o.k AND id IN (SELECT id FROM w WHERE k = o.k) ORDER BY 1 LIMIT 1",
    ],
)
def test_a_with_query(db, twins, subquery):
    query = f"WITH w AS MATERIALIZED (SELECT * FROM {{t}} WHERE id < 9000) SELECT ({subquery}) FROM o"
    query += " LIMIT 99"
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))
    nodes = plan_nodes(db, query.format(t="t"), analyze=True)
    assert {node["Actual Loops"] for node in nodes if node["Node Type"] == "CTE Scan"} == {1}


def test_a_with_query_that_changes_with_an_outer_row(db, twins):
    inner = """WITH w AS MATERIALIZED (SELECT * FROM {t} WHERE id % 3 = n)
               SELECT sum((SELECT sum(id) FROM w WHERE k = o.k)) FROM o"""
    query = f"SELECT ({inner}) FROM generate_series(0, 2) n"
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))
    (lookup,) = operators(db, query.format(t="t"), "Vector Lookup", analyze=True)
    assert lookup["Plans"][0]["Actual Loops"] == 3


def test_a_volatile_condition_on_a_with_query_is_not_kept(db, twins):
    own = "SELECT sum(id) FROM w WHERE random() < 0.5 AND skewed = n + 1 + 1 + 1"
    sql = f"WITH w AS MATERIALIZED (TABLE t) SELECT count(DISTINCT ({own})) FROM unnest(ARRAY[4, 4, 4]) n"
    assert db.value(sql) > 1


@pytest.mark.parametrize("work_mem", ["64kB", "4MB"])
@pytest.mark.parametrize(
    "subquery",
    [
        "SELECT count(*) FROM (SELECT k, sum(id) AS total FROM {t} GROUP BY k) s WHERE total > o.id * 999",
        "SELECT k FROM {t} GROUP BY k ORDER BY abs(max(id) - o.k * 7), k LIMIT 1",
        "SELECT count(*) FROM (SELECT DISTINCT word FROM {t} OFFSET 0) s WHERE word < o.word",
    ],
)
def test_groups_of_the_same_input_are_made_twice_at_most(db, twins, subquery, work_mem):
    db.run(f"SET work_mem = '{work_mem}'")
    query = f"SELECT id, ({subquery}) FROM o"
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))
    (scan,) = scans(db, query.format(t="t"), analyze=True)
    assert scan["Actual Loops"] == 2


def test_groups_of_an_input_that_changes_with_a_further_outer_row(db, twins):
    totals = "SELECT k, sum(id) AS total FROM {t} WHERE id % 3 = n GROUP BY k"
    inner = f"SELECT sum((SELECT count(*) FROM ({totals}) s WHERE total > o.id * 999)) FROM o"
    query = f"SELECT ({inner}) FROM generate_series(0, 2) n"
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))


@pytest.mark.parametrize("twice", range(0, 40_000, 9_999))
def test_a_second_row_is_an_error_only_for_its_key(db, twice):
    db.table("k int", db.write("a.csv", "".join(f"{n}\n" for n in [*range(40_000), twice])))
    db.run("SET work_mem = '64kB'")
    sql = "SELECT count((SELECT k FROM t WHERE k = o.k)) FROM t o"
    assert db.error(sql).sqlstate == "21000"
    assert db.value(f"{sql} WHERE k <> {twice}") == 39_999


def test_recursion(db):
    db.table("child int, parent int", db.write("a.csv", "".join(f"{n},{n - 1}\n" for n in range(1, 5000))))
    sql = """WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT child FROM t, r WHERE parent = n)
             SELECT max(n) FROM r"""
    assert db.value(sql) == 4999
    assert kept_scan(db, sql)["Lookup Key"] == ["parent"]


def test_a_call_keeps_rows_until_its_path_changes(db):
    for name in "ab":
        db.write(f"{name}.csv.gz", gzip.compress("".join(f"{n},{name}{n}\n" for n in range(9)).encode()))
    call = f"csv_spark_read('{db.folder}/' || name || '.csv.gz') t(k int, word text)"
    words = f"SELECT string_agg((SELECT word FROM {call} WHERE k = n), '') FROM generate_series(1, 4) n"
    sql = f"SELECT ({words}) FROM unnest(ARRAY['a', 'b']) name"
    assert db.rows(sql) == [("a1a2a3a4",), ("b1b2b3b4",)]
    assert kept_scan(db, sql)["Files Read"] == 4


def test_runs_that_read_little_keep_nothing(db):
    for day in range(30):
        db.write(f"day={day}/a.csv", "".join(f"{n}\n" for n in range(20_000)))
    db.table("n int, day int", header="false")
    for choice in ["day = d ORDER BY n DESC", "n = d"]:
        inner = f"SELECT n FROM t WHERE {choice} LIMIT 1"
        (scan,) = scans(db, f"SELECT ({inner}) FROM generate_series(1, 5) d", analyze=True)
        assert (scan["Files Read"], "Rows Kept" in scan) == (5, False)
        assert kept_scan(db, f"SELECT ({inner}) FROM generate_series(1, 300) d")["Files Read"] <= 90


def test_a_remote_file_is_fetched_twice(db, web):
    web.serve("".join(f"{n},{n * n}\n" for n in range(1000)).encode())
    db.table("k int, square int", web.url("a.csv"))
    assert db.value("SELECT sum((SELECT square FROM t WHERE k = n)) FROM generate_series(1, 100) n") == 338350
    assert sum(not asked.is_probe for asked in web.log) == 3, "and once for the planner's sample"


def test_pushdown_off(db, twins):
    db.run("SET csv_spark_fdw.enable_pushdown = off")
    (scan,) = scans(db, lateral("t.k = o.k").replace("{t}", "t"), analyze=True)
    assert scan["Files Read"] == scan["Actual Loops"] > 30 and "Lookup Key" not in scan


@pytest.mark.parametrize("last, state", [("9,bad", "22P02"), ("9,0", "22012")])
def test_a_row_fails_only_the_runs_that_reach_it(db, last, state):
    db.table("k int, n int", db.write("a.csv", f"1,10\n2,20\n3,50\n{last}\n"))
    sql = "SELECT (SELECT n FROM t WHERE k = x AND 100 / n > 2) FROM unnest('{{{}}}'::int[]) x"
    assert db.rows(sql.format("1,2,3,4,1")) == [(10,), (20,), (None,), (None,), (10,)]
    assert db.error(sql.format("1,2,3,9")).sqlstate == state
    assert db.notices == []
    db.rows(sql.format(",".join("1" * 200)))
    assert len(db.notices) == 1 and "read again for each outer row" in db.notices[0]


def test_a_users_function_sees_only_the_rows_of_the_key(db):
    db.table("k int, n int", db.write("a.csv", "1,10\n2,20\n3,30\n"))
    db.run(
        """CREATE FUNCTION spy(int) RETURNS bool STABLE LANGUAGE plpgsql
             AS $$ BEGIN RAISE NOTICE 'saw %', $1; RETURN true; END $$"""
    )
    sql = "SELECT (SELECT n FROM t WHERE k = x AND spy(n)) FROM unnest(ARRAY[1, 2, 1, 2]) x"
    assert kept_scan(db, sql)["Rows Kept"] == 3
    assert not any("saw 30" in notice for notice in db.notices)


def test_row_level_security(db, clerk):
    db.run(
        """CREATE TABLE parent (owner text, k numeric, secret text);
           ALTER TABLE parent ENABLE ROW LEVEL SECURITY; GRANT SELECT ON parent TO clerk;
           CREATE POLICY own ON parent USING (owner = (SELECT current_user::text))"""
    )
    db.write("a.csv", "clerk,1,10\nboss,1,hidden\nclerk,2,20\n")
    db.table("owner text, k numeric, secret text")
    db.run("ALTER FOREIGN TABLE t INHERIT parent; SET ROLE clerk")
    sql = """SELECT (SELECT secret FROM parent WHERE k = n % 3 AND secret::int > 0)
             FROM generate_series(1, 300) n"""
    assert db.rows(sql) == [("10",), ("20",), (None,)] * 100
    assert db.notices == []
    (scan,) = scans(db, sql, analyze=True)
    assert (scan["Lookup Key"], "Rows Kept" in scan) == (["owner", "k"], False)


def test_a_cancel_is_not_taken_for_a_bad_row(db, web):
    content = b"1,10\n2,20\n"
    db.table("k int, n int", web.url("a.csv"))
    web.serve(content)
    sound = web.respond

    def stall_in_the_second_pass(asked):
        answer = sound(asked)
        answer.stalls = sum(not earlier.is_probe for earlier in web.log) == 3 and not asked.is_probe
        return answer

    web.respond = stall_in_the_second_pass
    db.run("SET statement_timeout = '1s'")
    error = db.error("SELECT (SELECT n FROM t WHERE k = x) FROM generate_series(1, 5) x")
    assert error.sqlstate == "57014", report(error)


def test_a_repeated_subquery_starts_no_workers(db, twins):
    use_parallel_plans(db)
    db.run("ALTER TABLE o SET (parallel_workers = 0)")
    sql = "SELECT (SELECT id FROM t ORDER BY abs(id - o.k), id LIMIT 1) FROM o"
    assert not any("Workers Planned" in node for node in plan_nodes(db, sql))
    assert kept_scan(db, sql)["Files Read"] == 2
