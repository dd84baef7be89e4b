"""Servers that cut, stall, refuse and lie: the right rows or an error, never fewer rows."""

import itertools
import os
import random
import subprocess
import time
import zlib
from dataclasses import replace

import pytest

from support.compressors import zip_of
from support.faulty import Answer, file_answer
from support.plans import use_parallel_plans, use_serial_plans
from support.remote import COLUMNS, SUMS, numbered, open_cursor, sums_of
from support.servers import free_ports

ROWS = 30_000
CONTENT = numbered(ROWS)
KINDS = {
    "ranges": {},
    "no ranges": {"ranges": False},
    "no version": {"etag": False},
    "neither": {"ranges": False, "etag": False},
}
every_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture(autouse=True)
def table(db, web):
    db.table(COLUMNS, web.url("data.csv"))
    use_serial_plans(db)


def headers_of(answer):
    """For a probe, whose answer would otherwise be read as the file."""
    return replace(answer, cut_at=0)


def spoil(web, change, times=None, content=CONTENT, **kind):
    """Passes the answers to reads through change: all of them, or so many."""
    count = itertools.count()

    def respond(asked):
        answer = file_answer(asked, content, **kind)
        is_spared = asked.is_probe or (times is not None and next(count) >= times)
        if asked.is_probe and answer.status == 200:
            return headers_of(answer)
        return answer if is_spared else change(answer)

    web.respond = respond


def reads(web):
    return [asked for asked in web.log if not asked.is_probe]


def without(answer, *headers):
    return replace(answer, headers={**answer.headers, **dict.fromkeys(headers)})


@every_kind
@pytest.mark.parametrize("has_length", [True, False])
def test_cut_bodies_are_resumed(db, web, kind, has_length):
    rng = random.Random(7)

    def cut(answer):
        answer = replace(answer, cut_at=rng.randrange(len(answer.body)))
        return answer if has_length else without(answer, "Content-Length")

    spoil(web, cut, times=4, **kind)
    assert db.rows(SUMS) == sums_of(ROWS)


def test_a_retry_asks_for_the_next_byte_of_the_same_version(db, web):
    spoil(web, lambda answer: replace(answer, cut_at=1234), times=1)
    assert db.rows(SUMS) == sums_of(ROWS)
    assert [asked.range[0] for asked in reads(web)[:2]] == [0, 1234]
    assert {asked.headers["If-Match"] for asked in reads(web)} == {web.respond(web.log[0]).headers["ETag"]}


def test_retries_go_on_while_they_make_progress(db, web):
    spoil(web, lambda answer: replace(answer, cut_at=20_000))
    assert db.rows(SUMS) == sums_of(ROWS)


def test_body_that_is_always_cut_at_a_line_end(db, web):
    end = CONTENT.index(b"\n", 100_000) + 1
    spoil(web, lambda answer: replace(without(answer, "Content-Length"), cut_at=end), ranges=False)
    error = db.error(SUMS)
    assert error.sqlstate == "08006" and "ended early" in error.message_detail
    assert len(reads(web)) == 7


def test_chunked_body_without_its_last_chunk(db, web):
    chunk = b"%x\r\n%s\r\n" % (len(numbered(5)), numbered(5))
    endings = iter([b"", b"", b"", b"0\r\n\r\n"])
    headers = {"Content-Length": None, "Transfer-Encoding": "chunked"}
    web.respond = lambda asked: Answer(200, chunk + next(endings), headers)
    assert db.rows(SUMS) == sums_of(5)
    assert len(reads(web)) == 2


def test_file_without_a_version_that_differs_on_the_retry(db, web):
    answers = iter([Answer(200, CONTENT, cut_at=700_000), Answer(200, numbered(ROWS, "y"))])
    web.respond = lambda asked: headers_of(Answer(200, CONTENT)) if asked.is_probe else next(answers)
    assert "changed during the scan" in db.error(SUMS).message_primary


def test_server_that_ignores_if_match(db, web):
    def respond(asked):
        del asked.headers["If-Match"]
        return file_answer(asked, CONTENT if asked.range[0] == 0 else numbered(ROWS, "y"))

    web.respond = respond
    assert "ETag" in db.error(SUMS).message_detail


def test_server_that_ignores_some_ranges(db, web):
    web.respond = lambda asked: file_answer(asked, CONTENT, ranges=asked.range[0] == 0)
    assert db.rows(SUMS) == sums_of(ROWS)


