"""The build refuses a library that is too old, and the README states the same versions."""

import os
import re
import subprocess

import pytest

from support.cluster import PROJECT

CHECK = PROJECT / "src/fdw/library_versions.c"
NEEDS = re.findall(r'#error "csv_spark_fdw needs (.*) or later"', CHECK.read_text())


def test_readme_states_each_version():
    readme = " ".join((PROJECT / "README.md").read_text().split())
    assert NEEDS and [need for need in NEEDS if f"{need}," not in readme] == []


@pytest.mark.parametrize(
    "header, text, need",
    [
        ("curl/curlver.h", "#define LIBCURL_VERSION_NUM 0x073A00", "libcurl 7.59"),
        ("zstd.h", "#define ZSTD_VERSION_NUMBER 10308", "zstd 1.4"),
    ],
)
def test_old_library_is_named(tmp_path, header, text, need):
    (tmp_path / header).parent.mkdir(exist_ok=True)
    (tmp_path / header).write_text(f"{text}\n")
    pg_config = os.environ.get("PG_CONFIG", "pg_config")
    folders = subprocess.check_output([pg_config, "--includedir-server", "--includedir"], text=True)
    command = ["gcc", "-E", *(f"-I{folder}" for folder in [tmp_path, *folders.splitlines()]), CHECK]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0 and {each for each in NEEDS if each in done.stderr} == {need}
