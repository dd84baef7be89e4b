"""Counts since 1970, centuries for two-digit years, and times of day."""

import random

import pytest

from support.values import MALFORMED, by_input_function, check_spellings, read_column


@pytest.mark.parametrize(
    "unit, values",
    [
        ("epochSeconds", {"1741082400": "2025-03-04 10:00:00", " 0 ": "1970-01-01 00:00:00",
                          "-1.5": "1969-12-31 23:59:58.5", "253402300799": "9999-12-31 23:59:59",
                          "1741082400000": MALFORMED, "2025-03-04": MALFORMED, "1e9": MALFORMED, "": None}),
        ("epochMillis", {"1741082400123": "2025-03-04 10:00:00.123", "9" * 19: MALFORMED}),
        ("epochmicros", {"1741082400123456": "2025-03-04 10:00:00.123456"}),
        ("epochNanos", {"1741082400123456789": "2025-03-04 10:00:00.123456"}),
    ],
)
def test_epochs(db, unit, values):
    db.run("SET TimeZone = 'UTC'")
    check_spellings(db, "timestamp", values, timestampNTZFormat=unit)
    zoned = {text: value if value in (None, MALFORMED) else value + "+00" for text, value in values.items()}
    check_spellings(db, "timestamptz", zoned, timestampFormat=unit, timeZone="Asia/Tokyo")


def test_spreadsheet_days(db):
    values = {"45720": "2025-03-04 00:00:00", "45720.4270833333": "2025-03-04 10:15:00",
              "61.5": "1900-03-01 12:00:00", "2958465": "9999-12-31 00:00:00",
              **dict.fromkeys(["60", "-45720", "2958466", "0." + "0" * 25 + "1"], MALFORMED)}
    check_spellings(db, "timestamp", values, timestampNTZFormat="spreadsheetDays")
    days = {"45720.9": "2025-03-04", "25568": "1969-12-31"}
    check_spellings(db, "date", days, dateFormat="spreadsheetDays")
    check_spellings(db, "timestamptz", {"45720": MALFORMED}, timestampFormat="spreadsheetDays")


def test_the_date_of_an_epoch_is_that_of_utc(db):
    values = {"86399": "1970-01-01", "-1": "1969-12-31", "1741132800": "2025-03-05"}
    check_spellings(db, "date", values, dateFormat="epochSeconds")


@pytest.mark.parametrize("start", [1900, 1950, 1999, 2000])
@pytest.mark.parametrize("kind, time", [("date", ""), ("timestamp", " 10:15:00")])
def test_two_digit_years_fall_in_the_hundred_from_century_start(db, start, kind, time):
    years = random.Random(start).choices(range(start, start + 100), k=300)
    formats = {"dateFormat": "dd/MM/yy", "timestampNTZFormat": "dd/MM/yy HH:mm:ss"}
    texts = [f"15/04/{year % 100:02}{time}" for year in years]
    read = read_column(db, kind, texts, centuryStart=start, **formats)
    assert read == [f"{year}-04-15{time}" for year in years]


def test_times_of_day_are_compared_on_vectors(db):
    db.write("a.csv", "v,n\n09:05,1\n14:30,2\n9:05:00,3\n,4\n00:00,5\n")
    db.table("v time, n integer")
    sql = "SELECT v::text, sum(n) FROM t WHERE v > '00:00' GROUP BY v ORDER BY v"
    assert "Vector Filter" in db.plan(sql)
    assert db.rows(sql) == [("09:05:00", 4), ("14:30:00", 2)]


@pytest.mark.parametrize("kind", ["time", "time(2)"])
def test_times_of_day_are_the_servers(db, kind):
    rng = random.Random(3)
    texts = []
    for _ in range(3000):
        text = f"{rng.randrange(26):0{rng.choice([1, 2])}}:{rng.randrange(62):02}"
        if rng.random() < 0.7:
            text += f":{rng.randrange(62):02}"
        if rng.random() < 0.4:
            text += "." + "".join(rng.choices("0123456789", k=rng.randrange(1, 9)))
        texts.append(text + rng.choice(["", "", "", " AM", " pm", "PM"]))
    texts += ["10:1", "1:2:3", "10:15:0x", "10:15 xm", "1;15", "10:15:00,5", ":15", "10:"]
    assert read_column(db, kind, texts) == by_input_function(db, kind, texts)
