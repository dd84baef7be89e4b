"""The queries on each file. Every engine runs the same SQL, over a table named t."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.datasets import MIXED, NARROW, PRECISE, SPARSE, TEXT, WIDE, Column, Dataset, Datasets


@dataclass(frozen=True)
class Workload:
    name: str
    dataset: Callable[[Datasets], Dataset]
    queries: dict[str, str]
    least_lead: float = 1  # over the fastest peer, on each query
    splits: bool = False  # a large plain file, which two cores should share


def every_column(columns: list[Column]) -> str:
    """A query that needs each value of each column."""
    aggregates = (
        f"{'max' if column.type not in ('boolean', 'uuid', 'jsonb') else 'count'}({column.name}) AS a{number}"
        for number, column in enumerate(columns)
    )
    return f"SELECT {', '.join(aggregates)} FROM t"


COUNT = "SELECT count(*) FROM t"
SUMS = "SELECT sum(quantity) AS a, sum(price) AS b FROM t"
EVERY_COLUMN = every_column(MIXED)

MIXED_QUERIES = {
    "count": COUNT,
    "sums": SUMS,
    "filter": "SELECT count(*) AS a, sum(price) AS b FROM t"
    " WHERE country = 'DE' AND quantity > 40 AND day >= DATE '2024-01-01'",
    "look-up": "SELECT * FROM t WHERE id = 77",
    "like": "SELECT count(*) FROM t WHERE note LIKE '%customs%'",
    "group": "SELECT country, count(*) AS a, avg(weight) AS b FROM t GROUP BY country ORDER BY country",
    "group-arithmetic": "SELECT status, sum(price * (1 - discount)) AS a FROM t"
    " GROUP BY status ORDER BY status",
    "every-column": EVERY_COLUMN,
    "top-10": "SELECT id, email, price FROM t ORDER BY price DESC, id LIMIT 10",
}

TEXT_QUERIES = {
    "count": COUNT,
    "sums": "SELECT sum(stars) AS a, sum(votes) AS b FROM t",
    "look-up": "SELECT * FROM t WHERE id = 77",
    "like": "SELECT count(*) FROM t WHERE body LIKE '%customs%'",
    "group": "SELECT country, avg(stars) AS a FROM t GROUP BY country ORDER BY country",
    "every-column": every_column(TEXT),
    "top-10": "SELECT id, votes, body FROM t ORDER BY votes DESC, id LIMIT 10",
}

WIDE_QUERIES = {
    "count": COUNT,
    "sums": "SELECT sum(c3) AS a, sum(c140) AS b FROM t",
    "filter": "SELECT count(*) AS a, sum(c100) AS b FROM t WHERE c1 = 7 AND c50 < 500",
    "group-arithmetic": "SELECT c1, sum(c20 * (1 - c120)) AS a FROM t GROUP BY c1 ORDER BY c1",
    "every-column": every_column(WIDE),
    "top-10": "SELECT id, c75, c148 FROM t ORDER BY c148 DESC, id LIMIT 10",
}


def mixed_queries(*names: str) -> dict[str, str]:
    return {name: MIXED_QUERIES[name] for name in names}


WORKLOADS = [
    Workload("mixed", Datasets.mixed, MIXED_QUERIES, splits=True),
    Workload("text", Datasets.text, TEXT_QUERIES, splits=True),
    Workload("wide", Datasets.wide, WIDE_QUERIES, splits=True),
    Workload("small", Datasets.small, mixed_queries("count", "sums", "filter", "group", "every-column")),
    Workload("gzip", Datasets.gzip, mixed_queries("count", "sums", "every-column"), least_lead=1 / 1.1),
    Workload("tiny", Datasets.tiny, mixed_queries("count", "sums", "every-column"), least_lead=1 / 1.1),
]


def shape_queries(columns: list[Column]) -> dict[str, str]:
    return {"count": COUNT, "two-columns": every_column(columns[1:3]), "every-column": every_column(columns)}


SHAPES = [
    Workload("narrow", Datasets.narrow, shape_queries(NARROW)),
    Workload("precise", Datasets.precise, shape_queries(PRECISE)),
    Workload("sparse", Datasets.sparse, shape_queries(SPARSE)),
]
