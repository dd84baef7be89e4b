"""csv_spark_load: which files it takes, and how their rows reach the target."""

import gzip
import os
import shutil

import pytest

from support.landing import COLUMNS, REPLACING, TAGGED, entries, ids, load, load_error, prepare, publish
from support.twins import create_caseless_collation

SKIPPING = f"{REPLACING}, skip_bad => true"


def test_each_file_is_opened_and_loaded_once(db):
    prepare(db)
    assert load(db) == {}
    first = publish(db, "a.csv", 1, 2)
    publish(db, "b.csv")
    assert db.rows("SELECT * FROM csv_spark_load('t', 'work')")[0][:6] == (first, 2, 0, None, 0, [])
    os.chmod(first, 0)
    assert load(db) == {}
    publish(db, "0.csv", 3)
    assert load(db) == {"0.csv": 1}
    assert ids(db) == [1, 2, 3]


def test_identity_survives_a_copy_that_keeps_the_times(db):
    prepare(db)
    file = publish(db, "a.csv", 1)
    load(db)
    shutil.copy2(file, f"{file}.new")
    os.replace(f"{file}.new", file)
    assert load(db) == {}


def test_ledger_goes_by_target_and_file_not_by_source(db):
    prepare(db)
    publish(db, "x/a.csv", 1)
    publish(db, "y/a.csv", 2)
    db.table(COLUMNS, db.folder / "x", header="true")
    db.table(COLUMNS, f"file://{db.folder}//*/a.csv", name="both_", header="true")
    db.run("CREATE TABLE other (LIKE work)")
    for arguments in ("'t', 'work'", "'both_', 'work'", "'t', 'other'"):
        assert load(db, arguments) == {"a.csv": 1}
    assert (ids(db), ids(db, "other")) == ([1, 2], [1])


@pytest.mark.parametrize("source", [COLUMNS, TAGGED])
@pytest.mark.parametrize("arguments", [REPLACING, SKIPPING])
def test_republished_file_replaces_its_rows(db, source, arguments):
    prepare(db, TAGGED, source)
    publish(db, "a.csv", 1, 2)
    other = publish(db, "it's.csv", 3)
    load(db, arguments)
    file = publish(db, "a.csv", 4, 5)
    assert load(db, arguments) == {"a.csv": 2}
    assert db.rows("SELECT id, _file_path FROM work ORDER BY 1") == [(3, other), (4, file), (5, file)]
    assert load(db, arguments) == {}


@pytest.mark.parametrize("change", ["SELECT", "ALTER TABLE work ADD _file_path text"])
def test_republished_file_whose_rows_cannot_be_found_is_an_error(db, change):
    prepare(db)
    publish(db, "a.csv", 1)
    load(db)
    db.run(change)
    publish(db, "a.csv", 2)
    error = load_error(db)
    assert "a.csv" in error.message_primary and ids(db) == [1]
    assert "has changed" in load(db, SKIPPING)["a.csv"]
    db.run("DELETE FROM work")
    assert db.value(error.message_hint.split("use ")[1]) == 1
    assert load(db) == {"a.csv": 1}


def test_rows_that_have_lost_their_path_are_not_doubled(db):
    prepare(db, TAGGED)
    publish(db, "a.csv", 1, 2)
    load(db)
    db.run("DELETE FROM work WHERE id = 1")
    publish(db, "a.csv", 3)
    assert (load(db, REPLACING), ids(db)) == ({"a.csv": 1}, [3])
    db.run("ALTER TABLE work DROP _file_path, ADD _file_path text")
    publish(db, "a.csv", 4)
    assert "is NULL" in load_error(db, REPLACING).message_detail


def test_damaged_file_is_bad_even_if_queries_ignore_the_damage(db):
    prepare(db, ignoreCorruptFiles="true")
    db.write("a.csv.gz", gzip.compress(b"id,qty\n" + b"1,2\n" * 500000)[:-20])
    assert db.value("SELECT count(*) FROM t") > 0
    assert "a.csv.gz" in db.value("SELECT problem FROM csv_spark_check('t')")
    assert "a.csv.gz" in load(db, SKIPPING)["a.csv.gz"] and ids(db) == []


