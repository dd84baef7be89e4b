"""What the kernel says of a connection's server process."""

import re
from pathlib import Path


def memory_mb(pid: int, name: str) -> float:
    """A line of its status: VmRSS, its peak VmHWM, or RssAnon, which leaves out shared memory."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{name}:\s*(\d+)", status)[0]) / 1024
