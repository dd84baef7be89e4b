"""What is asked for before it is needed, and how a store's distance weighs on the plan."""

import threading
import time
from collections import Counter
from dataclasses import replace

import pytest

from support.faulty import Answer, file_answer
from support.mock_stores import bucket_answer
from support.plans import use_parallel_plans, use_serial_plans
from support.remote import COLUMNS, SUMS, make_server, numbered, sums_of

PARTS = 40
PART_ROWS = 8000


@pytest.fixture(autouse=True)
def serial_plans(db):
    use_serial_plans(db)


def reads(web):
    return [asked for asked in web.log if asked.range and not asked.is_probe]


def test_ranges_over_slow_connections_are_requested_side_by_side(db, web):
    later_range = threading.Event()
    overlapped = []

    def respond(asked):
        time.sleep(0.02)
        first, last = asked.range
        if first <= 6_000_000 <= last:
            overlapped.append(later_range.wait(15))
        elif first > 9_000_000:
            later_range.set()
        return replace(file_answer(asked, numbered(150_000)), body_delay=0.05)

    web.respond = respond
    db.table(COLUMNS, web.url("data.csv"))
    assert db.rows(SUMS) == sums_of(150_000)
    assert overlapped == [True]
    assert max(last - first for first, last in (asked.range for asked in web.log)) < 3 * 2**20


def test_a_fast_connection_to_a_distant_server_gets_long_ranges(db, web):
    web.respond = lambda asked: time.sleep(0.2) or file_answer(asked, numbered(150_000))
    db.table(COLUMNS, web.url("data.csv"))
    assert db.rows(SUMS) == sums_of(150_000)
    assert max(last - first for first, last in (asked.range for asked in web.log)) > 3 * 2**20


def test_more_files_are_requested_side_by_side_as_a_scan_goes_on(db, web):
    together = threading.Barrier(100)

    def respond(asked):
        if not asked.is_probe and int(asked.target[1:4]) >= 100:
            together.wait(15)
        return file_answer(asked, numbered(2))

    web.respond = respond
    db.table(COLUMNS, web.url("{%s}.csv" % ",".join(f"{n:03}" for n in range(200))))
    assert len(db.rows("SELECT * FROM t LIMIT 1")) == 1 and len(reads(web)) < 50
    assert db.value("SELECT count(*) FROM t") == 400
    assert not together.broken


def test_small_files_are_requested_side_by_side(db, web):
    names = [f"f{n:02}" for n in range(21)]
    together = threading.Barrier(10)

    def respond(asked):
        if not asked.is_probe and "f00" not in asked.target:
            together.wait(15)
        return file_answer(asked, numbered(2))

    web.respond = respond
    db.table(COLUMNS, web.url("{%s}.csv" % ",".join(names)))
    assert db.value("SELECT count(*) FROM t") == 42
    assert not together.broken and len(reads(web)) == len(names)


def serve_parts(db, web, change=lambda answer: answer):
    """Files that are longer than a first range."""
    objects = {f"in/{n:02}.csv": numbered(PART_ROWS) for n in range(PARTS)}
    web.respond = lambda asked: change(bucket_answer(asked, objects))
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/in/", server="store")
    return [tuple(PARTS * total for total in sums_of(PART_ROWS)[0])]


def test_files_are_asked_for_whole_once_one_has_been_read_through(db, web):
    sums = serve_parts(db, web)
    assert db.rows(SUMS) == sums
    assert [asked.target for asked in reads(web) if asked.range[0] > 0] == ["/bucket/in/00.csv"]
    assert Counter(asked.target for asked in reads(web))[f"/bucket/in/{PARTS - 1}.csv"] == 1


def test_limit_asks_only_for_the_starts_of_files(db, web):
    serve_parts(db, web)
    assert len(db.rows("SELECT * FROM t LIMIT 5")) == 5
    assert max(asked.range[1] for asked in reads(web)) < 2**19


@pytest.mark.parametrize("parallel", [False, True])
def test_whole_files_that_are_cut_while_they_wait(db, web, parallel):
    sums = serve_parts(db, web, lambda answer: replace(answer, cut_at=600_000))
    if parallel:
        use_parallel_plans(db)
    assert ("Gather" in db.plan(SUMS)) == parallel
    assert db.rows(SUMS) == sums


@pytest.mark.parametrize(
    "files, size, suffix, is_shared",
    [(1, 2**28, "csv", False), (1000, 12_000, "csv", False), (200, 2**26, "csv.gz", True)],
    ids=["one large", "many small", "much to decompress"],
)
def test_workers_start_only_for_work_that_outweighs_their_waits(db, web, files, size, suffix, is_shared):
    items = (f"<Contents><Key>in/{n}.{suffix}</Key><Size>{size}</Size></Contents>" for n in range(files))
    listing = Answer(200, f"<ListBucketResult>{''.join(items)}</ListBucketResult>".encode())
    web.respond = lambda asked: time.sleep(0.02) or listing
    make_server(db, endpoint=web.url())
    db.table(COLUMNS, "s3://bucket/in/", server="store")
    db.run("RESET max_parallel_workers_per_gather")
    assert ("Gather" in db.plan(SUMS)) == is_shared