def test_skip_bad_finds_the_bad_ones_among_many_small_files(db):
    prepare(db)
    bad = {0, 31, 32, 70, 99}
    for number in range(100):
        publish(db, f"{number:02}.csv", number, *(["x"] if number in bad else []))
    assert [outcome == 1 for outcome in load(db, SKIPPING).values()] == [n not in bad for n in range(100)]
    assert ids(db) == sorted(set(range(100)) - bad) and entries(db) == 95


def test_file_that_had_no_rows_may_grow(db):
    prepare(db)
    db.write("a.csv", "")
    assert load(db) == {"a.csv": 0}
    publish(db, "a.csv", 1)
    assert load(db) == {"a.csv": 1}


def test_failure_leaves_neither_rows_nor_entries(db):
    prepare(db)
    publish(db, "a.csv", 1)
    publish(db, "b.csv", "x")
    assert load_error(db).sqlstate == "22P02"
    assert (ids(db), entries(db)) == ([], 0)
    assert db.rows("SELECT count(*) FROM t") == [(2,)]


def test_skip_bad_loads_each_file_wholly_or_not_at_all(db):
    prepare(db, "id integer PRIMARY KEY, qty integer, _file_path text")
    publish(db, "a.csv", *range(10, 5000), "x")
    publish(db, "b.csv", 1)
    publish(db, "c.csv", 2, 1)
    db.write("d.csv", "id\n3\n")
    publish(db, "e.csv", 4)
    for _ in range(2):
        files = load(db, SKIPPING)
        assert "a.csv" in files["a.csv"] and "work_pkey" in files["c.csv"] and "qty" in files["d.csv"]
        assert ids(db) == [1, 4]
    publish(db, "c.csv", 2)
    publish(db, "e.csv", 5, "x")
    assert load(db, SKIPPING)["c.csv"] == 1
    assert ids(db) == [1, 2, 4], "a bad new version leaves the earlier rows"


@pytest.mark.parametrize("mode, rows", [("DROPMALFORMED", 1), ("PERMISSIVE", 3)])
def test_mode_of_the_source_applies(db, mode, rows):
    prepare(db, mode=mode)
    publish(db, "a.csv", 1, "x", "2,3")
    publish(db, "b.csv", 4)
    assert db.rows("SELECT rows, malformed FROM csv_spark_load('t', 'work')") == [(rows, 2), (1, 0)]
    assert len(ids(db)) == rows + 1


def test_corrupt_records_need_a_place_in_the_target(db):
    prepare(db, source=f"{COLUMNS}, _corrupt_record text")
    publish(db, "a.csv", 1, "x")
    assert "_corrupt_record" in load_error(db).message_detail
    db.run("ALTER TABLE work ADD _corrupt_record text")
    assert load(db) == {"a.csv": 2}


def test_columns_match_by_name_as_in_an_insert(db):
    target = """n integer GENERATED ALWAYS AS IDENTITY, gone text, qty numeric(5,2), note text DEFAULT 'new',
                id bigint GENERATED ALWAYS AS IDENTITY, twice bigint GENERATED ALWAYS AS (id * 2) STORED,
                spare text"""
    prepare(db, target, f"{COLUMNS}, _line bigint")
    db.run("ALTER TABLE work DROP gone")
    publish(db, "a.csv", 7)
    load(db)
    assert db.value("SELECT work::text FROM work") == "(1,1.00,new,7,14,)"
    assert db.notices == []


def test_columns_that_the_target_lacks_are_not_dropped_quietly(db):
    prepare(db, "id integer, quantity integer")
    publish(db, "a.csv", 1)
    assert "qty" in load_error(db).message_detail
    db.run("ALTER TABLE work DROP quantity")
    assert load(db) == {"a.csv": 1}
    assert db.notices == ['columns that "work" lacks are not loaded: qty']
    db.run("ALTER TABLE work RENAME id TO other")
    assert "no column in common" in load_error(db).message_primary


