"""Files in other encodings, byte order marks, and databases that are not UTF8."""

import codecs

import pytest

from support.database import report
from support.plans import use_parallel_plans


def values(db, data, **options):
    db.table("a text", path=db.write("a.csv", data), **options)
    return [value for (value,) in db.rows()]


@pytest.mark.parametrize(
    "option, python_name, text",
    [
        ("UTF-16LE", "utf-16-le", "😀é"),
        ("UTF-16BE", "utf-16-be", "😀é"),
        ("UTF-32LE", "utf-32-le", "😀é"),
        ("Shift_JIS", "shift_jis", "表\\~ソ"),
        ("GB18030", "gb18030", "😀中"),
        ("Big5", "big5", "功能"),
        ("ISO-2022-JP", "iso2022_jp", "日本"),
        ("IBM037", "cp037", "é"),
        ("windows-1252", "cp1252", "€€€€€€€€"),
        ("windows-1255", "cp1255", "שלום"),
    ],
)
def test_characters_may_straddle_buffers(db, option, python_name, text):
    rows = [f"{number}{text}" for number in range(20_000)]
    assert values(db, "\n".join(rows).encode(python_name), encoding=option) == rows


@pytest.mark.parametrize(
    "option, python_name",
    [
        ("utf8", "utf-8"),
        ("utf-8-sig", "utf-8-sig"),
        ("ISO8859_1", "latin-1"),
        ("latin-1", "latin-1"),
        ("Cp1252", "cp1252"),
        ("MacRoman", "mac-roman"),
        ("EUC_JP", "euc-jp"),
        ("UnicodeLittleUnmarked", "utf-16-le"),
        ("UnicodeBigUnmarked", "utf-16-be"),
    ],
)
def test_names_from_java_and_python(db, option, python_name):
    assert values(db, "café\n".encode(python_name), encoding=option) == ["café"]


@pytest.mark.parametrize(
    "options, python_name, text",
    [
        ("MS_Kanji csShiftJIS x-sjis shift-jis MS932 windows-932 x-PCK", "cp932", "C:\\表~"),
        ("MS949 x-windows-949 windows949 ms_949", "cp949", "똠\\방"),
        ("MacCentralEurope x-MacCentralEurope", "mac-latin2", "Łódź"),
        ("x-MacRoman x-MacIceland", "mac-roman", "café"),
        ("koi8 koi8_r", "koi8-r", "щи"),
        ("x-windows-874 MS874", "cp874", "ไทย€"),
        ("x-mswin-936 x-EUC-CN", "gbk", "中"),
    ],
)
def test_every_alias_of_javas_means_what_it_does_there(db, options, python_name, text):
    for option in options.split():
        assert values(db, f"{text}\n".encode(python_name), encoding=option) == [text], option


@pytest.mark.parametrize("option", ["Cp037", "IBM500", "IBM1047", "IBM01140", "x-IBM939"])
@pytest.mark.parametrize("line_end", [b"\x15", b"\x25", b"\x0d\x15"])
def test_ebcdic_has_two_line_ends(db, option, line_end):
    rows = [f"ROW{number}" for number in range(5000)]
    assert values(db, b"".join(row.encode("cp037") + line_end for row in rows), encoding=option) == rows


def test_next_line_is_text_outside_ebcdic(db):
    assert values(db, b"a\x85b\x15c\n", encoding="ISO-8859-1", defaults="spark") == ["a\x85b\x15c"]


@pytest.mark.parametrize("name", ["klingon", "", "ASCII//IGNORE", "?"])
def test_unknown_name_is_refused_by_ddl(db, name):
    error = db.error(f"CREATE FOREIGN TABLE t (a text) SERVER csv OPTIONS (path '/a', encoding '{name}')")
    assert "encoding" in error.message_primary


