"""top_k, segmented_top_k and quantile.

With small tiles, short lines take every path of long ones, and a third of the brackets miss.
"""

import numpy as np
import pytest

import swath as sw
from orders import DISTRIBUTIONS, assert_same_bits, keys_of, not_emulated, stable_order
from samples import Pixel, assert_same, rng

METHODS = ["linear", "lower", "higher", "nearest", "midpoint"]
# For a thread, a warp, a block, and one or more rounds.
SMALL_SHAPES = [(70, 1), (70, 7), (33, 32), (5, 33), (5, 100), (7, 101), (5, 900), (2, 9001)]
LARGE_SHAPES = [(5000, 3), (999, 256), (300, 1024), (300, 1025), (200, 33_333), (1, 6_000_011)]


def best_first(keys, largest=True, axis=0):
    """NaN is the largest, and equal keys keep their order."""
    if not largest:
        return np.argsort(keys, axis, kind="stable")
    return (
        keys.shape[axis] - 1 - np.flip(np.argsort(np.flip(keys, axis), axis, kind="stable"), axis)
    )


def check_top_k(backend, x, ks, axis, largest=True):
    order, there = best_first(x, largest, axis), backend.put(x)
    for k in ks:
        items, indices = backend.get(sw.top_k(there, k, axis=axis, largest=largest))
        assert_same(indices, order.take(range(k), axis))
        np.testing.assert_array_equal(items, np.take_along_axis(x, indices, axis))


def check_quantile(backend, x, q, **options):
    with np.errstate(all="ignore"):
        expected = np.quantile(x, q, **options)
    actual = backend.get(sw.quantile(backend.put(x), q, **options))
    np.testing.assert_array_equal(actual, expected, strict=True)


def check_segments(backend, x, offsets, k, keys=None, **options):
    sides = offsets if isinstance(offsets, tuple) else (offsets[:-1], offsets[1:])
    keys, largest = x if keys is None else keys, options.get("largest", True)
    best = [best_first(keys[start:end], largest)[:k] for start, end in zip(*sides, strict=True)]
    there = tuple(map(backend.put, offsets)) if isinstance(offsets, tuple) else backend.put(offsets)
    items, indices, bounds = backend.get(sw.segmented_top_k(backend.put(x), there, k, **options))
    assert_same(bounds, np.cumsum([0, *map(len, best)]))
    assert_same(indices, np.concatenate(best))
    assert_same_bits(items, x[indices + np.repeat(sides[0], np.diff(bounds))])


def lines_of(distribution, shape, dtype="f4"):
    return keys_of(distribution, shape[0] * shape[1], dtype).reshape(shape)


# ---- top_k ----


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_top_k_of_lines(backend, small_tiles, distribution):
    for shape in SMALL_SHAPES:
        ks = {min(k, shape[1]) for k in (1, 20, 300)}
        check_top_k(backend, lines_of(distribution, shape), ks, 1, largest=shape[1] % 2 == 1)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f2", "f4", ">i4", "i8", "f8", "M8[s]"])
def test_large_lines_of_each_type(real_gpu, dtype):
    for shape in LARGE_SHAPES:
        x = np.abs(lines_of("normal", shape, "f8") * 40).astype("i8").astype(dtype)
        check_top_k(real_gpu, x, {min(k, shape[1]) for k in (1, 24, 1000)}, 1)
        if x.dtype.isnative:
            check_quantile(real_gpu, x, [0.0, 0.3, 0.5], axis=1, method="lower")


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_large_lines_of_each_distribution(backend, distribution):
    not_emulated(backend)
    for shape in LARGE_SHAPES if backend.is_gpu else [(20, 256), (3, 9000), (1, 140_000)]:
        x = lines_of(distribution, shape)
        check_top_k(backend, x, {min(k, shape[1]) for k in (8, 2048)}, 1)
        check_quantile(backend, np.nan_to_num(x), 0.37, axis=1)


def test_top_k_along_any_axis(backend):
    not_emulated(backend)
    x = rng().integers(0, 50, (40, 30, 35)).astype("f4")
    for axis in (0, 1, -1):
        check_top_k(backend, x, [0, 3], axis)
    flipped = x.transpose(2, 1, 0)
    assert_same(backend.get(sw.top_k(backend.put(flipped), 9))[1], best_first(flipped.ravel())[:9])
    check_top_k(backend, x[:0], [2], 1)


