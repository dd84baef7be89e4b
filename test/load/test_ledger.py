"""The ledger through TRUNCATE, rewrites, renames, DROP, and dump and restore."""

import shutil
import subprocess

import pytest

from support.cluster import SETUP, Cluster, link_missing
from support.database import Database
from support.landing import COLUMNS, entries, ids, load, load_error, prepare, publish

PARTITIONED = f"""CREATE TABLE work ({COLUMNS}) PARTITION BY LIST (id);
                  CREATE TABLE one PARTITION OF work FOR VALUES IN (1);
                  CREATE TABLE unused PARTITION OF work FOR VALUES IN (9);
                  CREATE TABLE rest PARTITION OF work DEFAULT PARTITION BY LIST (id);
                  CREATE TABLE two PARTITION OF rest DEFAULT"""


@pytest.fixture
def loaded(db):
    prepare(db, "id integer PRIMARY KEY, qty integer")
    publish(db, "a.csv", 1)
    publish(db, "b.csv", 2)
    load(db)
    return db


def test_forget_makes_files_load_again(loaded):
    loaded.run("DELETE FROM work")
    assert loaded.value("SELECT csv_spark_forget('work', '/no/such.csv')") == 0
    assert loaded.value("SELECT csv_spark_forget('work', %s)", [f"{loaded.folder}/b.csv"]) == 1
    assert load(loaded) == {"b.csv": 1}
    assert loaded.value("SELECT csv_spark_forget('work')") == 2


@pytest.mark.parametrize(
    "script",
    [
        "TRUNCATE work",
        "TRUNCATE work; INSERT INTO work VALUES (1, 1), (2, 1)",
        "SET session_replication_role = replica; TRUNCATE work",
        "ALTER TABLE work DISABLE TRIGGER ALL; TRUNCATE work; ALTER TABLE work ENABLE TRIGGER ALL",
        "DROP TRIGGER csv_spark_ledger ON work; TRUNCATE work",
    ],
)
def test_truncation_is_reported_until_the_files_are_forgotten(loaded, script):
    loaded.cluster.query(f"SET search_path = test; {script}")
    error = load_error(loaded)
    assert "truncated" in error.message_primary and "csv_spark_forget('test.work')" in error.message_hint
    publish(loaded, "c.csv", 3)
    files = load(loaded, "'t', 'work', true")
    assert "truncated" in files["a.csv"] and "truncated" in files["b.csv"] and files["c.csv"] == 1
    loaded.run("TRUNCATE work; SELECT csv_spark_forget('work')")
    load(loaded)
    assert (ids(loaded), load(loaded)) == ([1, 2, 3], {})


def test_truncation_in_the_transaction_of_the_load(db):
    publish(db, "a.csv", 1)
    with db.connection.transaction(force_rollback=True):
        prepare(db)
        load(db)
        db.run("TRUNCATE work")
        assert "truncated" in load_error(db).message_primary


@pytest.mark.parametrize("table", ["work", "one", "rest", "two"])
def test_truncation_of_a_partition(db, table):
    db.table(COLUMNS, header="true")
    db.run(PARTITIONED)
    publish(db, "a.csv", 1, 2)
    load(db)
    db.run("TRUNCATE unused")
    assert (load(db), ids(db, "two")) == ({}, [2])
    db.run(f"TRUNCATE {table}")
    assert "truncated" in load_error(db).message_primary


@pytest.mark.parametrize(
    "script",
    [
        "VACUUM FULL work",
        "CLUSTER work USING work_pkey",
        "ALTER TABLE work ALTER qty TYPE bigint",
        "ALTER TABLE work DROP qty; ALTER TABLE work ADD qty integer",
        "BEGIN; TRUNCATE work; ROLLBACK",
        "BEGIN; DROP TABLE work; ROLLBACK",
        "DELETE FROM work",
        "ALTER TABLE work DISABLE TRIGGER ALL",
    ],
)
def test_other_changes_leave_the_entries_alone(loaded, script):
    loaded.run(script)
    assert load(loaded) == {}


