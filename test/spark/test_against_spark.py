"""Random files and options give what real Spark gives.

SPARK_SEED picks other cases.  SPARK_PYTHON names a Python that has pyspark; see recordings.py.
"""

import json
import os
from collections import Counter
from pathlib import Path

import psycopg
import pytest

from differences import KNOWN, excuse
from random_cases import FAMILIES, cases_of
from recordings import recorded
from support.cases import check_case, write_files

SEED = os.environ.get("SPARK_SEED", "1")

# Even the files that are made of nothing but quotes and separators must mostly agree.
MOST_EXCUSED = 0.2


@pytest.fixture(scope="module")
def cases():
    return recorded([case for family in FAMILIES for case in cases_of(family, SEED)])


def difference(db, case):
    write_files(db, case)
    try:
        check_case(db, {**case, "options": {"defaults": "spark", **case["options"]}})
    except (AssertionError, psycopg.DataError) as error:
        assert not str(error).startswith("crashed"), f"{error}\n{json.dumps(case)}"
        return str(error)
    return None


@pytest.mark.parametrize("family", FAMILIES)
def test_family(db, cases, family, capsys):
    chosen = [case for case in cases if case["name"].startswith(f"{family}/")]
    different = [(case, how) for case in chosen if (how := difference(db, case))]
    excused = Counter(filter(None, (excuse(case) for case, _ in different)))
    with capsys.disabled():
        print(f"\n{family}: {len(chosen) - len(different)} of {len(chosen)} as in Spark")
        print("".join(f"    {count} {name}\n" for name, count in excused.most_common()), end="")
    unexplained = [f"{how}\n{json.dumps(case)}" for case, how in different if not excuse(case)]
    assert not unexplained, f"{len(unexplained)} cases differ:\n" + "\n\n".join(unexplained[:10])
    assert excused.total() <= MOST_EXCUSED * len(chosen)


def test_every_known_difference_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "spark.md").read_text()
    assert [name for name in KNOWN if f"| {name} |" not in page] == []
