"""Random tables come back as they were written, and damage to one record spares the others."""

import csv
import random
import re

import psycopg
import pytest

from support.writers import PIECES, SEPARATORS, as_spark, by_copy, by_python, random_rows

ENDINGS = ["\n", "\r\n", "\r"]


def is_blank(value):
    return value is None or value.strip(" \t") == ""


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
