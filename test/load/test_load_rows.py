"""What becomes of each row in a load: casts, rejects, keys, batches and the result."""

import random

import pytest

from support.landing import COLUMNS, REJECTS, REPLACING, TAGGED, ids, load, load_error, prepare, publish

REJECTING = "'t', 'work', rejects => 'bin'"
KEYED = "'t', 'work', key => '{id}'"
PLAIN = "CREATE TABLE work (id integer PRIMARY KEY, qty integer)"
PARTITIONS = """CREATE TABLE work (id integer PRIMARY KEY, qty integer) PARTITION BY HASH (id);
                CREATE TABLE even PARTITION OF work FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE TABLE odd (gone text, qty integer, id integer NOT NULL); ALTER TABLE odd DROP gone;
                ALTER TABLE work ATTACH PARTITION odd FOR VALUES WITH (MODULUS 2, REMAINDER 1)"""


def rejected(db):
    return db.rows("SELECT line, column_name, record FROM bin ORDER BY file_path, line")


def add_trigger(db, when, body, table="work", each="FOR EACH ROW"):
    db.run(f"""CREATE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body}; END$$;
               CREATE TRIGGER hook {when} ON {table} {each} EXECUTE FUNCTION hook()""")


@pytest.fixture(params=["plain", "partitioned"])
def keyed(db, request):
    db.table(COLUMNS, header="true")
    db.run(PLAIN if request.param == "plain" else PARTITIONS)
    db.run(REJECTS)
    return db


@pytest.mark.parametrize(
    "source, target, kept, changed",
    [
        ("numeric", "integer", "10.00", "10.49"),
        ("numeric", "numeric(5,1)", "10.50", "10.49"),
        ("numeric(9,1)", "integer", "10.04", "10.49"),
        ("numeric", "numeric(5,1)", "9999.9", "10000"),
        ("numeric", "numeric(5,1)", "-9999", "-10000.0"),
        ("numeric", "numeric(2,3)", "0.099", "0.1"),
        ("numeric", "numeric(30,2)", "1" + 27 * "0", "0.001"),
        ("numeric", "bigint", "9223372036854775807", "9223372036854775808"),
        ("numeric", "integer", "-2147483648", "NaN"),
        ("bigint", "numeric(5,-2)", "1200", "1234"),
        ("bigint", "smallint", "32767", "32768"),
        ("bigint", "integer", "-2147483648", "-2147483649"),
        ("bigint", "real", "16777216", "16777217"),
        ("numeric", "double precision", "0.30000000000000004", "0.12345678901234567890"),
        ("double precision", "real", "0.1", "0.123456789"),
        ("double precision", "bigint", "3", "NaN"),
        ("timestamp", "date", "2025-03-04 00:00:00", "2025-03-04 10:30:00"),
        ("timestamp", "timestamp(0)", "2025-03-04 10:30:00", "2025-03-04 10:30:00.5"),
        ("timestamp", "time", "", "2025-03-04 10:30:00"),
        ("text", "varchar(3)", "abc", "abcd"),
        ("text", "name", "abc", "x" * 70),
        ("numeric[]", "integer[]", "{1.0}", "{1.5}"),
    ],
)
def test_value_that_the_cast_would_change_is_malformed(db, source, target, kept, changed):
    prepare(db, f"id integer, v {target}", f"id integer, v {source}")
    db.write("a.csv", f"id,v\n1,{kept}\n2,\n3,{changed}\n")
    error = load_error(db)
    assert 'a.csv", line 4' in error.message_primary and changed[:20] in error.message_detail
    assert "as rejects" in error.message_hint and "csv_spark_rejects" not in error.message_hint
    db.run(REJECTS)
    assert (load(db, REJECTING), rejected(db)) == ({"a.csv": 2}, [(4, "v", f"3,{changed}")])


