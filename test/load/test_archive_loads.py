"""Each member of an archive has an entry of its own, and an archive that is loaded stays closed."""

import gzip
import os
import random
import shutil

import pytest

from support.compressors import tar_of, zip_of
from support.landing import REJECTS, REPLACING, TAGGED, ids, load, load_error, prepare

PACKERS = {"zip": zip_of, "tgz": lambda members: gzip.compress(tar_of(members), 1)}
NOISE = {".noise": random.Random(1).randbytes(2**20)}
both_kinds = pytest.mark.parametrize("kind", PACKERS)


def packed(kind, **members):
    texts = {f"{name}.csv": f"id,qty\n{number},1\n" for name, number in members.items()}
    return PACKERS[kind](texts)


def send(db, name, **members):
    return str(db.write(name, packed(name.rsplit(".")[-1], **members)))


@both_kinds
def test_each_member_has_its_own_fate(db, kind):
    prepare(db, TAGGED)
    path = send(db, f"x.{kind}", a=1, b="two", c=3)
    for _ in range(2):
        assert f"{path}/b.csv" in load(db, "'t', 'work', true")["b.csv"]
    assert db.rows("SELECT id, _file_path FROM work") == [(1, f"{path}/a.csv"), (3, f"{path}/c.csv")]

    send(db, f"x.{kind}", c=3, b=2, a=1, d=4)
    assert load(db) == {"b.csv": 1, "d.csv": 1}
    send(db, f"x.{kind}", a=5, b=2)
    assert "a.csv\" has changed" in load_error(db).message_primary
    assert load(db, REPLACING) == {"a.csv": 1} and load(db) == {}
    assert ids(db) == [2, 3, 4, 5]
    assert db.rows("SELECT DISTINCT archive FROM csv_spark_loaded") == [(path,)]


def test_duplicates_within_and_across_archives(db):
    prepare(db)
    send(db, "x.zip", a=1, b=1)
    send(db, "y.tgz", c=1, d=2)
    result = load(db, "'t', 'work', true")
    assert result["a.csv"] == result["d.csv"] == 1
    assert "x.zip/a.csv" in result["b.csv"] and "x.zip/a.csv" in result["c.csv"]
    assert load(db, "'t', 'work', on_duplicate => 'skip'") == {"b.csv": 0, "c.csv": 0}
    assert load(db) == {} and ids(db) == [1, 2]


def test_loaded_archive_is_not_opened(db):
    def reads_it():
        before = db.bytes_read()
        assert load(db) == {}
        return db.bytes_read() - before > 2**19

    prepare(db)
    archive = db.write("x.tgz", PACKERS["tgz"]({"a.csv": "id,qty\n1,1\n", "b.csv": "", **NOISE}))
    assert load(db) == {"a.csv": 1, "b.csv": 0} and not reads_it()
    os.utime(archive, (1, 1))
    assert reads_it() and not reads_it()
    archive.chmod(0)
    assert load(db) == {}


def test_skipped_archive_is_not_opened_until_its_original_goes(db):
    prepare(db, TAGGED)
    original = db.write("a.csv", "id,qty\n1,1\n")
    db.write("x.tgz", PACKERS["tgz"]({"b.csv": original.read_text(), **NOISE}))
    assert load(db, "'t', 'work', on_duplicate => 'skip'") == {"a.csv": 1, "b.csv": 0}
    before = db.bytes_read()
    assert load(db) == {} and db.bytes_read() - before < 2**19
    original.write_text("id,qty\n2,1\n")
    assert (load(db, REPLACING), ids(db)) == ({"a.csv": 1, "b.csv": 1}, [1, 2])


def test_rewrite_that_keeps_size_and_time_is_noticed(db):
    prepare(db)
    for number in (1, 2):
        os.utime(db.write("x.tar", tar_of({f"{number}.csv": f"id,qty\n{number},1\n"})), (1, 1))
        assert load(db) == {f"{number}.csv": 1}


def test_remote_archive_is_fetched_once(db, web):
    prepare(db, path=web.url("x.zip?token=secret"))
    web.serve(packed("zip", a=1, b=2))
    assert load(db) == {"a.csv": 1, "b.csv": 1}
    web.log.clear()
    assert load(db) == {} and all(asked.is_probe for asked in web.log)
    assert "secret" not in db.value("SELECT string_agg(l::text, '') FROM csv_spark_ledger l")