@pytest.mark.parametrize("name", ['"Amount"', "amuont", "amt", "amount_eur"])
def test_nearly_equal_names_are_taken_for_a_slip(db, name):
    prepare(db, f"id integer, {name} integer", "id integer, amount integer")
    assert name in load_error(db).message_detail
    db.run(f"ALTER TABLE work ALTER {name} SET DEFAULT 0")
    assert load(db) == {}


def test_target_may_both_lack_columns_and_have_its_own(db):
    target = "note text, id bigint, loaded_at timestamptz DEFAULT now()"
    prepare(db, target, "id integer, name text, date date")
    db.write("a.csv", "id,name,date\n1,oak,2025-03-04\n")
    assert load(db) == {"a.csv": 1}
    assert db.notices == ['columns that "work" lacks are not loaded: name, date']
    assert db.rows("SELECT note, id, loaded_at IS NULL FROM work") == [(None, 1, False)]


@pytest.mark.parametrize(
    "source, target",
    [(COLUMNS, f"{COLUMNS}, _file_path name"), (f"{TAGGED} OPTIONS (position '1')", TAGGED)],
)
def test_column_that_does_not_hold_the_path_cannot_replace_rows(db, source, target):
    prepare(db, target, source)
    publish(db, "long" * 16, 1)
    load(db)
    publish(db, "long" * 16, 2)
    assert "has changed" in load_error(db, REPLACING).message_primary and ids(db) == [1]


def test_only_the_rows_of_the_very_same_path_are_replaced(db):
    create_caseless_collation(db)
    prepare(db, f"{TAGGED} COLLATE caseless")
    publish(db, "a.csv", 1)
    publish(db, "A.csv", 2)
    load(db)
    publish(db, "a.csv", 3)
    assert (load(db, REPLACING), ids(db)) == ({"a.csv": 1}, [2, 3])


def test_types_that_do_not_fit_are_no_fault_of_a_file(db):
    prepare(db, "id date, qty integer")
    publish(db, "a.csv", 1)
    assert load_error(db, SKIPPING).sqlstate == "42804"


PARENTS = "CREATE TABLE parents (id integer PRIMARY KEY); INSERT INTO parents VALUES (1), (2)"
DEFERRED = "DEFERRABLE INITIALLY DEFERRED"
VETO = f"""CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql
           AS $$BEGIN RAISE 'no' USING CONSTRAINT = 'unknown', SCHEMA = 'test'; END$$;
           CREATE CONSTRAINT TRIGGER veto AFTER INSERT ON work {DEFERRED}
           FOR EACH ROW WHEN (NEW.id = 3) EXECUTE FUNCTION veto()"""


@pytest.mark.parametrize(
    "constraint",
    [
        f"ALTER TABLE work ADD UNIQUE (id) {DEFERRED}",
        f"{PARENTS}; ALTER TABLE work ADD FOREIGN KEY (id) REFERENCES parents {DEFERRED}",
        VETO,
    ],
    ids=["unique", "foreign key", "trigger"],
)
def test_deferred_constraint_names_its_file(db, constraint):
    prepare(db)
    db.run(constraint)
    publish(db, "a.csv", 1)
    publish(db, "b.csv", 1, 3)
    publish(db, "c.csv", 2)
    assert "b.csv" in load_error(db).context and entries(db) == 0
    assert "b.csv" in db.error("SELECT csv_spark_load('t', 'work')").context
    db.run(f"CREATE TABLE runs AS SELECT * FROM csv_spark_load({SKIPPING}) WITH NO DATA")
    db.run(f"INSERT INTO runs SELECT * FROM csv_spark_load({SKIPPING})")
    assert "b.csv" in db.value("SELECT problem FROM runs WHERE problem IS NOT NULL")
    assert (ids(db), entries(db)) == ([1, 2], 2)