@pytest.mark.parametrize(
    "mode, rows", [("DROPMALFORMED", [(2, None)]), ("PERMISSIVE", [(None, "1,1.5"), (2, None)])]
)
def test_changed_value_follows_the_mode(db, mode, rows):
    source = "id integer, qty numeric, _corrupt_record text"
    prepare(db, f"{COLUMNS}, _corrupt_record text", source, mode=mode)
    db.write("a.csv", "id,qty\n1,1.5\n2,2\n")
    assert db.rows("SELECT rows, malformed FROM csv_spark_load('t', 'work')") == [(len(rows), 1)]
    assert db.rows("SELECT qty, _corrupt_record FROM work ORDER BY id") == rows


def test_rejects_hold_each_refused_record_once(keyed):
    keyed.run("ALTER TABLE work ADD CHECK (qty > 0)")
    keyed.write("a.csv", "id,qty\n1,1\nx,1\n,1\n2,-1\n3,-1\n4\n5,1\n")
    assert keyed.rows(f"SELECT rows, malformed FROM csv_spark_load({REJECTING})") == [(2, 5)]
    expected = [(3, "id", "x,1"), (4, "id", ",1"), (5, "qty", "2,-1"), (6, "qty", "3,-1"), (7, "qty", "4")]
    assert (load(keyed, REJECTING), rejected(keyed), ids(keyed)) == ({}, expected, [1, 5])
    assert keyed.notices == []

    publish(keyed, "b.csv", "y", 1)
    assert "duplicate key" in load(keyed, f"{REJECTING}, skip_bad => true")["b.csv"]
    assert rejected(keyed) == expected


def test_rejects_go_with_the_rows_that_are_replaced(db):
    prepare(db, TAGGED)
    db.run(REJECTS)
    publish(db, "a.csv", "x")
    load(db, REJECTING)
    db.run("SELECT csv_spark_forget('work')")
    assert (load(db, REJECTING), rejected(db)) == ({"a.csv": 0}, [(2, "id", "x,1")])
    publish(db, "a.csv", 1, "y")
    assert "has changed" in load_error(db, REJECTING).message_primary
    assert (load(db, f"{REPLACING}, rejects => 'bin'"), rejected(db)) == ({"a.csv": 1}, [(3, "id", "y,1")])


@pytest.mark.parametrize("key", ["NULL", "'{id}'"])
def test_triggers_mend_rows_before_they_are_screened(keyed, key):
    keyed.run("ALTER TABLE work ALTER qty SET NOT NULL, ADD CHECK (qty < 100)")
    add_trigger(keyed, "BEFORE INSERT", "NEW.qty := coalesce(NEW.qty, 0) + 50; RETURN NEW")
    keyed.write("a.csv", "id,qty\n1,\n2,\n3,60\n4,1\n")
    load(keyed, f"{REJECTING}, key => {key}")
    assert keyed.rows("TABLE work ORDER BY id") == [(1, 50), (2, 50), (4, 51)]
    assert rejected(keyed) == [(4, "qty", "3,60")]


def test_refused_row_needs_no_partition(db):
    db.table(COLUMNS, header="true")
    db.run(f"""CREATE TABLE work (id integer NOT NULL CHECK (id > 0), qty integer,
                                  twice integer NOT NULL GENERATED ALWAYS AS (qty * 2) STORED
                                                CHECK (twice IS DISTINCT FROM 4)) PARTITION BY RANGE (id);
               CREATE TABLE low PARTITION OF work FOR VALUES FROM (1) TO (10); {REJECTS}""")
    db.write("a.csv", "id,qty\n,1\n-1,1\n1,1\n2,2\n")
    publish(db, "b.csv", 10)
    files = load(db, f"{REJECTING}, skip_bad => true")
    assert "no partition" in files["b.csv"] and ids(db) == [1]
    assert rejected(db) == [(2, "id", ",1"), (3, "id", "-1,1"), (5, "twice", "2,2")]


