"""The statement in each kind of hint runs, and lets the query go on."""

import gzip

import pytest

HINTS = {
    "mode": ("a integer", "a\n1\nx\n", {}, [(1,)]),
    "mode-set": ("a integer", "a\n1\nx\n", {"MODE": "FAILFAST"}, [(1,)]),
    "not-null": ("a integer, b text NOT NULL", "a,b\n1,x\n2,\n", {"mode": "PERMISSIVE"}, [(1, "x")]),
    "reject-limit": ("a integer", "a\n1\nx\ny\n", {"mode": "DROPMALFORMED", "rejectLimit": 1}, [(1,)]),
    "null-marker": ("a integer", "a\n1\nNA\n", {}, [(1,), (None,)]),
    "header-true": ("a integer, b text", "Nr,Teil\n1,x\n", {}, [(1, "x")]),
    "header-false": ("a integer, b text", "1,x\n", {"header": "true"}, [(1, "x")]),
    "partial-header": ("a text, b text", "a,x\n", {}, [("a", "x")]),
    "skip-rows": ("a integer, b text", "7,x\na,b\n1,y\n", {"header": "true"}, [(1, "y")]),
    "title": ("a integer, b text", "Stock\n1,y\n", {}, [(1, "y")]),
    "title-and-header": ("a text, b text, c text", "Staff\nP,Q,R\nx,y,z\n", {}, [("x", "y", "z")]),
    "powershell": ("a text, b integer", '#TYPE Process\n"Name","Id"\n"sh","1"\n', {}, [("sh", 1)]),
    "units": ("a integer, b integer", "a,b\ns,m\n1,2\n", {}, [(1, 2)]),
    "remarks": ("a integer, b integer", "a,b\n1,2\n# later\n3,4\n", {}, [(1, 2), (3, 4)]),
    "second-table": ("a integer, b integer", "a,b\n1,2\n3,4\n\nx,y\n5,6\n", {}, [(1, 2), (3, 4)]),
    "dump": ("k integer, v text", "1\tx\n2\ty\\\nz\n", {}, [(1, "x"), (2, "y\nz")]),
    "control-a": ("a integer, b integer", "1\x012\n", {"sep": ","}, [(1, 2)]),
    "footer": ("a integer, b text", "a,b\n1,x\n\n(1 row affected)\nDone\n", {}, [(1, "x")]),
    "totals": ("a integer, b integer", "a,b\n1,2\nGrand Total,2", {}, [(1, 2)]),
    "longer-footer": ("a integer, b text", "a,b\n1,x\nEnd\nDone\n", {"skipFooter": 1}, [(1, "x")]),
    "one-value-a-line": ("a text", "a\nBerg, Ada\n", {}, [("Berg, Ada",)]),
    "wrong-separator": ("a text, b text", "x;y\n", {"sep": ","}, [("x", "y")]),
    "header-separator": ("a text, b text", "a;b\nx;y\n", {"sep": ",", "header": "true"}, [("x", "y")]),
    "long-separator": ("a text, b text", "a~|~b\nx~|~y\n", {}, [("x", "y")]),
    "apostrophes": ("a text, b text", "'a','b'\n'x','y'\n", {}, [("x", "y")]),
    "spaced-header": ("a text, b text", '"a", "b"\n"x", "y"\nv,w\n', {}, [("x", "y"), ("v", "w")]),
    "broken-header": ("a text, b text", 'a,"b\nx,y\n', {"header": "true"}, [("x", "y")]),
    "header-denied": ("a integer", "a\n1\n", {"header": "false"}, [(1,)]),
    "space-before-quote": ("a integer, b text", 'a,b\n1, "x, y"\n', {}, [(1, "x, y")]),
    "separator": ("a text, b text", "x,y;z\n", {}, [("x,y", "z")]),
    "tab-separator": ("a text, b text", "x,y\tz\n", {}, [("x,y", "z")]),
    "unusual-separator": ("a integer, b text", "a^b\n1^x\n", {"header": "true"}, [(1, "x")]),
    "escape": ("a integer, b text", 'a,b\n1,"x\\\\y"\n', {}, [(1, "x\\\\y")]),
    "stray-quote": ("a integer, b text", 'a,b\n1,"x" y\n', {}, [(1, '"x" y')]),
    "raise-error": ("b text", 'b\n"x" y"\n', {"unescapedQuoteHandling": "RAISE_ERROR"}, [('x" y',)]),
    "column-name": ("a integer, b text", "a,it's\n1,x\n", {"header": "true"}, [(1, "x")]),
    "optional": ('a integer, b text, "C c" text', "a,b\n1,x\n", {"header": "true"}, [(1, "x", None)]),
    "position": ("a integer, b text", "a,b,b\n1,x,y\n", {}, [(1, "x")]),
    "encoding": ("a text", b"a\ncaf\xe9\n", {}, [("café",)]),
    "encoding-alias": ("a text", b"a\ncaf\xe9\n", {"charset": "UTF-8"}, [("café",)]),
    "utf-16": ("a text", "a\nx\n".encode("utf-16-le"), {}, [("x",)]),
    "compression": ("a integer", gzip.compress(b"a\n1\n"), {}, [(1,)]),
    "record-size": ("a text", "a\n" + "x" * 3000, {"maxRecordSize": "1kB"}, [("x" * 3000,)]),
    "max-columns": ("a integer", "a,b,c\n1,2,3\n", {"maxColumns": 2, "header": "true"}, [(1,)]),
    "max-chars": ("a text", "a\nlong\n", {"maxCharsPerColumn": 2}, [("long",)]),
    "enforce-schema": (
        "a integer",
        "b\n1\n",
        {"defaults": "spark", "header": "true", "enforceSchema": "false"},
        [(1,)],
    ),
}


