"""Files on a real web server."""

import gzip
import os
from datetime import datetime, timezone

import pytest

from support.database import report
from support.nginx import nginx_server
from support.plans import use_parallel_plans, use_serial_plans
from support.remote import COLUMNS, SUMS, make_server, numbered, open_cursor, sums_of

LARGE = 200_000
LOCATIONS = ["", "no-ranges/", "no-etag/", "no-length/", "gzip-offered/"]


@pytest.fixture(scope="module")
def nginx():
    with nginx_server() as server:
        server.put("large.csv", numbered(LARGE))
        server.put("small.csv", numbered(3))
        yield server


@pytest.mark.parametrize("location", LOCATIONS)
@pytest.mark.parametrize("parallel", [False, True])
def test_large_file(db, nginx, location, parallel):
    db.table(COLUMNS, nginx.url(f"{location}large.csv"))
    if parallel:
        use_parallel_plans(db, work_unit_size="DEFAULT")
        assert "Gather" in db.plan(SUMS) or location == "no-length/"
    else:
        use_serial_plans(db)
    assert db.rows(SUMS) == sums_of(LARGE)


@pytest.mark.parametrize("location", LOCATIONS)
def test_empty_file(db, nginx, location):
    nginx.put("empty.csv", b"")
    db.table(COLUMNS, nginx.url(f"{location}empty.csv"))
    assert db.rows() == []


