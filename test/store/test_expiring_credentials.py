"""credentialsFile and credentialsCommand: when they are read, by whose leave, and that they stay secret."""

import json
import threading
import time
from pathlib import Path

import pytest

from support.cluster import literal
from support.compressors import zip_of
from support.database import report
from support.faulty import Answer, file_answer
from support.mock_stores import bucket_answer, is_signed_with, s3_error
from support.plans import use_parallel_plans, use_serial_plans
from support.remote import COLUMNS, SUMS, make_server, numbered, open_cursor, sums_of

FILES = 40


class Cloud:
    """A bucket that takes only the latest keys, which its file always holds."""

    def __init__(self, db, web):
        self.db, self.web = db, web
        self.file, self.runs_file = db.folder / "keys.json", db.write("runs", "")
        self.runs_file.chmod(0o666)
        self.objects = {f"in/{n}.csv": numbered(10) for n in range(FILES)} | {"large.csv": numbered(60_000)}
        self.edition = self.served = self.refused = self.requests_for_each_key = 0
        self.lock = threading.Lock()
        self.rotate()
        web.respond = self.respond

    def rotate(self, **more):
        self.edition += 1
        keys = {"AccessKeyId": "id", "SecretAccessKey": f"secret-{self.edition}", "SessionToken": "token"}
        self.db.write("new.json", json.dumps({"Version": 1, **keys, **more})).rename(self.file)

    def respond(self, asked):
        with self.lock:
            if not is_signed_with(asked, f"secret-{self.edition}"):
                self.refused += 1
                return s3_error(400, "ExpiredToken")
            self.served += 1
            if self.requests_for_each_key and self.served % self.requests_for_each_key == 0:
                self.rotate()
        return bucket_answer(asked, self.objects)

    def connect(self, option="credentialsCommand", path="in/", mapping=None):
        source = self.file if option == "credentialsFile" else f"echo >> {self.runs_file}; cat {self.file}"
        make_server(self.db, mapping, endpoint=self.web.url(), **{option: source})
        self.db.table(COLUMNS, f"s3://bucket/{path}", server="store")

    @property
    def runs(self):
        return len(self.runs_file.read_text())

    def count(self):
        return self.db.value("SELECT count(*) FROM t")


@pytest.fixture
def cloud(db, web):
    use_serial_plans(db)
    return Cloud(db, web)


each_source = pytest.mark.parametrize("option", ["credentialsFile", "credentialsCommand"])


def test_read_when_first_needed_and_kept(db, cloud):
    cloud.connect()
    db.table("a text", db.write("local.csv", "x\n"), name="here", server="store")
    assert db.rows("TABLE here") == [("x",)] and cloud.runs == 0
    assert [cloud.count(), cloud.count(), cloud.runs] == [10 * FILES, 10 * FILES, 1]
    cloud.rotate()
    assert [cloud.count(), cloud.runs] == [10 * FILES, 2]


@pytest.mark.parametrize("spell", [lambda at: at, lambda at: time.strftime("%FT%TZ", time.gmtime(at))])
def test_renewed_before_they_expire(db, cloud, spell):
    cloud.connect()
    expiry = int(time.time()) + 2
    cloud.rotate(Expiration=spell(expiry))
    cloud.count()
    time.sleep(max(0, expiry - time.time() - 0.2))
    cloud.rotate(Expiration=spell(expiry + 3600))
    cloud.count()
    runs = cloud.runs
    assert [cloud.count(), cloud.refused, cloud.runs] == [10 * FILES, 0, runs]


@each_source
@pytest.mark.parametrize("parallel", [False, True])
def test_scan_outlives_its_keys(db, cloud, option, parallel):
    if parallel:
        use_parallel_plans(db)
        db.run("SET parallel_leader_participation = off")
    cloud.requests_for_each_key = 15
    cloud.connect(option)
    assert ("Gather" in db.plan(SUMS)) == parallel
    assert db.rows(SUMS) == [tuple(FILES * total for total in sums_of(10)[0])]
    assert cloud.edition > 2 and cloud.refused > 0


