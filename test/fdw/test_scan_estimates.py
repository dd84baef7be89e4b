"""Row estimates, from file sizes and from ANALYZE."""

import pytest

from support.database import report
from support.plans import planned_scan, scans

ROWS = 50_000


def write_rows(db, name, count=ROWS):
    return db.write(name, "".join(f"{n},{n % 4},{'' if n % 2 else 'x' * 150}\n" for n in range(count)))


def estimate(db, sql="SELECT * FROM t"):
    return planned_scan(db, sql)["Plan Rows"]


def test_estimate_follows_the_files(db):
    file = write_rows(db, "a.csv", 1000)
    db.table("n int, k int, filler text")
    one = estimate(db)
    write_rows(db, "b.csv", 1000)
    assert estimate(db) == pytest.approx(2 * one, abs=2)
    scan = planned_scan(db, "SELECT * FROM t")
    assert (scan["Estimated Files"], scan["Estimated Bytes"]) == (2, 2 * file.stat().st_size)


@pytest.mark.default_costs
def test_analyze_counts_and_samples(db):
    write_rows(db, "a.csv")
    db.table("n int, gone int, k int, filler text")
    db.run("ALTER FOREIGN TABLE t DROP COLUMN gone; SET default_statistics_target = 10; ANALYZE t")
    assert estimate(db) == ROWS
    assert estimate(db, "SELECT * FROM t WHERE k = 1") == pytest.approx(ROWS / 4, rel=0.2)
    assert estimate(db, "SELECT * FROM t WHERE filler IS NULL") == pytest.approx(ROWS / 2, rel=0.2)
    assert estimate(db, f"SELECT * FROM t WHERE n > {ROWS // 2}") == pytest.approx(ROWS / 2, rel=0.2)

    write_rows(db, "b.csv")
    assert estimate(db) == pytest.approx(2 * ROWS, rel=0.01)


def test_analyze_of_a_parent(db):
    write_rows(db, "a.csv", 100)
    db.table("n int, k int, filler text")
    db.run("CREATE TABLE parent (k int); ALTER FOREIGN TABLE t INHERIT parent; ANALYZE parent")
    assert db.value("SELECT n_distinct FROM pg_stats WHERE tablename = 'parent' AND inherited") == 4


@pytest.mark.default_costs
def test_analyze_follows_the_mode(db):
    db.write("a.csv", "1\nbad\n3\n")
    db.table("n int")
    assert "line 2" in report(db.error("ANALYZE t"))
    db.table("n int", mode="DROPMALFORMED")
    db.run("ANALYZE t")
    assert (estimate(db), len(db.notices)) == (2, 1)


def test_analyze_of_no_rows_and_of_no_files(db):
    db.table("n int", db.write("a.csv", ""))
    db.run("ANALYZE t")
    assert db.value("SELECT reltuples FROM pg_class WHERE oid = 't'::regclass") == 0
    (db.folder / "a.csv").unlink()
    assert "a.csv" in db.error("ANALYZE t").message_primary
    assert estimate(db) >= 1


def test_files_do_not_start_the_jit_compiler(db):
    if not db.value("SELECT pg_jit_available()"):
        pytest.skip("this server has no JIT compiler")
    write_rows(db, "a.csv")
    db.table("n int, k int, filler text")
    db.run("SET max_parallel_workers_per_gather = 0; SET jit_above_cost = 100")
    assert planned_scan(db, "SELECT sum(n) FROM t")["Total Cost"] > 100
    assert "JIT" not in db.plan("SELECT sum(n) FROM t", "COSTS")
    assert "JIT" not in db.plan("SELECT sum(n * random()) FROM t", "COSTS")
    correlated = "SELECT (SELECT max(k) FROM t WHERE n > i) FROM generate_series(1, 9) i"
    assert "JIT" not in db.plan(correlated, "COSTS")
    assert "JIT" in db.plan("SELECT FROM t JOIN generate_series(1, 100000) n USING (n)", "COSTS")

    db.run("SET jit_above_cost = 0")
    sql = "SELECT k, count(*) FROM t WHERE n::text ~ '^4999' AND k < 1 GROUP BY k"
    assert "JIT" in db.plan(sql, "COSTS")
    assert db.rows(sql) == [(0, 2)]


@pytest.mark.default_costs
def test_a_low_guess_does_not_make_a_join_read_a_file_for_each_row(db):
    write_rows(db, "a.csv", 2000)
    db.table("n int, k int, filler text")
    sql = "SELECT FROM t a JOIN t b USING (n) WHERE a.k = 1 AND a.n % 2 = 1 AND a.filler IS NULL"
    assert [scan["Actual Loops"] for scan in scans(db, sql, analyze=True)] == [1, 1]
