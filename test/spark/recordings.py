"""Spark's answers to cases: asked for once, and kept under build/."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

Case = dict[str, Any]

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build" / "spark"
PACKAGES = ["python=3.12", "pyspark=4.1.2", "openjdk=17"]


def spark_environment() -> tuple[str, dict[str, str]]:
    """A Python that has pyspark, and its variables: SPARK_PYTHON, or else one from conda-forge."""
    if python := os.environ.get("SPARK_PYTHON"):
        return python, dict(os.environ)
    prefix = BUILD / "env"
    if not (prefix / "bin" / "python").exists():
        installer = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if installer is None:
            raise RuntimeError("install micromamba, or set SPARK_PYTHON to a Python that has pyspark 4.1.2")
        channel = ["--override-channels", "-c", "conda-forge"]
        subprocess.run([installer, "create", "-q", "-y", "-p", prefix, *channel, *PACKAGES], check=True)
    return str(prefix / "bin" / "python"), {**os.environ, "JAVA_HOME": str(prefix / "lib" / "jvm")}


def key_of(case: Case) -> str:
    question = {key: value for key, value in case.items() if key not in ("name", "expect", "note")}
    return hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()


def read_answers(file: Path) -> dict[str, Case]:
    """A run that was cut short may have left half a line."""
    lines = file.read_bytes().split(b"\n")[:-1] if file.exists() else []
    return {key_of(case): case for case in map(json.loads, filter(None, lines))}


def recorded(cases: list[Case]) -> list[Case]:
    """The cases, each with what Spark answers."""
    BUILD.mkdir(parents=True, exist_ok=True)
    file = BUILD / "recorded.jsonl"
    answers = read_answers(file)
    if new := [case for case in cases if key_of(case) not in answers]:
        python, variables = spark_environment()
        questions = "".join(json.dumps(case) + "\n" for case in new).encode()
        with file.open("a+b") as output:
            output.truncate(file.read_bytes().rfind(b"\n") + 1)
            command = [python, str(HERE / "record_spark.py")]
            subprocess.run(command, input=questions, stdout=output, env=variables, cwd=BUILD, check=True)
        answers = read_answers(file)
    return [{**answers[key_of(case)], "name": case["name"]} for case in cases]
