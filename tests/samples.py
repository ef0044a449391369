"""Records, operators, data and serial references that several test files use."""

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

import swath as sw


@sw.struct
class Pixel:
    r: np.int32
    g: np.int32
    b: np.int32


@sw.struct
class Affine:
    scale: np.uint32
    shift: np.uint32


def greener(x, y):
    return x if x.g > y.g else y


def compose(f, g):
    return Affine(f.scale * g.scale, f.shift * g.scale + g.shift)


def compose_arrays(f, g):
    result = np.empty(len(g), Affine.dtype)
    result["scale"], result["shift"] = f["scale"] * g["scale"], f["shift"] * g["scale"] + g["shift"]
    return result


def rng(seed=0):
    return np.random.default_rng(seed)


def random_bytes(count, dtype, seed=0):
    dtype = np.dtype(dtype)
    return rng(seed).integers(0, 256, count * dtype.itemsize, np.uint8).view(dtype)


def random_affine(count, seed=0):
    """Odd scales are invertible, so every item and its place show in every later result."""
    maps = random_bytes(count, Affine.dtype, seed)
    maps["scale"] |= 1
    return maps


def scan_affine(maps):
    """The inclusive scan under `compose`, by doubling."""
    maps = maps.copy()
    scale, shift = maps["scale"], maps["shift"]
    distance = 1
    while distance < len(maps):
        shift[distance:] = shift[:-distance] * scale[distance:] + shift[distance:]
        scale[distance:] = scale[:-distance] * scale[distance:]
        distance *= 2
    return maps


def edge_lengths(tile, most):
    """Lengths on both sides of the edges of runs, warps, tiles, tree nodes and launches."""
    edges = [2, 4, 16, 32, 64, 75, 225, *(tile * k for k in (1, 2, 4, 5, 16, 17, 64, 65, 128))]
    return sorted({n for edge in edges for n in (edge - 1, edge, edge + 1) if n <= most})


def assert_same(actual, expected):
    """Equal dtypes, shapes and values; NaN equals NaN, and padding is ignored."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.dtype == expected.dtype
    assert actual.shape == expected.shape
    for name in actual.dtype.names or ():
        assert_same(actual[name], expected[name])
    if actual.dtype.names is None:
        np.testing.assert_array_equal(actual, expected)


def numbers_of(record):
    return structured_to_unstructured(np.asarray(record)).tolist()
