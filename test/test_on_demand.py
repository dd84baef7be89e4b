"""The network and archive libraries are loaded only by a query that needs them."""

import zipfile
from pathlib import Path

LIBRARIES = ["libarchive", "libcurl", "libexpat"]


def loaded(db):
    maps = db.value("SELECT pg_read_file('/proc/self/maps')")
    return [name for name in LIBRARIES if f"/{name}." in maps]


def test_a_local_file_needs_none(db):
    """If this fails, a function that is newly called lacks its stand-in; see src/on_demand.h."""
    before = loaded(db)
    db.table("a integer", db.write("a.csv", "a\n1\n"), header="true")
    assert db.rows() == [(1,)]
    assert loaded(db) == before and "libarchive" not in before


def test_an_archive_needs_only_its_own(db):
    path = Path(db.write("a.zip", b""))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.csv", "a\n1\n")
    before = loaded(db)
    db.table("a integer", path, header="true")
    assert db.rows() == [(1,)]
    assert loaded(db) == ["libarchive", *before]
