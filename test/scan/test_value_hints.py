"""The hint for a value, once pasted, reads that value and changes no other."""

import re

import pytest

from support.values import error_for

FIXES = [
    ("smallint", ["1", "40000"], None),
    ("integer", ["1", "3000000000"], None),
    ("integer", ["1", "1" + "0" * 20], None),
    ("integer", ["1", "2.5"], None),
    ("numeric(3,1)", ["1.5", "1234.56"], None),
    ("real", ["1.5", "1e+39"], None),
    ("varchar(2)", ["a", "abc"], None),
    ("date", ["2025-03-04", "2025-03-04 10:15"], ["2025-03-04 00:00:00", "2025-03-04 10:15:00"]),
    ("date", ["2025-03-04 10:15+02"], ["2025-03-04 08:15:00+00"]),
    ("timestamp", ["2025-03-04T10:15+02"], ["2025-03-04 08:15:00+00"]),
    ("date", ["4/15/91", "6/23/04"], ["1991-04-15", "2004-06-23"]),
    ("date", ["04/15/91", "6/3/04"], ["1991-04-15", "2004-06-03"]),
    ("date", ["4-Mar-85"], ["1985-03-04"]),
    ("timestamptz", ["1741082400"], ["2025-03-04 10:00:00+00"]),
    ("timestamptz", ["1741082400500"], ["2025-03-04 10:00:00.5+00"]),
    ("timestamp", ["202503041015"], ["2025-03-04 10:15:00"]),
    ("date", ["2024", "2025"], ["2024-01-01", "2025-01-01"]),
    ("date", ["45720"], ["2025-03-04"]),
    ("date", ["202503"], ["2025-03-01"]),
    ("time", ["2025-03-04 10:15:00"], None),
    ("time", ["2025-03-04 10:15+02"], ["2025-03-04 08:15:00+00"]),
    ("time", ["10:15:00+02"], None),
    ("date", ["2025-03-04", "0000-00-00"], ["2025-03-04", None]),
]


@pytest.mark.parametrize("kind, texts, values", FIXES, ids=[f"{case[0]} {case[1][-1]}" for case in FIXES])
def test_one_paste_reads_the_column(db, kind, texts, values):
    db.run("SET TimeZone = 'UTC'")
    error = error_for(db, kind, *texts)
    assert "mode" not in error.message_hint
    db.follow_hint(error)
    assert [value for (value,) in db.rows("SELECT v::text FROM t")] == (values or texts)


@pytest.mark.parametrize("text, is_guess", [("03/04/2025", True), ("25-03-04", True), ("2025-03", False)])
def test_a_guessed_order_is_called_one(db, text, is_guess):
    assert ("Check the order" in error_for(db, "date", text).message_hint) == is_guess


@pytest.mark.parametrize("year", ["2025", "25"])
@pytest.mark.parametrize("other, day", [("12/25/2025", "2025-03-04"), ("25/12/2025 10:00", "2025-04-03"),
                                        ("12/25/2025 10:00", "2025-03-04")])
def test_the_order_of_another_column_is_offered(db, year, other, day):
    db.write("a.csv", f"n,v,other\n1,03/04/{year},{other}\n")
    db.table("n integer, v date")
    db.follow_hint(db.error())
    assert db.value("SELECT v::text FROM t") == day


def test_an_overflow_gets_bigint(db):
    assert "TYPE bigint;" in error_for(db, "integer", "3000000000").message_hint


def test_one_paste_serves_all_columns_with_a_marker_but_spares_text(db):
    db.write("a.csv", "country,n,x,day\nNO,NA,1.5,2025-03-04\nNA,2,NA,NA\nSE,3,-,NA\n")
    db.table("country text, n integer, x numeric OPTIONS (nullValues '{-}'), day date")
    db.follow_hint(db.error("SELECT n FROM t"))
    rows = db.rows("SELECT country, n, x, day::text FROM t")
    assert rows == [("NO", None, 1.5, "2025-03-04"), ("NA", 2, None, None), ("SE", 3, None, None)]


def test_nan_stays_a_value_where_it_is_one(db):
    db.write("a.csv", "n,x\n1,1.5\nNaN,NaN\n")
    db.table("n integer, x real")
    db.follow_hint(db.error())
    assert db.rows("SELECT n, x::text FROM t") == [(1, "1.5"), (None, "NaN")]


@pytest.mark.parametrize(
    "sep, text, value", [(";", "1.250", 1250), (";", "1,250", 1.25), ("|", "1,250", 1250)]
)
def test_between_semicolons_the_decimal_comma_is_offered(db, sep, text, value):
    db.write("a.csv", f"n{sep}v\n1{sep}{text}\n")
    db.table("n integer, v numeric")
    db.follow_hint(db.error())
    assert db.value("SELECT v FROM t") == value


@pytest.mark.parametrize(
    "kind, texts",
    [("numeric", ["1.5", "2,5"]), ("date", ["25/12/2025", "12/25/2025"]), ("real", ["$1", "€2"])],
)
def test_no_statement_is_offered_for_values_that_contradict_each_other(db, kind, texts):
    assert not re.search("ALTER|DROPMALFORMED", error_for(db, kind, *texts).message_hint)


def test_a_domain_is_not_replaced(db):
    db.run("CREATE DOMAIN quantity AS smallint CHECK (VALUE > 0)")
    assert "TYPE" not in error_for(db, "quantity", "40000").message_hint