@pytest.mark.parametrize("shift, works", [(-100, True), (100, False)])
def test_range_that_starts_elsewhere(db, web, shift, works):
    def respond(asked):
        first, last = asked.range
        asked.headers.replace_header("Range", f"bytes={first and first + shift}-{last}")
        return file_answer(asked, CONTENT)

    web.respond = respond
    if works:
        assert db.rows(SUMS) == sums_of(ROWS)
    else:
        assert "wrong range" in db.error(SUMS).message_detail


def test_body_longer_than_was_listed(db, web):
    spoil(web, lambda answer: Answer(200, CONTENT + b"1,x\n", {"Content-Length": None}), ranges=False)
    assert "changed during the scan" in db.error(SUMS).message_primary


def test_content_made_on_demand(db, web):
    seconds = itertools.count()

    def respond(asked):
        return Answer(200, CONTENT, {"Last-Modified": f"Sat, 01 Mar 2025 10:00:{next(seconds):02} GMT"})

    web.respond = respond
    assert db.rows(SUMS) == sums_of(ROWS)


@pytest.mark.parametrize(
    "encoding, encode",
    [
        ("UTF-8", bytes),
        ("deflate", zlib.compress),
        ("zstd", lambda content: subprocess.check_output(["zstd"], input=content)),
    ],
)
def test_other_content_encodings(db, web, encoding, encode):
    web.respond = lambda asked: Answer(200, encode(numbered(3)), {"Content-Encoding": encoding})
    assert db.rows(SUMS) == sums_of(3)


def test_unsupported_content_encoding(db, web):
    web.respond = lambda asked: Answer(200, numbered(3), {"Content-Encoding": "br"})
    assert "Content-Encoding" in db.error().message_detail


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504])
def test_passing_failures_are_retried(db, web, status):
    spoil(web, lambda answer: Answer(status, b"1,an error page\n"), times=1)
    assert db.rows(SUMS) == sums_of(ROWS)


def test_retry_after_is_honoured(db, web):
    spoil(web, lambda answer: Answer(429, headers={"Retry-After": "1"}), times=1)
    start = time.monotonic()
    assert db.rows(SUMS) == sums_of(ROWS)
    assert time.monotonic() - start >= 1


def test_retries_are_bounded_and_back_off(db, web):
    db.table(COLUMNS, web.url("data.csv"), ignoreCorruptFiles="true", ignoreMissingFiles="true")
    times = []

    def refuse(answer):
        times.append(time.monotonic())
        return Answer(503, b"<Error><Code>SlowDown</Code><Message>Reduce your rate</Message></Error>")

    spoil(web, refuse)
    error = db.error()
    assert error.message_primary == f'could not read "{web.url("data.csv")}"'
    assert error.message_detail == (
        'The server answered with status 503 (Service Unavailable): "SlowDown: Reduce your rate".'
        " That was the last of 6 attempts."
    )
    assert [b - a >= 0.095 * 2**n for n, (a, b) in enumerate(zip(times, times[1:]))] == [True] * 5


@pytest.mark.parametrize("status", [204, 304, 400, 403, 501])
def test_other_statuses_are_not_retried(db, web, status):
    spoil(web, lambda answer: Answer(status))
    assert f"status {status}" in db.error().message_detail
    assert len(reads(web)) == 1


def test_complaint_is_short_and_valid_text(db, web):
    web.respond = lambda asked: Answer(400, b"bad \xff\x1b " + b"words " * 100_000)
    detail = db.error().message_detail
    assert '"bad ?? words' in detail and len(detail) < 400


def test_file_that_vanishes_after_the_listing(db, web):
    spoil(web, lambda answer: Answer(404))
    assert db.error().sqlstate == "58P01"
    db.table(COLUMNS, web.url("data.csv"), ignoreMissingFiles="true")
    assert db.rows() == []


@pytest.mark.parametrize("cut_at", [None, 5000])
def test_stall_is_retried_and_then_an_error(db, web, cut_at):
    db.run("SET csv_spark_fdw.remote_timeout = '500ms'")
    spoil(web, lambda answer: replace(answer, stalls=True, cut_at=cut_at), times=1, content=numbered(100))
    assert db.rows(SUMS) == sums_of(100)
    spoil(web, lambda answer: replace(answer, stalls=True, cut_at=cut_at), ranges=False)
    assert "sent nothing for 500 ms" in db.error(SUMS).message_detail


def test_planning_guesses_when_the_server_fails(db, web):
    web.respond = lambda asked: Answer(503)
    assert "Foreign Scan" in db.plan("SELECT * FROM t")
    assert len(web.log) == 1