def test_wider_filter_forgetting_and_truncation(db):
    prepare(db, TAGGED, memberFilter="a*")
    path = send(db, "x.zip", a=1, b=2)
    assert load(db) == {"a.csv": 1}
    db.run('ALTER FOREIGN TABLE t OPTIONS (DROP "memberFilter")')
    assert load(db) == {"b.csv": 1}
    assert db.value("SELECT csv_spark_forget('work', %s)", [f"{path}/a.csv"]) == 1
    assert load(db) == {"a.csv": 1}
    assert db.value("SELECT csv_spark_forget('work', %s)", [path]) == 2
    assert load(db) == {"a.csv": 1, "b.csv": 1} and ids(db) == [1, 2]
    db.run("TRUNCATE work")
    assert "truncated" in load_error(db).message_primary


@both_kinds
def test_archive_that_is_still_arriving_loads_nothing(db, kind):
    prepare(db)
    whole = packed(kind, a=1, b=2)
    db.write(f"x.{kind}", b"")
    assert load(db) == {f"x.{kind}": 0}
    db.write(f"x.{kind}", whole[:-10])
    assert "truncated" in load(db, "'t', 'work', true")[f"x.{kind}"] and ids(db) == []
    db.write(f"x.{kind}", whole)
    assert load(db) == {"a.csv": 1, "b.csv": 1} and load(db) == {}


def test_closed_archive_still_sets_the_order_of_columns(db):
    prepare(db)
    db.write("1.zip", zip_of({"a.csv": "number,amount\n1,10\n"}))
    assert load(db) == {"a.csv": 1}
    db.write("2.zip", zip_of({"b.csv": "number,amount\n2,20\n", "c.csv": "amount,number\n30,3\n"}))
    assert "header" in load(db, "'t', 'work', true")["c.csv"] and ids(db) == [1, 2]


@pytest.mark.parametrize("arguments", ["", ", true", ", true, 'bin'", ", true, on_duplicate => 'skip'"])
def test_compressed_tar_is_read_in_one_pass(db, web, arguments):
    """Though skipping has to digest the members first, and bad ones cause retries."""
    generator = random.Random(2)
    members = {f"{n}.csv": f"id,qty,s\n{n},1,{generator.randbytes(4000).hex()}\n" for n in range(600)}
    members.update({f"{n}.csv": f"id,qty\nx{n},1\n" for n in range(0, 600, 50) if "true" in arguments})
    prepare(db, path=web.url("x.tgz"))
    db.run(REJECTS)
    web.serve(archive := PACKERS["tgz"](members))
    assert len(load(db, f"'t', 'work'{arguments}")) == 600 and web.fetched(archive) == len(archive)
    assert len(ids(db)) == (588 if arguments else 600)


def as_version_1_0_left_it(db):
    """One entry for the zip itself, without a digest, and rows that have the zip's path."""
    prepare(db, TAGGED)
    archive = db.write("x.zip", packed("zip", a=1))
    os.utime(archive, (1700000000, 1700000000))
    db.run("INSERT INTO work VALUES (1, 1, %s)", [str(archive)])
    db.run(
        """INSERT INTO csv_spark_ledger
           VALUES ('work', %s, %s, to_timestamp(1700000000), NULL, 1, true, false, now())""",
        [str(archive), archive.stat().st_size],
    )
    return archive


def test_zip_from_version_1_0_is_not_loaded_again(db):
    archive = as_version_1_0_left_it(db)
    assert load(db) == load(db, REPLACING) == {}
    copy = shutil.copy(archive, db.folder / "copy.zip")
    assert "duplicate" in load_error(db).message_primary
    assert load(db, "'t', 'work', on_duplicate => 'skip'") == {"a.csv": 0}
    os.remove(copy)
    os.utime(archive)
    assert load(db) == {} and ids(db) == [1]


def test_zip_from_version_1_0_under_a_moved_mount_point(db):
    archive = as_version_1_0_left_it(db)
    (db.folder / "moved").mkdir()
    db.table("id integer, qty integer", archive.rename(db.folder / "moved/x.zip"))
    assert "duplicate" in load_error(db).message_primary


@pytest.mark.parametrize("how, expected", [("replace", [2, 3]), ("append", [1, 2, 3]), ("forget", [2, 3])])
def test_zip_from_version_1_0_changes(db, how, expected):
    archive = as_version_1_0_left_it(db)
    send(db, "x.zip", a=2, b=3)
    assert "has changed" in load(db, "'t', 'work', true")["x.zip"] and ids(db) == [1]
    if how == "forget":
        db.run("SELECT csv_spark_forget('work', %s)", [str(archive)])
        how = "error"
    assert load(db, f"'t', 'work', on_change => '{how}'") == {"a.csv": 1, "b.csv": 1}
    assert load(db) == {} and ids(db) == expected
