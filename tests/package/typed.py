"""A user's program, which must both run and pass mypy."""

import numpy as np

import swath as sw


@sw.struct
class Pixel(sw.Struct):
    r: np.int32
    g: np.int32
    b: np.int32


def greener(x: Pixel, y: Pixel) -> Pixel:
    return x if x.g > y.g else y


pixels = np.array([(21, 73, 65), (64, 254, 241)], Pixel.dtype)
assert Pixel(*sw.reduce(pixels, greener, Pixel(0, 0, 0))).g == 254
