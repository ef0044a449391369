"""The two states of the comparison: their operators in C, and the sums of their items."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

MODULUS = 2**64
MULTIPLIER = 6364136223846793005


@dataclass(frozen=True)
class State:
    """`advance` is a C function of a `State` and a `Count`; `item` is an expression in `s`."""

    name: str
    first: np.void
    advance: str
    item: str
    sum_before: Callable[[int], int]

    def advance_by(self, count_type: str) -> str:
        return self.advance.replace("Count", count_type)

    def sum_of(self, start: int, stop: int) -> int:
        return (self.sum_before(stop) - self.sum_before(start)) % MODULUS


LIGHT = State(
    "light",
    np.array((5, 3), [("at", "u8"), ("stride", "u8")])[()],
    "State advance(State s, Count n) { s.at += n * s.stride; return s; }",
    "s.at",
    lambda n: 5 * n + 3 * n * (n - 1) // 2,
)

SEEDS, INCREMENTS = (11, 22, 33, 44), (1, 3, 5, 7)


def _sum_of_streams(count: int) -> int:
    """A step is linear in (value, increment, sum so far)."""
    step = np.array([[MULTIPLIER, 1, 0], [0, 1, 0], [1, 0, 1]], np.uint64)
    start = np.array([sum(SEEDS), sum(INCREMENTS), 0], np.uint64)
    return int((np.linalg.matrix_power(step, count) @ start)[2])


# Four linear congruential streams in 64 bytes, with Brown's logarithmic jump.
HEAVY = State(
    "heavy",
    np.array((SEEDS, INCREMENTS), [("value", "u8", 4), ("increment", "u8", 4)])[()],
    f"""State advance(State s, Count n) {{
    uint64_t times = 1, plus = 0, step_times = {MULTIPLIER}UL, step_plus = 1;
    for (; n > 0; n >>= 1) {{
        if (n & 1) {{
            times *= step_times;
            plus = plus * step_times + step_plus;
        }}
        step_plus *= step_times + 1;
        step_times *= step_times;
    }}
    for (int k = 0; k < 4; k++) s.value[k] = times * s.value[k] + plus * s.increment[k];
    return s;
}}""",
    "s.value[0] + s.value[1] + s.value[2] + s.value[3]",
    _sum_of_streams,
)
