"""Shorthands for tests of which files a table reads."""

from pathlib import Path

from support.plans import use_serial_plans


def write_named(db, *names):
    """Files whose only value is their own name."""
    for name in names:
        db.write(name, f'"{name}"\n')


def names_read(db, path="", **options):
    """The values of such files, in the order of the scan."""
    use_serial_plans(db)
    db.table("name text", path=f"{db.folder}/{path}", **options)
    return [name for (name,) in db.rows()]


def open_descriptors(db):
    """What the connection's process holds open in the test's folder."""
    links = Path(f"/proc/{db.connection.info.backend_pid}/fd").iterdir()
    return [target for target in map(Path.readlink, links) if target.is_relative_to(db.folder)]
