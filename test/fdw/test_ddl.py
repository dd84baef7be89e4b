"""When () is filled in, IMPORT FOREIGN SCHEMA, and the early refusal of a path."""

import subprocess

import pytest

from support.cases import COLUMNS_OF_T
from support.cluster import SETUP, Cluster
from support.database import Database
from support.landing import entries, load, prepare, publish

COLUMNS = [("id", "integer"), ("name", "text")]
CONTENT = "id,name\n1,oak\n"


@pytest.fixture
def tail(db):
    """The end of a CREATE FOREIGN TABLE over one small file."""
    return f"SERVER csv OPTIONS (path '{db.write('a.csv', CONTENT)}', inferSchema 'true')"


def test_first_statement_of_a_connection_infers(db, tail):
    db.cluster.query(f"CREATE FOREIGN TABLE test.t () {tail}")
    assert db.rows(COLUMNS_OF_T) == COLUMNS


def test_tables_of_other_wrappers_are_left_alone(db):
    with db.connection.transaction(force_rollback=True):
        db.run("CREATE FOREIGN DATA WRAPPER other; CREATE SERVER other FOREIGN DATA WRAPPER other")
        db.run("CREATE FOREIGN TABLE t () SERVER other; ALTER FOREIGN TABLE t OPTIONS (path 'x')")
        assert db.rows(COLUMNS_OF_T) == []
        assert db.error("SELECT * FROM csv_spark_schema('/x', server => 'other')").sqlstate == "42809"