def test_domains_and_generated_columns_refuse_rows_too(db):
    db.run(f"CREATE DOMAIN positive AS integer NOT NULL CHECK (VALUE > 0); {REJECTS}")
    twice = "twice integer GENERATED ALWAYS AS (id * 2) STORED CHECK (twice < 9)"
    prepare(db, f"id integer, qty positive, {twice}")
    db.write("a.csv", "id,qty\n1,1\n2,0\n3,\n5,1\n")
    assert load(db, REJECTING) == {"a.csv": 1}
    assert rejected(db) == [(3, "qty", "2,0"), (4, "qty", "3,"), (5, "twice", "5,1")]


@pytest.mark.parametrize("limit", ["1", "40%"])
def test_reject_limit_counts_each_file_with_what_the_target_refuses(db, limit):
    prepare(db, "id integer CHECK (id > 0), qty integer", rejectLimit=limit)
    db.run(REJECTS)
    publish(db, "a.csv", 1, 2, "x")
    publish(db, "b.csv", 3, 4, -1)
    publish(db, "c.csv", 5, "x", -1)
    files = load(db, f"{REJECTING}, skip_bad => true")
    assert "rejectLimit" in files["c.csv"] and ids(db) == [1, 2, 3, 4] and len(rejected(db)) == 2


def test_rejects_table_takes_the_columns_that_it_has(db, clerk):
    prepare(db)
    publish(db, "a.csv", "x")
    db.run(f"""CREATE TABLE bin (n serial, line integer, record text); CREATE TABLE other (x text);
               GRANT ALL ON ALL TABLES IN SCHEMA test TO {clerk}; GRANT ALL ON bin_n_seq TO {clerk}""")
    assert load_error(db, "'t', 'work', rejects => 'other'").sqlstate == "42703"
    assert load_error(db, "'t', 'work', rejects => 'work'").sqlstate == "22023"
    db.run(f"SET ROLE {clerk}")
    assert "raw records" in load_error(db, REJECTING).message_primary
    db.run(f"RESET ROLE; ALTER TABLE bin DROP record; SET ROLE {clerk}")
    assert (load(db, REJECTING), db.rows("TABLE bin")) == ({"a.csv": 0}, [(1, 2)])


def test_key_lets_the_later_file_and_line_win(keyed):
    keyed.run("INSERT INTO work VALUES (1, 0), (9, 0)")
    keyed.write("a.csv", "id,qty\n1,1\n2,1\n2,2\n3,1\n1,2\n2,3\n")
    keyed.write("b.csv", "id,qty\n3,5\n4,5\n")
    assert keyed.rows(f"SELECT rows, replaced FROM csv_spark_load({KEYED})") == [(6, 4), (2, 1)]
    assert keyed.rows("TABLE work ORDER BY id") == [(1, 2), (2, 3), (3, 5), (4, 5), (9, 0)]


@pytest.mark.parametrize("keys", [3, 3000])
def test_key_that_comes_often_is_written_seldom(keyed, keys):
    generator = random.Random(keys)
    lines = [(generator.randrange(keys), qty) for qty in range(5000)]
    keyed.write("a.csv", "id,qty\n" + "".join(f"{number},{qty}\n" for number, qty in lines))
    latest = dict(lines)
    keyed.run("SET work_mem = '64kB'; BEGIN")
    assert keyed.rows(f"SELECT rows, replaced FROM csv_spark_load({KEYED})") == [(5000, 5000 - len(latest))]
    updates = keyed.value("SELECT sum(n_tup_upd) FROM pg_stat_xact_user_tables WHERE schemaname = 'test'")
    assert dict(keyed.rows("TABLE work")) == latest and (updates == 3) == (keys == 3)


def test_later_line_wins_however_its_key_is_written(db):
    prepare(db, "gone text, qty integer, id numeric UNIQUE", "id numeric, qty integer")
    db.run("ALTER TABLE work DROP gone")
    db.write("a.csv", "id,qty\n1.0,1\n1.00,2\n1.0,3\n,4\n,5\n")
    load(db, KEYED)
    assert db.rows("SELECT id, qty FROM work ORDER BY qty") == [(1, 3), (None, 4), (None, 5)]


