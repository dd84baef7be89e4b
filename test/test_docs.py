"""The manual's examples run (support/pages.py says how), and its links lead somewhere."""

import re

import pytest

from support.cluster import PROJECT, Cluster
from support.pages import check_examples, examples_of

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def delegate_of(page):
    """The test that runs a page whose examples need other servers."""
    match = re.match(r"<!-- tested by (test/\S+) -->", page.read_text(encoding="utf-8"))
    return match and PROJECT / match[1]


def pages(condition):
    return pytest.mark.parametrize("page", [pytest.param(p, id=p.name) for p in PAGES if condition(p)])


@pages(lambda page: examples_of(page) and not delegate_of(page))
def test_examples(page):
    with Cluster() as cluster:
        check_examples(cluster, examples_of(page))


@pages(delegate_of)
def test_named_test_reads_the_page(page):
    assert page.name in delegate_of(page).read_text(encoding="utf-8")


@pages(lambda page: True)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+://)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
