"""DISTINCT aggregates, grouping sets, percentiles, statistics and each key's first rows, on vectors."""

import pytest

from support.operands import ALONE, CONDITIONS, SHARED, compare_with_server, under
from support.plans import operators

GROUPING = "Vector Aggregate"
FIRST_ROWS = "Vector First Rows"
NUMBERS = ["g", "k", "k::bigint * 1000000000000", "price", "d", "x::real", "x", "f"]


def grouped(aggregates, keys):
    return f"SELECT {keys}, {aggregates} FROM a GROUP BY {keys}" if keys else f"SELECT {aggregates} FROM a"


@pytest.mark.parametrize("keys", ["", "g", "word"])
@pytest.mark.parametrize(
    "aggregates",
    [
        ", ".join(f"count(DISTINCT {name})" for name in ("word", "f", "d", "padded", "folded", "span")),
        "count(*), sum(DISTINCT k), avg(DISTINCT k), sum(k), stddev(DISTINCT price), max(DISTINCT word)",
        "count(DISTINCT k) FILTER (WHERE x > 0), count(DISTINCT k), count(DISTINCT ARRAY[g, k % 3])",
        "count(DISTINCT (g, k)), count(DISTINCT (d, folded, f)) FILTER (WHERE x > 0)",
        "count(DISTINCT day), percentile_disc(0.3) WITHIN GROUP (ORDER BY day), min(day)",
        "sum(k), array_agg(DISTINCT k), count(DISTINCT k), array_agg(DISTINCT k ORDER BY k DESC NULLS LAST)",
        "string_agg(DISTINCT word, ', '), string_agg(DISTINCT left(word, g), '' ORDER BY left(word, g) DESC)",
        "array_agg(DISTINCT day) FILTER (WHERE x > 99), array_agg(DISTINCT x > 0) FILTER (WHERE x > 0)",
        "string_agg(DISTINCT word, '/') FILTER (WHERE k = 7), array_agg(DISTINCT price), sum(price)",
        "array_agg(DISTINCT word::label), array_agg(DISTINCT padded), array_agg(DISTINCT 1)",
        "regr_count(k, 1) FILTER (WHERE x > 0), regr_count(1, k) FILTER (WHERE x > 0)",
        "string_agg(DISTINCT translate(right(word, 2), '12', 'aB') COLLATE linguistic, ' ')",
    ],
)
def test_distinct_aggregates(operands, aggregates, keys):
    compare_with_server(operands, grouped(aggregates, keys), GROUPING)


@pytest.mark.parametrize(
    "aggregate",
    [
        "string_agg(DISTINCT word, g::text)",
        "string_agg(DISTINCT word, NULL)",
        "string_agg(DISTINCT word, ',' ORDER BY ','::text, word DESC)",
        "array_agg(DISTINCT (g, k))",
        "array_agg(DISTINCT ARRAY[g, k])",
        "array_agg(k ORDER BY id)",
    ],
)
def test_other_lists_are_left_to_the_server(operands, aggregate):
    compare_with_server(operands, grouped(aggregate, "day"), GROUPING, runs=False, conditions=[ALONE])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT g, day, array_agg(DISTINCT k % 9) FILTER (WHERE x > 0) FROM a GROUP BY CUBE (g, day)",
        "SELECT array_agg(DISTINCT k), string_agg(DISTINCT word, ',') FROM a WHERE id < 0 GROUP BY CUBE (g)",
        "SELECT g, day, grouping(g, day), grouping(day), count(*), avg(price) FROM a GROUP BY CUBE (g, day)",
        "SELECT g, word, count(DISTINCT k), sum(x), min(word) FROM parts GROUP BY ROLLUP (g, word)",
        "SELECT g, k, percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM a GROUP BY ROLLUP (g, k)",
        "SELECT g, padded, count(*) FROM a GROUP BY GROUPING SETS (g, g, (), (), (padded, g))",
        "SELECT g, count(*), count(DISTINCT k) FROM a WHERE id < 0 GROUP BY GROUPING SETS (g, (), ())",
        "SELECT count(*) FROM a GROUP BY GROUPING SETS ((), ())",
        "SELECT g, g + 1, (g + 1) * 2, g IS NULL, sum(g + 1) FROM a GROUP BY GROUPING SETS (g, g + 1)",
        "SELECT g, k, sum(g) FROM a WHERE g = 1 GROUP BY g, ROLLUP (k) HAVING grouping(k) = 1 OR k < 9",
        "SELECT g, count(*) FROM a GROUP BY ROLLUP (g) HAVING g IS NULL",
        "SELECT g, day, count(*) FROM a GROUP BY CUBE (g, day) ORDER BY g DESC, day DESC LIMIT 12",
        "SELECT g, (SELECT grouping(g) + count(a.k)), rank() OVER (ORDER BY g) FROM a GROUP BY ROLLUP (g)",
        "SELECT one, g, one + 1, count(*) FROM (SELECT 1 AS one, g FROM a) s GROUP BY CUBE (1, 2)",
        "SELECT a.g, b.padded, count(b.id) FROM a LEFT JOIN b USING (id) GROUP BY CUBE (1, 2)",
        "SELECT * FROM generate_series(1, 3) n, LATERAL (SELECT g + n, sum(k) FROM a GROUP BY CUBE (1)) s",
    ],
)
def test_grouping_sets(operands, sql):
    assert compare_with_server(operands, sql, GROUPING)


