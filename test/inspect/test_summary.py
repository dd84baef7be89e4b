"""csv_spark_summary."""

import pytest

LOW, HIGH = "0a000000-0000-0000-0000-000000000000", "a0000000-0000-0000-0000-000000000000"


def summary(db, table="t"):
    return db.rows("SELECT * FROM csv_spark_summary(%s)", [table])


def test_each_kind_of_type(db):
    db.run("CREATE DOMAIN small AS int; CREATE TYPE size AS ENUM ('s', 'm', 'l')")
    db.write(
        "t.csv",
        "n,f,d,s,day,ok,id,j,e\n"
        f"9,1e200,1.50,b,2025-03-04,true,{HIGH},1,l\n"
        f"10,3e200,2.50,a,2024-12-31,false,{LOW},1,m\n"
        "10,,,a,,,,,\n",
    )
    db.table("n small, f float8, d numeric(3,2), s varchar(5), day date, ok bool, id uuid, j json, e size")
    assert summary(db) == [
        ("n", "small", 3, 0, 2, "9", "10", pytest.approx(29 / 3)),
        ("f", "double precision", 2, 1, 2, "1e+200", "3e+200", pytest.approx(2e200)),
        ("d", "numeric(3,2)", 2, 1, 2, "1.50", "2.50", 2),
        ("s", "character varying(5)", 3, 0, 2, "a", "b", None),
        ("day", "date", 2, 1, 2, "2024-12-31", "2025-03-04", None),
        ("ok", "boolean", 2, 1, 2, "false", "true", None),
        ("id", "uuid", 2, 1, 2, LOW, HIGH, None),
        ("j", "json", 2, 1, 1, None, None, None),
        ("e", "size", 2, 1, 2, "m", "l", None),
    ]


def test_no_rows_and_odd_names(db):
    db.run('CREATE TABLE "a ""b""" ("x); %s --" real, gone int); ALTER TABLE "a ""b""" DROP gone')
    assert summary(db, '"a ""b"""') == [("x); %s --", "real", 0, 0, 0, None, None, None)]


def test_of_a_file_in_one_statement(db):
    file = db.write("t.csv", "a\n1\n3\n")
    assert db.value("SELECT mean FROM csv_spark_summary(csv_spark_open(%s))", [str(file)]) == 2


def test_errors_speak_of_the_file_and_not_of_the_query(db):
    db.write("t.csv", "a\nx\n")
    db.table("a int")
    error = db.error("SELECT * FROM csv_spark_summary('t')")
    assert "line 2" in error.message_primary and error.context is None
    assert db.error("SELECT * FROM csv_spark_summary('pg_class_oid_index')").sqlstate == "42809"


def test_means_at_the_end_of_the_range(db):
    greatest = 1.7976931348623157e308
    db.write("t.csv", "f,n\n" + f"{greatest},-1e400\n" * 2)
    db.table("f float8, n numeric")
    assert [row[-1] for row in summary(db)] == [greatest, float("-inf")]


def test_views_and_pseudo_types(db):
    found = {name: low for name, *_, low, _, _ in summary(db, "pg_stats")}
    assert found["schemaname"] == db.value("SELECT min(schemaname) FROM pg_stats")
    assert found["most_common_vals"] is None


def test_the_widest_table(db):
    db.write("t.csv", ",".join(map(str, range(1600))) + "\n")
    db.table(", ".join(f"c{i} int" for i in range(1600)), header="false")
    assert [row[-1] for row in summary(db)] == list(range(1600))
    assert db.value("SHOW work_mem") == "4MB"


def test_a_type_without_a_hash(db):
    db.write("t.csv", "m\n1.50\n1.5\n10\n")
    db.table("m money")
    assert summary(db) == [("m", "money", 3, 0, 2, "$1.50", "$10.00", None)]


def test_privileges_and_row_security(db, clerk):
    db.write("t.csv", "a,secret\n1,x\n2,y\n")
    db.table("a int, secret text")
    db.run("CREATE TABLE parent (a int, secret text); ALTER FOREIGN TABLE t INHERIT parent")
    db.run("ALTER TABLE parent ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON parent USING (a = 1)")
    db.run("SET ROLE clerk")
    assert db.error("SELECT * FROM csv_spark_summary('t')").sqlstate == "42501"
    db.run("RESET ROLE; GRANT SELECT (a) ON t, parent TO clerk; SET ROLE clerk")
    assert summary(db) == [("a", "integer", 2, 0, 2, "1", "2", 1.5)]
    assert summary(db, "parent") == [("a", "integer", 1, 0, 1, "1", "1", 1)]
