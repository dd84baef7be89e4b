"""Options are checked at DDL time, inherited from the server, and documented."""

import re
from pathlib import Path

import pytest

from support.database import option_list, report

ROOT = Path(__file__).parents[2]
PLACES = {
    "SHARED": "s t",
    "ANYWHERE": "s t c",
    "ON_SERVER": "s",
    "ON_TABLE": "t",
    "ON_COLUMN": "c",
    "ON_MAPPING": "m",
}
C_TEXT = r'NULL|"(?:[^"\\]|\\.)*"'
DEFAULTS = rf"(?:, ({C_TEXT}),\s+({C_TEXT}))?"
ROW = re.compile(r'\{"(\w+)", (\w+), TYPE_\w+(?:, \w+\([\w.]+\))?' + DEFAULTS + r"([^}]*)\}")


def options_in_source():
    def default(text):
        return None if text in ("", "NULL", '""') else re.sub(r"\\(.)", r"\1", text[1:-1])

    source = (ROOT / "src/options/option_table.c").read_text()
    rows = ROW.findall(source)
    assert len(rows) == source.count(", TYPE_")
    return {
        (name, *re.findall(r'alias = "(\w+)"', rest)): (PLACES[places], default(safe), default(spark))
        for name, places, safe, spark, rest in rows
    }


def options_in_reference():
    """A default in backticks is a value; any other is a description of what being unset means."""

    def default(text):
        return text[1:-1] if re.fullmatch(r"`.*`", text) else None

    rows = re.findall(r"(?m)^\| (`.*?) \| (.*?) \| (.*?) \| (.*?) \|", (ROOT / "docs/options.md").read_text())
    return {
        tuple(re.findall(r"\w+", names)): (places, default(safe), default(spark))
        for names, places, safe, spark in rows
    }


def test_reference_matches_the_option_table():
    assert options_in_reference() == options_in_source()


def create_table(options, column_options=None, server="csv"):
    column = f"OPTIONS ({option_list(column_options)})" if column_options else ""
    pairs = option_list({"path": "/absent/a.csv", **options})
    return f"CREATE FOREIGN TABLE t (a date {column}) SERVER {server} OPTIONS ({pairs})"


@pytest.fixture
def server(db):
    """Gives the server `other` these options."""
    db.run("CREATE SERVER other FOREIGN DATA WRAPPER csv_spark_fdw")
    yield lambda **options: db.run(f"ALTER SERVER other OPTIONS ({option_list(options)})")
    db.run("RESET ROLE; DROP SERVER other CASCADE")


@pytest.mark.parametrize(
    "options, words",
    [
        ({"heder": "true"}, 'meant the option "header"'),
        ({"infer_schema": "true"}, 'meant the option "inferSchema"'),
        ({"delimeter": ";"}, 'meant the option "sep"'),
        ({"filename": "/a.csv"}, 'meant the option "path"'),
        ({"format": "csv"}, "always CSV"),
        ({"zzzzzzzzzzzz": "1"}, "pathGlobFilter"),
        ({"roots": "/"}, "Set it on a server"),
        ({"position": "1"}, "Set it on a column"),
        ({"inferschema": "true", "inferSchema": "true"}, "more than once"),
        ({"mode": "FAILFST"}, "meant 'FAILFAST'"),
        ({"mode": "drop"}, "meant 'DROPMALFORMED'"),
        ({"header": "ture"}, "meant 'true'"),
        ({"defaults": "sprak"}, "meant 'spark'"),
        ({"compression": "gz"}, "meant 'gzip'"),
        ({"skipRows": "-1"}, "whole number"),
        ({"maxColumns": "99999999999"}, "whole number"),
        ({"maxRecordSize": "2GB"}, "512MB"),
        ({"samplingRatio": "NaN"}, "fraction"),
        ({"minFileAge": "soon"}, "minFileAge"),
        ({"minFileAge": "-1 hour"}, "not negative"),
        ({"shard": "0/4"}, "from 1"),
        ({"shard": "5/4"}, "from 1"),
        ({"shard": "2"}, "2/4"),
        ({"nullValues": "NA,N/A"}, "array"),
        ({"nullValues": r"{NA,\N}"}, "twice"),
        ({"sep": "\\"}, "backslash"),
        ({"sep": "'", "quote": "'"}, "must not contain"),
        ({"sep": "\n"}, "line ending"),
        ({"escape": "\\\\"}, "written once"),
        ({"encoding": "no-such"}, "no-such"),
        ({"locale": "de_DE"}, "de-DE"),
        ({"locale": "german"}, "de-DE"),
        ({"timeZone": "Mars/Olympus"}, "timeZone"),
        ({"timeZone": "XYZ+3"}, "timeZone"),
        ({"timeZone": "BST"}, "several zones"),
        ({"path": "a.csv"}, "absolute"),
        ({"modifiedAfter": "yesterday"}, "modifiedAfter"),
    ],
)
def test_refused_on_a_table(db, options, words):
    assert words in report(db.error(create_table(options)))


