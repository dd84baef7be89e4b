"""A scan among the executor's other nodes: columns, rescans, cursors, inheritance and rechecks."""

import pytest

from support.compressors import COMPRESSORS
from support.plans import executed_scan, groupings, operators, plan_nodes, planned_scan

ROWS = 5000


@pytest.fixture
def numbers(db):
    db.write("a.csv", "n,word\n" + "".join(f"{n},w{n}\n" for n in range(ROWS)))
    db.table("n int, word text")


def test_columns_come_from_the_target_and_the_conditions(db):
    db.write("a.csv", "1,bad,3\n")
    db.table("a int, b int, c int")
    sql = "SELECT a FROM t WHERE c + random() > 0"
    assert db.rows(sql) == [(1,)]
    assert planned_scan(db, sql)["Columns Read"] == ["a", "c"]
    assert db.rows("SELECT FROM t") == [()]


def test_virtual_column_takes_no_field(db):
    if db.connection.info.server_version < 180000:
        pytest.skip("virtual columns came with PostgreSQL 18")
    db.write("a.csv", "1,x\n")
    db.table("a int, twice int GENERATED ALWAYS AS (a * 2) VIRTUAL, b text")
    assert db.rows("SELECT * FROM t WHERE twice = 2") == [(1, 2, "x")]


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_rescan_in_the_middle_of_a_compressed_file(db, ending):
    content = "n\n" + "".join(f"{n}\n" for n in range(100_000))
    db.table("n int", db.write(f"a.csv.{ending}", COMPRESSORS[ending](content.encode())))
    sql = "SELECT (SELECT n FROM t OFFSET k LIMIT 1) FROM unnest(ARRAY[50000, 0, 100000, 99999]) k"
    assert db.rows(sql) == [(50_000,), (0,), (None,), (99_999,)]


def test_explain_of_a_generic_plan_evaluates_no_parameter(db, numbers):
    if db.connection.info.server_version < 160000:
        pytest.skip("GENERIC_PLAN came with PostgreSQL 16")
    assert "(n = $1)" in db.cluster.query("EXPLAIN (GENERIC_PLAN) SELECT count(*) FROM test.t WHERE n = $1")


def test_limit_reads_little(db):
    file = db.write("a.csv", "".join(f"{n},some words to fill the line\n" for n in range(100_000)))
    db.table("n int, word text")
    assert executed_scan(db, "SELECT * FROM t LIMIT 5")["Bytes Read"] < file.stat().st_size / 10


def test_a_scan_that_never_runs_needs_no_files(db):
    db.table("a int", db.folder / "absent.csv")
    assert db.rows("SELECT * FROM t LIMIT 0") == []
    assert db.rows("SELECT * FROM t WHERE now() IS NULL") == []
    assert "Foreign Scan" in db.plan("SELECT sum(a) FROM t WHERE a > 1 / (SELECT 0)", "VERBOSE")
    assert "absent.csv" in db.error().message_primary


def test_a_bare_parameter_as_condition_of_an_aggregate(db, numbers):
    sql = "SELECT (SELECT count(*) FROM t WHERE b) FROM unnest(ARRAY[true, false, true]) b"
    assert db.rows(sql) == [(ROWS,), (0,), (ROWS,)]
    assert groupings(db, sql)


def test_lateral_reference_in_the_target(db, numbers):
    sql = """SELECT x, s.* FROM unnest(ARRAY[2, 1]) x
             LEFT JOIN LATERAL (SELECT word, coalesce(x, n) + n AS total FROM t WHERE n = x) s ON true"""
    assert db.rows(sql) == [(2, "w2", 4), (1, "w1", 2)]
    assert "$" in planned_scan(db, sql)["Vector Filter"]


def test_rescans_keep_the_listing_and_executions_do_not(db, cluster):
    db.write("a.csv", "1\n")
    db.table("n int")
    query = "SELECT (SELECT count(*) FROM t WHERE n <= x) FROM generate_series(5, 6) x"
    db.run(f"PREPARE counts AS {query}")
    assert db.rows("EXECUTE counts") == [(1,), (1,)]
    with db.connection.transaction():
        db.run(f"DECLARE c NO SCROLL CURSOR FOR {query}")
        assert db.value("FETCH c") == 1
        db.write("b.csv", "2\n")
        assert db.value("FETCH c") == 1
    assert db.rows("EXECUTE counts") == [(2,), (2,)]


