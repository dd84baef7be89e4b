"""Separators, headers, titles and filler rows, as people really save them."""

import gzip

import pytest

from support.database import report

COLUMNS = "id integer, name text, qty integer"
ROWS = [(1, "bolt", 3), (2, "nut", 4)]
CLEAN = "id,name,qty\n1,bolt,3\n2,nut,4\n"

SAME_ROWS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "sep-line": "sep=^\n" + CLEAN.replace(",", "^"),
    "quoted-sep-line": '"sep=;"\r\n' + CLEAN.replace(",", ";"),
    "title": "Stock report\n" + CLEAN,
    "title-and-gap": "Stock\nMarch, 2025\n\n" + CLEAN,
    "padded-title": "Stock,,\n,,\n" + CLEAN,
    "title-with-open-quote": '"Draft\n' + CLEAN,
    "capitals": CLEAN.replace("id,name,qty", "ID,Name,QTY"),
    "separator-rows": "id,name,qty\n,,\n1,bolt,3\n,\n2,nut,4\n,,,,\n",
    "repeated-header": "id,name,qty\n1,bolt,3\nid,name,qty\n2,nut,4\n",
    "repeated-header-with-mark": "\ufeffid,name,qty\n1,bolt,3\n\ufeffid,name,qty\n2,nut,4\n",
    "trailing-separators": CLEAN.replace("\n", ",,\n"),
    "trailing-on-header": CLEAN.replace("qty", "qty,,"),
    "spaced-quoted-names": CLEAN.replace("id,name,qty", '"id", "name", "qty"'),
    "ctrl-z": CLEAN[:-1] + "\x1a",
    "trailing-on-records": "id,name,qty\n1,bolt,3,\n2,nut,4,\n",
}


@pytest.mark.parametrize("header", [{}, {"header": "true"}], ids=["unset", "true"])
@pytest.mark.parametrize("text", SAME_ROWS.values(), ids=SAME_ROWS)
def test_gives_the_clean_files_rows(db, text, header):
    db.table(COLUMNS, db.write("t.csv", text), **header)
    assert db.rows() == ROWS
    assert db.notices == []


@pytest.mark.parametrize("header", [{}, {"header": "true"}], ids=["unset", "true"])
@pytest.mark.parametrize("text", SAME_ROWS.values(), ids=SAME_ROWS)
def test_infers_the_clean_files_rows(db, text, header):
    db.table("", db.write("t.csv", text), inferSchema="true", **header)
    assert db.rows("SELECT id, name, qty FROM t") == db.rows() == ROWS


@pytest.mark.parametrize(
    "text",
    ["1,bolt,3\n2,nut,4\n", "1;bolt;3\n2;nut;4\n", "\n1|bolt|3|\n2|nut|4|\n", "1\tbolt\t3\n\t\t\n2\tnut\t4"],
)
def test_without_a_header(db, text):
    db.table(COLUMNS, db.write("t.csv", text))
    assert db.rows() == ROWS


def test_types_decide_between_two_separators(db):
    db.table("id integer, price numeric", db.write("t.csv", "1;2,5\n2;3,5\n"))
    assert db.rows("SELECT id, price::text FROM t") == [(1, "2.5"), (2, "3.5")]


def test_each_file_is_recognised_alone(db):
    db.write("a.csv", "id,name,qty\n1,bolt,3\n")
    db.write("b.csv", "id,name,qty\n2,nut,4,\n")
    db.write("c.csv", "Stock\nqty;id;extra;name\n5;3;x;pin\n")
    db.write("d.csv", "4|cap|6\n")
    db.write("e.csv", "id,name,qty\n5,rod,7\n")
    db.table(COLUMNS)
    assert db.rows() == [*ROWS, (3, "pin", 5), (4, "cap", 6), (5, "rod", 7)]


def test_names_match_in_any_script(db):
    db.table(
        '"straße" text, "café" text, "όνομα" text', db.write("t.csv", "ΌΝΟΜΑ,Cafe\u0301,STRASSE\na,b,c\n")
    )
    assert db.rows() == [("c", "b", "a")]


def test_two_columns_do_not_share_a_loose_match(db):
    db.table("a_b text, ab text, c text", db.write("t.csv", "A B,c\n1,2\n"), header="true")
    assert 'missing column "a_b"' in db.error().message_primary


