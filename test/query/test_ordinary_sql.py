"""Everyday SQL gives the same results on foreign tables as on ordinary ones with the same rows.

Each line of ordinary_sql.txt is one script.  It runs in schema `files`, where the tables are foreign,
and in schema `copies`, where the server's COPY has filled them, and is then rolled back.
"""

import csv
import io
import random
import uuid
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import psycopg
import pytest

from support.cluster import literal
from support.database import option_list
from support.plans import is_parallel, use_parallel_plans, use_serial_plans
from support.twins import require_icu

SCRIPTS = [
    line
    for line in Path(__file__).with_name("ordinary_sql.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("--")
]

ORDERS = """id int, customer int, status mood, code char(4), note varchar(12), name text COLLATE "en-x-icu",
    qty smallint, price numeric(10,2), exact numeric, ratio float8, day date, at timestamptz,
    local timestamp(0), paid boolean, key uuid, tags text[], doc jsonb, span interval, label label"""
CUSTOMERS = "id int, name text, country char(2), score positive"
EVENTS = "id int, year int, kind text, amount numeric"

AFTER_LOADING = """
    CREATE TABLE stock AS SELECT n AS id, n % 7 AS held FROM generate_series(1, 60) n;
    ALTER TABLE stock ADD PRIMARY KEY (id);
    CREATE VIEW paid AS SELECT id, customer, price * qty AS total, day FROM o WHERE paid;
    CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM o WHERE qty <> 0;
    CREATE VIEW totals AS SELECT customer, count(*) AS n, sum(price) AS total FROM o GROUP BY customer;
"""


def order(rng, number):
    moment = datetime(2018, 10, 1) + timedelta(minutes=rng.randrange(300_000))
    choices = [
        range(1, 45),
        ["new", "sent", "lost"],
        ["a", "a ", "ab", "AB", " a", "é", "abcd"],
        ["12", "7", "x y", "x y ", "né", "50%", "a_b"],
        ["Émile", "emile", "Zoë", "zoe", "Ärger", "apple", "Apple"],
        range(6),
        [f"{rng.randrange(-500, 9000) / 100:.2f}"],
        ["1", "1.0", "1.00", "NaN", "Infinity", "-Infinity", "0", "1e25", "-2.5"],
        ["0", "-0", "0.5", "2", "-8", "NaN", "Infinity", "-Infinity"],
        [moment.date()] * 20 + ["infinity", "-infinity"],
        [f"{moment}+00"] * 20 + ["infinity"],
        [moment],
        ["t", "f"],
        [uuid.UUID(int=rng.randrange(9) * (2**124 + 1))],
        ["{}", "{a}", "{a,b}", "{b,NULL}"],
        ['{"n": 1}', '{"n": 1.0}', '{"n": "x", "m": [1, 2]}', "[]"],
        ["1 day", "24 hours", "1 mon", "-01:00:00"],
        ["red", "green"],
    ]
    return [number] + [None if rng.random() < 0.08 else rng.choice(values) for values in choices]


def add_table(db, name, columns, rows, bound=None):
    content = io.StringIO()
    csv.writer(content, lineterminator="\n").writerows(rows)
    file = db.write(f"{name}.csv", content.getvalue())
    options = option_list({"path": file, "header": "false", "sep": ",", "escape": '"'})
    shape = f"PARTITION OF {{0}}.e {bound}" if bound else f"({columns})"
    db.run(f"CREATE FOREIGN TABLE files.{name} {shape.format('files')} SERVER csv OPTIONS ({options})")
    db.run(f"CREATE TABLE copies.{name} {shape.format('copies')} WITH (parallel_workers = 0)")
    db.run(f"COPY copies.{name} FROM {literal(str(file))} (FORMAT csv, ENCODING 'UTF8')")


def load(db):
    rng = random.Random(1)
    db.run("CREATE TYPE mood AS ENUM ('new', 'sent', 'lost'); CREATE DOMAIN label AS varchar(9)")
    db.run("CREATE DOMAIN positive AS int CHECK (VALUE > 0)")
    for schema in ("files", "copies"):
        db.run(f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.e ({EVENTS}) PARTITION BY LIST (year)")
    add_table(db, "o", ORDERS, [order(rng, number) for number in range(1, 1301)])
    countries = ["DE", "GB", "F", None]
    add_table(db, "c", CUSTOMERS, [(n, f"c{n % 31}", countries[n % 4], n % 9 + 1) for n in range(1, 41)])
    add_table(db, "nothing", "id int, name text", [])
    for year in (2022, 2023, 2024):
        rows = [(n, year, rng.choice(["a", "b", None]), rng.randrange(99)) for n in range(year % 5, 400, 3)]
        add_table(db, f"e{year}", EVENTS, rows, f"FOR VALUES IN ({year})")
    for schema in ("files", "copies"):
        db.run(f"SET search_path = {schema}, public; {AFTER_LOADING}")


def outcome(db, schema, script):
    """The rows of each statement as the server prints them, or the error."""
    results = []
    try:
        with db.connection.transaction(force_rollback=True):
            db.run(f"DEALLOCATE ALL; SET LOCAL search_path = {schema}, public")
            cursor = db.run(script)
            while not results or cursor.nextset():
                result = cursor.pgresult
                fields, rows = range(result.nfields), range(result.ntuples)
                results.append(Counter(tuple(result.get_value(row, i) for i in fields) for row in rows))
    except psycopg.Error as error:
        assert error.sqlstate is not None, script
        return f"{error.sqlstate}: {error.diag.message_primary}"
    return results


def explained(db, script):
    """A lone query is also explained, in one of the formats."""
    if ";" in script:
        return []
    form = ("TEXT", "JSON", "XML", "YAML")[len(script) % 4]
    return outcome(db, "files", f"EXPLAIN (VERBOSE, FORMAT {form}) {script}")


@pytest.mark.parametrize("encoding, parallel", [("UTF8", False), ("UTF8", True), ("LATIN1", False)])
def test_same_results_as_ordinary_tables(new_database, encoding, parallel):
    db = new_database(f"ENCODING {encoding} TEMPLATE template0")
    require_icu(db)
    load(db)
    db.run("SET jit = off; SET statement_timeout = '120s'")
    if encoding == "LATIN1":
        db.run("ANALYZE files.o, files.c, files.e, files.nothing; SET cpu_tuple_cost = 1")
    if parallel:
        use_parallel_plans(db, max_parallel_workers_per_gather=1, work_unit_size=2000)
    else:
        use_serial_plans(db)
    assert is_parallel(db, "SELECT count(*) FROM files.o") == parallel

    faults = []
    for script in SCRIPTS:
        expected, found = outcome(db, "copies", script), outcome(db, "files", script)
        plan = explained(db, script)
        if isinstance(expected, str) or found != expected or isinstance(plan, str):
            errors = [result for result in (expected, found, plan) if isinstance(result, str)]
            faults.append(f"{script}\n    {errors or 'other rows'}")
    assert not faults, "\n".join(faults)
