"""Hash joins on vectors give the rows, errors and privileges of the server's own joins."""

import re
import time
from itertools import permutations

import pytest

from support.operands import ALONE, CONDITIONS, SHARED, TIGHT, compare_with_server, under
from support.plans import joins, plan_nodes, scans, use_serial_plans
from support.twins import printed_rows

JOIN = "Vector Hash Join"

# {l} and {r} are joined on {on}.  The smaller side is hashed, so the order of the two decides the type.
KINDS = {
    "inner": "SELECT l.id, r.id, r.word FROM {l} l JOIN {r} r ON {on}",
    "left": "SELECT l.id, r.id, r.word FROM {l} l LEFT JOIN {r} r ON {on}",
    "full": "SELECT l.id, l.k, r.id, r.k FROM {l} l FULL JOIN {r} r ON {on}",
    "semi": "SELECT l.id, l.word FROM {l} l WHERE EXISTS (SELECT FROM {r} r WHERE {on})",
    "anti": "SELECT l.id, l.word FROM {l} l WHERE NOT EXISTS (SELECT FROM {r} r WHERE {on})",
}


@pytest.mark.parametrize("on", ["l.k = r.k", "l.k = r.k AND l.id % 5 < r.id % 7"])
@pytest.mark.parametrize("left, right", [("a", "b"), ("b", "a")])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_join(operands, kind, left, right, on):
    assert compare_with_server(operands, KINDS[kind].format(l=left, r=right, on=on), JOIN)


def test_either_side_can_be_hashed(operands):
    queries = [
        sql.format(l=left, r=right, on="l.id = r.id")
        for sql in KINDS.values()
        for left, right in permutations(["a", "(SELECT * FROM b WHERE id < 50)"])
    ]
    types = {join["Join Type"] for sql in queries for join in joins(operands, sql)}
    assert types == {"Inner", "Left", "Right", "Full", "Semi", "Right Semi", "Anti", "Right Anti"}


@pytest.mark.parametrize(
    "on",
    [f"a.{key} = b.{key}" for key in ("f", "d", "padded", "folded", "span", "word")]
    + ["a.g = b.id", "a.g = b.d", "a.padded = b.padded::varchar", "a.word::name = b.word::text"]
    + ["ARRAY[a.g::bigint, NULL] = ARRAY[b.k, NULL]", "to_jsonb(a.d) = to_jsonb(b.d)", "a.g::oid = b.k::oid"]
    + ["a.f = b.f AND a.d = b.d AND a.padded = b.padded", "coalesce(a.g, -1) = coalesce(b.k, -1)"],
)
def test_keys_of_every_type(operands, on):
    sides = "(SELECT * FROM a WHERE id < 300) a FULL JOIN (SELECT * FROM b WHERE id < 100) b"
    sql = f"SELECT a.id, a.f, a.d, a.folded, b.id, b.d, b.padded, b.span FROM {sides} ON {on}"
    rows = compare_with_server(operands, sql, JOIN, conditions=[ALONE, SHARED])
    assert any(re.match(rb"\d+(\t[^\t]*){3}\t\d", row) for row in rows), "no row has a partner"


OTHER_SIDES = [
    "h",
    "parts",
    "(SELECT * FROM b WHERE id < 0)",
    "(SELECT min(id) AS id, k, max(word) AS word FROM b GROUP BY k HAVING count(*) > 1)",
    "(SELECT DISTINCT ON (k) * FROM b ORDER BY k, id DESC)",
    "(SELECT * FROM b ORDER BY id DESC LIMIT 5000)",
    "(SELECT id, k, word::text FROM h UNION ALL SELECT id, k + 1, 'other' FROM b WHERE id % 3 = 0)",
    "(SELECT n AS id, n * 3 AS k, 'series' AS word FROM generate_series(1, 3000) n)",
    "(SELECT id, k, coalesce(word, 'none') AS word FROM b WHERE id % 9 IN (SELECT k FROM h OFFSET 9))",
]


@pytest.mark.parametrize("side", OTHER_SIDES)
def test_any_relation_as_the_other_side(operands, side):
    joined = f"SELECT count(*), count(l.id), sum(r.id), max(r.word) FROM b l {{}} {side} r ON l.k = r.k"
    for kind in ("JOIN", "RIGHT JOIN", "LEFT JOIN"):
        compare_with_server(operands, joined.format(kind), JOIN, conditions=CONDITIONS[::3])