def test_worker_whose_first_keys_are_all_replaced(db, web, cloud):
    def replace_keys_twice(asked):
        if ".csv" in asked.target and not asked.is_probe and cloud.edition < 3:
            cloud.rotate()
        return cloud.respond(asked)

    use_parallel_plans(db, 2**20, parallel_leader_participation="off")
    cloud.connect(path="large.csv")
    web.respond = replace_keys_twice
    assert "Gather" in db.plan(SUMS) and db.rows(SUMS) == sums_of(60_000)
    assert cloud.refused == 2


def test_cursor_outlives_its_keys_in_mid_file(db, cloud):
    cloud.connect(path="large.csv")
    open_cursor(db)
    cloud.rotate()
    assert db.rows("FETCH ALL FROM c") == [(n,) for n in range(1, 60_000)]
    assert cloud.runs == 2


@each_source
def test_load_outlives_its_keys(db, cloud, option):
    cloud.requests_for_each_key = 15
    cloud.connect(option)
    db.run(f"CREATE TABLE target ({COLUMNS})")
    db.run("SELECT * FROM csv_spark_load('t', 'target', skip_bad => true, on_duplicate => 'load')")
    assert db.rows("SELECT count(*), sum(id) FROM target") == [(10 * FILES, 45 * FILES)]
    assert cloud.edition > 2


def test_exploring_outlives_its_keys(db, cloud):
    cloud.objects["all.zip"] = zip_of({f"{n}.csv": numbered(8000) for n in range(3)}, 0)
    cloud.requests_for_each_key = 7
    cloud.connect()
    for path, rows in (("s3://bucket/in/", 10 * FILES), ("s3://bucket/all.zip", 24_000)):
        db.run(f"SELECT csv_spark_open('{path}', server => 'store', name => 'opened'); ANALYZE opened")
        read = f"csv_spark_read('{path}', server => 'store') AS t({COLUMNS})"
        assert db.rows("SELECT count FROM csv_spark_summary('opened')") == [(rows,), (rows,)]
        assert db.value(f"SELECT count(*) FROM {read}") == rows


def test_command_that_fails_in_mid_file_is_no_damage(db, cloud):
    cloud.objects["a.zip"] = zip_of({"a.csv": numbered(200_000)}, 0)
    cloud.connect(path="a.zip")
    db.run("ALTER FOREIGN TABLE t OPTIONS (ignoreCorruptFiles 'true')")
    open_cursor(db)
    cloud.rotate()
    cloud.file.unlink()
    assert db.error("FETCH ALL FROM c").sqlstate == "28000"


def test_refusal_has_them_read_again_only_once(db, web, cloud):
    web.respond = lambda asked: s3_error(403, "AccessDenied")
    cloud.connect(path="in/{1,2,3}.csv")
    error = db.error()
    assert error.sqlstate == "42501" and "again" in error.message_hint and cloud.runs == 2
    web.respond = cloud.respond
    cloud.rotate()
    assert cloud.count() == 30


def test_one_forbidden_object_among_many(db, web, cloud):
    web.respond = lambda asked: Answer(403) if "/in/7.csv" in asked.target else cloud.respond(asked)
    cloud.connect()
    assert "7.csv" in db.error().message_primary and cloud.runs == 2


def test_mapping_adds_headers_or_brings_its_own_keys(db, web, cloud):
    cloud.connect(mapping={"headers": "x-amz-request-payer: requester"})
    assert cloud.count() == 10 * FILES and web.log[-1].headers["x-amz-request-payer"] == "requester"
    cloud.connect(mapping={"accessKey": "own", "secretKey": "secret-1"})
    assert cloud.count() == 10 * FILES and "=own/" in web.log[-1].headers["Authorization"]


@pytest.mark.parametrize("names_host", [False, True])
def test_they_go_only_to_the_endpoint(db, web, other_web, names_host):
    file = db.write("keys.json", json.dumps({"bearerToken": "SECRET", "headers": {"X-Key": "SECRET"}}))
    for server in (web, other_web):
        server.serve(numbered(3))
    mapping = {"hosts": other_web.url()} if names_host else None
    make_server(db, mapping, endpoint=web.url(), credentialsFile=file)
    for server in (web, other_web):
        db.table(COLUMNS, server.url("a.csv"), server="store")
        assert db.rows(SUMS) == sums_of(3)
    assert not any("SECRET" in str(asked.headers) for asked in other_web.log)
    assert str(web.log[-1].headers).count("SECRET") == (0 if names_host else 2)


