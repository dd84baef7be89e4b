"""csv_spark_load beside other connections, and when it is cut short."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from support.cluster import SETUP, Cluster
from support.database import Database
from support.landing import REPLACING, TAGGED, entries, ids, load, prepare, publish

LEVELS = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]

# The insertion of id 0 waits while any other connection holds advisory lock 1.
GATE = """CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
          CREATE TRIGGER gate BEFORE INSERT ON work FOR EACH ROW WHEN (NEW.id = 0) EXECUTE FUNCTION gate();
          SELECT pg_advisory_lock(1)"""


@pytest.fixture
def connect(db):
    opened = []

    def another():
        opened.append(Database(db.cluster, db.folder))
        opened[-1].run("SET search_path = test, public; SET statement_timeout = '60s'")
        return opened[-1]

    yield another
    for other in opened:
        other.connection.close()


def start_blocked(db, other, work):
    """Starts work(other), and returns its future once it waits for a lock."""
    pid = other.connection.info.backend_pid
    future = ThreadPoolExecutor(1).submit(work, other)
    while not db.value("SELECT pg_blocking_pids(%s)", [pid]):
        assert not future.done(), future.result()
        time.sleep(0.01)
    return future


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("end, second_loads", [("COMMIT", {}), ("ROLLBACK", {"a.csv": 1})])
def test_second_load_waits_for_the_first(db, connect, level, end, second_loads):
    prepare(db)
    publish(db, "a.csv", 1)
    other = connect()
    other.run(f"BEGIN ISOLATION LEVEL {level}; TABLE work")
    db.run(f"BEGIN ISOLATION LEVEL {level}")
    load(db)
    second = start_blocked(db, other, load)
    db.run(end)
    assert second.result() == second_loads
    other.run("COMMIT")
    assert ids(db) == [1]


@pytest.mark.parametrize("level", LEVELS[1:])
@pytest.mark.parametrize(
    "call", [f"csv_spark_load({REPLACING}, skip_bad => true)", "csv_spark_forget('work')"]
)
def test_old_snapshot_cannot_replace_rows_that_it_does_not_see(db, connect, level, call):
    prepare(db, TAGGED)
    other = connect()
    other.run(f"BEGIN ISOLATION LEVEL {level}; SELECT 1")
    publish(db, "a.csv", 1)
    load(db)
    publish(db, "a.csv", 2)
    assert other.error(f"SELECT {call}").sqlstate == "40001"


def test_loads_into_different_targets_neither_wait_nor_conflict(db, connect):
    prepare(db)
    db.run("CREATE TABLE other (LIKE work)")
    publish(db, "a.csv", 1)
    loaders = {"work": connect(), "other": connect()}
    for target, loader in loaders.items():
        loader.run("BEGIN ISOLATION LEVEL SERIALIZABLE")
        load(loader, f"'t', '{target}'")
    for loader in loaders.values():
        loader.run("COMMIT")
    assert entries(db) == 2


def test_many_loaders_while_files_arrive_and_change(db, connect):
    prepare(db, TAGGED)

    def keep_loading(other, level):
        other.run(f"SET default_transaction_isolation = '{level}'")
        while not finished:
            try:
                load(other, f"{REPLACING}, skip_bad => true")
            except psycopg.errors.SerializationFailure:
                pass

    finished = False
    with ThreadPoolExecutor() as pool:
        loaders = [pool.submit(keep_loading, connect(), level) for level in LEVELS]
        for number in range(150):
            publish(db, f".{number}.csv", *range(number % 50 * 1000, number % 50 * 1000 + number))
            (db.folder / f".{number}.csv").rename(db.folder / f"{number % 50}.csv")
            time.sleep(0.003)
        finished = True
        for loader in loaders:
            loader.result()
    load(db, REPLACING)
    assert ids(db) == ids(db, "t") and entries(db) == 50


def test_truncate_waits_for_a_load_and_is_noticed(db, connect):
    prepare(db)
    publish(db, "a.csv", 1)
    other = connect()
    other.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    with db.connection.transaction():
        load(db)
        truncation = start_blocked(db, other, lambda other: other.run("TRUNCATE work; COMMIT"))
    truncation.result()
    assert db.value("SELECT truncated FROM csv_spark_loaded")


def test_later_loads_do_not_hold_up_writers_or_vacuum(db, connect):
    prepare(db)
    publish(db, "a.csv", 1)
    load(db)
    publish(db, "b.csv", 2)
    other = connect()
    other.run("SET lock_timeout = '5s'")
    with db.connection.transaction():
        load(db)
        other.run("INSERT INTO work VALUES (3)")
        other.run("VACUUM work")
    assert ids(db) == [1, 2, 3]


def test_file_that_changes_after_the_listing_is_not_recorded(db, connect):
    prepare(db)
    publish(db, "a.csv", 0)
    publish(db, "b.csv", 1)
    db.run(GATE)
    first = start_blocked(db, connect(), lambda other: load(other, "'t', 'work', true"))
    publish(db, "b.csv", 2)
    db.run("SELECT pg_advisory_unlock(1)")
    assert "changed" in first.result()["b.csv"]
    assert (load(db), ids(db)) == ({"b.csv": 1}, [0, 2])


def test_file_that_vanishes_after_the_listing_is_not_recorded(db, connect):
    prepare(db, ignoreMissingFiles="true")
    publish(db, "a.csv", 0)
    publish(db, "b.csv", 1)
    db.run(GATE)
    first = start_blocked(db, connect(), lambda other: load(other, "'t', 'work', true"))
    (db.folder / "b.csv").unlink()
    db.run("SELECT pg_advisory_unlock(1)")
    assert "not read" in first.result()["b.csv"]
    publish(db, "b.csv", 1)
    assert load(db) == {"b.csv": 1}


@pytest.mark.parametrize("skip_bad", ["false", "true"])
def test_cancel_leaves_neither_rows_nor_entries(db, connect, skip_bad):
    prepare(db)
    publish(db, "a.csv", 1)
    publish(db, "b.csv", 2, 0)
    db.run(GATE)
    other = connect()
    cancelled = start_blocked(db, other, lambda other: load(other, f"'t', 'work', {skip_bad}"))
    other.connection.cancel()
    assert isinstance(cancelled.exception(), psycopg.errors.QueryCanceled)
    assert (ids(db), entries(db)) == ([], 0)
    db.run("SELECT pg_advisory_unlock(1)")
    assert load(other) == {"a.csv": 1, "b.csv": 2}


def test_crash_leaves_only_what_was_committed():
    with Cluster() as cluster:
        cluster.query(SETUP)
        db, other = (Database(cluster, cluster.dir / "files") for _ in range(2))
        publish(db, "a.csv", 1)
        prepare(db)
        load(db)
        publish(db, "b.csv", 2)
        publish(db, "c.csv", 3, 0)
        db.run(GATE)
        killed = start_blocked(db, other, lambda other: load(other, "'t', 'work', true"))
        db.run("CHECKPOINT")
        cluster.stop("immediate")
        assert isinstance(killed.exception(), psycopg.OperationalError)
        cluster.start()
        db = Database(cluster, db.folder)
        assert (ids(db), entries(db)) == ([1], 1)
        assert (load(db), ids(db)) == ({"b.csv": 1, "c.csv": 2}, [0, 1, 2, 3])


@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ"])
@pytest.mark.parametrize(
    "rival",
    [
        "INSERT INTO work VALUES (3, 0)",
        "UPDATE work SET qty = 0 WHERE id = 2",
        "DELETE FROM work WHERE id = 2",
        "SELECT FROM work WHERE id = 2 FOR UPDATE",
    ],
)
def test_key_waits_for_a_contested_row_as_on_conflict_does(db, connect, rival, level):
    prepare(db, "id integer PRIMARY KEY, qty integer")
    publish(db, "a.csv", 2)
    load(db)
    publish(db, "b.csv", 1, 2, 3, 4)
    other = connect()
    other.run(f"SET default_transaction_isolation = '{level}'")
    db.run(f"BEGIN; {rival}")
    loading = start_blocked(db, other, lambda other: load(other, "'t', 'work', key => '{id}'"))

    # The load holds no lock on the table that would make this a deadlock.
    db.run("INSERT INTO work VALUES (9, 1); COMMIT")
    if level == "REPEATABLE READ" and rival.startswith(("INSERT", "UPDATE")):
        assert isinstance(loading.exception(), psycopg.errors.SerializationFailure)
    else:
        assert loading.result() == {"b.csv": 4}
        assert db.rows("TABLE work ORDER BY id") == [(number, 1) for number in (1, 2, 3, 4, 9)]


def test_key_leaves_the_table_open_to_writers(db, connect):
    prepare(db, "id integer PRIMARY KEY, qty integer")
    publish(db, "a.csv", 1)
    load(db)
    publish(db, "b.csv", 1, 2)
    db.run("BEGIN")
    load(db, "'t', 'work', key => '{id}'")
    connect().run("SET lock_timeout = '10s'; INSERT INTO work VALUES (3, 1)")
    db.run("COMMIT")
    assert ids(db) == [1, 2, 3]
