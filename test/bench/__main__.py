"""Times csv_spark_fdw beside file_fdw, DuckDB and Polars, and prints Markdown."""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from bench import archives, compression, costs, exploring, growth, landing, peers, remote, whole
from bench.harness import ALL_CORES, Bench
from support.cluster import PROJECT, SETUP, Cluster, literal

# Each starts on one core, in a new connection.
SECTIONS: dict[str, Callable[[Bench], None]] = {
    "one-core": peers.one_core,
    "two-cores": peers.two_cores,
    "whole-one": whole.one_core,
    "whole-two": whole.two_cores,
    "whole-growth": whole.growth,
    "scaling": peers.scaling,
    "avx2": peers.avx2,
    "shapes": peers.shapes,
    "rows-out": peers.rows_out,
    "growth": growth.growth,
    "spark": costs.spark,
    "codecs": compression.codecs,
    "archives": archives.archives,
    "recognition": costs.recognition,
    "landing": landing.landing,
    "exploring": exploring.exploring,
    "remote": remote.remote,
    "expressions": costs.expressions,
    "untuned": costs.untuned,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench",
        description=__doc__,
        epilog="sections:\n" + "\n".join(f"  {name:13}{run.__doc__}" for name, run in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="section", help="all of them by default")
    parser.add_argument("--scale", type=float, default=1, help="of the data; 1 gives files of about 250 MB")
    for kind in ("file", "query", "engine"):
        parser.add_argument(f"--{kind}", default="", metavar="REGEX", help=f"only where the {kind} matches")
    parser.add_argument("--held-out", action="store_true", help="those whole queries too, as in a full run")
    parser.add_argument("--time-limit", type=float, default=15, metavar="SECONDS", help="of a whole query")
    parser.add_argument("--cpu-time", action="store_true", help="serial plans by CPU time, on a busy machine")
    parser.add_argument("--explain", action="store_true", help="print the plans to standard error")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a server setting")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("BENCH_DATA", PROJECT / "build/bench"),
        help="where generated files are kept (BENCH_DATA; build/bench by default)",
    )
    parser.add_argument(
        "--peers",
        default=os.environ.get("PEERS_PYTHON", sys.executable),
        help="a Python that has duckdb, polars or both (PEERS_PYTHON)",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    return arguments


def readable_folder(cluster: Cluster, wanted: Path, cleanup: ExitStack) -> Path:
    """Under root, the server runs as another user, who may not be able to enter this checkout."""
    wanted.mkdir(parents=True, exist_ok=True)
    if cluster.psql(f"SELECT pg_ls_dir({literal(str(wanted))})").returncode == 0:
        return wanted
    print(f"The server cannot read {wanted}; set BENCH_DATA to keep the files between runs.", file=sys.stderr)
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    folder.chmod(0o755)
    return folder


def describe_machine(bench: Bench) -> None:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    engines = [f"PostgreSQL {bench.run('SHOW server_version')[0][0].split()[0]}"]
    engines += [f"{name} {version}" for name, version in bench.peer_versions.items()]
    print(f"# Benchmark at scale {bench.arguments.scale:g}\n")
    print(f"{models[0] if models else platform.machine()}, {len(ALL_CORES)} cores; {', '.join(engines)}.")
    print(f"Each figure is the best {'CPU time' if bench.arguments.cpu_time else 'time'} of several runs.")


def main() -> None:
    arguments = parse_arguments()
    with ExitStack() as cleanup:
        cluster = cleanup.enter_context(Cluster())
        cluster.query(SETUP)
        folder = readable_folder(cluster, arguments.data.resolve(), cleanup)
        bench = cleanup.enter_context(closing(Bench(cluster, arguments, folder)))
        describe_machine(bench)
        for name in arguments.sections or SECTIONS:
            bench.use_cores(1)
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
