"""Intrinsics that need loops. They are never run, only translated as users' functions are."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def each(items: Any) -> Iterator[Any]:
    for item in items:  # noqa: UP028
        yield item


def gcd(a: Any, b: Any) -> Any:
    a, b = np.uint64(abs(a)), np.uint64(abs(b))
    while b:
        a, b = b, a % b
    return a


def isqrt(n: Any) -> Any:
    n = np.uint64(max(n, 0))
    root: Any = min(np.uint64(np.sqrt(n)), 0xFFFFFFFF)
    root -= root * root > n
    return int(np.int64(root + (n - root * root > 2 * root)))


def round_integer(n: Any, unit: Any) -> Any:
    rest = n % unit
    rounds_up = (rest > unit // 2) | ((rest == unit // 2) & (n // unit % 2 == 1))
    return (n // unit + rounds_up) * unit


def fma(a: Any, b: Any, c: Any) -> Any:
    """Stands for math.fma, which is new in Python 3.13."""


def round_float(x: Any, scale: Any) -> Any:
    """Python's round(x, digits). The product's exact rounding error breaks false ties.

    So round(2.675, 2) is 2.67, although 2.675 * 100 rounds to 267.5.
    """
    scaled = x * scale
    error, nearest = fma(x, scale, -scaled), np.rint(scaled)
    misled = (abs(scaled - nearest) == 0.5) & (error != 0)
    nearest = np.where(misled, scaled + np.copysign(0.5, error), nearest)
    return np.where(abs(scaled) < 2.0**53, np.copysign(nearest, x) / scale, x)


def vector_times(vector: Any, right: Any) -> Any:
    total = vector[0] * right[0]
    for k in range(1, len(vector)):
        total = total + vector[k] * right[k]
    return total


def matrix_times(matrix: Any, right: Any) -> Any:
    return np.array([vector_times(row, right) for row in matrix])
