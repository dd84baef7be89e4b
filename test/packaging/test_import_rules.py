"""The check of src/'s layout that "make lint" runs must notice each kind of breach."""

import runpy
from pathlib import Path

import pytest

CHECK = runpy.run_path(str(Path(__file__).resolve().parents[2] / ".ci/check_imports.py"))["main"]

SOUND = {
    "compat.h": "",
    "low/a.h": '#include "compat.h"\ntypedef struct Hidden Hidden;\ntypedef enum Kind\n{\n} Kind;\n',
    "low/a.c": '#include "low/a.h"\n',
    "low/inner/b.h": '#include "low/a.h"\nstruct Hidden\n{\n};\n',
    "high/c.c": '#include "postgres.h"\n#include "low/inner/b.h"\n',
    "high/c.h": "",
}


def check(root, changes):
    (root / "docs").mkdir()
    (root / "docs/architecture.md").write_text("| folder | job |\n| `low/` | x |\n| `high/` | y |\n")
    for name, text in (SOUND | changes).items():
        path = root / "src" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return CHECK(root)


def test_a_sound_tree_passes(tmp_path):
    assert check(tmp_path, {}) == 0


@pytest.mark.parametrize("changes, message", [
    ({"low/d.c": '#include "high/c.h"\n'}, "low/d.c includes high/c.h"),
    ({"low/a.c": '#include "low/inner/b.h"\n'}, "low/a -> low/inner/b"),
    ({"low/a.c": '#include "inner/b.h"\n'}, "circle"),
    ({"other/e.c": ""}, "other/ must be"),
    ({"high/a.c": ""}, "file name a.c"),
    ({"high/c.h": "typedef int Kind;\n"}, "type name Kind"),
    ({"high/c.h": "typedef bool (*Kind)(int row);\n"}, "type name Kind"),
    ({"high/c.h": "typedef struct Hidden\n{\n} Hidden;\n"}, "type name Hidden"),
])
def test_a_breach_is_named(tmp_path, capsys, changes, message):
    assert check(tmp_path, changes) == 1
    assert message in capsys.readouterr().err
