"""Random tables come back as they were written, and damage to one record spares the others."""

import csv
import random
import re
from decimal import Decimal

import psycopg
import pytest

from support.writers import PIECES, SEPARATORS, as_spark, by_copy, by_python, random_rows

ENDINGS = ["\n", "\r\n", "\r"]


def kept_rows(rows):
    """Without what the reader skips: rows of only separators, and blank lines at the end."""
    if len(rows[0]) > 1:
        return [row for row in rows if any(value is not None for value in row)]
    while rows and rows[-1] == (None,):
        rows = rows[:-1]
    return rows


def reading(text, sep, inside):
    """The raw records of the text, if it is well formed where quotes may hold this pattern."""
    field = rf'(?:"(?:{inside})*"|(?!")[^{re.escape(sep)}\r\n]*)'
    return re.fullmatch(rf"(?:{field}(?:{re.escape(sep)}{field})*(?:\r\n|\r(?!\n)|\n))*", text, re.S)


def has_two_readings(text, sep):
    """Some record with a backslash is well formed under both conventions."""
    return "\\" in text and reading(text, sep, r'[^"]|""') and reading(text, sep, r'[^"\\]|\\["\\]')


@pytest.mark.parametrize("writer", ["python", "python-quote-all", "copy", "spark"])
def test_round_trip(db, writer):
    rng = random.Random(writer)
    refused = 0
    for _ in range(300):
        width = rng.choice([1, 2, 2, 3, 5])
        names = tuple(f"c{i}" for i in range(width))
        # One column has no separator to show, so it is read as if with commas.
        sep = rng.choice(SEPARATORS) if width > 1 else ","
        ending = rng.choice(ENDINGS)
        rows = random_rows(rng, width, rng.sample(PIECES, rng.randint(2, 8)))
        if writer == "python":
            text = by_python([names, *rows], sep, ending)
            rows = [tuple(value or ("" if width == 1 else None) for value in row) for row in rows]
        elif writer == "python-quote-all":
            text = by_python([names, *rows], sep, ending, csv.QUOTE_ALL)
            rows = [tuple(value or "" for value in row) for row in rows]
        elif writer == "copy":
            text = by_copy(db, [names, *rows], sep, ending)
        else:
            text = as_spark([names, *rows], sep, ending)

        db.table(", ".join(f"{name} text" for name in names), db.write("t.csv", text), header="true")
        db.run(f"SET csv_spark_fdw.work_unit_size = {rng.choice([7, 64, 262144])}")
        try:
            assert db.rows() == kept_rows(rows), text
        except psycopg.Error as error:
            assert "escape" in error.diag.message_hint and has_two_readings(text, sep), (text, error)
            refused += 1
    assert refused < 60


def damage(rng, line, sep):
    """The line with one separator or quote added or removed."""
    mark = rng.choice([sep, '"'])
    if rng.random() < 0.5:
        at = rng.randint(0, len(line))
        return line[:at] + mark + line[at:]
    at = rng.choice([i for i, character in enumerate(line) if character == mark])
    return line[:at] + line[at + 1:]


@pytest.mark.parametrize("convention", ["doubled", "backslash"])
def test_damage_costs_one_record(db, convention):
    rng = random.Random(convention)
    pieces = ["a", "bolt", " ", ",", ";", '"', "é"]
    dropped = 0
    for _ in range(500):
        sep = rng.choice(SEPARATORS)
        rows = [
            (str(i), *(value or "x" for value in row)) for i, row in enumerate(random_rows(rng, 2, pieces))
        ]
        table = [("id", "a", "b"), *rows]
        text = (
            by_python(table, sep, "\n", csv.QUOTE_ALL)
            if convention == "doubled"
            else as_spark(table, sep, "\n", True)
        )
        lines = text.splitlines()
        victim = rng.randrange(len(rows))
        lines[victim + 1] = damage(rng, lines[victim + 1], sep)
        file = db.write("t.csv", "\n".join(lines) + "\n")

        db.table("id text, a text, b text, _line bigint", file, header="true", mode="DROPMALFORMED")
        try:
            found = db.rows(f"SELECT id, a, b FROM t WHERE _line <> {victim + 2}")
        except psycopg.errors.BadCopyFileFormat as error:
            # The damaged record can be sound evidence for doubled quotes, which the others contradict.
            assert convention == "backslash" and reading(lines[victim + 1] + "\n", sep, r'[^"]|""'), lines
            assert "escape" in error.diag.message_hint
            continue
        assert found == rows[:victim] + rows[victim + 1:], lines
        dropped += bool(db.notices)
    assert dropped > 300


