"""Runs the examples of a page of the manual.

A page's ```sql blocks are one psql script, in which /data stands for a copy of docs/data. A block after
a line <!-- error --> must fail. A ```text block straight after one is its output, but for spacing and
row counts.
"""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.cluster import PROJECT, SERVER_USER, Cluster

EXAMPLE = re.compile(
    r"^(?P<error><!-- error -->\s*)?```sql\n(?P<sql>.*?)^```\n(?:\s*```text\n(?P<output>.*?)^```$)?",
    re.MULTILINE | re.DOTALL,
)
DATA = re.compile(r"(?:(?<![\w/.*])|(?<=file://))/data\b(?![.-]\w)")
DIVIDER = "-- next example --"
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])

# The places of the examples that check_examples has passed.
passed: set[str] = set()


@dataclass(frozen=True)
class Example:
    sql: str
    fails: bool
    output: str | None
    place: str = ""


def examples_of(page: Path) -> list[Example]:
    matches = EXAMPLE.finditer(page.read_text(encoding="utf-8"))
    return [
        Example(match["sql"], bool(match["error"]), match["output"], f"{page.name}, example {number}")
        for number, match in enumerate(matches, 1)
    ]


def delegate_of(page: Path) -> Path | None:
    """The test file that runs a page whose examples need other servers."""
    match = re.match(r"<!-- tested by (test/\S+) -->", page.read_text(encoding="utf-8"))
    return PROJECT / match[1] if match else None


def examples_left_to(test_file: Path) -> list[str]:
    """The places of the examples that are delegated to the file, and have not passed."""
    (page,) = (page for page in PAGES if delegate_of(page) == test_file)
    return [example.place for example in examples_of(page) if example.place not in passed]


def copy_sample_files(cluster: Cluster) -> Path:
    """A copy that the server can read and write, whatever the checkout's permissions."""
    data = Path(shutil.copytree(PROJECT / "docs/data", cluster.dir / "samples"))
    if SERVER_USER:
        for path in (data, *data.rglob("*")):
            shutil.chown(path, SERVER_USER)
    return data


def with_data_folder(sql: str, data: Path) -> str:
    return DATA.sub(lambda _: str(data), sql)


def essence(output: str) -> str:
    """Without what depends on the widths of columns, which the real folder's name changes."""
    return " ".join(re.sub(r"^(-+(\+-+)*|\(\d+ rows?\))$", "", output, flags=re.MULTILINE).split())


def check_examples(cluster: Cluster, examples: list[Example]) -> None:
    """The cluster must be new. It gets the extension and SERVER csv, unless the examples create them."""
    script = f"\n\\echo '{DIVIDER}'\n".join(example.sql for example in examples)
    if not re.search(r"CREATE EXTENSION (IF NOT EXISTS )?csv_spark_fdw", script):
        cluster.query("CREATE EXTENSION csv_spark_fdw")
        if not re.search(r"CREATE SERVER csv\b", script):
            cluster.query("CREATE SERVER csv FOREIGN DATA WRAPPER csv_spark_fdw")

    data = copy_sample_files(cluster)
    done = subprocess.run(
        [cluster.bin / "psql", "-Xq", cluster.conninfo()],
        input=with_data_folder(script, data),
        cwd=data,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stdout
    outputs = done.stdout.replace(str(data), "/data").split(f"{DIVIDER}\n")
    for example, output in zip(examples, outputs, strict=True):
        story = f"\n{example.sql}\ngave:\n{output}"
        failed = re.search(r"^(ERROR:  |invalid command \\)", output, re.MULTILINE) is not None
        assert failed == example.fails, story
        assert example.output is None or essence(output) == essence(example.output), story
        passed.add(example.place)
