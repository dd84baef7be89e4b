"""A coordinator and two nodes, set up as docs/scaling-out.md says."""

import random
import re
from contextlib import ExitStack
from dataclasses import replace

import pytest

from support.cluster import PROJECT, Cluster
from support.pages import check_examples, examples_of, with_data_folder

QUERIES = [
    "SELECT count(*), sum(amount), min(id), max(id) FROM {}",
    "SELECT country, count(*), sum(amount), avg(amount) FROM {} GROUP BY 1 ORDER BY 1",
    "SELECT id, country, amount FROM {} WHERE amount > 90 ORDER BY id",
]


def write_sales(folder):
    rng = random.Random(5)
    (folder / "sales").mkdir()
    for file in range(24):
        ids = range(file * 50, file * 50 + 50)
        rows = (f"{n},{rng.choice(['DE', 'FR'])},{rng.randrange(10**4) / 100}\n" for n in ids)
        (folder / f"sales/{file}.csv").write_text("id,country,amount\n" + "".join(rows))


@pytest.fixture(scope="module")
def page():
    return examples_of(PROJECT / "docs/scaling-out.md")


@pytest.fixture(scope="module")
def coordinator(page):
    """It also has the table "whole", which reads all the files itself."""
    on_node, *on_coordinator = page
    with ExitStack() as stack:
        coordinator, *nodes = (stack.enter_context(Cluster()) for _ in range(3))
        write_sales(coordinator.dir)
        node_sql = with_data_folder(on_node.sql, coordinator.dir)
        for number, node in enumerate(nodes, 1):
            own_sql = re.sub(r"1(?=/2'| AS node)", str(number), node_sql)
            check_examples(node, [replace(on_node, sql=own_sql)])
            on_coordinator = [
                replace(each, sql=each.sql.replace(f"node{number}.example.com", str(node.dir)))
                for each in on_coordinator
            ]
        check_examples(coordinator, on_coordinator)
        whole = re.search(r"CREATE FOREIGN TABLE.*?;", node_sql, re.DOTALL)[0]
        coordinator.query(whole.replace("TABLE share", "TABLE whole").replace(", shard '1/2'", ""))
        yield coordinator


@pytest.mark.parametrize("query", QUERIES)
def test_same_answers_as_one_node(coordinator, query):
    assert coordinator.query(query.format("sales")) == coordinator.query(query.format("whole")) != ""


@pytest.mark.runs_page
def test_every_node_has_a_share(coordinator):
    counts = coordinator.query("SELECT count(*) FROM sales GROUP BY node").split()
    assert len(counts) == 2 and sum(map(int, counts)) == 24 * 50


def test_aggregates_run_on_the_nodes_at_once(coordinator, page):
    query = page[-1].sql
    plan = coordinator.query(f"EXPLAIN VERBOSE {query}")
    assert plan.count("Async Foreign Scan") == 2, plan
    assert len(re.findall(r"Remote SQL: .*sum\(amount\).*GROUP BY", plan)) == 2, plan
    one_node = "SELECT country, sum(amount), round(avg(amount), 2) FROM whole GROUP BY 1 ORDER BY 1"
    assert coordinator.query(query) == coordinator.query(one_node)
