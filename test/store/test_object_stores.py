"""Object stores and HDFS as their documentation says that they answer."""

import json

import pytest

from support.database import report
from support.faulty import Answer
from support.mock_stores import bucket_answer, hdfs_answer, is_signed_with, query_of, s3_error
from support.remote import COLUMNS, SUMS, make_server, numbered, sums_of
from support.servers import free_ports

CONTENT = numbered(3)
OBJECTS = {"in/a.csv": CONTENT}
KEYS = {"accessKey": "key-id", "secretKey": "secret"}


def keys_read(db, web, keys, path, columns="key text", **options):
    web.respond = lambda asked: bucket_answer(asked, {key: f"{key}\n".encode() for key in keys})
    make_server(db, endpoint=web.url())
    db.table(columns, f"s3://bucket/{path}", server="store", header="false", **options)
    return sorted(key for key, *_ in db.rows())


@pytest.mark.parametrize("path", ["d", "d/", "d/*", "d/*/*.csv", "d/day=*"])
@pytest.mark.parametrize("days", [1, 20])
def test_keys_with_doubled_slashes_are_read(db, web, path, days):
    keys = [f"d/day={day}/{name}" for day in range(days) for name in ("a.csv", "/a.csv", "//b.csv")]
    if "=" not in path:
        keys.append("d//day=0/c.csv")
    assert keys_read(db, web, keys, path, "key text, day int") == sorted(keys)
    assert db.value("SELECT count(*) FROM t WHERE day = 0") == sum("day=0" in key for key in keys)


def test_doubled_slash_makes_no_subfolder(db, web):
    keys = ["d/a.csv", "d//b.csv"]
    assert keys_read(db, web, keys + ["d//sub/c.csv"], "d", recursiveFileLookup="false") == sorted(keys)


@pytest.mark.parametrize("key", ["d/b.csv", "d//b.csv", "d/./b.csv", "/d/b.csv"])
def test_path_names_exactly_its_key(db, web, key):
    keys = ["d/b.csv", "d//b.csv", "d/./b.csv", "/d/b.csv"]
    assert keys_read(db, web, keys, key) == [key]


@pytest.mark.parametrize("status, tells_in_header", [(301, True), (400, True), (400, False)])
@pytest.mark.parametrize("path", ["in/a.csv", "in/"])
def test_bucket_in_another_region_gets_a_parallel_plan(db, web, status, tells_in_header, path):
    def respond(asked):
        if "/eu-west-2/s3/" not in asked.headers["Authorization"]:
            if tells_in_header:
                return Answer(status, headers={"x-amz-bucket-region": "eu-west-2"})
            return s3_error(status, "AuthorizationHeaderMalformed", "<Region>eu-west-2</Region>")
        if "list-type" not in asked.target:
            return Answer(206, b"i", {"Content-Range": f"bytes 0-0/{2**32}", "ETag": '"1"'})
        item = f"<Contents><Key>in/a.csv</Key><Size>{2**32}</Size></Contents>"
        return Answer(200, f"<ListBucketResult>{item}</ListBucketResult>".encode())

    web.respond = respond
    make_server(db, KEYS, endpoint=web.url())
    db.table(COLUMNS, f"s3://bucket/{path}", server="store")
    db.run("SET parallel_setup_cost = 1")  # it also scales the cost of a slow answer
    assert "Gather" in db.plan(SUMS)


