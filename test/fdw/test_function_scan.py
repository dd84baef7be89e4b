"""csv_spark_read runs as a scan of a foreign table does."""

import gzip

import pytest

from support.cluster import Cluster

COLUMNS = "id int, kind text, price numeric(6,2), year int, _file_name text"
PARALLEL = "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0"

# {t} is the table, or a call that should stand for it.
QUERIES = [
    "SELECT * FROM {t} ORDER BY id",
    "SELECT count(*) FROM {t}",
    "SELECT kind, sum(price), count(DISTINCT year) FROM {t} WHERE id % 3 = 0 GROUP BY 1 ORDER BY 1",
    "SELECT id FROM {t} WHERE year = 2025 AND kind LIKE 'k1%' ORDER BY price DESC, id LIMIT 5",
    "SELECT min(id), max(id) FROM {t}",
    "SELECT t::text, to_jsonb(t) FROM {t} WHERE t IS NOT NULL ORDER BY id LIMIT 3",
    "SELECT n, count(id) FROM generate_series(1, 5) n LEFT JOIN {t} ON id = n * 2 GROUP BY 1 ORDER BY 1",
    "SELECT n, (SELECT count(*) FROM {t} WHERE id < n AND year > 2022 + n) FROM generate_series(1, 4) n",
    "SELECT label, count(*) FROM {t} JOIN kinds USING (kind) GROUP BY 1 ORDER BY 1",
    "SELECT * FROM kinds WHERE kind IN (SELECT kind FROM {t} WHERE id < 3) ORDER BY 1",
    "SELECT sum(id) FROM (SELECT id FROM {t} UNION ALL SELECT id FROM {t}) u WHERE id > 7",
    "SELECT k.kind, one FROM kinds k LEFT JOIN (SELECT 1 AS one, id FROM {t}) s ON id = label ORDER BY 1",
    "SELECT count(*) FROM {t} WHERE (SELECT count(*) FROM kinds) > 0 AND id < (SELECT max(label) FROM kinds)",
    "SELECT count(*) FROM {t} WHERE false",
    "SELECT k.kind, id FROM kinds k JOIN {t} ON id = label ORDER BY 1 FOR UPDATE OF k",
]


@pytest.fixture
def calls(db):
    for year in 2024, 2025:
        rows = (f"{i},k{i % 13},{i % 97}.5\n" for i in range(year % 2, 6000, 2))
        db.write(f"year={year}/a.csv", "id,kind,price\n" + "".join(rows))
    db.table(COLUMNS)
    db.run("CREATE TABLE kinds AS SELECT 'k' || n AS kind, n AS label FROM generate_series(0, 9) n")
    db.run(f"CREATE TYPE r AS (gone int, {COLUMNS}); ALTER TYPE r DROP ATTRIBUTE gone")
    return [
        f"csv_spark_read('{db.folder}') AS t({COLUMNS})",
        f"csv_spark_read('{db.folder}', '{{\"header\": true}}') AS t({COLUMNS})",
        f"csv_spark_read(NULL::r, (SELECT '{db.folder}'), server => 'csv') AS t",
    ]


@pytest.mark.parametrize("settings", ["RESET ALL", PARALLEL, "SET csv_spark_fdw.enable_pushdown = off"])
def test_same_rows_as_a_table(db, calls, settings):
    db.run(f"{settings}; SET search_path = test, public")
    for query in QUERIES:
        for call in calls:
            assert db.rows(query.format(t=call)) == db.rows(query.format(t="t")), query.format(t=call)


@pytest.mark.parametrize("query", QUERIES[1:4])
@pytest.mark.parametrize("settings", ["SELECT", PARALLEL])
def test_same_plan_as_a_table(db, calls, query, settings):
    def steps(source):
        plan = db.plan(query.format(t=source)).replace(" on t", "")
        return [line for line in plan.splitlines() if "Path:" not in line]

    db.run(settings)
    assert steps(calls[0]) == steps("t")


