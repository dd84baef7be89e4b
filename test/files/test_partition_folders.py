"""key=value folders under the wrapper's own defaults. Spark's rules are among the recorded cases."""

import pytest

from support.database import report
from support.listing import write_named


def test_escapes_are_utf8_where_they_can_be(db):
    for number, value in enumerate(["caf%C3%A9", "th%E9", "%E6%9D%B1", "a%00b", "100%25"]):
        db.write(f"k={value}/f.csv", f"{number}\n")
    db.table("n int, k text")
    assert db.rows("SELECT k FROM t ORDER BY n") == [("café",), ("thé",), ("東",), ("a%00b",), ("100%",)]


@pytest.mark.parametrize(
    "path, options", [("y=*/*/*.csv", {}), ("*", {}), ("", {"recursiveFileLookup": "true"})]
)
def test_folders_on_the_way_fill_columns(db, path, options):
    db.write("y=1/m=2/f.csv", "a\n")
    db.write("y=3/m=4/f.csv", "b\n")
    db.table("name text, y int, m int", path=f"{db.folder}/{path}", **options)
    assert db.rows() == [("a", 1, 2), ("b", 3, 4)]
    assert db.rows("SELECT name FROM t WHERE y = 3") == [("b",)]


@pytest.mark.parametrize("stray", ["top.csv", "misc/f.csv"])
def test_file_beside_partitions_is_not_left_out_unasked(db, stray):
    write_named(db, "k=1/f.csv", stray)
    db.table("name text, k int", recursiveFileLookup="false")
    assert db.rows() == [("k=1/f.csv", 1)]
    assert db.rows("SELECT * FROM t WHERE k = 2") == []
    db.table("name text, k int")
    assert stray in db.error("SELECT * FROM t WHERE k = 2").message_primary
    db.table("name text")
    db.follow_hint(db.error())
    assert db.rows() == [("k=1/f.csv",), (stray,)]


@pytest.mark.parametrize("other", ["j=2/f.csv", "k=2/j=1/f.csv"])
def test_conflicting_keys_name_both_files(db, other):
    write_named(db, "k=1/f.csv", other)
    db.table("name text")
    error = db.error()
    assert "k=1/f.csv" in report(error) and other in report(error)
    db.follow_hint(error)
    assert len(db.rows()) == 2


@pytest.mark.parametrize("path", ["", "k=*/*.csv"])
def test_folder_that_a_condition_rules_out_is_not_listed(db, path):
    write_named(db, "k=1/f.csv", "k=2/f.csv")
    (db.folder / "k=2").chmod(0)
    db.table("name text, k int", path=f"{db.folder}/{path}")
    assert db.rows("SELECT name FROM t WHERE k = 1") == [("k=1/f.csv",)]
    assert db.rows("SELECT name FROM t WHERE k = 3") == []
    assert db.error().sqlstate == "42501"
    (db.folder / "k=2").chmod(0o755)


@pytest.mark.parametrize("path", ["y=1", "y=1/*", "y=1/m=2/a=b.csv", "y=1/*/a=b.csv", "{y=1,y=9}/m=2/"])
def test_base_path_restores_the_columns_above_the_path(db, path):
    db.write("y=1/m=2/a=b.csv", "x\n")
    db.table("a text, y int, m int", path=f"{db.folder}/{path}", basePath=f"file://{db.folder}/")
    assert db.rows() == [("x", 1, 2)]
