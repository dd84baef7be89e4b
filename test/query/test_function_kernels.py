"""Functions that run on vectors give the server's own results and errors."""

import itertools
from datetime import datetime, timedelta
from random import Random

import psycopg
import pytest

from support.plans import groupings, planned_scan
from support.twins import make_twins, require_icu, use_plans

ZONES = ["UTC", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia", "<+0530>-05:30"]
UNITS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second", "Days", "decade"]
FIELDS = [*UNITS, "dow", "isodow", "doy", "isoyear", "epoch", "milliseconds", "timezone"]
STEPS = ["1 day", "-1 month", "13 months 3 days 04:05:06.7", "36 hours", "2100 years", "300000 years"]

# Where clocks changed: by an hour, at midnight, by half an hour, and by a whole day.
CHANGES = ["2021-03-28", "2021-10-31", "2017-10-15", "2018-02-18", "2020-10-03", "2011-12-30", "1893-04-01"]
EDGE_DAYS = ["0001-01-01", "0001-01-07", "1900-02-28", "2000-02-29", "2021-01-03", "9999-12-31"]
WORDS = ["a", "ab ", " a b  ", "Ab,cD,,e", "@AZ[`az{", "ISTANBUL i", "a" * 40 + ",z", "         ", None]
FOREIGN_WORDS = ["é", "Straße,Öl ", "日本語,テキスト", "abcdefghé😀,i"]

# Results are remembered, and an expression is compiled only for a few hundred distinct texts.
MANY_WORDS = [f"a{number}" for number in range(300)]


@pytest.fixture(autouse=True)
def serial(db):
    use_plans(db, parallel=False)


def outcome(db, sql):
    try:
        return db.rows(sql)
    except (psycopg.DataError, psycopg.NotSupportedError) as error:
        return error.sqlstate, error.diag.message_primary


def compare(db, expressions, conditions=("true",), on_vectors=True):
    """An odd value sends its whole batch the slow way, so conditions choose the rows to try together."""
    for expression in expressions:
        scan = planned_scan(db, f"SELECT FROM t WHERE ({expression}) IS NULL")
        assert ("Vector Filter" in scan) == on_vectors, expression
        for condition in conditions:
            ours, theirs = (
                f"SELECT id, v::text FROM (SELECT id, {expression} AS v FROM {name}"
                f" WHERE {condition} GROUP BY 1, 2) g ORDER BY id"
                for name in ("t", "twin")
            )
            assert groupings(db, ours), (expression, condition)
            assert outcome(db, ours) == outcome(db, theirs), (expression, condition)


def make_numbered(db, columns, rows):
    """A few rows are repeated, or the planner would not think it worth grouping them in the scan."""
    numbered = [(id, *row) for id, row in enumerate(rows)]
    make_twins(db, f"id integer, {columns}", numbered * (1 + 4000 // len(numbered)))


def one_by_one(rows):
    return [f"abs(id - {id}) < 1" for id in range(len(rows))]


def moment_expressions():
    for column in ("d", "t", "z"):
        yield from (f"date_trunc('{unit}', {column})" for unit in UNITS)
        yield from (f"extract({field} FROM {column})" for field in FIELDS)
        yield from (f"date_part('{field}', {column})" for field in ("year", "second", "epoch"))
        yield from (f"{column} {sign} interval '{step}'" for step in STEPS for sign in "+-")
        yield from (f"{column}::{type}" for type in ("date", "timestamp", "timestamptz"))
        yield from (f"{column} {test}" for test in ("< timestamp '2021-03-28'", ">= date '2018-02-18'"))
    yield from ("t AT TIME ZONE 'America/Sao_Paulo'", "z AT TIME ZONE 'europe/berlin'")
    yield from ("z AT TIME ZONE 'CET'", "d = timestamp '2021-03-28 01:00'")
    yield from ("t::time", *(f"date_bin('15 min', {column}, '2020-01-01')" for column in "tz"))
    yield from ("d + id", "d - 40", "d - date '2020-01-01'", "d + 2147483647")
    for span in ("(t - timestamp '2020-01-01 12:00:00.5')", "(z - t::timestamptz)"):
        yield from (span, f"{span} > interval '1 month -29 days'", f"date_part('epoch', {span})")
        yield from (f"extract({field} FROM {span})" for field in ("epoch", "day", "hour"))


@pytest.mark.parametrize("zone", ZONES)
def test_dates_and_times(db, zone):
    random = Random(zone)
    steps = [timedelta(minutes=50 * n) for n in range(-12, 36)]
    times = [datetime.fromisoformat(day) + step for day in CHANGES for step in steps]
    times += [datetime(1850, 1, 1) + timedelta(microseconds=random.randrange(10**16)) for _ in range(200)]
    times += [datetime(year, 12, 28, 23, 59, 59) + timedelta(n) for year in (2019, 2020) for n in range(8)]
    rows = [(time.date(), time, f"{time}Z") for time in times] + [(None, None, None)]
    make_numbered(db, "d date, t timestamp, z timestamptz", rows)
    db.run(f"SET timezone = '{zone}'")
    compare(db, moment_expressions())
    formats = ["YYYY-MM", "FMDay, DD Mon YYYY", 'IYYY-"W"IW', "YYYY-MM-DD HH24:MI", "MMMI"]
    compare(db, [f"to_char({column}, '{form}')" for column in "tz" for form in formats], on_vectors=False)


def test_dates_at_the_ends_of_the_calendar(db):
    rows = [(day, day, f"{day} 00:00Z") for day in EDGE_DAYS] + [("infinity",) * 3, ("-infinity",) * 3]
    make_numbered(db, "d date, t timestamp, z timestamptz", rows)
    db.run("SET timezone = 'America/New_York'")
    compare(db, moment_expressions(), one_by_one(rows))


def test_a_cursor_follows_a_change_of_zone(db):
    make_numbered(db, "z timestamptz", [("2021-06-01 12:00Z",)] * 5000)
    db.run("BEGIN; SET LOCAL timezone = 'Europe/Berlin'")
    db.run("DECLARE c CURSOR FOR SELECT id FROM t WHERE extract(hour FROM z) = 14")
    assert db.rows("FETCH 1 FROM c") == [(0,)]
    db.run("SET LOCAL timezone = 'America/New_York'")
    assert len(db.rows("FETCH ALL FROM c")) < 1024
    db.run("COMMIT")


def text_expressions():
    replacements = ("'aa', 'é'", "',', ''", "'', 'x'", "'a', 'aba'")
    parts = (1, 2, 4, -1, -3, "n")
    for column in ("s", "c"):
        yield from (f"{name}({column}, n)" for name in ("left", "right", "substr"))
        yield from (f"substring({column} FROM n FOR {length})" for length in (0, 3, "n", 2**31 - 1))
        yield from (f"{name}({column})" for name in ("lower", "upper", "ltrim", "rtrim", "btrim"))
        yield from (f"{name}({column})" for name in ("length", "octet_length"))
        yield from (f"strpos({column}, '{wanted}')" for wanted in (",", ",,", "", "é"))
        yield from (f"split_part({column}, '{mark}', {n})" for mark in (",", "aa") for n in parts)
        yield from (f"{name}({column}, 'a ,')" for name in ("ltrim", "rtrim", "btrim"))
        yield from (f"{name}({column}, {n}, '0')" for name in ("lpad", "rpad") for n in (-1, 3, 45))
        yield from (f"replace({column}, {pair})" for pair in replacements)
        yield from (f"starts_with({column}, {start})" for start in ("''", "'ab'", "repeat('a', 17)", "s"))
        yield from (f"concat({column}, n, '-', s::varchar)", f"concat_ws('é,', {column}, NULL, n)")
        yield from (f"{column} || '-' || s", f"lower(left({column}, 2)) = 'ab'", f"{column} LIKE '% '")
    yield from ("c = 'ab'", "c <> 'ab    '", "c < 'ab'", "c >= s::bpchar", "c = s", "c::text")
    yield from ("btrim(s, 'é')", "lpad(s, 7, 'ab')", "rpad(s, 7)", "n::text", "s || n", "n::int8::varchar")
    for long in ("a" * 40 + ",z", "a" * 40 + ",y", "abcdefghé"):
        yield from (f"s = '{long}'", f"s <> '{long}'", f"s IN ('{long}', 'a', 'Ab,cD,,e')")
    yield from ("s = ANY ('{}')", "s <> ALL ('{}')")
    yield from ("s LIKE ANY ('{a%,%e,NULL}')", "c NOT LIKE ALL ('{a%,%i}')")
    yield from ("c ILIKE 'AB %'", "c NOT ILIKE 'A%'")
    yield from ("c IN ('a  ', 'ab', '', 'é')", "c NOT IN ('a', NULL)", "c NOT LIKE 'a'", "s::bpchar = 'ab'")


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1", "EUC_JP"])
def test_text(new_database, encoding):
    db = new_database(f"ENCODING '{encoding}' TEMPLATE template0")
    use_plans(db, parallel=False)
    words = WORDS + [word.encode(encoding, "ignore").decode(encoding) for word in FOREIGN_WORDS]
    numbers = [1, 2, 5, 9, 50, 2**31 - 1, 0, -1, -3, -50, -(2**31)]
    rows = [(word, word and word[:12], n) for word, n in itertools.product(words, numbers)]
    make_numbered(db, "s text, c char(12), n integer", rows)
    expressions = [text for text in text_expressions() if encoding != "EUC_JP" or "LIKE" not in text]
    ascii_only = f"least({len(WORDS) * len(numbers)} - id, n) > 0"
    compare(db, expressions, [ascii_only, "n > 0", "n > -99", "true"])


def test_regular_expressions(db):
    words = [*WORDS, *FOREIGN_WORDS, "a\nb", "a.b", "5%", "a_b", "a\\b", "a|b", "$5", "axb"]
    make_numbered(db, "s text, c char(42)", [(word, word) for word in words])
    plain = ["", "a", "^a", "b$", "^a$", "^$", "a.b", "^.$", "a.*z", "^a.+", "a\\.b", "%", "a_b", "a\\\\b"]
    plain += ["a\\|b", "^\\$5", "^a|i$|é", "z|", "^.本.*ト$"]
    compare(db, [f"s {operator} '{regex}'" for regex in plain for operator in ("~", "!~")])
    others = ["a*", "a$b", "a^", "\\d", "(a)", "[ab]", "a.*?b", "a.{2}", "a\\", "***=a.b", "^*"]
    compare(db, [f"s ~ '{regex}'" for regex in others] + ["s ~* 'a'", "c !~* 'B  '"])
    compare(db, ["s SIMILAR TO '%(a|é)_'", "s ~ '(.)\\1'", "s ~ 'a(?!b)'", "s ~ '(?<=a)b'"])
    compare(db, ["'ab' ~ s"], on_vectors=False)


def random_regex(random, depth=0):
    atoms = ["a", "b", "A", "1", " ", "é", ".", "[^a]", "[a-c1]", "[[:upper:]]", "\\w", "\\W", "\\d", "\\n"]
    constraints = ["^", "$", "\\A", "\\Z", "\\m", "\\M", "\\y", "\\Y"]
    parts = []
    for _ in range(random.randint(1, 4)):
        atom = random.choice(atoms)
        if depth < 2 and random.random() < 0.25:
            atom = f"({random_regex(random, depth + 1)}|{random_regex(random, depth + 1)})"
        repeated = atom + random.choice(["", "", "*", "+", "?", "*?", "{2}", "{0,2}"])
        parts.append(random.choice(constraints) if random.random() < 0.2 else repeated)
    return "".join(parts)


@pytest.mark.parametrize("collation", ['"C"', "ucs_basic", '"und-x-icu"'])
def test_random_regular_expressions(db, collation):
    if "icu" in collation:
        require_icu(db)
    random = Random(collation)
    texts = ["".join(random.choices("aabbAB1 _\né", k=random.randint(1, 7))) for _ in range(1500)]
    texts += ["".join(random.choices("ab", k=40)) for _ in range(500)]
    make_numbered(db, "s text", [(text,) for text in texts])
    regexes = [random.choice(["", "", "(?n)", "(?w)"]) + random_regex(random) for _ in range(40)]
    regexes += ["a[ab]{12}$"]  # needs more states than the table has
    compare(db, [f"s COLLATE {collation} {random.choice(['~', '~*'])} '{regex}'" for regex in regexes])


def regex_calls(regex, flags="g"):
    return [f"substring(s FROM '{regex}')", f"regexp_replace(s, '{regex}', '<\\1|\\2|\\&>', '{flags}')"]


def test_replacing_and_extracting_by_regular_expressions(db):
    words = [*WORDS, "https://www.a.org/b/12?c=3", "http://www./", "+1 (555) 010-23", "a(b)c]", "a" * 3000]
    make_numbered(db, "s text", [(word,) for word in words + FOREIGN_WORDS + MANY_WORDS])
    regexes = ["", "[^0-9]", r"\s+", "a*", "^a", "$", r"\y", "a|ab", "(?i)B", "(?i)(B)", "a.*?b", "(a)|b"]
    regexes += [r"^https?://(?:www\.)?([^/]+)/.*$", "/([0-9]+)", "(a*)(a*)b?", "(a)*", "(a)?b", "((a)b)"]
    regexes += ["[(](b)[])]", r"\((\d+)\)", "[[:alpha:](]+(b)", r"[\]()]+(c)", "(a+?)(a*)", "b*(a+?)"]
    regexes += ["***=a(b)", "a(?#(x)(b)", "(?:a(b))", "()", "(a){2}", "(a|ab)(b?)", "(?x) (a) # (b"]
    regexes += ["(", "é", "(a+)x", r"(.)\1"]
    calls = [call for regex in regexes for call in regex_calls(regex)]
    calls += [f"regexp_replace(s, 'A(.)', '-', '{flags}')" for flags in ("", "i", "gi", "ic", "gq", "1", "z")]
    calls += [f"regexp_replace(s, 'a', '{new}')" for new in ("", "\\", "\\\\1", "\\0\\x\\9", "é")]
    calls += ["regexp_substr(s, '/([0-9]+)')", "regexp_replace(s, 'a', s)", "substring('ab' FROM s)"]
    calls += ["substring(upper(s) FROM '[0-9]+')"]  # its argument is gone when a later batch needs the result
    compare(db, calls)


def test_random_regular_expressions_with_groups(db):
    random = Random(3)
    texts = ["".join(random.choices("aabbAB1 _\n", k=random.randint(1, 9))) for _ in range(1400)]
    make_numbered(db, "s text", [(text,) for text in texts])

    def piece():
        regex = random_regex(random, random.randint(1, 2)).replace("(", "(?:").replace("*?", "*")
        return random.choice([regex, f"({regex})", f"({random.choice('a.')}*)", "[^1]+"])

    for _ in range(150):
        regex = "".join(piece() for _ in range(random.randint(1, 3)))
        compare(db, regex_calls(regex, random.choice(["", "g", "gi"])))


def test_a_regular_expression_that_changes_between_runs(db):
    make_numbered(db, "s text", [(word,) for word in ["ab12", "7b", None, *MANY_WORDS]])
    sql = """SELECT p, f, (SELECT max(regexp_replace(s, p, '[\\1]', f)) FROM {})
             FROM unnest('{{(b),(B),(.)}}'::text[]) p, unnest('{{g,i}}'::text[]) f ORDER BY 1, 2"""
    assert db.rows(sql.format("t")) == db.rows(sql.format("twin"))


def test_casts_from_text(db):
    words = ["0", "-0", "-17", "007", "2147483647", "2147483648", "-2147483648", "9223372036854775808", "1.0"]
    words += ["-.5", "5.", "0.1234567890123456789", "0.30000000000000004", " 1", "+1", "1e3", "-", "x", None]
    make_numbered(db, "s text", [(word,) for word in words])
    casts = [f"s::{type}" for type in ("int", "int8", "float8", "numeric", "numeric(12,1)")]
    compare(db, [*casts, "left(s, 0)::int"], ["id < 5", *one_by_one(words)])
    compare(db, ["textin(int4out(id))", "int4in(textout(s))"], ["id < 5"], on_vectors=False)


def test_case_follows_the_collation(db):
    make_numbered(db, "s text", [(word,) for word in WORDS])
    require_icu(db)
    db.run("CREATE COLLATION turkish (provider = icu, locale = 'tr')")
    compare(db, [f"{name}(s COLLATE {rules})" for name in ("lower", "upper") for rules in ("turkish", '"C"')])


@pytest.mark.parametrize("width", [1, 3, 32, 33])
def test_char_is_filled_to_its_width(db, width):
    words = ["a", "é", "a" * width, "é" * width, "b" + " " * 40, None]
    for chosen in (words, words[::2]):
        db.write("a.csv", "".join(f"{id},{word or ''}\n" for id, word in enumerate(chosen)))
        db.run("DROP FOREIGN TABLE IF EXISTS t")
        db.table(f"id integer, c char({width})", header="false")
        assert db.rows("SELECT c FROM t") == [(word and word.ljust(width)[:width],) for word in chosen]


NUMERICS = ["0.000", "2.5", "-2.50", "-0.001", "99.995", "1200", "32767.5", "-2147483648.4", "1e-18"]
NUMERICS += ["9223372036854775807", "1.5" + "0" * 30, "1" + "0" * 30, "NaN", "-Infinity", None]
DOUBLES = ["0", "-0", "2.5", "-3.5", "0.1", "1234.567", "1e-5", "1e-7", "0.30000000000000004"]
DOUBLES += ["999999999.9999999", "123456789.123456", "3e9", "1e300", "NaN", "Infinity"]


def test_numbers(db):
    rows = list(zip(NUMERICS, DOUBLES, strict=True))
    make_numbered(db, "n numeric, f float8", rows)
    expressions = [f"{name}({column})" for name in ("floor", "ceil", "round", "trunc") for column in "nf"]
    expressions += [f"{name}(n, {places})" for name in ("round", "trunc") for places in (-1, 2, 18, "id")]
    expressions += [f"{value}::{type}" for value in "nf" for type in ("int2", "int", "int8", "numeric(4,2)")]
    expressions += [f"{name}(f)" for name in ("sqrt", "ln", "exp", "sign", "sin", "acos")]
    expressions += ["trim_scale(n)", "f::numeric", "n::numeric(30,0)", "n::numeric(2,-2)"]
    buckets = ["-2.5, 100, 41", "0, 2.5, id", "5, 0, 3", "0, 1e18, 7", "0, 1, 2147483647"]
    expressions += ["sign(n)", *(f"width_bucket({column}, {rest})" for column in "nf" for rest in buckets)]
    expressions += ["to_timestamp(f)", "power(f, id)", "f ^ 0.5"]
    expressions += ["f + 1", "f * 0", "1 / f", "f / 0", "f - f", "(-id) & -3", "(-id) >> 1"]
    compare(db, expressions, ["id < 6", *one_by_one(rows)])


def test_numerics_beyond_64_bits(db):
    random = Random(38)

    def number():
        digits = "".join(random.choices("0123456789", k=random.choice([1, 4, 9, 10, 18, 19, 20, 37, 38, 39])))
        return f"{random.choice('+-')}{digits}e-{random.choice([0, 0, 2, 6, 9, 17, 19, 30, 70])}"

    make_numbered(db, "a numeric, b numeric", [(number(), number()) for _ in range(400)])
    quotient = "a / nullif(b, 0)"
    expressions = ["a + b", "a - b", "a * b", "-a", "abs(a)", "a * (1 - b) * (1 + a)", "a::float8", quotient]
    for value in ("a", f"({quotient})"):
        expressions += [f"{name}({value})" for name in ("floor", "ceil", "round", "trunc")]
        expressions += [f"round({value}, 2)", f"{value} * 100", f"{value}::float8"]
    compare(db, expressions, [f"id / 4 = {n}" for n in range(0, 100, 7)] + ["abs(a) < 1e9 AND abs(b) < 1e9"])


def test_quotients_and_roots_of_every_size(db):
    """Among them are squares and their neighbours, where a root that is a little off rounds wrongly."""
    random = Random(7)

    def number():
        digits = random.randrange(10 ** random.randint(1, 42))
        if random.random() < 0.3:
            digits = (digits // 10**20 * 10 + 5) ** 2 + random.randint(-1, 1)
        return f"{digits}e-{random.randint(0, 40)}"

    rows = [(number(), random.choice(["", "-"]) + number()) for _ in range(4000)]
    make_numbered(db, "a numeric, b numeric", [*rows, ("NaN", "0"), ("Infinity", "NaN"), ("0", "Infinity")])
    compare(db, ["sqrt(a)", "a / nullif(b, 0)", "b / 7", "scale(a)", "sqrt(b)", "a / b"])
    compare(db, ["scale(a)"], ["a > 0.001 AND a < 1000 AND scale(a) < 30"])


def test_one_scale_at_the_edge_of_64_bits(db):
    values = ["0.01", "-3.50", "30370004.99", "30370005.00", "-9999999999999999.99", None]
    rows = list(itertools.product(values, repeat=2))
    make_numbered(db, "a numeric(18,2), b numeric(18,2)", rows)
    compare(db, ["a * b", "a + b * 9", "a - 0.001", "a * 9 - b", "1 - a"], ["true", *one_by_one(rows)])


def test_conditionals_on_computed_operands(db):
    pairs = itertools.product(["1.0", "1.00", "-2", "NaN", None], repeat=2)
    make_numbered(db, "a numeric, b numeric, s text", [(a, b, b) for a, b in pairs])
    operands = ("a, b", "a * 2, 2", "s, '1'")
    expressions = [f"{name}({pair})" for name in ("least", "greatest") for pair in operands]
    expressions += ["a IS DISTINCT FROM b", "a + 1 IS NOT DISTINCT FROM b", "s IS DISTINCT FROM 'NaN'"]
    expressions += ["nullif(a - 1, 0)", "CASE lower(s) WHEN 'nan' THEN a WHEN '-2' THEN b END"]
    compare(db, [*expressions, "a > ALL ('{-3,0}')", "a < ANY ('{0,NULL}')"])


def test_conditions_as_values(db):
    make_numbered(db, "a integer, b integer", itertools.product([0, 1, 2, None], repeat=2))
    compare(
        db,
        ["a < b", "(a < b)::int", "a = 1 AND b > 0", "a = 1 OR NOT b > 0", "a IN (1, NULL)", "a IS NULL"]
        + ["(a > b) IS NOT FALSE", "(a > 0) = (b > 0)", "b <> 0 AND a / b > 1", "a / b > 1"],
    )


def test_deeply_nested_conditions_compile_at_once(db):
    make_numbered(db, "a integer", [(1,), (2,), (None,)])
    expression = "a > 1"
    for _ in range(40):
        expression = f"({expression}) = (a < 2)"
    compare(db, [expression], on_vectors=False)


def test_a_kernel_under_another_function_runs_only_where_the_server_would(db):
    make_numbered(db, "a integer, b integer", [(6, 0), (6, 3), (None, 1)])
    expressions = ["md5(CASE WHEN b <> 0 THEN a / b END::text)", "md5((a / b)::text)", "md5((a + b)::text)"]
    compare(db, expressions, on_vectors=False)
