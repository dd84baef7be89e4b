"""Aggregates inside the scan give what they give on an ordinary table, to the digit and the scale."""

import random
import uuid
from datetime import datetime, timedelta
from functools import cache

import pytest

from support.twins import check, has_icu, make_twins, use_plans

WORDS = ["a", "A", "ab", "é", "zebra", "Zebra", "日本語", "eight ch", "nine char", "x" * 15, "x" * 16, "x" * 70]


def moment(rng):
    return datetime(2020, 1, 1) + timedelta(seconds=rng.randrange(10**8), microseconds=rng.randrange(10**6))


def digits(rng, whole, scale):
    """Never ends in 0, so that no two spellings are equal and min and max have one answer."""
    text = f"{rng.choice(['', '-'])}{rng.randrange(1, 10**whole)}"
    return text + (f".{rng.randrange(10**scale) | 1:0{scale}}" if scale else "")


# The floats are small multiples of 1/4, so that their sums do not depend on the order.
COLUMNS = {
    "i2 smallint": lambda rng: rng.randint(-100, 100),
    "i4 integer": lambda rng: rng.randint(-30000, 30000),
    "i8 bigint": lambda rng: rng.randint(-(2**63), 2**63 - 1),
    "f4 real": lambda rng: rng.randint(-400, 400) / 4,
    "f8 double precision": lambda rng: rng.randint(-(10**6), 10**6) / 4,
    "price numeric(12,2)": lambda rng: digits(rng, 6, 2),
    "mixed numeric": lambda rng: digits(rng, rng.randint(1, 8), rng.randint(0, 9)),
    "huge numeric": lambda rng: digits(rng, rng.choice([1, 18, 19, 40]), rng.choice([0, 1, 17, 18, 19, 30])),
    "day date": lambda rng: moment(rng).date(),
    "ts timestamp": moment,
    "tstz timestamptz": lambda rng: f"{moment(rng)}+02",
    "flag boolean": lambda rng: rng.choice(["true", "false"]),
    "word text": lambda rng: rng.choice(WORDS),
    "icu text COLLATE english": lambda rng: rng.choice(WORDS) + rng.choice(WORDS),
    "short varchar(80)": lambda rng: rng.choice(WORDS) + str(rng.randrange(50)),
    "padded char(4)": lambda rng: rng.choice(["a", "bb", "cccc"]),
    "clock time": lambda rng: moment(rng).time(),
    "span interval": lambda rng: f"{rng.randrange(500)} minutes",
    "key uuid": lambda rng: uuid.UUID(int=rng.randrange(40) << 100),
    "doc jsonb": lambda rng: f'{{"a": {rng.randrange(5)}}}',
    "list integer[]": lambda rng: f"{{{rng.randrange(4)},{rng.randrange(4)}}}",
    "amount amount": lambda rng: digits(rng, 3, 1),
}
NAMES = [column.split()[0] for column in COLUMNS]
NUMBERS = ["i2", "i4", "i8", "f4", "f8", "price", "mixed", "huge", "amount"]
ORDERED = [name for name in NAMES if name not in ("flag", "key", "doc")]
EVERY_AGGREGATE = ", ".join(
    ["count(*)", "bool_and(flag)", "bool_or(flag)", "bit_xor(i4)"]
    + [f"count({name})" for name in NAMES]
    + [f"sum({name}), avg({name})" for name in NUMBERS]
    + [f"min({name}), max({name})" for name in ORDERED]
)


@cache
def random_rows():
    """The first batch has no NULLs."""
    rng = random.Random(5)
    return [
        [row, row % 7]
        + [None if row > 1200 and rng.random() < 0.1 else make(rng) for make in COLUMNS.values()]
        for row in range(2500)
    ]


@pytest.fixture(params=["serial", "parallel", "tiny work_mem"])
def compare(db, request):
    db.run(f'CREATE COLLATION english FROM "{"en-x-icu" if has_icu(db) else "C"}"')
    db.run("CREATE DOMAIN amount AS numeric(8,1)")
    make_twins(db, "id integer, part integer, " + ", ".join(COLUMNS), random_rows())
    use_plans(db, parallel=request.param == "parallel")
    if request.param == "tiny work_mem":
        db.run("SET work_mem = '64kB'")
    return lambda query: check(db, query, parallel=request.param == "parallel")


def test_every_aggregate_of_every_type(compare):
    compare(f"SELECT {EVERY_AGGREGATE} FROM {{t}}")
    compare(f"SELECT part, {EVERY_AGGREGATE} FROM {{t}} GROUP BY part")
    compare(f"SELECT part, {EVERY_AGGREGATE} FROM {{t}} WHERE i2 + 0 IS NOT NULL OR flag GROUP BY part")


