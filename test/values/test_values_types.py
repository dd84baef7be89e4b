"""Domains, types that their input functions read, and databases that are not in UTF8."""

import pytest

from support.cluster import SETUP
from support.database import Database, report
from support.plans import use_parallel_plans
from support.values import MALFORMED, check_spellings, error_for, write_column


@pytest.mark.parametrize(
    "kind, values",
    [
        ("mood", {"calm": "calm", " calm ": "calm", "Calm": MALFORMED, "": None}),
        ("mood[]", {"{calm}": "{calm}", "{cross}": MALFORMED}),
        ("integer[]", {"{1,2}": "{1,2}", "{1,x}": MALFORMED, "1": MALFORMED}),
        ("varchar(2)[]", {"{ab}": "{ab}", "{abc}": MALFORMED}),
        ("jsonb", {'{"a":1}': '{"a": 1}', "{": MALFORMED}),
        ("int4range", {"[1,3]": "[1,4)", "[3,1]": MALFORMED}),
        ("interval(0)", {"1.6 s": "00:00:02", "soon": MALFORMED}),
        ("bit(2)", {"10": "10", "101": MALFORMED}),
        ("time", {"9:30 PM": "21:30:00", "0930": "09:30:00", "now": MALFORMED, "09:30Z": MALFORMED,
                  "2025-03-04 09:30": MALFORMED}),
        ("timetz", {"09:30-03:30": "09:30:00-03:30", "now": MALFORMED, "2025-03-04 09:30+02": MALFORMED}),
    ],
)
def test_the_modes_cover_input_functions(db, kind, values):
    db.run("CREATE TYPE mood AS ENUM ('calm')")
    check_spellings(db, kind, values)


def test_refusals_start_no_subtransaction_in_a_parallel_plan(db):
    write_column(db, ["{1}", "x"] * 2000)
    db.table("n integer, v integer[]", header="false", mode="DROPMALFORMED")
    db.run("CREATE TABLE many AS SELECT generate_series(1, 1000) AS i")
    use_parallel_plans(db)
    sql = "SELECT (SELECT count(*) FROM many), count(v) FROM t"
    assert "Gather" in db.plan(sql)
    assert db.rows(sql) == [(1000, 2000)]


def test_a_domain_is_read_as_its_base_type_and_checked(db):
    db.run("CREATE DOMAIN price AS numeric(6,2) CHECK (VALUE > 0)")
    db.run("CREATE DOMAIN cheap AS price CHECK (VALUE < 2000)")
    values = {"1,234.567": "1234.57", "0.001": MALFORMED, "2000": MALFORMED, "x": MALFORMED, None: None}
    check_spellings(db, "cheap", values)
    error = error_for(db, "cheap", "-1")
    assert error.sqlstate == "23514" and "price_check" in report(error)


@pytest.mark.parametrize("constraint", ["NOT NULL", "CHECK (VALUE IS NOT NULL)"])
def test_a_domain_is_checked_for_nulls(db, constraint):
    db.run(f"CREATE DOMAIN code AS text {constraint}")
    assert error_for(db, "code", "a", None).sqlstate in ("23502", "23514")
    assert error_for(db, "code", "a", None, mode="PERMISSIVE").sqlstate in ("23502", "23514")
    db.table("n integer, v code", header="false", mode="DROPMALFORMED")
    assert db.rows() == [(0, "a")]


def test_an_error_inside_a_check_fails_the_query_and_gives_its_place(db):
    db.run("CREATE DOMAIN divisor AS integer CHECK (12 / VALUE > 0)")
    error = error_for(db, "divisor", "3", "0", mode="DROPMALFORMED")
    assert error.sqlstate == "22012" and "line 2" in report(error)


def test_a_cancel_is_not_taken_for_a_bad_value(db):
    db.run("CREATE DOMAIN slow AS integer CHECK (pg_sleep(VALUE) IS NOT NULL)")
    write_column(db, ["{60}"])
    db.table("n integer, v slow[]", header="false", mode="DROPMALFORMED")
    db.run("SET statement_timeout = '200ms'")
    assert db.error().sqlstate == "57014"


@pytest.fixture
def encoded_db(db, encoding):
    db.run(f"CREATE DATABASE values_encoded ENCODING '{encoding}' TEMPLATE template0")
    other = Database(db.cluster, db.folder, database="values_encoded")
    other.run(SETUP)
    yield other
    other.connection.close()
    db.run("DROP DATABASE values_encoded WITH (FORCE)")


@pytest.mark.parametrize("encoding", ["LATIN1"])
def test_text_is_converted_to_the_servers_encoding(encoded_db):
    check_spellings(encoded_db, "varchar(4)", {"café": "café", "cafés": MALFORMED, "語": MALFORMED})
    check_spellings(encoded_db, "jsonb", {'"é"': '"é"', '"語"': MALFORMED})
    check_spellings(encoded_db, "bytea", {"語": "\\xe8aa9e"})
    check_spellings(encoded_db, "integer", {"\u22121\u202f000": "-1000"})
    error = error_for(encoded_db, "text", "é語")
    assert error.sqlstate == "22P05" and "LATIN1" in report(error) and "é?" in report(error)


@pytest.mark.parametrize("encoding", ["SQL_ASCII"])
def test_sql_ascii_keeps_the_bytes(encoded_db):
    check_spellings(encoded_db, "varchar(3)", {"語": "語", "語a": MALFORMED})
