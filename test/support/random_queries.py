"""Random files of awkward values, and random queries over them."""

from support.cluster import literal
from support.twins import create_caseless_collation, has_icu

WORDS = ["a", "A", "ab", "abc", "aBc", "abcdefgh", "abcdefghi", "b", "ba", "é", "Éa", "aé", "日本語", "z z"]
WORDS += ["50%", "a_c", "x,y", "two\nlines", "abababab abababc and the rest of it"]
DECIMALS = ["0", "0.00", "1", "1.0", "1.50", "1.5", "-1.5", "2.25", "100", "0.0001", "9223372036854775807"]
DECIMALS += ["1.500000000000000000000", "123456789012345678901234.5", "NaN"]
FLOATS = ["0", "-0.0", "0.5", "1", "1.5", "-2.25", "100", "NaN", "Infinity", "-Infinity"]
DAYS = ["1999-12-31", "2000-01-01", "2024-02-29", "2024-03-31", "2025-01-01"]
MOMENTS = [f"{day} {time}" for day in DAYS for time in ("00:00:00", "02:30:00")]
UUIDS = [f"{digit * 8}-0000-0000-0000-000000000000" for digit in "019f"]

# Each column's type, and the values that it and the constants compared with it are drawn from.
COLUMNS = {
    "small": ("smallint", ["-32768", "-1", "0", "1", "2", "100", "32767"]),
    "n": ("integer", ["-5", "0", "1", "2", "3", "100", "70000"]),
    "big": ("bigint", ["-9223372036854775808", "-1", "0", "1", "100", "9223372036854775807"]),
    "r": ("real", FLOATS),
    "f": ("double precision", FLOATS),
    "d": ("numeric", DECIMALS),
    "price": ("numeric(8,2)", ["0", "1", "1.5", "-1.5", "2.25", "99.99", "100"]),
    "day": ("date", DAYS),
    "ts": ("timestamp", MOMENTS),
    "tz": ("timestamptz", MOMENTS),
    "flag": ("boolean", ["true", "false"]),
    "s": ("text", WORDS),
    "v": ("label", WORDS),
    "icu": ("text COLLATE linguistic", WORDS),
    "folded": ("text COLLATE caseless", WORDS),
    "padded": ("char(4)", ["a", "a ", "ab", "B"]),
    "u": ("uuid", UUIDS),
}
DECLARATION = "id integer, " + ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())

NUMBERS = ["small", "n", "big", "r", "f", "d", "price"]
COMPARABLE = [NUMBERS, ["day", "ts", "tz"], ["flag"], ["s", "v", "icu"], ["folded", "s"], ["padded"], ["u"]]
ARITHMETIC = ["n + small", "n * 2", "price * (1 - price)", "d + price", "f * 2", "n % 3", "price + n"]
OTHER_CONDITIONS = ["length(s) > 2", "s ~ 'b.$'", "n IS DISTINCT FROM 1", "s LIKE v"]
OTHER_CONDITIONS += ["(n <> 0 AND 100 / n > 30)", "n < ALL ('{3,100}')", "coalesce(flag, n > 1)"]
OPERATORS = ["=", "<>", "<", "<=", ">", ">="]

# Equal values that print differently, or sums that round, would make more than one answer right.
GROUP_KEYS = ["small", "n", "big", "f", "d", "price", "day", "ts", "flag", "s", "v", "icu", "u", "n % 3"]
AGGREGATES = ["count(*)", "count(s)", "sum(n * 2)", "sum(price * (1 - price))", "avg(price)", "avg(big)"]
AGGREGATES += [f"sum({name})" for name in NUMBERS]
AGGREGATES += [f"{end}({name})" for end in ("min", "max") for name in [*NUMBERS, "day", "tz", "s", "icu"]]


def create_types(db):
    """On a server without ICU, the collations are only other names for C."""
    if has_icu(db):
        create_caseless_collation(db)
        db.run('CREATE COLLATION linguistic FROM "und-x-icu"')
    else:
        db.run('CREATE COLLATION caseless FROM "C"; CREATE COLLATION linguistic FROM "C"')
    db.run("CREATE DOMAIN label AS varchar(40)")


