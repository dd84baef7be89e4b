"""Where aggregation runs on vectors, where it must not, and what it may take to run."""

import random
import time

import pytest

from support.plans import groupings, plan_nodes
from support.twins import check, make_twins, rows_as_text, use_plans

COLUMNS = "id integer, k integer, word text, price numeric(8,2)"
ROWS = [(row, row % 5, f"w{row % 11}", f"{row}.25") for row in range(3000)]


@pytest.fixture
def twins(db):
    make_twins(db, COLUMNS, ROWS)
    use_plans(db, parallel=False)
    return db


@pytest.mark.parametrize(
    "query",
    [
        "SELECT sum(price ORDER BY id) FROM {t}",
        "SELECT sum(id), length(string_agg(word, ',')) FROM {t}",
        "SELECT range_intersect_agg(int4range(-1, k)) FROM {t}",
        "SELECT sum(id + floor(random())) FROM {t}",
        "SELECT count(*) FILTER (WHERE random() < 2) FROM {t}",
        "SELECT count(DISTINCT k::bit(3)) FROM {t}",
        "SELECT count(*) FROM {t} GROUP BY k::bit(3)",
        "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY word) FROM {t}",
        "SELECT percentile_cont(k / 10.0) WITHIN GROUP (ORDER BY id) FROM {t} GROUP BY k",
        "SELECT percentile_cont(NULL::float8) WITHIN GROUP (ORDER BY id) FROM {t}",
        "SELECT generate_series(0, k), count(*) FROM {t} GROUP BY 1",
        "SELECT count(*) FROM {t} WHERE false",
        "SELECT count(*) FROM twin",
    ],
)
def test_the_rest_runs_the_ordinary_way(twins, query):
    check(twins, query, pushed=False)


def test_a_users_aggregate_keeps_its_own_initial_state(twins):
    twins.run("CREATE AGGREGATE tally(*) (sfunc = int8inc, stype = int8, combinefunc = int8pl, initcond = 7)")
    check(twins, "SELECT tally(*) FROM {t}", pushed=False)


@pytest.mark.parametrize("setting", ["csv_spark_fdw.enable_pushdown", "enable_hashagg"])
def test_a_setting_turns_it_off(twins, setting):
    twins.run(f"SET {setting} = off")
    check(twins, "SELECT k, sum(price) FROM {t} GROUP BY k", pushed=False)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM {t} WHERE random() < 2",
        "SELECT count(tableoid) FROM {t} WHERE tableoid <> 0",
        "SELECT count(whole), count(DISTINCT whole) FROM {t} whole",
        "SELECT sum((SELECT max(n) FROM generate_series(0, k) n)) FROM {t}",
        "SELECT k, generate_series(1, count(*) / 300) FROM {t} GROUP BY k",
        "SELECT k, rank() OVER (ORDER BY sum(id)) FROM {t} GROUP BY k ORDER BY 2 DESC LIMIT 2",
        "SELECT DISTINCT count(*) FROM {t} GROUP BY word ORDER BY 1 LIMIT 2",
        "SELECT FROM {t} GROUP BY k",
        """SELECT word FROM {t} GROUP BY word
           HAVING sum(id) > (SELECT 3 * count(*) * min(k + 45) FROM twin WHERE id > length({t}.word))
           ORDER BY sum(id), 1 LIMIT 2""",
        "SELECT n, (SELECT sum(price * n) FROM {t}) FROM generate_series(1, 3) n",
        "SELECT * FROM generate_series(1, 3) n, LATERAL (SELECT k, sum(id + n) FROM {t} GROUP BY k) g",
        "SELECT * FROM generate_series(2, 4) n, LATERAL (SELECT id % n, count(*) FROM {t} GROUP BY 1) g",
        "SELECT * FROM generate_series(1, 3) n, LATERAL (SELECT count(*) FROM {t} WHERE id > n GROUP BY k) g",
        """SELECT * FROM (VALUES (1), (NULL), (3)) v(n), LATERAL (
               SELECT word, count(*) FILTER (WHERE k = n), max(CASE WHEN k < n THEN k * n END)
               FROM {t} GROUP BY word) g""",
        """SELECT * FROM generate_series(1, 3) n, LATERAL (
               SELECT count(*) FROM {t} GROUP BY k HAVING count(*) > n LIMIT 1) g""",
        "SELECT sum(id * (SELECT max(k) FROM twin)) FROM {t} WHERE id > (SELECT min(id) FROM twin)",
        "SELECT k, (SELECT count(*) FROM twin WHERE twin.k = a.k), sum(id) FROM {t} a GROUP BY k",
        "SELECT count(*) FROM {t} WHERE current_user = 'nobody'",
        "SELECT count(*) FROM {t} WHERE current_user <> 'nobody'",
        "SELECT n, (SELECT count(*) FROM {t} WHERE n > 1) FROM generate_series(1, 3) n",
        "SELECT k, count(*) FROM {t} WHERE k = 3 GROUP BY k",
        "SELECT k + id % 2, count(*) FROM {t} WHERE k + id % 2 = 3 GROUP BY 1",
        "SELECT k, k AS again, count(*) FROM {t} GROUP BY 1, 2",
        "SELECT max(n) FROM (SELECT k, count(*) n, sum(price) FROM {t} GROUP BY k) g",
        """SELECT * FROM (SELECT k, sum(id) FROM {t} GROUP BY k) a
           JOIN (SELECT k, min(word) FROM {t} GROUP BY k) b USING (k)""",
        "SELECT k, sum(id) FROM {t} a LEFT JOIN (SELECT DISTINCT k FROM twin) b USING (k) GROUP BY k",
        "SELECT sum(1), count(NULL), max('x'::text), sum(extract(year FROM current_date)) FROM {t}",
    ],
)
def test_parameters_rescans_and_subqueries(twins, query):
    check(twins, query)