@pytest.mark.parametrize("form", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("options", [{}, {"encoding": "windows-1252"}, {"encoding": "UTF-16BE"}])
def test_byte_order_mark_decides(db, form, options):
    assert values(db, "\ufeffé\n\ufeffz\n".encode(form), **options) == ["é", "\ufeffz"]
    assert values(db, "\ufeff".encode(form), **options) == []


@pytest.mark.parametrize("form", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_byte_order_without_a_mark_shows_in_the_text(db, form):
    assert values(db, "id\n上\n".encode(form), encoding=form[:6]) == ["id", "上"]


def test_parallel_units_allow_for_the_mark(db):
    db.table("n int", path=db.write("a.csv", "\ufeff" + "".join(f"{n}\n" for n in range(100_000))))
    use_parallel_plans(db, work_unit_size=4096)
    assert "Gather" in db.plan("SELECT count(*), sum(n) FROM t")
    assert db.rows("SELECT count(*), sum(n) FROM t") == [(100_000, sum(range(100_000)))]


@pytest.mark.parametrize(
    "option, data",
    [
        ("windows-1252", b"x\n" * 30_000 + b"\x81\n"),
        ("UTF-16LE", codecs.encode("x\n" * 30_000, "utf-16-le") + b"\x00\xd8x\x00"),
        ("Shift_JIS", b"x\n" * 30_000 + b"\x95"),
    ],
    ids=["unassigned", "lone-surrogate", "cut-short"],
)
def test_invalid_bytes_fail_in_every_mode_but_under_spark(db, option, data):
    file = db.write("a.csv", data)
    db.table("a text", path=file, encoding=option, mode="DROPMALFORMED", ignoreCorruptFiles="true")
    error = db.error()
    assert error.sqlstate == "22021"
    assert option in report(error) and "30001" in report(error)
    assert values(db, data, encoding=option, defaults="spark")[-1].startswith("\ufffd")


@pytest.mark.parametrize("name", ["ISO-8859-1", "windows-1252", "windows-1251", "KOI8-R", "IBM437"])
def test_every_byte_of_an_encoding_at_any_place_in_a_block(db, name):
    marks = bytes(range(128, 256)).decode(name, "ignore")
    lines = ["a" * gap + mark * count + "z" for gap in range(34) for mark in marks for count in (1, 20)]
    assert values(db, "\n".join(lines).encode(name), encoding=name, header="false", sep=",") == lines


def test_an_unassigned_byte_amid_valid_ones(db):
    data = b"\xe9" * 100 + b"\x81" + b"\x80" * 100
    db.table("a text", path=db.write("a.csv", data), encoding="windows-1252")
    assert "0x81" in db.error().message_detail
    assert values(db, data, encoding="windows-1252", defaults="spark") == ["é" * 100 + "\ufffd" + "€" * 100]


def test_nothing_but_invalid_bytes_under_spark(db):
    assert values(db, b"\x81" * 100_000, encoding="US-ASCII", defaults="spark") == ["\ufffd" * 100_000]


def test_latin1_database(db, new_database):
    latin1 = new_database("ENCODING LATIN1 TEMPLATE template0")
    db.write("k=thé/a.csv", "café\n".encode("utf-16"))
    latin1.table("a text, k text")
    assert latin1.rows("SELECT a, k, octet_length(a || k) FROM t") == [("café", "thé", 7)]
    db.write("k=thé/b.csv", "東\n")
    assert "b.csv" in report(latin1.error())


def test_sql_ascii_database_gets_utf8(db, new_database):
    raw = new_database("ENCODING SQL_ASCII TEMPLATE template0")
    db.write("é.csv", b"caf\xe9\n")
    raw.table("a text, _file_name text", encoding="ISO-8859-1")
    assert raw.rows("SELECT a, _file_name, octet_length(a) FROM t") == [("café", "é.csv", 5)]


@pytest.mark.parametrize("form", ["utf-16-le", "utf-16-be"])
def test_utf16_with_any_character_at_any_place_in_a_block(db, form):
    marks = "\x7f\x80\xe9\u0100\u07ff\u0800\u4100\ud7ff\ue000\U00010000\U0010ffff"
    lines = ["a" * gap + mark * count for gap in range(70) for mark in marks for count in (1, 20)]
    db.write("a.csv", "\n".join(["\ufefftext", *lines]).encode(form))
    db.table("text text", header="true", sep=",")
    assert db.rows() == [(line,) for line in lines]


@pytest.mark.parametrize("surrogates", ["\ud800", "\udc00", "\udc00\udc00"])
def test_a_lone_surrogate_amid_valid_utf16(db, surrogates):
    text = "\ufeff" + "a" * 100 + surrogates + "b" * 100
    db.write("a.csv", text.encode("utf-16-le", "surrogatepass"))
    db.table("text text", header="false")
    assert "UTF-16" in db.error().message_detail
    db.table("text text", name="spark", defaults="spark", encoding="UTF-16", multiLine="true")
    assert db.value("TABLE spark") == "a" * 100 + "\ufffd" * len(surrogates) + "b" * 100


def test_zero_bytes_that_pad_a_field_are_not_taken_for_utf16(db):
    db.table("a text, b text", path=db.write("a.csv", b"a,b\n1\0\0\0,x\n"))
    assert "UTF-16" not in db.error().message_hint
