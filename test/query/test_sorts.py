"""The sort on vectors under ORDER BY, windows and sorted aggregates, against the server's own."""

import pytest

from support.operands import ALONE, CONDITIONS, SHARED, TIGHT, compare_with_server, under
from support.plans import operators

SORT = "Vector Sort"

# Decimals around the ends of what a word of six places holds, and some that differ only beyond it
EDGES = """(ARRAY[-1e30, -9223372036854.775809, -9223372036854.775808, -9223372036854.775807, -1e17::bigint,
    9223372036854.775807, 9223372036854.775808, 1e17, 'NaN', 'Infinity', '-Infinity', 1e-7, -1e-7, 0, 2e-7,
    NULL])[1 + id % 16]"""


@pytest.mark.parametrize(
    "order",
    [
        "k",
        "k DESC NULLS LAST, word",
        "word DESC",
        "repeat(word, 7) NULLS FIRST, k DESC",
        "CASE WHEN g > 2 THEN left(word, g * 8 - 24) END DESC NULLS LAST, x",
        "2.0::float8 ^ (id % 1000) * sign(x), g",
        "day NULLS FIRST, word USING ~>~",
        "f DESC, x::real",
        "d NULLS FIRST, price DESC",
        "g, folded DESC",
        "g DESC, padded DESC, span",
        "x > 0, span DESC NULLS LAST, ARRAY[k]",
        "(ARRAY[-9223372036854775808, 9223372036854775807, NULL])[1 + id % 3] DESC",
        EDGES,
    ],
)
def test_order_by(operands, order):
    compare_with_server(operands, f"SELECT id, word, d FROM a ORDER BY {order}, -id", SORT, in_order=True)


@pytest.mark.parametrize(
    "calls",
    [
        *(f"lag(id) OVER (PARTITION BY {key} ORDER BY x, id)" for key in ("k", "word", "f", "d", "folded")),
        "sum(id) OVER (PARTITION BY padded, span), count(*) OVER (PARTITION BY padded)",
        "rank() OVER (ORDER BY price DESC), count(*) OVER (ORDER BY price DESC RANGE 1 PRECEDING)",
        "dense_rank() OVER (PARTITION BY g ORDER BY folded), max(word) OVER (PARTITION BY g, folded)",
        "ntile(7) OVER (PARTITION BY g ORDER BY id), count(*) FILTER (WHERE x > 0) OVER (PARTITION BY g)",
        "sum(id) OVER (PARTITION BY g, day), sum(id) OVER (PARTITION BY g ORDER BY day GROUPS 2 PRECEDING)",
    ],
)
def test_windows(operands, calls):
    compare_with_server(operands, f"SELECT id, {calls} FROM parts", SORT)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, rank() OVER (PARTITION BY g ORDER BY x), sum(id) OVER (PARTITION BY day) FROM a",
        "SELECT id, rank() OVER (PARTITION BY g ORDER BY x) FROM a ORDER BY 2, 1",
    ],
)
def test_the_results_of_windows_are_sorted_again(operands, sql):
    compare_with_server(operands, sql, SORT)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT k, mode() WITHIN GROUP (ORDER BY word) FROM a GROUP BY k HAVING count(*) > 1",
        "SELECT min(id), percentile_disc(0.5) WITHIN GROUP (ORDER BY word) FROM a GROUP BY d, folded, k",
        "SELECT word, sum(k), sum(sum(k)) OVER (PARTITION BY length(word)) FROM a GROUP BY word",
        "SELECT DISTINCT g, count(*) OVER (PARTITION BY g) FROM a",
        "SELECT a, b.id, count(b.id) OVER (PARTITION BY a.k) FROM a LEFT JOIN b USING (id)",
        "SELECT * FROM (SELECT id, dense_rank() OVER (PARTITION BY g ORDER BY x) n FROM a) s WHERE n < 3",
        "SELECT g, sum(n) FROM (SELECT g, rank() OVER (PARTITION BY k ORDER BY x) n FROM a) s GROUP BY g",
        """SELECT m, (SELECT sum(n * id) FROM (SELECT id, rank() OVER (PARTITION BY g ORDER BY x * m) n
            FROM a) s) FROM generate_series(-1, 1) m""",
    ],
)
def test_what_a_query_does_around_a_sort(operands, sql):
    assert compare_with_server(operands, sql, SORT)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, 'all'::text, count(*) FROM a GROUP BY id, ROLLUP (2) ORDER BY 3, 1 DESC, 2",
        "SELECT id, g, h FROM (SELECT id, g, g AS h FROM a) s GROUP BY id, CUBE (2, 3) ORDER BY -id, 2, 3",
    ],
)
def test_keys_that_a_grouping_set_has_made_null_stay_so(operands, sql):
    compare_with_server(operands, sql, SORT, runs=None, conditions=[ALONE], in_order=True)


def test_a_window_runs_in_workers_unless_it_calls_what_may_not(scratch):
    scratch.run("CREATE AGGREGATE total(integer) (sfunc = int4pl, stype = integer, parallel = restricted)")
    for call, is_shared in {"sum(id)": True, "total(id)": False}.items():
        sql = f"SELECT id, {call} OVER (PARTITION BY k) FROM a"
        (sort,) = under(scratch, SHARED, lambda: operators(scratch, sql, SORT))
        assert sort["Parallel Aware"] == is_shared


@pytest.mark.parametrize("settings", CONDITIONS)
def test_a_sort_that_is_stopped_early_leaves_no_file(operands, settings):
    sql = "SELECT word, rank() OVER (PARTITION BY k ORDER BY word) FROM a LIMIT 3"
    assert under(operands, settings, lambda: operators(operands, sql, SORT) and len(operands.rows(sql))) == 3
    assert operands.rows("SELECT name FROM pg_ls_tmpdir()") == []


@pytest.mark.parametrize("window", ["ORDER BY x", "ORDER BY g", "PARTITION BY k ORDER BY x"])
def test_a_sort_spills_and_stays_within_its_memory(operands, window):
    """The least that an operator takes is 256 kB, and the rows have about 3 MB."""
    sql = f"SELECT w, rank() OVER ({window}) FROM (SELECT *, repeat(word, 9) AS w FROM a OFFSET 0) s"
    (sort,) = under(operands, {**ALONE, **TIGHT}, lambda: operators(operands, sql, SORT, analyze=True))
    assert sort["Disk Usage"] > 2000 and sort["Peak Memory Usage"] < 600
