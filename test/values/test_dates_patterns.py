"""Java patterns under the wrapper's own defaults.  The recorded cases have them under Spark's."""

import pytest

from support.database import option_list, report
from support.values import MALFORMED, check_spellings


@pytest.mark.parametrize(
    "pattern, words",
    [
        ("yyyy-mm-dd", "Write MM"),
        ("yyyy-mm-dd HH:mm", "Write MM"),
        ("yyyy-MM-dd HH:MM:ss", "Write mm"),
        ("yyyy-MM-dd hh:mm", "Write HH"),
        ("yyyy-MM-DD", "Write dd"),
        ("yyyy-MM-dd HH:mm:SS", "Write ss"),
        ("YYYY-MM-dd", "Write y"),
        ("yyyy-MM-ddTHH:mm", "''T''"),
        ("%Y-%m-%d", "strftime"),
        ("yyyy-MM-dd 'at", "not closed"),
        ("yyyy-MM-dd]", "closes no"),
        ("yyyy-MM-ddd", "run of 3"),
        ("yyyy-ww", "weeks"),
        ("[" * 256, "255"),
    ],
)
@pytest.mark.parametrize("place", ["table", "column"])
def test_slip_is_refused_when_the_table_is_created(db, pattern, words, place):
    option = option_list({"timestampFormat": pattern})
    on_column, on_table = (f"OPTIONS ({option})", "") if place == "column" else ("", f", {option}")
    sql = f"CREATE FOREIGN TABLE t (v timestamptz {on_column}) SERVER csv OPTIONS (path '/absent'{on_table})"
    assert words in report(db.error(sql))


@pytest.mark.parametrize(
    "pattern, values",
    [
        ("dd/MM/yyyy", {" 04/03/2025 ": "2025-03-04 00:00:00+00", "2025-03-04": MALFORMED}),
        ("d/M/y", {"4/3/2025": "2025-03-04 00:00:00+00", "4/3/25": MALFORMED}),
        ("yyyyMMddHHmmssSSS", {"20250304101500123": "2025-03-04 10:15:00.123+00"}),
        ("EEE d MMM uuuu", {"Tue 4 Mar 2025": "2025-03-04 00:00:00+00", "Tue 5 Mar 2025": MALFORMED}),
        ("yyyy-MM-dd HH z", {"2025-07-04 10 EST": "2025-07-04 15:00:00+00", "2025-07-04 10 IST": MALFORMED}),
        ("yyyy-MM-dd HH zzzz", {"2025-07-04 10 Pacific Daylight Time": "2025-07-04 17:00:00+00"}),
        ("yyyy-MM-dd HHXXX VV", {"2025-11-02 01-04:00 America/New_York": "2025-11-02 05:00:00+00"}),
    ],
)
def test_pattern(db, pattern, values):
    check_spellings(db, "timestamptz", values, timestampFormat=pattern)


def test_a_quoted_z_is_utc_unless_a_zone_is_set(db):
    db.run("SET TimeZone = 'Asia/Tokyo'")
    options = {"timestampFormat": "yyyy-MM-dd'T'HH:mm'Z'"}
    check_spellings(db, "timestamptz", {"2025-03-04T10:00Z": "2025-03-04 19:00:00+09"}, **options)
    options["timeZone"] = "+01"
    check_spellings(db, "timestamptz", {"2025-03-04T10:00Z": "2025-03-04 18:00:00+09"}, **options)


def test_the_fallback_takes_its_order_from_the_pattern(db):
    values = {"03/04/2025": "2025-03-04", "3-4-2025": "2025-03-04", "4 Mar 2025": "2025-03-04"}
    values["25/12/2025"] = MALFORMED
    check_spellings(db, "date", values, dateFormat="MM/dd/yyyy", enableDateTimeParsingFallback="true")


def test_the_fallback_never_overtakes_the_pattern(db):
    """The first value is read by the fallback, and the second has the same shape."""
    values = {"2025-03-25": "2025-03-25", "2025-03-04": "2025-04-03"}
    check_spellings(db, "date", values, dateFormat="yyyy-dd-MM", enableDateTimeParsingFallback="true")


def test_a_locale_with_another_calendar_is_read_as_gregorian(db):
    check_spellings(db, "date", {"4 مارس 2025": "2025-03-04"}, dateFormat="d MMMM yyyy", locale="fa-IR")
