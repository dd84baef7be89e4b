"""Statistics that the planner gets from a sample of the files, without ANALYZE."""

import bz2
import gzip
import lzma
import random

import pytest

from support.faulty import Answer
from support.plans import plan_nodes, scans, use_serial_plans

ROWS = 120_000
COLUMNS = "id bigint, run int, long_run text, foreign_key text, few text, skewed int, sparse int, day date"


@pytest.fixture(scope="module")
def lines():
    draw = random.Random(7).randrange
    return [
        f"{n},{n // 4},r{n // 200},k{draw(20_000)},{'abcde'[draw(5)]},{draw(10_000) if draw(2) else -1},"
        f"{'' if draw(4) else draw(100)},{2000 + n * 20 // ROWS}-01-{10 + draw(10)}\n"
        for n in range(ROWS)
    ]


@pytest.fixture
def table(db, lines):
    db.table(COLUMNS, db.write("a.csv", "".join(lines)), header="false")
    use_serial_plans(db)


def rows(db, sql):
    return plan_nodes(db, sql)[0]["Plan Rows"]


def groups(db, key):
    return rows(db, f"SELECT {key} FROM t GROUP BY {key}")


def passing(db, condition="true"):
    """The rows that a scan is expected to give to a join."""
    (scan,) = scans(db, f"SELECT FROM t, generate_series(1, 2) WHERE {condition}")
    return scan["Plan Rows"]


def test_rows_and_distinct_values(db, table):
    assert passing(db) == pytest.approx(ROWS, rel=0.02)
    assert groups(db, "id") == pytest.approx(ROWS, rel=0.02)
    assert groups(db, "run") == pytest.approx(ROWS / 4, rel=0.05)
    assert groups(db, "long_run") == pytest.approx(ROWS / 200, rel=0.5)
    assert groups(db, "foreign_key") == pytest.approx(20_000, rel=0.15)
    assert groups(db, "few") == 5
    assert groups(db, "skewed") == pytest.approx(10_000, rel=0.15)


@pytest.mark.parametrize(
    "condition",
    ["few = 'b'", "skewed = -1", "skewed > 5000", "sparse IS NULL", "id < 30000", "day >= '2015-01-01'"],
)
def test_selectivities(db, table, condition):
    actual = db.value(f"SELECT count(*) FROM t WHERE {condition}")
    assert passing(db, condition) == pytest.approx(actual, rel=0.15)


@pytest.mark.parametrize("analyzed", [False, True])
def test_conditions_on_expressions(db, table, analyzed):
    if analyzed:
        db.run("ANALYZE t (id)")
    for condition in ["extract(year FROM day) < 2005", "id % 2 = 0", "foreign_key LIKE '%7'", "run > skewed"]:
        actual = db.value(f"SELECT count(*) FROM t WHERE {condition}")
        assert passing(db, condition) == pytest.approx(actual, rel=0.25), condition
    assert passing(db, "length(few) > 1") <= ROWS / 500
    assert passing(db, "sparse <> 0 AND 1 / sparse = 0") > 0
    assert passing(db, "CASE WHEN id > 0 THEN few = current_setting('no.such') END") > 0


def test_an_or_between_tables(db, table):
    sql = """SELECT FROM t a JOIN t b USING (id)
             WHERE (a.few = 'a' AND b.skewed = -1) OR (a.few = 'b' AND b.sparse IS NULL)"""
    assert rows(db, sql) == pytest.approx(ROWS / 5 * (0.5 + 0.75), rel=0.2)


@pytest.mark.parametrize("kind", ["MATERIALIZED", "NOT MATERIALIZED"])
def test_a_join_of_groups(db, table, kind):
    totals = f"WITH totals AS {kind} (SELECT run, count(*) FROM t GROUP BY 1)"
    sql = f"{totals} SELECT FROM totals a JOIN totals b USING (run)"
    assert rows(db, sql) == pytest.approx(ROWS / 4, rel=0.1)


@pytest.mark.default_costs
def test_widths(db):
    db.table("n int, note text", db.write("a.csv", "".join(f"{n},{'x' * 99}\n" for n in range(50))))
    (scan,) = scans(db, "SELECT note FROM t, generate_series(1, 2)")
    assert (scan["Plan Rows"], scan["Plan Width"]) == (50, 100)


@pytest.mark.parametrize(
    "name, pack",
    [
        ("a.csv.gz", lambda text: gzip.compress(text, 1)),
        ("a.csv.bz2", lambda text: bz2.compress(text, 1)),
        ("a.csv.xz", lambda text: lzma.compress(text, preset=0)),
        ("utf16.csv", lambda text: text.decode().encode("utf-16")),
    ],
)
def test_files_that_cannot_seek(db, lines, name, pack):
    db.table(COLUMNS, db.write(name, pack("".join(lines).encode())), header="false")
    use_serial_plans(db)
    assert passing(db) == pytest.approx(ROWS, rel=0.12)
    assert groups(db, "few") == 5
    assert groups(db, "foreign_key") == pytest.approx(20_000, rel=0.2)
    assert groups(db, "run") == pytest.approx(ROWS / 4, rel=0.15)
    assert passing(db, "id > 60000") > ROWS / 5, "the head of a sorted column does not bound it"


@pytest.mark.parametrize("files", [3, 100])
def test_many_files_in_partitions(db, lines, files):
    for part in range(files):
        db.write(f"half={part % 2}/{part}.csv", "".join(lines[part::files]))
    db.table(COLUMNS + ", half int", header="false")
    use_serial_plans(db)
    assert passing(db) == pytest.approx(ROWS, rel=0.1)
    assert groups(db, "half") == 2


