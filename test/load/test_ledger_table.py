"""The ledger as a table that its owner indexes, alters and locks."""

import pytest

from support.database import Database
from support.landing import COLUMNS, REPLACING, entries, ids, load, load_error, prepare, publish

ALTER = "ALTER TABLE csv_spark_ledger"


def trigger(body, when="BEFORE INSERT OR UPDATE OR DELETE", kind="", rest="FOR EACH ROW"):
    return f"""CREATE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body}; END$$;
               CREATE {kind} TRIGGER hook {when} ON csv_spark_ledger {rest} EXECUTE FUNCTION hook()"""


@pytest.fixture
def own(new_database):
    """A database with a ledger of its own, which has one entry."""
    db = new_database()
    prepare(db, f"{COLUMNS}, _file_path text")
    publish(db, "a.csv", 1)
    load(db)
    return db


@pytest.mark.parametrize(
    "change",
    [
        """CREATE INDEX ON csv_spark_ledger (lower(file_path));
           CREATE INDEX ON csv_spark_ledger USING hash (file_path);
           CREATE INDEX ON csv_spark_ledger USING gin ((ARRAY[file_path]))""",
        f"""{ALTER} ADD n integer GENERATED ALWAYS AS IDENTITY, ADD gone text, ADD x text NOT NULL DEFAULT '',
                    ADD live boolean GENERATED ALWAYS AS (NOT truncated) STORED,
                    ADD CHECK (live <> truncated);
            {ALTER} DROP gone, DROP tagged, ADD tagged boolean DEFAULT true""",
        f"""{ALTER} DROP CONSTRAINT csv_spark_ledger_pkey, ADD PRIMARY KEY (size, file_path, target);
            CREATE INDEX ON csv_spark_ledger (target) WHERE rows > 9""",
        f"{ALTER} ADD UNIQUE (file_path) DEFERRABLE INITIALLY DEFERRED",
        f"""CREATE RULE nothing AS ON INSERT TO csv_spark_ledger DO INSTEAD NOTHING;
            {ALTER} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, REPLICA IDENTITY FULL""",
    ],
    ids=["indexes", "columns", "key", "deferred", "rule"],
)
def test_loads_go_on_after_a_change(own, change):
    own.run(change)
    publish(own, "a.csv", 2, 3)
    publish(own, "b.csv", 4)
    assert (load(own, REPLACING), load(own), ids(own)) == ({"a.csv": 2, "b.csv": 1}, {}, [2, 3, 4])
    own.run("TRUNCATE work")
    assert "truncated" in load_error(own).message_primary
    assert own.value("SELECT csv_spark_forget('work')") == 2
    assert load(own) == {"a.csv": 2, "b.csv": 1}


def test_partial_index_holds_only_its_rows(own):
    own.run("CREATE INDEX ON csv_spark_ledger (file_path) WHERE rows > 1")
    publish(own, "b.csv", 2)
    publish(own, "c.csv", 3, 4)
    load(own)
    own.run("SET enable_seqscan = off; SET enable_bitmapscan = off")
    assert own.rows("SELECT rows FROM csv_spark_ledger WHERE rows > 1 ORDER BY file_path") == [(2,)]


def test_row_triggers_fire_as_the_caller(clerk, own):
    own.run(f"CREATE TABLE seen (op text, who name); GRANT ALL ON t, work, seen TO {clerk}")
    own.run(trigger("INSERT INTO seen VALUES (TG_OP, current_user); RETURN coalesce(NEW, OLD)"))
    publish(own, "a.csv", 2)
    own.run(f"SET ROLE {clerk}; SELECT csv_spark_load({REPLACING}); TRUNCATE work")
    assert own.rows("TABLE seen") == [(op, clerk) for op in ("DELETE", "INSERT", "UPDATE")]


@pytest.mark.parametrize("body", ["RETURN NULL", "NEW.file_path := 'other'; RETURN NEW"])
def test_trigger_cannot_make_a_file_load_twice(own, body):
    own.run(trigger(body))
    publish(own, "b.csv", 2)
    assert "skipped or changed" in load_error(own).message_primary and ids(own) == [1]


