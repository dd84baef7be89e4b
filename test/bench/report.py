"""Markdown, printed a row at a time so that a long run shows its progress."""


def heading(title: str) -> None:
    print(f"\n## {title}\n", flush=True)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def table(title: str, *columns: str) -> None:
    heading(title)
    row(*columns)
    row(*["---"] * len(columns))


def ms(seconds: float) -> str:
    milliseconds = seconds * 1000
    return f"{milliseconds:.{0 if milliseconds >= 100 else 1 if milliseconds >= 10 else 2}f}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


def at_least(ratio: float, target: float) -> str:
    return verdict(f"at least {target:.3g}x", ratio >= target)


def cost_table(title: str) -> None:
    table(title, "job", "ms", "compared with", "ms", "cost", "target")


def cost_row(job: str, seconds: float, baseline: str, baseline_seconds: float, limit: float | None) -> None:
    """A row of a cost_table: the job should take at most limit times as long as its baseline."""
    ratio = seconds / baseline_seconds
    target = verdict(f"at most {limit:g}x", ratio <= limit) if limit else ""
    row(job, ms(seconds), baseline, ms(baseline_seconds), times(ratio), target)