def test_renames(loaded):
    loaded.run("""ALTER TABLE work RENAME TO "Odd ""name"; ALTER FOREIGN TABLE t RENAME TO "t; --" """)
    publish(loaded, "c.csv", 3)
    assert load(loaded, """'"t; --"', '"Odd ""name"'""") == {"c.csv": 1}


@pytest.mark.parametrize("objects", ["TABLE work", "OWNED BY CURRENT_USER CASCADE", "SCHEMA test CASCADE"])
def test_dropping_a_target_purges_its_entries(loaded, clerk, objects):
    loaded.run(f"ALTER TABLE work OWNER TO {clerk}; ALTER SCHEMA test OWNER TO {clerk}")
    assert entries(loaded) == 2
    loaded.run(f"SET ROLE {clerk}; DROP {objects}; RESET ROLE")
    assert entries(loaded) == 0


@pytest.mark.parametrize("is_truncated", [False, True])
def test_dump_and_restore(new_database, is_truncated):
    old = new_database()
    prepare(old)
    publish(old, "a.csv", 1)
    load(old)
    if is_truncated:
        old.run("TRUNCATE work")
    new = new_database(restore=old)
    if not is_truncated:
        assert (load(new), ids(new)) == ({}, [1])
        new.run("TRUNCATE work")
    assert "truncated" in load_error(new).message_primary
    new.run("DROP SERVER csv CASCADE; DROP EXTENSION csv_spark_fdw; TRUNCATE work")


@pytest.fixture
def original(new_database):
    """A database in which one of two files has been loaded."""
    old = new_database()
    prepare(old)
    publish(old, "a.csv", 1)
    load(old)
    publish(old, "b.csv", 2)
    return old


def copy_database(old, new, dump_flags=(), restore_flags=(), user="postgres"):
    archive = old.folder / ".dump"
    source = old.cluster.conninfo(user, old.connection.info.dbname)
    target = new.cluster.conninfo(database=new.connection.info.dbname)
    subprocess.run([old.cluster.bin / "pg_dump", "-Fc", "-f", archive, *dump_flags, source], check=True)
    subprocess.run([new.cluster.bin / "pg_restore", "-d", target, *restore_flags, archive], check=True)


@pytest.mark.parametrize("flag", ["--jobs=3", "--single-transaction"])
def test_restore_of_an_archive(original, flag):
    copy_database(original, original, restore_flags=["--clean", "--if-exists", flag])
    assert (load(original), ids(original)) == ({"b.csv": 1}, [1, 2])
    original.run("TRUNCATE work")
    assert "truncated" in load_error(original).message_primary


def test_owner_of_the_database_can_dump_it(clerk, original, db):
    db.run(f"ALTER ROLE {clerk} LOGIN; ALTER DATABASE {original.connection.info.dbname} OWNER TO {clerk}")
    original.run(f"ALTER TABLE work OWNER TO {clerk}")
    copy_database(original, original, restore_flags=["--clean"], user=clerk)
    assert (load(original), ids(original)) == ({"b.csv": 1}, [1, 2])


@pytest.mark.parametrize("flag", ["--table=work", "--exclude-table-data=csv_spark_ledger"])
def test_target_restored_without_the_ledger_is_not_loaded_twice(original, flag):
    copy_database(original, original, [flag], ["--clean"])
    error = load_error(original, "'t', 'work', true")
    assert "lost its entries" in error.message_primary and ids(original) == [1]
    (original.folder / "a.csv").unlink()
    original.run(error.message_hint.split("use ")[1])
    assert (load(original), ids(original)) == ({"b.csv": 1}, [1, 2])


def test_restored_schema_starts_afresh(original):
    copy_database(original, original, ["--schema-only"], ["--clean"])
    assert (load(original), ids(original)) == ({"a.csv": 1, "b.csv": 1}, [1, 2])


