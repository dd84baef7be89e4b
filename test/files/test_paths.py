"""Which files a path names: globs, hidden names, filters, shards and limits."""

import fnmatch
import os
import random
import time

import pytest

from support.database import report
from support.listing import names_read, write_named


def creation_error(db, path, **options):
    pairs = "".join(f", {name} '{value}'" for name, value in options.items())
    return db.error(f"CREATE FOREIGN TABLE t (a text) SERVER csv OPTIONS (path '{path}'{pairs})")


def test_files_come_in_bytewise_path_order(db):
    names = ["B.csv", "a.csv", "a/z.csv", "a0.csv", "é.csv"]
    write_named(db, *reversed(names))
    assert names_read(db, recursiveFileLookup="true") == names


def test_each_execution_lists_afresh(db):
    write_named(db, "a.csv")
    db.table("name text")
    db.run("SET plan_cache_mode = force_generic_plan; PREPARE names AS SELECT * FROM t")
    assert db.rows("EXECUTE names") == [("a.csv",)]
    write_named(db, "b.csv")
    assert db.rows("EXECUTE names") == [("a.csv",), ("b.csv",)]


@pytest.mark.parametrize(
    "spelling", ["file://{}/a.csv", "file:{}/a.csv", "FILE://localhost{}//./a.csv", "{}/d/../a.csv"]
)
def test_spellings_of_one_file(db, spelling):
    write_named(db, "a.csv", "d/b.csv")
    db.table("name text, _file_path text", path=spelling.format(db.folder))
    assert db.rows() == [("a.csv", f"{db.folder}/a.csv")]


@pytest.mark.parametrize("path", ["a.csv", "./a.csv", "~/a.csv", "file://host/a.csv", "{/a,b}"])
def test_relative_path_says_whose_files_are_read(db, path):
    text = report(creation_error(db, path))
    assert "absolute" in text and "system user" in text


@pytest.mark.parametrize("closed", ["d", "d/a.csv"])
def test_unreadable_path_says_whose_files_are_read(db, closed):
    write_named(db, "d/a.csv")
    (db.folder / closed).chmod(0)
    db.table("name text", path=db.folder / "d/a.csv")
    error = db.error()
    (db.folder / closed).chmod(0o755)
    assert error.sqlstate == "42501" and "system user" in error.message_hint


def test_folders_above_need_not_be_listable(db):
    write_named(db, "d/a.csv")
    (db.folder / "d").chmod(0o111)
    assert names_read(db, "d/a.csv") == ["d/a.csv"]
    (db.folder / "d").chmod(0o755)


@pytest.mark.parametrize("path", ["none.csv", "none/*.csv", "*.tsv", "a.csv/", "a.csv/b", "*/none.csv"])
def test_path_without_a_match_is_an_error_at_execution_only(db, path):
    write_named(db, "a.csv", "d/b.csv")
    db.table("name text", path=f"{db.folder}/{path}")
    assert "Foreign Scan" in db.plan("SELECT * FROM t")
    assert db.error().sqlstate == "58P01"


def test_globs_agree_with_fnmatch(db):
    generator = random.Random(1)
    names = sorted({"".join(generator.choices("abé", k=generator.randint(1, 5))) for _ in range(120)})
    write_named(db, *names)
    elements = ["a", "b", "é", "*", "*", "?", "[ab]", "[!a]", "[b-é]"]
    for _ in range(150):
        glob = "".join(generator.choices(elements, k=generator.randint(1, 5)))
        assert names_read(db, pathGlobFilter=glob) == fnmatch.filter(names, glob), glob


@pytest.mark.parametrize(
    "glob, expected",
    [
        ("*/x.csv", ["d/x.csv", "e/x.csv"]),
        ("*/sub/*", ["d/sub/y.csv"]),
        ("e*/", ["e/x.csv"]),
        ("{d,e,none}/x.csv", ["d/x.csv", "e/x.csv"]),
        ("{e,e/*}", ["e/x.csv"]),
        ("e{,.csv}", ["e.csv", "e/x.csv"]),
    ],
)
def test_glob_shapes(db, glob, expected):
    write_named(db, "d/x.csv", "d/sub/y.csv", "e/x.csv", "e.csv")
    assert names_read(db, glob) == expected


@pytest.mark.parametrize("name", ["report[1].csv", "{draft}.csv", "[2025] sales/a.csv", "what?.csv"])
def test_name_with_glob_characters_can_be_pasted(db, name):
    write_named(db, name)
    assert names_read(db, name) == [name]


