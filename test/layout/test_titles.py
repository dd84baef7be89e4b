"""Lines above a header are left out if they are titles, and never if they may be rows."""

import psycopg
import pytest

from support.database import report

TYPED = "id integer, name text, qty integer"
TEXTS = "code text, label text"
CLEAN = "id,name,qty\n1,bolt,3\n2,nut,4\n"
ROWS = [(1, "bolt", 3), (2, "nut", 4)]
PROMISED = {"header": "true"}

TITLES = {
    "keys-and-values": "Account,12345\nPeriod,March\n",
    "keys-and-gap": "Account,12345\nPeriod,March\nCurrency,EUR\n\n",
    "padded-keys": "Account,12345,\nPeriod,March,\n,,\n",
    "padded-pair": "Report,Stock,\n",
    "as-wide-with-gap": "Exported,2025-03-04,by Ada\n\n",
    "wider": "Stock report, north, March, 2025\n",
    "centred": ",Stock,\n",
    "lone-date": ",,2025-03-04\n",
    "remark": "# north, south, east\n",
}


@pytest.mark.parametrize("header", [{}, PROMISED], ids=["unset", "true"])
@pytest.mark.parametrize("columns", [TYPED, ""], ids=["declared", "inferred"])
@pytest.mark.parametrize("titles", TITLES.values(), ids=TITLES)
def test_titles_are_left_out(db, titles, columns, header):
    db.table(columns, db.write("t.csv", titles + CLEAN), inferSchema="true", **header)
    assert db.rows("SELECT id, name, qty FROM t") == ROWS


def test_bank_statement_with_renamed_columns(db):
    text = 'Konto:;DE12;\nVon:;01.03.2025;\n\n"Tag";"Text";"Betrag";\n"03.03.2025";"Miete";"-1.200,50";\n'
    db.table("day date, what text, amount numeric", db.write("t.csv", text), **PROMISED)
    assert db.rows("SELECT day::text, what, amount FROM t") == [("2025-03-03", "Miete", -1200.5)]


def test_promised_header_of_years_below_a_gap(db):
    db.table("", db.write("t.csv", "Sales,,\n,,\nregion,2019,2020\nnorth,1,2\n"), **PROMISED)
    assert db.rows("SELECT region, _2020 FROM t") == [("north", "2")]


ROWS_ABOVE = {
    "sorted": (TYPED, "1,bolt,3\n2,nut,NA\nid,name,qty\n", PROMISED),
    "sorted-fewer-columns": ("qty integer, name text", "1,bolt,3\nid,name,qty\n", PROMISED),
    "joined": (TYPED, "Nr,Teil,Menge\n7,pin,3\n8,cap,4\n" + CLEAN, PROMISED),
    "joined-with-gap": (TYPED, "7,pin,3\n\n" + CLEAN, PROMISED),
    "many-text-rows": (TEXTS, "A,nails\n" * 6 + "code,label\nB,screws\n", PROMISED),
    "name-as-a-value": ("name text", "word\napple\nname\npear\n", PROMISED),
    "unpromised": (TEXTS, "Branch,North\ncode,label\nB,screws\n", {}),
}


@pytest.mark.parametrize("columns, text, options", ROWS_ABOVE.values(), ids=ROWS_ABOVE)
def test_rows_above_a_header_are_not_lost(db, columns, text, options):
    db.table(columns, db.write("t.csv", text), mode="DROPMALFORMED", **options)
    assert "skipRows" in db.error().message_hint


@pytest.mark.parametrize(
    "columns, text",
    [(TYPED, "1,bolt,NA\n2,nut,4\n"), ("host text, ip inet", "a,10.0.0.1\nb,10.0.0.2\n")],
)
def test_row_is_not_taken_for_a_promised_header(db, columns, text):
    db.table(columns, db.write("t.csv", text), **PROMISED)
    assert "missing header" in db.error().message_primary


@pytest.mark.parametrize(
    "text, options, count",
    [
        ("Ada,NULL\nBo,4\nCy,5\n", {}, 3),
        ("Ada,void\nBo,4\nCy,5\n", {"nullValue": "void"}, 3),
        ("Ada,3\nBo,4\n\nCy,absent\nDi,5\nEd,6\n", {}, 5),
        ("name,qty\r\r\nAda,few\r\r\nBo,3\r\r\nCy,4\r\r\n", {}, 3),
        ("name,seen\nAda,3/14/2025 1:05 PM\n", {}, 1),
        ('name,due\nAda,"March 4, 2025"\n', {}, 1),
        ("name,price\nAda,€4.50\n", {}, 1),
    ],
)
def test_inference_tells_rows_from_a_header(db, text, options, count):
    db.table("", db.write("t.csv", text), **options)
    assert len(db.rows()) == count


@pytest.mark.parametrize(
    "text",
    [
        "name,qty,note\nA,1,x\nB,2,y\n\nSummary,count\nA,1\nB,1\nC,2\n",
        "code,label\nA,nails\nB,tacks\n\nC,screws,box\nD,bolts,bag\nE,nuts,bag\n",
    ],
)
def test_first_of_two_tables_is_no_title(db, text):
    with pytest.raises(psycopg.Error) as raised:
        db.table("", db.write("t.csv", text), **PROMISED)
        db.rows()
    assert "line 5" in report(raised.value.diag)


def test_skip_rows_can_say_that_there_are_no_titles(db):
    db.table("", db.write("t.csv", "name,qty\n\nAda,few\nBo,3\n"), skipRows=0, **PROMISED)
    assert db.rows("SELECT name FROM t") == [("Ada",), ("Bo",)]