def test_overridden_line_still_meets_constraints_and_triggers(keyed):
    keyed.run("ALTER TABLE work ADD CHECK (qty > 0); CREATE TABLE seen (id integer)")
    keyed.write("a.csv", "id,qty\n1,1\n1,-2\n1,3\n1,-4\n")
    assert "line 3" in load_error(keyed, KEYED).context
    keyed.run("BEGIN")
    load(keyed, f"{KEYED}, rejects => 'bin'")
    assert (keyed.rows("TABLE work"), len(rejected(keyed))) == ([(1, 3)], 2)
    keyed.run("ROLLBACK")
    add_trigger(keyed, "AFTER INSERT OR UPDATE", "INSERT INTO seen VALUES (NEW.qty); RETURN NULL")
    load(keyed, f"{KEYED}, rejects => 'bin'")
    assert ids(keyed, "seen") == [1, 3]


def test_key_passes_a_unique_value_from_row_to_row(db):
    prepare(db, "id integer UNIQUE, qty integer UNIQUE")
    db.run("INSERT INTO work VALUES (1, 1)")
    db.write("a.csv", "id,qty\n1,2\n2,1\n1,3\n")
    assert (load(db, KEYED), db.rows("TABLE work ORDER BY id")) == ({"a.csv": 3}, [(1, 3), (2, 1)])


def test_error_of_a_held_row_names_its_line(db):
    prepare(db, "id integer UNIQUE, qty integer, EXCLUDE (qty WITH =)")
    db.write("a.csv", "id,qty\n0,5\n" + "".join(f"{n},{n}\n" for n in range(1, 3000)))
    assert 'a.csv", line 7' in load_error(db, KEYED).context


def test_key_updates_as_on_conflict_does(db):
    """Half of the keys are there.  The twin takes the same lines through one statement each."""
    columns = """id integer PRIMARY KEY, qty integer REFERENCES amounts, kept text DEFAULT repeat('k', 9000),
                 twice integer GENERATED ALWAYS AS (2 * qty) STORED"""
    db.run("CREATE TABLE amounts AS SELECT generate_series(0, 49) n; ALTER TABLE amounts ADD PRIMARY KEY (n)")
    prepare(db, columns)
    db.run(f"CREATE TABLE twin ({columns}); CREATE INDEX ON work (twice)")
    generator = random.Random(1)
    lines = [(generator.randrange(200), generator.randrange(50)) for _ in range(400)]
    db.write("a.csv", "id,qty\n" + "".join(f"{number},{qty}\n" for number, qty in lines))
    for table in ("work", "twin"):
        db.run(f"INSERT INTO {table} SELECT n, 0, n FROM generate_series(0, 200, 2) n")
    for line in lines:
        db.run("INSERT INTO twin VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET qty = EXCLUDED.qty", line)
    load(db, KEYED)
    db.run("SET enable_seqscan = off")
    by_index = db.rows("SELECT * FROM work WHERE twice >= 0 ORDER BY twice, id")
    assert by_index == db.rows("TABLE twin ORDER BY twice, id")
    db.write("b.csv", "id,qty\n0,50\n")
    assert load_error(db, KEYED).sqlstate == "23503"


def test_default_sees_the_rows_before_its_own(db):
    db.run("""CREATE FUNCTION so_far() RETURNS integer LANGUAGE plpgsql
              AS 'BEGIN RETURN count(*) FROM work; END'""")
    prepare(db, "id integer, qty integer, place integer DEFAULT so_far()")
    publish(db, "a.csv", 7, 8, 9)
    load(db)
    assert db.rows("SELECT id, place FROM work ORDER BY id") == [(7, 0), (8, 1), (9, 2)]


def test_trigger_finds_the_number_that_its_row_has_drawn(db):
    prepare(db, "id integer, qty integer, n serial")
    db.run("""CREATE FUNCTION copy_n() RETURNS trigger LANGUAGE plpgsql
              AS $$BEGIN NEW.qty = currval('work_n_seq'); RETURN NEW; END$$;
              CREATE TRIGGER copy_n BEFORE INSERT ON work FOR EACH ROW EXECUTE FUNCTION copy_n()""")
    publish(db, "a.csv", 7, 8)
    load(db)
    assert db.rows("TABLE work ORDER BY id") == [(7, 1, 1), (8, 2, 2)]


