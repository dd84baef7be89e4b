"""Where the test servers are installed: STORES_CACHE, or else the user's cache folder."""

import os
import subprocess
from pathlib import Path


def installed(server: str) -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "csv_spark_fdw"
    cache = Path(os.environ.get("STORES_CACHE", default)).resolve()
    subprocess.run([Path(__file__).with_name("install.sh"), cache, server], check=True)
    return cache / server