def test_session_token_and_headers_are_signed(db, web):
    objects = {"in é+/a b=%.csv": CONTENT}
    headers = {"X-Amz-Request-Payer": "requester", "x-amz-meta": "a  b", "x-amz-meta-more": "c", "X-Key": "k"}
    refusal = Answer(403)
    web.respond = lambda asked: bucket_answer(asked, objects) if is_signed_with(asked, "secret") else refusal
    make_server(db, {**KEYS, "sessionToken": "to+ken/=", "headers": json.dumps(headers)}, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/in é+", server="store")
    assert db.rows(SUMS) == sums_of(3)
    sent = {**headers, "x-amz-security-token": "to+ken/="}
    assert all(asked.headers[name] == value for asked in web.log for name, value in sent.items())


@pytest.mark.parametrize(
    "code", ["SecondLevelDomainForbidden", "PathStyleDomainForbidden", "VirtualHostDomainRequired"]
)
def test_store_that_refuses_path_style(db, web, code):
    """The proxy answers for every host itself."""
    objects = {f"in/{n}.csv": CONTENT for n in range(10)}

    def respond(asked):
        if asked.headers["Host"] != "bucket.localhost:9000" or not is_signed_with(asked, "secret"):
            return s3_error(403, code)
        return bucket_answer(asked, objects, "/")

    def connect(**options):
        make_server(db, KEYS, endpoint="http://localhost:9000", proxy=web.url(), **options)
        db.table(COLUMNS, "s3://bucket/in/{0,1,2,3}.csv", server="store")
        web.log.clear()

    web.respond = respond
    connect()
    assert db.value("SELECT count(*) FROM t") == 12
    connect(pathStyleAccess="false")
    assert db.value("SELECT count(*) FROM t") == 12
    assert {asked.headers["Host"] for asked in web.log} == {"bucket.localhost:9000"}
    connect(pathStyleAccess="true")
    assert "pathStyleAccess" in db.error().message_hint


def refuse_reads(db, web, refusals):
    def respond(asked):
        return (asked.range and not asked.is_probe and next(refusals, None)) or bucket_answer(asked, OBJECTS)

    web.respond = respond
    make_server(db, KEYS, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/in/", server="store", ignoreCorruptFiles="true", ignoreMissingFiles="true")


def test_request_timeout_is_retried(db, web):
    refuse_reads(db, web, iter([s3_error(400, "RequestTimeout")] * 2))
    assert db.rows(SUMS) == sums_of(3)


@pytest.mark.parametrize("status, code", [(403, "InvalidObjectState"), (409, "BlobArchived")])
def test_archived_object_is_named_as_that(db, web, status, code):
    refuse_reads(db, web, iter([s3_error(status, code)] * 9))
    error = db.error()
    assert error.sqlstate == "55000" and "archived" in error.message_hint
    assert "in/a.csv" in error.message_primary and "credentials" not in report(error).lower()


def load_with_refusal(db, web, refusal):
    """The first file is served, and the other two are refused."""
    objects = {f"in/{n}.csv": numbered(n) for n in (1, 2, 3)}
    refused = ("/bucket/in/2.csv", "/bucket/in/3.csv")
    web.respond = lambda asked: refusal if asked.target in refused else bucket_answer(asked, objects)
    make_server(db, KEYS, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/in/", server="store")
    db.run(f"CREATE TABLE target ({COLUMNS})")
    return "SELECT rows, problem ~ 'archived' FROM csv_spark_load('t', 'target', skip_bad => true)"


@pytest.mark.parametrize(
    "status, code, sqlstate",
    [
        (400, "ExpiredToken", "42501"),
        (403, "SecurityTokenExpired", "42501"),
        (400, "AnotherWordForExpired", "08006"),
        (409, "AccountIsDisabled", "08006"),
        (407, "", "08006"),
    ],
)
def test_refusal_in_mid_load_makes_no_file_bad(db, web, status, code, sqlstate):
    assert db.error(load_with_refusal(db, web, s3_error(status, code))).sqlstate == sqlstate


def test_archived_object_is_a_bad_file(db, web):
    load = load_with_refusal(db, web, s3_error(403, "InvalidObjectState"))
    assert db.rows(load) == [(1, None), (0, True), (0, True)]


@pytest.mark.parametrize(
    "authority, target",
    [
        ("My Workspace@onelake.dfs.fabric.microsoft.com", "/onelake/My%20Workspace"),
        ("ws@westus-onelake.blob.fabric.microsoft.com", "/westus-onelake/ws"),
        ("box@acct.z12.dfs.storage.azure.net", "/acct/box"),
        ("box@acct.privatelink.blob.core.windows.net", "/acct/box"),
        ("$web@acct-secondary.blob.core.windows.net", "/acct/$web"),
        ("box@acct.blob.local.azurestack.external", "/acct/box"),
    ],
)
def test_other_hosts_of_azure(db, web, authority, target):
    web.serve(CONTENT)
    make_server(db, {"bearerToken": "token"}, endpoint=web.url())
    db.table(COLUMNS, f"abfss://{authority}/h.Lakehouse/a.csv", server="store")
    assert db.rows(SUMS) == sums_of(3)
    assert web.log[-1].target == f"{target}/h.Lakehouse/a.csv"


@pytest.mark.parametrize("path", ["in/a.csv", "in"])
@pytest.mark.parametrize(
    "content, listed",
    [(b"1\n23456\n", 4), (b"1\n", 0), (b"123\n" * 300_000, 2**20 + 2)],
    ids=["cut", "empty", "long"],
)
def test_hdfs_file_that_is_being_written(db, web, path, content, listed):
    web.respond = lambda asked: hdfs_answer(asked, content, listed)
    make_server(db, endpoint=web.url())
    db.table("n int", f"hdfs:///{path}", server="store", header="false")
    error = db.error("SELECT sum(n) FROM t")
    assert error.sqlstate == "55000" and "still being written" in error.message_detail
    web.respond = lambda asked: hdfs_answer(asked, content[:listed])
    assert db.rows() == [(int(line),) for line in content[:listed].split()]


STANDBY = Answer(403, b'{"RemoteException":{"exception":"StandbyException","message":"in state standby"}}')


def test_second_name_node_takes_over(db, web, other_web):
    def fail_over_in_mid_file(asked):
        if query_of(asked).get("offset", "0") != "0":
            web.respond = lambda asked: hdfs_answer(asked, numbered(30_000))
            other_web.respond = lambda asked: STANDBY
            return STANDBY
        return hdfs_answer(asked, numbered(30_000))

    web.respond, other_web.respond = lambda asked: STANDBY, fail_over_in_mid_file
    down = f"http://127.0.0.1:{free_ports(1)[0]}"
    make_server(db, {"delegationToken": "Kg+AFb"}, endpoint=f"{down},{web.url()}, {other_web.url()}")
    db.table(COLUMNS, "hdfs://cluster/in", server="store")
    assert db.rows(SUMS) == sums_of(30_000)
    assert {query_of(asked)["delegation"] for asked in web.log + other_web.log} == {"Kg+AFb"}


def test_standby_is_not_blamed_on_the_credentials(db, web):
    web.respond = lambda asked: STANDBY
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, "hdfs:///in", server="store")
    error = db.error()
    assert error.sqlstate == "08006" and "standby" in error.message_hint
