"""IN and NOT IN with a subquery that has not become a join."""

import pytest

from support.plans import plan_nodes, use_serial_plans
from support.twins import make_twins, rows_as_text

ROWS = 20_000


@pytest.fixture
def twins(db):
    rows = [(n, n * 3 if n % 100 else None, f"word number {n * 2}", f"{n}.0", n % 5) for n in range(ROWS)]
    make_twins(db, "id int, thrice bigint, word varchar(30), amount numeric, few int", rows)
    db.run("ANALYZE twin")
    use_serial_plans(db)
    db.notices.clear()


def check(db, query, runs=1):
    """With memory enough for the server to hash the subquery, and without."""
    db.run("SET work_mem = '64MB'")
    expected = rows_as_text(db, query.format(t="twin"))
    for work_mem in ("64MB", "64kB"):
        db.run(f"SET work_mem = '{work_mem}'")
        assert rows_as_text(db, query.format(t="t")) == expected
        nodes = plan_nodes(db, query.format(t="t"), analyze=True)
        (scan,) = [node for node in nodes if "SubPlan" in node.get("Vector Filter", "")]
        assert scan["Plans"][0]["Actual Loops"] == runs
    assert db.notices == []


@pytest.mark.parametrize(
    "test",
    [
        "id IN (SELECT thrice FROM {t})",
        "thrice IN (SELECT id FROM {t})",
        "thrice IN (SELECT id FROM {t} WHERE id < (SELECT 0))",
        "'word number ' || id IN (SELECT word FROM {t})",
        "thrice::numeric(9,3) IN (SELECT amount FROM {t})",
        "id % 9 IN (SELECT few FROM {t})",
        "id IN (SELECT thrice FROM twin WHERE thrice > 0)",
    ],
)
def test_true_false_and_null(db, twins, test):
    check(db, f"SELECT id FROM {{t}} WHERE ({test}) IS FALSE")
    check(db, f"SELECT id FROM {{t}} WHERE ({test}) IS NULL")


@pytest.mark.parametrize(
    "test",
    [
        "(id, few) IN (SELECT thrice, few FROM {t} WHERE thrice > 0)",
        "(few, thrice) IN (SELECT few, id FROM {t} WHERE few > 1)",
        "(few, id) IN (SELECT few, nullif(id * 3, 9) FROM {t} WHERE few > 0)",
    ],
)
def test_several_columns(db, twins, test):
    query = f"SELECT id FROM {{t}} WHERE id < 600 AND NOT ({test})"
    expected = rows_as_text(db, query.format(t="twin"))
    db.run("SET work_mem = '64kB'")
    assert rows_as_text(db, query.format(t="t")) == expected
    scan, subquery, *_ = plan_nodes(db, query.format(t="t"), analyze=True)
    assert "SubPlan" in scan["Vector Filter"]
    assert (subquery["Actual Loops"] == 1) == ("thrice > 0" in test), "only a NULL has the subquery run again"


@pytest.mark.parametrize(
    "test",
    [
        "id <> ALL (SELECT thrice FROM {t})",
        "thrice <> ALL (SELECT id FROM {t} WHERE few > 1)",
        "thrice <> ALL (SELECT id FROM {t} WHERE id < (SELECT 0))",
        "(few, thrice) <> ALL (SELECT few, id FROM {t} WHERE few > 1)",
        "(few, id) <> ALL (SELECT few, nullif(id * 3, 9) FROM {t} WHERE few > 0)",
    ],
)
@pytest.mark.parametrize("outcome", ["OR few = 0", "IS FALSE", "IS NULL"])
def test_unequal_to_all_is_not_in(db, twins, test, outcome):
    query = f"SELECT id FROM {{t}} WHERE id < 300 AND (({test}) {outcome})"
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))
    scan, subquery, *_ = plan_nodes(db, query.format(t="t"), analyze=True)
    assert "SubPlan" in scan["Vector Filter"]
    assert subquery["Actual Loops"] == 1 or test.startswith("("), "only a NULL in a row has it run again"


def test_a_subquery_that_changes_with_an_outer_row(db, twins):
    inner = "SELECT sum(id) FROM {t} WHERE id NOT IN (SELECT id * n FROM twin)"
    check(db, f"SELECT n, ({inner}) FROM generate_series(2, 4) n", runs=3)


def test_exists_is_never_null(db, twins):
    query = "SELECT EXISTS (SELECT FROM twin WHERE thrice = o.thrice * 2), count(*) FROM {t} o GROUP BY 1"
    assert "hashed SubPlan" in db.plan(query.format(t="t"), "VERBOSE")
    assert rows_as_text(db, query.format(t="t")) == rows_as_text(db, query.format(t="twin"))


def test_a_volatile_subquery_runs_once(db, twins):
    test = "id IN (SELECT id FROM t WHERE random() < 0.5)"
    assert db.value(f"SELECT count(NOT ({test})) FROM t") == ROWS
