"""The recorded Spark cases, and the everyday files."""

from pathlib import Path

import pytest

from support.cases import check_case, load_cases, write_files

FOLDER = Path(__file__).parent / "cases"


def cases(file, **options):
    return [pytest.param(case, id=case["name"]) for case in load_cases(FOLDER / file, **options)]


@pytest.mark.parametrize("case", cases("spark.jsonl", defaults="spark"))
def test_spark(db, case):
    write_files(db, case)
    check_case(db, case)


@pytest.mark.parametrize("case", cases("everyday.jsonl") + cases("layouts.jsonl"))
def test_everyday(db, case):
    write_files(db, case)
    check_case(db, case)
