"""Everyday dates and times: each has its one meaning, or is refused with the way out."""

import re

import pytest

from support.database import report
from support.values import MALFORMED, check_spellings, error_for, read_column, write_column


def all_give(spellings, value):
    return dict.fromkeys(re.split(r"(?:\n +)?\|", spellings), value)


def test_dates(db):
    spellings = """2025-03-04|2025/3/4|2025.03.04|20250304|2025-Mar-04|2025年3月4日|4 Mar 2025|04-MAR-2025
        |04MAR2025|4th of March, 2025|March 4, 2025|Mar. 4th 2025|04.03.2025|4. 3. 2025|Tue, 4 Mar 2025
        |Tuesday, March 4, 2025|Tues 2025-03-04|2025-03-04 00:00:00|2025-03-04T00:00:00.000Z
        |Mar  4 2025 12:00AM| 2025-03-04\u00a0"""
    check_spellings(db, "date", all_give(spellings, "2025-03-04"))


def test_what_is_no_date_is_malformed(db):
    spellings = """today|now|epoch|45720|2025|2025-03|2025-02-29|2025-13-01|0000-01-01|2025-03/04|2025-03-04x
        |31/02/2025|12.25.2025|Wed, 4 Mar 2025|Ju 4 2025|4 Mar|2025-03-04 10:15|2025-03-04 24:00:00|10:15
        |2025-03-04T00:00:00+02:00|2025-03-04 00:00:00.001|04032025|1.2.3|9999999-01-01|-"""
    check_spellings(db, "date", all_give(spellings, MALFORMED))


def test_timestamps(db):
    spellings = """2025-03-04T22:15Z|2025-03-04 22:15:00,0|20250304T221500Z|20250304221500
        |2025-03-04t22:15:00z
        |4 Mar 2025 10:15 PM|March 4, 2025 at 10:15\u202fp.m.|2025-03-04 23:15:00+01|2025-03-05 03:45:00 +0530
        |Tue, 04 Mar 2025 22:15:00 GMT|Tue Mar  4 17:15:00 EST 2025|04/Mar/2025:22:15:00 +0000
        |Tue Mar 04 2025 23:15:00 GMT+0100 (Central European Standard Time)|2025-03-04 23:15:00 +0100 CET
        |2025-03-04T23:15+01:00[Europe/Paris]|2025-03-04 23:15 europe/paris|2025-03-04 22:15 UTC+0"""
    check_spellings(db, "timestamptz", all_give(spellings, "2025-03-04 22:15:00+00"))


@pytest.mark.parametrize(
    "kind, endings",
    [
        ("timestamp", ["Z", "+00", "+02:00", " UTC", " Europe/Paris"]),
        ("timestamptz", [" IST", " CST", " BST", " GMT+2", " UTC-03:00", " XYZ3", "+19", "+02:60", " 13 PM"]),
    ],
)
def test_a_zone_is_never_dropped_or_guessed(db, kind, endings):
    check_spellings(db, kind, {"2025-03-04 10:15:00" + ending: MALFORMED for ending in endings})


def test_an_abbreviation_whose_offset_has_moved(db):
    values = {
        "2012-01-01 12:00 MSK": "2012-01-01 08:00:00+00",
        "2020-01-01 12:00 MSK": "2020-01-01 09:00:00+00",
    }
    check_spellings(db, "timestamptz", values)


def test_names_in_the_locale(db):
    spellings = {"4. März 2025": "2025-03-04", "Di., 4. MÄRZ 2025": "2025-03-04", "4 Oct 2025": "2025-10-04"}
    check_spellings(db, "date", spellings, locale="de-DE")
    check_spellings(db, "date", {"mar 4 de marzo de 2025": "2025-03-04"}, locale="es-ES")


@pytest.mark.parametrize("evidence, first", [("25/12/2025", "2025-04-03"), ("12-25-2025", "2025-03-04")])
def test_evidence_settles_the_order_however_late(db, evidence, first):
    db.run("SET DateStyle = 'ISO, YMD'")
    values = read_column(db, "date", ["03/04/2025"] * 20000 + ["31/02/2025", evidence])
    assert values == [first] * 20000 + [MALFORMED, "2025-12-25"]


def test_each_file_has_its_own_order(db):
    db.write("a.csv", "1,25/12/2025\n2,03/04/2025\n")
    db.write("b.csv", "3,12/25/2025\n4,03/04/2025\n")
    db.write("c.csv", "5,04/04/2025\n")
    db.table("n integer, v date")
    assert db.value("SELECT string_agg(to_char(v, 'MMDD'), ' ') FROM t") == "1225 0403 1225 0304 0404"
    db.write("c.csv", "5,04/04/2025\n6,03/04/2025\n")
    assert "c.csv" in report(db.error())


@pytest.mark.parametrize("texts", [["03/04/2025"], ["25/12/2025", "12/25/2025"], ["25/12/25"], ["4-Mar-25"]])
@pytest.mark.parametrize("mode", ["PERMISSIVE", "DROPMALFORMED"])
def test_two_readings_fail_in_every_mode(db, texts, mode):
    assert "dateFormat" in error_for(db, "date", *texts, mode=mode).message_hint


@pytest.mark.parametrize(
    "kind, text, options, value",
    [
        ("date", "03/04/2025", {}, "2025-04-03"),
        ("date", "3-4-2025", {}, "2025-04-03"),
        ("date", "12/25/25", {}, "2025-12-25"),
        ("date", "04-MAR-25", {}, "2025-03-04"),
        ("date", "Tuesday, March 4th, 25", {}, "2025-03-04"),
        ("date", "12.25.2025", {}, "2025-12-25"),
        ("date", "2025-03", {}, "2025-03-01"),
        ("date", "2025-03-04T10:15:00.5+02:00", {}, "2025-03-04 08:15:00.5+00"),
        ("date", "2025-03-04", {"dateFormat": "dd/MM/yyyy"}, "2025-03-04"),
        ("date", "12/25/2025", {"dateFormat": "dd/MM/yyyy"}, "2025-12-25"),
        ("date", "4 March 2025", {"defaults": "spark", "mode": "FAILFAST"}, "2025-03-04"),
        ("timestamp", "3/4/2025 1:05:09 PM", {}, "2025-04-03 13:05:09"),
        ("timestamptz", "2025-03-04 10:15:00 GMT+2", {}, "2025-03-04 08:15:00+00"),
        ("timestamptz", "2025-03-04 10:15:00 UTC+02:00", {}, "2025-03-04 08:15:00+00"),
    ],
)
def test_the_hint_reads_the_value(db, kind, text, options, value):
    db.follow_hint(error_for(db, kind, text, **options))
    assert db.value("SELECT v::text FROM t") == value


def test_a_cached_plan_follows_the_connections_zone(db):
    write_column(db, ["2025-03-04 10:00"])
    db.table("n integer, v timestamptz")
    db.run("PREPARE hour AS SELECT extract(hour FROM v AT TIME ZONE 'UTC') FROM t")
    assert db.value("EXECUTE hour") == 10
    db.run("SET TimeZone = 'Asia/Tokyo'")
    assert db.value("EXECUTE hour") == 1