def test_repeated_lines_are_ranked_once(backend):
    x = np.broadcast_to(lines_of("normal", (40, 3)), (9000, 40, 3))
    check_top_k(backend, x, [2], -2)
    check_quantile(backend, x, [0.25, 0.5], axis=1, method="lower")


def test_few_short_lines_take_a_warp_each(backend):
    for length in 1, 32, 33, 64, 65:
        x = lines_of("normal", (3, length))
        check_top_k(backend, x, {1, length}, 1)
        check_quantile(backend, x, 0.5, axis=1, method="lower")


def test_top_k_along_an_axis_by_sorting(backend):
    not_emulated(backend)
    check_top_k(backend, rng().integers(0, 999, (2, 2100, 3)).astype("f4"), [2099], 1)


@pytest.mark.parametrize(
    ("count", "k"), [(0, 0), (9, 0), (9, 9), (3_000_001, 1000), (600_000, 10**5)]
)
def test_top_k_of_records(backend, count, k):
    not_emulated(backend)
    pixels = rng().integers(0, 100, (count, 3), "i4").view(Pixel.dtype).ravel()
    for key, keys in [("g", pixels["g"]), (None, pixels)]:
        items, indices = backend.get(sw.top_k(backend.put(pixels), k, key=key))
        assert_same(indices, best_first(keys, True)[:k])
        assert_same(items, pixels[indices])


def test_top_k_into_given_outputs(backend):
    not_emulated(backend)
    x, indices = backend.put(np.array([[5, 9], [9, 1]], "i4")), backend.put(np.zeros(3, "i2"))
    sw.top_k(x, 3, out=(sw.discard(), indices))
    assert backend.get(indices).tolist() == [1, 2, 0]
    with pytest.raises(ValueError, match="expected 0 to 4, the number of items, got 5"):
        sw.top_k(x, 5)
    with pytest.raises(ValueError, match="expected 2 items, got 3"):
        sw.top_k(x, 2, out=(sw.discard(), indices))


def test_top_k_refuses(backend):
    x = backend.put(np.zeros((2, 3), "f4"))
    with pytest.raises(ValueError, match="expected 0 to 2, the length of the axis, got 3"):
        sw.top_k(x, 3, axis=0)
    with pytest.raises(np.exceptions.AxisError):
        sw.top_k(x, 1, axis=2)
    with pytest.raises(TypeError, match="argument 'k': expected an integer"):
        sw.top_k(x, 1.0)
    with pytest.raises(ValueError, match=r"expected shape \(2, 1\), got \(1, 2\)"):
        sw.top_k(x, 1, axis=1, out=(backend.put(np.zeros((1, 2), "f4")), sw.discard()))


# ---- segmented_top_k ----


@pytest.mark.parametrize("distribution", ["uniform", "few values", "sorted"])
def test_segments_of_any_lengths(backend, small_tiles, distribution):
    not_emulated(backend)
    for lengths in [0, 5, 3000, 100, 101], [*range(70), 4000, 0, 900, 2500, *range(40)]:
        offsets = np.cumsum([2, *lengths])
        x = keys_of(distribution, offsets[-1] + 3, "f4")
        for k in (0, 1, 40):
            check_segments(backend, x, offsets, k, largest=k == 1)


def test_long_segments(real_gpu):
    lengths = rng().permutation([*range(3000), 5_000_000, 300_000, 40_000])
    x = keys_of("normal", lengths.sum(), "f4")
    for k in (3, 500):
        check_segments(real_gpu, x, np.cumsum([0, *lengths]), k)
    check_segments(real_gpu, x, (np.array([9, 0, 50]), np.array([x.size, 2000, 10**6])), 100)


def test_ranges_may_overlap(backend):
    not_emulated(backend)
    ranges = np.array([5, 0, 0, 7]), np.array([9, 9, 8, 7])
    check_segments(backend, keys_of("few values", 9, "f4"), ranges, 6)