def test_path_is_required(db):
    assert '"path" is required' in report(db.error("CREATE FOREIGN TABLE t (a text) SERVER csv"))


@pytest.mark.parametrize("name", ["path", "sep", "roots", "endpoint", "password"])
def test_a_column_cannot_redirect_a_read(db, name):
    assert "cannot be set on a column" in report(db.error(create_table({}, {name: "/x"})))


def test_a_mapping_holds_only_credentials(db, server):
    mapping = "CREATE USER MAPPING FOR PUBLIC SERVER other OPTIONS "
    assert "Set it on a server" in report(db.error(mapping + "(endpoint 'http://127.0.0.1:1')"))
    db.run(mapping + "(accessKey 'id', secretKey 'secret')")


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER SERVER other OPTIONS (secretKey 'hunter2')",
        "ALTER SERVER other OPTIONS (endpoint 'http://me:hunter2@127.0.0.1:1')",
        "ALTER SERVER other OPTIONS (proxy 'me:hunter2@127.0.0.1:1')",
        r"CREATE USER MAPPING FOR PUBLIC SERVER other OPTIONS (bearerToken E'hunter2\r\nX-Other: 1')",
    ],
)
def test_misplaced_secret_is_refused_and_not_shown(db, server, statement):
    assert "hunter2" not in report(db.error(statement))


@pytest.mark.parametrize(
    "option", ["roots '/'", "endpoint 'http://127.0.0.1:1'", "\"CAFILE\" '/a'", "proxy 'http://127.0.0.1:1'"]
)
def test_only_a_reader_of_server_files_sets_where_reads_go(db, clerk, server, option):
    db.run("ALTER SERVER other OWNER TO clerk; SET ROLE clerk")
    server(header="true", region="eu-west-1")
    assert db.error(f"ALTER SERVER other OPTIONS ({option})").sqlstate == "42501"
    db.run("RESET ROLE; GRANT pg_read_server_files TO clerk; SET ROLE clerk")
    db.run(f"ALTER SERVER other OPTIONS ({option})")


def test_table_overrides_server_and_column_overrides_table(db, server):
    db.write("a.csv", "S|T|C|S;x\n")
    server(sep=";", nullValue="S", header="false")
    db.table("a text, b text", server="other")
    assert db.rows() == [("S|T|C|S", "x")]
    columns = "a text, b text, c text OPTIONS (nullValue 'C'), d text"
    db.table(columns, server="other", delimiter="|")
    assert db.rows() == [(None, "T", None, "S;x")]
    db.table(columns, server="other", delimiter="|", nullValue="T")
    assert db.rows() == [("S", None, None, "S;x")]


def test_what_is_valid_only_with_the_servers_options_is_accepted(db, server):
    server(defaults="spark", quote="'", lineSep="!")
    db.run(create_table({"sep": '"\n', "timeZone": "BST"}, {"dateFormat": "yyyy-mm-dd"}, "other"))
    assert db.value("SELECT count(*) FROM pg_foreign_table WHERE ftrelid = 't'::regclass") == 1


def test_null_markers_are_taken_as_written(db):
    db.write("a.csv", "1,NULL\n2,null\n3,\\N\n4,N\n5,Null\n")
    db.table("n integer, v text", nullValues=r"{NULL, null, \\N}")
    assert db.rows("SELECT v FROM t") == [(None,), (None,), (None,), ("N",), ("Null",)]


def test_an_empty_null_value_makes_quoted_empty_text_null(db):
    db.write("a.csv", '1,""\n')
    db.table("n integer, v text", nullValue="")
    assert db.rows() == [(1, None)]


def test_separator_spelled_as_a_code_point(db):
    db.write("a.csv", "p\x01q\n")
    db.table("a text, b text", sep="\\u0001")
    assert db.rows() == [("p", "q")]


def test_marks_are_converted_from_the_databases_encoding(new_database):
    db = new_database("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    db.write("a.csv", "néant§4 août 2025\n")
    db.table("a text, b date", sep="§", nullValue="néant", dateFormat="d 'août' yyyy")
    assert db.rows("SELECT a, b::text FROM t") == [(None, "2025-01-04")]


@pytest.mark.parametrize("options", ['{"heder": true}', '{"mode": "x"}', '{"dateFormat": "yyyy-mm-dd"}'])
def test_schema_function_checks_its_options(db, options):
    file = db.write("a.csv", "1\n")
    error = db.error("SELECT * FROM csv_spark_schema(%s, %s)", [str(file), options])
    assert "invalid" in error.message_primary
