"""Files in an object store behind a slow link, against a download followed by DuckDB."""

import subprocess
import tempfile
from pathlib import Path

from bench import report
from bench.datasets import SMALL_FILE_ROWS, Dataset
from bench.harness import ALL_CORES, OURS, Bench
from bench.slow_bucket import BUCKET, slow_bucket
from bench.timing import Result, best_of, check_agreement
from bench.workloads import SUMS

DELAY = 0.02
LEAST_LEAD = 2
PART_ROWS = 8500
JOIN = "SELECT u.country, count(*), sum(t.price) FROM t JOIN u USING (id) GROUP BY 1 ORDER BY 1"

# A plan that is this close to the faster one is as good, for all that a clock can tell.
PLAN_TOLERANCE = 1.15
DEFAULTS: dict[str, int] = {}
SERIAL = {"max_parallel_workers_per_gather": 0}
PARALLEL = {"parallel_setup_cost": 0, "parallel_tuple_cost": 0, "min_parallel_table_scan_size": 0}

Tables = dict[str, Dataset]


def keys_of(data: Dataset) -> list[str]:
    files = sorted(data.path.iterdir()) if data.path.is_dir() else [data.path]
    return [str(file.relative_to(data.path.parent)) for file in files]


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


def point_at(bench: Bench, endpoint: str) -> None:
    bench.run(f"CREATE SERVER store FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (endpoint '{endpoint}')")
    bench.run("CREATE USER MAPPING FOR PUBLIC SERVER store OPTIONS (accessKey 'id', secretKey 'secret')")


def time_with(bench: Bench, sql: str, settings: dict[str, int]) -> Result:
    for name, value in settings.items():
        bench.run(f"SET {name} = {value}")
    result = bench.time(sql)
    bench.reconnect()
    return result


def race(bench: Bench, job: str, tables: Tables, sql: str) -> None:
    keys = [key for data in tables.values() for key in keys_of(data)]
    with slow_bucket([data.path for data in tables.values()], DELAY) as endpoint:
        point_at(bench, endpoint)
        for name, data in tables.items():
            bench.table(data, name, "store", path=f"s3://{BUCKET}/{data.path.name}")
        ours, serial, parallel = (time_with(bench, sql, each) for each in (DEFAULTS, SERIAL, PARALLEL))
        download = time_download([f"{endpoint}/{BUCKET}/{key}" for key in keys])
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
    """files in a bucket, at 20 ms a request"""
    bench.use_cores(min(2, len(ALL_CORES)))
    report.table(
        f"A bucket on loopback at {DELAY * 1000:.0f} ms a request, on two cores, in ms",
        *("job", OURS, "parallel curl", "then duckdb", "lead", "target"),
        *("no workers", "workers forced", "the planner's choice"),
    )
    if bench.wants("file", "mixed"):
        race(bench, "a large file", {"t": bench.data.mixed()}, SUMS)
    if bench.wants("file", "small"):
        count = bench.data.scaled(1000)
        small = bench.data.folder_of_files("objects", count, SMALL_FILE_ROWS)
        race(bench, f"{count} small files", {"t": small}, SUMS)
    if bench.wants("file", "parts"):
        count = bench.data.scaled(200)
        parts = bench.data.folder_of_files("parts", count, PART_ROWS)
        race(bench, f"{count} files of 1 MB", {"t": parts}, SUMS)
    if bench.wants("file", "join"):
        race(bench, "a join of two", {"t": bench.data.mixed(), "u": bench.data.medium()}, JOIN)
