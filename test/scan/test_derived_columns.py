"""Generated columns, _rescued_data, and columns that have had several names."""

from datetime import date

import pytest

from support.database import report
from support.plans import executed_scan, is_parallel, use_parallel_plans

RATIO = "a int, ratio int GENERATED ALWAYS AS (100 / a) STORED"
DAY = """n int, _file_name text, day date GENERATED ALWAYS AS (make_date(substr(_file_name, 1, 4)::int,
         substr(_file_name, 5, 2)::int, substr(_file_name, 7, 2)::int)) STORED"""


def test_generated_columns_of_each_kind_of_vector(db):
    db.write("a.csv", "a,b\n" + "".join(f"{n},w{n}\n" for n in range(3000)) + ",z\n")
    columns = """a int, b text, c numeric(8,1) GENERATED ALWAYS AS (a / 4.0) STORED,
        d text GENERATED ALWAYS AS (upper(b)) STORED, e int[] GENERATED ALWAYS AS (ARRAY[a, 1]) STORED,
        f float8 GENERATED ALWAYS AS (a * 0.5) STORED, g int GENERATED ALWAYS AS (7) STORED"""
    db.table(columns)
    db.run(f"CREATE TABLE twin ({columns}); INSERT INTO twin (a, b) SELECT a, b FROM t")
    sums = "SELECT sum(c), max(d), sum(g) FROM {}"
    for sql in ("SELECT * FROM {}", "SELECT e FROM {} WHERE c > 700", sums):
        assert db.rows(sql.format("t")) == db.rows(sql.format("twin"))


@pytest.mark.parametrize("kind", ["STORED", "VIRTUAL"])
def test_failing_expression_makes_the_record_malformed(db, kind):
    if kind == "VIRTUAL" and db.connection.info.server_version < 180000:
        pytest.skip("virtual columns came with PostgreSQL 18")
    db.write("a.csv", "a\n4\n0\nx\n50\n1\n")
    db.table(RATIO.replace("STORED", kind) + ", CHECK (ratio < 100)", mode="DROPMALFORMED")
    assert db.rows() == [(4, 25), (50, 2)]
    assert db.value("SELECT count(*) FROM t") == 2
    rejects = db.rows("SELECT * FROM csv_spark_rejects('t')")
    assert [row[1:3] for row in rejects] == [(3, "ratio"), (4, "a"), (6, "ratio")]
    assert "division by zero" in rejects[0][3]


def test_failing_expression_under_the_other_modes(db):
    db.write("a.csv", "a\n4\n0\n")
    db.table(RATIO)
    assert db.error().sqlstate == "22012" and 'a.csv", line 3' in report(db.error())
    assert db.rows("SELECT ratio FROM t WHERE a <> 0") == db.rows("SELECT ratio FROM t LIMIT 1") == [(25,)]
    db.table(RATIO + ", _corrupt_record text, bad bool GENERATED ALWAYS AS (_corrupt_record > '') STORED")
    assert db.rows("SELECT ratio, bad FROM t") == [(25, None), (None, True)]


def test_users_function_is_not_run_on_dropped_records_nor_in_workers(db):
    db.write("a.csv", "a\n4\nx\n")
    db.run(
        """CREATE FUNCTION picky(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS
           $$ BEGIN IF $1 > 0 THEN RETURN -$1; END IF; RAISE 'not positive'; END $$"""
    )
    db.table("a int, b int GENERATED ALWAYS AS (picky(a)) STORED", mode="DROPMALFORMED")
    use_parallel_plans(db)
    assert db.rows() == [(4, -4)] and not is_parallel(db, "SELECT a FROM t")
    db.write("a.csv", "a\n4\n0\n")
    assert 'a.csv", line 3, generated column "b"' in report(db.error())


def test_error_hides_the_inputs_that_the_viewer_may_not_select(db, clerk):
    db.write("a.csv", "code\nsecret\n")
    db.run("CREATE DOMAIN whole AS int CHECK (VALUE > 0)")
    for kind in ("int", "whole"):
        db.table(f"code text, n {kind} GENERATED ALWAYS AS (code::int) STORED")
        assert "secret" in report(db.error("SELECT n FROM t"))
        db.run("GRANT SELECT (n) ON t TO clerk; SET ROLE clerk")
        error = db.error("SELECT n FROM t")
        assert error.sqlstate == "22P02" and "secret" not in report(error)
        db.run("RESET ROLE")