def test_segments_by_sorting(backend):
    not_emulated(backend)
    check_segments(backend, keys_of("few values", 5000, "f4"), np.array([3, 9, 9, 4000]), 3000)


def test_segmented_top_k_fills_what_fits(backend):
    not_emulated(backend)
    x, offsets = backend.put(np.array([3, 1, 4, 1, 5], "f4")), backend.put(np.array([0, 2, 5]))
    items, indices, bounds = (backend.put(np.full(4, -1, dtype)) for dtype in ("f4", "i8", "i8"))
    count = sw.segmented_top_k(x, offsets, 2, out=(items[:3], indices[:2], bounds[:3]))
    results = [each.tolist() for each in backend.get((count, items, indices, bounds))]
    assert results == [4, [3, 1, 5, -1], [0, 1, -1, -1], [0, 2, 4, -1]]
    with pytest.raises(sw.BoundsError):
        sw.segmented_top_k(x, backend.put(np.array([0, 6, 2])), 2)
    with pytest.raises(ValueError, match="argument 'k': expected 0 or more, got -1"):
        sw.segmented_top_k(x, offsets, -1)


# ---- quantile ----


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_quantiles_of_lines(backend, small_tiles, distribution):
    for shape in SMALL_SHAPES:
        x = np.nan_to_num(lines_of(distribution, shape))
        x[-1, shape[1] // 3] = np.nan
        for q in (0.0, 0.013, 0.5, 1.0):
            check_quantile(backend, x, q, axis=1, method="midpoint" if q == 0.013 else "linear")


@pytest.mark.parametrize("dtype", ["f4", "i2", "f2", "m8[s]"])
def test_methods_give_numpys_values_and_types(backend, dtype):
    not_emulated(backend)
    for length in (1, 2, 6, 41):
        x = (rng(length).standard_normal((3, length)) * 999).astype(dtype)
        for method in METHODS if dtype == "f4" else ["linear"]:
            for q in (0.1, 0.3, 0.5, 0.77, 1.0):
                check_quantile(backend, x, q, axis=1, method=method)


def test_shapes_of_quantiles(backend):
    not_emulated(backend)
    x = rng().standard_normal((4, 5, 6))
    for q in 0.25, np.float64(0.75), 1, [], [[0.0, 0.9], [0.5, 0.2]], np.linspace(0, 1, 37):
        check_quantile(backend, x, q)
        check_quantile(backend, x, q, axis=(2, 1), keepdims=True)
    check_quantile(backend, x, [0.4, 0.6], axis=0)
    check_quantile(backend, np.broadcast_to(x[:, :1, 0], (4, 7)), [0.25, 0.27, 1.0])
    check_quantile(backend, x[:0], 0.5, axis=1)
    check_quantile(backend, x[0, 0, 0], 0.5)


def test_the_difference_of_integers_does_not_wrap():
    assert sw.quantile(np.array([-30000, 30000], "i2"), 0.25) == -15000


def test_quantiles_of_records_by_a_key():
    pixels = rng().integers(0, 9, (101, 3), "i4").view(Pixel.dtype).ravel()
    middle = pixels[stable_order(pixels["g"])[50]]
    assert sw.quantile(pixels, 0.5, key="g", method="lower") == middle


@pytest.mark.parametrize(
    ("x", "q", "options", "error", "words"),
    [
        ([1.0], 50, {}, ValueError, "'q': expected 0 to 1, got 50"),
        ([1.0], [0.5, np.nan], {}, ValueError, "'q': expected 0 to 1, got nan"),
        ([1.0], "half", {}, TypeError, "'q': expected numbers"),
        ([1.0], 0.5, {"method": "hazen"}, ValueError, "'method': expected one of 'linear'"),
        ([1.0], 0.5, {"axis": 1}, np.exceptions.AxisError, "axis 1"),
        (np.zeros((0, 3)), 0.5, {"axis": 0}, ValueError, "'x' is empty along the axis"),
        ([True], 0.5, {}, TypeError, "no value between two items of bool. Use the method lower"),
        ([1.0], 0.5, {"key": abs}, TypeError, "no value between two items that go by a key"),
    ],
)
def test_quantile_refuses(x, q, options, error, words):
    with pytest.raises(error, match=words):
        sw.quantile(x, q, **options)
