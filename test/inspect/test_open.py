"""csv_spark_open, and the hints of all functions that take options."""

import gzip
import json
import re

import pytest

from support.cluster import literal


def open_(db, path, options=None, more=""):
    return db.value(f"SELECT csv_spark_open(%s, %s{more})::text", [str(path), json.dumps(options or {})])


def columns(db, table):
    return db.rows(
        "SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute"
        " WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum",
        [table],
    )


def test_needs_nothing_but_the_extension(db, new_database):
    fresh = new_database()
    fresh.run("DROP SERVER csv")
    assert open_(fresh, db.write("orders.csv", "Order ID,Day\n1,2025-03-04\n")) == "orders"
    assert columns(fresh, "orders") == [("order_id", "integer"), ("day", "date")]
    assert fresh.rows("SELECT order_id FROM orders") == [(1,)]
    assert new_database(restore=fresh).value("SELECT count(*) FROM pg_foreign_table") == 0


@pytest.mark.parametrize(
    "file, path, name",
    [
        ("Sales 2025.csv.gz", "Sales 2025.csv.gz", "sales_2025"),
        ("visits/part-0.csv", "visits", "visits"),
        ("v1.2/part-0.csv", "v1.2/", "v1_2"),
        ("visits/part-0.csv", "visits/*.csv", "visits"),
        ("sales_eu.csv", "sales_*.csv", "sales"),
        ("order.csv", "order.csv", "order_"),
        ("date.csv", "date.csv", "date_"),
        ("x'); DROP TABLE y; --.csv", "x'); DROP TABLE y; --.csv", "x_drop_table_y"),
        ("n" * 80 + ".csv", "n" * 80 + ".csv", "n" * 63),
    ],
)
def test_names(db, file, path, name):
    db.write(file, gzip.compress(b"a\n1\n") if file.endswith(".gz") else "a\n1\n")
    assert open_(db, f"{db.folder}/{path}") == name
    assert db.rows(f"SELECT * FROM {name}") == [(1,)]


def test_a_given_name_and_options_stay_text(db):
    name = 'My "table"; --'
    file = db.write("t.csv", "a\n1\n'); --\\\n")
    table = open_(db, file, {"nullValue": "'); --\\"}, f", name => {literal(name)}")
    assert table == '"My ""table""; --"'
    assert db.rows(f"SELECT * FROM {table}") == [(1,), (None,)]
    db.run(f"ALTER FOREIGN TABLE {table} OPTIONS (DROP nullValue)")


def test_bad_arguments(db):
    file = str(db.write("t.csv", "a\n1\n"))
    assert db.error("SELECT csv_spark_open(%s, name => '')", [file]).sqlstate == "42602"
    error = db.error("SELECT csv_spark_open(%s, %s)", [file, json.dumps({"Path": file})])
    assert error.message_primary == 'option "path" cannot be given to a function'


def test_opening_again_replaces(db):
    open_(db, db.write("t.csv", "a\n1\n"))
    open_(db, db.write("t.csv", "a,b\n1,2\n"), {"inferSchema": False})
    assert db.rows() == [("1", "2")]
    assert db.notices == []
    assert db.error("SELECT csv_spark_open('/nowhere/t.csv')").sqlstate == "58P01"
    assert db.rows() == [("1", "2")]


def test_other_tables_are_never_replaced(db):
    file = db.write("t.csv", "a\n1\n")
    db.run("CREATE TABLE t AS SELECT 7; CREATE TEMP TABLE mine AS SELECT 8")
    open_(db, file)
    assert "hides test.t" in db.notices[0]
    assert db.error("SELECT csv_spark_open(%s, name => 'mine')", [str(file)]).sqlstate == "42P07"
    assert db.rows("TABLE test.t UNION ALL TABLE mine") == [(7,), (8,)]


def test_read_only_transaction_is_sent_to_csv_spark_read(db):
    db.run("SET default_transaction_read_only = on")
    error = db.error("SELECT csv_spark_open('/nowhere')")
    assert error.sqlstate == "25006" and "csv_spark_read" in error.message_hint


def test_hint_repeats_the_call(db):
    file = db.write("it's.csv", b"a;b\n1;caf\xe9\n2\n")
    hint = db.error("SELECT csv_spark_open(%s, '{\"sep\": \";\"}', 'csv', 't')", [str(file)]).message_hint
    db.run(re.search(r"SELECT csv_spark_open\(.*?'t'\);", hint)[0])
    db.run(re.search(r"SELECT csv_spark_open\(.*?'t'\);", db.error().message_hint)[0])
    assert db.rows() == [(1, "café")]
    assert db.value("SELECT foreign_server_name::text FROM information_schema.foreign_tables") == "csv"


