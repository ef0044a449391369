"""reduce, scan and argmax on the CPU, beside NumPy."""

import numpy as np

import swath as sw
from harness.records import Pixel, greener, greenest_row
from harness.rows import Row, expect, time_in_turn, wall_ms

COUNT = 2**24


def random_floats():
    return np.random.default_rng(0).standard_normal(COUNT, np.float32)


def reduce_floats():
    x = random_floats()
    expect(abs(sw.reduce(x, sw.add) - x.sum(dtype=np.float64)) < 0.1)
    return time_in_turn(wall_ms, lambda: sw.reduce(x, sw.add), x.sum)


def sum_transposed():
    x = random_floats().reshape(4096, 4096).T
    expect(abs(sw.reduce(x, sw.add) - x.sum(dtype=np.float64)) < 0.1)
    return time_in_turn(wall_ms, lambda: sw.reduce(x, sw.add), x.sum)


def reduce_pixels():
    channels = np.random.default_rng(0).integers(0, 256, (COUNT, 3), np.int32)
    pixels = channels.ravel().view(Pixel.dtype)
    expect(sw.reduce(pixels, greener).tobytes() == greenest_row(channels).tobytes())
    return time_in_turn(
        wall_ms, lambda: sw.reduce(pixels, greener), lambda: pixels[pixels["g"].argmax()]
    )


def scan_floats():
    x = random_floats()
    expect(abs(sw.scan(x, sw.add) - x.cumsum(dtype=np.float64)).max() < 0.5)
    return time_in_turn(wall_ms, lambda: sw.scan(x, sw.add), x.cumsum)


def argmax_floats():
    x = random_floats()
    expect(sw.argmax(x) == x.argmax())
    return time_in_turn(wall_ms, lambda: sw.argmax(x), x.argmax)


ROWS = [
    Row("cpu.reduce.f32", reduce_floats),
    Row("cpu.sum.transposed", sum_transposed),
    Row("cpu.reduce.pixel", reduce_pixels),
    Row("cpu.scan.f32", scan_floats),
    Row("cpu.argmax.f32", argmax_floats),
]