@pytest.mark.parametrize(
    "script",
    [
        trigger("RAISE 'ran'"),
        """CREATE FUNCTION fail() RETURNS boolean LANGUAGE plpgsql AS $$BEGIN RAISE 'ran'; END$$;
           CREATE TRIGGER hook BEFORE INSERT ON csv_spark_ledger FOR EACH ROW WHEN (fail())
           EXECUTE FUNCTION suppress_redundant_updates_trigger()""",
    ],
    ids=["function", "condition"],
)
def test_trigger_of_another_role_is_not_fired(clerk, own, script):
    own.run(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {clerk}; GRANT ALL ON SCHEMA public TO {clerk}")
    own.run(f"SET ROLE {clerk}; {script}; RESET ROLE")
    publish(own, "b.csv", 2)
    assert load(own) == {"b.csv": 1} and '"hook" on "csv_spark_ledger" is not fired' in own.notices[-1]


@pytest.mark.parametrize(
    "hindrance, remedy",
    [
        ("BEGIN; LOCK csv_spark_ledger", "ROLLBACK"),
        ("BEGIN; SELECT FROM csv_spark_ledger FOR UPDATE", "ROLLBACK"),
        (f"{ALTER} RENAME TO away", "ALTER TABLE away RENAME TO csv_spark_ledger"),
        (f"{ALTER} RENAME rows TO n", f"{ALTER} RENAME n TO rows"),
        (f"{ALTER} ALTER tagged TYPE text", f"{ALTER} ALTER tagged TYPE boolean USING tagged::boolean"),
        (
            f"{ALTER} REPLICA IDENTITY NOTHING; CREATE PUBLICATION p FOR TABLE csv_spark_ledger",
            "DROP PUBLICATION p",
        ),
        (trigger("RAISE 'no'"), "DROP FUNCTION hook CASCADE"),
        (trigger("RETURN NULL"), "DROP FUNCTION hook CASCADE"),
        (
            trigger("RAISE 'no'", "AFTER UPDATE OR DELETE", "CONSTRAINT", "INITIALLY DEFERRED FOR EACH ROW"),
            "DROP FUNCTION hook CASCADE",
        ),
    ],
    ids=["lock", "row lock", "name", "column", "type", "identity", "error", "skip", "deferred"],
)
def test_drop_and_truncate_go_on_and_the_next_load_catches_up(own, hindrance, remedy):
    own.run("""CREATE TABLE unrelated (); CREATE TABLE doomed (LIKE work);
               CREATE TABLE parent (LIKE work) PARTITION BY LIST (id);
               CREATE TABLE part PARTITION OF parent DEFAULT;
               SELECT csv_spark_load('t', 'doomed'), csv_spark_load('t', 'parent')""")
    owner = Database(own.cluster, own.folder, database=own.connection.info.dbname)
    owner.run(hindrance)
    own.run("SET statement_timeout = '20s'; DROP TABLE unrelated; DROP TABLE doomed; TRUNCATE work, part")
    own.run("INSERT INTO work VALUES (7); INSERT INTO part VALUES (7)")
    owner.run(remedy)
    owner.connection.close()

    publish(own, "b.csv", 2)
    for target in ("work", "parent"):
        files = load(own, f"'t', '{target}', true")
        assert "truncated" in files["a.csv"] and files["b.csv"] == 1
        assert "b.csv" not in load(own, f"'t', '{target}', true")
    assert entries(own) == 4


@pytest.mark.parametrize(
    "change, cause",
    [
        (f"{ALTER} DROP tagged", '"tagged"'),
        (f"{ALTER} SET UNLOGGED", "unlogged"),
        (f"{ALTER} RENAME TO away; CREATE TABLE csv_spark_ledger (LIKE away)", "renamed"),
        (f"{ALTER} ALTER rows DROP NOT NULL; UPDATE csv_spark_ledger SET rows = NULL", "NULL"),
    ],
)
def test_load_names_what_is_wrong_with_the_ledger(own, change, cause):
    own.run(change)
    assert cause in load_error(own).message_primary
    own.run("DROP TABLE work")