def test_nobody_listening(db):
    db.table(COLUMNS, f"http://127.0.0.1:{free_ports(1)[0]}/data.csv")
    error = db.error()
    assert error.sqlstate == "08006" and "connect" in error.message_detail


@pytest.mark.parametrize(
    "change",
    [
        lambda answer: replace(answer, stalls=True),
        lambda answer: replace(answer, stalls=True, cut_at=5000),
        lambda answer: Answer(503, headers={"Retry-After": "20"}),
    ],
    ids=["before the headers", "in the body", "between retries"],
)
def test_cancel(db, web, change):
    spoil(web, change)
    db.run("SET statement_timeout = '200ms'")
    start = time.monotonic()
    assert db.error().sqlstate == "57014"
    assert time.monotonic() - start < 5


@pytest.mark.parametrize("ranges", [True, False])
def test_cancel_inside_the_zip_librarys_callback(db, web, ranges):
    archive = zip_of({"a.csv": numbered(200_000)}, 0)
    db.table(COLUMNS, web.url("data.zip"), ignoreCorruptFiles="true")

    def stall_if_long(answer):
        return replace(answer, stalls=True, cut_at=200_000) if len(answer.body) > 200_000 else answer

    spoil(web, stall_if_long, content=archive, ranges=ranges)
    assert db.error(f"SET statement_timeout = '500ms'; {SUMS}").sqlstate == "57014"
    web.serve(archive, ranges=ranges)
    assert db.rows(SUMS) == sums_of(200_000)


def test_only_the_leader_of_a_parallel_scan_lists(db, web):
    db.table(COLUMNS, web.url("{a,b,c}.csv"))
    web.serve(CONTENT)
    use_parallel_plans(db, work_unit_size="DEFAULT")
    db.run(f"SET parallel_leader_participation = off; PREPARE sums AS {SUMS}")
    assert "Gather" in db.plan("EXECUTE sums")
    web.log.clear()
    assert db.rows("EXECUTE sums")[0][0] == 3 * ROWS
    assert sorted(asked.target for asked in web.log if asked.is_probe) == ["/a.csv", "/b.csv", "/c.csv"]


@every_kind
def test_idle_cursor_outlasts_the_time_out_and_its_connections(db, web, kind):
    db.run("SET csv_spark_fdw.remote_timeout = '1s'")
    content = numbered(100_000)
    spoil(web, lambda answer: replace(answer, cut_at=len(answer.body) // 2), 3, content, **kind)
    open_cursor(db)
    time.sleep(1.1)
    db.run("SAVEPOINT s; MOVE 20000 FROM c; ROLLBACK TO s")
    assert db.rows("FETCH ALL FROM c") == [(n,) for n in range(20_001, 100_000)]


def test_failure_of_a_file_fetched_early_waits_for_its_turn(db, web):
    def respond(asked):
        return Answer(403) if "b.csv" in asked.target and not asked.is_probe else file_answer(asked, CONTENT)

    web.respond = respond
    db.table(COLUMNS, web.url("{a,b}.csv"))
    assert len(db.rows(f"SELECT id FROM t LIMIT {ROWS}")) == ROWS
    assert "b.csv" in db.error().message_primary


def test_nothing_is_left_after_errors_and_unfinished_scans(db, web):
    def holdings():
        contexts = db.value("SELECT count(*) FROM pg_backend_memory_contexts WHERE name LIKE 'csv\\_spark%'")
        return contexts, len(os.listdir(f"/proc/{db.connection.info.backend_pid}/fd"))

    def exercise():
        db.rows("SELECT * FROM t LIMIT 8000")
        db.error("SELECT 1 / (id - 8000) FROM t")

    web.serve(numbered(12_000))
    db.table(COLUMNS, web.url("{a,b,c}.csv"))
    holdings()
    exercise()
    before = holdings()
    for _ in range(10):
        exercise()
    assert holdings() == before


@every_kind
def test_buffers_stay_small(db, web, kind):
    web.respond = lambda asked: time.sleep(0.01) or file_answer(asked, numbered(200_000), **kind)
    db.table(COLUMNS, web.url("{a,b,c,d,e,f,g,h,i,j,k,l}.csv"))
    open_cursor(db)
    db.run("MOVE 100000 FROM c")
    held = db.value("SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE name LIKE '%fdw request'")
    assert 2**19 < held < 13 * 2**20


def test_a_refused_range_does_not_make_a_file_empty(db, web):
    refusal = Answer(416, headers={"Content-Range": f"bytes */{len(CONTENT)}"})
    web.respond = lambda asked: refusal if asked.range else Answer(200, CONTENT)
    assert db.rows(SUMS) == sums_of(ROWS)
