"""Runs fuzz targets, each in a single-user backend of a throwaway cluster."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support.cluster import SERVER_USER, pg_config

TARGETS = Path(__file__).resolve().parents[1]
SANITIZERS = {
    "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0",  # the server does neither's bookkeeping
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def run_as_server(
    folder: Path, program: str, *args: str, script: str = "", **variables: str
) -> tuple[int, str]:
    if SERVER_USER:
        subprocess.run(["chown", "-R", SERVER_USER, folder], check=True)
    done = subprocess.run(
        [Path(pg_config("--bindir"), program), *args],
        cwd=folder,
        user=SERVER_USER,
        env={**os.environ, **variables},
        input=script.encode(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.returncode, done.stdout.decode(errors="replace")


def stage(name: str, options: argparse.Namespace, work: Path) -> str:
    """Copies what the target needs to where the server's user can read it; returns its command line."""
    shutil.rmtree(work, ignore_errors=True)
    (work / "corpus").mkdir(parents=True)
    shutil.copy(options.build / f"{name}.so", work)
    command = "fuzz -timeout=20 -max_len=4096 -print_final_stats=1 -artifact_prefix=work/failed-"
    if options.input:
        shutil.copy(options.input, work / "input")
        return f"{command} work/input"

    for inputs in [TARGETS / "seeds" / name] + ([] if options.runs else [options.build / "corpus" / name]):
        if inputs.exists():
            shutil.copytree(inputs, work / "corpus", dirs_exist_ok=True)
    if (TARGETS / f"{name}.dict").exists():
        shutil.copy(TARGETS / f"{name}.dict", work / "dict")
        command += " -dict=work/dict"
    limit = f"-seed=1 -runs={options.runs}" if options.runs else f"-max_total_time={options.seconds}"
    return f"{command} {limit} work/corpus"


def fuzz(name: str, options: argparse.Namespace, folder: Path) -> bool:
    work = folder / "data/work"  # a backend's current directory is its data directory
    script = (
        f"CREATE FUNCTION pg_temp.fuzz(text) RETURNS void LANGUAGE c AS '{work}/{name}.so';"
        f"SELECT pg_temp.fuzz('{stage(name, options, work)}');\n"
    )
    arguments = "--single -F -D data -c log_min_messages=error -c timezone=UTC postgres"
    preload = f"{options.preload} {shutil.copy(options.build / 'start-sanitizer', work)}"
    status, output = run_as_server(
        folder, "postgres", *arguments.split(), script=script, LD_PRELOAD=preload, **SANITIZERS
    )
    if not options.runs:
        shutil.copytree(work / "corpus", options.build / "corpus" / name, dirs_exist_ok=True)

    # A backend that could not even load the target ends with status 0 as well.
    inputs = re.search(r"number_of_executed_units: (\d+)", output)
    if status == 0 and inputs:
        edges = re.findall(r"cov: (\d+)", output)
        print(f"{name}: {inputs[1]} inputs" + (f", {edges[-1]} edges" if edges else ""), flush=True)
        return True
    print("\n".join(line for line in output.splitlines() if not re.match(r"#\d+\t|\tNEW_FUNC", line)))
    for failed in work.glob("failed-*"):
        kept = shutil.copy(failed, options.build / f"{name}-{failed.name}")
        print(f"To run it again: make -C test/fuzz TARGETS={name} FUZZ_INPUT={kept}")
    print(f"FAILED {name}", flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--build", type=Path, required=True, help="the folder of the targets' modules")
    parser.add_argument("--preload", required=True, help="AddressSanitizer's library")
    parser.add_argument("--input", type=Path, help="run only this input")
    parser.add_argument("--seconds", type=int)
    parser.add_argument("--runs", type=int, help="a seeded run of so many inputs")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="csvfdw-") as temporary:
        folder = Path(temporary)
        status, output = run_as_server(folder, "initdb", *"-D data -A trust -E UTF8 --locale=C -N".split())
        if status:
            sys.exit(output)
        failed = sum(not fuzz(name, options, folder) for name in options.targets)
    print(f"{len(options.targets) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
