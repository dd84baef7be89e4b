"""Joins on vectors under UPDATE, DELETE, MERGE and FOR UPDATE, which may have to recheck a row."""

import pytest

from support.plans import executed_scan, joins, planned_scan

ROWS = 20000
SOURCES = [
    "t",
    "(SELECT n, word, max(extra) AS extra FROM t GROUP BY n, word)",
    "(SELECT * FROM t WHERE n % 2 = 0 UNION ALL SELECT * FROM t WHERE n % 2 = 1)",
    "(SELECT t.* FROM t JOIN t AS other USING (n))",
]
STATEMENTS = [
    "UPDATE target SET word = s.word || target.word FROM {} s WHERE s.n = target.n AND s.extra >= 0",
    "UPDATE target SET word = 'found' WHERE n IN (SELECT n FROM {} s)",
    "DELETE FROM target USING {} s WHERE s.n = target.n AND s.word <> target.word",
    "DELETE FROM target WHERE NOT EXISTS (SELECT FROM {} s WHERE s.n = target.n)",
    """MERGE INTO target USING {} s ON s.n = target.n
        WHEN MATCHED THEN UPDATE SET word = s.word || target.word
        WHEN NOT MATCHED AND s.n < 9 THEN INSERT VALUES (-s.n, s.n, s.word)""",
    """WITH locked AS (SELECT id, s.word || target.word AS word FROM target LEFT JOIN {} s USING (n)
        FOR UPDATE OF target) INSERT INTO target SELECT -id, 0, word FROM locked""",
]

# The server's own recheck of a MERGE from a UNION ALL depends on its plan.
CASES = [
    statement.format(rows)
    for statement in STATEMENTS
    for rows in SOURCES
    if not ("MERGE" in statement and "UNION" in rows)
]

# Of the rows with a partner, one keeps it, one loses it and one gets another; one without is changed too.
CHANGE = """UPDATE test.target SET word = 'w2' WHERE id IN (2, 5); UPDATE test.target SET n = -7 WHERE id = 3;
    UPDATE test.target SET n = 77 WHERE id = 4"""


@pytest.fixture(autouse=True)
def source(db):
    rows = "".join(f"{n},w{n},{n % 10}\n" for n in range(ROWS))
    db.table("n int, word text, extra int", db.write("a.csv", f"n,word,extra\n{rows}"))
    db.run("CREATE TABLE target (id int, n int, word text)")


def fill_target(db):
    db.run("TRUNCATE target; INSERT INTO target VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c'), (4, 4, 'd')")
    db.run("INSERT INTO target VALUES (5, -5, 'e'), (6, NULL, 'f'); ANALYZE target")


@pytest.mark.parametrize("sql", CASES)
def test_rows_that_change_meanwhile_are_treated_as_with_an_ordinary_table(db, sql):
    fill_target(db)
    assert joins(db, sql) and db.plan(sql, "VERBOSE")
    db.rows_after_waiting(CHANGE, sql)
    found = db.rows("TABLE target ORDER BY id")

    fill_target(db)
    db.run("ALTER FOREIGN TABLE t RENAME TO file; CREATE TABLE t AS TABLE file; ANALYZE t")
    db.rows_after_waiting(CHANGE, sql)
    assert found == db.rows("TABLE target ORDER BY id")


@pytest.mark.default_costs
def test_the_scan_drops_rows_without_a_partner_and_reads_only_what_is_used(db):
    fill_target(db)
    scan = executed_scan(db, "UPDATE target SET word = t.word FROM t WHERE t.n = target.n")
    assert scan["Columns Read"] == ["n", "word"] and scan["Actual Rows"] < ROWS / 10


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE target SET word = t::text FROM t WHERE t.n = target.n RETURNING target.word",
        "DELETE FROM target USING t WHERE t.n = target.n RETURNING (SELECT t::text)",
    ],
)
def test_a_whole_row_that_the_statement_names_is_read(db, sql):
    fill_target(db)
    assert planned_scan(db, sql)["Columns Read"] == ["n", "word", "extra"]
    assert sorted(db.rows(sql)) == [(f"({n},w{n},{n})",) for n in range(1, 5)]


def test_a_partitioned_target_is_joined_by_the_server(db):
    db.run("CREATE TABLE parted (n int, word text) PARTITION BY RANGE (n)")
    db.run("CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (5)")
    db.run("CREATE TABLE high PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1), (7)")
    sql = "UPDATE parted SET word = t.word FROM t WHERE t.n = parted.n RETURNING parted.*"
    assert not joins(db, sql) and sorted(db.rows(sql)) == [(1, "w1"), (7, "w7")]
