"""With requireMarker, files count only where the marker stands in their folder, or above it."""

import pytest

from support.compressors import zip_of
from support.faulty import Answer, file_answer
from support.landing import load, prepare

FILES = ["d=1/h=1/a.csv", "d=1/h=2/a.csv", "d=2/h=1/a.csv", "d=2/h=2/a.csv"]


def numbers(db):
    return [n for (n,) in db.rows("SELECT n FROM t")]


@pytest.mark.parametrize("path", ["in", "in/", "in/*/*", "in/*/*/*.csv", "in/*/h={1,2}/a.csv"])
@pytest.mark.parametrize("marker", ["_SUCCESS", "DONE"])
def test_marker_covers_its_folder_and_those_below(db, path, marker):
    for number, name in enumerate(FILES):
        db.write(f"in/{name}", f"n\n{number}\n")
    db.table("n int", path=f"{db.folder}/{path}", requireMarker=marker)
    for folder, expected in [
        (".", []),
        ("in/d=2/h=1", [2]),
        ("in/d=1", [0, 1, 2]),
        ("in", [0, 1, 2, 3]),
    ]:
        db.write(f"{folder}/{marker}", "not data")
        assert numbers(db) == expected, folder
        assert db.value("SELECT count(*) FROM csv_spark_check('t')") == len(expected)


def test_one_file_needs_it_in_its_own_folder(db):
    db.write("_SUCCESS", "")
    db.write("in/_SUCCESS/a folder is no marker", "")
    db.table("n int", path=db.write("in/a.csv", "n\n1\n"), requireMarker="_SUCCESS")
    assert numbers(db) == []
    db.write("out/_SUCCESS", "")
    db.table("n int", path=db.write("out/a.csv", "n\n1\n"), requireMarker="_SUCCESS")
    assert numbers(db) == [1]


def test_unfinished_folder_raises_nothing(db):
    db.write("d=1/a.csv", "n\n1\n")
    db.write("d=1/_SUCCESS", "")
    db.write("d=2/attempt/a.csv.gz", "cut")
    db.table("n int, d int", requireMarker="_SUCCESS")
    assert db.rows() == [(1, 1)]


def test_marker_chooses_archives_and_a_load_waits_for_it(db):
    db.write("in/x.zip", zip_of({"a.csv": "id,qty\n1,1\n", "_SUCCESS": ""}))
    prepare(db, path=db.folder / "in", requireMarker="_SUCCESS")
    assert load(db) == {}
    db.write("in/_SUCCESS", "")
    assert load(db) == {"a.csv": 1}


def test_marker_beside_a_url(db, web):
    served = {"/in/a.csv": b"n\n1\n"}
    web.respond = lambda asked: (
        file_answer(asked, served[asked.target]) if asked.target in served else Answer(404)
    )
    db.table("n int", web.url("in/a.csv"), requireMarker="ok #1?")
    assert numbers(db) == []
    served["/in/ok%20%231%3F"] = b""
    assert numbers(db) == [1]


@pytest.mark.parametrize("name", ["../_SUCCESS", "..", "*.done", ""])
def test_marker_is_one_name(db, name):
    db.table("n int")
    assert db.error(f"ALTER FOREIGN TABLE t OPTIONS (requireMarker '{name}')").sqlstate == "22023"