def random_file(random, ids, dirty):
    """A header and a record for each id. A dirty file has bad values and records of other widths."""
    lines = ["id," + ",".join(COLUMNS)]
    for number in ids:
        fields = [str(number)]
        for _, values in COLUMNS.values():
            value = "" if random.random() < 0.1 else random.choice(values)
            fields.append(f'"{value}"' if "," in value or "\n" in value else value)
        if dirty and random.random() < 0.1:
            fields[random.randint(1, 11)] = "bad"
        if dirty and random.random() < 0.03:
            fields = fields[:-2] if random.random() < 0.5 else [*fields, "extra"]
        lines.append(",".join(fields))
    return "\n".join(lines) + "\n"


def constant(random, column):
    kind, values = COLUMNS[column]
    value = "NULL" if random.random() < 0.04 else literal(random.choice(values))
    return f"{value}::{kind.split(' COLLATE')[0]}"


def comparison(random):
    family = random.choice(COMPARABLE + [NUMBERS] * 3)
    left = random.choice(family + ARITHMETIC if family is NUMBERS else family)
    other = random.choice(family)
    right = random.choice([other, f"(SELECT {constant(random, other)})"] + [constant(random, other)] * 4)
    if random.random() < 0.15:
        return f"{left} BETWEEN {constant(random, other)} AND {right}"
    if random.random() < 0.2:
        left, right = right, left
    return f"{left} {random.choice(OPERATORS)} {right}"


def in_list(random):
    column = random.choice(list(COLUMNS))
    items = ", ".join(constant(random, column) for _ in range(random.choice([2, 3, 12])))
    return f"{column} {random.choice(['IN', 'NOT IN'])} ({items})"


def like(random):
    parts = ["%", "%", "%", "_", "_", "a", "ab", "B", "c", "é", "本", "\\%", "\\_", "abc", "rest of it"]
    pattern = "".join(random.choices(parts, k=random.randint(0, 4)))
    operator = random.choice(["", "NOT "]) + random.choice(["LIKE", "LIKE", "ILIKE"])
    return f"{random.choice(['s', 'v', 'icu'])} {operator} {literal(pattern)}"


def null_test(random):
    return f"{random.choice([*COLUMNS, *ARITHMETIC])} IS {random.choice(['', 'NOT '])}NULL"


def condition(random, depth=2):
    shape = random.random() if depth else 1
    if shape < 0.35:
        parts = (condition(random, depth - 1) for _ in range(random.randint(2, 3)))
        return "(" + random.choice([" AND ", " OR ", " OR "]).join(parts) + ")"
    if shape < 0.42:
        return f"NOT ({condition(random, depth - 1)})"
    if shape < 0.5:
        truth = random.choice(["", "NOT "]) + random.choice(["TRUE", "FALSE", "UNKNOWN"])
        return f"({condition(random, depth - 1)}) IS {truth}"
    if random.random() < 0.12:
        return random.choice([*OTHER_CONDITIONS, "flag", "NOT flag"])
    return random.choice([comparison, comparison, in_list, like, null_test])(random)


def sometimes_where(random):
    return f"WHERE {condition(random, 1)}" if random.random() < 0.5 else ""


def filter_query(random):
    return f"SELECT id, {random.choice(list(COLUMNS))} FROM t WHERE {condition(random)}"


def aggregate_query(random):
    keys = random.sample(GROUP_KEYS, random.choice([0, 1, 1, 2]))
    targets = ", ".join(keys + random.sample(AGGREGATES, 3))
    return f"SELECT {targets} FROM t {sometimes_where(random)} GROUP BY {', '.join(keys) or '()'}"


def top_query(random):
    keys = ", ".join(
        f"{key} {random.choice(['', 'DESC'])} {random.choice(['', 'NULLS FIRST', 'NULLS LAST'])}"
        for key in random.sample([*COLUMNS, *ARITHMETIC, "length(s)"], random.randint(1, 3))
    )
    count = random.choice([1, 2, 10, 100])
    select = f"SELECT id, price FROM t {sometimes_where(random)} ORDER BY {keys}"
    if random.random() < 0.3:
        return f"{select} FETCH FIRST {count} ROWS WITH TIES"
    return f"{select}, id {random.choice(['', 'DESC'])} LIMIT {count} OFFSET {random.choice([0, 0, 7])}"