def test_column_options(db):
    db.write("a.csv", "Nr.,amount,amount\n1,10,99\n")
    db.table(
        "id integer OPTIONS (columnName 'Nr.'), second integer OPTIONS (position '3'),"
        "note text OPTIONS (optional 'true')",
        header="true",
    )
    assert db.rows() == [(1, 99, None)]


def test_renamed_columns_go_by_position(db):
    db.write("a.csv", "")
    db.write("b.csv", "Nummer,Teil,Menge\n1,bolt,3\n")
    db.write("c.csv", "Nummer,Teil,Menge\n2,nut,4\n")
    db.table(COLUMNS, header="true")
    assert db.rows() == ROWS


@pytest.mark.parametrize("text", ["id,k,name\n1,x,bolt\n", "1,x,bolt\n", "1,bolt\n", "k,Nr,Teil\nx,1,bolt\n"])
def test_partition_column_in_the_file_shifts_nothing(db, text):
    db.write("k=p/a.csv", text)
    db.table("id integer, k text, name text", **({"header": "true"} if "Nr" in text else {}))
    assert db.rows() == [(1, "p", "bolt")]


@pytest.mark.parametrize("unit", [1, 5, 262144])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_skip_rows_and_footer(db, unit, ending):
    text = '"id,name,qty\n\n' + CLEAN + 'Total,,"7\n\n2 rows'
    db.table(
        COLUMNS + ", _line bigint", db.write("t.csv", text.replace("\n", ending)), skipRows=2, skipFooter=3
    )
    db.run(f"SET csv_spark_fdw.work_unit_size = {unit}")
    assert db.rows() == [(1, "bolt", 3, 4), (2, "nut", 4, 5)]


@pytest.mark.parametrize("option", ["skipRows", "skipFooter"])
def test_skipping_more_lines_than_there_are(db, option):
    db.table(COLUMNS, db.write("t.csv", CLEAN + "3,pin,5"), **{option: 10})
    assert db.rows() == []


@pytest.mark.parametrize("unit", [1, 262144])
def test_blank_line_in_one_column(db, unit):
    db.table("name text", db.write("t.csv", "\nname\na\n\n \nb;c\n\n\n"))
    db.run(f"SET csv_spark_fdw.work_unit_size = {unit}")
    assert db.rows() == [("a",), (None,), (" ",), ("b;c",)]


def test_header_and_first_record_longer_than_the_head(db):
    names = [f"{'long_' * 11}{i}" for i in range(1500)]
    db.write("t.csv", ";".join(reversed(names)) + "\n" + ";".join(f"{i:060}" for i in range(1500)) + "\n")
    db.table(", ".join(f"{name} integer" for name in names))
    assert db.rows(f"SELECT {names[0]}, {names[-1]} FROM t") == [(1499, 0)]


def test_evidence_beyond_the_head(db):
    filler = "1,x,01/02/2025\n" * 20000
    db.write("t.csv", 'id,name,day\n0,"a\\\\b",03/04/2025\n' + filler + '2,"c \\"d\\" e",25/12/2025\n')
    db.table("id integer, name text, day date")
    assert db.rows("SELECT name, day::text FROM t WHERE id = 0") == [("a\\b", "2025-04-03")]


@pytest.mark.parametrize(
    "text, options, words",
    [
        ("id,name,other\n1,bolt,3\n", {}, ["header", "qty"]),
        ("1,bolt,3\nid,name,qty\n2,nut,4\n", {"header": "true"}, ["line 2", "skipRows"]),
        ("id,name\n1,bolt\nid,name,qty\n2,nut,4\n", {"header": "true"}, ["missing column", "qty"]),
        ("id,name,qty\n1,bolt,3,\n2,Lind, Eva,4\n", {}, ["line 2", "expected 3 fields"]),
        ("id,name,qty\n" + "1,bolt,3,\n" * 9000 + "2,a,5,4\n", {}, ["line 9002", "expected 3 fields"]),
        ('id,name,qty\n1,"a ""b""",3\n2,"c \\"d\\" e",4\n', {"mode": "DROPMALFORMED"}, ["line 3", "escape"]),
        (b"PK\x03\x04\x14\x00\x06\x00", {}, ["not CSV", "workbook"]),
        (b"PAR1\x15\x04\x15\x00", {"mode": "PERMISSIVE"}, ["not CSV", "Parquet"]),
        ("\n<!DOCTYPE html>\n<p>a,b,c</p>", {}, ["not CSV", "web page"]),
        ("<!-- sign in -->\n<html>", {}, ["not CSV", "web page"]),
        ("<Error><Code>AccessDenied</Code></Error>", {}, ["not CSV", "error message"]),
        ('[\n {"id": 1, "name": "bolt", "qty": 3}\n]', {}, ["not CSV", "JSON"]),
    ],
    ids=lambda value: value[1] if isinstance(value, list) else "",
)
def test_refusals_name_the_cause(db, text, options, words):
    db.table(COLUMNS, db.write("t.csv", text), **options)
    message = report(db.error()).lower()
    assert [word for word in [*words, "t.csv"] if word.lower() not in message] == []


