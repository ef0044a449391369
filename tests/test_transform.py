"""transform, argmin and argmax."""

import numpy as np
import pytest

import swath as sw
from samples import Pixel, assert_same, edge_lengths, random_bytes, rng

RGB = np.dtype([("r", "u1"), ("g", "u1"), ("b", "u1")])


@pytest.mark.usefixtures("small_tiles")
def test_three_inputs_of_different_sizes_at_every_edge(backend):
    for length in [0, *edge_lengths(256, 17000)]:
        pixels, scales = random_bytes(length, RGB), rng().random(length)
        shifts = random_bytes(length, "i2")
        inputs = map(backend.put, (pixels, scales, shifts))
        result = sw.transform(lambda p, scale, shift: p.g * scale + shift, *inputs)
        assert_same(backend.get(result), pixels["g"] * scales + shifts)


def test_inputs_broadcast_and_keep_their_shape(backend):
    column, row = np.arange(40.0).reshape(4, 10, 1), np.arange(70.0)
    result = sw.transform(lambda a, b, c: a * b - c, backend.put(column), backend.put(row), 2)
    assert_same(backend.get(result), column * row - 2)


def test_python_numbers_are_weak():
    assert_same(sw.transform(sw.add, np.float32([1]), 0.5), np.float32([1.5]))
    assert_same(sw.transform(sw.maximum, 3, np.uint8([1, 9])), np.uint8([3, 9]))
    assert_same(sw.transform(lambda a, b: a + b, np.uint8([200]), 1000), np.int64([1200]))


def test_a_builtin_works_in_a_wider_output(backend):
    x = backend.put(np.uint8([200, 1]))
    assert_same(backend.get(sw.transform(sw.add, x, x, dtype=np.int32)), np.int32([400, 2]))


def test_tuples_fill_records():
    out = sw.transform(lambda p: (p.b, p.g, p.r), np.array([(1, 2, 3)], RGB), dtype=Pixel)
    assert_same(out, np.array([(3, 2, 1)], Pixel.dtype))
    assert sw.transform(lambda x: (x, x / 2), np.arange(2)).tolist() == [(0, 0.0), (1, 0.5)]


def test_a_single_host_value_is_a_scalar():
    assert type(sw.transform(lambda x: x + 1, np.array(2.0))) is np.float64


def test_sibling_fields_in_place(backend):
    pixels = random_bytes(5000, Pixel.dtype)
    whole, red, green = backend.put_views(pixels, pixels["r"], pixels["g"])
    sw.transform(sw.bitwise_xor, red, green, out=red)
    pixels["r"] ^= pixels["g"]
    assert_same(backend.get(whole), pixels)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_the_first_extreme_or_nan(backend, name):
    for length in edge_lengths(256, 17000):
        values = rng(length).integers(-9, 9, length).astype("f4")
        assert backend.get(getattr(sw, name)(backend.put(values))) == getattr(np, name)(values)
        values[rng(length).integers(length, size=2)] = np.nan
        assert backend.get(getattr(sw, name)(backend.put(values))) == getattr(np, name)(values)


def test_extremes_by_key(backend):
    pixels = rng().integers(0, 6, (50, 20, 3), np.int32).view(Pixel.dtype)[..., 0]
    items, flat = backend.put(pixels), pixels.ravel().tolist()
    indices = range(len(flat))
    assert backend.get(sw.argmax(items, key="g")) == pixels["g"].argmax()
    assert backend.get(sw.argmin(items)) == min(indices, key=flat.__getitem__)
    assert backend.get(sw.argmax(items, key=["b", "r"])) == max(
        indices, key=lambda i: flat[i][::-2]
    )
    closest = sw.argmin(items, key=lambda p: (abs(p.r - 3), -p.g))
    assert backend.get(closest) == min(indices, key=lambda i: (abs(flat[i][0] - 3), -flat[i][1]))


def test_signed_zeros_tie_and_complex_numbers_order_by_parts():
    assert sw.argmin(np.array([0.0, -0.0])) == sw.argmax(np.array([-0.0, 0.0])) == 0
    values = np.array([1 + 5j, 2 - 1j, 2 + 1j, 2 + 1j])
    assert (sw.argmin(values), sw.argmax(values)) == (0, 2)
    assert sw.argmax(np.append(values, complex(0, np.nan))) == 4
