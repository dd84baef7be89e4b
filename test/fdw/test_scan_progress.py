"""A scan reports its progress in pg_stat_progress_copy, while no other command holds the slot."""

import pytest

from support.database import Database
from support.plans import is_parallel, use_parallel_plans

ROWS = 100_000
PROGRESS = """SELECT relid::regclass::text, bytes_processed, bytes_total, tuples_processed
              FROM pg_stat_progress_copy"""


@pytest.fixture
def size(db):
    file = db.write("a.csv", "".join(f"{n},some words to fill the line\n" for n in range(ROWS)))
    db.table("n int, word text")
    return file.stat().st_size


@pytest.fixture
def watcher(db, cluster):
    other = Database(cluster, db.folder)
    other.run("SET search_path = test")
    yield other
    other.connection.close()


def test_progress_grows_and_ends(db, size, watcher):
    with db.connection.transaction():
        db.run("DECLARE c NO SCROLL CURSOR FOR SELECT n FROM t")
        assert watcher.rows(PROGRESS) == []
        db.run("FETCH c")
        ((table, early_bytes, total, early_rows),) = watcher.rows(PROGRESS)
        assert (table, total) == ("t", size) and 0 < early_bytes < size / 2 and 0 < early_rows < ROWS / 2
        db.run(f"MOVE {ROWS - 1} IN c")
        assert watcher.rows(PROGRESS) == [("t", size, size, ROWS)]
        db.run("FETCH c")
        assert watcher.rows(PROGRESS) == []


@pytest.mark.parametrize("ending", ["CLOSE c", "ROLLBACK", "SELECT 1 / 0"])
def test_progress_ends_early(db, size, watcher, ending):
    db.run("BEGIN; DECLARE c CURSOR FOR SELECT n FROM t; FETCH c")
    assert len(watcher.rows(PROGRESS)) == 1
    db.error(ending) if "/" in ending else db.run(ending)
    assert watcher.rows(PROGRESS) == []


def test_copy_keeps_its_slot(db, size):
    db.run(
        """CREATE FUNCTION slot() RETURNS text LANGUAGE sql AS
           'SELECT pg_stat_clear_snapshot(); SELECT command FROM pg_stat_progress_copy'"""
    )
    sql = "COPY (SELECT slot() FROM (SELECT n FROM t WHERE n = 5 UNION ALL SELECT 0) s) TO STDOUT"
    with db.connection.cursor().copy(sql) as copy:
        assert list(copy.rows()) == [("COPY TO",), ("COPY TO",)]


def test_a_second_scan_leaves_the_first_its_slot(db, size, watcher):
    with db.connection.transaction():
        db.run("DECLARE c CURSOR FOR SELECT n FROM t; FETCH c")
        before = watcher.rows(PROGRESS)
        assert db.value("SELECT count(*) FROM t") == ROWS
        assert watcher.rows(PROGRESS) == before != []


def test_the_leader_reports_for_its_workers(db, size):
    use_parallel_plans(db, work_unit_size=8192)
    db.run(
        """CREATE FUNCTION reports() RETURNS bigint[] PARALLEL RESTRICTED LANGUAGE sql AS
           'SELECT pg_stat_clear_snapshot(); SELECT array_agg(bytes_total) FROM pg_stat_progress_copy'"""
    )
    sql = "SELECT reports() FROM t WHERE n % 1000 = 0"
    assert is_parallel(db, sql)
    assert {tuple(totals) for (totals,) in db.rows(sql) if totals} == {(size,)}