def test_a_generic_plan_takes_new_parameters(twins):
    twins.run("SET plan_cache_mode = force_generic_plan")
    twins.run("PREPARE scaled(integer) AS SELECT sum(id * $1) FROM t WHERE k <> $1")
    assert groupings(twins, "EXECUTE scaled(1)")
    for factor in (1, 2):
        expected = sum(id * factor for id, k, _, _ in ROWS if k != factor)
        assert twins.value(f"EXECUTE scaled({factor})") == expected
    assert twins.value("EXECUTE scaled(NULL)") is None


def test_a_parallel_plan_is_rescanned(twins):
    use_plans(twins, parallel=True)
    twins.run("SET enable_material = off")
    sums = "SELECT k, sum(id) FROM {t} GROUP BY k"
    check(twins, f"SELECT * FROM generate_series(1, 3) n LEFT JOIN ({sums}) g ON n > k", parallel=True)


def test_a_cursor_is_read_piecemeal_and_backwards(twins):
    with twins.connection.transaction():
        twins.run("DECLARE c SCROLL CURSOR FOR SELECT k, count(*) FROM t GROUP BY k ORDER BY k")
        assert twins.rows("FETCH 2 FROM c") == [(0, 600), (1, 600)]
        assert twins.rows("FETCH BACKWARD 1 FROM c") == [(0, 600)]
        assert len(twins.rows("FETCH ALL FROM c")) == 4


