"""csv_spark_files and csv_spark_lines."""

import gzip
import os
import random
import re
from datetime import datetime, timezone

import pytest


def lines(db, options="{}", rest=""):
    return db.rows(f"SELECT line, text FROM csv_spark_lines(%s, %s) {rest}", [str(db.folder), options])


def test_files(db):
    first = db.write('year=2024/city=a"b/x.csv', "a\n1\n")
    second = db.write("year=2025/city=__HIVE_DEFAULT_PARTITION__/y.csv.gz", "not even gzip")
    db.write("_SUCCESS", "")
    for file in first, second:
        os.utime(file, (86400, 86400))
    time = datetime(1970, 1, 2, tzinfo=timezone.utc)
    assert db.rows("SELECT * FROM csv_spark_files(%s)", [str(db.folder)]) == [
        (str(first), 4, time, {"year": "2024", "city": 'a"b'}),
        (str(second), 13, time, {"year": "2025", "city": None}),
    ]
    filtered = "SELECT file_path FROM csv_spark_files(%s, '{\"pathGlobFilter\": \"*.gz\"}')"
    assert db.rows(filtered, [str(db.folder)]) == [(str(second),)]


def test_nothing_gives_no_rows(db):
    for function in "csv_spark_files", "csv_spark_lines":
        assert db.rows(f"SELECT * FROM {function}(NULL)") == []
        assert db.rows(f"SELECT * FROM {function}(%s, NULL)", [str(db.folder)]) == []


def test_lines_are_decoded_and_not_parsed(db):
    db.write("a.csv.gz", gzip.compress('Title\r\n\r\n"é\nx",1\rlast'.encode("utf-16")))
    db.write("b.csv", "")
    db.write("c.csv", b"<html>\xff\x00\n")
    assert lines(db, '{"skipRows": 1, "skipFooter": 1, "footer": "last", "comment": "T"}') == [
        (1, "Title"),
        (2, ""),
        (3, '"é'),
        (4, 'x",1'),
        (5, "last"),
        (1, "<html>\ufffd\ufffd"),
    ]


def test_lines_follow_encoding_and_line_sep(db):
    db.write("a.csv", b"caf\xe9|x\ny|")
    assert lines(db, '{"encoding": "latin1", "lineSep": "|"}') == [(1, "café"), (2, "x\ny")]


@pytest.mark.parametrize("seed", range(3))
def test_lines_of_any_length_and_ending(db, seed):
    chance = random.Random(seed)
    lengths = [chance.choice([0, 1, 50, 65534, 65535, 65536, 200000]) for _ in range(40)]
    text = "".join("x" * length + chance.choice(["\n", "\r\n", "\r"]) for length in lengths) + "end"
    db.write("a.csv", text)
    assert lines(db) == list(enumerate(re.split("\r\n|\r|\n", text), 1))


def test_limit_stops_before_the_damage(db):
    db.write("a.csv.gz", gzip.compress(b"a,b\n" * 1_000_000)[:-20])
    assert lines(db, rest="LIMIT 2") == [(1, "a,b"), (2, "a,b")]
    error = db.error("SELECT count(*) FROM csv_spark_lines(%s)", [str(db.folder)])
    assert error.message_primary.startswith("damaged data")