def test_extension_moves_to_another_schema(original):
    original.run("CREATE SCHEMA tools; ALTER EXTENSION csv_spark_fdw SET SCHEMA tools")
    assert original.rows("SELECT rows FROM tools.csv_spark_load('t', 'work')") == [(1,)]
    original.run("TRUNCATE work")
    hint = original.error("SELECT tools.csv_spark_load('t', 'work')").message_hint
    original.run(hint.split("use ")[1].split(";")[0])
    assert original.rows("TABLE tools.csv_spark_loaded") == []


def test_pg_upgrade_with_the_files_absent():
    with Cluster() as old, Cluster() as new:
        old.query(SETUP)
        db = Database(old, old.dir / "files")
        publish(db, "a.csv", 1)
        prepare(db, source="", inferSchema="true")
        load(db)
        hidden = db.folder.rename(old.dir / "hidden")

        arguments = ["-U", "postgres", "--no-sync"]
        for cluster, flags in ((old, ("-b", "-d")), (new, ("-B", "-D"))):
            cluster.stop()
            for program in ("pg_ctl", "pg_controldata", "pg_resetwal"):
                shutil.copy(cluster.bin / program, cluster.postgres.parent)
            link_missing(cluster.bin, cluster.postgres.parent)
            arguments += [flags[0], str(cluster.postgres.parent), flags[1], str(cluster.dir / "data")]
        try:
            new.run_as_server("pg_upgrade", *arguments)
        finally:
            old.start()
            new.start()

        db = Database(new, hidden.rename(db.folder))
        assert (load(db), ids(db), ids(db, "t")) == ({}, [1], [1])
        db.run("TRUNCATE work")
        assert "truncated" in load_error(db).message_primary


def test_any_schema_under_any_search_path_and_nothing_left_behind(new_database):
    db = new_database()
    db.run("DROP EXTENSION csv_spark_fdw CASCADE")
    db.run('CREATE SCHEMA "My Tools"; CREATE SCHEMA decoy')
    db.run(f"CREATE TABLE work ({COLUMNS}, _file_path text)")
    db.run("""CREATE FUNCTION decoy.never(text, text) RETURNS boolean LANGUAGE sql AS 'SELECT false';
              CREATE OPERATOR decoy.= (leftarg = text, rightarg = text, function = decoy.never);
              CREATE DOMAIN decoy.text AS integer; CREATE TABLE decoy.csv_spark_ledger ()""")
    objects = "SELECT count(*) FROM pg_depend"
    before = db.value(objects)
    db.run("SET search_path = decoy, pg_catalog")
    db.run('CREATE EXTENSION csv_spark_fdw SCHEMA "My Tools"')
    db.run("CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw")
    publish(db, "a.csv", 1)
    db.table("", name="public.t", inferSchema="true")
    for number in (2, 3):
        publish(db, "a.csv", number)
        db.run("""SELECT "My Tools".csv_spark_load('public.t', 'public.work', on_change => 'replace')""")
    assert ids(db, "public.work") == [3]
    db.run("DROP SERVER csv CASCADE; DROP EXTENSION csv_spark_fdw")
    assert db.value(objects) == before
    assert db.value("SELECT (SELECT count(*) FROM pg_trigger) + (SELECT count(*) FROM pg_event_trigger)") == 0


def test_url_is_known_whatever_parts_of_it_were_shown(db, web):
    """Another release may take other parameters for secrets."""
    prepare(db, path=web.url("a.csv?day=4&token=secret"))
    web.serve(b"id,qty\n1,1\n")
    arguments = "'t', 'work', on_duplicate => 'load'"
    assert list(load(db, arguments).values()) == [1]
    db.run("UPDATE csv_spark_ledger SET file_path = split_part(file_path, '?', 1) || '?hidden'")
    assert load(db, arguments) == {} and ids(db) == [1]