def test_partition_and_file_columns_are_keys(db):
    for year, name, count in [(2023, "a", 300), (2023, "b", 200), (2024, "a", 100)]:
        db.write(f"year={year}/{name}.csv", "n\n" + "2\n" * count)
    db.table("n integer, year integer, _file_name text", header="true")
    query = "SELECT year, _file_name, sum(n + year % 2) FROM t GROUP BY 1, 2 ORDER BY 1, 2"
    assert groupings(db, query)
    assert db.rows(query) == [(2023, "a.csv", 900), (2023, "b.csv", 600), (2024, "a.csv", 200)]


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("grouping", ["", "GROUP BY k", "GROUP BY word HAVING sum(id) > 0"])
@pytest.mark.parametrize("partitionwise", ["on", "off"])
def test_partitions_are_grouped_together(twins, parallel, grouping, partitionwise):
    twins.run(f"CREATE TABLE whole ({COLUMNS}) PARTITION BY LIST (k)")
    for k in range(5):
        lines = [f"{price},{word},{k},{id}\n" for id, part, word, price in ROWS if part == k]
        columns = "price numeric(8,2), word text, k integer, id integer"
        twins.table(columns, twins.write(f"{k}.csv", "".join(lines)), name=f"part{k}", header="false")
        twins.run(f"ALTER TABLE whole ATTACH PARTITION part{k} FOR VALUES IN ({k})")
    twins.run(f"SET enable_partitionwise_aggregate = {partitionwise}")
    use_plans(twins, parallel)
    query = f"SELECT count(*), avg(price * id), max(word) FROM %s WHERE k <> 2 AND id > 10 {grouping}"
    assert len(groupings(twins, query % "whole")) == 1
    assert rows_as_text(twins, query % "whole") == rows_as_text(twins, query % "twin")


def test_an_inheritance_parent_counts_its_children(twins):
    twins.run("CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (1, 1, 'a', 1)")
    assert twins.value("SELECT count(*) FROM t") == 3001
    assert twins.value("SELECT count(*) FROM ONLY t") == 3000
    assert groupings(twins, "SELECT count(*) FROM ONLY t")


@pytest.fixture
def analyst(twins):
    twins.run("CREATE ROLE analyst; GRANT USAGE ON SCHEMA test TO analyst")
    yield twins
    twins.run("RESET ROLE; DROP OWNED BY analyst; DROP ROLE analyst")


def test_the_right_to_run_an_aggregate_is_checked(analyst):
    with analyst.connection.transaction(force_rollback=True):
        analyst.run("GRANT SELECT ON t TO analyst; REVOKE EXECUTE ON FUNCTION sum(integer) FROM PUBLIC")
        analyst.run("SET ROLE analyst")
        assert analyst.value("SELECT count(k) FROM t") == 3000
        assert analyst.error("SELECT sum(k) FROM t").sqlstate == "42501"


def test_privileges_are_still_checked(analyst):
    analyst.run("SET ROLE analyst")
    assert analyst.error("SELECT count(*) FROM t").sqlstate == "42501"
    analyst.run("RESET ROLE; GRANT SELECT (k) ON t TO analyst; SET ROLE analyst")
    assert groupings(analyst, "SELECT sum(k) FROM t")
    assert analyst.value("SELECT sum(k) FROM t") == 6000
    assert analyst.error("SELECT sum(price) FROM t").sqlstate == "42501"


@pytest.mark.parametrize("barrier", ["true", "false"])
def test_an_aggregate_sees_only_the_rows_of_its_view(analyst, barrier):
    analyst.run(f"CREATE VIEW shown WITH (security_barrier = {barrier}) AS SELECT k FROM t WHERE k <> 0")
    analyst.run("CREATE VIEW totals AS SELECT k, count(*) FROM t GROUP BY k")
    analyst.run("GRANT SELECT ON shown, totals TO analyst; SET ROLE analyst")
    assert analyst.value("SELECT sum(12 / k) FROM shown") == 600 * (12 + 6 + 4 + 3)
    assert groupings(analyst, "SELECT sum(count) FROM totals")
    assert analyst.value("SELECT sum(count) FROM totals") == 3000


@pytest.fixture
def many_groups(db):
    db.write("many.csv", "".join(f"{row},a rather long key {row}\n" for row in range(100000)) * 2)
    db.table("k integer, word text", header="false")
    return db


