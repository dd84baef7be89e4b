"""When the planner shares a scan among workers, and how such a scan starts, stops and starts again."""

import gzip

import pytest

from support.plans import executed_scan, is_parallel, plan_nodes, planned_scan, scans, use_parallel_plans

ROWS = 4000
TOTAL = ROWS * (ROWS - 1) // 2
WIDE = "id bigint, k int, day date, price numeric, a text, b text, c text"


@pytest.fixture
def numbers(db):
    db.write("a.csv", "".join(f"{n},w{n}\n" for n in range(ROWS)))
    db.table("n int, word text")
    use_parallel_plans(db)


def workers_launched(db, sql):
    assert is_parallel(db, sql)
    return sum(node.get("Workers Launched", 0) for node in plan_nodes(db, sql, analyze=True))


def sparse_file(db, name, megabytes):
    """Only its size matters, for a query that is never run."""
    with db.write(name, "").open("wb") as file:
        file.truncate(int(megabytes * 2**20))


@pytest.mark.parametrize(
    "sql, parallel",
    [
        ("SELECT count(*) FROM t", True),
        ("SELECT k, sum(price) FROM t GROUP BY k", True),
        ("SELECT * FROM t WHERE id = 7", True),
        ("SELECT * FROM t ORDER BY price LIMIT 10", True),
        ("SELECT count(*) FROM t JOIN small USING (k)", True),
        ("SELECT * FROM t", False),
        ("SELECT * FROM t LIMIT 5", False),
    ],
)
@pytest.mark.default_costs
def test_default_settings_on_a_large_file(db, sql, parallel):
    sparse_file(db, "a.csv", 200)
    db.table(WIDE)
    db.run("CREATE TABLE small AS SELECT generate_series(1, 20) k; ANALYZE small")
    assert is_parallel(db, sql) == parallel


@pytest.mark.parametrize(
    "names, megabytes, parallel",
    [
        (["a.csv"], 1, False),
        (["a.csv.bz2"], 50, False),
        (["a.csv.gz"], 5, False),
        (["a.csv.gz"], 100, True),
        (["a.csv.gz", "b.csv.gz"], 5, True),
        ([f"{number}.csv" for number in range(1000)], 0.004, True),
    ],
    ids=["small", "one bzip2", "one gzip", "one large gzip", "two compressed", "many small"],
)
@pytest.mark.default_costs
def test_default_settings_by_kind_of_files(db, names, megabytes, parallel):
    for name in names:
        sparse_file(db, name, megabytes)
    db.table(WIDE)
    assert is_parallel(db, "SELECT sum(price) FROM t") == parallel


@pytest.mark.parametrize(
    "columns, parallel",
    [
        ("n int, j jsonb, a int[], p plain, CHECK (n > 0)", True),
        ("n int, p positive", False),
        ("n int, p positive[]", False),
        ("n int, p pair", False),
        ("n int, r unsafe_input", False),
        ("n int CHECK (unsafe(n))", False),
    ],
)
def test_code_that_must_not_run_in_a_worker(db, columns, parallel):
    db.run(
        """CREATE DOMAIN plain AS int;
           CREATE DOMAIN positive AS int CHECK (VALUE > 0);
           CREATE TYPE pair AS (a int, b positive);
           CREATE FUNCTION unsafe(int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
           CREATE FUNCTION read_it(cstring) RETURNS unsafe_input STRICT LANGUAGE internal AS 'int4in';
           CREATE FUNCTION show_it(unsafe_input) RETURNS cstring STRICT LANGUAGE internal AS 'int4out';
           CREATE TYPE unsafe_input (input = read_it, output = show_it, like = int4)"""
    )
    sparse_file(db, "a.csv", 200)
    db.table(columns)
    assert is_parallel(db, "SELECT sum(n) FROM t") == parallel


def test_temporary_table_is_read_by_its_own_backend(db, numbers):
    db.table("n int, word text", name="pg_temp.mine")
    assert is_parallel(db, "SELECT sum(n) FROM t")
    assert not is_parallel(db, "SELECT sum(n) FROM mine")


