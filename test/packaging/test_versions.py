"""The build takes just those major versions of PostgreSQL that CI tests, and the metadata agrees."""

import json
import re
import subprocess

from support.cluster import PROJECT

# Debian 12's own server, on which every step runs that is not named for another.
DEBIAN_MAJOR = 15

META = json.loads((PROJECT / "META.json").read_text())


def majors_in_ci():
    steps = re.search(r"^all_steps=\((.*)\)$", (PROJECT / ".ci/run").read_text(), re.MULTILINE)[1]
    return sorted({DEBIAN_MAJOR, *map(int, re.findall(r"\bpg(\d+)\b", steps))})


def refusal(version_number):
    """What the preprocessor says against that version, or None. With -MG it needs no server's headers."""
    command = ["cc", "-M", "-MG", f"-DPG_VERSION_NUM={version_number}", PROJECT / "src/compat.h"]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.stderr if result.returncode else None


def test_the_build_refuses_a_major_version_that_ci_does_not_test():
    tested = majors_in_ci()
    for major in range(tested[0] - 2, tested[-1] + 3):
        for minor in 0, 99:
            message = refusal(major * 10000 + minor)
            if major in tested:
                assert message is None
            else:
                assert f"supports PostgreSQL {tested[0]} to {tested[-1]}" in (message or ""), major


def test_the_metadata_asks_for_the_oldest_that_ci_tests():
    assert META["prereqs"]["runtime"]["requires"]["PostgreSQL"] == f"{majors_in_ci()[0]}.0.0"


def test_the_metadata_and_the_control_file_name_one_release():
    release = re.search(r"default_version = '(.*)'", (PROJECT / "csv_spark_fdw.control").read_text())[1]
    assert META["version"].startswith(f"{release}.")
    assert META["provides"][META["name"]]["version"] == META["version"]
