"""Checked folds of 1 GiB, beside the same folds under sw.associative. Both fill a ready output."""

from functools import partial

import numpy as np

import swath as sw
from harness.records import Pixel
from harness.rows import Row, device_ms, expect, time_in_turn

NUMBERS = 2**28


def normal():
    import cupy

    return cupy.random.default_rng(0).standard_normal(NUMBERS, np.float32)


def pixels():
    import cupy

    return cupy.random.default_rng(0).integers(0, 256, NUMBERS // 3 * 3, np.int32).view(Pixel.dtype)


OPERATORS = {
    "pixel": (pixels, sw.c_op("T greener(T x, T y) { return x.g > y.g ? x : y; }")),
    "max": (normal, lambda a, b: max(a, b)),
    "sum": (normal, sw.c_op("T add(T a, T b) { return a + b; }")),
    "logaddexp": (normal, lambda a, b: np.logaddexp(a, b)),
}


def beside_unchecked(fold, name, columns=None):
    make, op = OPERATORS[name]
    x = sw.asarray(make())
    if columns:
        x = x[: len(x) // columns * columns].reshape(-1, columns)
    work = partial(fold, x, axis=0 if columns else None)
    ops = op, sw.associative(op)
    outs = [work(each) for each in ops]
    got, expected = (out.reshape(-1)[-1000:].get() for out in outs)
    # The two group a sum of 2²⁸ floats differently.
    expect(np.array_equal(got, expected) or np.allclose(got, expected, rtol=1e-3, atol=0.1))
    works = (partial(work, each, out=out) for each, out in zip(ops, outs, strict=True))
    return time_in_turn(device_ms, *works)


NEEDS = ("cupy",)
ROWS = [
    *(
        Row(f"checked.{fold.__name__}.{name}", partial(beside_unchecked, fold, name), NEEDS)
        for fold in (sw.reduce, sw.scan)
        for name in OPERATORS
    ),
    *(
        Row(f"checked.columns.{name}", partial(beside_unchecked, sw.reduce, name, 8192), NEEDS)
        for name in ("pixel", "sum")
    ),
]
