"""Numbers, booleans and markers as people save them."""

import pytest

from support.database import report
from support.values import MALFORMED, check_spellings, error_for, read_column

NUMBER_TYPES = ["integer", "double precision", "numeric"]


@pytest.mark.parametrize("kind", NUMBER_TYPES)
def test_signs_spaces_and_grouping(db, kind):
    check_spellings(db, kind, {
        "+5": "5", "\u22125": "-5", " 5\t": "5", "\u00a05\u202f": "5", "007": "7", "\uff14\uff12": "42",
        "1,234,567": "1234567", "1 234": "1234", "1\u00a0234": "1234", "1\u202f234": "1234",
        "1'234": "1234", "1\u2019234": "1234", "12,34,567": "1234567", "-1,000": "-1000", "  ": None,
    })


@pytest.mark.parametrize("kind", NUMBER_TYPES)
def test_what_has_no_one_reading_is_malformed(db, kind):
    texts = ["12 34", "1234 567", "0 123", "1 234'567", "1,23,4", "1,234,", "5,", ",", ".", "-", "+-5",
             "- 5", "5%", "1_000", "0x10", "12f", "1e", "e5", "1 000e3"]
    check_spellings(db, kind, dict.fromkeys(texts, MALFORMED))


def test_full_width_forms(db):
    check_spellings(db, "numeric", {"４１．９０": "41.90", "－１，２３４": "-1234", "１２円": MALFORMED})


def test_money_takes_the_servers_own_symbol(db):
    values = {"$1,234.50": "$1,234.50", "-$2": "-$2.00", "$-2": "-$2.00", "3 $": "$3.00", "4": "$4.00"}
    check_spellings(db, "money", {**values, **dict.fromkeys(["€5", "$", "-$", "-$-5", "$5$"], MALFORMED)})


def test_a_percent_sign_leads_to_a_way_out(db):
    assert "to_number" in error_for(db, "numeric", "5%").message_hint


def test_integers_take_only_a_fraction_of_zeros(db):
    check_spellings(db, "bigint", {
        "12.0": "12", "-3.00": "-3", "5.": "5", "1,234.00": "1234", "0.0": "0",
        "12.5": MALFORMED, "0.01": MALFORMED, "4.1E+12": MALFORMED, "1e3": MALFORMED, "12,5": MALFORMED,
    })


@pytest.mark.parametrize(
    "kind, texts, values",
    [
        ("numeric", ["1,250", "7.5"], ["1250", "7.5"]),
        ("numeric", ["1,250", "7,5"], ["1.250", "7.5"]),
        ("numeric", ["1,250", "0,250"], ["1.250", "0.250"]),
        ("numeric", ["1,250", "1234,567"], ["1.250", "1234.567"]),
        ("numeric", ["1,250", "1,250,000"], ["1250", "1250000"]),
        ("numeric", ["1.234,5", "1.250"], ["1234.5", "1250"]),
        ("numeric", ["1.250", "2.375"], ["1.250", "2.375"]),
        ("numeric", ["1 234,5", "n/a"], ["1234.5", MALFORMED]),
        ("real", ["2,5", "1,5e3"], ["2.5", "1500"]),
        ("money", ["2,5"], ["$2.50"]),
        ("integer", ["1,000", "1,234"], ["1000", "1234"]),
        ("integer", ["1.000", "1.234.567"], ["1000", "1234567"]),
        ("integer", ["1.234"], [MALFORMED]),
    ],
)
def test_the_column_shows_its_decimal_mark(db, kind, texts, values):
    assert read_column(db, kind, texts) == values


@pytest.mark.parametrize(
    "kind, texts",
    [("numeric", ["1,250"]), ("integer", ["1,000"]), ("real", ["1.5", "2,5"]), ("real", ["2,5", "1.5"])],
)
def test_an_unsettled_or_contradicted_mark_fails_in_every_mode(db, kind, texts):
    assert "locale" in error_for(db, kind, *texts, mode="DROPMALFORMED").message_hint


def test_a_point_needs_evidence_beside_millions_that_points_group(db):
    db.write("a.csv", "other,v\n1.699.245,25.232\n")
    db.table("v numeric", header="true")
    assert "locale" in db.error().message_hint
    db.write("a.csv", "other,v\n10.100.200.100,25.232\n555.123.456,1.000\n")
    assert db.rows("SELECT v::text FROM t") == [("25.232",), ("1.000",)]


