"""What is sent to object stores, and what is made of answers that no sound one gives."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from support.database import Database, report
from support.faulty import Answer, file_answer, redirect
from support.remote import COLUMNS, SUMS, make_server, numbered, sums_of

CONTENT = numbered(3)
KEYS = {"accessKey": "key-id", "secretKey": "secret"}


def test_region_is_learnt_from_a_refusal(db, web):
    def respond(asked):
        if "/eu-west-2/s3/" in asked.headers["Authorization"]:
            return file_answer(asked, CONTENT)
        return Answer(301, headers={"x-amz-bucket-region": "eu-west-2"})

    web.respond = respond
    make_server(db, KEYS, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/a.csv", server="store")
    assert db.rows(SUMS) == sums_of(3)


def test_headers_that_the_clouds_need(db, web):
    web.serve(CONTENT)
    make_server(db, KEYS, endpoint=web.url())
    db.table(COLUMNS, "gs://bucket/a.csv", server="store")
    assert db.rows(SUMS) == sums_of(3)
    headers = web.log[-1].headers
    assert "/auto/s3/" in headers["Authorization"] and "x-amz-content-sha256" in headers["Authorization"]
    assert headers["Accept-Encoding"] == "gzip" and "accept-encoding" not in headers["Authorization"]


def test_half_a_key_pair(db, web):
    make_server(db, {"accessKey": "key-id"}, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/a.csv", server="store")
    assert "secretKey" in db.error().message_primary


def test_bearer_token_for_google(db, web):
    web.serve(CONTENT)
    make_server(db, {"bearerToken": "token"}, endpoint=web.url())
    db.table(COLUMNS, "gs://bucket/a.csv", server="store")
    assert db.rows(SUMS) == sums_of(3)
    assert web.log[-1].headers["Authorization"] == "Bearer token"


def s3_page(keys, rest=""):
    items = "".join(f"<Contents><Key>{key}</Key><Size>{len(CONTENT)}</Size></Contents>" for key in keys)
    return f"<ListBucketResult>{items}{rest}</ListBucketResult>".encode()


def serve_bucket(db, web, page_for, folder_status=404):
    def respond(asked):
        query = parse_qs(urlsplit(asked.target).query)
        if "list-type" in query:
            return page_for(query.get("continuation-token", [None])[0])
        return file_answer(asked, CONTENT) if asked.target.endswith(".csv") else Answer(folder_status)

    web.respond = respond
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/in", server="store")


def next_token(token):
    return f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>"


@pytest.mark.parametrize("status", [200, 416, 403])
def test_folder_whose_name_is_an_empty_or_a_forbidden_object(db, web, status):
    serve_bucket(db, web, lambda token: Answer(200, s3_page(["in/a.csv"])), status)
    assert db.rows(SUMS) == sums_of(3)


def test_pages_that_are_empty_cut_or_refused(db, web):
    last = s3_page(["in/b.csv", "in/sub_$folder$"])
    attempts = iter([Answer(200, last, cut_at=40), Answer(503), Answer(200, last)])
    pages = {None: s3_page(["in/", "in/a.csv"], next_token("a+/=")), "a+/=": s3_page([], next_token("z"))}
    serve_bucket(db, web, lambda token: next(attempts) if token == "z" else Answer(200, pages[token]))
    assert db.value("SELECT count(*) FROM t") == 6


@pytest.mark.parametrize(
    "page",
    [
        b"",
        b"<html><body>Please log in</body></html>",
        s3_page(["in/a.csv"])[:-5],
        s3_page(["in/a.csv"], "<IsTruncated>true</IsTruncated>"),
        s3_page(["in/a.csv"], next_token("again")),
        s3_page(["elsewhere/a.csv"]),
        s3_page(["in/a%00.csv"], "<EncodingType>url</EncodingType>"),
        s3_page([], "<Contents><Key>in/a.csv</Key><Size>-1</Size></Contents>"),
        b'<!DOCTYPE a [<!ENTITY x "' + b"x" * 1000 + b'">]>' + s3_page(["in/" + "&x;" * 1000]),
    ],
    ids=["empty", "html", "cut", "no token", "loop", "other folder", "zero byte", "bad size", "entities"],
)
def test_bad_listing_is_an_error(db, web, page):
    serve_bucket(db, web, lambda token: Answer(200, page))
    assert db.error().message_primary == 'could not list "s3://bucket/in/"'


def hdfs_status(name="", **more):
    fields = {"ecPolicyObj": {"type": "RS", "length": 1}, "pathSuffix": name, "type": "FILE"}
    return {**fields, "length": len(CONTENT), "modificationTime": 10**12, "fileId": 7, **more}


def test_hadoop_3(db, web, other_web):
    """Its statuses hold objects, and its DataNodes decode a path once."""

    def name_node(asked):
        if "op=OPEN" in asked.target:
            return redirect(other_web.url(asked.target[1:]), 307)
        return Answer(200, json.dumps({"FileStatus": hdfs_status()}).encode())

    web.respond = name_node
    other_web.respond = lambda asked: Answer(200, CONTENT) if "/10%253A00" in asked.target else Answer(404)
    make_server(db, {"user": "ann", "password": "secret"}, endpoint=web.url())
    db.table(COLUMNS, "hdfs:///10%3A00.csv", server="store")
    assert db.rows(SUMS) == sums_of(3)
    assert not any("Authorization" in asked.headers for asked in other_web.log)


@pytest.mark.parametrize("body", [b"<html></html>", b"{}", b'{"FileStatus":{"type":"FILE"}}', b"[" * 100])
def test_endpoint_that_is_not_webhdfs(db, web, body):
    web.respond = lambda asked: Answer(200, body)
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, "hdfs:///a.csv", server="store")
    assert "not a listing" in report(db.error())


def test_keys_are_utf8_in_any_database(cluster, web):
    cluster.query("CREATE DATABASE remote_latin1 ENCODING LATIN1 TEMPLATE template0")
    db = Database(cluster, cluster.dir, database="remote_latin1")
    db.run("CREATE EXTENSION csv_spark_fdw")
    web.serve(CONTENT)
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/é.csv", server="store")
    assert db.rows(SUMS) == sums_of(3)
    assert web.log[-1].target == "/bucket/%C3%A9.csv"
    db.connection.close()