@pytest.mark.parametrize("parallel", [False, True])
def test_column_generated_from_the_name_prunes_files(db, parallel):
    for day in (1, 2, 3):
        db.write(f"2025030{day}.csv", f"n\n{day}\n")
    db.table(DAY)
    if parallel:
        use_parallel_plans(db)
    sql = "SELECT n, day FROM t WHERE day = '2025-03-02'"
    assert db.rows(sql) == [(2, date(2025, 3, 2))] and executed_scan(db, sql)["Files Read"] == 1
    db.write("latest.csv", "n\n9\n")
    assert 'latest.csv", generated column "day"' in report(db.error(sql))
    assert db.rows(f"{sql} AND _file_name LIKE '2%'") == [(2, date(2025, 3, 2))]


def test_column_generated_from_partitions_prunes_folders(db):
    db.write("y=2024/m=12/a.csv", "n\n1\n")
    db.write("y=2025/m=1/a.csv.gz", "damaged")
    db.table("n int, y int, m int, month int GENERATED ALWAYS AS (y * 100 + m) STORED")
    assert db.rows("SELECT n FROM t WHERE month < 202501") == [(1,)]


def test_rescued_data_has_the_fields_that_no_column_takes(db):
    db.write("k=1/a.csv", "id,k\n1,1\n")
    db.write("k=1/b.csv", 'Long Name,id,é,,é,\n"x ""y""",2,,v,"",\n')
    db.table("id int, k int, _rescued_data jsonb")
    assert db.rows("SELECT id, _rescued_data FROM t") == [
        (1, None),
        (2, {"Long Name": 'x "y"', "é": None, "_c3": "v", "_c4": ""}),
    ]
    assert db.rows("SELECT id FROM t WHERE _rescued_data ? 'Long Name' AND _rescued_data ? 'é'") == [(2,)]


def test_rescued_data_follows_each_files_header(db):
    for name, extra in zip("abc", "xxy"):
        db.write(f"{name}.csv", f"id,{extra}\n" + "".join(f"{n},{name}{n}\n" for n in range(2000)))
    db.table("id int, _rescued_data jsonb")
    assert db.rows("SELECT _rescued_data FROM t WHERE id = 1999") == [
        ({"x": "a1999"},),
        ({"x": "b1999"},),
        ({"y": "c1999"},),
    ]


def test_rescued_data_alone_holds_whole_records(db):
    db.write("a.csv", "id,name\n1,x\n")
    db.write("b.csv", "amount;id;note\n2,5;2;y\n")
    db.write("c.csv", "")
    db.table("_rescued_data jsonb")
    db.follow_hint(db.error())
    assert db.rows() == [({"id": "1", "name": "x"},), ({"id": "2", "amount": "2,5", "note": "y"},)]
    db.table("_rescued_data jsonb", db.folder / "a.csv", header="false")
    assert db.rows() == [({"_c0": "id", "_c1": "name"},), ({"_c0": "1", "_c1": "x"},)]


def test_exported_field_named_rescued_data_is_data(db):
    db.write("a.csv", "id,_rescued_data\n1,text\n")
    db.table("id int, _rescued_data text")
    assert db.rows() == [(1, "text")]
    db.write("a.csv", "id,more\n1,text\n")
    db.table("id int, _rescued_data text", header="true")
    assert "type jsonb" in db.error().message_hint


def test_column_is_found_under_any_of_its_names(db):
    for number, name in enumerate(["amount", "amt", "NET_TOTAL"]):
        db.write(f"{number}.csv", f"{name},id\n{number}0,{number}\n")
    db.table("""id int, amount int OPTIONS (columnNames '{amt,"Net total"}')""", header="true")
    assert db.rows() == [(0, 0), (1, 10), (2, 20)]
    db.write("3.csv", 'id,"sum, net"\n3,30\n')
    db.follow_hint(db.error())
    assert db.rows() == [(0, 0), (1, 10), (2, 20), (3, 30)]
    db.write("4.csv", "id,amt,amount\n4,1,2\n")
    assert db.error().sqlstate == "42702"


def test_own_name_gives_way_to_the_column_that_asks_for_it(db):
    db.write("a.csv", "price,net\n12,10\n")
    db.table("price int OPTIONS (columnNames '{net}'), gross int OPTIONS (columnName 'price')")
    assert db.rows() == [(10, 12)]
