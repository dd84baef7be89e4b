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
    "condition, numbers",
    [
        ("year = 2023", [230, 231]),
        ("region = 'south'", [221, 231, 241]),
        ("year IN (2022, 2024) AND upper(region) LIKE 'N%'", [220, 240]),
        ("year = 2022 OR region = 'north'", [220, 221, 230, 240]),
        ("(year = 2022 AND n > 0) OR (year = 2024 AND region = 'south' AND n < 999)", [220, 221, 241]),
        ("year = (SELECT 2024)", [240, 241]),
        ("year = current_setting('test.year')::int", [220, 221]),
        ("year = (SELECT NULL::int)", []),
        ("_file_name LIKE '%-2024.csv'", [240, 241]),
        ("_file_size < 5 AND _file_name LIKE region || '-2022%'", [220, 221]),
        ("random() < 2 AND year + 1 + 1 = 2025", [230, 231]),
    ],
)
def test_only_matching_files_are_opened(db, sales, condition, numbers):
    db.run("SET test.year = 2022")
    sql = f"SELECT n FROM t WHERE {condition}"
    assert [n for (n,) in db.rows(sql)] == numbers
    assert executed_scan(db, sql)["Files Read"] == len(numbers)
    assert db.value(f"SELECT sum(n) FROM t WHERE {condition}") == (sum(numbers) or None)


def test_explain_tells_folders_from_files(db, sales):
    scan = executed_scan(db, "SELECT n FROM t WHERE year > 2022 AND _file_name LIKE 'n%'")
    assert (scan["Folders Pruned"], scan["Files Pruned"], scan["Files Read"]) == (2, 2, 2)


def test_a_condition_that_also_needs_the_records_prunes_nothing(db, sales):
    assert "lost.csv.gz" in str(db.error("SELECT n FROM t WHERE year = 2023 OR n = 220").message_primary)


def test_parameters_of_a_generic_plan(db, sales):
    db.run("SET plan_cache_mode = force_generic_plan; PREPARE q AS SELECT sum(n) FROM t WHERE year = $1")
    assert [db.value(f"EXECUTE q({year})") for year in (2022, 2024, "NULL")] == [441, 481, None]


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


def test_null_partition(db):
    db.write("k=__HIVE_DEFAULT_PARTITION__/a.csv", "1\n")
    db.write("k=5/a.csv", "2\n")
    db.table("n int, k int")
    assert db.rows("SELECT n FROM t WHERE k IS NULL") == [(1,)]
    assert db.rows("SELECT n FROM t WHERE k <> 4") == [(2,)]
    assert executed_scan(db, "SELECT n FROM t WHERE k <> 4")["Files Read"] == 1


def test_each_rescan_of_a_gather_chooses_again(db, sales):
    use_parallel_plans(db)
    total = "SELECT sum(n) FROM t WHERE year >= (SELECT y)"
    sql = f"SELECT ({total}) FROM unnest(ARRAY[2024, 2022, 3000, 2023]) y"
    assert db.rows(sql) == [(481,), (1383,), (None,), (942,)]
    scan = executed_scan(db, sql)
    assert scan["Parallel Aware"] and scan["Files Read"] == 12
