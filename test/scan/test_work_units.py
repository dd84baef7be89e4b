"""Workers that share a file give the rows, lines and counts of a serial scan."""

import gzip
import random
import zlib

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


def in_members(data, rng):
    """Several gzip members, one of them empty, and the padding of a tape."""
    cuts = sorted(rng.choices(range(len(data)), k=40) + [0, 0, len(data)])
    members = [gzip.compress(data[start:end], rng.choice([0, 1, 9])) for start, end in zip(cuts, cuts[1:])]
    return b"".join(members) + bytes(300)


@pytest.mark.parametrize("unit", [7, 400, 9000])
@pytest.mark.parametrize("packing", ["gzip", "members", "deflate"])
def test_compressed_file(db, packing, unit):
    rng = random.Random(unit)
    rows = [(str(i), random_text(rng, [*PIECES, "\n7,x\n"]) or "x") for i in range(unit * 2 + 500)]
    rows[300] = ("300", "a long line\n" * 3 * unit)
    data = ("\ufeff" + by_python([("id", "note"), *rows], ",", "\r\n")).encode()
    if packing == "deflate":
        db.write("t.csv.deflate", zlib.compress(data))
    else:
        db.write("t.csv.gz", gzip.compress(data) if packing == "gzip" else in_members(data, rng))
    db.table(COLUMNS)
    found, _ = both_ways(db, unit)
    assert [(str(row[0]), row[1]) for row in found] == rows


def test_several_workers_read_one_compressed_file(db):
    db.write("t.csv.gz", gzip.compress(b"id,note\n" + b"".join(b"%d,x\n" % i for i in range(20000))))
    db.table(COLUMNS)
    use_parallel_plans(db, 100, max_parallel_workers_per_gather=2)
    db.run("SET parallel_leader_participation = off")
    db.run(
        "CREATE FUNCTION reader(id integer) RETURNS integer PARALLEL SAFE LANGUAGE plpgsql AS"
        " 'BEGIN IF id % 200 = 0 THEN PERFORM pg_sleep(0.01); END IF; RETURN pg_backend_pid(); END'"
    )
    readers = db.rows("SELECT reader(id), count(*) FROM t GROUP BY 1")
    assert len(readers) == 2 and sum(count for _, count in readers) == 20000


@pytest.mark.parametrize("extra", [-1, 0, 1])
@pytest.mark.parametrize("ending", [b"\n", b"", b"\n\x1a"])
def test_compressed_file_that_ends_near_the_edge_of_a_unit(db, ending, extra):
    data = b"id,note\n" + b"".join(b"%d,x\n" % i for i in range(999)) + b"999,"
    db.write("t.csv.gz", gzip.compress(data.ljust(8000 + extra - len(ending), b"y") + ending))
    db.table(COLUMNS)
    assert len(both_ways(db, 100)[0]) == 1000


@pytest.mark.parametrize("text", ["id\n" + "".join(f"{i}\n\n" for i in range(3000)), "id,note\n"], ids=len)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_compressed_file_that_turns_out_indivisible(db, text, encoding):
    db.write("a.csv.gz", gzip.compress(text.encode(encoding)))
    db.write("b.csv", "id\n7\n")
    db.table("id integer")
    assert (7,) in both_ways(db, 5)[0]


@pytest.mark.parametrize("damage", ["cut", "checksum"])
def test_damage_in_a_shared_compressed_file(db, damage):
    whole = gzip.compress(b"id,note\n" + b"".join(b"%d,x\n" % i for i in range(60000)))
    db.write("t.csv.gz", whole[:-9000] if damage == "cut" else whole[:-8] + bytes(4) + whole[-4:])
    db.table(COLUMNS)
    serial = db.error("SELECT count(*) FROM t")
    assert "damaged data" in serial.message_primary
    use_parallel_plans(db, 1000, max_parallel_workers_per_gather=3)
    parallel = db.error("SELECT count(*) FROM t")
    assert parallel.message_primary == serial.message_primary
    assert parallel.message_detail == serial.message_detail