@pytest.mark.parametrize(
    "query, expected",
    [
        ("SELECT name FROM csv_spark_schema({path}, '{{\"header\": true}}')", "a"),
        ("SELECT a FROM csv_spark_read({path}) AS t(a text)", "café"),
        ("SELECT a FROM csv_spark_read(NULL::r, {path}, '{{\"charset\": \"UTF-8\"}}')", "café"),
        ("SELECT a FROM pg_read_binary_file({path}) content, csv_spark_parse(NULL::r, content)", "café"),
    ],
)
def test_other_functions_hints_repeat_their_calls(db, query, expected):
    db.run("CREATE TYPE r AS (a text)")
    query = query.format(path=literal(str(db.write("t.csv", b"a\ncaf\xe9\n"))))
    call = re.compile(r"csv_spark_\w+\(.*?\)")
    better = call.search(db.error(query).message_hint)[0]
    assert db.value(call.sub(lambda _: better, query)) == expected


def test_failed_create_names_the_option(db):
    file = db.write("t.csv", b"a\ncaf\xe9\n")
    hint = db.error(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{file}')").message_hint
    assert hint.startswith("Use the option encoding 'windows-1252'")


@pytest.mark.parametrize(
    "option, means",
    [
        ("badRecordsPath", "csv_spark_rejects"),
        ("mergeSchema", "csv_spark_evolve"),
        ("rescuedDataColumn", "_rescued_data"),
    ],
)
def test_spark_options_point_to_what_does_their_job(db, option, means):
    assert means in db.error(f"ALTER SERVER csv OPTIONS (ADD {option} 'x')").message_hint


@pytest.mark.parametrize(
    "query",
    [
        "SELECT csv_spark_open({})",
        "SELECT * FROM csv_spark_schema({})",
        "SELECT * FROM csv_spark_files({})",
        "SELECT * FROM csv_spark_lines({})",
        "SELECT * FROM csv_spark_read({}) AS t(a int)",
        "SELECT * FROM csv_spark_read(NULL::r, {})",
        "SELECT count(*) FROM csv_spark_read(NULL::r, {}) a JOIN generate_series(1, 2) n ON a = n",
        "SELECT * FROM csv_spark_read(NULL::r, {}) WITH ORDINALITY",
        "SELECT csv_spark_read(NULL::r, {})",
    ],
)
def test_each_function_needs_the_right_to_the_path(db, clerk, query):
    inside, outside = db.write("in/t.csv", "a\n1\n"), db.write("out/t.csv", "a\n1\n")
    db.run(f"CREATE SERVER landing FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (roots '{inside.parent}')")
    db.run("CREATE TYPE r AS (a int); SET ROLE clerk")
    try:
        error = db.error(query.format(f"'{inside}'"))
        assert error.sqlstate == "42501" and "server =>" in error.message_hint
        assert db.error(query.format(f"'{inside}', server => 'landing'")).sqlstate == "42501"
        db.run("RESET ROLE; GRANT USAGE ON FOREIGN SERVER landing TO clerk; SET ROLE clerk")
        assert db.rows(query.format(f"'{inside}', server => 'landing'"))
        for path in (outside, inside.parent / "../out/t.csv", db.folder / "absent"):
            assert db.error(query.format(f"'{path}', server => 'landing'")).sqlstate == "42501"
        db.run("RESET ROLE; GRANT pg_read_server_files TO clerk; SET ROLE clerk")
        assert db.rows(query.format(f"'{outside}'"))
    finally:
        db.run("RESET ROLE; DROP SERVER landing CASCADE")


def test_a_view_lends_no_right_and_a_plan_shows_no_size(db, clerk):
    file = db.write("t.csv", "a\n" + "1\n" * 12344)
    db.run(f"CREATE VIEW v AS SELECT DISTINCT a FROM csv_spark_read('{file}') AS t(a int)")
    assert "Estimated Bytes: 24690" in db.plan("TABLE v", "COSTS")
    db.run("GRANT SELECT ON v TO clerk; SET ROLE clerk")
    assert db.error("TABLE v").sqlstate == "42501"
    blind = db.plan("TABLE v", "COSTS")
    file.unlink()
    assert blind == db.plan("TABLE v", "COSTS")


@pytest.mark.parametrize("name", ["it's \"x\"; --.csv", "$$ %s é.csv"])
def test_paths_in_hints_stay_text(db, name):
    file = literal(str(db.write(name, b"a\ncaf\xe9\n")))
    hint = db.error(f"SELECT * FROM csv_spark_read({file}) AS t(a text)").message_hint
    call = re.search(r"csv_spark_read\(.*?}'\)", hint)[0]
    assert db.rows(f"SELECT * FROM {call} AS t(a text)") == [("café",)]
