"""rejectLimit as a percentage is a share of all the records, whatever the plan."""

import pytest

from support.database import report
from support.plans import is_parallel, use_parallel_plans


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("mode", ["DROPMALFORMED", "PERMISSIVE"])
@pytest.mark.default_costs
def test_share_of_the_whole_scan(db, mode, parallel):
    db.write("a.csv", "a,b\n" + "x,1\n" * 70 + "1,1\n" * 4930)
    db.write("b.csv", "a,b\n" + "1,1\n" * 5000)
    if parallel:
        use_parallel_plans(db)
    db.table("a int, b int", mode=mode, rejectLimit="0.7%")
    assert is_parallel(db, "SELECT sum(a) FROM t") == parallel
    assert db.value("SELECT sum(a) FROM t") == 9930
    db.table("a int, b int", mode=mode, rejectLimit="0.69%")
    for sql in ("SELECT count(*) FROM t", "SELECT b FROM t WHERE b = 2"):
        error = db.error(sql)
        assert "70 of 10000" in report(error) and 'a.csv", line 2' in report(error)
    assert db.value("SELECT count(*) FROM csv_spark_rejects('t')") == 70
    db.follow_hint(error)
    assert db.value("SELECT sum(a) FROM t") == 9930


def test_no_records_pass_any_limit(db):
    db.write("a.csv", "a\n")
    db.table("a int", mode="DROPMALFORMED", rejectLimit="0%")
    assert db.rows() == []


@pytest.mark.parametrize("value", ["%", "-1%", "101%", "5%%", "nan%", "5% "])
def test_bad_percentage_is_refused(db, value):
    db.table("a int")
    assert db.error(f"ALTER FOREIGN TABLE t OPTIONS (rejectLimit '{value}')").sqlstate == "22023"
