"""csv_spark_evolve."""

import pytest


def evolve(db):
    """Runs the statements, after which there must be none, and returns them without their start."""
    statements = [text for (text,) in db.rows("SELECT * FROM csv_spark_evolve('t')")]
    for statement in statements:
        db.run(statement)
    assert db.rows("SELECT * FROM csv_spark_evolve('t')") == []
    return [text.removeprefix("ALTER FOREIGN TABLE test.t ").removesuffix(";") for text in statements]


def test_new_missing_and_wider_columns(db):
    db.write("1.csv", "id,old\n1,x\n")
    db.table("id integer, old text")
    assert evolve(db) == []
    db.write("2.csv", "Unit Price,id\n1.5,3000000000\n")
    assert evolve(db) == [
        "ALTER COLUMN id TYPE bigint",
        "ALTER COLUMN old OPTIONS (ADD optional 'true')",
        "ADD COLUMN unit_price numeric OPTIONS (optional 'true')",
    ]
    assert db.rows() == [(1, "x", None), (3000000000, None, 1.5)]


@pytest.mark.parametrize(
    "declared, value, wider",
    [
        ("smallint", "7", None),
        ("boolean", "yes", None),
        ("text", "7", None),
        ("numeric(4,2)", "1.5", None),
        ("uuid", "a0000000-0000-0000-0000-000000000000", None),
        ("positive", "-1", None),
        ("integer CHECK (a > 0)", "-1", None),
        ("smallint", "70000", "integer"),
        ("integer", "1.5", "numeric"),
        ("bigint", "1.5", "numeric"),
        ("bigint", "1" * 25, "numeric(25,0)"),
        ("numeric(4,2)", "123.5", "numeric"),
        ("real", "1e+100", "double precision"),
        ("date", "2025-03-04 10:15:00", "timestamp without time zone"),
        ("timestamp", "2025-03-04 10:15:00Z", "timestamp with time zone"),
        ("varchar(2)", "123", "text"),
        ("boolean", "7", "text"),
        ("integer", "A-7", "text"),
    ],
)
def test_a_type_stays_for_as_long_as_it_fits(db, declared, value, wider):
    db.run("CREATE DOMAIN positive AS int CHECK (VALUE > 0)")
    db.write("1.csv", f"a,b\n{value},1\n")
    db.table(f"a {declared}, b int")
    assert evolve(db) == ([f"ALTER COLUMN a TYPE {wider}"] if wider else [])


def test_all_misfits_of_one_record_and_no_other_fault(db):
    db.write("1.csv", "a,b,c\n1,2,3\nx,2.5,3\n4,5\n")
    db.table("a int, b int, c int")
    assert "csv_spark_evolve" in db.error().message_hint
    assert evolve(db) == ["ALTER COLUMN a TYPE text", "ALTER COLUMN b TYPE numeric"]


def test_names_that_are_taken_or_hostile(db):
    db.write("1.csv", "Sum,total,it's); --\nx,y,z\n")
    db.table("total text OPTIONS (columnName 'Sum'), _line bigint")
    evolve(db)
    assert db.rows("SELECT total, total_2, it_s FROM t") == [("x", "y", "z")]


def test_files_without_a_header_and_new_folders(db):
    db.write("year=2024/1.csv", "1,x\n")
    db.write("year=2025/2.csv", "2,y,7\n")
    db.table("a int, b text")
    assert evolve(db) == ["ADD COLUMN _c2 integer OPTIONS (optional 'true')", "ADD COLUMN year integer"]
    assert db.rows() == [(1, "x", None, 2024), (2, "y", 7, 2025)]


def test_columns_that_rename_the_header_are_not_emptied(db):
    db.write("1.csv", "x,y\n1,2.5\n")
    db.table("a int, b int", header="true")
    assert evolve(db) == ["ALTER COLUMN b TYPE numeric"]
    db.write("2.csv", "x,y,z\n1,2,3\n")
    assert db.error("SELECT * FROM csv_spark_evolve('t')").sqlstate == "42703"


def test_no_files(db):
    db.table("a int")
    assert evolve(db) == []


def test_is_for_the_owner(db, clerk):
    db.table("a int")
    db.run("GRANT SELECT ON t TO clerk; SET ROLE clerk")
    assert db.error("SELECT * FROM csv_spark_evolve('t')").sqlstate == "42501"


def test_a_type_that_a_generated_column_depends_on_is_left_with_a_warning(db):
    db.write("1.csv", "id,n\n3000000000,70000\n")
    db.write("2.csv", "id\n1\n")
    db.table("id integer, n smallint, twice bigint GENERATED ALWAYS AS (2 * n) STORED")
    assert evolve(db) == ["ALTER COLUMN id TYPE bigint", "ALTER COLUMN n OPTIONS (ADD optional 'true')"]
    assert 'column "n" needs the type integer, but generated column "twice"' in db.notices[0]

    db.run("ALTER FOREIGN TABLE t DROP COLUMN twice")
    assert evolve(db) == ["ALTER COLUMN n TYPE integer"]
    assert db.rows() == [(3000000000, 70000), (1, None)]


@pytest.mark.parametrize("value, wider", [("3000000000", "bigint"), ("x", "text")])
def test_a_folders_value_widens_its_column(db, value, wider):
    db.write("k=1/a.csv", "n\n1\n")
    db.write(f"k={value}/a.csv", "n\n70000\n")
    db.table("n smallint, k integer")
    assert evolve(db) == ["ALTER COLUMN n TYPE integer", f"ALTER COLUMN k TYPE {wider}"]
    assert db.rows("SELECT n, k::text FROM t") == [(1, "1"), (70000, value)]


def test_a_partition_is_told_what_its_parent_needs(db):
    db.write("a.csv", "id,n,note\n1,70000,x\n")
    db.table("id integer, n smallint")
    db.run("CREATE TABLE parent (id integer, n smallint) PARTITION BY LIST (id)")
    db.run("ALTER TABLE parent ATTACH PARTITION t DEFAULT")
    assert evolve(db) == []
    assert 'column "n" needs the type integer, but is inherited' in db.notices[0]
    assert 'new column "note" of type text' in db.notices[1]

    db.run("ALTER TABLE parent ALTER n TYPE integer, ADD note text")
    assert evolve(db) == []
    assert db.rows("SELECT * FROM parent") == [(1, 70000, "x")]