@pytest.mark.parametrize("partitionwise", ["on", "off"])
def test_partitions_have_their_own_column_numbers(db, partitionwise):
    db.run(f"SET enable_partitionwise_aggregate = {partitionwise}")
    db.run("CREATE TABLE parent (k int, word text, n int) PARTITION BY LIST (k)")
    db.table("k int, word text, n int", db.write("a.csv", "1,x,10\n1,y,40\n" + "1,z,0\n" * ROWS))
    reordered = db.write("b.csv", "20,2,x\n30,2,y\n" + "0,2,z\n" * ROWS)
    db.table("n int, gone int, k int, word text", reordered, name="u")
    db.run("ALTER FOREIGN TABLE u DROP COLUMN gone")
    db.run("ALTER TABLE parent ATTACH PARTITION t FOR VALUES IN (1)")
    db.run("ALTER TABLE parent ATTACH PARTITION u FOR VALUES IN (2)")

    assert db.rows("SELECT parent::text FROM parent WHERE word = 'y'") == [("(1,y,40)",), ("(2,y,30)",)]
    assert db.rows("SELECT n FROM parent ORDER BY n DESC LIMIT 1 OFFSET 1") == [(30,)]
    assert db.rows("SELECT k, sum(n) FROM parent WHERE n > 10 GROUP BY k ORDER BY k") == [(1, 40), (2, 50)]
    by_word = "SELECT word, sum(n) FROM parent GROUP BY word ORDER BY word"
    assert db.rows(by_word) == [("x", 30), ("y", 70), ("z", 0)]
    assert len(groupings(db, by_word)) == 1


def test_a_concurrent_update_rechecks_the_scans_conditions(db):
    """The lateral reference puts the join condition, on the row that changes, inside the scan."""
    db.table("n int, word text", db.write("a.csv", "1,one\n2,two\n"))
    db.run("CREATE TABLE target (id int, n int); INSERT INTO target VALUES (1, 1), (2, 2)")
    sql = """SELECT id, word, echo FROM target
             LEFT JOIN LATERAL (SELECT word, coalesce(target.n, 0) AS echo FROM t WHERE t.n = target.n) s
             ON true FOR UPDATE OF target"""
    assert "Vector Filter" in planned_scan(db, sql)

    change = "UPDATE test.target SET n = 9 WHERE id = 1; UPDATE test.target SET n = 2 WHERE id = 2"
    assert db.rows_after_waiting(change, sql) == [(1, None, None), (2, "two", 2)]


def test_a_concurrent_update_runs_an_aggregating_subquery_again(db):
    db.table("n int, amount int", db.write("a.csv", "1,10\n2,20\n2,30\n" + "3,0\n" * 3000))
    db.run("CREATE TABLE target (n int, total int); INSERT INTO target VALUES (1, 0); SET cpu_tuple_cost = 1")
    sql = "UPDATE target SET total = (SELECT sum(amount) FROM t WHERE t.n = target.n) RETURNING *"
    assert operators(db, sql, "Vector Group Lookup")
    assert db.rows_after_waiting("UPDATE test.target SET n = 2", sql) == [(2, 50)]


def test_a_thousand_partitions_hold_one_set_of_buffers(db):
    file = db.write("a.csv", "".join(f"{n},some words to fill the line\n" for n in range(3000)))
    db.run("CREATE TABLE parent (n int, word text)")
    create = f"CREATE FOREIGN TABLE p{{}} () INHERITS (parent) SERVER csv OPTIONS (path '{file}')"
    db.run(";".join(create.format(number) for number in range(1000)))
    with db.connection.transaction():
        db.run("DECLARE c NO SCROLL CURSOR FOR SELECT * FROM parent WHERE n = 5")
        assert len(db.rows("FETCH 999 FROM c")) == 999
        assert db.value("SELECT sum(total_bytes) FROM pg_backend_memory_contexts") < 128 * 2**20


def test_cancel_while_no_row_leaves(db, numbers):
    db.run("CREATE FUNCTION slow(int) RETURNS bool STABLE LANGUAGE sql AS 'SELECT pg_sleep(0.05) IS NULL'")
    db.run("SET statement_timeout = '100ms'")
    assert db.error("SELECT n FROM t WHERE slow(n)").sqlstate == "57014"
    assert "Row Filter" in plan_nodes(db, "SELECT n FROM t WHERE slow(n)")[0]
