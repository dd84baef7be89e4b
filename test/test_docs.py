"""The manual's examples run (support/pages.py says how), and its links lead somewhere."""

import re
import subprocess
import sys

import pytest

from support.cluster import Cluster
from support.pages import PAGES, check_examples, delegate_of, examples_of


def pages(condition):
    return pytest.mark.parametrize("page", [pytest.param(p, id=p.name) for p in PAGES if condition(p)])


@pages(lambda page: examples_of(page) and not delegate_of(page))
def test_examples(page):
    with Cluster() as cluster:
        check_examples(cluster, examples_of(page))


@pages(delegate_of)
def test_named_test_runs_the_page(page):
    """A test with this mark fails unless all the page's examples have passed."""
    command = [sys.executable, "-m", "pytest", "--collect-only", "-m", "runs_page", delegate_of(page)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pages(lambda page: True)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+://)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
