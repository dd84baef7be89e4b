"""Shorthands for the tests of csv_spark_load: the source is t, and the target is work."""

import os

COLUMNS = "id integer, qty integer"
TAGGED = f"{COLUMNS}, _file_path text"
REPLACING = "'t', 'work', on_change => 'replace'"
REJECTS = "CREATE TABLE bin (file_path text, line bigint, column_name text, reason text, record text)"


def publish(db, name, *ids):
    """Writes a file with these ids, as a later version than any before it."""
    file = db.folder / name
    later = file.stat().st_mtime + 1 if file.exists() else 1700000000
    db.write(name, "id,qty\n" + "".join(f"{number},1\n" for number in ids))
    os.utime(file, (later, later))
    return str(file)


def prepare(db, target=COLUMNS, source=COLUMNS, **options):
    db.table(source, header="true", **options)
    db.run(f"CREATE TABLE work ({target})")


def load(db, arguments="'t', 'work'"):
    """Each file's name, with its number of rows or else its problem."""
    rows = db.rows(f"SELECT file_path, rows, problem FROM csv_spark_load({arguments})")
    return {os.path.basename(path): problem or count for path, count, problem in rows}


def load_error(db, arguments="'t', 'work'"):
    return db.error(f"SELECT * FROM csv_spark_load({arguments})")


def ids(db, table="work"):
    return [number for (number,) in db.rows(f"SELECT id FROM {table} ORDER BY id")]


def entries(db):
    return db.value("SELECT count(*) FROM csv_spark_ledger")