@pytest.mark.parametrize(
    "setting, workers",
    [
        ("max_parallel_workers = 0", 0),
        ("max_parallel_workers = 1", 1),
        ("parallel_leader_participation = off", 2),
    ],
)
def test_any_number_of_processes(db, numbers, setting, workers):
    db.run(f"SET {setting}")
    for sql, rows in [
        ("SELECT count(*), sum(n) FROM t", [(ROWS, TOTAL)]),
        ("SELECT n FROM t WHERE n % 1000 = 1", [(1,), (1001,), (2001,), (3001,)]),
    ]:
        assert sorted(db.rows(sql)) == rows
        assert workers_launched(db, sql) == workers
    scan = executed_scan(db, "SELECT sum(n) FROM t")
    assert scan["Parallel Aware"] and (scan["Records Read"], scan["Files Read"]) == (ROWS, 1)


def test_parallel_plan_without_shared_memory(db, numbers):
    """A fetch with a row limit runs a parallel plan in the leader alone."""
    db.run(
        """CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS
           'DECLARE total bigint; BEGIN SELECT sum(n) INTO total FROM t; RETURN total; END'"""
    )
    db.run("SET debug_print_plan = on; SET client_min_messages = log")
    assert db.value("SELECT total()") == TOTAL
    assert any("FOREIGNSCAN" in plan and "parallel_aware true" in plan for plan in db.notices)


def test_limit_stops_workers_early(db, numbers):
    """A worker that read on would meet the bad record, as one does without the limit."""
    db.write("a.csv", "".join(f"{n},w{n}\n" for n in range(ROWS)) + "bad,w7\n")
    sql = "SELECT n FROM t WHERE word LIKE '%7'"
    db.run("SET parallel_leader_participation = off")
    assert db.error(sql).sqlstate == "22P02"

    sql += " LIMIT 50"
    assert len({n for (n,) in db.rows(sql) if n % 10 == 7}) == 50
    assert workers_launched(db, sql) == 2
    scan = executed_scan(db, sql)
    assert 0 < scan["Actual Rows"] * scan["Actual Loops"] < ROWS / 10 / 2


@pytest.mark.parametrize("leader", ["on", "off"])
@pytest.mark.parametrize("inner", ["SELECT count(*) c FROM t", "SELECT count(DISTINCT n) c FROM t"])
def test_rescan_of_a_gather(db, numbers, leader, inner):
    db.run(f"SET parallel_leader_participation = {leader}; SET enable_material = off")
    db.run("SET enable_hashjoin = off")
    sql = f"SELECT c FROM ({inner}) s RIGHT JOIN (VALUES (1), (2), (3)) v(x) ON true"
    assert db.rows(sql) == [(ROWS,)] * 3
    assert [node["Actual Loops"] for node in plan_nodes(db, sql, True) if "Workers Planned" in node] == [3]
    assert executed_scan(db, sql)["Records Read"] == 3 * ROWS


def test_small_table_in_a_parallel_join_is_read_once(db):
    db.table("n int", db.write("big.csv", "".join(f"{n % 4}\n" for n in range(40000))))
    small = db.write("small.csv.gz", gzip.compress(b"1,one\nbad,none\n2,two\n"))
    db.table("n int, word text", small, name="small", mode="DROPMALFORMED")
    use_parallel_plans(db)
    sql = "SELECT word, count(*) FROM t JOIN small USING (n) GROUP BY word ORDER BY word"
    assert db.rows(sql) == [("one", 10000), ("two", 10000)]
    assert len(db.notices) == 1
    assert [scan["Parallel Aware"] for scan in scans(db, sql)] == [True, True]


def test_parallel_append(db, numbers):
    sql = "SELECT sum(n) FROM (SELECT n FROM t UNION ALL SELECT n FROM t UNION ALL SELECT n FROM t) s"
    assert db.value(sql) == 3 * TOTAL
    assert is_parallel(db, sql)


def test_lateral_reference_has_no_partial_path(db, numbers):
    sql = """SELECT sum(total) FROM unnest(ARRAY[2, 1]) x
             LEFT JOIN LATERAL (SELECT coalesce(x, n) + n AS total FROM t WHERE n = x) s ON true"""
    assert db.value(sql) == 6
    assert not planned_scan(db, sql)["Parallel Aware"]