def test_backslash_in_a_name_does_not_lead_to_another_file(db):
    db.table("n int", path=db.write("a\\b.csv", "n\n1\n"))
    assert db.rows() == [(1,)]
    db.write("ab.csv", "n\n2\n")
    assert "ambiguous" in db.error().message_primary


def test_brackets_with_two_readings_are_an_error(db):
    write_named(db, "a[1].csv", "a1.csv")
    db.table("name text", path=db.folder / "a[1].csv")
    db.follow_hint(db.error())
    assert db.rows() == [("a[1].csv",)]
    db.table("name text", path=f"{{{db.folder}/a[1].csv}}")
    assert db.rows() == [("a1.csv",)]


@pytest.mark.parametrize(
    "name, other",
    [("a*.csv", "ab.csv"), ("a?.csv", "ab.csv"), ("[1]*.csv", "[1]b.csv"), ("*/a.csv", "d/a.csv")],
)
def test_a_name_with_a_wildcard_does_not_bring_other_files(db, name, other):
    each_file = "SELECT name FROM csv_spark_files(%s) f, LATERAL csv_spark_read(f.file_path) r(name text)"
    everything = [f"{{{db.folder}/{'*/' * name.count('/')}*}}"]
    write_named(db, name)
    assert db.rows(each_file, everything) == [(name,)]

    write_named(db, other)
    assert "ambiguous" in db.error(each_file, everything).message_primary
    db.table("name text", path=db.folder / name)
    db.follow_hint(db.error())
    assert db.rows() == [(name,)]


def test_hidden_names_are_read_only_when_spelled(db):
    write_named(db, "_a.csv", "b.csv", "_temporary/c.csv", ".checkpoints/c.csv", "d/c.csv", "lost+found/e")
    assert names_read(db, "_a.csv") == names_read(db, "_*.csv") == ["_a.csv"]
    assert names_read(db, "*.csv") == ["b.csv"]
    assert names_read(db, "*/c.csv") == ["d/c.csv"]
    assert names_read(db, recursiveFileLookup="true") == ["b.csv", "d/c.csv"]


def test_files_in_subfolders_are_not_left_out_unasked(db):
    write_named(db, "a.csv", "old/b.csv")
    assert names_read(db, recursiveFileLookup="false") == ["a.csv"]
    assert names_read(db, pathGlobFilter="a*") == ["a.csv"]
    db.table("name text")
    error = db.error()
    assert "old/b.csv" in error.message_primary and "defaults 'spark'" in error.message_hint
    db.follow_hint(error)
    assert db.rows() == [("a.csv",), ("old/b.csv",)]


def test_subfolders_without_data_are_no_error(db):
    write_named(db, "a.csv", "job/_SUCCESS")
    db.write("job/empty.csv", "")
    assert names_read(db) == ["a.csv"]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "+09:00", "GMT+9"])
def test_time_filters_are_in_the_tables_zone(db, zone):
    write_named(db, "early", "late")
    os.utime(db.folder / "early", (0, 1748746800 - 1))  # 2025-06-01 03:00 UTC
    os.utime(db.folder / "late", (0, 1748746800 + 1))
    assert names_read(db, modifiedAfter="2025-06-01T12:00:00", timeZone=zone) == ["late"]
    assert names_read(db, modifiedBefore="2025-06-01T12:00:00", timeZone=zone) == ["early"]
    assert names_read(db, modifiedBefore="2025-06-01T03:00:00Z", timeZone=zone) == ["early"]
    assert db.value("SHOW timezone") == "UTC"


@pytest.mark.parametrize("value", ["yesterday", "01/02/2025", "2025-13-01"])
def test_bad_time_filter_is_refused_by_ddl(db, value):
    assert "modifiedAfter" in report(creation_error(db, "/none", modifiedAfter=value))


def test_min_file_age_leaves_young_files_out(db):
    write_named(db, "old", "young")
    os.utime(db.folder / "old", (0, time.time() - 3600))
    assert names_read(db, minFileAge="5 minutes") == ["old"]


def share_of(name, count):
    """The documented hash, which nodes of different releases must agree on."""
    value = 0xCBF29CE484222325
    for byte in name.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return ((value ^ value >> 32) * 0x9E3779B97F4A7C15 % 2**64 >> 32) % count + 1


