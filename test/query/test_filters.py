"""Conditions inside the scan: their answers, their order, and what they save."""

import operator
from decimal import Decimal
from itertools import permutations, product

import pytest

from support.cluster import literal
from support.database import report
from support.plans import executed_scan, planned_scan
from support.twins import create_caseless_collation, require_icu


@pytest.fixture(params=["on", "off"])
def pushdown(db, request):
    db.run(f"SET csv_spark_fdw.enable_pushdown = {request.param}")


def column(db, sql):
    return [value for (value,) in db.rows(sql)]


@pytest.mark.parametrize(
    "condition, ids",
    [
        ("f = 'NaN'", [1]),
        ("f > 'Infinity'", [1]),
        ("f = 0", [2]),
        ("f IN (0, 'NaN')", [1, 2]),
        ("r = 0.1::real", [1]),
        ("r = 0.1", []),
        ("d = 1.5", [1, 2, 3]),
        ("d IN (1.50, 7)", [1, 2, 3]),
        ("d < 1.5000000000000000000000001", [1, 2, 3]),
        ("d > 1e40", [4]),
        ("id < 5000000000", [1, 2, 3, 4]),
        ("id > 2.5", [3, 4]),
        ("id NOT IN (1, NULL)", []),
        ("f <> ALL ('{}')", [1, 2, 3, 4]),
        ("f = ANY ('{}')", []),
        ("id = ANY ('{{1,9},{3,NULL}}')", [1, 3]),
        ("NOT (f > 0 AND id > 1)", [1, 2]),
        ("(f > 0) IS NOT TRUE", [2, 4]),
        ("v = 'a'", [1]),
        ("v < 'a'", [3]),
        ("""v < 'B' COLLATE "und-x-icu" """, [1, 2]),
        ("v = 'b' COLLATE caseless", [3]),
    ],
)
def test_answers_on_vectors(db, condition, ids):
    if "COLLATE" in condition:
        create_caseless_collation(db)
    db.write("a.csv", "1,NaN,0.1,1.5,a\n2,-0,1,1.50,a \n3,Inf,1,1.5000000000000000000000,B\n4,,1,NaN,\n")
    db.table("id int, f float8, r real, d numeric, v varchar(5)")
    sql = f"SELECT id FROM t WHERE {condition} ORDER BY id"
    assert column(db, sql) == ids
    assert "Vector Filter" in planned_scan(db, sql)


def test_an_operator_is_known_by_its_function(db):
    db.write("a.csv", "1\n2\n")
    db.table("a int")
    db.run("CREATE OPERATOR test.= (leftarg = int, rightarg = int, function = int4ne)")
    assert db.rows("SELECT a FROM t WHERE a OPERATOR(test.=) 1") == [(2,)]


def test_long_in_list(db):
    db.write("a.csv", "".join(f"{n},key number {n}\n" for n in range(3000)))
    db.table("n int, s text")
    wanted = range(0, 30000, 3)
    assert db.value(f"SELECT count(*) FROM t WHERE n IN ({','.join(map(str, wanted))})") == 1000
    keys = [f"key number {n}" for n in wanted]
    assert db.value("SELECT count(*) FROM t WHERE s <> ALL (%s)", [keys]) == 2000


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1", "EUC_JP", "SQL_ASCII"])
def test_like_agrees_on_every_short_pattern(db, new_database, encoding):
    other = new_database(f"ENCODING '{encoding}' TEMPLATE template0")
    texts = ["".join(letters) for size in range(1, 5) for letters in product("a§%", repeat=size)]
    texts += [f"{'b' * gap}a§{'a' * tail}" for gap in (13, 14, 15, 16, 31) for tail in (0, 1, 20)]
    db.write("a.csv", "".join(f"{text}\n" for text in texts))
    other.table("s text", sep=";")
    other.run("CREATE TABLE ordinary AS TABLE t")
    patterns = ["".join(p) for size in range(5) for p in product(["a", "§", "%", "_", "\\%"], repeat=size)]
    differences = other.rows(
        """SELECT p FROM unnest(%s::text[]) p
           WHERE ARRAY(SELECT s FROM t WHERE s LIKE p) <> ARRAY(SELECT s FROM ordinary WHERE s LIKE p)""",
        [patterns],
    )
    assert differences == []
    assert other.value("SELECT count(*) FROM t WHERE s LIKE 'b%a§a%'") == 10


@pytest.mark.parametrize(
    "collation, pattern, ids",
    [("C", "%is%", [1, 2]), ("und-x-icu", "k%", [3, 4]), ("tr-x-icu", "is%", [2]), ("und-x-icu", "É_", [5])],
)
def test_ilike_folds_as_the_collation_does(db, collation, pattern, ids):
    if collation != "C":
        require_icu(db)
    db.write("a.csv", "1,ISTANBUL\n2,istanbul\n3,\u212aelvin\n4,KELVIN\n5,éa\n6,[@`{\n")
    db.table(f'id int, s text COLLATE "{collation}"')
    assert column(db, f"SELECT id FROM t WHERE s ILIKE '{pattern}'") == ids


