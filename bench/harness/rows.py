"""What a group of Python rows is written with: the table of rows, checks and timing."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

Work = Callable[[], object]


@dataclass(frozen=True)
class Row:
    """`measure` checks swath's result, then returns swath's and the peer's milliseconds.

    A row with `cub_peer` returns swath's alone, and is set beside CUB's time in that row.
    """

    id: str
    measure: Callable[[], list[float]]
    needs: tuple[str, ...] = ()
    cub_peer: str | None = None


def on_cpu(row_id: str) -> bool:
    return row_id.startswith("cpu.")


def expect(right: object) -> None:
    if not right:
        raise AssertionError("wrong result")


def wall_ms(work: Work) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def finished_ms(wait: Work, work: Work) -> float:
    """By the wall clock, from an idle device until `wait` has seen the work end."""
    wait()
    return wall_ms(lambda: (work(), wait()))


def device_ms(work: Work) -> float:
    """By CUDA events on CuPy's current stream."""
    import cupy

    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    work()
    stop.record()
    stop.synchronize()
    return cupy.cuda.get_elapsed_time(start, stop)


def time_in_turn(clock: Callable[[Work], float], *works: Work, rounds: int = 15) -> list[float]:
    """The median time of each, after two rounds of warming up."""
    times = [[clock(work) for work in works] for _ in range(2 + rounds)]
    return [statistics.median(column) for column in zip(*times[2:], strict=True)]
