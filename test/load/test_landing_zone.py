"""The walk-through of docs/landing-zone.md, and what its Parquet recipe keeps."""

import json
import shutil
import subprocess

import pytest

from support.cluster import PROJECT, Cluster, literal
from support.pages import Example, check_examples, examples_of

*WALK_THROUGH, PARQUET_RECIPE = examples_of(PROJECT / "docs/landing-zone.md")
TEXTS = [None, "", " ", "NULL", "\\N", "\\.", 'a "b", c\\', "two\nlines\r\n", "#東京"]


def duckdb(sql):
    return json.loads(subprocess.check_output(["duckdb", "-json", "-c", sql]))


def test_walk_through():
    with Cluster() as cluster:
        check_examples(cluster, WALK_THROUGH)


def test_an_archive_is_moved_once_all_its_members_are_loaded():
    def send(name, n, day):
        return rf"""\! printf 'Order ID,Day,Customer,Amount\n{n},{day},Noor,1\n' > /data/{n}.csv
                    \! tar -C /data -rf /data/inbox/{name} {n}.csv
                 """

    script = send("good.tar", 20, "2025-03-06") + send("good.tar", 21, "2025-03-06")
    script += send("bad.tar", 22, "2025-03-06") + send("bad.tar", 23, "soon")
    script += r"""SELECT FROM csv_spark_load('inbox', 'orders', skip_bad => true);
                  \copy (TABLE finished) TO PROGRAM 'xargs -r -d "\n" mv -t /data/done'
               """
    with Cluster() as cluster:
        check_examples(cluster, [*WALK_THROUGH, Example(script, False, None)])
        archives = (cluster.dir / "samples").glob("*/*.tar")
        assert {path.name: path.parent.name for path in archives} == {"good.tar": "done", "bad.tar": "inbox"}


@pytest.mark.runs_page
@pytest.mark.skipif(not shutil.which("duckdb"), reason="needs DuckDB's command line, which .ci/run installs")
def test_parquet_keeps_types_nulls_and_empty_strings():
    values = ", ".join(f"({n}, {'NULL' if text is None else literal(text)})" for n, text in enumerate(TEXTS))
    rows = f"""TRUNCATE orders; INSERT INTO orders (order_id, customer) VALUES {values};
               UPDATE orders SET day = '2024-02-29', amount = 1234567890.05 WHERE order_id = 1;
               SET DateStyle = German; SET TimeZone = 'Asia/Kolkata';"""
    with Cluster() as cluster:
        check_examples(cluster, [*WALK_THROUGH, Example(rows, False, None), PARQUET_RECIPE])
        file = f"'{cluster.dir}/samples/orders.parquet'"
        types = [column["column_type"] for column in duckdb(f"FROM (DESCRIBE FROM {file})")]
        read = duckdb(f"""SELECT customer, [day::text, amount::text] AS others,
                                 abs(epoch(now()) - epoch(exported)) < 600 AS is_now
                          FROM {file} ORDER BY order_id""")
    assert types == ["INTEGER", "DATE", "VARCHAR", "DECIMAL(12,2)", "TIMESTAMP WITH TIME ZONE"]
    assert [row["customer"] for row in read] == TEXTS
    assert [row["others"] for row in read[:2]] == [[None] * 2, ["2024-02-29", "1234567890.05"]]
    assert all(row["is_now"] for row in read)