@pytest.mark.parametrize("keys", ["", "g", "k"])
@pytest.mark.parametrize(
    "function, values",
    [
        ("percentile_cont", ["x", "id DESC", "price", "nullif(f, 0)", "id ^ 9"]),
        ("percentile_disc", ["x DESC", "k", "day", "nullif(f, 0)::real", "(id - 6000)::bigint << 50"]),
    ],
)
def test_percentiles(operands, function, values, keys):
    fractions = ["0.5", "ARRAY[0, 0.001, 1 / 3.0, 1]", "0.999", "0.6", "0.25"]
    calls = [f"{function}({at}) WITHIN GROUP (ORDER BY {value})" for at, value in zip(fractions, values)]
    aggregates = f"count(*), {', '.join(calls)} FILTER (WHERE g > 1)"
    compare_with_server(operands, grouped(aggregates, keys), GROUPING)


def test_percentiles_of_groups_that_are_gathered_in_many_parts(operands):
    calls = "percentile_cont(0.4) WITHIN GROUP (ORDER BY x * n), percentile_disc(1) WITHIN GROUP (ORDER BY n)"
    compare_with_server(operands, f"SELECT k, {calls} FROM a, generate_series(1, 9) n GROUP BY k", GROUPING)


@pytest.mark.parametrize("value", NUMBERS)
def test_variances(operands, value):
    """Floats are added in the server's order only by one process that does not spill."""
    calls = ", ".join(f"{name}({value})" for name in ("var_pop", "var_samp", "stddev_pop", "stddev", "avg"))
    conditions = [ALONE] if value[0] in "xf" else CONDITIONS
    for keys in ("", "id % 56", "id / 2"):
        compare_with_server(operands, grouped(calls, keys), GROUPING, conditions=conditions)


@pytest.mark.parametrize("value", NUMBERS)
def test_regressions(operands, value):
    names = ["corr", "covar_pop", "covar_samp"]
    names += [f"regr_{name}" for name in "count avgx avgy sxx syy sxy slope intercept r2".split()]
    calls = ", ".join(f"{name}({value}, x)" for name in names)
    for keys in ("", "id % 56"):
        compare_with_server(operands, grouped(calls, keys), GROUPING, conditions=[ALONE])


def test_parts_of_float_statistics_are_merged(operands):
    calls = ["var_samp(x)", "stddev_pop(x::real)", "avg(f)", "corr(x, id)", "regr_slope(price, x)"]
    rounded = ", ".join(f"round({call}::numeric, 6)" for call in calls)
    compare_with_server(operands, grouped(rounded, "id % 1400"), GROUPING)
    compare_with_server(operands, f"SELECT g, {rounded} FROM a GROUP BY ROLLUP (g)", GROUPING)