def test_first_query_of_a_connection_stops_at_its_limit(db):
    file = db.write("a.csv.gz", gzip.compress(b"a\n" + b"1\n" * 2_000_000)[:-20])
    query = f"SELECT * FROM csv_spark_read('{file}') AS t(a int)"
    assert db.cluster.query(f"{query} LIMIT 2") == "1\n1"
    assert "damaged" in db.error(query).message_primary


def test_conditions_prune_files(db, calls):
    db.write("year=1999/a.csv.gz", "not gzip")
    assert db.value(f"SELECT count(*) FROM {calls[0]} WHERE year > 2024") == 3000


def test_path_and_options_as_parameters(db):
    one, two = db.write("1.csv", "a\n1\n"), db.write("2.csv", "a\n2\nx\n")
    db.run("SET plan_cache_mode = force_generic_plan; SET default_transaction_read_only = on")
    db.run("PREPARE total(text, jsonb) AS SELECT sum(a) FROM csv_spark_read($1, $2) AS t(a int)")
    assert db.value(f"EXECUTE total('{one}', NULL)") == 1
    assert db.value(f"EXECUTE total('{two}', '{{\"nullValue\": \"x\"}}')") == 2
    assert db.value("EXECUTE total(NULL, NULL)") is None


@pytest.mark.parametrize(
    "inner",
    [
        "(SELECT sum(a) FROM csv_spark_read(file_path) AS t(a int) WHERE a > 0)",
        "(SELECT a FROM csv_spark_read(file_path) AS t(a int) ORDER BY a DESC LIMIT 1)",
        "(SELECT a FROM csv_spark_read((SELECT file_path)) AS t(a int) WHERE a > 0)",
        "(SELECT a FROM csv_spark_read(file_path) AS t(a int) WHERE a > bytes - 6)",
    ],
)
def test_each_outer_row_has_its_own_file(db, inner):
    for number in 1, 2, 3:
        db.write(f"{number}.csv", f"a\n0\n{number}\n")
    files = f"(SELECT file_path, bytes FROM csv_spark_files('{db.folder}') UNION ALL SELECT NULL, 0) f"
    assert db.rows(f"SELECT {inner} FROM {files} ORDER BY 1") == [(1,), (2,), (3,), (None,)]
    assert db.rows(f"SELECT n FROM {files} LEFT JOIN LATERAL {inner} s(n) ON true ORDER BY 1") == [
        (1,),
        (2,),
        (3,),
        (None,),
    ]


def test_each_outer_row_prunes_its_own_files(db, calls):
    db.write("year=1999/a.csv.gz", "not gzip")
    paths = f"(VALUES ('{db.folder}/*/a.csv*'), ('{db.folder}')) v(path)"
    call = "csv_spark_read(path, jsonb_build_object('basePath', %s::text)) AS t(id int, year int)"
    assert db.value(f"SELECT count(*) FROM {paths}, {call} WHERE year > 2024", [str(db.folder)]) == 6000


def test_explain_counts_the_files_of_all_outer_rows(db, calls):
    files = f"csv_spark_files('{db.folder}') f"
    plan = db.plan(f"SELECT * FROM {files}, csv_spark_read(file_path) AS t(id int)", "ANALYZE")
    assert "Files Read: 2" in plan and "Records Read: 6000" in plan


@pytest.mark.default_costs
def test_each_call_has_statistics_of_its_own(db):
    file = db.write("a.csv", "a,b\n" + "".join(f"{i % 7},{i % 31}\n" for i in range(1000)))
    for options, column, groups in [
        ("{}", "a", 7),
        ("{}", "b", 31),
        ('{"nullValues": [0, 1, 2]}', "a", 4),
        ("{}", "a", 7),
    ]:
        call = f"csv_spark_read('{file}', '{options}') AS t({column} int)"
        plan = db.value(f"EXPLAIN (FORMAT JSON) SELECT DISTINCT * FROM {call}")
        assert plan[0]["Plan"]["Plan Rows"] == groups