@pytest.mark.parametrize("columns, content, options, rows", HINTS.values(), ids=HINTS)
def test_hint_runs(db, columns, content, options, rows):
    db.table(columns, db.write("t.csv", content), **options)
    db.follow_hint(db.error("SELECT * FROM t"))
    assert db.rows() == rows


@pytest.mark.parametrize(
    "kind, text, readings",
    [
        ("date", "03/04/2025", ["2025-04-03", "2025-03-04"]),
        ("timestamp", "03/04/2025 10:15", ["2025-04-03 10:15:00", "2025-03-04 10:15:00"]),
        ("numeric", '"1,250"', ["1.250", "1250"]),
    ],
)
def test_hint_settles_an_ambiguous_value(db, kind, text, readings):
    db.table(f"a {kind}", db.write("t.csv", f"a\n{text}\n"), mode="PERMISSIVE")
    db.follow_hint(db.error("SELECT * FROM t"))
    assert db.value("SELECT a::text FROM t") in readings


def test_hint_names_spark_only_where_spark_would_go_on(db):
    file = db.write("t.csv", "a\nx\n")
    db.table("a integer", file, header="true")
    assert "defaults 'spark'" in db.error().message_hint
    db.table("a integer", file, header="true", mode="FAILFAST")
    assert "defaults 'spark'" not in db.error().message_hint


def test_no_mode_is_offered_for_lines_that_are_no_rows(db):
    db.table("a integer, b text", db.write("t.csv", "Stock\n1,x\n2,y\n3,z\n"))
    assert "DROPMALFORMED" not in db.error().message_hint


def test_quotes_between_tabs_are_text_if_they_end_no_field(db):
    texts = ['"Call me"', '"Hi" he said', '"unclosed', "plain", 'closed"']
    db.table("id integer, sms text", db.write("t.csv", "".join(f"1\t{text}\n" for text in texts)))
    db.follow_hint(db.error())
    assert db.rows("SELECT sms FROM t") == [(text,) for text in texts]
