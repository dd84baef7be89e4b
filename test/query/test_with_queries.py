"""A WITH query that is named twice is run twice, where that is quicker and gives the same rows."""

import pytest

from support.plans import plan_nodes, scans
from support.twins import make_twins, rows_as_text, use_plans

pytestmark = pytest.mark.default_costs

ABOVE_AVERAGE = "SELECT k, count(*) FROM w WHERE n > (SELECT avg(n) FROM w) GROUP BY k"


@pytest.fixture
def twins(db):
    rows = [(n, n % 7, n * 31 % 1000, f"x{n}") for n in range(9000)]
    make_twins(db, "id int, k int, n int, note text", rows)


def is_materialized(db, sql):
    return any(node["Node Type"] == "CTE Scan" for node in plan_nodes(db, sql))


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize(
    "definition",
    [
        "SELECT * FROM {t} WHERE k > 0",
        "SELECT a.id, a.k, b.n FROM {t} a LEFT JOIN twin b ON a.n = b.id",
        "SELECT * FROM {t} WHERE k < 3 UNION ALL SELECT * FROM {t} WHERE k > 1",
        "WITH v AS (SELECT * FROM {t}) SELECT id, k, n + 1 AS n FROM v",
    ],
)
def test_each_reference_reads_the_files(db, twins, definition, parallel):
    use_plans(db, parallel)
    for body in [
        ABOVE_AVERAGE,
        "SELECT a::text, b.k FROM w a JOIN w b ON a.id = b.n WHERE b.id < 50",
        "SELECT count(*) FROM w UNION ALL SELECT count(*) FROM (SELECT FROM w WHERE k = 2 OFFSET 0) s",
        "SELECT id FROM {t} o WHERE id < 99 AND n > (SELECT avg(n) FROM w WHERE k = o.k)"
        " AND id NOT IN (SELECT n * 2 FROM w)",
    ]:
        query = f"WITH w AS ({definition}) {body}"
        assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))
        nodes = plan_nodes(db, query.format(t="t"), analyze=True)
        assert not any(node["Actual Loops"] for node in nodes if node["Node Type"] == "CTE Scan"), body


def test_a_reference_reads_only_its_columns(db, twins):
    found = scans(db, f"WITH w AS (SELECT * FROM t) {ABOVE_AVERAGE}", analyze=True)
    assert [scan["Columns Read"] for scan in found if scan["Actual Loops"]] == [["n"], ["k", "n"]]


@pytest.mark.parametrize(
    "definition",
    [
        "MATERIALIZED (SELECT * FROM t)",
        "(SELECT * FROM t WHERE random() < 2)",
        "(SELECT * FROM (SELECT * FROM t LIMIT 8000) s)",
        "(SELECT DISTINCT ON (id) * FROM t)",
        "(SELECT * FROM t WHERE id = 5)",
        "(SELECT * FROM twin)",
    ],
)
def test_what_stays_materialized(db, twins, definition):
    assert is_materialized(db, f"WITH w AS {definition} {ABOVE_AVERAGE}")


def test_a_remote_file_is_fetched_once(db, web):
    web.serve("".join(f"{n % 7},{n}\n" for n in range(9000)).encode())
    db.table("k int, n int", web.url("a.csv"))
    assert is_materialized(db, f"WITH w AS (SELECT * FROM t) {ABOVE_AVERAGE}")


@pytest.mark.parametrize("rows", ["t", "t WHERE part > 0", "csv_spark_read(PATH) t (n int, part int)"])
def test_a_file_that_arrives_meanwhile_is_in_no_reference(db, rows):
    db.write("part=0/a.csv", "")
    db.write("part=1/a.csv", "".join(f"{n}\n" for n in range(9000)))
    db.table("n int, part int", header="false")
    rows = rows.replace("PATH", f"""'{db.folder}', '{{"header": false}}'""")
    sql = f"WITH w AS (SELECT * FROM {rows}) SELECT count(*) FROM w UNION ALL SELECT count(*) FROM w"
    assert not is_materialized(db, sql)
    with db.connection.transaction():
        db.run(f"SET LOCAL cursor_tuple_fraction = 1; DECLARE both_counts CURSOR FOR {sql}")
        assert db.value("FETCH both_counts") == 9000
        db.write("part=1/b.csv", "1\n")
        assert db.value("SELECT count(*) FROM t") == 9001
        assert db.value("FETCH both_counts") == 9000


def test_scans_that_rule_out_other_folders_share_no_listing(db):
    for part in (1, 2):
        db.write(f"part={part}/a.csv", f"{part}0\n")
    db.table("n int, part int", header="false")
    counts = [f"(SELECT sum(n) FROM t WHERE {test})" for test in ("part = 1", "part = 2", "part = 1", "true")]
    assert db.rows(f"SELECT {', '.join(counts)}") == [(10, 20, 10, 30)]


def test_calls_with_other_columns_share_no_listing(db):
    db.write("x=1/y=2/a.csv", "n\n10\n")
    db.write("x=2/y=1/a.csv", "n\n20\n")
    call = f"csv_spark_read('{db.folder}')"
    sums = [f"(SELECT sum(n) FROM {call} t (n int, {a} int, {b} int) WHERE {a} = 1)" for a, b in ("xy", "yx")]
    assert db.rows(f"SELECT {', '.join(sums)}") == [(10, 20)]