@pytest.mark.parametrize(
    "sql",
    [
        # Columns that outer joins make NULL, at several levels
        "SELECT a.id, b.id, h.id FROM a LEFT JOIN b USING (id) LEFT JOIN h ON h.k = b.k",
        "SELECT a.id, b.id, h.id FROM a LEFT JOIN (b LEFT JOIN h ON h.k = b.k) ON a.id = b.id",
        "SELECT id, count(*) FROM a FULL JOIN b USING (id) FULL JOIN h USING (id) GROUP BY 1",
        "SELECT a.id, b.* FROM a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL",
        "SELECT a.id, b.k + 1 FROM a LEFT JOIN b ON a.id = b.k + 1 WHERE coalesce(b.id, 0) % 3 = 0",
        "SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.k AND a.id = b.id WHERE a.k = 5",
        "SELECT a.id, s.* FROM a LEFT JOIN (SELECT id, 1 AS one, k IS NULL AS lacks FROM b) s USING (id)",
        """SELECT a.id, s.* FROM a LEFT JOIN (SELECT b.id, coalesce(h.k, b.k, 0) AS key
            FROM b LEFT JOIN h USING (id)) s ON a.id = s.key""",
        """SELECT a.id FROM a LEFT JOIN (SELECT b.id, b.k > 9 AND has AS wanted FROM b
            LEFT JOIN (SELECT id, k IS NOT NULL AS has FROM h) h ON h.id = b.k) s USING (id) WHERE wanted""",
        # Whole rows, system columns and no columns
        "SELECT a, h, h.ctid, a.tableoid::regclass FROM a RIGHT JOIN h USING (id)",
        "SELECT p, s FROM parts p JOIN (SELECT id, k + 1 FROM b WHERE id < 99) s USING (id)",
        "SELECT FROM a JOIN b USING (id)",
        # Subqueries in keys, conditions and results
        "SELECT a.id FROM a JOIN h ON a.id = (SELECT max(n) FROM generate_series(h.k, h.k + 2) n)",
        "SELECT a.id, h.id FROM a JOIN h ON a.k = h.k AND (a.id + h.id IN (SELECT k FROM h) OR a.g = 1)",
        "SELECT (SELECT a.id + h.k) FROM a JOIN h ON a.id = h.id + (SELECT min(id) FROM b)",
        "SELECT count(*) FROM a LEFT JOIN b USING (id) WHERE b.k NOT IN (SELECT id FROM b WHERE id < 900)",
        """SELECT count(*) FROM (SELECT a.k FROM a JOIN h USING (k) GROUP BY 1
            HAVING count(*) > (SELECT count(*) FROM b WHERE b.k = a.k)) s""",
        # Top-N
        "SELECT a.id, b.id FROM a LEFT JOIN b USING (k) ORDER BY b.id DESC, a.id - b.id, a.id LIMIT 9",
        "SELECT a.id FROM a JOIN b USING (id) ORDER BY b.k / 9 FETCH FIRST 600 ROWS WITH TIES",
        # Workers that come to each join at another time
        """SELECT count(*), sum(id) FROM (SELECT a.id FROM a JOIN b USING (k) UNION ALL
            SELECT b.id FROM a RIGHT JOIN b USING (word) UNION ALL SELECT k FROM a GROUP BY k) s""",
        "SELECT a.id, h.id FROM a JOIN h ON a.id > h.id + 11990",
        "SELECT n, count(id) FROM generate_series(1, 9) n LEFT JOIN a ON g > n GROUP BY n",
        "SELECT id, k * 100 / total FROM a, (SELECT sum(k) AS total FROM b) s",
    ],
)
def test_what_a_query_does_around_a_join(operands, sql):
    assert compare_with_server(operands, sql, JOIN)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a.id FROM a WHERE EXISTS (SELECT FROM h WHERE a.id > h.id + 11990 AND a.id <> h.id)",
        "SELECT a.id, h.id FROM a LEFT JOIN h ON a.id = h.id AND random() < 2",
        "WITH c AS MATERIALIZED (SELECT s FROM (SELECT k FROM h) s) SELECT id FROM a JOIN c ON (s).k = id",
    ],
)
def test_the_rest_is_left_to_the_server(operands, sql):
    assert compare_with_server(operands, sql, JOIN, runs=False, conditions=[SHARED])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT n, (SELECT sum(b.id) FROM a JOIN b USING (k) WHERE a.g = n) FROM generate_series(0, 3) n",
        "SELECT n, (SELECT sum(a.id) FROM a JOIN h USING (k) WHERE h.k > n) FROM generate_series(3, 6) n",
        "SELECT n, (SELECT count(*) FROM a JOIN b ON a.id = b.k + n) FROM generate_series(0, 3) n",
        """SELECT n, (SELECT count(a.id) FROM b LEFT JOIN a ON a.id = b.id AND a.g + b.k % 3 > n)
            FROM generate_series(0, 3) n""",
        """SELECT n, EXISTS (SELECT FROM a JOIN b USING (k) JOIN h ON h.id = b.id WHERE a.id + 0 > n * 4000)
            FROM generate_series(0, 4) n""",
        """WITH RECURSIVE r AS (SELECT 9001::bigint AS id UNION SELECT a.k FROM r JOIN a USING (id))
            TABLE r""",
    ],
)
def test_a_rescan_changes_a_side_a_key_or_a_condition(operands, sql):
    conditions = [{**ALONE, **memory, "enable_nestloop": "off"} for memory in ({}, TIGHT)]
    assert compare_with_server(operands, sql, JOIN, conditions=conditions)


