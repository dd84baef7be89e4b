"""Seeded random dates and times give what PostgreSQL's input functions give."""

import datetime
import random

import pytest

from support.values import by_input_function, read_column

COUNT = 2500
ZONES = """Z UTC GMT WET CET CEST EET EEST WAT SAST EAT PKT HKT JST AWST ACST ACDT AEST AEDT NZST NZDT
           EST EDT MST MDT PST PDT AKST AKDT HST Europe/Paris America/St_Johns Etc/GMT+3""".split()
MONTHS = "January February March April May June July August September October November December".split()


def date(rng):
    year = rng.choice([rng.randint(1, 9999), rng.randint(1890, 2110), rng.choice([1900, 2000, 2024])])
    month, day = rng.randint(1, 12), rng.choice([rng.randint(1, 28), rng.randint(0, 32), 29])
    name = MONTHS[month - 1]
    return rng.choice(
        [
            f"{year:04}-{month:02}-{day:02}",
            f"{year:04}-{rng.randint(0, 13):02}-{day:02}",
            f"{year:04}/{month}/{day}",
            f"{year:04}{month:02}{day:02}",
            f"{day} {name[:3]} {year:04}",
            f"{day:02}-{name[:3].upper()}-{year:04}",
            f"{name} {day}, {year:04}",
        ]
    )


def time(rng):
    hour, minute = rng.randint(0, 25), rng.choice([0, 59, 60, rng.randint(0, 59)])
    second = rng.choice([0, 59, 61, rng.randint(0, 59), 60 if minute == 59 else 0])
    fraction = "".join(rng.choices(rng.choice(["0123456789", "9", "05", "459"]), k=rng.randint(1, 12)))
    return rng.choice(
        [
            f"{hour:02}:{minute:02}",
            f"{hour:02}:{minute:02}:{second:02}",
            f"{hour:02}:{minute:02}:{second:02}.{fraction}",
            f"{rng.randint(0, 13)}:{minute:02}:{second:02} {rng.choice(['AM', 'PM'])} ",
        ]
    )


def zone(rng):
    hours, minutes = f"{rng.choice('+-')}{rng.randint(0, 15):02}", f"{rng.choice([0, 30, 59, 60]):02}"
    return rng.choice(["", "", hours, hours + minutes, f"{hours}:{minutes}", " " + rng.choice(ZONES)])


def spelling(rng, kind):
    text = date(rng)
    if kind != "date" and rng.random() < 0.9:
        text += " " + time(rng) + (zone(rng) if kind.startswith("timestamptz") else "")
    return text + rng.choice([""] * 20 + [" BC"])


def assert_agree(db, kind, texts):
    both = zip(texts, read_column(db, kind, texts), by_input_function(db, kind, texts))
    assert [(text, ours, theirs) for text, ours, theirs in both if ours != theirs] == []


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamp(0)", "timestamptz", "timestamptz(3)"])
def test_random_spellings(db, each_kernel, kind):
    rng = random.Random(kind)
    db.run("SET TimeZone = 'America/New_York'")
    edges = ["infinity", "-Infinity", "4714-11-24 BC", "4714-11-23 BC", "5874897-12-31", "5874898-01-01"]
    assert_agree(db, kind, [spelling(rng, kind) for _ in range(COUNT)] + edges + ["294277-01-01"])


def test_every_day_of_a_gregorian_cycle(db, each_kernel):
    first = datetime.date(1801, 1, 1)
    db.write("a.csv", "".join(f"{n},{first + datetime.timedelta(n)}\n" for n in range(146097)))
    db.table("n integer, v date")
    assert db.value("SELECT count(*) FROM t WHERE v = date '1801-01-01' + n") == 146097


@pytest.mark.parametrize(
    "form",
    ["%-d %b %Y %-I:%M:%S %p", "%Y-%m-%dT%H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S.%f{0}", "%a %d %B %Y %H:%M"],
)
def test_long_runs_of_one_format(db, each_kernel, form):
    """These are read by their shapes, many at a time."""
    rng = random.Random(form)
    texts = []
    for _ in range(COUNT):
        zone = datetime.timezone(datetime.timedelta(minutes=rng.randint(-900, 900)))
        when = datetime.datetime(1890, 1, 1, tzinfo=zone) + datetime.timedelta(days=rng.uniform(0, 100000))
        texts.append(when.strftime(form.format(rng.randint(0, 999))))
    assert_agree(db, "timestamptz", texts)


@pytest.mark.parametrize(
    "region, year",
    [("Europe/London", 2025), ("Australia/Lord_Howe", 2140), ("Pacific/Apia", 2011), ("Africa/Cairo", 2010)],
)
def test_every_half_hour_of_a_year_in_a_region(db, region, year):
    db.run(f"SET TimeZone = '{region}'")
    times = (datetime.datetime(year, 1, 1) + datetime.timedelta(minutes=30 * n) for n in range(366 * 48))
    db.write("a.csv", "".join(f"{when},{when}\n" for when in times))
    db.table("written text, v timestamptz")
    assert db.value("SELECT count(*) FROM t WHERE v = written::timestamptz") == 366 * 48
