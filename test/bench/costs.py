"""The sections that compare one of our jobs with another."""

import re
from dataclasses import replace

from bench import report
from bench.datasets import MIXED, Column, Dataset, draw
from bench.harness import Bench
from bench.timing import Result, check_agreement
from bench.workloads import EVERY_COLUMN, SUMS, every_column
from support.cluster import literal

# Set, these leave the reader nothing to recognise.
EVERY_OPTION = {"sep": ",", "escape": '"', "multiLine": "true", "encoding": "UTF-8", "locale": "en-US"}

EXPRESSIONS = [
    "price * (1 - discount)",
    "round(price / quantity, 2)",
    "least(price, 500)",
    "width_bucket(price, 0, 100000, 10)",
    "ln(price + 1)",
    "CASE WHEN status IN ('new', 'packed') THEN price ELSE 0 END",
    "date_trunc('month', created)",
    "extract(year FROM day)",
    "to_char(created, 'YYYY-MM')",
    "concat(country, '-', customer_id)",
    "replace(lower(email), '.com', '')",
    "(email ~ '^u1.*5@')::int",
    "regexp_replace(email, '^u', '')",
]


def compare(job: str, result: Result, baseline: str, base: Result, limit: float | None = None) -> None:
    """Reports two ways to the same answer."""
    check_agreement(job, {job: result, baseline: base})
    report.cost_row(job, result.seconds, baseline, base.seconds, limit)


def time_inference(bench: Bench, data: Dataset) -> float:
    options = literal('{"header": "true", "inferSchema": "true"}')
    result = bench.time(f"SELECT name FROM csv_spark_schema({literal(str(data.path))}, {options})")
    check_agreement("inference", {"found": result, "declared": Result(0, [[c.name] for c in data.columns])})
    return result.seconds


def spark(bench: Bench) -> None:
    """inference, date patterns and Spark's defaults"""
    report.cost_table("Spark's options, on one core")
    mixed = bench.data.mixed()
    if bench.wants("query", "inference"):
        scan = bench.time_table(mixed, EVERY_COLUMN)
        report.cost_row("inference", time_inference(bench, mixed), "reading every column", scan.seconds, 1)
    if bench.wants("query", "date-pattern"):
        iso = bench.data.medium()
        day_first = bench.data.derived(
            "day-first.csv", iso, lambda data: re.sub(rb",(\d{4})-(\d\d)-(\d\d),", rb",\3/\2/\1,", data)
        )
        sql = "SELECT min(day), max(day) FROM t"
        patterned = bench.time_table(day_first, sql, dateFormat="dd/MM/yyyy")
        compare("dateFormat 'dd/MM/yyyy'", patterned, "ISO dates", bench.time_table(iso, sql), 1.5)
    for name, sql in (("sums", SUMS), ("every-column", EVERY_COLUMN)):
        if bench.wants("query", f"defaults-{name}"):
            as_spark = bench.time_table(mixed, sql, defaults="spark")
            compare(f"defaults 'spark', {name}", as_spark, "our defaults", bench.time_table(mixed, sql), 1.05)


def recognition(bench: Bench) -> None:
    """recognising each file's dialect, against setting every option"""
    report.cost_table("Recognition, on one core")
    for name, dataset, limit in (("mixed", bench.data.mixed, 1.05), ("small", bench.data.small, 1.2)):
        if bench.wants("file", name):
            data = dataset()
            pinned = bench.time_table(data, SUMS, **EVERY_OPTION)
            drops = ", ".join(f'DROP "{option}"' for option in ("header", *EVERY_OPTION))
            bench.run(f"ALTER FOREIGN TABLE t OPTIONS ({drops})")
            compare(f"{name}, no options", bench.time(SUMS), "every option set", pinned, limit)


def spoil(data: bytes) -> bytes:
    """Puts a letter before the id of every hundredth record."""
    return re.sub(rb"\n(?=\d*00,)", b"\nx", data)