def test_shards_follow_the_documented_hash_of_the_relative_path(db):
    names = sorted(f"k={n % 4}/part-{n}.csv" for n in range(200))
    write_named(db, *names)
    for number in range(1, 5):
        share = [name for name in names if share_of(name, 4) == number]
        assert 30 < len(share) < 70
        assert names_read(db, shard=f"{number}/4") == share
        assert names_read(db, "{k=0,k=1,k=2,k=3}/*.csv", shard=f"{number}/4") == share


@pytest.mark.parametrize(
    "glob, reason",
    [
        ("{a,b}" * 40, "10000 paths"),
        ("{" * 100 + "}" * 100, "nest"),
        ("*/" * 65, "64 segments"),
        ("a" * 200_000, "131072 bytes"),
        ("{a,b", "not closed"),
        ("[z-a]", "backwards"),
        ("a\\", "backslash"),
        ("*/../a", ".."),
    ],
    ids=lambda value: value[:8],
)
def test_bad_or_runaway_glob_is_refused_by_ddl(db, glob, reason):
    db.run("SET statement_timeout = '5s'")
    assert reason in creation_error(db, f"/none/{glob}").message_detail


def test_glob_with_many_stars_does_not_hang(db):
    write_named(db, "a" * 250)
    db.run("SET statement_timeout = '5s'")
    assert names_read(db, pathGlobFilter="*a" * 100 + "b") == []


def test_folder_depth_has_a_limit(db):
    write_named(db, "d/" * 64 + "a")
    assert len(names_read(db, recursiveFileLookup="true")) == 1
    write_named(db, "d/" * 65 + "a")
    assert db.error().sqlstate == "54000"


@pytest.mark.parametrize("links", [{"d/back": ".."}, {"d/x": "../e", "e/y": "../d"}, {"self": "self"}])
def test_link_loop_is_an_error(db, links):
    write_named(db, "d/a.csv", "e/a.csv")
    for name, target in links.items():
        (db.folder / name).symlink_to(target)
    db.table("name text", recursiveFileLookup="true")
    assert db.error().sqlstate == "42P19"


def test_glob_through_a_link_loop_is_an_error(db):
    for n in range(10):
        (db.folder / f"loop{n}").symlink_to(".")
    db.table("name text", path=f"{db.folder}/{'*/' * 20}a")
    assert db.error().sqlstate == "42P19"


def test_runaway_listing_can_be_cancelled(db):
    for level in range(8):
        (db.folder / f"{level}").mkdir()
        for n in range(30):
            (db.folder / f"{level}/{n}").symlink_to(f"../{level + 1}")
    db.table("name text", path=f"{db.folder}/{'*/' * 8}a")
    db.run("SET statement_timeout = '100ms'")
    assert db.error().sqlstate == "57014"


def test_folder_count_has_a_limit(db):
    for n in range(3300):
        (db.folder / f"{n}").mkdir()
    db.table("name text", path=f"{db.folder}/*{'/a' * 63}")
    assert "200000 folders" in db.error().message_primary


def test_long_list_of_names(db):
    names = [f"a-name-of-some-length-{n:04}.csv" for n in range(1000)]
    write_named(db, *names, "other.csv")
    assert names_read(db, "{" + ",".join(names[:20]) + "}") == names[:20]
    assert names_read(db, "{" + ",".join(names) + "}") == names


@pytest.mark.parametrize("path", ["{}", "{}/pipe.csv", "/dev/zero"])
def test_only_regular_files_are_read(db, path):
    os.mkfifo(db.folder / "pipe.csv")
    db.table("name text", path=path.format(db.folder))
    assert "not a regular file" in db.error().message_primary


def test_name_that_is_not_utf8_is_shown_escaped(db):
    db.write(os.fsdecode(b"k=caf\xe9/\xff.csv"), "x\n")
    db.table("a text, k text, _file_name text")
    assert db.rows() == [("x", "caf%E9", "%FF.csv")]
    db.table("a int")
    assert "%FF.csv" in report(db.error())


@pytest.mark.parametrize("path", ["", "*/*.csv"])
def test_estimate_follows_the_amount_of_data(db, path):
    for n in range(400):
        db.write(f"k={n % 40}/{n}.csv", "1234567\n" * 50)
    db.table("a int", path=f"{db.folder}/{path}")
    sampled = db.value("EXPLAIN (FORMAT JSON) SELECT * FROM t")[0]["Plan"]["Plan Rows"]
    db.table("a int", path=db.write("whole", "1234567\n" * 50 * 400))
    whole = db.value("EXPLAIN (FORMAT JSON) SELECT * FROM t")[0]["Plan"]["Plan Rows"]
    assert sampled == pytest.approx(whole, rel=0.2)