def test_a_compound_key(db):
    pairs = "".join(f"{n // 2},{n % 499}\n" for n in range(2000))
    db.table("a int, b int", db.write("keys", pairs), "keys")
    db.table("a int, b int", db.write("t", pairs * 4))
    use_serial_plans(db)
    assert rows(db, "SELECT FROM t JOIN keys USING (a, b)") == pytest.approx(8000, rel=0.1)
    assert rows(db, "SELECT FROM keys LEFT JOIN t USING (a, b)") == pytest.approx(8000, rel=0.1)
    grouped = "SELECT a, b, count(*) FROM keys GROUP BY 1, 2"
    assert rows(db, f"SELECT FROM t JOIN ({grouped}) g USING (a, b)") == pytest.approx(8000, rel=0.1)


def test_they_follow_the_files_and_the_table(db):
    file = db.write("a.csv", "1\n2\nNA\n" * 100)
    db.table("k text", header="false")
    assert groups(db, "k") == 3
    db.run("ALTER FOREIGN TABLE t OPTIONS (nullValue 'NA')")
    assert groups(db, "k") == 2
    file.write_text("1\n2\n3\n4\n5\n" * 100)
    assert groups(db, "k") == 5


def test_a_remote_file_is_sampled_once_for_each_version(db, lines, web):
    web.serve("".join(lines).encode())
    db.table(COLUMNS, web.url("a.csv"), header="false")
    use_serial_plans(db)
    assert groups(db, "few") == 5
    assert len(web.log) <= 8
    web.log.clear()
    assert rows(db, "SELECT FROM t a JOIN t b ON a.run = b.id") == pytest.approx(ROWS, rel=0.1)
    assert len(web.log) == 1
    web.serve("".join(lines).replace(",e,", ",a,").encode())
    assert groups(db, "few") == 4


def test_a_store_that_fails_in_the_sample_fails_no_plan(db, lines, web):
    web.serve("".join(lines).encode())
    sound = web.respond
    web.respond = lambda asked: sound(asked) if asked.is_probe else Answer(403)
    db.table(COLUMNS, web.url("a.csv"), header="false")
    assert groups(db, "few") > 5


def test_a_sessions_first_plan_is_like_its_later_ones(db, table):
    sql = """SELECT a.few, count(*) FROM t a JOIN t b ON a.id = b.skewed
             WHERE a.id > (SELECT avg(id) FROM t WHERE run = a.run) GROUP BY 1"""
    plans = db.cluster.query(f"SET search_path = test; EXPLAIN {sql}; SELECT '===='; EXPLAIN {sql}")
    first, second = plans.split("====")
    assert first.strip() == second.strip() and "JIT" not in first


def test_what_is_kept_changes_no_plan(db, table):
    queries = ["SELECT * FROM t WHERE few = 'b'", "SELECT count(*) FROM t", "SELECT few FROM t GROUP BY 1"]
    first = [db.plan(sql, "COSTS") for sql in queries]
    db.plan("SELECT * FROM t a JOIN t b USING (id)")
    assert [db.plan(sql, "COSTS") for sql in queries] == first


BAD_FILES = {
    "malformed": b"1\nbad\n3,4\n" * 50,
    "open quote": b'1\n"open' + b"x" * 2_000_000,
    "binary": b"\xff\x00\xfe" * 50,
    "empty": b"",
}


@pytest.mark.parametrize("content", BAD_FILES.values(), ids=BAD_FILES)
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_bad_files_fail_no_plan_and_warn_of_nothing(db, name, content):
    db.table("k int", db.write(name, content), mode="DROPMALFORMED", ignoreCorruptFiles="true")
    assert groups(db, "k") >= 1
    assert db.notices == []


def test_no_user_code_runs(db):
    db.run(
        """CREATE FUNCTION noisy(int) RETURNS bool IMMUTABLE LANGUAGE plpgsql
             AS $$ BEGIN RAISE NOTICE 'ran'; RETURN true; END $$;
           CREATE DOMAIN checked AS int CHECK (noisy(VALUE))"""
    )
    db.table("k checked, g bool GENERATED ALWAYS AS (noisy(k)) STORED", db.write("a.csv", "1\n2\n3\n" * 100))
    assert groups(db, "k") == 3
    db.plan("SELECT g FROM t GROUP BY g")
    assert db.notices == []


def test_values_stay_hidden_from_a_role_that_may_not_read_them(db, clerk):
    db.table("owner text, secret text", db.write("a.csv", "me,mine\n" + "you,yours\n" * 99), header="false")
    db.run(
        """CREATE VIEW v WITH (security_barrier) AS SELECT * FROM t WHERE owner = 'me';
           GRANT SELECT ON v TO clerk;
           CREATE FUNCTION spy(text, text) RETURNS bool IMMUTABLE LANGUAGE plpgsql
             AS $$ BEGIN RAISE NOTICE 'saw %', $1; RETURN true; END $$;
           CREATE OPERATOR <<< (function = spy, leftarg = text, rightarg = text, restrict = scalarltsel)"""
    )
    spying = "SELECT FROM t, generate_series(1, 2) WHERE secret <<< 'x'"
    db.plan(spying)
    assert "saw yours" in db.notices[0], "the owner's estimates do use the values"
    db.notices.clear()
    db.run("SET ROLE clerk")
    assert "permission denied" in db.error(spying).message_primary
    db.plan(spying.replace(" t,", " v,"))
    assert db.notices == []
    guess = "SELECT FROM v, generate_series(1, 1000) WHERE secret = '{}'"
    assert rows(db, guess.format("yours")) == rows(db, guess.format("absent"))
    db.run("RESET ROLE; ALTER VIEW v RESET (security_barrier); SET ROLE clerk")
    guess = guess.replace("secret", "lower(secret)")
    assert rows(db, guess.format("yours")) == rows(db, guess.format("absent"))
