"""Files that come again: changed, touched, copied, renamed or forgotten."""

import gzip
import os
import shutil

import pytest

from support.landing import COLUMNS, REPLACING, TAGGED, ids, load, load_error, prepare, publish

APPENDING = "'t', 'work', on_change => 'append'"
SKIPPING_COPIES = "'t', 'work', on_duplicate => 'skip'"


@pytest.mark.parametrize("new_ids", [(3, 4), (3,), ()])
def test_other_content_under_a_loaded_path_is_bad(db, new_ids):
    prepare(db, TAGGED)
    publish(db, "a.csv", 1, 2)
    load(db)
    publish(db, "a.csv", *new_ids)
    assert "on_change" in load_error(db).message_hint
    assert "has changed" in load(db, "'t', 'work', true")["a.csv"] and ids(db) == [1, 2]


def test_append_remembers_every_version(db):
    prepare(db, TAGGED)
    for numbers in ((1, 2), (), (3,)):
        publish(db, "a.csv", *numbers)
        assert load(db, APPENDING) == {"a.csv": len(numbers)}
    publish(db, "empty.csv")
    publish(db, "b.csv", 1, 2)
    publish(db, "a.csv", 1, 2)
    files = load(db, f"{APPENDING}, skip_bad => true")
    assert "duplicate" in files["a.csv"] and "duplicate" in files["b.csv"] and files["empty.csv"] == 0
    os.remove(db.folder / "b.csv")
    publish(db, "a.csv", 9)
    assert db.rows(f"SELECT rows, replaced FROM csv_spark_load({REPLACING})") == [(1, 3)]


def test_equal_content_is_no_change_and_is_read_once_more(db):
    prepare(db)
    file = publish(db, "a.csv", 1)
    db.write("b.csv.gz", gzip.compress(b"id,qty\n" + b"2,1\n" * 50, 0))
    load(db)
    os.utime(file)
    db.write("b.csv.gz", gzip.compress(b"id,qty\n" + b"2,1\n" * 50, 9))
    assert load(db) == {}
    os.chmod(file, 0)
    assert (load(db), len(ids(db))) == ({}, 51)


