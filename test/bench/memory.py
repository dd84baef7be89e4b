"""Peak memory, on the mixed file and on one of ten times its size."""

import re
import tempfile
from pathlib import Path

from bench import report
from bench.datasets import Dataset
from bench.harness import Bench
from bench.workloads import MIXED_QUERIES

LIMIT_MB = 32


def status_mb(bench: Bench, name: str) -> float:
    return int(re.findall(rf"{name}:\s*(\d+)", bench.backend_file("status"))[0]) / 1024


def growth_mb(bench: Bench, data: Dataset, sql: str) -> float:
    """How far a serial scan raises the resident size of a new backend that has loaded the code."""
    bench.use_cores(1)
    bench.run("SET max_parallel_workers_per_gather = 0; SET jit = off")
    bench.table(bench.data.tiny())
    bench.run(sql)
    bench.table(data)
    before = status_mb(bench, "VmRSS")
    bench.run(sql)
    return status_mb(bench, "VmHWM") - before


def memory(bench: Bench) -> None:
    """a scan's peak memory, up to ten times the usual size"""
    mixed = bench.data.mixed()
    with tempfile.NamedTemporaryFile(dir=bench.data.folder, suffix=".csv") as file:
        header, records = mixed.path.read_bytes().split(b"\n", 1)
        file.writelines([header, b"\n", *[records] * 10])
        file.flush()
        large = Dataset(Path(file.name), mixed.columns)
        large.path.chmod(0o644)

        sizes = (f"{data.size / 1e6:,.0f} MB file" for data in (mixed, large))
        report.table("Peak memory that a scan adds to its backend, in MB", "query", *sizes, "target")
        for name in ("sums", "group-arithmetic", "every-column", "top-10"):
            if bench.wants("query", name):
                peaks = [growth_mb(bench, data, MIXED_QUERIES[name]) for data in (mixed, large)]
                target = report.verdict(f"at most {LIMIT_MB}", max(peaks) <= LIMIT_MB)
                report.row(name, *(f"{peak:.1f}" for peak in peaks), target)