@pytest.mark.parametrize("status, names_host", [(404, False), (401, False), (401, True)])
def test_hint_where_they_were_not_sent(db, web, status, names_host):
    web.respond = lambda asked: file_answer(asked, b"") if asked.headers["Authorization"] else Answer(status)
    file = db.write("keys.json", json.dumps({"bearerToken": "SECRET"}))
    make_server(db, {"hosts": web.url()} if names_host else None, credentialsFile=file)
    db.table(COLUMNS, web.url("a.csv"), server="store", ignoreMissingFiles="true")
    assert "only the host in the option endpoint" in db.error().message_hint


@pytest.mark.parametrize(
    "command, problem",
    [
        ("cat {0}; cat {0} >&2; exit 3", "exit code 3"),
        ("cut -c 2- {0}", "not a JSON object"),
        ("echo [`cat {0}`]", "not a JSON object"),
        ("sed s/bearerToken/other/ {0}", "no credentials"),
        ("sed 's/2099/SECRET/' {0}", "expiration"),
        ("sed 's/SECRET/SECRET\\\\nX: 1/' {0}", "bearerToken"),
        ("yes `cat {0}`", "more than"),
        ("/no/such/tool", "not found"),
    ],
)
def test_failure_shows_no_output(db, web, command, problem):
    file = db.write("keys.json", json.dumps({"bearerToken": "SECRET", "expiration": "2099-01-01"}))
    script = db.write("script", command.format(file))
    make_server(db, endpoint=web.url(), credentialsCommand=f"sh {script}")
    db.table(COLUMNS, web.url("a.csv"), server="store")
    error = db.error()
    assert error.sqlstate == "28000" and problem in report(error) and "SECRET" not in report(error)
    assert web.log == [] and b'"SECRET", "exp' not in (db.cluster.dir / "log").read_bytes()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    "setting, sqlstate", [("statement_timeout", "57014"), ("csv_spark_fdw.remote_timeout", "28000")]
)
def test_command_is_stopped_with_all_that_it_started(db, web, cloud, setting, sqlstate):
    command = f"trap '' INT TERM; sleep 600 & echo $! >> {cloud.runs_file}; wait"
    make_server(db, endpoint=web.url(), credentialsCommand=command)
    db.table(COLUMNS, web.url("a.csv"), server="store")
    assert db.error(f"SET {setting} = '500ms'; TABLE t").sqlstate == sqlstate
    pids = cloud.runs_file.read_text().split()
    deadline = time.monotonic() + 30
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert pids and not any(map(is_running, pids))


@pytest.mark.parametrize(
    "option, needed, other",
    [
        ("credentialsFile", "pg_read_server_files", "pg_execute_server_program"),
        ("credentialsCommand", "pg_execute_server_program", "pg_read_server_files"),
    ],
)
def test_who_may_set_drop_or_redirect_them(db, clerk, option, needed, other):
    create = f"CREATE SERVER own FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS ({option} '/bin/true')"
    db.run(f"GRANT USAGE ON FOREIGN DATA WRAPPER csv_spark_fdw TO clerk; GRANT {other} TO clerk")
    db.run("SET ROLE clerk")
    assert needed in db.error(create).message_detail
    db.run(f"RESET ROLE; GRANT {needed} TO clerk; SET ROLE clerk; {create}")
    db.run(f"RESET ROLE; REVOKE {needed} FROM clerk; SET ROLE clerk")
    for change in (f"DROP {option}", f"SET {option} '/bin/false'", "region 'x'", "endpoint 'http://x'"):
        assert db.error(f"ALTER SERVER own OPTIONS ({change})").sqlstate == "42501"
    for statement in (
        f"CREATE FOREIGN TABLE t (a text) SERVER own OPTIONS (path '/a', {option} '/a')",
        f"CREATE USER MAPPING FOR clerk SERVER own OPTIONS ({option} '/a')",
        f"SELECT * FROM csv_spark_schema('/a', {literal(json.dumps({option: '/a'}))})",
    ):
        assert option.lower() in db.error(statement).message_primary.lower()