def test_rewrite_that_keeps_size_and_time_is_noticed(db):
    prepare(db, TAGGED)
    file = publish(db, "a.csv", 1)
    load(db)
    before = os.stat(file)
    db.write("a.csv", "id,qty\n2,1\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (load(db, REPLACING), ids(db)) == ({"a.csv": 1}, [2])


def test_digest_covers_a_file_that_is_read_out_of_order(db):
    """The look for a footer and for the dates' order reads ahead; only the middle differs."""
    prepare(db, "id integer, day date", "id integer, day date", skipFooter="1")
    half = "1,01/02/2025\n" * 40000
    for name, middle in (("a.csv", 2), ("b.csv", 3)):
        db.write(name, f"\ufeffid,day\n{half}{middle},01/02/2025\n{half}4,31/01/2025\nend\n")
    assert load(db) == {"a.csv": 80002, "b.csv": 80002}
    db.write("c.csv.gz", gzip.compress((db.folder / "b.csv").read_bytes()))
    assert "b.csv" in load_error(db).message_detail


@pytest.mark.parametrize("target", [COLUMNS, "id integer PRIMARY KEY, qty integer"])
def test_same_content_under_another_path_is_bad(db, target):
    prepare(db, target)
    first = publish(db, "a.csv", 1)
    publish(db, "b.csv", 1)
    assert first in load_error(db).message_detail and ids(db) == []
    assert load(db, "'t', 'work', true")["a.csv"] == 1
    os.remove(first)
    assert "duplicate of" in load_error(db).message_primary
    assert (load(db, SKIPPING_COPIES), load(db), ids(db)) == ({"b.csv": 0}, {}, [1])


def test_duplicates_can_be_loaded_and_files_without_rows_are_none(db):
    prepare(db)
    for name in ("a.csv", "b.csv"):
        publish(db, name)
    assert load(db) == {"a.csv": 0, "b.csv": 0}
    for name in ("c.csv", "d.csv"):
        publish(db, name, 1)
    assert load(db, "'t', 'work', on_duplicate => 'load'") == {"c.csv": 1, "d.csv": 1}


def test_moved_folder(db):
    prepare(db)
    publish(db, "old/a.csv", 1)
    db.table(COLUMNS, db.folder / "old", header="true")
    load(db)
    shutil.copytree(db.folder / "old", db.folder / "new")
    publish(db, "new/b.csv", 2)
    db.table(COLUMNS, db.folder / "new", header="true")
    assert "duplicate" in load_error(db).message_primary
    assert (load(db, SKIPPING_COPIES), ids(db)) == ({"a.csv": 0, "b.csv": 1}, [1, 2])

    publish(db, "new/a.csv", 1, 3)
    for arguments in ("'t', 'work'", REPLACING):
        error = load_error(db, arguments)
        assert "since it was skipped" in error.message_primary and "old/a.csv" in error.message_detail
    db.run(f"DELETE FROM work WHERE id = 1; {error.message_hint.split('use ')[1]}")
    assert (load(db), ids(db)) == ({"a.csv": 2}, [1, 2, 3])


@pytest.mark.parametrize("skip_bad", ["false", "true"])
def test_skipped_copy_loads_once_its_original_is_replaced(db, skip_bad):
    prepare(db, TAGGED)
    arguments = f"{REPLACING}, on_duplicate => 'skip', skip_bad => {skip_bad}"
    publish(db, "b.csv", 1)
    load(db)
    publish(db, "a.csv", 1)
    assert load(db, arguments) == {"a.csv": 0}
    publish(db, "b.csv", 2)
    assert (load(db, arguments), ids(db)) == ({"a.csv": 1, "b.csv": 1}, [1, 2])
    publish(db, "a.csv", 2)
    publish(db, "b.csv", 1)
    assert (load(db, arguments), ids(db)) == ({"a.csv": 1, "b.csv": 1}, [1, 2]), "swapped"


both_ways = pytest.mark.parametrize("first, second", [("leaf", "work"), ("work", "leaf")])


def load_into_family(db, first, columns=COLUMNS):
    db.table(COLUMNS, header="true")
    db.run(f"""CREATE TABLE work ({columns}) PARTITION BY LIST (id);
               CREATE TABLE middle PARTITION OF work DEFAULT PARTITION BY LIST (qty);
               CREATE TABLE leaf PARTITION OF middle DEFAULT""")
    publish(db, "a.csv", 1)
    load(db, f"'t', '{first}'")


@both_ways
def test_partition_and_parent_share_their_contents(db, first, second):
    load_into_family(db, first)
    assert f'"{first}"' in load_error(db, f"'t', '{second}'").message_detail
    assert (load(db, f"'t', '{second}', on_duplicate => 'skip'"), ids(db)) == ({"a.csv": 0}, [1])


@both_ways
def test_partition_and_parent_share_their_paths(db, first, second):
    load_into_family(db, first, TAGGED)
    publish(db, "a.csv", 1, 2)
    for on_change in ("error", "replace"):
        error = load_error(db, f"'t', '{second}', on_change => '{on_change}'")
        assert f'changed since it was loaded into "{first}"' in error.message_primary
    assert (load(db, f"'t', '{second}', on_change => 'append'"), ids(db)) == ({"a.csv": 2}, [1, 1, 2])


@both_ways
def test_file_forgotten_by_a_relative_is_not_doubled(db, first, second):
    load_into_family(db, first, TAGGED)
    db.run(f"SELECT csv_spark_forget('{first}')")
    publish(db, "b.csv", 2)
    assert load(db, f"'t', '{second}', true")["b.csv"] == 1
    db.run(load_error(db, f"'t', '{second}'").message_hint.split("or use ")[1])
    assert (load(db, f"'t', '{second}'"), ids(db)) == ({"a.csv": 1}, [1, 2])


def test_forgotten_file_under_a_new_name_is_a_duplicate_while_its_rows_stay(db):
    prepare(db, TAGGED)
    path = publish(db, "a.csv", 1)
    load(db)
    db.run("SELECT csv_spark_forget('work')")
    os.rename(path, db.folder / "b.csv")
    assert "forgotten" in load_error(db).message_detail
    assert (load(db, SKIPPING_COPIES), load(db), ids(db)) == ({"b.csv": 0}, {}, [1])
    db.run("DELETE FROM work")
    assert (load(db), ids(db)) == ({"b.csv": 1}, [1])


@pytest.mark.parametrize("file", ["NULL", "'{}/a.csv'"])
def test_forgotten_file_replaces_its_rows(db, file):
    prepare(db, TAGGED)
    publish(db, "a.csv", 1, 2)
    load(db)
    for count in (1, 0):
        assert db.value(f"SELECT csv_spark_forget('work', {file.format(db.folder)})") == count
    assert db.rows("TABLE csv_spark_loaded") == []
    assert db.rows("SELECT rows, replaced FROM csv_spark_load('t', 'work')") == [(2, 2)]
    assert (load(db), ids(db)) == ({}, [1, 2])


@pytest.mark.parametrize("file", ["NULL", "'{}/a.csv'"])
def test_forgetting_finds_rows_that_have_no_entry(db, file):
    prepare(db, TAGGED, TAGGED)
    publish(db, "a.csv", 1, 2)
    db.run("INSERT INTO work TABLE t; INSERT INTO work VALUES (9)")
    assert db.value("SELECT csv_spark_forget('work', 'elsewhere')") == 0
    assert 'a.csv", but no entries' in load_error(db, "'t', 'work', true").message_primary
    for count in (1, 0):
        assert db.value(f"SELECT csv_spark_forget('work', {file.format(db.folder)})") == count
    assert (load(db), load(db), ids(db)) == ({"a.csv": 2}, {}, [1, 2, 9])


@pytest.mark.parametrize("first, second", [("leaf", "work"), ("work", "leaf")])
def test_file_is_not_skipped_for_rows_that_it_has_just_deleted(db, first, second):
    db.table(COLUMNS, header="true")
    db.run(f"CREATE TABLE work ({TAGGED}) PARTITION BY LIST (id)")
    db.run("CREATE TABLE leaf PARTITION OF work DEFAULT")
    publish(db, "a.csv", 1)
    load(db, f"'t', '{first}'")
    db.run(f"SELECT csv_spark_forget('{second}')")
    assert (load(db, f"'t', '{second}', on_duplicate => 'skip'"), ids(db)) == ({"a.csv": 1}, [1])


def test_bad_corrections_keep_their_rows_among_many_good_ones(db):
    prepare(db, "id integer PRIMARY KEY, qty integer, _file_path text")
    for number in range(40):
        publish(db, f"{number:02}.csv", number)
    load(db)
    for number in range(40):
        publish(db, f"{number:02}.csv", 100 + number, *{7: ["x"], 20: [7], 33: [101]}.get(number, []))
    files = load(db, f"{REPLACING}, skip_bad => true")
    assert [name for name, outcome in files.items() if outcome != 1] == ["07.csv", "20.csv", "33.csv"]
    assert ids(db) == sorted(n if n in (7, 20, 33) else 100 + n for n in range(40))


def test_rows_that_cannot_be_deleted_spoil_only_their_file(db):
    prepare(db, "id integer PRIMARY KEY, qty integer, _file_path text")
    publish(db, "a.csv", 1)
    publish(db, "b.csv", 2)
    load(db)
    db.run("CREATE TABLE child (id integer REFERENCES work); INSERT INTO child VALUES (1)")
    publish(db, "a.csv", 3)
    publish(db, "b.csv", 4)
    files = load(db, f"{REPLACING}, skip_bad => true")
    assert "foreign key" in files["a.csv"] and ids(db) == [1, 4]


@pytest.mark.parametrize("argument", ["on_change => 'skip'", "on_duplicate => ''", "key => '{}'"])
def test_bad_argument(db, argument):
    prepare(db)
    assert load_error(db, f"'t', 'work', {argument}").sqlstate == "22023"
