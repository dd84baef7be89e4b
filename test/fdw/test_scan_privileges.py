"""What a scan shows to a role that reaches it through a view or a parent's policy."""

import pytest

from support.plans import executed_scan, planned_scan

COUNTS = {"Estimated Bytes", "Files Read", "Bytes Read", "Records Read", "Malformed Records"}


@pytest.fixture(params=["view", "policy"])
def guarded(db, clerk, request):
    """The clerk may see the rows of `shown` that are not secret, and has a function that tells all."""
    db.write("team=open/a.csv", "1,hello\n2,world\n")
    db.write("team=secret/a.csv", "0,hidden\n")
    db.table("n int, word text, team text")
    visible = "length(word || word || word || word) <> 24"
    if request.param == "view":
        db.run(f"CREATE VIEW shown WITH (security_barrier) AS SELECT * FROM t WHERE {visible}")
    else:
        db.run(
            f"""CREATE TABLE shown (n int, word text, team text);
                ALTER FOREIGN TABLE t INHERIT shown;
                ALTER TABLE shown ENABLE ROW LEVEL SECURITY;
                CREATE POLICY visible ON shown USING ({visible})"""
        )
    db.run(
        f"""GRANT SELECT ON shown TO {clerk};
            SET ROLE {clerk};
            SET enable_partitionwise_aggregate = on;
            CREATE FUNCTION tell(text) RETURNS bool IMMUTABLE COST 0.0001 LANGUAGE plpgsql
            AS $$BEGIN RAISE NOTICE '%', $1; RETURN true; END$$"""
    )


@pytest.mark.parametrize("target", ["n", "count(*)"])
@pytest.mark.parametrize("column, told", [("word", {"hello", "world"}), ("team", {"open"})])
def test_a_leaky_function_sees_no_hidden_row_or_folder(db, guarded, target, column, told):
    db.rows(f"SELECT {target} FROM shown WHERE tell({column})")
    assert {notice.splitlines()[0] for notice in db.notices} == told


def test_a_hidden_row_causes_no_error(db, guarded):
    assert db.rows("SELECT n FROM shown WHERE 2 / n = 1") == [(2,)]
    assert db.value("SELECT n FROM shown ORDER BY 2 / n LIMIT 1") == 2


def test_a_leakproof_condition_still_prunes(db, guarded):
    db.write("team=broken/a.csv.gz", b"\x1f\x8b\x08 this is no gzip stream")
    assert db.value("SELECT count(*) FROM shown WHERE team = 'open'") == 2


def test_explain_withholds_counts(db, guarded):
    assert COUNTS.isdisjoint(executed_scan(db, "SELECT n FROM shown"))
    db.run("RESET ROLE")
    assert COUNTS <= set(executed_scan(db, "SELECT n FROM shown"))


def test_an_aggregating_scan_orders_conditions_as_the_server_does(db):
    db.write("a.csv", "0\n1\n2\n")
    db.table("n int")
    sql = "SELECT count(*) FROM t WHERE 2 / n + 0 = 1 AND n <> 0"
    assert db.value(sql) == 1
    assert planned_scan(db, sql)["Vector Filter"].startswith("((n <> 0)")