def test_key_moves_a_row_to_its_later_file(db):
    prepare(db, '"I d" integer UNIQUE, note text, _file_path text', '"I d" integer')
    db.write("a.csv", "I d\n1\n2\n")
    arguments = f"""{REPLACING}, key => '{{"I d"}}'"""
    load(db, arguments)
    db.run("UPDATE work SET note = 'kept'")
    later = db.write("b.csv", "I d\n2\n")
    load(db, arguments)
    db.write("a.csv", "I d\n")
    load(db, arguments)
    assert db.rows("TABLE work") == [(2, "kept", str(later))]


def test_key_replaces_a_file_beside_rows_that_no_file_gave(db):
    prepare(db, "id integer UNIQUE, qty integer, _file_path text")
    db.run("INSERT INTO work VALUES (9)")
    publish(db, "a.csv", 1, 1, 2)
    load(db, KEYED)
    publish(db, "a.csv", 1, 3)
    assert (load(db, f"{KEYED}, on_change => 'replace'"), ids(db)) == ({"a.csv": 2}, [1, 3, 9])


def test_key_must_be_filled_and_unique(db):
    prepare(db, f"{COLUMNS}, n integer UNIQUE")
    publish(db, "a.csv", 1, 1)
    for key in ("nope", "n"):
        assert load_error(db, f"'t', 'work', true, key => '{{{key}}}'").sqlstate == "42703"
    db.run(load_error(db, f"{KEYED}, skip_bad => true").message_hint.partition("Use ")[2])
    assert (load(db, KEYED), ids(db)) == ({"a.csv": 2}, [1])


def test_batches_keep_indexes_and_fire_after_triggers(keyed):
    keyed.run("CREATE INDEX ON work ((qty + id)) WHERE id % 3 = 0; CREATE TABLE seen (id integer)")
    add_trigger(keyed, "AFTER INSERT", "INSERT INTO seen VALUES (NEW.id); RETURN NULL")
    publish(keyed, "a.csv", *range(5000))
    load(keyed)
    keyed.run("SET enable_seqscan = off")
    assert keyed.value("SELECT count(*) FROM work WHERE qty + id > 0 AND id % 3 = 0") == 1667
    assert ids(keyed) == ids(keyed, "seen") == list(range(5000))


def test_trigger_of_one_partition_sees_the_rows_before_its_own(db):
    db.table(COLUMNS, header="true")
    db.run(f"""CREATE TABLE work ({COLUMNS}) PARTITION BY LIST (id);
               CREATE TABLE rest PARTITION OF work DEFAULT;
               CREATE TABLE zero PARTITION OF work FOR VALUES IN (0)""")
    add_trigger(db, "BEFORE INSERT", "NEW.qty := (SELECT count(*) FROM work); RETURN NEW", "zero")
    publish(db, "a.csv", 1, 2, 0, 3)
    assert (load(db), db.rows("TABLE zero")) == ({"a.csv": 4}, [(0, 2)])
    assert "partition constraint" in load_error(db, "'t', 'zero', on_duplicate => 'load'").message_primary


def test_transition_table_has_all_rows(keyed):
    keyed.run("CREATE TABLE seen (id integer)")
    each = "REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT"
    add_trigger(keyed, "AFTER INSERT", "INSERT INTO seen SELECT id FROM new_rows; RETURN NULL", each=each)
    publish(keyed, "a.csv", 1, 2, 3)
    assert (load(keyed), ids(keyed, "seen")) == ({"a.csv": 3}, [1, 2, 3])