@pytest.mark.parametrize("memory", [{}, TIGHT])
def test_a_parallel_join_is_rescanned(operands, memory):
    joined = "SELECT a.g, count(*) FROM a FULL JOIN b USING (id) GROUP BY 1"
    sql = f"SELECT * FROM (VALUES (1), (2), (3)) v (n) LEFT JOIN ({joined} LIMIT 99) s ON g > n + random()"
    settings = {**SHARED, **memory, "enable_material": "off"}
    (join,) = under(operands, settings, lambda: joins(operands, sql, analyze=True))
    assert join["Parallel Aware"] and join["Actual Loops"] >= 3
    compare_with_server(operands, sql, JOIN, conditions=[settings])


@pytest.mark.parametrize("settings", CONDITIONS)
def test_a_join_that_is_stopped_early_leaves_no_file(operands, settings):
    sql = "SELECT a.word, b.word FROM a JOIN b USING (id) LIMIT 3"
    assert under(operands, settings, lambda: joins(operands, sql) and len(operands.rows(sql))) == 3
    assert operands.rows("SELECT name FROM pg_ls_tmpdir()") == []


def test_a_cursor_goes_back_and_outlasts_savepoints(scratch):
    sql = "SELECT a.word, b.word FROM a JOIN b USING (id)"
    scratch.run("SET work_mem = '64kB'; SET max_parallel_workers_per_gather = 0")
    assert joins(scratch, sql, analyze=True)[0]["Disk Usage"] > 0
    expected = printed_rows(scratch, sql)
    scratch.run(f"DECLARE c SCROLL CURSOR FOR {sql}; SAVEPOINT s; MOVE 10 IN c; ROLLBACK TO s")
    assert printed_rows(scratch, "FETCH BACKWARD 2 FROM c") == [expected[8], expected[7]]
    assert printed_rows(scratch, "FETCH ALL FROM c") == expected[8:]


def test_toasted_values_are_keys_and_results(scratch):
    long_text = "(SELECT string_agg(md5(n || '-' || id % 5), '') FROM generate_series(1, 300) n)"
    scratch.run(f"""CREATE TABLE long AS SELECT id, {long_text} AS plain, repeat('z', 9000) || k AS packed,
        array_fill(id, '{{3000}}') AS ids FROM h WHERE id < 90""")
    sql = """SELECT a.id, md5(r.plain), md5(r.packed), l.ids[2999] FROM a JOIN long l USING (id)
        JOIN long r ON r.plain = l.plain || left(a.word, 0)"""
    assert compare_with_server(scratch, sql, JOIN)


def test_a_call_is_joined(operands):
    call = f"""csv_spark_read(NULL::h, '{operands.folder}/b.csv', '{{"header": true}}') c"""
    assert compare_with_server(operands, f"SELECT a.id, c.k, c FROM a JOIN {call} USING (id)", JOIN)


@pytest.mark.parametrize(
    "rows",
    ["a", "(SELECT id, count(*) FROM a GROUP BY 1)", "(SELECT a.id FROM a LEFT JOIN b ON a.k = b.id)"],
)
def test_a_filter_on_the_keys_drops_rows_in_the_scan(operands, rows):
    sql = f"SELECT * FROM {rows} s JOIN (SELECT id FROM h WHERE id <= 100 OFFSET 0) h USING (id)"
    found = under(operands, ALONE, lambda: scans(operands, sql, analyze=True))
    assert 50 <= next(scan for scan in found if scan["Relation Name"] == "a")["Actual Rows"] < 500
    compare_with_server(operands, sql, JOIN)


