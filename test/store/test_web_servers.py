"""Web servers and proxies as they really answer: slices, exports made on request, and shared links."""

import gzip
import itertools
from dataclasses import replace

import pytest

from support.database import report
from support.faulty import Answer, redirect
from support.mock_stores import bucket_answer
from support.plans import use_parallel_plans
from support.remote import COLUMNS, SUMS, make_server, numbered, sums_of


def as_slice_with_200(answer, dropped):
    if answer.status != 206:
        return answer
    return replace(answer, status=200, headers={**answer.headers, **dict.fromkeys(dropped)})


@pytest.mark.parametrize("dropped", [[], ["Content-Range"], ["Content-Range", "Content-Length"], ["ETag"]])
@pytest.mark.parametrize("path", ["{}bucket/in/a.csv", "s3://bucket/in/a.csv", "s3://bucket/in/"])
def test_range_answered_with_200_and_only_its_slice(db, web, dropped, path):
    objects = {}
    web.respond = lambda asked: as_slice_with_200(bucket_answer(asked, objects), dropped)
    make_server(db, endpoint=web.url())
    db.table("id int", path.format(web.url()), server="store", header="false")
    for content in (b"", b"1", b"123"):
        objects["in/a.csv"] = content
        assert db.rows() == ([(int(content),)] if content else [])
    objects["in/a.csv"] = numbered(30_000)
    db.table(COLUMNS, path.format(web.url()), server="store")
    assert db.rows(SUMS) == sums_of(30_000)


@pytest.mark.parametrize("content, rows", [(numbered(3), 3), (b"", 0)])
@pytest.mark.parametrize("headers", [{}, {"ETag": '"1"'}])
def test_refused_range_without_a_size(db, web, content, rows, headers):
    web.respond = lambda asked: Answer(416, b"", headers) if asked.range else Answer(200, content, headers)
    db.table(COLUMNS, web.url("a.csv"))
    assert db.value("SELECT count(*) FROM t") == rows


def serve_export(web, rows_of, has_length=True):
    builds = itertools.count(1)

    def respond(asked):
        build = next(builds)
        headers = {"ETag": f'"{build}"', **({} if has_length else {"Content-Length": None})}
        return Answer(412) if "If-Match" in asked.headers else Answer(200, numbered(rows_of(build)), headers)

    web.respond = respond


@pytest.mark.parametrize("has_length", [True, False])
def test_export_is_built_once_for_a_scan(db, web, has_length):
    serve_export(web, lambda build: 20_000 + build, has_length)
    db.table(COLUMNS, web.url("export?format=csv"))
    db.run(f"SET max_parallel_workers_per_gather = 0; PREPARE sums AS {SUMS}; EXECUTE sums")
    builds = len(web.log)
    assert db.rows("EXECUTE sums") == sums_of(20_000 + builds + 1)
    assert len(web.log) == builds + 1


@pytest.mark.parametrize("growth", [1, -1])
def test_export_that_a_worker_asks_for_again(db, web, growth):
    serve_export(web, lambda build: 20_000 + 1000 * growth * build)
    db.table(COLUMNS, web.url("export.csv"))
    use_parallel_plans(db, work_unit_size=4096)
    db.run("SET parallel_leader_participation = off")
    assert db.rows(SUMS) == sums_of(20_000 + 1000 * growth * len(web.log))


@pytest.mark.parametrize("second", [numbered(20_000, "y"), numbered(10)], ids=["other", "shorter"])
def test_two_builds_of_an_export_are_never_joined(db, web, second):
    first = Answer(200, numbered(20_000), {"ETag": '"1"'}, cut_at=700_000)
    web.respond = lambda asked: first if asked.is_probe else Answer(200, second, {"ETag": '"2"'})
    db.table(COLUMNS, web.url("export.csv"))
    assert db.error(SUMS).sqlstate in ("55000", "08006")


def test_link_that_sets_a_cookie_on_its_way(db, web, other_web):
    elsewhere = other_web.url("a.csv").replace("127.0.0.1", "localhost")

    def respond(asked):
        if asked.target == "/share":
            return Answer(302, headers={"Location": "/check", "Set-Cookie": "FedAuth=77uPD94bWwg; path=/"})
        return redirect(elsewhere) if asked.headers["Cookie"] == "FedAuth=77uPD94bWwg" else Answer(403)

    web.respond = respond
    other_web.serve(numbered(10_000))
    db.table(COLUMNS, web.url("share"))
    assert db.rows(SUMS) == sums_of(10_000)
    first_hops = [asked for asked in web.log if asked.target == "/share"]
    assert not any("Cookie" in asked.headers for asked in first_hops + other_web.log)

    echo = Answer(403, b"bad 77uPD94bWwg")
    web.respond = lambda asked: respond(asked) if asked.target == "/share" else echo
    assert "bad ***" in report(db.error())


def test_plan_follows_a_redirect_to_the_size(db, web, other_web):
    web.respond = lambda asked: redirect(other_web.url("a.csv"))
    other_web.respond = lambda asked: Answer(206, b"i", {"Content-Range": f"bytes 0-0/{2**32}"})
    db.table(COLUMNS, web.url("a.csv"))
    db.run("SET parallel_setup_cost = 1")  # it also scales the cost of a slow answer
    assert "Gather" in db.plan(SUMS)


@pytest.mark.parametrize("path", ["{}bucket/in/", "s3://bucket/in/", "s3://bucket/in/*", "gs://bucket/in/*"])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_object_that_is_decompressed_unless_gzip_is_accepted(db, web, path, name):
    def respond(asked):
        answer = bucket_answer(asked, {f"in/{name}": gzip.compress(numbered(10_000), 0, mtime=0)})
        stored = {"x-goog-stored-content-encoding": "gzip"}
        if name not in asked.target or answer.status >= 400:
            return answer
        if "gzip" in asked.headers["Accept-Encoding"]:
            return replace(answer, headers={**answer.headers, **stored, "Content-Encoding": "gzip"})
        weak = {"ETag": f"W/{answer.headers['ETag']}", "Content-Length": None}
        return Answer(200, numbered(10_000), {**stored, **weak})

    web.respond = respond
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, path.format(web.url()) + ("" if "*" in path else name), server="store")
    assert db.rows(SUMS) == sums_of(10_000)


def compressed_on_the_way(answer, content):
    headers = {"ETag": f"W/{answer.headers['ETag']}", "Content-Encoding": "gzip", "Content-Length": None}
    return Answer(200, gzip.compress(content, 1), headers)


@pytest.mark.parametrize("path", ["in/", "in/a.csv"])
@pytest.mark.parametrize("rows", [3, 30_000])
def test_object_that_is_compressed_if_gzip_is_accepted(db, web, path, rows):
    def respond(asked):
        answer = bucket_answer(asked, {"in/a.csv": numbered(rows)})
        is_recoded = answer.status == 206 and "gzip" in asked.headers["Accept-Encoding"]
        return compressed_on_the_way(answer, numbered(rows)) if is_recoded else answer

    web.respond = respond
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, f"s3://bucket/{path}", server="store")
    assert db.rows(SUMS) == sums_of(rows)


def test_object_that_never_comes_as_it_is_stored(db, web):
    plain = Answer(200, numbered(3), {"ETag": '"1"', "x-goog-stored-content-encoding": "gzip"})
    packed = compressed_on_the_way(plain, numbered(3))
    web.respond = lambda asked: packed if "gzip" in asked.headers["Accept-Encoding"] else plain
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/a.csv", server="store")
    assert "as it is stored" in db.error().message_detail