@pytest.mark.parametrize("files", [{}, {"a.csv": ""}, {"k=1/a.csv": "\n"}])
def test_finding_no_columns_is_an_error(db, files):
    for name, content in files.items():
        db.write(name, content)
    error = db.error(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{db.folder}')")
    assert "found no columns" in error.message_primary
    assert db.value("SELECT to_regclass('t')") is None


@pytest.mark.parametrize(
    "switch, version",
    [("ALTER EVENT TRIGGER csv_spark_fdw_table_changed DISABLE", 15), ("SET event_triggers = off", 17)],
)
def test_table_that_the_trigger_missed_is_an_error_to_read(db, tail, switch, version):
    if db.connection.info.server_version < version * 10000:
        pytest.skip(f"this came with PostgreSQL {version}")
    with db.connection.transaction(force_rollback=True):
        db.run(f"{switch}; CREATE FOREIGN TABLE t () {tail}")
        assert "no columns" in db.error().message_primary


def test_single_user_mode_infers_nothing_and_purges_nothing():
    with Cluster() as cluster:
        cluster.query(SETUP)
        db = Database(cluster, cluster.dir / "files")
        publish(db, "a.csv", 1)
        prepare(db)
        load(db)
        cluster.stop()
        script = f"CREATE FOREIGN TABLE bare () SERVER csv OPTIONS (path '{db.folder}'); DROP TABLE work\n"
        cluster.run_single_user(script)
        cluster.start()
        db = Database(cluster, db.folder)
        assert "no columns" in db.error("TABLE bare").message_primary
        assert entries(db) == 1
        dump = subprocess.check_output([cluster.bin / "pg_dump", cluster.conninfo()], text=True)
        assert "COPY public.csv_spark_ledger" in dump and "a.csv" not in dump


def test_ddl_on_other_tables_is_undisturbed(db, clerk):
    db.run(f"SET ROLE {clerk}")
    script = """
        CREATE TABLE p (k integer) PARTITION BY LIST (k); CREATE TABLE c PARTITION OF p FOR VALUES IN (1);
        ALTER TABLE p DETACH PARTITION c CONCURRENTLY; CREATE INDEX i ON c (k); DROP INDEX CONCURRENTLY i;
        CREATE MATERIALIZED VIEW m AS TABLE c; CREATE UNIQUE INDEX ON m (k);
        REFRESH MATERIALIZED VIEW CONCURRENTLY m; ALTER TABLE c RENAME k TO n; ALTER TABLE c ADD s serial;
        ALTER TABLE IF EXISTS absent OPTIONS (path '/x'); DROP TABLE IF EXISTS absent;
        CREATE TEMP TABLE scratch (); DROP TABLE scratch; DROP TABLE p, c CASCADE"""
    for statement in script.split(";"):
        db.run(statement)
    assert db.rows("SELECT FROM pg_class WHERE relowner = %s::regrole", [clerk]) == []


def test_dump_restores_with_the_files_absent(new_database):
    old = new_database()
    files = {"a.csv": "User,Day,x,x\n1,25/12/2025,2,3\n", "empty.csv": ""}
    old.table("", old.write("a.csv", files["a.csv"]), inferSchema="true")
    old.table("", old.write("empty.csv", ""), name="no_columns", defaults="spark")
    rows = old.rows()
    for name in files:
        (old.folder / name).unlink()
    new = new_database(restore=old)
    old.write("a.csv", files["a.csv"].replace("25/12", "01/12"))
    assert new.rows("SELECT user_, day + 24, x, x_2 FROM t") == rows


def test_dump_restores_before_the_owner_is_granted_its_right(clerk, new_database):
    old = new_database()
    old.run(f"ALTER SERVER csv OPTIONS (roots '{old.folder}'); GRANT USAGE ON FOREIGN SERVER csv TO {clerk}")
    old.table("", old.write("a.csv", "User,n\nx,1\n"), inferSchema="true")
    old.run(f"ALTER FOREIGN TABLE t OWNER TO {clerk}")
    assert new_database(restore=old).rows() == [("x", 1)]


def run_import(db, choice):
    options = f"path '{db.folder}', inferSchema 'true'"
    db.run(f"IMPORT FOREIGN SCHEMA files {choice} FROM SERVER csv INTO test OPTIONS ({options})")
    tables = "SELECT relname::text FROM pg_class WHERE relnamespace = 'test'::regnamespace ORDER BY 1"
    return [name for (name,) in db.rows(tables)]


@pytest.mark.parametrize("choice", ["LIMIT TO (a)", "EXCEPT (b)"])
def test_import_does_not_open_what_it_leaves_out(db, choice):
    db.write("a.csv", CONTENT)
    db.write("b.csv.gz", "not gzip")
    error = db.error(f"IMPORT FOREIGN SCHEMA files FROM SERVER csv INTO test OPTIONS (path '{db.folder}')")
    assert "EXCEPT (b)" in error.context
    assert run_import(db, choice) == ["a"]


def test_import_passes_over_files_that_are_not_csv(db):
    others = {"b.xlsx": b"PK\x03\x04\0", "c.html": "<html>", "d.png": b"\x89PNG\r\n\x1a\n\0"}
    for name, content in {"a.csv": CONTENT, **others}.items():
        db.write(name, content)
    assert run_import(db, "") == ["a"]
    assert [notice.split("\n")[0] for notice in db.notices] == [
        f'"{name}" is not CSV, skipping' for name in others
    ]


def test_import_passes_over_documents_and_unknown_kinds(db):
    others = {"LICENSE": CONTENT, "README.txt": "Read\nme, now\n", "m.pkl": b"\x80\x04\0a", "n.md": "# N\n"}
    for name, content in {"a.export": CONTENT, "readme.csv": CONTENT, **others}.items():
        db.write(name, content)
    assert sorted(run_import(db, "")) == ["a", "readme_2"]
    assert [notice.split("\n")[0] for notice in db.notices] == [
        f'"{name}" is not CSV, skipping' for name in others
    ]
    assert "license" in run_import(db, "LIMIT TO (license)")


@pytest.mark.parametrize("name", ["m.csv", "m.TXT", "m"])
def test_import_stops_at_a_data_file_that_it_cannot_read(db, name):
    db.write(name, b"\x80\x04\0a")
    error = db.error(f"IMPORT FOREIGN SCHEMA files FROM SERVER csv INTO test OPTIONS (path '{db.folder}')")
    assert "EXCEPT (m)" in error.context


def test_import_does_not_pass_over_a_folder_for_one_such_file(db):
    db.write("f/a.csv", CONTENT)
    db.write("f/b.html", "<html>")
    error = db.error(f"IMPORT FOREIGN SCHEMA files FROM SERVER csv INTO test OPTIONS (path '{db.folder}')")
    assert "is not CSV" in error.message_primary


def test_import_warns_of_a_name_that_no_file_gives(db):
    db.write("order.csv", CONTENT)
    assert run_import(db, 'LIMIT TO ("order")') == []
    assert len(db.notices) == 1 and 'gives a table "order"' in db.notices[0]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE FOREIGN TABLE u (a text) SERVER rooted OPTIONS (path '{}')",
        "CREATE FOREIGN TABLE u () SERVER rooted OPTIONS (path '{}')",
        "ALTER FOREIGN TABLE t OPTIONS (SET path '{}')",
        "ALTER TABLE t OPTIONS (SET path '{}')",
        "SET check_function_bodies = off; SET search_path = ''; ALTER TABLE test.t OPTIONS (SET path '{}')",
        "IMPORT FOREIGN SCHEMA files FROM SERVER rooted INTO test OPTIONS (path '{}')",
        "SELECT * FROM csv_spark_schema('{}', server => 'rooted')",
    ],
)
def test_path_outside_the_roots_is_refused(db, clerk, statement):
    inside = db.write("open/a.csv", CONTENT)
    with db.connection.transaction(force_rollback=True):
        db.run(f"CREATE SERVER rooted FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (roots '{inside.parent}')")
        db.run(f"GRANT USAGE ON FOREIGN SERVER rooted TO {clerk}; SET ROLE {clerk}")
        db.table("a text", inside, server="rooted")
        for outside in (db.write("closed/a.csv", CONTENT), db.folder / "absent.csv"):
            with db.connection.transaction(force_rollback=True):
                assert db.error(statement.format(outside)).sqlstate == "42501"
        db.run(statement.format(inside))


@pytest.mark.parametrize("server", [None, "csv"])
def test_schema_function_needs_a_right_to_the_path(db, clerk, server):
    file = db.write("a.csv", CONTENT)
    db.run(f"SET ROLE {clerk}")
    assert db.error("SELECT * FROM csv_spark_schema(%s, '{}', %s)", [str(file), server]).sqlstate == "42501"