def test_every_type_of_key(compare):
    for name in NAMES:
        compare(f"SELECT {name}, count(*), sum(price), max(word) FROM {{t}} GROUP BY {name}")
    compare("SELECT word, flag, count(*) FROM {t} GROUP BY word, flag")
    compare("SELECT word, key, part, i2 % 3, sum(i8) FROM {t} GROUP BY 1, 2, 3, 4")


def test_groups_without_aggregates(compare):
    compare("SELECT word, part FROM {t} GROUP BY word, part")
    compare("SELECT DISTINCT word FROM {t}")
    compare("SELECT DISTINCT part + 1, lower(word) FROM {t} WHERE id <> 7")


def test_filter_and_case(compare):
    compare(
        """SELECT part, count(*) FILTER (WHERE flag), sum(price) FILTER (WHERE word LIKE 'x%' OR i2 > 50),
                  sum(price), avg(i8) FILTER (WHERE false), sum(i4 / i2) FILTER (WHERE i2 <> 0),
                  min(word) FILTER (WHERE lower(word) > 'b'), avg(f8) FILTER (WHERE id < 0)
           FROM {t} GROUP BY part"""
    )
    compare(
        """SELECT CASE WHEN i2 < 0 THEN 'below' WHEN i2 = 0 THEN word WHEN 100 / i2 > 1 THEN 'small' END,
                  sum(CASE WHEN i2 <> 0 THEN i4 / i2 ELSE 0 END), sum(CASE WHEN flag THEN price ELSE 0 END),
                  sum(CASE part WHEN 1 THEN huge WHEN 2 THEN mixed END),
                  count(CASE WHEN flag THEN CASE WHEN i4 > 0 THEN doc END END)
           FROM {t} GROUP BY 1"""
    )
    compare(
        """SELECT CASE short WHEN 'a1' THEN 1 WHEN 'A2' THEN 2 END, nullif(word, 'a'),
                  count(nullif(short, word)), max(coalesce(word, icu)),
                  sum(coalesce(price, mixed, 1)), avg(coalesce(i2, i4)), sum(coalesce(part, 1 / (id - id))),
                  sum(CASE i2 + 1 WHEN 1 THEN 5 ELSE part END), sum(CASE i2 WHEN part THEN 1 END)
           FROM {t} GROUP BY 1, 2"""
    )


def test_other_functions(compare):
    for key in [
        "date_trunc('month', day)",
        "extract(year FROM day)",
        "extract(hour FROM ts)",
        "to_char(day, 'YYYY-MM')",
        "ts::date",
        "upper(word) || '!'",
        "length(word)",
        "coalesce(word, 'none')",
        "price > 0",
        "doc ->> 'a'",
        "round(price, -5)",
        "list || part",
        "i2::text",
    ]:
        compare(f"SELECT {key}, count(*), sum(length(icu)), max(octet_length(icu)) FROM {{t}} GROUP BY 1")


def random_expression(rng, operands, depth):
    if depth == 0:
        return rng.choice(operands)
    left, right = (random_expression(rng, operands, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [f"({left} {operator} {right})" for operator in "+-*"]
        + [f"({left} {operator} nullif({right}, 0))" for operator in "/%"]
        + [f"(- {left})", f"{left}::numeric", f"abs({left})", f"round({left}, {rng.randrange(5)})"]
    )


def test_random_arithmetic(compare):
    rng = random.Random(11)
    for operands in [
        ["i2::bigint", "i4::bigint", "part::bigint", "3::bigint"],
        ["price", "amount", "i4::numeric", "1", "0.25"],
        ["price", "mixed", "i8::numeric", "(-1.5)"],
        ["huge", "mixed", "price"],
    ]:
        for _ in range(3):
            sums = ", ".join(f"sum({random_expression(rng, operands, 2)})" for _ in range(8))
            compare(f"SELECT {sums} FROM {{t}}")
            compare(f"SELECT id % 100, {sums} FROM {{t}} GROUP BY 1")
    compare("SELECT sum(f4 * 2), sum(f8 - f4), avg(i4 * 0.5::float8), max(price * f8) FROM {t} GROUP BY part")


def test_what_the_query_does_with_the_groups(compare):
    compare("SELECT part * 2, sum(i4) / count(*) FROM {t} GROUP BY part HAVING min(price) < 0 AND part > 1")
    compare("SELECT (i2 + part) * 2, count(*) FROM {t} GROUP BY i2 + part ORDER BY 2 DESC, 1 LIMIT 5")
    compare("SELECT word, rank() OVER (ORDER BY sum(i4)) FROM {t} GROUP BY word")
    compare("SELECT count(*) FROM {t} GROUP BY word")
    compare("SELECT count(*) FROM {t} HAVING sum(i4) IS NULL")