@pytest.mark.parametrize(
    "script",
    [
        "BEGIN; SELECT csv_spark_load('t', 'work'); SELECT csv_spark_load('t', 'parents'); COMMIT",
        "SELECT csv_spark_load('t', 'work'); SELECT csv_spark_load('t', 'parents')",
        "SELECT csv_spark_load('t', 'work'), csv_spark_load('t', 'parents')",
        "SELECT * FROM csv_spark_load('t', 'work') UNION ALL SELECT * FROM csv_spark_load('t', 'parents')",
        "SELECT csv_spark_load('t', name) FROM unnest('{work,parents}'::regclass[]) name",
        "SELECT * FROM unnest('{work,parents}'::regclass[]) name, csv_spark_load('t', name)",
        "DO $$BEGIN PERFORM csv_spark_load('t', 'work'); PERFORM csv_spark_load('t', 'parents'); END$$",
        "INSERT INTO parents SELECT rows FROM csv_spark_load('t', 'work')",
    ],
)
def test_deferred_constraint_waits_for_the_rest_of_the_transaction(db, script):
    db.run("CREATE TABLE parents (id integer PRIMARY KEY, qty integer)")
    prepare(db, f"id integer REFERENCES parents {DEFERRED}, qty integer")
    publish(db, "a.csv", 1)
    db.run(script)
    assert ids(db) == [1]


def test_deferred_constraint_waits_for_the_other_files(db):
    """Rows refer to those of a later file, and others to rows that are deleted and loaded again."""
    prepare(db, f"id integer PRIMARY KEY, qty integer REFERENCES work {DEFERRED}, _file_path text")
    db.run(f"""{PARENTS}, (3);
               ALTER TABLE work ADD CONSTRAINT known FOREIGN KEY (id) REFERENCES parents {DEFERRED}""")
    publish(db, "a.csv", 2)
    publish(db, "b.csv", 1)
    assert load(db) == {"a.csv": 1, "b.csv": 1}
    publish(db, "b.csv", 1, 3)
    publish(db, "c.csv", 4)
    result = load(db, SKIPPING)
    assert result["b.csv"] == 2 and '"known"' in result["c.csv"] and ids(db) == [1, 2, 3]


def test_source_under_any_alias_is_an_ordinary_table_during_a_load(db):
    prepare(db)
    db.run("""CREATE FUNCTION total() RETURNS bigint LANGUAGE sql
              AS 'SELECT sum(id) FROM (SELECT id FROM t AS "csv_spark_load source" OFFSET 0) s';
              ALTER TABLE work ADD seen bigint DEFAULT total()""")
    for number in (1, 2):
        publish(db, f"{number}.csv", number)
        assert load(db) == {f"{number}.csv": 1}
    assert db.rows("SELECT id, seen FROM work") == [(1, 1), (2, 3)]


@pytest.mark.parametrize(
    "action, in_work, in_other",
    [
        ("DO ALSO INSERT INTO other VALUES (NEW.id)", [1, 2, 3], [1, 2, 3]),
        ("DO INSTEAD INSERT INTO other VALUES (NEW.id)", [], [1, 2, 3]),
        ("WHERE NEW.id > 1 DO INSTEAD INSERT INTO other VALUES (NEW.id)", [1], [2, 3]),
        ("WHERE NEW.id > 1 DO INSTEAD NOTHING", [1], []),
    ],
)
def test_rules_of_the_target_apply(db, action, in_work, in_other):
    prepare(db, TAGGED)
    db.run(f"CREATE TABLE other (id integer); CREATE RULE r AS ON INSERT TO work {action}")
    publish(db, "a.csv", 1, 2)
    publish(db, "b.csv", 3)
    assert (load(db), ids(db), ids(db, "other")) == ({"a.csv": 2, "b.csv": 1}, in_work, in_other)


def test_warning_counts_the_malformed_records_of_all_files(db):
    prepare(db, mode="DROPMALFORMED")
    publish(db, "a.csv", 1, "x")
    publish(db, "b.csv", "y", "z")
    load(db)
    assert "dropped 3 malformed" in db.notices[0] and "a.csv" in db.notices[0]


