"""Workers that share a file give the rows, lines and counts of a serial scan."""

import gzip
import random

import pytest

from support.plans import use_parallel_plans
from support.writers import PIECES, as_spark, by_python, random_text

COLUMNS = "id integer, note text, _line bigint, _file_name text"


def both_ways(db, unit, sql="SELECT * FROM t"):
    """The rows and warnings of a serial scan, once a parallel one has been found to agree."""
    db.run("RESET ALL; SET search_path = test; SET max_parallel_workers_per_gather = 0")
    db.notices.clear()
    serial = db.rows(sql), list(db.notices)

    use_parallel_plans(db, unit, max_parallel_workers_per_gather=3)
    db.run("SET parallel_leader_participation = off; SET statement_timeout = '60s'")
    assert "Parallel Foreign Scan" in db.plan(sql)
    db.notices.clear()
    assert (sorted(db.rows(sql), key=repr), db.notices) == (sorted(serial[0], key=repr), serial[1])
    return serial


@pytest.mark.parametrize("unit", [3, 50, 3000])
@pytest.mark.parametrize("writer", [by_python, as_spark])
def test_quoted_line_breaks(db, writer, unit):
    rng = random.Random(unit)
    # Text that looks like records leads a worker's guess astray.
    pieces = [*PIECES, "\n7,x\n8,y\n", '\n9,"\n']
    rows = [(str(i), random_text(rng, pieces) or "x") for i in range(3000)]
    db.write("t.csv", writer([("id", "note"), *rows], ",", rng.choice(["\n", "\r\n", "\r"])))
    db.table(COLUMNS)
    found, _ = both_ways(db, unit)
    assert [(str(row[0]), row[1]) for row in found] == rows


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_malformed_records(db, defaults):
    rng = random.Random(1)
    lines = ['1,"a', "2,b", "x,c", "3", "", '4,"d\ne"', '5,"f"g', "6,h,i", "id,note", ","]
    db.write("t.csv", "id,note\n" + "\n".join(rng.choices(lines, k=6000)))
    db.table(COLUMNS + ", _corrupt_record text", header="true", defaults=defaults)
    _, (warning,) = both_ways(db, 100)
    assert "malformed records" in warning


def test_files_that_cannot_be_cut_up(db):
    text = "id,note\n" + "".join(f"{i},é\n" for i in range(2000))
    db.write("a.csv", text)
    db.write("b.csv", text.encode("utf-16"))
    db.write("c.csv.gz", gzip.compress(text.encode()))
    db.write("d.csv", "\ufeff" + text)
    db.write("e.csv", "\n" * 9000)
    db.table(COLUMNS)
    assert len(both_ways(db, 500)[0]) == 8000


def test_record_longer_than_many_units(db):
    db.write("t.csv", 'id,note\n1,a\n2,"' + "3,line\n" * 40000 + '"\n4,b\n')
    db.table(COLUMNS)
    assert both_ways(db, 1000, "SELECT id, _line FROM t WHERE note <> ''")[0] == [(1, 2), (2, 3), (4, 40004)]


def test_unit_with_more_records_than_one_split_holds(db):
    db.write("t.csv", "id,note\n" + "1,\n" * 700000)
    db.table(COLUMNS)
    assert both_ways(db, 1000000, "SELECT count(*), max(_line) FROM t")[0] == [(700000, 700001)]


def test_error_has_the_true_line(db):
    db.write("t.csv", "id,note\n" + '1,"a\nb"\n' * 5000 + "x,c\n")
    db.table(COLUMNS)
    both_ways(db, 200, "SELECT count(*) FROM t")
    assert "line 10002" in db.error("SELECT sum(id) FROM t").message_primary
