"""csv_spark_check and csv_spark_rejects."""

import gzip
import random

import pytest
from psycopg.rows import dict_row

from support.database import option_list


def check(db, arguments="'t'"):
    cursor = db.connection.cursor(row_factory=dict_row).execute(f"SELECT * FROM csv_spark_check({arguments})")
    return {row.pop("file_path").removeprefix(f"{db.folder}/"): row for row in cursor}


def test_check_goes_on_after_a_fault_of_a_whole_file(db):
    db.write("1.csv", "id,amount\n1,2\n")
    db.write("2.csv.gz", gzip.compress(b"id,qty\n" + b"1,2\n" * 50000)[:-20])
    db.write("3.csv", b"id,qty\n1,\xff\n")
    db.write("4.csv", "id,qty\n1,2\n").chmod(0)
    db.write("5.csv", "id,qty\n1,2\n")
    db.table("id integer, qty text", header="true")
    files = check(db)
    assert (files["1.csv"]["missing_columns"], files["1.csv"]["extra_columns"]) == (["qty"], ["amount"])
    for name in ("1.csv", "2.csv.gz", "3.csv", "4.csv"):
        assert name in files[name]["problem"]
    assert (files["4.csv"]["options"], files["4.csv"]["records"]) == (None, 0)
    assert [files["5.csv"][key] for key in ("records", "missing_columns", "problem")] == [1, [], None]


@pytest.mark.parametrize(
    "content, recognised",
    [
        ('Report\n\nid;note\n1;"a""b"\n', {"sep": ";", "header": "true", "escape": '"', "skipRows": "2"}),
        ('1\t"a\\"b"\n', {"sep": "\t", "header": "false", "escape": "\\"}),
        ("sep=|\nid|note\n1|a\n", {"sep": "|", "header": "true"}),
        ("id,note\n1,é\n".encode("utf-16"), {"sep": ",", "header": "true", "encoding": "UTF-16LE"}),
    ],
)
def test_recognised_options_can_be_pinned(db, content, recognised):
    db.write("a.csv", content)
    db.table("id integer, note text")
    rows, options = db.rows(), check(db)["a.csv"]["options"]
    assert options.items() >= recognised.items()
    db.run(f"ALTER FOREIGN TABLE t OPTIONS ({option_list(options)})")
    assert db.rows() == rows and len(rows) == 1
    assert check(db)["a.csv"]["options"] == {}


def test_rfc4180_is_checked_on_request(db):
    db.write("a.csv", 'id,note\r\n1,"a""b"\r\n')
    db.write("b.csv.gz", gzip.compress(b"id,note\n" + b"1,a\n" * 50000 + b'2,5" nail\n'))
    db.write("c.csv", "id;note\r\n")
    db.table("id integer, note text", header="true")
    assert [file["problem"] for file in check(db).values()] == [None] * 3
    first, second, third = (file["problem"] for file in check(db, "'t', rfc4180 => true").values())
    assert first is None and second.startswith("line 50002 breaks RFC 4180") and "not a comma" in third


@pytest.mark.parametrize("seed", range(8))
def test_rows_and_rejects_account_for_every_record_once(db, seed):
    rng = random.Random(seed)
    good = ["{},1,a", '{},2,"b,c"', '{},3,"two\nlines"', "{},,"]
    bad = ["{},x,a", "{},1", "{},1,a,b", '{},1,"a"b', "{},99999999999,a", "{}x,y,z"]
    wanted = {True: [], False: []}
    for file in range(3):
        lines = ["id,qty,note"]
        for number in range(file * 10000, file * 10000 + rng.randrange(4000)):
            is_good = rng.random() > 0.05
            lines.append(rng.choice(good if is_good else bad).format(number))
            wanted[is_good].append(number if is_good else lines[-1])
        db.write(f"{file}.csv", "\n".join(lines) + "\n")
    db.table("id integer, qty integer, note text", header="true", mode="DROPMALFORMED")
    assert [number for (number,) in db.rows("SELECT id FROM t")] == wanted[True]
    assert [text for (text,) in db.rows("SELECT record FROM csv_spark_rejects('t')")] == wanted[False]
    totals = db.rows("SELECT sum(records), sum(malformed) FROM csv_spark_check('t')")
    assert totals == [(len(wanted[True]) + len(wanted[False]), len(wanted[False]))]


def test_cancel_is_no_problem_of_a_file(db):
    db.write("a.csv", "1\n")
    db.run("CREATE DOMAIN slow AS integer CHECK (pg_sleep(60) IS NULL)")
    db.table("id slow")
    db.run("SET statement_timeout = '100ms'")
    assert db.error("SELECT * FROM csv_spark_check('t')").sqlstate == "57014"