@pytest.mark.parametrize("zone", ["UTC", "America/Sao_Paulo", "<far>-167"])
def test_dates_and_timestamps_of_different_types(db, zone):
    days = ["-infinity", "infinity", "0001-01-01", *(f"2018-11-{day:02}" for day in range(1, 15))]
    db.write("a.csv", "".join(f"{a},{a},{b}\n" for a, b in product(days, repeat=2)))
    db.run(f"SET timezone = '{zone}'")
    db.table("d date, ts timestamp, tz timestamptz")
    db.run("CREATE TABLE ordinary AS TABLE t")
    for left, right in permutations(["d", "ts", "tz"], 2):
        counts = ", ".join(f"count(*) FILTER (WHERE {left} {operator} {right})" for operator in "<=>")
        assert db.rows(f"SELECT {counts} FROM t") == db.rows(f"SELECT {counts} FROM ordinary")
        assert "Vector Filter" in planned_scan(db, f"SELECT FROM t WHERE {left} < {right}")


def test_like_pattern_that_ends_in_an_escape(db):
    db.write("a.csv", "abc\n")
    db.table("s text")
    assert db.rows(f"SELECT s FROM t WHERE s LIKE {literal('x' + chr(92))}") == []
    assert db.error(f"SELECT s FROM t WHERE s LIKE {literal('a' + chr(92))}").sqlstate == "22025"


@pytest.mark.parametrize(
    "condition, ids",
    [
        ("b <> 0 AND 10 / b > 2", [2]),
        ("b = 0 OR 10 / b > 2", [1, 2]),
        ("CASE WHEN b <> 0 THEN 10 / b END > 2", [2]),
        ("id > 0 OR b > 1 / (SELECT 0)", [1, 2, 3]),
    ],
)
def test_a_guard_guards(db, pushdown, condition, ids):
    db.write("a.csv", "1,0\n2,2\n3,5\n")
    db.table("id int, b int")
    assert column(db, f"SELECT id FROM t WHERE {condition}") == ids


def test_arithmetic_fails_as_it_would_outside(db, pushdown):
    db.write("a.csv", "2147483647\n")
    db.table("a int")
    assert db.error("SELECT a FROM t WHERE a + 1 > 0").sqlstate == "22003"


@pytest.mark.parametrize("condition", ["a = 1", "a::text ~ '^1'", "a < 2 AND b > 0"])
def test_rejected_rows_are_not_converted(db, pushdown, condition):
    db.write("a.csv", "1,2\n3,bad\n")
    db.table("a int, b int")
    assert db.rows(f"SELECT a, b FROM t WHERE {condition}") == [(1, 2)]
    assert "bad" in report(db.error("SELECT b FROM t WHERE a = 3"))


def test_volatile_condition_runs_once_for_each_row_that_reaches_it(db, pushdown):
    db.write("a.csv", "".join(f"{n}\n" for n in range(100)))
    db.table("a int")
    db.run("CREATE SEQUENCE calls")
    assert column(db, "SELECT a FROM t WHERE a >= 10 AND nextval('calls') % 2 = 0 LIMIT 2") == [11, 13]
    assert db.value("SELECT currval('calls')") == 4
    assert db.value("SELECT count(*) FROM t WHERE nextval('calls') > 0 AND a + 1 + 1 + 1 > 100") == 2
    assert db.value("SELECT currval('calls')") == 104


def test_conditions_on_system_columns_and_subqueries_stay_outside(db):
    db.write("a.csv", "1\n2\n3\n")
    db.table("a int")
    for condition in ("tableoid <> 0", "t IS NOT NULL", "a < ALL (SELECT generate_series(7, 9))"):
        sql = f"SELECT count(*) FROM t WHERE a > 1 AND ({condition} OR a + 1 = 0)"
        assert db.value(sql) == 2
        assert {"Filter", "Vector Filter"} <= set(planned_scan(db, sql))


@pytest.mark.default_costs
def test_rows_removed_are_counted(db):
    db.write("a.csv", "".join(f"{n}\n" for n in range(3000)))
    db.table("a int")
    scan = executed_scan(db, "SELECT a FROM t WHERE a < 10")
    assert (scan["Actual Rows"], scan["Rows Removed in Scan"], scan["Records Read"]) == (10, 2990, 3000)


def test_uuids_are_compared_on_vectors(db):
    keys = [f"{digit}0000000-0000-0000-0000-00000000000{digit}" for digit in "18f"]
    db.write("a.csv", "".join(f"{number},{key}\n" for number, key in enumerate([*keys, ""])))
    db.table("n int, key uuid")
    sql = f"SELECT n FROM t WHERE key >= '{keys[1]}'"
    assert db.rows(sql) == [(1,), (2,)]
    assert "Vector Filter" in planned_scan(db, sql)


@pytest.mark.parametrize("type", ["numeric(6,2)", "numeric"])
def test_decimals_against_constants_with_more_digits(db, type):
    values = ["-1.51", "-1.5", "-1.49", "0", "0.01", "1.5", "1.51"]
    db.table(f"d {type}", db.write("d.csv", "\n".join(values) + "\n"), header="false")
    constants = ["1.505", "-1.505", "1.500", "-1.5" + "0" * 20, "1e-25", "-1e-25", "1e30", "1e50"]
    comparisons = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "<>": operator.ne, ">": operator.gt}
    for constant, (sign, holds) in product(constants, comparisons.items()):
        expected = [(Decimal(value),) for value in values if holds(Decimal(value), Decimal(constant))]
        assert db.rows(f"SELECT d FROM t WHERE d {sign} {constant}") == expected, (sign, constant)