@pytest.mark.parametrize("key", ["k", "word"])
def test_groups_stay_within_work_mem(many_groups, key):
    """The function looks at the memory while rows are grouped."""
    use_plans(many_groups, parallel=False)
    many_groups.run("SET work_mem = '1MB'; SET hash_mem_multiplier = 1")
    many_groups.run(
        """CREATE FUNCTION group_memory(integer) RETURNS numeric STABLE LANGUAGE sql AS
           $$ SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE name = 'CSV groups' $$"""
    )
    query = f"""SELECT count(*), min(n), max(n), max(bytes) FROM (
                    SELECT count(*) n, max(group_memory(k)) FILTER (WHERE k % 500 = 0) bytes
                    FROM t GROUP BY {key}) g"""
    assert groupings(many_groups, query)
    ((groups, fewest, most, peak),) = many_groups.rows(query)
    assert (groups, fewest, most) == (100000, 2, 2)
    assert 0.3 < peak / 2**20 < 1


@pytest.mark.parametrize("memory", ["64kB", "300kB", "1MB"])
def test_more_groups_than_fit_give_the_same_rows(db, memory):
    """The keys change halfway, and are short, long and very long."""
    rng = random.Random(8)
    keys = [rng.randrange(12000) + 10**6 * (row > 40000) for row in range(80000)]
    rows = [(k, str(k).zfill(k % 30 if k % 999 else 1500), f"{row}.5") for row, k in enumerate(keys)]
    make_twins(db, "k integer, word text, price numeric", rows)
    use_plans(db, parallel=False)
    db.run(f"SET work_mem = '{memory}'; SET hash_mem_multiplier = 1")
    check(db, "SELECT k, count(*), sum(price), max(word) FROM {t} GROUP BY k")
    check(db, "SELECT word, count(*) FROM {t} GROUP BY 1")
    check(db, "SELECT k * 1e30, count(*) FROM {t} GROUP BY 1")


@pytest.mark.parametrize("parallel", [False, True])
def test_explain_shows_memory_within_the_bound_and_spills(many_groups, parallel):
    use_plans(many_groups, parallel)
    many_groups.run("SET work_mem = '1MB'; SET hash_mem_multiplier = 1; ANALYZE t")
    (few,) = groupings(many_groups, "SELECT k % 3, count(*) FROM t GROUP BY 1", analyze=True)
    (many,) = groupings(many_groups, "SELECT word, count(*) FROM t GROUP BY 1", analyze=True)
    assert few["Disk Usage"] == 0 < few["Peak Memory Usage"] < many["Peak Memory Usage"] <= 1150
    assert many["Disk Usage"] > 100000 * len("a rather long key") / 1024


def test_spills_obey_temp_file_limit_and_leave_no_file(many_groups):
    many_groups.run("SET work_mem = '64kB'; SET temp_file_limit = '1MB'")
    for parallel in (False, True):
        use_plans(many_groups, parallel)
        assert many_groups.error("SELECT word, count(*) FROM t GROUP BY 1").sqlstate == "53400"
        assert many_groups.rows("SELECT name FROM pg_ls_tmpdir()") == []


def test_default_settings_aggregate_a_large_file_in_parallel(db):
    db.write("large.csv", ("1,2.50," + "x" * 92 + "\n") * 400000)
    db.table("k integer, price numeric, filler text", header="false")
    for query in ["SELECT count(*) FROM t", "SELECT sum(k) FROM t GROUP BY k", "SELECT DISTINCT k FROM t"]:
        assert [scan["Parallel Aware"] for scan in groupings(db, query)] == [True], db.plan(query)
        assert any(node["Node Type"].startswith("Gather") for node in plan_nodes(db, query))
    assert db.rows("SELECT k, sum(price) FROM t GROUP BY k") == [(1, 1000000)]


def test_a_slow_expression_can_be_cancelled(twins):
    query = "SELECT max(md5(repeat(word, 3000000))) FROM t"
    twins.run("SET statement_timeout = '10s'")  # too short for a planner that computes it
    assert groupings(twins, query)
    twins.run("SET statement_timeout = '100ms'")
    started = time.monotonic()
    assert twins.error(query).sqlstate == "57014"
    assert time.monotonic() - started < 5
