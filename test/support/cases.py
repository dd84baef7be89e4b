"""Runs a case (cases/FORMAT.md) and judges its outcome."""

import base64
import json
import os
import re
from collections import Counter

import psycopg

from support.cluster import identifier, literal
from support.database import option_list, report

COLUMNS_OF_T = """SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute
                  WHERE attrelid = 't'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
FIRST_OFFER = re.compile(
    r"(?P<statement>ALTER FOREIGN TABLE .*?(\)|TYPE [\w ]+);)"
    r"|the option (?P<option>\w+) (?P<value>E?'(?:[^']|'')*')"
)
LONG_TYPE_NAMES = {
    "timestamptz": "timestamp with time zone",
    "time": "time without time zone",
    "timestamp": "timestamp without time zone",
}


def load_cases(file, **options):
    """The cases of a file, each with these options added."""
    cases = [json.loads(line) for line in file.read_bytes().splitlines()]
    return [{**case, "options": {**options, **case.get("options", {})}} for case in cases]


def write_files(db, case):
    for name, content in case["files"].items():
        db.write(name, content if isinstance(content, str) else base64.b64decode(content["base64"]))
    for name, seconds in case.get("mtimes", {}).items():
        os.utime(db.folder / name, (seconds, seconds))


def query(db, case, statements=()):
    """The table's columns, and its rows as the server prints them once the statements have run."""
    options = {key: text.replace("{dir}", str(db.folder)) for key, text in case["options"].items()}
    options["path"] = db.folder if case["path"] == "." else f"{db.folder}/{case['path']}"
    columns = ", ".join(f"{identifier(name)} {kind}" for name, kind in case["columns"] or [])
    select = case.get("select", "*")
    targets = select if isinstance(select, str) else ", ".join(map(identifier, select))
    rows = f"SELECT {targets} FROM t WHERE {case.get('where', 'true')} OFFSET 0"
    with db.connection.transaction(force_rollback=True):
        db.run(f"CREATE FOREIGN TABLE t ({columns}) SERVER csv OPTIONS ({option_list(options)})")
        for statement in statements:
            db.run(statement)
        return db.rows(COLUMNS_OF_T), db.rows(f"SELECT ROW(q.*)::text FROM ({rows}) q")


def expected_rows(db, case, columns):
    """The expected values as the server prints them, so that spelling does not matter."""
    types = dict(columns)
    select = case.get("select", list(types))
    kinds = ["bigint"] if select == "count(*)" else [types[name] for name in select]
    rows = []
    for row in case["expect"]["rows"]:
        values = ("NULL" if value is None else literal(value) for value in row)
        typed = ", ".join(f"{value}::{kind}" for value, kind in zip(values, kinds, strict=True))
        rows += db.rows(f"SELECT ROW({typed})::text")
    return rows


def query_as_hinted(db, case, hint):
    """The outcome of following a hint's first offer; None if it has none, or that fails too."""
    offer = FIRST_OFFER.search(hint or "")
    if offer is None:
        return None
    try:
        if offer["statement"]:
            return query(db, case, [offer["statement"]])
        option = {offer["option"]: db.value(f"SELECT {offer['value']}")}
        return query(db, {**case, "options": {**case["options"], **option}})
    except psycopg.Error as error:
        assert error.sqlstate not in (None, "XX000", "42601", "42P01"), f"{hint}: {error}"
        return None


def check_case(db, case):
    """Raises AssertionError unless the case, whose files are written already, passes.

    Where it allows both rows and an error, the error's hint must lead to those rows, if to any.
    """
    expect = case["expect"]
    try:
        columns, rows = query(db, case)
    except psycopg.Error as error:
        text = report(error.diag).replace(str(db.folder), "")
        assert error.sqlstate not in (None, "XX000", "57014"), f"crashed or hung: {error}"
        assert "error" in expect, f"refused: {text}"
        missing = [word for word in expect["error"] if word.lower() not in text.lower()]
        assert not missing, f"the error lacks {missing}: {text}"
        hinted = "rows" in expect and query_as_hinted(db, case, error.diag.message_hint)
        if not hinted:
            return
        columns, rows = hinted
    assert "rows" in expect, f"no error, but {rows}"
    if case["columns"] is None:
        wanted = [(name, LONG_TYPE_NAMES.get(kind, kind)) for name, kind in expect["columns"]]
        assert columns == wanted, f"columns {columns}, not {wanted}"
    right = expected_rows(db, case, columns)
    assert Counter(rows) == Counter(right), f"rows {rows}, not {right}"
