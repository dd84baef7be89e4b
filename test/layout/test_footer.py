"""The options footer and skipRowsAfterHeader."""

import gzip

import pytest

from support.database import report

COLUMNS = "id integer, name text"
TRAILER = r"^TRAILER,(\d+)$"


def body(count):
    return "id,name\n" + "".join(f"{i},part {i}\n" for i in range(count))


@pytest.mark.parametrize("defaults", ["safe", "spark"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("count", [0, 2, 4500, 30000])
def test_the_match_and_all_after_it_are_left_out(db, count, ending, defaults):
    text = (body(count) + f'TRAILER,{count:06}\n7,"late\n\n').replace("\n", ending).encode()
    db.write("a.csv", text)
    db.write("b.csv.gz", gzip.compress(text))
    db.table(COLUMNS, footer=TRAILER, header="true", defaults=defaults)
    assert db.value("SELECT count(*) FROM t") == db.value("SELECT count(name) FROM t") == 2 * count


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize(
    "text, words",
    [
        (body(30000), "missing footer"),
        ("", "missing footer"),
        (body(1) + "TRAILER,1\n" + "2,x\n" * 100, "missing footer"),
        (body(30000) + "TRAILER,30001\n", "says 30001, but the file has 30000"),
        (body(0) + "TRAILER,1\n", "says 1, but the file has 0"),
    ],
    ids=["cut", "empty", "too-early", "short", "no-rows"],
)
def test_an_incomplete_file_fails_in_every_mode(db, text, words, workers):
    db.write("a.csv", body(3) + "TRAILER,3\n")
    db.write("b.csv", text)
    db.table(COLUMNS, footer=TRAILER, mode="DROPMALFORMED")
    db.run(f"SET max_parallel_workers_per_gather = {workers}; SET csv_spark_fdw.work_unit_size = 4096")
    db.run("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0")
    message = report(db.error("SELECT count(*) FROM t WHERE id > 0"))
    assert words in message and "b.csv" in message


def test_the_count_is_of_records_not_lines(db):
    text = 'id,name\n1,"a\nb"\n\nbad\n,\n2,c\n(3 rows)'
    db.table(COLUMNS, db.write("t.csv", text), footer=r"^\((\d+) rows", mode="DROPMALFORMED")
    assert db.rows() == [(1, "a\nb"), (2, "c")]


def test_lines_above_the_data_are_no_footer(db):
    db.table(COLUMNS, db.write("t.csv", "# start\nid,name\n1,é\n# énd\n"), footer="^#")
    assert db.rows() == [(1, "é")]


def test_a_pattern_can_ask_for_the_last_line(db):
    file = db.write("t.csv", "name,qty\nTotal,1\nAda,2\nTotal,3\n\n")
    db.table("name text, qty integer", file, footer=r"^Total,.*\Z")
    assert db.rows() == [("Total", 1), ("Ada", 2)]


def test_bad_patterns(db):
    file = db.write("t.csv", body(1) + "End\n")
    error = db.error(f"CREATE FOREIGN TABLE t (id int) SERVER csv OPTIONS (path '{file}', footer '(')")
    assert "regular expression" in error.message_primary
    db.table(COLUMNS, file, footer="^(End|Total)")
    assert "(?:" in db.error().message_hint


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_lines_under_the_header(db, defaults):
    file = db.write("t.csv", 'id,name\nno.,"text\n0,example\n1,bolt\n')
    db.table(COLUMNS + ", _line bigint", file, header="true", skipRowsAfterHeader=2, defaults=defaults)
    assert db.rows() == [(1, "bolt", 4)]
