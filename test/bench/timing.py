"""One rule for timing every engine, and one for comparing their answers."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

Cell = None | int | float | str
Answer = list[list[Cell]]

BUDGET = 0.6  # seconds, after which a query is not repeated
LONG_RUN = 1.5  # seconds, beyond which a second run would tell nothing new
MAX_RUNS = 200

# Floats are summed in different orders, and Polars rounds a product of decimals to its factors' scale.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Result:
    seconds: float
    answer: Answer


def plain(value: object) -> Cell:
    if value is None or isinstance(value, (int, float)):
        return value
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    # Only PostgreSQL pads char(n), and DuckDB truncates a timestamp to a date.
    return str(value).rstrip(" ").removesuffix(" 00:00:00")


def best_of(
    run: Callable[[], Sequence[Sequence[object]]],
    clock: Callable[[], float] = time.perf_counter,
    prepare: Callable[[], object] = lambda: None,
) -> Result:
    """The best time of several runs, each after an untimed call of prepare."""
    times: list[float] = []
    while True:
        prepare()
        start = clock()
        rows = run()
        times.append(clock() - start)
        if sum(times) > (BUDGET if len(times) > 1 else LONG_RUN) or len(times) == MAX_RUNS:
            return Result(min(times), [[plain(value) for value in row] for row in rows])


def same_cell(one: Cell, other: Cell) -> bool:
    if isinstance(one, (int, float)) and isinstance(other, (int, float)):
        exact = isinstance(one, int) and isinstance(other, int)
        return one == other or (not exact and math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=1e-9))
    return one == other


def check_agreement(what: str, results: dict[str, Result]) -> None:
    """Ends the run unless all the answers are the same, in the same order."""
    (first_name, first), *others = results.items()
    for name, result in others:
        cells = [(a, b) for one, other in zip(first.answer, result.answer) for a, b in zip(one, other)]
        same_shape = list(map(len, first.answer)) == list(map(len, result.answer))
        if not same_shape or not all(same_cell(a, b) for a, b in cells):
            raise SystemExit(
                f"{what}: the answers differ\n{first_name}: {first.answer[:10]}\n{name}: {result.answer[:10]}"
            )
