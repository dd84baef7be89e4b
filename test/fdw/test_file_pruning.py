"""Conditions on partition and _file_* columns keep other files from being opened."""

import pytest

from support.plans import executed_scan, use_parallel_plans

DAMAGED = b"\x1f\x8b\x08 this is no gzip stream"


@pytest.fixture
def sales(db):
    """Six files of one row, by year and region, and one more that no query can read."""
    for year in (2022, 2023, 2024):
        for number, region in enumerate(("north", "south")):
            db.write(f"year={year}/region={region}/{region}-{year}.csv", f"{year % 100 * 10 + number}\n")
    db.write("year=1999/region=lost/lost.csv.gz", DAMAGED)
    db.table("n int, year int, region text, _file_name text, _file_size bigint")
    db.error("SELECT n FROM t")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT (SELECT sum(n) FROM t WHERE year = y) FROM unnest(ARRAY[2024, 2022, 5, 2024]) y",
        """SELECT sum(n) FROM unnest(ARRAY[2024, 2022, 5, 2024]) WITH ORDINALITY v(y, place)
           LEFT JOIN LATERAL (SELECT n FROM t WHERE year = y OFFSET 0) s ON true
           GROUP BY place ORDER BY place""",
    ],
)
def test_each_rescan_chooses_again(db, sales, sql):
    assert db.rows(sql) == [(481,), (441,), (None,), (481,)]
    assert executed_scan(db, sql)["Files Read"] == 6


def test_in_parallel(db, sales):
    use_parallel_plans(db)
    sql = "SELECT sum(n) FROM t WHERE year >= (SELECT 2023) AND _file_name LIKE 's%'"
    assert db.value(sql) == 472
    scan = executed_scan(db, sql)
    assert scan["Parallel Aware"] and scan["Files Read"] == 2


def test_each_rescan_of_a_gather_chooses_again(db, sales):
    use_parallel_plans(db, **{"csv_spark_fdw.enable_pushdown": "off"})
    total = "SELECT sum(n) FROM t WHERE year >= (SELECT y)"
    sql = f"SELECT ({total}) FROM unnest(ARRAY[2024, 2022, 3000, 2023]) y"
    assert db.rows(sql) == [(481,), (1383,), (None,), (942,)]
    scan = executed_scan(db, sql)
    assert scan["Parallel Aware"] and scan["Files Read"] == 12
