"""Hostile files end in rows or a clear refusal, within the bound on memory and a cap on time."""

import psycopg
import pytest

from support.backend import memory_mb
from support.compressors import zstd

MB = 1024 * 1024
BOUND_MB = 32

# The file's records, its longest record in MB, and the rows that are left or the option that stops it.
HOSTILE = {
    "million-columns": (lambda: b"1," * 1_000_000 + b"\n", 2, "maxColumns"),
    "endless-record": (lambda: b"x" * 100 * MB, 64, "maxRecordSize"),
    "endless-quote": (lambda: b'1,"' + b"2,x\n" * 25 * MB, 64, "maxRecordSize"),
    "large-field": (lambda: b'1,"' + b"some text\n" * 5 * MB + b'"\n2,x\n', 50, 2),
    "blank-lines": (lambda: b"\n" * 20 * MB + b"1,x\n", 0, 1),
    "separator-rows": (lambda: b",\n" * 5 * MB + b"1,x\n", 0, 1),
    "short-records": (lambda: b"1\n" * 3 * MB, 0, 0),
    "bad-values": (lambda: b"x,y\n" * 2 * MB, 0, 0),
    "open-quotes": (lambda: b'1,"a\n' * MB, 0, 0),
    "reopened-quotes": (lambda: b'a","\n' * MB, 0, 0),
    "wide-records": (lambda: (b"1," * 20_000 + b"\n") * 500, 0, 0),
}


def peak_growth_mb(db, action):
    pid = db.connection.info.backend_pid
    before = memory_mb(pid, "VmRSS")
    action()
    return memory_mb(pid, "VmHWM") - before


@pytest.fixture
def warm(db):
    """A serial backend that has loaded the code, so that only the scan's memory is new."""
    db.run("SET max_parallel_workers_per_gather = 0; SET jit = off; SET statement_timeout = '60s'")
    db.table("id integer", db.write("warm.csv.zst", zstd(b"1\n")))
    db.rows("SELECT sum(id) FROM t")
    return db


@pytest.mark.measures_memory
@pytest.mark.parametrize("records, longest_mb, outcome", HOSTILE.values(), ids=HOSTILE)
def test_hostile_file(warm, records, longest_mb, outcome):
    db = warm
    db.table("id integer, note text", db.write("t.csv", b"id,note\n" + records()), mode="DROPMALFORMED")

    def scan():
        try:
            assert db.value("SELECT count(id) FROM t") == outcome
        except psycopg.Error as error:
            assert str(outcome) in error.diag.message_hint

    assert peak_growth_mb(db, scan) <= BOUND_MB + longest_mb


@pytest.mark.measures_memory
def test_a_large_field_in_the_first_record(warm):
    db = warm
    db.table("id integer, note text", db.write("t.csv", b"1," + b"x" * 40 * MB + b"\n2,x\n"))

    def scan():
        assert db.value("SELECT sum(length(note)) FROM t") == 40 * MB + 1

    assert peak_growth_mb(db, scan) <= BOUND_MB + 2 * 40


def test_the_hint_for_a_long_record_names_a_size_that_is_allowed(db):
    file = db.write("t.csv.zst", zstd(b"note\nx\n") + zstd(b"x" * MB) * 150)
    db.table("note text", file, maxRecordSize="130MB")
    db.follow_hint(db.error())
    assert db.value("SELECT count(*) FROM t") == 2


@pytest.mark.measures_memory
def test_as_many_columns_as_a_table_can_have(warm):
    db = warm
    names = [f"c{i}" for i in range(1600)]
    file = db.write("t.csv", ",".join(names) + "\n" + (",".join(["7"] * 1600) + "\n") * 3000)
    db.table(", ".join(f"{name} {('numeric', 'text')[i % 2]}" for i, name in enumerate(names)), file)

    def scan():
        assert db.value("SELECT count(t.*) FROM t") == 3000

    assert peak_growth_mb(db, scan) <= BOUND_MB


@pytest.mark.parametrize("start", [b"", b"id,note\n"], ids=["head", "data"])
@pytest.mark.parametrize("text", [b"\n", b"1,x\n", b"x,y\n", b'1,"a\n', b"# note\n"])
def test_endless_file_can_be_cancelled(db, start, text):
    file = db.write("t.csv.zst", zstd(start) + zstd(text * MB) * 20_000)
    db.table("id integer, note text", file, mode="DROPMALFORMED", comment="#")
    db.run("SET statement_timeout = '50ms'")
    assert db.error("SELECT count(*) FROM t").sqlstate == "57014"


@pytest.mark.measures_memory
def test_expressions_share_the_memory_for_their_results(warm):
    """Each of these has no kernel, and inputs that repeat enough to be worth remembering."""
    db = warm
    numbers = [number for number in range(25_000) for _ in range(3)]
    db.table("id integer", db.write("t.csv", "".join(f"{number}\n" for number in numbers)), header="false")
    masks = range(1, 81)
    query = f"SELECT {', '.join(f'max(id # {mask})' for mask in masks)} FROM t"
    assert "Vector Aggregates: max" in db.plan(query)

    def scan():
        assert db.rows(query) == [tuple(max(number ^ mask for number in numbers[-500:]) for mask in masks)]

    assert peak_growth_mb(db, scan) <= BOUND_MB
