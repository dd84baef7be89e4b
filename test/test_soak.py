"""Long connections, many connections, and a standby."""

import gzip
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from support.backend import memory_mb
from support.cluster import Cluster
from support.database import Database

ROWS = 60_000
NUMBERS = "id,note\n" + "".join(f'{i},"line\n{i % 7}"\n' for i in range(ROWS))

# Each statement, and the SQLSTATE that it ends in.
MIX = [
    ("SELECT * FROM clean", None),
    ("SELECT note, sum(price), max(day) FROM clean GROUP BY 1", None),
    ("SELECT id FROM clean WHERE note LIKE '%é%' ORDER BY price DESC LIMIT 1", None),
    ("SELECT * FROM packed LIMIT 1", None),
    ("SELECT * FROM dirty", "22P02"),
    ("SELECT count(*) FROM cut", "22P04"),
    ("SELECT * FROM absent", "58P01"),
    ("SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(9) FROM packed", "57014"),
    ("SELECT * FROM csv_spark_check('cut'), csv_spark_rejects('dirty')", None),
    ("SELECT * FROM csv_spark_schema(current_setting('my.file'), '{\"inferSchema\": true}')", None),
]


def run_mix(db, queries):
    for i in range(queries):
        sql, sqlstate = MIX[i % len(MIX)]
        try:
            db.run(sql)
            assert sqlstate is None, sql
        except psycopg.Error as error:
            assert error.sqlstate == sqlstate, error


@pytest.mark.measures_memory
def test_ten_thousand_queries_leave_memory_and_descriptors_flat(db):
    text = "id;note;price;day\n1;café;1,5;25/12/2025\n2;thé;2,5;26/12/2025\n"
    columns = "id integer, note text, price numeric, day date"
    db.table(columns, db.write("clean.csv", text), name="clean")
    db.table(columns, db.write("packed.csv.gz", gzip.compress(text.encode("utf-16"))), name="packed")
    db.table(columns, db.write("dirty.csv", text + "x;;;\n"), name="dirty")
    db.table(columns, db.write("cut.csv.gz", gzip.compress(text.encode())[:-9]), name="cut")
    db.table(columns, db.folder / "absent.csv", name="absent")
    db.run("SELECT set_config('my.file', %s, false)", [str(db.folder / "clean.csv")])
    pid = db.connection.info.backend_pid

    run_mix(db, 500)
    memory, descriptors = memory_mb(pid, "RssAnon"), len(os.listdir(f"/proc/{pid}/fd"))
    run_mix(db, 10_000)
    assert len(os.listdir(f"/proc/{pid}/fd")) <= descriptors  # the server may close catalogs' files
    assert memory_mb(pid, "RssAnon") - memory < 1


def test_fifty_connections_at_once(db):
    db.table("id integer, note text", db.write("t.csv", NUMBERS))

    def ask(number):
        other = Database(db.cluster, db.folder)
        with other.connection:
            other.run("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0")
            sql = f"SELECT count(*), sum(id) FROM test.t WHERE id >= {number} AND note LIKE '%3'"
            return [other.rows(sql) for _ in range(3)]

    with ThreadPoolExecutor(50) as pool:
        for number, answers in enumerate(pool.map(ask, range(50))):
            ids = [i for i in range(number, ROWS) if i % 7 == 3]
            assert answers == [[(len(ids), sum(ids))]] * 3


def test_hot_standby(db):
    file = db.write("t.csv", NUMBERS + "x,y\n")
    db.table("id integer, note text", file, mode="DROPMALFORMED")
    db.run("CREATE TABLE kept (id integer)")

    with Cluster() as standby:
        standby.stop()
        settings = (standby.dir / "data/postgresql.conf").read_text()
        shutil.rmtree(standby.dir / "data")
        standby.run_as_server(
            "pg_basebackup", "-d", db.cluster.conninfo(), "-D", "data", "-R", "-N", "-c", "fast"
        )
        (standby.dir / "data/postgresql.conf").write_text(settings)
        standby.start()

        replica = Database(standby, db.folder)
        with replica.connection:
            replica.run("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0")
            assert replica.value("SELECT pg_is_in_recovery()")
            assert replica.value("SELECT sum(id) FROM test.t") == sum(range(ROWS))
            assert replica.rows("SELECT records, malformed FROM csv_spark_check('test.t')") == [(ROWS + 1, 1)]
            assert replica.value("SELECT count(*) FROM csv_spark_schema(%s)", [str(file)]) == 2
            assert replica.error("SELECT * FROM csv_spark_load('test.t', 'test.kept')").sqlstate == "25006"
