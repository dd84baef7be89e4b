"""An object store gives the files that a disk does, in few requests."""

import datetime
import random
from urllib.parse import parse_qsl, unquote, urlsplit

import psycopg
import pytest

from support.compressors import zip_of
from support.faulty import Answer, file_answer
from support.listing import write_named
from support.plans import use_serial_plans
from support.remote import COLUMNS, SUMS, make_server, numbered, sums_of

PAGE_SIZE = 1000


def content_of(key):
    return f'"{key}"\n'.encode()


def page_of(keys, query):
    prefix = query.get("prefix", "")
    names = {key for key in keys if key.startswith(prefix)}
    if "delimiter" in query:
        names = {prefix + "".join(name.removeprefix(prefix).partition("/")[:2]) for name in names}
    names = sorted(name for name in names if name > query.get("continuation-token", ""))
    items = [
        f"<CommonPrefixes><Prefix>{name}</Prefix></CommonPrefixes>"
        if name.endswith("/")
        else f"<Contents><Key>{name}</Key><Size>{len(content_of(name))}</Size></Contents>"
        for name in names[:PAGE_SIZE]
    ]
    if len(names) > PAGE_SIZE:
        items.append("<IsTruncated>true</IsTruncated>")
        items.append(f"<NextContinuationToken>{names[PAGE_SIZE - 1]}</NextContinuationToken>")
    return f"<ListBucketResult>{''.join(items)}</ListBucketResult>".encode()


def serve_bucket(db, web, keys):
    def respond(asked):
        url = urlsplit(asked.target)
        query = dict(parse_qsl(url.query))
        key = unquote(url.path).removeprefix("/bucket/")
        if "list-type" in query:
            return Answer(200, page_of(keys, query))
        return file_answer(asked, content_of(key)) if key in keys else Answer(404)

    web.respond = respond
    make_server(db, endpoint=web.url())
    use_serial_plans(db)


def outcome(db, path, **options):
    db.table("name text", path=path, server="store", **options)
    try:
        return db.rows()
    except psycopg.Error as error:
        return error.sqlstate


@pytest.mark.parametrize("seed", range(4))
def test_bucket_and_disk_agree(db, web, seed):
    generator = random.Random(seed)
    folders = ["a", "a-b", "ab", "é", "è", "_t"] if seed % 2 else ["k=1", "k=2", "k=10"]
    files = ["x.csv", "y.csv", "a.txt", "_SUCCESS"]
    keys = {
        "/".join(["in", *generator.choices(folders, k=generator.randint(1, 2)), generator.choice(files)])
        for _ in range(25)
    }
    write_named(db, *keys)
    serve_bucket(db, web, keys)
    segments = [*folders[:2], "*", "*", "a*", "k=?", "{a,ab,k=2}", "x.csv", "*.csv"]
    read = 0
    for _ in range(40):
        glob = "/".join(["in", *generator.choices(segments, k=generator.randint(0, 3))])
        options = generator.choice([{}, {"recursiveFileLookup": "true"}, {"defaults": "spark"}])
        on_disk = outcome(db, f"{db.folder}/{glob}", **options)
        assert outcome(db, f"s3://bucket/{glob}", **options) == on_disk, (glob, options)
        read += isinstance(on_disk, list)
        marked = outcome(db, f"{db.folder}/{glob}", requireMarker="_SUCCESS", **options)
        assert outcome(db, f"s3://bucket/{glob}", requireMarker="_SUCCESS", **options) == marked, glob
    assert read >= 10


DAYS = [datetime.date(2023, 1, 1) + datetime.timedelta(n) for n in range(1000)]
FLAT = ("day date", "in/day=%Y-%m-%d/x.csv")
NESTED = ("y int, m int, d int", "in/y=%Y/m=%m/d=%d/x.csv")


@pytest.mark.parametrize(
    "layout, path, condition, days, most",
    [
        (FLAT, "in", "day = '2024-02-29'", 1, 4),
        (FLAT, "in", "day >= '2025-08-01'", 57, 4),
        (FLAT, "in", "true", 1000, 4),
        (FLAT, "in/day=2024-02-*/x.csv", "true", 29, 3),
        (FLAT, "in/*/*.csv", "day = '2024-02-29'", 1, 3),
        (NESTED, "in/", "y = 2024 AND m = 2 AND d = 29", 1, 5),
        (NESTED, "in/", "y = 2024", 366, 27),
        (NESTED, "in/", "true", 1000, 3),
    ],
)
def test_partitions_take_few_requests(db, web, layout, path, condition, days, most):
    """The counts include planning's one request."""
    columns, key = layout
    serve_bucket(db, web, {day.strftime(key) for day in DAYS})
    db.table(f"name text, {columns}", path=f"s3://bucket/{path}", server="store")
    db.plan(f"SELECT * FROM t WHERE {condition}")
    assert len(web.log) == 1
    web.log.clear()
    assert len(db.rows(f"SELECT * FROM t WHERE {condition}")) == days
    downloads = [asked for asked in web.log if asked.target.endswith("x.csv") and not asked.is_probe]
    assert len(downloads) == days
    assert len(web.log) - days <= most


def test_import_lists_one_level(db, web):
    serve_bucket(db, web, {"in/a[1].csv", "in/d/b.csv", "in/_SUCCESS", "inner.csv"})
    options = "path 's3://bucket/in', header 'false'"
    db.run(f"IMPORT FOREIGN SCHEMA f FROM SERVER store INTO test OPTIONS ({options})")
    tables = db.rows("SELECT foreign_table_name FROM information_schema.foreign_tables ORDER BY 1")
    assert [db.rows(f"TABLE {name}") for (name,) in tables] == [[("in/a[1].csv",)], [("in/d/b.csv",)]]


@pytest.mark.parametrize("ranges", [True, False])
def test_zip_with_and_without_ranges(db, web, ranges):
    db.table(COLUMNS, web.url("a.zip?from=/a.gz"))
    archive = zip_of({".DS_Store": "?", "a.csv": numbered(5000)}, 0)
    web.serve(archive, ranges=ranges)
    assert db.rows(SUMS) == sums_of(5000)
    web.serve(zip_of({"a.csv": numbered(5000), "b.csv": numbered(1)}), ranges=ranges)
    assert db.value("SELECT count(*) FROM t") == 5001
    for length in (len(archive) // 2, archive.index(b"PK\x01\x02")):
        web.serve(archive[:length], ranges=ranges)
        assert db.error(SUMS).sqlstate == "22P04"
