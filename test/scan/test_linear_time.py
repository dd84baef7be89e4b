"""Files whose cost once grew faster than their size.  Work is counted, or is far below the timeout."""

import gzip
import random
import re

import pytest

MB = 1024 * 1024


@pytest.fixture(autouse=True)
def serial(db):
    db.run("SET max_parallel_workers_per_gather = 0; SET statement_timeout = '60s'")


def counter(db, name, sql="SELECT * FROM t"):
    return int(re.search(rf"{name}: (\d+)", db.plan(sql, "ANALYZE, VERBOSE, COSTS OFF"))[1])


@pytest.mark.parametrize(
    "ending, options", [("\n", {}), ("\r\n", {}), ("~!", {"lineSep": "~!"}), ("\n", {"skipFooter": 1})]
)
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_blank_lines_in_one_column_are_nulls_except_at_the_end(db, name, ending, options):
    runs = [3 * MB, 5, 200_000, 2 * MB]
    text = "n" + ending + "".join("1" + ending * (1 + run) for run in runs)
    text += "total" + ending if "skipFooter" in options else ""
    db.write(name, gzip.compress(text.encode(), 1) if name.endswith("gz") else text)
    db.table("n integer", header="true", **options)
    assert db.rows("SELECT count(n), count(*) FROM t") == [(4, 4 + sum(runs[:-1]))]


def test_blank_lines_in_one_column_are_no_long_record(db):
    db.write("a.csv", b"n\n1\n" + b"\n" * 40 * MB + b"2\n")
    db.table("n integer", header="true", maxRecordSize="1MB")
    assert db.rows("SELECT sum(n), count(*) FROM t") == [(3, 40 * MB + 2)]


@pytest.mark.parametrize("footer", [1, 8191, 8192, 262_143, 1_499_999, 1_500_000, 2_000_000])
def test_a_footer_just_short_of_a_view(db, footer):
    db.write("a.csv", b"1,0123456789abc\n" * 1_500_000)
    db.table("n integer, note text", header="false", skipFooter=footer)
    assert db.value("SELECT count(n) FROM t") == max(1_500_000 - footer, 0)


@pytest.mark.parametrize("seed", range(4))
def test_runs_of_fillers_keep_lines_and_counts(db, seed):
    rng = random.Random(seed)
    ending = rng.choice(["\n", "\r\n", "\r"])
    lines, expected = [""] * 300_000 + ["a,b,c"], []
    for number in range(40):
        lines.append(f"{number},x,y")
        expected.append((number, len(lines)))
        pattern = rng.choices(["", "  ", ",,", ",", "# note", "a,b,c"], k=rng.randint(1, 3))
        lines += rng.choices(pattern, k=100) + pattern * rng.choice([0, 1, 7, 30, 5000, 40_000])
    db.write("a.csv", ending.join(lines) + ending)
    db.table("a integer, b text, c text, _line bigint", header="true", comment="#")
    assert db.rows("SELECT a, _line FROM t") == expected
    assert counter(db, "Skipped Records") == sum(line != "# note" for line in lines) - 41 - 300_000


@pytest.mark.parametrize(
    "kind, unclear, evidence, first",
    [
        ("date", "03/04/2025", "25/04/2025", "2025-04-03"),
        ("date", "03/04/2025", "04/25/2025", "2025-03-04"),
        ("date", "03/04/2025", "Thu 03/04/2025", "2025-04-03"),
        ("numeric", "1,250", "0,250", "1.250"),
        ("numeric", "1.250", "1.250,5", "1250"),
        ("numeric", "-1.250", "1234.250", "-1.250"),
        ("integer", "1,000", "1,250", "1000"),
    ],
)
def test_one_search_serves_all_columns(db, kind, unclear, evidence, first):
    width, length = 12, 24_000
    rows = [[unclear] * width for _ in range(length)]
    for column in range(width):
        rows[length - 1 - column * 7 % width * 1000][column] = evidence
    file = db.write("a.csv", "".join(";".join(row) + "\n" for row in rows))
    db.table(", ".join(f"c{n} {kind}" for n in range(width)), header="false", sep=";")
    db.rows("SELECT * FROM t LIMIT 0")

    before = db.bytes_read()
    assert db.value("SELECT t::text FROM t LIMIT 1") == f"({','.join([first] * width)})"
    assert db.bytes_read() - before < 2 * file.stat().st_size


def test_a_column_that_the_search_left_behind_still_gets_its_first_evidence(db):
    """Column b is full of values that take parsing and show nothing, until it asks for itself."""
    rows = ["03/04/2025;13/13/2025"] * 30_000 + ["03/04/2025;04/25/2025"] + ["03/04/2025;"] * 30_000
    db.write("a.csv", "\n".join([*rows, "25/04/2025;03/04/2025\n"]))
    db.table("a date, b date", header="false", sep=";", mode="DROPMALFORMED")
    assert db.rows("SELECT b::text FROM t WHERE a = '2025-04-25'") == [("2025-03-04",)]