NAMES = ["Ada", "Bo Marsh", "Reed, Cy", "Åsa", "Max", "Total", "Total Wine", "All Star", "Source Ltd"]
COLUMNS = {
    "customer": ("text", lambda rng: rng.choice(NAMES)),
    "day": ("date", lambda rng: f"2025-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"),
    "quantity": ("integer", lambda rng: str(rng.randint(1, 900))),
    "amount": ("numeric", lambda rng: f"{rng.uniform(1, 900):.2f}"),
    "city": ("text", lambda rng: rng.choice(["Oslo", "Rome", "Lima", "New York"])),
}
UNITS = {"quantity": "pcs", "amount": "EUR"}


def random_titles(rng, padded):
    return rng.choice(
        [
            [],
            [padded("Orders")],
            [padded("Orders, by day"), padded("Exported 2025-03-04"), padded()],
            [["Account:", "12345"], ["Balance:", "1310.15"], []],
            [["# Orders"], ["#"], ["## See the handbook; part two"]] * rng.randint(1, 30),
        ]
    )


def random_footer(rng, names, rows, padded):
    columns = dict(zip(names, zip(*rows)))
    sums = {name: str(sum(Decimal(value or 0) for value in columns[name])) for name in UNITS}
    total = [sums.get(name) for name in names]
    total[total.index(None)] = rng.choice(["Total", "Grand Total", "Totals:"])
    return rng.choice(
        [
            [],
            [total],
            [total, padded(), padded("Source: the ledger")],
            [[], [f"({len(rows)} rows affected)"]],
            [padded(), padded("These figures are for your own use, and may not be passed on.")],
        ]
    )


def random_report(rng):
    """The names and rows of a table, some of which look like other lines, and a file around them."""
    names = [*UNITS, *rng.sample(["customer", "day", "city"], rng.randint(1, 3))]
    rng.shuffle(names)
    if rng.random() < 0.7:
        names.sort(key=lambda name: name in UNITS)
    rows = [[COLUMNS[name][1](rng) for name in names] for _ in range(rng.choice([3, 5, 12, 40, 1500]))]
    for row in (rows[0], rows[-1]):
        if rng.random() < 0.3:
            for field in rng.sample(range(1, len(names)), rng.randint(1, len(names) - 1)):
                row[field] = None

    def padded(text=None):
        return [text] + [None] * (len(names) - 1) if pads else [text] * bool(text)

    pads = rng.random() < 0.5
    under = rng.choice([[], [], [[UNITS.get(name) for name in names]], [["-" * len(name) for name in names]]])
    lines = [*random_titles(rng, padded), names, *under, *rows, *random_footer(rng, names, rows, padded)]
    return names, [tuple(row) for row in rows], by_python(lines, rng.choice(SEPARATORS), rng.choice(ENDINGS))


def test_inference_finds_the_table_or_says_so(db):
    rng = random.Random("layouts")
    refused = 0
    for _ in range(400):
        names, rows, text = random_report(rng)
        try:
            db.table("", db.write("t.csv", text))
        except psycopg.errors.BadCopyFileFormat:
            refused += 1
            continue
        assert db.rows(f"SELECT {', '.join(names)} FROM t") == rows, text[:300] + "..." + text[-300:]
    assert refused <= 20


def test_declared_columns_lose_no_row_to_a_layout(db):
    """Hints settle all other lines, except notes and doubtful totals that are valid rows."""
    rng = random.Random("declared")
    for _ in range(200):
        names, rows, text = random_report(rng)
        db.table(", ".join(f"{name} {COLUMNS[name][0]}" for name in names), db.write("t.csv", text))
        query = f"SELECT {', '.join(f'{name}::text' for name in names)} FROM t"
        for _ in ("titles", "units", "footer"):
            try:
                db.rows(query)
            except psycopg.DataError as error:
                assert "DROPMALFORMED" not in error.diag.message_hint, text[:300] + "..." + text[-300:]
                db.follow_hint(error.diag)
        assert db.rows(query)[: len(rows)] == rows, text[:300] + "..." + text[-300:]


def test_rows_without_their_last_fields_come_back_or_fail(db):
    rng = random.Random("short")
    refused = 0
    for _ in range(200):
        names = rng.sample(list(COLUMNS), rng.randint(3, 5))
        count = rng.choice([12, 40, 1500])
        widths = [rng.choice([len(names), rng.randint(2, len(names))]) for _ in range(count)]
        rows = [[COLUMNS[name][1](rng) for name in names[:width]] for width in widths]
        rows = [[value.replace("Total", "Motel") for value in row] for row in rows]
        text = by_python([names, *rows], rng.choice(SEPARATORS), rng.choice(ENDINGS))
        try:
            db.table("", db.write("t.csv", text))
            found = db.rows(f"SELECT {', '.join(names)} FROM t")
        except psycopg.errors.BadCopyFileFormat:
            refused += 1
            continue
        assert found == [tuple(row + [None] * (len(names) - len(row))) for row in rows], text[:600]
    assert refused <= 20
