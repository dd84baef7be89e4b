"""Archives of many files, against the same files in a folder."""

import gzip
import os
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import report
from bench.costs import compare
from bench.datasets import Dataset
from bench.harness import Bench
from bench.workloads import SUMS

Writer = Callable[[list[Path], Path], None]


def write_zip(files: list[Path], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)


def write_tar(files: list[Path], path: Path) -> None:
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w", format=tarfile.GNU_FORMAT) as archive:
        for file in files:
            archive.add(file, file.name)


def write_gzipped_files(files: list[Path], path: Path) -> None:
    path.mkdir()
    for file in files:
        (path / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), 6))


def packed(bench: Bench, folder: Dataset, extension: str, write: Writer) -> Dataset:
    files = sorted(folder.path.iterdir())
    return bench.data.once(f"{folder.path.name}.{extension}", folder.columns, lambda path: write(files, path))


def time_archives(bench: Bench, shape: str, folder: Dataset) -> None:
    plain = "a folder of them", bench.time_table(folder, SUMS)
    gzipped = "a folder of .gz", bench.time_table(packed(bench, folder, "gzipped", write_gzipped_files), SUMS)

    kinds = {"tar": (write_tar, plain), "zip": (write_zip, gzipped), "tar.gz": (write_tar, gzipped)}
    for extension, (write, baseline) in kinds.items():
        if not bench.wants("file", extension):
            continue
        data = packed(bench, folder, extension, write)
        bench.table(data)

        # A session keeps the list of an archive's members, unless that has only just been written.
        os.utime(data.path, (0, 0))
        compare(f".{extension} of {shape}", bench.time(SUMS), *baseline)
        first = bench.time(SUMS, partial(os.utime, data.path, (0, 0)))
        compare("the same, listed anew", first, *baseline)


def archives(bench: Bench) -> None:
    """zip and tar archives of few and of many members"""
    many = bench.data.scaled(10_000)
    shapes = {
        "8 large files": bench.data.folder_of_files("few", 8, bench.data.scaled(100_000)),
        f"{many:,} small files": bench.data.folder_of_files("many", many, 20),
    }
    for cores, words in ((1, "one core"), (2, "two cores")):
        bench.use_cores(cores)
        report.cost_table(f"Archives, on {words}")
        for shape, folder in shapes.items():
            time_archives(bench, shape, folder)
