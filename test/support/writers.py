"""Random tables, and the ways in which other programs write them."""

import csv
import io

PIECES = [
    "a", "bolt", "Åsa", "東京", "🙂", " ", ",", ";", "|", "\t", '"', '""', "\\", "\\\\", '\\"', "\n",
    "\r\n", "\r", "'", "#", "0", "1,5", "NULL", "\\N", "\\.",
]  # fmt: skip
SEPARATORS = ",;\t|"


def random_text(rng, pieces):
    """NULL, or a few of the pieces."""
    if rng.random() < 0.1:
        return None
    return "".join(rng.choices(pieces, k=rng.choice([0, 1, 1, 2, 3, 6])))


def random_rows(rng, width, pieces):
    return [tuple(random_text(rng, pieces) for _ in range(width)) for _ in range(rng.randint(1, 12))]


def by_python(rows, sep, ending, quoting=csv.QUOTE_MINIMAL):
    """One record at a time with CRLF, as only then does the module quote both CR and LF."""
    lines = []
    for row in rows:
        line = io.StringIO()
        csv.writer(line, delimiter=sep, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + ending)
    return "".join(lines)


def by_copy(db, rows, sep, ending):
    lines = []
    for row in rows:
        select = "SELECT " + ", ".join(["%s::text"] * len(row))
        with db.connection.cursor().copy(
            f"COPY ({select}) TO STDOUT (FORMAT csv, DELIMITER '{sep}')", row
        ) as copy:
            lines.append(b"".join(copy).decode().removesuffix("\n") + ending)
    return "".join(lines)


def as_spark(rows, sep, ending, quote_all=False):
    """Quotes only where needed, and inside them a backslash before each quote and backslash."""

    def field(value):
        if value is None:
            return ""
        if value and not quote_all and not any(mark in value for mark in f'{sep}"\r\n'):
            return value
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'

    return "".join(sep.join(map(field, row)) + ending for row in rows)
