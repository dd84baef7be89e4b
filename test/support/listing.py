"""Shorthands for tests of which files a table reads."""

import re
from pathlib import Path


def write_named(db, *names):
    """Files whose only value is their own name."""
    for name in names:
        db.write(name, f'"{name}"\n')


def names_read(db, path="", **options):
    """The values of such files, in the order of the scan."""
    db.run("SET max_parallel_workers_per_gather = 0")
    db.table("name text", path=f"{db.folder}/{path}", **options)
    return [name for (name,) in db.rows()]


def follow_hint(db, diagnostic):
    db.run(re.search(r"ALTER FOREIGN TABLE .*?\);", diagnostic.message_hint)[0])


def open_descriptors(db):
    """What the connection's process holds open in the test's folder."""
    links = Path(f"/proc/{db.connection.info.backend_pid}/fd").iterdir()
    return [target for target in map(Path.readlink, links) if target.is_relative_to(db.folder)]


def force_parallel(db):
    db.run("SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0")
    db.run("SET csv_spark_fdw.work_unit_size = 4096")
