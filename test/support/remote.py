"""Shorthands and sample data for the tests of remote files."""

from functools import cache

from support.database import option_list

COLUMNS = "id int, note text"
SUMS = "SELECT count(*), sum(id), sum(length(note)) FROM t"
PADDING = 90


@cache
def numbered(rows, letter="x"):
    """A file of about a hundred bytes a row."""
    return b"id,note\n" + "".join(f"{n},{letter * PADDING}\n" for n in range(rows)).encode()


def sums_of(rows):
    return [(rows, rows * (rows - 1) // 2, rows * PADDING)]


def make_server(db, credentials=None, name="store", **options):
    """A foreign server, with a mapping for everyone if there are credentials."""
    db.run(f"DROP SERVER IF EXISTS {name} CASCADE")
    clause = f"OPTIONS ({option_list(options)})" if options else ""
    db.run(f"CREATE SERVER {name} FOREIGN DATA WRAPPER csv_spark_fdw {clause}")
    if credentials:
        db.run(f"CREATE USER MAPPING FOR PUBLIC SERVER {name} OPTIONS ({option_list(credentials)})")


def make_role(db, name):
    """A role without privileges, but for the test's schema."""
    if not db.rows("SELECT FROM pg_roles WHERE rolname = %s", [name]):
        db.run(f"CREATE ROLE {name}")
    db.run(f"GRANT ALL ON SCHEMA test TO {name}")


def open_cursor(db):
    """Starts a serial scan of t, and leaves it after the first row."""
    db.run("BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT id FROM t")
    assert db.rows("FETCH 1 FROM c") == [(0,)]
