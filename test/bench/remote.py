"""Files in an object store: one large one, and many small ones behind a slow link."""

import subprocess
from collections.abc import Sequence

from bench import report
from bench.datasets import SMALL_FILE_ROWS
from bench.harness import ALL_CORES, Bench
from bench.timing import best_of, check_agreement
from bench.workloads import SUMS
from real_stores.cache import installed
from real_stores.minio import Minio, minio_server
from real_stores.relay import relay_to

DELAY = 0.02


def time_curl(urls: Sequence[str]) -> float:
    """One request at a time, over one connection."""

    def download() -> list[list[object]]:
        command = ["curl", "-q", "--silent", "--fail", "--fail-early", "--noproxy", "*", *urls]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return []

    return best_of(download).seconds


def point_at(bench: Bench, minio: Minio, endpoint: str) -> None:
    keys = ", ".join(f"{name} '{value}'" for name, value in minio.credentials.items())
    bench.run("DROP SERVER IF EXISTS store CASCADE")
    bench.run(f"CREATE SERVER store FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (endpoint '{endpoint}')")
    bench.run(f"CREATE USER MAPPING FOR PUBLIC SERVER store OPTIONS ({keys})")


def large_file(bench: Bench, minio: Minio) -> None:
    data = bench.data.mixed()
    endpoint = f"http://127.0.0.1:{minio.port}"
    minio.put("large.csv", data.path.read_bytes())
    point_at(bench, minio, endpoint)
    download = time_curl([f"{endpoint}/{minio.bucket}/large.csv"])
    for label, workers in (("default settings", "DEFAULT"), ("no workers", "0")):
        bench.run(f"SET max_parallel_workers_per_gather = {workers}")
        local = bench.time_table(data, SUMS)
        bench.table(data, server="store", path=minio.url("large.csv"))
        ours = bench.time(SUMS)
        check_agreement(label, {"remote": ours, "local": local})
        baseline = "curl's download plus our local scan"
        report.cost_row(f"a large file, {label}", ours.seconds, baseline, download + local.seconds, 1.3)


def small_files(bench: Bench, minio: Minio) -> None:
    data = bench.data.folder_of_files("objects", bench.data.scaled(1000), SMALL_FILE_ROWS)
    files = sorted(data.path.iterdir())
    for file in files:
        minio.put(f"small/{file.name}", file.read_bytes())
    bench.run("RESET max_parallel_workers_per_gather")
    local = bench.time_table(data, SUMS)
    with relay_to(minio.port, DELAY) as relay:
        point_at(bench, minio, relay.endpoint)
        bench.table(data, server="store", path=minio.url("small"))
        ours = bench.time(SUMS)
        in_turn = time_curl([f"{relay.endpoint}/{minio.bucket}/small/{file.name}" for file in files])
    check_agreement("small files", {"remote": ours, "local": local})
    job = f"{len(files)} small files, {DELAY * 1000:.0f} ms a request"
    report.cost_row(job, ours.seconds, "curl, one request at a time", in_turn, 0.1)


def remote(bench: Bench) -> None:
    """files in MinIO, which this installs as test-stores does"""
    try:
        installed("minio")
    except subprocess.CalledProcessError:
        report.heading("MinIO could not be installed, so remote files were not timed")
        return
    bench.use_cores(min(2, len(ALL_CORES)))
    report.cost_table("MinIO on loopback, sharing two cores with the server")
    with minio_server() as minio:
        minio.open_to_all("s3:GetObject")
        for name, section in (("mixed", large_file), ("small", small_files)):
            if bench.wants("file", name):
                section(bench, minio)
