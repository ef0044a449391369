"""The records and operators of the Python rows: the twins of those in the CUB rows."""

import numpy as np

import swath as sw


@sw.struct
class Pixel:
    r: np.int32
    g: np.int32
    b: np.int32


@sw.struct
class Rgb8:
    r: np.uint8
    g: np.uint8
    b: np.uint8


@sw.struct
class Affine:
    scale: np.uint64
    shift: np.uint64


@sw.struct
class Matrix2:
    a: np.uint64
    b: np.uint64
    c: np.uint64
    d: np.uint64


Matrix4 = sw.struct(np.dtype([("at", np.uint32, (4, 4))]))


def add(a, b):
    return a + b


def greener(x, y):
    return x if x.g > y.g else y


def compose(f, g):
    return Affine(f.scale * g.scale, f.shift * g.scale + g.shift)


def multiply2(x, y):
    return Matrix2(
        x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c, x.c * y.b + x.d * y.d
    )


def multiply4(x, y):
    def entry(i, j):
        total = 0
        for k in range(4):
            total += x.at[i][k] * y.at[k][j]
        return total

    def row(i):
        return entry(i, 0), entry(i, 1), entry(i, 2), entry(i, 3)

    return Matrix4((row(0), row(1), row(2), row(3)))


def luma(p):
    return 0.299 * np.float32(p.r) + 0.587 * np.float32(p.g) + 0.114 * np.float32(p.b)


def swap(p):
    return Rgb8(p.b, p.g, p.r)


def greenest_row(channels):
    """What `greener` folds an (n, 3) NumPy or CuPy array to: the last of the greenest."""
    return channels[len(channels) - 1 - int(channels[::-1, 1].argmax())]
