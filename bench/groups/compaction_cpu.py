"""select on the CPU, beside NumPy."""

import numpy as np

import swath as sw
from harness.records import Pixel
from harness.rows import Row, expect, time_in_turn, wall_ms


def select_pixels():
    pixels = np.random.default_rng(0).integers(0, 256, 3 * 2**24, np.int32).view(Pixel.dtype)

    def swath():
        return sw.select(pixels, lambda p: p.g > 127)

    def peer():
        return pixels[pixels["g"] > 127]

    expect(np.array_equal(swath(), peer()))
    return time_in_turn(wall_ms, swath, peer)


ROWS = [Row("cpu.select.pixel", select_pixels)]