def test_triggers_fire_and_see_the_whole_source(db):
    prepare(db)
    publish(db, "a.csv", 1)
    load(db)
    db.run("""CREATE FUNCTION count_source() RETURNS trigger LANGUAGE plpgsql
              AS 'BEGIN NEW.qty := (SELECT count(*) FROM t); RETURN NEW; END';
              CREATE TRIGGER counting BEFORE INSERT ON work FOR EACH ROW EXECUTE FUNCTION count_source()""")
    publish(db, "b.csv", 2, 3)
    assert load(db) == {"b.csv": 2}
    assert db.rows("SELECT * FROM work") == [(1, 1), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    "script",
    [
        f"CREATE TEMP TABLE work ({COLUMNS})",
        f"CREATE UNLOGGED TABLE work ({COLUMNS})",
        f"""CREATE TABLE work ({COLUMNS}) PARTITION BY LIST (id);
            CREATE UNLOGGED TABLE p PARTITION OF work DEFAULT""",
        f"CREATE TABLE base ({COLUMNS}); CREATE VIEW work AS TABLE base",
    ],
)
def test_target_must_be_a_logged_table(db, script):
    db.table(COLUMNS)
    db.run(script)
    assert load_error(db).sqlstate == "42809"


@pytest.mark.parametrize("call", ["csv_spark_load('t', 'work')", "csv_spark_forget('work')"])
def test_read_only_transaction_is_refused(db, call):
    prepare(db)
    db.run("SET default_transaction_read_only = on")
    assert db.error(f"SELECT {call}").sqlstate == "25006"


def test_caller_needs_to_read_the_source_and_write_the_target(db, clerk):
    prepare(db, TAGGED)
    publish(db, "a.csv", 1)
    for grant in ("SELECT ON t", "INSERT ON work"):
        db.run(f"RESET ROLE; REVOKE ALL ON t, work FROM {clerk}; GRANT {grant} TO {clerk}; SET ROLE {clerk}")
        assert load_error(db, SKIPPING).sqlstate == "42501"
    db.run(f"RESET ROLE; GRANT SELECT ON t TO {clerk}; SET ROLE {clerk}")
    assert load(db) == {"a.csv": 1}
    assert db.value("SELECT count(*) FROM csv_spark_loaded") == 1
    publish(db, "a.csv", 2)
    assert load_error(db, REPLACING).sqlstate == "42501", "replacing rows takes DELETE"
    db.run(f"RESET ROLE; REVOKE ALL ON work FROM {clerk}; SET ROLE {clerk}")
    assert db.error("SELECT csv_spark_forget('work')").sqlstate == "42501"
    assert db.rows("TABLE csv_spark_loaded") == []
    assert db.error("TABLE csv_spark_ledger").sqlstate == "42501"
    for name in ("csv_spark_ledger", "csv_spark_loaded"):
        assert db.error(f"DELETE FROM {name}").sqlstate == "42501"


def test_insert_on_some_columns_is_enough_to_load_and_see_the_entries(db, clerk):
    prepare(db, f"{COLUMNS}, note text")
    publish(db, "a.csv", 1)
    db.run(f"GRANT SELECT ON t TO {clerk}; GRANT INSERT (id, qty) ON work TO {clerk}; SET ROLE {clerk}")
    assert load(db) == {"a.csv": 1}
    assert db.rows("SELECT rows FROM csv_spark_loaded") == [(1,)]


def test_blanket_grant_gives_no_right_to_write_the_ledger(db, clerk):
    db.run(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {clerk}; SET ROLE {clerk}")
    for statement in (
        "INSERT INTO csv_spark_ledger VALUES ('pg_class', '/a.csv', 1, now(), '', 1, false, false, now())",
        "UPDATE csv_spark_loaded SET truncated = false",
        "DELETE FROM csv_spark_ledger",
        "TRUNCATE csv_spark_ledger",
    ):
        assert db.error(statement).sqlstate == "42501"


def test_row_level_security_holds_and_cannot_double_rows(db, clerk):
    prepare(db, TAGGED)
    publish(db, "a.csv", 1, 20)
    load(db)
    db.run("ALTER TABLE work ENABLE ROW LEVEL SECURITY; CREATE POLICY small ON work USING (id < 10)")
    db.run(f"GRANT ALL ON t, work TO {clerk}; SET ROLE {clerk}")
    publish(db, "a.csv", 2)
    publish(db, "b.csv", 30)
    publish(db, "c.csv", 3)
    files = load(db, SKIPPING)
    assert "Row-level" in files["a.csv"] and "row-level" in files["b.csv"] and files["c.csv"] == 1
    db.run("RESET ROLE")
    assert ids(db) == [1, 3, 20]
