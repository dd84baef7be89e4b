"""However the extension is obtained, it runs the README's examples. The sources are the last commit's."""

import json
import subprocess
import zipfile

import pytest

from support.cluster import PROJECT, Cluster, make_install
from support.pages import check_examples, examples_of

META = json.loads((PROJECT / "META.json").read_text())


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def check_readme(install):
    class Installed(Cluster):
        def install(self, stage):
            install(stage)

    examples = examples_of(PROJECT / "README.md")
    assert examples
    with Installed() as cluster:
        check_examples(cluster, examples)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere") / "clone"
    run("git", "clone", "-q", PROJECT, folder)
    return folder


def test_clone(clone):
    run("make", cwd=clone)
    check_readme(lambda stage: make_install(clone, stage))
    assert run("git", "status", "--porcelain", cwd=clone) == ""


def test_pgxn_archive(clone, tmp_path):
    run("make", "dist", cwd=clone)
    name = f"{META['name']}-{META['version']}"
    zipfile.ZipFile(clone / f"build/{name}.zip").extractall(tmp_path)
    provided = json.loads((tmp_path / name / "META.json").read_text())["provides"][META["name"]]
    assert (tmp_path / name / provided["file"]).exists()
    run("make", cwd=tmp_path / name)
    check_readme(lambda stage: make_install(tmp_path / name, stage))


def test_debian_package(clone):
    run("make", "deb", cwd=clone)
    (package,) = clone.glob("build/*.deb")
    assert "libcsv" in run("dpkg-deb", "--field", package, "Depends")
    run("apt-get", "install", "--simulate", package)
    check_readme(lambda stage: run("dpkg-deb", "--extract", package, stage))
