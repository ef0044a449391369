"""The greenest of ten pixels: with NumPy on the CPU, and with CuPy on the GPU if both are here."""

import importlib.util

import numpy as np

import swath as sw


@sw.struct
class Pixel:
    r: np.int32
    g: np.int32
    b: np.int32


def greener(x, y):
    return x if x.g > y.g else y


rgb = np.array(
    [
        (21, 73, 65),
        (216, 238, 89),
        (154, 113, 147),
        (167, 229, 60),
        (53, 23, 222),
        (92, 162, 231),
        (255, 87, 126),
        (64, 254, 241),
        (207, 50, 79),
        (41, 166, 206),
    ],
    dtype=np.int32,
)

greenest = sw.reduce(rgb.view(Pixel.dtype), greener, Pixel(0, 0, 0))
print("NumPy:", greenest.item())

if sw.gpu_count() and importlib.util.find_spec("cupy"):
    import cupy

    greenest = sw.reduce(cupy.asarray(rgb).view(Pixel.dtype), greener, Pixel(0, 0, 0))
    print("CuPy:", greenest.get().item())
