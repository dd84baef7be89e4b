"""A scan sees one whole version of each file or says that it changed, and leaks no descriptor."""

import gzip
import os
import threading

import psycopg
import pytest

from support.compressors import zip_of
from support.listing import open_descriptors
from support.plans import use_parallel_plans

ROWS = 200_000
OLD = b"1111111\n" * ROWS
NEW = b"2222222\n" * ROWS


def rewrite(file):
    with file.open("r+b") as opened:
        opened.write(NEW)


def rewrite_keeping_times(file):
    before = file.stat()
    rewrite(file)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def append(file):
    with file.open("ab") as opened:
        opened.write(b"2222222\n")


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def rename_over(file):
    file.with_name(".new").write_bytes(NEW)
    file.with_name(".new").replace(file)


def delete(file):
    file.unlink()


def replace_with_pipe(file):
    file.unlink()
    os.mkfifo(file)


IN_PLACE = [rewrite, rewrite_keeping_times, append, truncate]
BY_NAME = [rename_over, delete, replace_with_pipe]


def start_cursor(db, **options):
    db.table("n int", **options)
    db.run("SELECT pg_sleep(0.02)")  # file times are only as fine as the kernel's tick
    db.run("BEGIN; DECLARE c CURSOR FOR SELECT * FROM t")
    assert db.rows("FETCH c") == [(1111111,)]


def assert_changed(error, file):
    assert error.sqlstate == "55000"
    assert f'"{file}" changed' in error.message_primary


@pytest.mark.parametrize("change", IN_PLACE)
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zip"])
def test_open_file_changed_in_place(db, name, change):
    contents = {"a.csv": OLD, "a.csv.gz": gzip.compress(OLD, 0), "a.zip": zip_of({"a": OLD}, 0)}
    file = db.write(name, contents[name])
    start_cursor(db, ignoreCorruptFiles="true", ignoreMissingFiles="true")
    change(file)
    assert_changed(db.error(f"FETCH {ROWS // 2} FROM c"), file)


@pytest.mark.parametrize("change", BY_NAME)
def test_open_file_that_loses_its_name_is_finished(db, change):
    file = db.write("a.csv", OLD)
    start_cursor(db)
    change(file)
    assert db.rows("FETCH ALL FROM c") == [(1111111,)] * (ROWS - 1)


@pytest.mark.parametrize("change", IN_PLACE + BY_NAME)
def test_file_changed_between_listing_and_opening(db, change):
    db.write("a.csv", OLD)
    file = db.write("b.csv", OLD)
    start_cursor(db)
    change(file)
    assert_changed(db.error("MOVE ALL FROM c"), file)


def test_ignore_missing_files_passes_over_a_deleted_file(db):
    db.write("a.csv", OLD)
    file = db.write("b.csv", NEW)
    db.write("c.csv", "3\n")
    start_cursor(db, ignoreMissingFiles="true")
    delete(file)
    assert db.rows("FETCH ALL FROM c")[-2:] == [(1111111,), (3,)]


@pytest.mark.skipif(not os.path.exists("/proc/version"), reason="needs /proc")
def test_file_whose_size_is_untrue_is_not_read_as_empty(db):
    db.table("a text", path="/proc/version")
    assert "size" in db.error().message_detail


@pytest.mark.parametrize("change", [rename_over, truncate, append])
def test_parallel_scan_never_mixes_versions(db, change):
    """The scan waits on a lock at its first row, while the file changes."""
    file = db.write("a.csv", OLD)
    db.table("n int")
    db.run(
        """CREATE FUNCTION gate(n int) RETURNS bool PARALLEL SAFE LANGUAGE sql
           AS 'SELECT pg_advisory_xact_lock_shared(1) IS NOT NULL'"""
    )
    use_parallel_plans(db, work_unit_size=4096)
    query = "SELECT count(*), max(n) FROM t WHERE gate(n)"
    assert "Gather" in db.plan(query)

    def change_once_waiting(holder):
        holder.execute("SET statement_timeout = '60s'")
        holder.execute(
            """DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP
               PERFORM pg_sleep(0.005); END LOOP; END $$"""
        )
        change(file)
        holder.execute("SELECT pg_advisory_unlock(1)")

    with psycopg.connect(db.cluster.conninfo(), autocommit=True) as holder:
        holder.execute("SELECT pg_advisory_lock(1)")
        thread = threading.Thread(target=change_once_waiting, args=(holder,))
        thread.start()
        try:
            assert db.rows(query) == [(ROWS, 1111111)] and change is rename_over
        except psycopg.Error as error:
            assert_changed(error.diag, file)
        thread.join()


def test_descriptors_are_released_after_success_error_and_cancel(db):
    db.write("a.csv", OLD)
    db.write("b.csv.gz", gzip.compress(OLD)[:-9])
    db.table("n int")
    db.run("BEGIN")
    assert len(db.rows("SELECT * FROM t LIMIT 1")) == 1
    assert open_descriptors(db) == []
    cancelled = "SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(9) FROM t"
    for failing in ("SELECT count(*) FROM t", cancelled):
        db.run("SAVEPOINT s")
        db.error(failing)
        db.run("ROLLBACK TO s")
        assert open_descriptors(db) == []


def test_cursor_survives_the_subtransaction_that_opened_its_file(db):
    file = db.write("a.csv", OLD)
    db.table("n int")
    db.run("BEGIN; DECLARE c CURSOR FOR SELECT * FROM t; SAVEPOINT s; FETCH c; ROLLBACK TO s")
    assert file in open_descriptors(db)
    assert db.run("MOVE ALL FROM c").statusmessage == f"MOVE {ROWS - 1}"
    db.run("CLOSE c")
    assert open_descriptors(db) == []


def test_more_open_scans_than_descriptors(db):
    db.write("a.csv", OLD[:400_000])
    db.table("n int")
    db.run("BEGIN")
    for number in range(400):
        db.run(f"DECLARE c{number} CURSOR FOR SELECT * FROM t; FETCH c{number}")
    assert len(open_descriptors(db)) <= 65
    assert db.run("MOVE ALL FROM c0").statusmessage == "MOVE 49999"


def test_a_thousand_foreign_partitions(db):
    db.run("CREATE TABLE parent (n int) PARTITION BY LIST (n)")
    for n in range(1000):
        db.run(
            f"""CREATE FOREIGN TABLE p{n} PARTITION OF parent FOR VALUES IN ({n})
                SERVER csv OPTIONS (path '{db.write(f"{n}/a.csv", str(n)).parent}')"""
        )
    assert db.rows("SELECT count(*), sum(n) FROM parent") == [(1000, sum(range(1000)))]
    assert open_descriptors(db) == []
