"""Checks the layout of src/.  Run by "make lint".

A folder includes only those above it in the table of docs/architecture.md; no module (x.c with x.h)
includes itself through others; no two C files share a name, and no two headers a type name.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

FOLDER_ROW = re.compile(r"^\| `(\w+)/`", re.MULTILINE)
INCLUDE = re.compile(r'^\s*#\s*include "(.+)"', re.MULTILINE)

# As clang-format lays them out: a definition with a body, a function pointer, any other typedef.
TYPE_NAME = re.compile(
    r"^(?:typedef )?(?:struct|enum|union) (\w+)\n\{|^\} (\w+);"
    r"|^typedef [^(\n]*\(\*(\w+)\)|^typedef [^(\n]*\b(\w+)(?:\[.*\])?(?: __attribute__.*)?;",
    re.MULTILINE,
)

# The text of each C file, by its path within src/.
Sources = dict[Path, str]


def includes(sources: Sources) -> Iterator[tuple[Path, Path]]:
    """Each file with each of our own that it includes, by its path or from beside it."""
    for path, text in sources.items():
        for name in INCLUDE.findall(text):
            for included in {Path(name), path.parent / name} & sources.keys():
                yield path, included


def against_the_order(sources: Sources, folders: list[str]) -> Iterator[str]:
    rank = {folder: place for place, folder in enumerate(folders)}
    present = {path.parts[0] for path in sources if len(path.parts) > 1}
    for folder in sorted(present ^ rank.keys()):
        yield f"{folder}/ must be both in src/ and in the table of docs/architecture.md"
    for path, included in includes(sources):
        # A file directly in src/ comes before every folder.
        if rank.get(included.parts[0], -1) > rank.get(path.parts[0], -1):
            yield f"{path} includes {included}, from a later folder"


def circles(sources: Sources) -> Iterator[str]:
    imports: dict[str, list[str]] = defaultdict(list)
    for path, included in includes(sources):
        module, imported = str(path.with_suffix("")), str(included.with_suffix(""))
        if module != imported:
            imports[module].append(imported)
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        yield "imports run in a circle: " + " -> ".join(reversed(error.args[1]))


def shared_names(kind: str, uses: Iterable[tuple[str, Path]]) -> Iterator[str]:
    places: dict[str, set[str]] = defaultdict(set)
    for name, path in uses:
        places[name].add(str(path))
    for name, paths in sorted(places.items()):
        if len(paths) > 1:
            yield f"the {kind} name {name} is shared by {' and '.join(sorted(paths))}"


def type_names(sources: Sources) -> Iterator[tuple[str, Path]]:
    """An opaque typedef and the struct behind it are one type, wherever each stands."""
    for path, text in sources.items():
        if path.suffix != ".h":
            continue
        for match in TYPE_NAME.finditer(text):
            name = "".join(match.groups(""))
            yield (f"{name} (opaque)" if match[0] == f"typedef struct {name} {name};" else name), path


def main(root: Path) -> int:
    src = root / "src"
    sources = {path.relative_to(src): path.read_text("utf-8") for path in sorted(src.rglob("*.[ch]"))}
    folders = FOLDER_ROW.findall((root / "docs/architecture.md").read_text("utf-8"))
    faults = [
        *against_the_order(sources, folders),
        *circles(sources),
        *shared_names("file", ((path.name, path) for path in sources)),
        *shared_names("type", type_names(sources)),
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(__file__).resolve().parent.parent))
