"""Options are documented, and keep their secrets. sql/options.sql has the ordinary checks."""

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


@pytest.fixture
def server(db):
    """Gives the server `other` these options."""
    db.run("CREATE SERVER other FOREIGN DATA WRAPPER csv_spark_fdw")
    yield lambda **options: db.run(f"ALTER SERVER other OPTIONS ({option_list(options)})")
    db.run("RESET ROLE; DROP SERVER other CASCADE")


def test_name_like_no_other_lists_the_options(db):
    create = "CREATE FOREIGN TABLE t (a date) SERVER csv OPTIONS (path '/absent/a.csv', zzzzzzzzzzzz '1')"
    assert "pathGlobFilter" in report(db.error(create))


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