def test_ordinality_and_the_select_list(db):
    file = db.write("a.csv", "a\n7\n8\n")
    db.run("CREATE TYPE r AS (a int)")
    assert db.rows(f"SELECT * FROM csv_spark_read(NULL::r, '{file}') WITH ORDINALITY WHERE a > 7") == [(8, 2)]
    assert db.rows(f"SELECT (csv_spark_read(NULL::r, '{file}')).a") == [(7,), (8,)]
    assert db.error(f"SELECT csv_spark_read('{file}')").sqlstate == "42804"
    assert db.error(f"SELECT * FROM csv_spark_read(NULL::int, '{file}')").sqlstate == "42804"


@pytest.mark.parametrize(
    "call",
    [
        "csv_spark_read(NULL::r, {}) WITH ORDINALITY AS t(a, n)",
        "ROWS FROM (csv_spark_read({}) AS (a text)) WITH ORDINALITY AS t(a, n)",
        "csv_spark_lines({}) WITH ORDINALITY AS t(path, line, a, n)",
        "csv_spark_lines({}) AS t(path, n, a)",
    ],
)
def test_other_calls_are_streamed(db, call):
    db.run("CREATE TYPE r AS (a text)")
    for name in "xy":
        db.write(f"{name}.csv.gz", gzip.compress(b"a\n" + f"{name}\n".encode() * 2_000_000)[:-20])
    once = call.format(f"(SELECT min(file_path) FROM csv_spark_files('{db.folder}'))")
    assert db.rows(f"SELECT n, a FROM {once} WHERE n > 4 LIMIT 2") == [(5, "x"), (6, "x")]
    assert "damaged" in db.error(f"SELECT count(*) FROM {once}").message_primary
    each = f"(SELECT a || n FROM {call.format('f.file_path')} OFFSET 2 LIMIT 1)"
    assert db.rows(f"SELECT {each} FROM csv_spark_files('{db.folder}') f") == [("x3",), ("y3",)]


def test_whole_rows_of_streamed_calls(db):
    file = db.write("a.csv", "a\n")
    row = {"file_path": str(file), "line": 1, "text": "a"}
    assert db.value(f"SELECT to_jsonb(l) FROM csv_spark_lines('{file}') l") == row
    assert db.value(f"SELECT to_jsonb(l) FROM csv_spark_lines('{file}') WITH ORDINALITY l") == {
        **row,
        "ordinality": 1,
    }


def test_row_type_brings_column_options_and_no_constraints(db):
    db.table("due date CHECK (false), n int OPTIONS (columnName 'No.')")
    file = db.write("a.csv", "No.,due\n1,\n")
    assert db.rows(f"SELECT * FROM csv_spark_read(NULL::t, '{file}')") == [(None, 1)]


def test_cached_plan_follows_the_row_type_and_the_rights(db, clerk):
    file = db.write("a.csv", "a,b\n1,2\n")
    db.run("CREATE TABLE r (a int); GRANT pg_read_server_files TO clerk; SET ROLE clerk")
    db.run(f"PREPARE q AS SELECT t::text FROM csv_spark_read(NULL::r, '{file}') t WHERE a > 0")
    assert db.value("EXECUTE q") == "(1)"
    db.run("RESET ROLE; ALTER TABLE r ADD b int; SET ROLE clerk")
    assert db.value("EXECUTE q") == "(1,2)"
    for revoke in "pg_read_server_files FROM clerk", "ALL ON ALL FUNCTIONS IN SCHEMA public FROM PUBLIC":
        db.run(f"BEGIN; RESET ROLE; REVOKE {revoke}; SET ROLE clerk")
        assert db.error("EXECUTE q").sqlstate == "42501"
        db.run("ROLLBACK")
    db.run("RESET ROLE; ALTER TABLE r ALTER a TYPE text")
    assert db.error("EXECUTE q").sqlstate in ("42804", "42883")


def test_on_a_standby():
    with Cluster() as cluster:
        cluster.query("CREATE EXTENSION csv_spark_fdw")
        file = cluster.dir / "a.csv"
        file.write_text("a\n1\n2\n")
        cluster.stop()
        (cluster.dir / "data/standby.signal").touch()
        cluster.start()
        query = f"SELECT pg_is_in_recovery(), sum(a) FROM csv_spark_read('{file}') AS t(a int)"
        assert cluster.query(query) == "t|3"