def test_a_point_needs_evidence_between_semicolons(db):
    db.write("a.csv", "n;v\n1;1.250\n")
    db.table("n integer, v numeric")
    assert "locale" in db.error().message_hint


@pytest.mark.parametrize("kind", ["double precision", "numeric"])
@pytest.mark.parametrize(
    "locale, values",
    [
        ("de-DE", {"1.250": "1250", "1,25": "1.25", "12.34": MALFORMED, "1,234.5": MALFORMED}),
        ("en-US", {"1,250": "1250", "1.25": "1.25", "1,5": MALFORMED}),
        ("fr-FR", {"1 234,5": "1234.5", "1\u202f234,5": "1234.5", "1.5": MALFORMED, "1.234": MALFORMED}),
        ("de-CH", {"1'234.5": "1234.5", "1,234": MALFORMED}),
        ("en-IN", {"1,23,456.5": "123456.5"}),
        ("ar-EG", {"\u0661\u066c\u0662\u0663\u0664\u066b\u0665": "1234.5"}),
    ],
)
def test_locale_names_the_marks(db, kind, locale, values):
    check_spellings(db, kind, values, locale=locale)


@pytest.mark.parametrize("kind", ["real", "numeric"])
def test_words_for_what_is_not_finite(db, kind):
    values = {"nan": "NaN", "-INF": "-Infinity", "+Infinity": "Infinity", "-999": "NaN", " up ": "Infinity"}
    check_spellings(db, kind, values, nanValue="-999", positiveInf="up")


def test_booleans(db):
    check_spellings(db, "boolean", {
        **dict.fromkeys(["true", "TRUE", "t", "Y", "Yes", "on", "1", " y "], "t"),
        **dict.fromkeys(["false", "False", "F", "n", "NO", "Off", "0"], "f"),
        **dict.fromkeys(["2", "-1", "tr", "o", "truer", "fals", "\x11"], MALFORMED),
    })


@pytest.mark.parametrize("kind, marker", [("integer", "-1"), ("boolean", "N"), ("date", "1900-01-01"),
                                          ("numeric(4,1)", "9.9"), ("jsonb", "null"), ("uuid", "NA")])
def test_null_markers_beat_values(db, kind, marker):
    values = dict.fromkeys([marker, f" {marker} ", "?", "", None])
    check_spellings(db, kind, values, nullValues=f'{{"{marker}",?}}')


def test_markers_in_text_are_matched_as_typed(db):
    check_spellings(db, "text", {"NA": None, " NA": " NA", "na": "na", "": "", None: None}, nullValue="NA")
    check_spellings(db, "char(2)", {"": "  ", " a": " a"})


def test_empty_value_is_converted(db):
    check_spellings(db, "integer", {"": "0", None: None}, emptyValue="0")


@pytest.mark.parametrize(
    "kind, text, sqlstate, cause",
    [
        ("numeric", "5 EUR", "22P02", "currency"),
        ("real", "5%", "22P02", "percent sign"),
        ("numeric", "1,23,4", "22P02", "grouped"),
        ("integer", "1.5", "22P02", "fraction"),
        ("bigint", "4.1E+12", "22P02", "exponent"),
        ("smallint", "40000", "22003", "out of range for type smallint"),
        ("numeric(3,1)", "99.95", "22003", "numeric(3,1)"),
        ("real", "1e39", "22003", "out of range"),
        ("varchar(2)", "abc", "22001", "too long"),
        ("char(2)", "abc", "22001", "too long"),
        ("inet", "here", "22P02", "not a valid inet"),
        ("time", "10:00+02", "22007", "would drop"),
    ],
)
def test_errors_name_the_cause(db, kind, text, sqlstate, cause):
    error = error_for(db, kind, text)
    assert error.sqlstate == sqlstate and cause in report(error)


@pytest.mark.parametrize("kind", ["integer", "date", "uuid"])
@pytest.mark.parametrize("marker", ["NA", "NULL", "\\N", "#N/A"])
def test_the_hint_for_a_marker_adds_it_to_those_in_force(db, kind, marker):
    db.follow_hint(error_for(db, kind, "a, b", marker, nullValues='{"a, b"}'))
    assert db.rows("SELECT v FROM t") == [(None,), (None,)]