@pytest.mark.parametrize(
    "sql",
    [
        # The server adds these in sorted order, and so always rounds alike.
        "SELECT sum(DISTINCT x / 3) FROM a",
        "SELECT var_pop(DISTINCT x / 3) FROM a",
        "SELECT percentile_cont(g / 9.0) WITHIN GROUP (ORDER BY x) FROM a GROUP BY g",
        "SELECT percentile_disc(ARRAY[0.5, NULL]) WITHIN GROUP (ORDER BY x) FROM a",
        "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY word) FROM a",
    ],
)
def test_the_rest_is_grouped_by_the_server(operands, sql):
    assert compare_with_server(operands, sql, GROUPING, runs=False, conditions=[ALONE])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT NOT (k > 5), count(*) FROM a GROUP BY k > 5",
        "SELECT count(*) > 1 AND (g > 1 AND k > 5) FROM a GROUP BY g > 1 AND k > 5",
        "SELECT 'all'::text, count(*) FROM a GROUP BY ROLLUP (1)",
    ],
)
def test_a_key_that_the_planner_cannot_find_in_the_result(operands, sql):
    """From release 18 on, it keeps track of them."""
    runs = operands.connection.info.server_version >= 180000
    assert compare_with_server(operands, sql, GROUPING, runs=runs, conditions=[ALONE])


@pytest.mark.parametrize("keys", ["h.id", "h.id, h.word, h.d"])
def test_columns_that_a_primary_key_decides(operands, keys):
    sql = f"SELECT h.word, h.d, h.span, sum(x) FROM a JOIN h USING (k) GROUP BY {keys}"
    assert compare_with_server(operands, sql, GROUPING)


def numbered(function, window, condition):
    return f"SELECT * FROM (SELECT id, word, {function}() OVER ({window}) AS n FROM a) s WHERE {condition}"


@pytest.mark.parametrize(
    "sql",
    [
        *(
            f"SELECT DISTINCT ON (g) id, word FROM a ORDER BY g, {order}, id"
            for order in ("x", "x DESC", "price DESC NULLS LAST", "day NULLS FIRST", "d DESC", "f", "word")
        ),
        *(f"SELECT DISTINCT ON ({key}) id FROM a ORDER BY {key}, x, id" for key in ("f", "d", "folded", "k")),
        "SELECT DISTINCT ON (g, k % 9) a FROM a ORDER BY k % 9 DESC, g, -price / 7, id",
        "SELECT DISTINCT ON (g) * FROM (SELECT g, k, sum(x) FROM a GROUP BY 1, 2) s ORDER BY g, sum, k",
        *(numbered("row_number", "PARTITION BY g ORDER BY x, id", n) for n in ("n = 3", "n < 4", "5 >= n")),
        numbered("rank", "PARTITION BY padded ORDER BY day DESC", "n <= 10"),
        numbered("rank", "PARTITION BY k / 9, g ORDER BY price", "n < 3 AND id > 500"),
        numbered("rank", "ORDER BY x", "n <= 2"),
        f"""SELECT m, (SELECT sum(id) FROM ({numbered('rank', 'PARTITION BY g ORDER BY x * m', 'n = 1')}) r)
            FROM generate_series(-1, 1) m""",
    ],
)
def test_first_rows(operands, sql):
    assert compare_with_server(operands, sql, FIRST_ROWS)


def test_few_rows_are_left_to_sort(operands):
    sql = numbered("row_number", "PARTITION BY g ORDER BY id DESC", "n <= 2")
    (node,) = under(operands, ALONE, lambda: operators(operands, sql, FIRST_ROWS, analyze=True))
    assert node["Actual Rows"] == 7 * 2


@pytest.mark.parametrize(
    "sql",
    [
        numbered("dense_rank", "PARTITION BY g ORDER BY x", "n <= 2"),
        numbered("row_number", "PARTITION BY g ORDER BY id", "n > 1700"),
        numbered("count(*) OVER (), rank", "PARTITION BY g ORDER BY x", "n = 1"),
        numbered("lead(k) OVER (PARTITION BY g ORDER BY id), rank", "PARTITION BY g ORDER BY id", "n = 1"),
        "SELECT DISTINCT ON (g) id FROM a ORDER BY g, span, id",
    ],
)
def test_first_rows_that_depend_on_the_others(operands, sql):
    assert compare_with_server(operands, sql, FIRST_ROWS, runs=False, conditions=[SHARED])