@pytest.mark.parametrize("location", LOCATIONS)
@pytest.mark.parametrize("size", [2**14, 2**19 - 1, 2**19, 2**19 + 1, 2**20])
def test_sizes_at_the_edges_of_buffers(db, nginx, location, size):
    lines = [f"{n:07}" for n in range(size // 8 - 1)]
    lines.append("z" * (size - 8 * len(lines)))
    nginx.put(f"{size}.csv", "\n".join(lines).encode())
    db.table("line text", nginx.url(f"{location}{size}.csv"), header="false")
    assert db.value("SELECT string_agg(line, ' ') FROM t") == " ".join(lines)


@pytest.mark.parametrize("location", LOCATIONS)
def test_evidence_far_into_the_file(db, nginx, location):
    nginx.put("days.csv", b"day\n" + b"03/04/2025\n" * 150_000 + b"25/04/2025\n")
    db.table("day date", nginx.url(f"{location}days.csv"))
    assert db.rows("SELECT count(*), min(day)::text FROM t") == [(150_001, "2025-04-03")]


def test_each_byte_is_fetched_once_over_a_few_connections(db, nginx):
    nginx.put("once.csv", numbered(LARGE))
    db.table(COLUMNS, nginx.url("once.csv"))
    use_serial_plans(db)
    assert db.rows(SUMS) == sums_of(LARGE)
    ranges = [(connection, size) for connection, _, size in nginx.log_of("once.csv") if size > 1]
    assert sum(size for _, size in ranges) == len(numbered(LARGE))
    assert len({connection for connection, _ in ranges}) < min(6, len(ranges))


def test_limit_fetches_little_and_planning_one_byte(db, nginx):
    nginx.put("limit.csv", numbered(LARGE))
    db.table(COLUMNS, nginx.url("limit.csv"))
    db.plan("SELECT * FROM t")
    assert [size for _, _, size in nginx.log_of("limit.csv")] == [1]
    assert len(db.rows("SELECT * FROM t LIMIT 5")) == 5
    assert sum(size for _, _, size in nginx.log_of("limit.csv")) < 2**20


@pytest.mark.parametrize(
    "path", ["packed.csv.gz", "packed.csv.gz?v=1", "gzip-encoded/packed.csv", "gzip-encoded/packed.csv.gz"]
)
def test_gzip_is_decoded_once(db, nginx, path):
    for name in ("packed.csv", "packed.csv.gz"):
        nginx.put(name, gzip.compress(numbered(LARGE // 10), 0))
    db.table(COLUMNS, nginx.url(path))
    use_parallel_plans(db, work_unit_size="DEFAULT")
    assert db.rows(SUMS) == sums_of(LARGE // 10)


@pytest.mark.parametrize(
    "name, spelling",
    [
        ("a b.csv", "a b.csv"),
        ("a b.csv", "a%20b.csv"),
        ("1+1=2.csv", "1+1=2.csv"),
        ("100%.csv", "100%.csv"),
        ("100%.csv", "100%25.csv"),
        ("données 表.csv", "données 表.csv"),
        ("plain.csv", "plain.csv#top"),
    ],
)
def test_names(db, nginx, name, spelling):
    nginx.put(name, numbered(2))
    db.table(COLUMNS, nginx.url(spelling))
    assert db.rows(SUMS) == sums_of(2)


def test_list_of_files_with_file_columns(db, nginx):
    for name, rows in (("jan", 1), ("feb", 2)):
        os.utime(nginx.put(f"months/{name}.csv", numbered(rows)), (10**9, 10**9))
    columns = f"{COLUMNS}, _file_name text, _file_size int, _file_modification_time timestamptz"
    db.table(columns, nginx.url("months/{jan,feb}.csv"))
    then = datetime.fromtimestamp(10**9, timezone.utc)
    assert db.rows("SELECT DISTINCT _file_name, _file_size, _file_modification_time FROM t ORDER BY 1") == [
        ("feb.csv", len(numbered(2)), then),
        ("jan.csv", len(numbered(1)), then),
    ]


def test_missing_member_of_a_list(db, nginx):
    db.table(COLUMNS, nginx.url("{small,absent}.csv"))
    error = db.error()
    assert error.sqlstate == "58P01" and "absent.csv" in report(error) and "404" in report(error)
    db.table(COLUMNS, nginx.url("{small,absent}.csv"), ignoreMissingFiles="true")
    assert db.rows(SUMS) == sums_of(3)


@pytest.mark.parametrize("location", ["", "no-etag/"])
@pytest.mark.parametrize("change", ["same size", "shorter", "deleted"])
def test_file_replaced_under_a_cursor(db, nginx, location, change):
    file = nginx.put("moving.csv", numbered(LARGE))
    os.utime(file, (10**9, 10**9))
    db.table(COLUMNS, nginx.url(f"{location}moving.csv"))
    open_cursor(db)
    if change == "deleted":
        file.unlink()
    else:
        nginx.put("moving.csv", numbered(LARGE if change == "same size" else 3, "y"))
    assert "changed during the scan" in db.error("MOVE ALL FROM c").message_primary


def test_tls_is_verified(db, nginx):
    url = f"https://127.0.0.1:{nginx.tls_port}/large.csv"
    db.table(COLUMNS, url)
    error = db.error()
    assert error.sqlstate == "08006" and "certificate" in error.message_detail
    assert "caFile" in error.message_hint

    make_server(db, caFile=nginx.ca_file)
    db.table(COLUMNS, url, server="store")
    assert db.rows(SUMS) == sums_of(LARGE)
    db.table(COLUMNS, url.replace("127.0.0.1", "localhost"), server="store")
    assert "host name" in db.error().message_detail


def test_user_and_password(db, nginx):
    make_server(db, {"user": "ann", "password": "open sesame", "hosts": nginx.url("")})
    db.table(COLUMNS, nginx.url("private/small.csv"), server="store")
    assert db.rows(SUMS) == sums_of(3)
    db.run("ALTER USER MAPPING FOR PUBLIC SERVER store OPTIONS (SET password 'open barley')")
    error = db.error()
    assert error.sqlstate == "42501" and "status 401" in error.message_detail


def test_inference_check_and_load(db, nginx):
    db.table("", nginx.url("small.csv"), header="true", inferSchema="true")
    assert db.rows("SELECT pg_typeof(id)::text, length(note) FROM t LIMIT 1") == [("integer", 90)]
    assert db.rows("SELECT file_path, records, problem FROM csv_spark_check('t')") == [
        (nginx.url("small.csv"), 3, None)
    ]
    db.run(f"CREATE TABLE kept ({COLUMNS})")
    assert db.rows("SELECT rows FROM csv_spark_load('t', 'kept')") == [(3,)]
    assert db.rows("SELECT rows FROM csv_spark_load('t', 'kept')") == []


def test_load_tells_files_apart_by_query_but_not_by_signature(db, nginx):
    db.run(f"CREATE TABLE kept ({COLUMNS})")
    db.table(COLUMNS, nginx.url("small.csv"))
    loaded = []
    for query in ("id=1&se=1&sig=one", "id=2&se=1&sig=one", "id=1&se=2&sig=two", "key=a", "key=b"):
        db.run(f"ALTER FOREIGN TABLE t OPTIONS (SET path '{nginx.url('small.csv')}?{query}')")
        loaded.append(len(db.rows("SELECT csv_spark_load('t', 'kept', on_duplicate => 'load')")))
    assert loaded == [1, 1, 0, 1, 1]


def test_rescans(db, nginx):
    db.table(COLUMNS, nginx.url("{large,small}.csv"))
    sql = "SELECT (SELECT id FROM t WHERE id >= n LIMIT 1) FROM unnest('{9000,2,50000,0}'::int[]) AS n"
    assert db.rows(sql) == [(9000,), (2,), (50000,), (0,)]


def test_planning_asks_once_however_often_it_sizes_the_table(db, nginx):
    nginx.put("sized.csv", numbered(100))
    db.table(COLUMNS, nginx.url("sized.csv"))
    db.run("ANALYZE t")  # or the planner would take a sample as well
    before = len(nginx.log_of("sized.csv"))
    db.plan("SELECT min(id), max(id) FROM t UNION ALL SELECT 0, count(*) FROM t")
    assert len(nginx.log_of("sized.csv")) == before + 1