def test_one_column_with_commas_is_not_taken_for_a_title(db):
    file = db.write("t.csv", "name\nBerg, Ada\nRoy, Ian\n")
    error = db.error(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{file}', header 'true')")
    assert "skipRows" in error.message_hint


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_more_blank_and_comment_lines_than_a_record_may_hold(db, defaults):
    file = db.write("t.csv.gz", gzip.compress(b"\n# remark ........\n" * 1_000_000 + CLEAN.encode()))
    db.table(
        COLUMNS + ", _line bigint", file, header="true", comment="#", maxRecordSize="1kB", defaults=defaults
    )
    assert db.rows("SELECT id, _line FROM t") == [(1, 2_000_002), (2, 2_000_003)]


def test_blank_lines_before_one_column_are_no_rows(db):
    db.table("id integer", db.write("t.csv", "\n\n1\n\n2\n"))
    assert db.rows() == [(1,), (None,), (2,)]


@pytest.mark.parametrize("condition", ["true", "id = 2"])
def test_first_decimal_mark_comes_late(db, condition):
    db.write("t.csv", "id;price\n" + "0;7\n" * 50000 + "1;2,5\n" + "0;7\n" * 50000 + "2;1.250\n")
    db.table("id integer, price numeric")
    assert db.value(f"SELECT max(price) FROM t WHERE {condition}") == 1250


@pytest.mark.parametrize("option", [{}, {"shard": "1/2"}, {"shard": "2/2"}])
def test_first_file_does_not_depend_on_condition_or_shard(db, option):
    db.write("day=0/t.csv", "From,To\nUlm,Kiel\n")
    for day in range(1, 9):
        db.write(f"day={day}/t.csv", "To,From\nBonn,Jena\n")
    db.table("origin text, target text, day integer", header="true", **option)
    assert "missing column" in db.error("SELECT * FROM t WHERE day > 0").message_primary


@pytest.mark.parametrize("unit", [1, 262144])
def test_decimal_comma_in_another_column(db, unit):
    db.run(f"SET csv_spark_fdw.work_unit_size = {unit}")
    text = "qty|price\n2.000|7\n3.000|1.234,50\n"
    db.table("qty numeric", db.write("t.csv", text))
    assert "locale" in db.error().message_hint
    db.write("t.csv", text + "0|0\n" * 20000 + "0,5|1\n")
    assert db.value("SELECT max(qty) FROM t") == 3000


def test_damaged_first_record_does_not_choose_the_separator(db):
    db.table("a text, b text", db.write("t.csv", "x, y;1;2\nz;3\nw;4\n"), mode="DROPMALFORMED")
    assert db.rows() == [("z", "3"), ("w", "4")]


def test_damaged_first_record_does_not_choose_the_width(db):
    db.table("", db.write("t.csv", '"1"x,bolt\n2,nut\n'), mode="DROPMALFORMED")
    assert db.rows() == [("2", "nut")]


@pytest.mark.parametrize(
    "text, problem",
    [
        ('"id"x,name\n1,bolt\n', "malformed header"),
        ('id,"name\n1,bolt\n', "malformed header"),
        ("id^name\n1^bolt\n", "unrecognized separator"),
    ],
)
def test_inference_refuses_a_header(db, text, problem):
    file = db.write("t.csv", text)
    error = db.error(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{file}', header 'true')")
    assert problem in error.message_primary
