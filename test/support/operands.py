"""Small tables for the tests of operators, and a comparison with the server's own operators.

a and b are files, with more rows than the least work_mem holds; b's keys are of other types than a's.
h is an ordinary table of b's first rows, and parts is a's rows in partitions of both kinds.
"""

from collections import Counter

from support.cluster import literal
from support.plans import PARALLEL, operators
from support.random_queries import create_types
from support.statement_tables import file_options

SHARED = {**PARALLEL, "csv_spark_fdw.work_unit_size": 20000}
ALONE = {"max_parallel_workers_per_gather": 0}
TIGHT = {"work_mem": "64kB", "hash_mem_multiplier": 1}
CONDITIONS = [ALONE, {**ALONE, **TIGHT}, SHARED, {**SHARED, **TIGHT}]


def cycle(*values):
    """SQL for each of the values in turn, and then NULL."""
    return f"(ARRAY[{', '.join(map(literal, values))}, NULL])[1 + id % {len(values) + 1}]"


# Each column's type and value.  Half of a's rows have one k.  Sums of x are exact in any order.
A_COLUMNS = {
    "id": ("integer", "id"),
    "g": ("smallint", "nullif(id % 7, 6)"),
    "k": ("integer", "CASE WHEN id % 2 = 0 THEN 5 WHEN id % 31 > 0 THEN id / 3 END"),
    "word": ("text", "CASE WHEN id % 17 > 0 THEN repeat('w', id % 40) || id % 5000 END"),
    "x": ("double precision", "CASE WHEN id % 13 > 0 THEN id * 7919 % 1001 / 4.0 - 100 END"),
    "price": ("numeric(8,2)", "CASE WHEN id % 11 > 0 THEN id * 104729 % 3001 / 100.0 END"),
    "day": ("date", "CASE WHEN id % 19 > 0 THEN date '2024-01-01' + id * 31 % 366 END"),
    "f": ("double precision", cycle("0", "-0.0", "1.5", "NaN", "Infinity", "0.1")),
    "d": ("numeric", cycle("1", "1.0", "1.50", "NaN", "1.500000000000000000000", "1e30", "0.00")),
    "padded": ("char(4)", cycle("a", "a ", "ab", "B")),
    "folded": ("text COLLATE caseless", cycle("ab", "AB", "é", "É", "z")),
    "span": ("interval", cycle("1 day", "24 hours", "1 month")),
}
B_COLUMNS = {
    "id": ("bigint", "id * 2"),
    "k": ("bigint", "CASE WHEN id % 23 > 0 THEN id / 2 + (id % 101 / 100)::bigint * 2 ^ 32 END"),
    "word": ("label", "CASE WHEN id % 5 > 0 THEN repeat('w', id % 35) || id END"),
    "f": ("real", cycle("-0.0", "1.5", "NaN", "0.1", "7")),
    "d": ("numeric(40,3)", cycle("1", "1.5", "NaN", "1e30", "0", "8")),
    "padded": ("char(7)", cycle("a", "ab ", "b")),
    "folded": ("text COLLATE caseless", cycle("aB", "É", "y")),
    "span": ("interval", cycle("30 days", "1 day", "1 hour")),
}


def declaration(columns):
    return ", ".join(f"{name} {kind}" for name, (kind, _) in columns.items())


def create_file_table(db, name, columns, count):
    values = ", ".join(f"({value})::{kind} AS {name}" for name, (kind, value) in columns.items())
    file = file_options(db, name, f"SELECT {values} FROM generate_series(1, {count}) id")
    db.run(f"CREATE FOREIGN TABLE {name} ({declaration(columns)}) {file}")


def create_operands(db):
    create_types(db)
    create_file_table(db, "a", A_COLUMNS, 12000)
    create_file_table(db, "b", B_COLUMNS, 9000)
    db.run("CREATE TABLE h AS SELECT * FROM b WHERE id <= 400; ALTER TABLE h ADD PRIMARY KEY (id); ANALYZE h")
    db.run(f"CREATE TABLE parts ({declaration(A_COLUMNS)}) PARTITION BY LIST (g)")
    for name, values in {"low": "0, 1, 2", "high": "3, 4"}.items():
        file = file_options(db, name, f"SELECT * FROM a WHERE g IN ({values})")
        db.run(f"CREATE FOREIGN TABLE {name} PARTITION OF parts FOR VALUES IN ({values}) {file}")
    db.run("CREATE TABLE rest PARTITION OF parts DEFAULT")
    db.run("INSERT INTO rest SELECT * FROM a WHERE g = 5 OR g IS NULL; ANALYZE rest")


def under(db, settings, action):
    with db.connection.transaction(force_rollback=True):
        db.run("; ".join(f"SET LOCAL {name} = '{value}'" for name, value in settings.items()))
        return action()


def printed_lines(db, sql):
    """By way of a file, which takes Python a small part of the time that fetching rows does."""
    file = db.write("result.txt", "")
    file.chmod(0o666)
    db.run(f"COPY ({sql}) TO {literal(str(file))}")
    return file.read_bytes().splitlines()


def compare_with_server(db, sql, operator, runs=True, conditions=CONDITIONS, in_order=False):
    """In each of the conditions, the rows are the server's; and the operator runs or not, unless None."""

    def rows():
        lines = printed_lines(db, sql)
        return Counter(enumerate(lines) if in_order else lines)

    expected = under(db, {**ALONE, "csv_spark_fdw.enable_pushdown": "off", "jit": "off"}, rows)
    for settings in conditions:
        found = under(db, settings, rows)
        assert (list(expected - found)[:5], list(found - expected)[:5]) == ([], []), settings
        assert runs in (None, bool(under(db, settings, lambda: operators(db, sql, operator)))), settings
    return expected
