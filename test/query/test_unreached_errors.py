"""What a query never reaches does not fail it, though a scan works ahead."""

import pytest

from support.plans import is_parallel, use_parallel_plans


@pytest.fixture
def values(db):
    db.write("a.csv", "1,5,7\n2,-1,7\n3,2,8\n4,0,9\n5,1,x\n6,1,7\n")
    db.table("id int, n int, word text")


@pytest.mark.parametrize("pushdown", ["on", "off"])
@pytest.mark.parametrize(
    "condition, ids, sqlstate",
    [
        ("10 / n > 0", [1, 3], "22012"),
        ("(SELECT 10) / n > 0", [1, 3], "22012"),
        ("word::int > 0", [1, 2, 3, 4], "22P02"),
        ("word::int > 0 AND 10 / n + id + id + id > 0", [1, 3], "22012"),
    ],
)
def test_limit_ends_before_the_failing_row(db, values, pushdown, condition, ids, sqlstate):
    db.run(f"SET csv_spark_fdw.enable_pushdown = {pushdown}")
    sql = f"SELECT id FROM t WHERE {condition}"
    assert db.rows(f"{sql} LIMIT {len(ids)}") == [(number,) for number in ids]
    assert db.error(f"{sql} LIMIT {len(ids) + 1}").sqlstate == sqlstate
    assert db.error(f"{sql} ORDER BY id LIMIT 1").sqlstate == sqlstate
    assert db.error(f"SELECT count(*) FROM t WHERE {condition}").sqlstate == sqlstate
    assert db.notices == []


def test_a_rescan_forgets_the_error(db, values):
    first = "SELECT id FROM t WHERE 10 / (n - k) > 0 LIMIT 1"
    assert db.rows(f"SELECT ({first}) FROM unnest(ARRAY[0, 1, 2]) k") == [(1,)] * 3


def test_errors_of_user_code_and_subqueries_are_raised_at_once(db, values):
    db.run("CREATE FUNCTION f(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 9 / n; END'")
    for condition in ("f(n) > 0", "id = 1 OR n > (SELECT sum(1 / n) FROM t)"):
        assert db.error(f"SELECT id FROM t WHERE {condition} LIMIT 1").sqlstate == "22012"


@pytest.mark.parametrize("parallel", [False, True])
def test_a_data_column_guards_a_partition_condition(db, parallel):
    for key, number in (("none", 0), ("5", 1), ("20", 2)):
        db.write(f"k={key}/a.csv", f"{number}\n")
    db.table("n int, k text")
    if parallel:
        use_parallel_plans(db)
    assert db.rows("SELECT n FROM t WHERE n > 0 AND k::int > 9") == [(2,)]
    assert db.error("SELECT n FROM t WHERE n >= 0 AND k::int > 9").sqlstate == "22P02"


@pytest.mark.parametrize("leader", ["on", "off"])
def test_a_partition_pruned_at_run_time_needs_no_files(db, leader):
    db.write("1.csv", "1,10\n1,20\n")
    db.run("CREATE TABLE p (k int, n int) PARTITION BY LIST (k)")
    for k in (1, 2):
        options = f"OPTIONS (path '{db.folder}/{k}.csv')"
        db.run(f"CREATE FOREIGN TABLE p{k} PARTITION OF p FOR VALUES IN ({k}) SERVER csv {options}")
    use_parallel_plans(db, parallel_leader_participation=leader)
    sql = "SELECT sum(n) FROM p WHERE k = (SELECT {})"
    assert is_parallel(db, sql.format(1))
    assert db.value(sql.format(1)) == 30
    assert "2.csv" in db.error(sql.format(2)).message_primary
