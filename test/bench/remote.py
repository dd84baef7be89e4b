"""Files in an object store behind a slow link, against a download followed by DuckDB."""

import subprocess
import tempfile
from pathlib import Path

from bench import report
from bench.datasets import SMALL_FILE_ROWS, Dataset
from bench.harness import ALL_CORES, OURS, Bench
from bench.timing import Result, best_of, check_agreement
from bench.workloads import SUMS
from real_stores.cache import installed
from real_stores.minio import Minio, minio_server
from real_stores.relay import relay_to

DELAY = 0.02
LEAST_LEAD = 2
JOIN = "SELECT u.country, count(*), sum(t.price) FROM t JOIN u USING (id) GROUP BY 1 ORDER BY 1"

# A plan that is this close to the faster one is as good, for all that a clock can tell.
PLAN_TOLERANCE = 1.15
SERIAL = {"max_parallel_workers_per_gather": 0}
PARALLEL = {"parallel_setup_cost": 0, "parallel_tuple_cost": 0, "min_parallel_table_scan_size": 0}

Tables = dict[str, Dataset]


def files_of(data: Dataset) -> dict[str, Path]:
    """By their keys."""
    files = sorted(data.path.iterdir()) if data.path.is_dir() else [data.path]
    return {str(file.relative_to(data.path.parent)): file for file in files}


def time_download(urls: list[str]) -> float:
    """Up to 50 at a time. It is given the names, so it needs no listing."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["curl", "-q", "--no-progress-meter", "--fail", "--fail-early", "--noproxy", "*"]
        command += ["--parallel", "--parallel-immediate", "--remote-name-all", *urls]

        def download() -> list[list[object]]:
            subprocess.run(command, cwd=folder, check=True)
            return []

        def empty() -> None:
            for file in Path(folder).iterdir():
                file.unlink()

        return best_of(download, prepare=empty).seconds


def point_at(bench: Bench, minio: Minio, endpoint: str) -> None:
    keys = ", ".join(f"{name} '{value}'" for name, value in minio.credentials.items())
    bench.run("DROP SERVER IF EXISTS store CASCADE")
    bench.run(f"CREATE SERVER store FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (endpoint '{endpoint}')")
    bench.run(f"CREATE USER MAPPING FOR PUBLIC SERVER store OPTIONS ({keys})")


def time_with(bench: Bench, sql: str, settings: dict[str, int]) -> Result:
    for name, value in settings.items():
        bench.run(f"SET {name} = {value}")
    result = bench.time(sql)
    bench.reconnect()
    return result


def race(bench: Bench, minio: Minio, job: str, tables: Tables, sql: str) -> None:
    files = {key: file for data in tables.values() for key, file in files_of(data).items()}
    for key, file in files.items():
        minio.put(key, file.read_bytes())
    with relay_to(minio.port, DELAY) as relay:
        point_at(bench, minio, relay.endpoint)
        for name, data in tables.items():
            bench.table(data, name, "store", path=minio.url(data.path.name))
        ours, serial, parallel = (time_with(bench, sql, settings) for settings in ({}, SERIAL, PARALLEL))
        download = time_download([f"{relay.endpoint}/{minio.bucket}/{key}" for key in files])
    bench.run("DROP SERVER store CASCADE")

    results = {OURS: ours, "serial": serial, "parallel": parallel}
    against = ["", "", ""]
    if "duckdb" in bench.peer_versions and (peer := bench.try_peer("duckdb", tables, sql)):
        results["duckdb"] = peer
        lead = (download + peer.seconds) / ours.seconds
        against = [report.ms(peer.seconds), report.times(lead), report.at_least(lead, LEAST_LEAD)]
    check_agreement(job, results)
    is_best = ours.seconds <= PLAN_TOLERANCE * min(serial.seconds, parallel.seconds)
    plans = report.ms(serial.seconds), report.ms(parallel.seconds), report.verdict("the faster", is_best)
    report.row(job, report.ms(ours.seconds), report.ms(download), *against, *plans)


def remote(bench: Bench) -> None:
    """files in MinIO, which this installs as test-stores does"""
    try:
        installed("minio")
    except subprocess.CalledProcessError:
        report.heading("MinIO could not be installed, so remote files were not timed")
        return
    bench.use_cores(min(2, len(ALL_CORES)))
    report.table(
        f"MinIO on loopback at {DELAY * 1000:.0f} ms a request, sharing two cores with the server, in ms",
        *("job", OURS, "parallel curl", "then duckdb", "lead", "target"),
        *("no workers", "workers forced", "the planner's choice"),
    )
    with minio_server() as minio:
        minio.open_to_all("s3:GetObject")
        if bench.wants("file", "mixed"):
            race(bench, minio, "a large file", {"t": bench.data.mixed()}, SUMS)
        if bench.wants("file", "small"):
            count = bench.data.scaled(1000)
            small = bench.data.folder_of_files("objects", count, SMALL_FILE_ROWS)
            race(bench, minio, f"{count} small files", {"t": small}, SUMS)
        if bench.wants("file", "join"):
            race(bench, minio, "a join of two", {"t": bench.data.mixed(), "u": bench.data.medium()}, JOIN)
