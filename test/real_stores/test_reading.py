"""What local paths have, every store has."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.plans import use_parallel_plans, use_serial_plans
from support.remote import COLUMNS, SUMS, make_role, numbered, open_cursor, sums_of

LARGE = 200_000
NAMES = ["a b", "1+1=2", "100%", "a%20b", "x&y;z#", "it's", "données", "表 😀"]
object_stores = pytest.mark.parametrize("folder", ["minio", "azurite"], indirect=True)


def test_large_file_serial_and_parallel(db, folder):
    folder.put("large.csv", numbered(LARGE))
    folder.table("large.csv")
    use_serial_plans(db)
    assert db.rows(SUMS) == sums_of(LARGE)
    use_parallel_plans(db, work_unit_size="DEFAULT")
    assert "Gather" in db.plan(SUMS)
    assert db.rows(SUMS) == sums_of(LARGE)


@pytest.mark.parametrize(
    "folder, scheme",
    [("minio", "s3a"), ("minio", "gs"), ("hdfs", "webhdfs")]
    + [("azurite", scheme) for scheme in ("abfs", "wasb", "wasbs")],
    indirect=["folder"],
)
def test_other_schemes(db, folder, scheme):
    folder.put("a.csv", numbered(3))
    folder.table(scheme=scheme)
    assert db.rows(SUMS) == sums_of(3)


def test_names(db, folder):
    for name in NAMES:
        folder.put(f"{name}/{name}.csv", f"id,note\n1,{name}\n".encode())
    folder.table("*/*.csv", f"{COLUMNS}, _file_name text")
    assert sorted(db.rows("SELECT note, _file_name FROM t")) == sorted((n, f"{n}.csv") for n in NAMES)
    for name in NAMES:
        for path in (name, f"{name}/{name}.csv", f"{name}/{name}*"):
            folder.table(path)
            assert db.rows() == [(1, name)]


def test_partitions_globs_and_codecs(db, folder):
    folder.put("at=10%3A00/part-0.csv.gz", gzip.compress(numbered(2)))
    folder.put("at=11%3A00/part-0.csv", numbered(3))
    folder.put("at=11%3A00/_SUCCESS", b"not data")
    folder.table(columns=f"{COLUMNS}, at text")
    assert db.rows("SELECT at, count(*) FROM t GROUP BY 1 ORDER BY 1") == [("10:00", 2), ("11:00", 3)]
    assert db.value("SELECT count(*) FROM t WHERE at = '11:00'") == 3
    folder.table("at=1?%3A00/*.{gz,zst}")
    assert db.rows(SUMS) == sums_of(2)


def test_empty_objects_and_folder_markers(db, folder):
    for key in ("", "/day=1", "/day=2", "/day=3"):
        folder.server.put_folder(folder.key + key)
    folder.put("day=1/a.csv", numbered(3))
    folder.put("day=2/empty.csv", b"")
    folder.table(columns=f"{COLUMNS}, day int")
    assert db.rows("SELECT day, count(*) FROM t GROUP BY 1") == [(1, 3)]
    for path in ("day=2/empty.csv", "day=3"):
        folder.table(path)
        assert db.rows() == []
    folder.table("day=4")
    assert db.error().sqlstate == "58P01"


@object_stores
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_content_encoding(db, folder, name):
    folder.put(name, gzip.compress(numbered(20_000), 0), encoding="gzip")
    use_parallel_plans(db, work_unit_size="DEFAULT")
    for path in (name, ""):
        folder.table(path)
        assert db.rows(SUMS) == sums_of(20_000)


@object_stores
def test_listing_of_several_pages(db, folder):
    days = 1020

    def put(day):
        folder.put(f"day={day}/a.csv", f"id,note\n{day},x\n".encode() if day % 50 == 0 else b"")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put, range(days)))
    folder.table(columns=f"{COLUMNS}, day int")
    use_serial_plans(db)
    db.plan("TABLE t")
    assert len(folder.relay.targets) == 1

    folder.relay.targets.clear()
    assert db.rows("SELECT id FROM t WHERE day = 950") == [(950,)]
    assert len(folder.relay.targets) <= 7
    assert any("marker=" in target or "continuation-token=" in target for target in folder.relay.targets)
    assert db.value("SELECT count(*) FROM csv_spark_check('t')") == days
    assert db.rows("SELECT id FROM t ORDER BY day") == [(day,) for day in range(0, days, 50)]

    folder.table("day=95?")
    assert db.rows() == [(950, "x")]
    assert all("prefix=" in target and "day%3D95" in target for target in folder.relay.targets[:2])


@pytest.mark.parametrize("change", ["same size", "shorter", "deleted"])
def test_object_replaced_under_a_cursor(db, folder, change):
    folder.put("a.csv", numbered(LARGE // 4))
    folder.table()
    open_cursor(db)
    if change == "deleted":
        folder.server.delete(f"{folder.key}/a.csv")
    else:
        folder.put("a.csv", numbered(LARGE // 4 if change == "same size" else 3, "y"))
    assert "changed during the scan" in db.error("MOVE ALL FROM c").message_primary


def test_idle_cursor_loses_its_connections(db, folder):
    folder.put("a.csv", numbered(LARGE))
    folder.table()
    open_cursor(db)
    seen = [(0,)]
    while rows := db.rows("FETCH 40000 FROM c"):
        seen += rows
        folder.relay.drop_connections()
    assert seen == [(n,) for n in range(LARGE)]


def test_reader_with_only_select_in_a_read_only_transaction(db, folder):
    folder.put("a.csv", numbered(3))
    folder.connect(None, roots=folder.url())
    make_role(db, "author")
    make_role(db, "reader")
    db.run("GRANT USAGE ON FOREIGN SERVER store TO author; SET ROLE author")
    options = ", ".join(f"{name} $${value}$$" for name, value in folder.server.credentials.items())
    db.run(f"CREATE USER MAPPING FOR author SERVER store OPTIONS ({options})")
    folder.table()
    db.run("GRANT SELECT ON t TO reader; SET ROLE reader; BEGIN READ ONLY")
    assert db.rows(SUMS) == sums_of(3)


def test_inference_import_check_and_load(db, folder):
    folder.put("orders/a.csv", b"id,amount\n1,2.50\n")
    folder.put("staff.csv", b"name\nAnn\n")
    options = f"path '{folder.url()}', header 'true', inferSchema 'true'"
    db.run(f"IMPORT FOREIGN SCHEMA files FROM SERVER store INTO test OPTIONS ({options})")
    assert db.rows("TABLE staff") == [("Ann",)] and db.rows("TABLE orders") == [(1, 2.5)]

    db.run("ALTER FOREIGN TABLE orders ADD _file_path text; CREATE TABLE kept (LIKE orders)")
    load = """SELECT file_path, rows FROM csv_spark_load('orders', 'kept', true, on_change => 'replace')
              WHERE rows > 0"""
    assert db.rows(load) == [(folder.url("orders/a.csv"), 1)]
    assert db.rows(load) == []
    folder.put("orders/a.csv", b"id,amount\n1,9.50\n")
    folder.put("orders/b.csv", b"id,amount\n2,much\n")
    assert db.rows("SELECT records, malformed FROM csv_spark_check('orders')") == [(1, 0), (1, 1)]
    assert db.rows(load) == [(folder.url("orders/a.csv"), 1)]
    assert db.rows("SELECT amount FROM kept") == [(9.5,)]
