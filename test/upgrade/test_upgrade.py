"""What the first release has stored, opened by today's code.

HISTORY names a clone that has that release's commit; by default, this one.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.cluster import PROJECT, SETUP, Cluster, literal, make_install, pg_config
from support.compressors import zip_of
from support.database import Database
from support.landing import REPLACING, TAGGED, ids, load, load_error, prepare, publish
from support.replication import enable_replication, subscribe, wait_for_first_copy, wait_until

FIRST_RELEASE = "36bd9ce"
STORED = Path(__file__).with_name("stored_by_1_0.sql").read_text()
READ_ONLY = "t inferred work parted on_schema on_check on_rejects on_loaded on_ledger on_top".split()
VERSIONS = """SELECT installed_version, default_version FROM pg_available_extensions
              WHERE name = 'csv_spark_fdw'"""


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """A kind of Cluster that runs the first release."""
    git = ["git", "-C", os.environ.get("HISTORY", PROJECT)]
    if subprocess.run([*git, "cat-file", "-e", FIRST_RELEASE], capture_output=True).returncode:
        pytest.skip(f"this copy lacks the first release, commit {FIRST_RELEASE}; try git fetch --unshallow")
    sources = tmp_path_factory.mktemp("first_release")
    archive = subprocess.check_output([*git, "archive", FIRST_RELEASE])
    subprocess.run(["tar", "-x", "-C", sources], input=archive, check=True)

    # Nothing here depends on its speed, and without optimization it builds in a fraction of the time.
    program = f"PG_CONFIG={pg_config('--bindir')}/pg_config"
    subprocess.run(["make", "-s", "-j2", "COPT=-O0 -g0", program], cwd=sources, check=True)

    class FirstRelease(Cluster):
        def install(self, stage):
            make_install(sources, stage)

    return FirstRelease


@pytest.fixture
def old(first_release):
    with first_release() as cluster:
        db = Database(cluster, cluster.dir / "files")
        publish(db, "a.csv", 1, 2)
        publish(db, "b.csv", 3, "x")
        cluster.query(f"\\set folder {literal(str(db.folder))[1:]}\n{STORED}")
        assert db.rows(VERSIONS) == [("1.0", "1.0")]
        yield db


def contents(db):
    return {name: db.rows(f"SELECT * FROM {name} AS r ORDER BY r::text") for name in READ_ONLY}


def with_new_files(db):
    db.close()
    db.cluster.stop()
    make_install(PROJECT, db.cluster.dir / "stage")
    db.cluster.start()
    return Database(db.cluster, db.folder)


def check_copies_are_known(db):
    """Though the first release kept no digests."""
    assert "duplicate" in load_error(db, "'t', 'part'").message_primary
    copy = shutil.copy(db.folder / "a.csv", db.folder / "copy.csv")
    assert "duplicate" in load_error(db).message_primary
    os.remove(copy)
    moved = shutil.copytree(db.folder, db.folder.with_name("moved"))
    db.table("id integer, qty integer", moved, name="moved", mode="DROPMALFORMED")
    assert list(load(db, "'moved', 'work', true").values())[1].count("duplicate of") == 1


def check_work_goes_on(db, before):
    assert all(before.values()) and contents(db) == before
    assert db.value("SELECT has_table_privilege('reporter', 'on_ledger', 'SELECT')")
    options = db.value("SELECT reloptions FROM pg_class WHERE relname = 'on_ledger'")
    assert options == ["security_barrier=true"]
    assert db.value("SELECT has_table_privilege('reporter', 'csv_spark_ledger', 'SELECT')")

    for view in ("on_load", "on_load_by_name", "on_load_as_record"):
        assert db.rows(f"TABLE {view}") == []
    assert load(db, "'t', 'parted'") == {}
    check_copies_are_known(db)
    new = publish(db, "c.csv", 4)
    assert db.rows("TABLE on_load") == [(new, 1, 0, None)]
    new = publish(db, "d.csv", 5)
    assert db.rows("TABLE on_load_by_name") == [(new, 1, 0, None)]
    publish(db, "e.csv", 6)
    assert db.rows("TABLE on_load_as_record") == [(1,)]
    assert ids(db) == [1, 2, 3, 4, 5, 6]

    assert "truncated" in load_error(db, "'t', 'emptied'").message_primary
    assert db.value("TABLE on_forget") == 2
    assert len(load(db, "'t', 'emptied'")) == 5

    db.run("TRUNCATE part")
    assert "truncated" in load_error(db, "'t', 'parted'").message_primary
    db.run("CREATE TABLE unrelated (); ALTER TABLE unrelated ADD x integer; DROP TABLE unrelated, parted")
    assert db.value("SELECT count(DISTINCT target) FROM csv_spark_ledger") == 2
    db.run("DROP VIEW on_ledger CASCADE")
    db.run("DROP EXTENSION csv_spark_fdw CASCADE; TRUNCATE work")


def test_new_files_before_the_update(old):
    before = contents(old)
    db = with_new_files(old)
    ((installed, default),) = db.rows(VERSIONS)
    assert installed == "1.0" != default and contents(db) == before
    db.run("CREATE TABLE unrelated (); DROP TABLE unrelated")
    for statement in ("TABLE on_load", "TABLE on_forget"):
        assert "ALTER EXTENSION csv_spark_fdw UPDATE" in db.error(statement).message_hint

    # A truncation is not forgotten meanwhile.
    db.run("BEGIN; TRUNCATE part; ALTER EXTENSION csv_spark_fdw UPDATE")
    assert "truncated" in load_error(db, "'t', 'parted'").message_primary
    db.run("ROLLBACK; ALTER EXTENSION csv_spark_fdw UPDATE")
    check_work_goes_on(db, before)


def test_update_in_place(old):
    before = contents(old)
    db = with_new_files(old)
    db.run("ALTER EXTENSION csv_spark_fdw UPDATE")
    ((installed, default),) = db.rows(VERSIONS)
    assert installed == default != "1.0"
    check_work_goes_on(db, before)


def test_touched_file_is_not_appended(old):
    db = with_new_files(old)
    db.run("ALTER EXTENSION csv_spark_fdw UPDATE")
    appending = "'t', 'work', on_change => 'append'"
    publish(db, "a.csv", 1, 2)
    assert "cannot tell" in load_error(db, appending).message_primary
    publish(db, "a.csv", 4)
    assert (load(db, appending), ids(db)) == ({"a.csv": 1}, [1, 2, 3, 4])


def test_zip_of_one_file_is_not_loaded_again(old):
    folder = old.folder.with_name("zips")
    old.write("../zips/x.zip", zip_of({"x.csv": "id,qty\n7,1\n"}))
    old.table("id integer, qty integer, _file_path text", folder, name="zips")
    assert load(old, "'zips', 'work'") == {"x.zip": 1}
    db = with_new_files(old)
    db.run("ALTER EXTENSION csv_spark_fdw UPDATE")
    assert load(db, "'zips', 'work'") == {}
    db.write("../zips/x.zip", zip_of({"x.csv": "id,qty\n8,1\n", "y.csv": "id,qty\n9,1\n"}))
    assert load(db, "'zips', 'work', on_change => 'replace'") == {"x.csv": 1, "y.csv": 1}
    assert ids(db) == [1, 2, 3, 8, 9]


def test_restore_of_a_dump(old):
    dump = subprocess.check_output([old.cluster.bin / "pg_dump", old.cluster.conninfo()], encoding="utf-8")
    with Cluster() as cluster:
        cluster.query(f"CREATE ROLE reporter;\n{dump}")
        db = Database(cluster, old.folder)
        ((installed, default),) = db.rows(VERSIONS)
        assert installed == default != "1.0"
        check_work_goes_on(db, contents(old))


@pytest.mark.parametrize("binary", ["false", "true"])
def test_logical_subscriber_follows_the_steps_of_the_changelog(first_release, binary):
    with first_release() as cluster:
        enable_replication(cluster)
        cluster.query("CREATE DATABASE spare")
        main = Database(cluster, cluster.dir / "files")
        spare = Database(cluster, main.folder, database="spare")
        for db in (main, spare):
            db.run(SETUP)
            prepare(db, f"{TAGGED}, PRIMARY KEY (id)")
        main.run("CREATE PUBLICATION p FOR TABLE work, csv_spark_ledger")
        subscribe(spare, main, "s", binary)
        publish(main, "a.csv", 1)
        load(main)
        wait_until(spare, "count(*) = 1 FROM work")
        assert spare.value("SELECT target::text = 'work' FROM csv_spark_ledger") == (binary == "false")

        if binary == "true":
            main.run("ALTER PUBLICATION p DROP TABLE csv_spark_ledger")
            spare.run("ALTER SUBSCRIPTION s REFRESH PUBLICATION")
        main = with_new_files(main)
        spare = Database(cluster, main.folder, database="spare")
        for db in (spare, main):
            db.run("ALTER EXTENSION csv_spark_fdw UPDATE")
        if binary == "true":
            spare.run("TRUNCATE csv_spark_ledger")
            main.run("ALTER PUBLICATION p ADD TABLE csv_spark_ledger")
            spare.run("ALTER SUBSCRIPTION s REFRESH PUBLICATION")
            wait_for_first_copy(spare)

        publish(main, "b.csv", 2)
        assert load(main) == {"b.csv": 1}
        wait_until(spare, "count(*) = 2 FROM csv_spark_ledger")
        spare.run("DROP SUBSCRIPTION s")
        assert (load(spare), ids(spare)) == ({}, [1, 2])
        publish(spare, "a.csv", 3, 4)
        assert (load(spare, REPLACING), ids(spare)) == ({"a.csv": 2}, [2, 3, 4])