def with_other_types(bench: Bench) -> dict[str, Dataset]:
    uuid = Column("value", "uuid", "md5(i::text)::uuid")
    jsonb = Column("value", "jsonb", f"jsonb_build_object('n', {draw(20, 1000)}, 'tags', ARRAY['a', 'b'])")
    rows = bench.data.scaled(500_000)
    return {c.type: bench.data.generated(f"{c.type}.csv", [*MIXED, c], rows) for c in (uuid, jsonb)}


def untuned_spellings(bench: Bench, plain: Dataset) -> None:
    """The same rows, written in other ways."""
    data = bench.data
    variants: list[tuple[str, Dataset, dict[str, str]]] = [
        *((f"mode {mode}", plain, {"mode": mode}) for mode in ("PERMISSIVE", "DROPMALFORMED", "FAILFAST")),
        ("CRLF", data.derived("crlf.csv", plain, lambda text: text.replace(b"\n", b"\r\n")), {}),
        ("all quoted", data.generated("quoted.csv", MIXED, data.scaled(500_000), ", FORCE_QUOTE *"), {}),
        (
            "two-character separator",
            data.derived("colons.csv", plain, lambda text: re.sub(rb",(?! )", b"::", text)),
            {"sep": "::"},
        ),
        ("UTF-16", data.derived("utf-16.csv", plain, lambda text: text.decode().encode("utf-16")), {}),
        (
            "windows-1252",
            data.derived("cp1252.csv", plain, lambda text: text.replace(b"u1", b"\xfc1")),
            {"encoding": "windows-1252"},
        ),
        (
            "doubled line ends",
            data.derived("crcrlf.csv", plain, lambda text: text.replace(b"\n", b"\r\r\n")),
            {},
        ),
        (
            "non-ASCII text",
            data.derived("accents.csv", plain, lambda text: text.replace(b"u1", "\u00fc\u4e00".encode())),
            {},
        ),
    ]
    counts = EVERY_COLUMN.replace("max(email)", "count(email)")
    for name, sql in (("sums", SUMS), ("every column", counts)):
        base = bench.time_table(plain, sql)
        for label, variant, options in variants:
            if bench.wants("query", f"{label}, {name}"):
                compare(f"{label}, {name}", bench.time_table(variant, sql, **options), "the plain file", base)


def untuned(bench: Bench) -> None:
    """modes, malformed rows, other dialects and encodings, many groups, uuid and jsonb"""
    report.cost_table("Off the main road, on one core")
    plain = bench.data.medium()
    untuned_spellings(bench, plain)
    base = bench.time_table(plain, EVERY_COLUMN).seconds
    spoiled = bench.data.derived("spoiled.csv", plain, spoil)
    for mode in ("PERMISSIVE", "DROPMALFORMED"):
        if bench.wants("query", label := f"1% malformed, {mode}"):
            seconds = bench.time_table(spoiled, EVERY_COLUMN, mode=mode).seconds
            report.cost_row(f"{label}, every column", seconds, "the plain file", base, None)
    for kind, data in with_other_types(bench).items():
        if bench.wants("query", label := f"a {kind} column"):
            sql = every_column(data.columns[-1:])
            as_text = replace(data, columns=[*MIXED, replace(data.columns[-1], type="text")])
            compare(label, bench.time_table(data, sql), "read as text", bench.time_table(as_text, sql))
    if bench.wants("query", "a million groups"):
        mixed = bench.data.mixed()
        sql = "SELECT count(*), max(n) FROM (SELECT sum(quantity) AS n FROM t GROUP BY customer_id) AS g"
        ours = bench.time_table(mixed, sql)
        for engine in bench.engines()[1:]:
            compare("a million groups", ours, engine, bench.time_engine(engine, mixed, sql))


def expressions(bench: Bench) -> None:
    """everyday expressions, against the same without pushdown"""
    report.cost_table("Expressions, on one core")
    bench.table(bench.data.medium())
    for expression in EXPRESSIONS:
        if bench.wants("query", expression):
            results = []
            for pushdown in ("off", "on"):
                bench.run(f"SET csv_spark_fdw.enable_pushdown = {pushdown}")
                results.append(bench.time(f"SELECT max({expression}) FROM t"))
            compare(f"`{expression}`", results[1], "no pushdown", results[0])
