"""csv_spark_parse."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from decimal import Decimal

import pytest

from support.cluster import PROJECT

TEXT = "Stock\n\nPrice;Item\n1,50;Tee\n2,25;Öl\n".encode()
ROWS = [("Tee", Decimal("1.50")), ("Öl", Decimal("2.25"))]
QUERY = "SELECT * FROM csv_spark_parse(NULL::r, %s, %s)"


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("a.csv", content)
    return archive.getvalue()


@pytest.fixture(autouse=True)
def row_type(db):
    db.run("CREATE TABLE r (item text, gone int, price numeric(4,2)); ALTER TABLE r DROP gone")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_reads_without_any_right(db, clerk, pack):
    db.run("SET ROLE clerk; SET default_transaction_read_only = on")
    assert db.rows(QUERY, [pack(TEXT), "{}"]) == ROWS
    db.run("RESET default_transaction_read_only")


def test_the_manuals_example(db, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/exploring.md").read_text(), re.DOTALL)
    db.run("CREATE TABLE daily_visits (page text, hits integer)")
    db.write("visits.csv.gz", gzip.compress(b"page,hits\n/,7\n"))
    monkeypatch.chdir(db.folder)
    exec(example, {"conninfo": f"{db.cluster.conninfo()} options=-csearch_path=test,public"})
    assert db.rows("TABLE daily_visits") == [("/", 7)]


def test_options_cannot_name_a_file(db):
    assert db.error(QUERY, [TEXT, f'{{"path": "{db.write("a.csv", TEXT)}"}}']).sqlstate == "42710"


def test_errors_and_modes_are_the_readers(db):
    content = b"item,price\na,1\nb,x\n"
    assert 'column "price" in file "content", line 3' in db.error(QUERY, [content, "{}"]).message_primary
    assert db.rows(QUERY, [content, '{"mode": "DROPMALFORMED"}']) == [("a", 1)]
    assert len(db.notices) == 1
    assert "damaged" in db.error(QUERY, [gzip.compress(TEXT)[:-9], "{}"]).message_primary


def test_nothing_gives_no_rows(db):
    assert db.rows(QUERY, [None, None]) == db.rows(QUERY, [b"", None]) == []
    assert db.error("SELECT * FROM csv_spark_parse(NULL::int, 'a')").sqlstate == "42804"


def test_stored_files_one_after_another(db):
    db.run("CREATE TABLE uploads (id int, content bytea)")
    for number in 1, 2:
        db.run("INSERT INTO uploads VALUES (%s, %s)", [number, b"item,price\n" + b"x,1\n" * 50_000 * number])
    sums = "SELECT id, sum(price) FROM uploads, csv_spark_parse(NULL::r, content) GROUP BY 1 ORDER BY 1"
    assert db.rows(sums) == [(1, 50_000), (2, 100_000)]
    assert db.rows("SELECT csv_spark_parse(NULL::r, content)::text FROM uploads LIMIT 1") == [("(x,1.00)",)]
