"""csv_spark_read as the source of a statement that changes rows."""

import pytest

STATEMENTS = [
    "UPDATE stock s SET n = f.n FROM {} WHERE s.id = f.id",
    "MERGE INTO stock s USING {} ON s.id = f.id WHEN MATCHED THEN UPDATE SET n = f.n",
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_rows_and_estimate(db, statement):
    file = db.write("a.csv", "id,n\n" + "".join(f"{i},{i + 1}\n" for i in range(50_000)))
    statement = statement.format(f"csv_spark_read('{file}') AS f(id int, n int)")
    db.run("CREATE TABLE stock AS SELECT 7 AS id, 0 AS n")
    (scan,) = (line for line in db.plan(statement, "COSTS").splitlines() if "csv_spark_read" in line)
    assert 25_000 < int(scan.split("rows=")[1].split()[0]) < 100_000
    db.run(statement)
    assert db.rows("TABLE stock") == [(7, 8)]
