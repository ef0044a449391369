"""What a sweep draws: one call of swath, with the peers that it is timed beside."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from harness.rows import Work


@dataclass(frozen=True)
class Case:
    """`check` takes swath's result, and raises if it is wrong. The quickest of `peers` counts."""

    call: str
    ours: Work
    peers: list[Work]
    check: Callable[[object], None] | None


def log_uniform(rng, low, high):
    """A whole number from `low` to `high`, with the same chance for each order of magnitude."""
    return min(high, int(math.exp(rng.uniform(math.log(low), math.log(high + 1)))))


def pick(rng, choices):
    return list(choices)[rng.integers(len(choices))]
