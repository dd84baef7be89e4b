"""Some writers leave out the empty fields at a row's end. Damage must not pass for that."""

import pytest

RAGGED = "id,name,note\n1,Ada,new\n2,Bo\n3,Cy\n4,Di\n"
ROWS = [(1, "Ada", "new"), (2, "Bo", None), (3, "Cy", None), (4, "Di", None)]


def full_rows(count):
    return "".join(f"{i},part {i},{i % 7}.5\n" for i in range(count))


def test_inference_reads_them_and_says_so(db):
    file = db.write("t.csv", RAGGED)
    db.run(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{file}', inferSchema 'true')")
    assert db.notices == ["rows may end after 2 fields, and the rest are then NULL"]
    assert db.rows() == ROWS


def test_declared_columns_need_the_option(db):
    db.table("id integer, name text, note text", db.write("t.csv", RAGGED))
    db.follow_hint(db.error())
    assert db.rows() == ROWS
    assert db.notices == []


@pytest.mark.parametrize("columns", ["", "id integer, name text, size numeric"])
@pytest.mark.parametrize("workers", [0, 2])
def test_block_of_them_in_a_long_file(db, columns, workers):
    text = "id,name,size\n" + full_rows(3000) + "7,nut\n" * 16 + full_rows(3000)
    db.table(columns, db.write("t.csv", text))
    if columns:
        db.follow_hint(db.error())
    db.run(f"SET max_parallel_workers_per_gather = {workers}; SET parallel_setup_cost = 0")
    db.run("SET csv_spark_fdw.work_unit_size = 64")
    assert db.rows("SELECT count(*), count(size) FROM t") == [(6016, 6000)]


@pytest.mark.parametrize("count", range(3, 7))
def test_their_number_does_not_matter(db, count):
    db.table("", db.write("t.csv", "id,name,size,note\nx1,Ada,5,new\n" + "x2,Bo,7\n" * count))
    assert db.rows("SELECT count(*), count(note) FROM t") == [(count + 1, 1)]


def test_codes_among_numbers_are_in_their_place(db):
    rows = "".join(f"{i},{'R' if i % 9 == 8 else ''}{i}\n" for i in range(130))
    db.table("", db.write("t.csv", "id,invoice,note\n0,5,new\n" + rows))
    assert db.value("SELECT count(invoice) FROM t") == 131


@pytest.mark.parametrize("last", ["5,Ed", "5\n", "5,Ed,new,old\n"], ids=["cut", "shorter", "longer"])
def test_option_leaves_other_records_malformed(db, last):
    db.table("id integer, name text, note text", db.write("t.csv", RAGGED + last), minFields=2)
    assert "line 6" in db.error().message_primary


@pytest.mark.parametrize(
    "text",
    [
        "id,name,note\n1,Ada,new\n2,Bo\n3,Cy,old\n",
        "id,name,title,age\n" + "1,Ada,Dr,31\n" * 4 + "2,Bo,45\n3,Cy,52\n4,Di,28\n",
        "name,street,city\nAda,Elm Road,Rome\n" + "".join(f"{n},Oak Way\nFlat {n},Oslo\n" for n in "BCD"),
        "id,name,size\n" + full_rows(6) + "7,a\n8,b\n9,c\nTotal,24\n" + full_rows(6),
    ],
    ids=["just-one", "field-missing-in-the-middle", "line-breaks-without-quotes", "total"],
)
def test_damage_is_not_taken_for_a_habit(db, text):
    db.table("", db.write("t.csv", text))
    error = db.error()
    assert "malformed record" in error.message_primary and "minFields" not in error.message_hint