def test_every_error_names_the_file(keyed):
    publish(keyed, "a.csv", 1)
    file = publish(keyed, "b.csv", 2, 1, 3)
    assert f'"{file}", line 3' in load_error(keyed).context
    keyed.run("CREATE TABLE parent (id integer PRIMARY KEY); INSERT INTO parent VALUES (1)")
    keyed.run("ALTER TABLE work ADD FOREIGN KEY (id) REFERENCES parent")
    publish(keyed, "b.csv", 2)
    publish(keyed, "c.csv")
    assert file in load_error(keyed).context and file in load(keyed, "'t', 'work', true")["b.csv"]


@pytest.mark.parametrize("rescue, fate", [("", "left out"), (", _rescued_data jsonb", "in _rescued_data")])
def test_new_columns_are_reported(db, rescue, fate):
    prepare(db, COLUMNS + rescue, COLUMNS + rescue)
    publish(db, "a.csv", 1)
    for number in (2, 3):
        db.write(f"b{number}.csv", f"id,Paid,qty\n{number},yes,1\n")
    db.write("c.csv", "")
    files = db.rows("SELECT extra_columns, duration > '0' FROM csv_spark_load('t', 'work')")
    assert files == [([], True), (["Paid"], True), (["Paid"], True), ([], True)]
    (warning,) = db.notices
    assert '"Paid"' in warning and "b2.csv" in warning and fate in warning
    if rescue:
        assert db.value("SELECT _rescued_data FROM work WHERE id = 3") == {"Paid": "yes"}


def test_empty_inbox_is_no_error_but_a_missing_one_is(db):
    prepare(db)
    for path in ("*.csv", "day=*/*.csv", "{a,b}*"):
        db.table(COLUMNS, db.folder / path)
        assert load(db) == {}
    for path in ("gone", "gone/*.csv"):
        db.table(COLUMNS, db.folder / path)
        assert load_error(db).sqlstate == "58P01"


def test_generated_column_can_be_the_partition_key(db):
    day = "day integer GENERATED ALWAYS AS (left(_file_name, 2)::integer) STORED"
    db.table(f"id integer, _file_name text, {day}")
    db.run("""CREATE TABLE work (id integer, day smallint) PARTITION BY LIST (day);
              CREATE TABLE fourth PARTITION OF work FOR VALUES IN (4);
              CREATE TABLE rest PARTITION OF work DEFAULT""")
    db.write("04.csv", "id\n1\n")
    db.write("05.csv", "id\n2\n")
    load(db)
    assert (db.rows("TABLE fourth"), db.rows("TABLE rest")) == ([(1, 4)], [(2, 5)])


def test_only_complete_files_load(db):
    prepare(db, footer="^TOTAL,([0-9]+)$")
    db.run(REJECTS)
    db.write("a.csv", "id,qty\n1,1\nx,1\nTOTAL,2\n")
    db.write("b.csv", "id,qty\n2,1\ny,1\nTOTAL,3\n")
    db.write("c.csv", "id,qty\n3,1\n")
    files = load(db, f"{REJECTING}, skip_bad => true")
    assert "number of records" in files["b.csv"] and "footer" in files["c.csv"]
    assert (ids(db), rejected(db)) == ([1], [(3, "id", "x,1")])


@pytest.mark.parametrize("call", ["csv_spark_load('t', 'work', true)", "csv_spark_check('t')"])
def test_progress(db, call):
    db.run("""CREATE FUNCTION look(integer) RETURNS boolean LANGUAGE plpgsql AS $$BEGIN
                IF $1 = 4000 THEN RAISE NOTICE '%', (
                  SELECT (relid::regclass, bytes_total, tuples_processed > 0)
                  FROM pg_stat_progress_copy WHERE pid = pg_backend_pid()); END IF; RETURN true; END$$""")
    prepare(db, source="id integer CHECK (look(id)), qty integer")
    publish(db, "a.csv", *range(5000))
    db.run(f"SELECT FROM {call}")
    assert db.notices[0].startswith(f"(t,{(db.folder / 'a.csv').stat().st_size},t)")
    assert db.rows("SELECT FROM pg_stat_progress_copy WHERE pid = pg_backend_pid()") == []