def test_a_filter_leaves_no_part_of_a_group(db):
    """A filter that passes most rows is applied to only some batches.  Each key has three rows."""
    db.write("keys.csv", "".join(f"{key}\n" for key in range(5000)) * 3)
    db.table("k integer", header="false")
    groups = "SELECT k, 1 / (count(*) / 3) FROM t GROUP BY k"
    wanted = "SELECT n / 2 AS k FROM generate_series(0, 9999) n WHERE sign(n / 2 % 10) = 1"
    sql = f"SELECT * FROM ({groups}) s JOIN ({wanted}) w USING (k)"
    use_serial_plans(db)
    assert joins(db, sql)[0]["Plans"][1]["Node Type"] == "Function Scan"
    assert len(db.rows(sql)) == 9000


@pytest.mark.parametrize("guarded", ["barrier", "parts"])
def test_a_users_operator_sees_no_hidden_row(scratch, guarded):
    scratch.run("""
        CREATE FUNCTION telling(value integer) RETURNS integer LANGUAGE plpgsql IMMUTABLE STRICT COST 0.001
            AS $$ BEGIN ASSERT value % 2 = 1, 'saw a hidden row'; RETURN value; END $$;
        CREATE FUNCTION same(integer, integer) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT
            AS $$ BEGIN RETURN telling($1) = telling($2); END $$;
        CREATE OPERATOR === (FUNCTION = same, LEFTARG = integer, RIGHTARG = integer,
            COMMUTATOR = ===, HASHES);
        CREATE OPERATOR CLASS telling_ops FOR TYPE integer USING hash
            AS OPERATOR 1 ===, FUNCTION 1 telling(integer);
        CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM a WHERE id % 2 = 1;
        ALTER TABLE parts ENABLE ROW LEVEL SECURITY; CREATE POLICY odd ON parts USING (id % 2 = 1);
        CREATE ROLE analyst IN ROLE pg_write_server_files;
        GRANT SELECT ON barrier, parts TO analyst; SET ROLE analyst""")
    for on in ("id === n", "id = n AND telling(id) > n / 2", "telling(id) = n"):
        sql = f"SELECT id FROM {guarded} JOIN generate_series(1, 99, 2) n ON {on}"
        assert len(compare_with_server(scratch, sql, JOIN, conditions=[ALONE, SHARED])) == 50


@pytest.mark.parametrize("revoked", ["SELECT ON b", "EXECUTE ON FUNCTION int48eq, int84eq"])
def test_privileges_are_checked(scratch, revoked):
    sql = "SELECT count(*) FROM a JOIN b USING (id)"
    scratch.run("CREATE ROLE analyst; GRANT SELECT ON a, b TO analyst; SET ROLE analyst")
    assert joins(scratch, sql) and scratch.value(sql) == 6000
    scratch.run(f"RESET ROLE; REVOKE {revoked} FROM analyst, PUBLIC; SET ROLE analyst")
    assert scratch.error(sql).sqlstate == "42501"


@pytest.mark.parametrize("settings", CONDITIONS)
def test_a_join_of_very_many_pairs_can_be_cancelled(operands, settings):
    sql = "SELECT count(*) FROM a x JOIN a y USING (k) JOIN a z USING (k) WHERE x.id + y.id + z.id < 0"
    assert len(under(operands, settings, lambda: joins(operands, sql))) == 2
    started = time.monotonic()
    error = under(operands, {**settings, "statement_timeout": "200ms"}, lambda: operands.error(sql))
    assert error.sqlstate == "57014" and time.monotonic() - started < 10
    assert operands.rows("SELECT name FROM pg_ls_tmpdir()") == []


def test_an_index_of_an_ordinary_table_is_costed_as_ever(scratch):
    """To weigh skipping through an index, release 18 asks for one column's statistics after another's."""
    scratch.run("CREATE INDEX ON h (f, d, k); SET enable_seqscan = off")
    assert scratch.value("SELECT count(*) FROM h WHERE k = 7") == 2


def test_a_long_chain_of_ctes_is_planned_at_once(operands):
    """Each is reached in twice as many ways as the one after it."""
    steps = [f"c{n + 1} AS (SELECT id FROM c{n} x JOIN c{n} y USING (id))" for n in range(40)]
    sql = f"WITH c0 AS (SELECT id FROM h), {', '.join(steps)} SELECT count(*) FROM c40"
    assert under(operands, {"statement_timeout": "20s", "jit": "off"}, lambda: plan_nodes(operands, sql))
