"""segmented_sort, and the sorts along an axis."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swath as sw
from orders import DISTRIBUTIONS, assert_same_bits, keys_of, not_emulated, stable_order
from samples import Pixel, assert_same, random_bytes, rng


def boundaries(kind, count):
    """Offsets from 0 to `count`, for segments of one length or of a mixture."""
    lengths = {
        "pareto": lambda: rng(1).pareto(0.8, count).astype("i8"),
        "mixed": lambda: rng(2).choice([0, 1, 3, 17, 40, count // 30, count // 7], count // 3 + 9),
    }.get(kind, lambda: np.full(count, kind))()
    ends = np.cumsum(np.minimum(lengths, count))
    return np.concatenate([[0], ends[ends < count], [count]])


def groups_of(starts, ends, count):
    """Rising numbers, one for each segment and for each item that is in none."""
    groups = np.arange(count)
    inside = np.concatenate([np.arange(0), *map(np.arange, starts, ends)])
    groups[inside] = np.repeat(starts, ends - starts)
    return groups


def sorted_within(items, offsets, keys=None):
    groups = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return items[stable_order(items if keys is None else keys, groups=groups)]


KINDS = [1, 2, 8, 16, 33, 100, 315, 360, 361, 2000, 10**6, "pareto", "mixed"]


@pytest.mark.parametrize("kind", KINDS)
def test_segments_of_every_length(backend, small_tiles, kind):
    for count, distribution in [
        (0, "uniform"),
        (300, "uniform"),
        (7001, "uniform"),
        (7001, "zipf"),
    ]:
        keys, offsets = keys_of(distribution, count, "f4"), boundaries(kind, count)
        result = sw.segmented_sort(backend.put(keys), backend.put(offsets))
        assert_same_bits(backend.get(result), sorted_within(keys, offsets))


def test_indices_within_segments(backend, small_tiles):
    keys = keys_of("zipf", 3000, "u4")
    for kind in (1, 33, 361, "mixed"):
        offsets = boundaries(kind, 2900) + 40
        starts = groups_of(offsets[:-1], offsets[1:], len(keys))
        indices = sw.segmented_argsort(backend.put(keys), backend.put(offsets))
        assert_same(backend.get(indices), stable_order(keys, groups=starts) - starts)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_ties_keep_their_order_within_segments(backend, small_tiles, distribution):
    items = random_bytes(6000, [("k", "u8"), ("v", "u8")])
    items["k"] = keys_of(distribution, len(items), "u8")
    for kind in (8, 100, "mixed"):
        offsets = boundaries(kind, len(items))
        result = sw.segmented_sort(backend.put(items), backend.put(offsets), key="k")
        assert_same(backend.get(result), sorted_within(items, offsets, items["k"]))


@pytest.mark.parametrize("dtype", ["u2", "u4", "u8"])
@pytest.mark.parametrize("small", [False, True])
def test_segments_that_shed_items_at_every_split(backend, option, small, dtype):
    """The most that a GPU ever lists: each segment is just too long for one block, and each pass
    takes only a few keys off both of its ends."""
    option("small_tiles", small)
    bits = 8 * np.dtype(dtype).itemsize
    middle, steps = 2**bits // 3, [2**k for k in range(bits - 2)]
    segment = [middle] * (361 if small else 2401) + [middle + d * s for s in steps for d in (-1, 1)]
    count = 40 if backend.is_emulated else 2000
    keys = rng().permuted(np.tile(np.array(segment, dtype), (count, 1)), axis=1)
    offsets = backend.put(np.arange(count + 1) * len(segment))
    order = sw.segmented_argsort(backend.put(keys.ravel()), offsets)
    assert_same(backend.get(order), np.argsort(keys, kind="stable").ravel())


def spread_over_64_bits(x):
    """Keys that take many levels to part, with ties among different items."""
    return np.uint64(1) << np.uint64(x % 64) | np.uint64(x // 128)


@pytest.mark.parametrize("key", [None, spread_over_64_bits], ids=["keys only", "wide key"])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("small", [False, True])
def test_narrow_items_that_a_gpu_sorts_in_batches(backend, option, small, dtype, key):
    if not small or (dtype == "u2") != bool(key):
        not_emulated(backend)
    option("small_tiles", small)
    count = 9001 if small else 20_000_000 if backend.is_gpu else 300_000
    items = keys_of("few bits", count, dtype)
    x, by_key = backend.put(items), np.argsort(key(items) if key else items, kind="stable")
    for kind in (count, count // 2 + 7, 361 if small else 4321, "mixed"):
        offsets = boundaries(kind, count)
        result = sw.segmented_sort(x, backend.put(offsets), key=key)
        groups = np.repeat(np.arange(len(offsets) - 1, dtype="u2"), np.diff(offsets))
        order = by_key[np.argsort(groups[by_key], kind="stable")]
        assert_same(backend.get(result), items[order])
    sw.sort(x, key=key, out=x)
    assert_same(backend.get(x), items[by_key])


@pytest.mark.parametrize("small", [False, True])
def test_less_keeps_ties_in_order_within_segments(backend, option, small):
    if not small:
        not_emulated(backend)
    option("small_tiles", small)
    for count in (100, 300, 700, 3001) if small else (20_000, 40_000, 1_000_000):
        items = keys_of("uniform", count, "u1")
        for kind in (1, 50, 189, count // 3, count, "pareto", "mixed"):
            offsets, x = boundaries(kind, count), backend.put(items)
            sw.segmented_sort(x, backend.put(offsets), less=lambda a, b: a // 8 < b // 8, out=x)
            assert_same(backend.get(x), sorted_within(items, offsets, items // 8))


@pytest.mark.parametrize("dtype", ["u4", "f8", "S12"])
@pytest.mark.parametrize("kind", [8, 100, 2000, 8640, 9000, 100_000, "pareto", "mixed"])
def test_full_size_tiles(backend, kind, dtype):
    not_emulated(backend)
    count = 2_000_000 if backend.is_gpu else 300_000
    keys = keys_of("normal" if dtype == "f8" else "uniform", count, dtype)
    offsets, x = boundaries(kind, count), backend.put(keys)
    sw.segmented_sort(x, backend.put(offsets), out=x)
    assert_same_bits(backend.get(x), sorted_within(keys, offsets))


@pytest.mark.parametrize("less", [None, lambda a, b: a < b], ids=["radix", "merge"])
def test_items_in_no_segment_stay(backend, small_tiles, less):
    keys, offsets = keys_of("normal", 5000, "f4"), boundaries("mixed", 4000) + 300
    x = backend.put(keys)
    groups = groups_of(offsets[:-1], offsets[1:], len(keys))
    result = sw.segmented_sort(x, backend.put(offsets), less=less)
    assert_same(backend.get(result), keys[stable_order(keys, groups=groups)])
    if backend.is_emulated:
        return
    chosen = rng().permutation(len(offsets) - 1)[::2]
    starts, ends = offsets[chosen], offsets[chosen + 1]
    result = sw.segmented_sort(x, (backend.put(starts), backend.put(ends)), less=less)
    assert_same(backend.get(result), keys[stable_order(keys, groups=groups_of(starts, ends, 5000))])


def test_less_never_sees_items_of_two_segments(backend, small_tiles):
    not_emulated(backend)
    keys, offsets = keys_of("normal", 3000, "f4"), np.arange(0, 3001, 100)
    keys[1000:1100] = np.nan
    result = sw.segmented_sort(backend.put(keys), backend.put(offsets), less=lambda a, b: a < b)
    assert_same(backend.get(result), sorted_within(keys, offsets))


@pytest.mark.parametrize("kind", [10, 100, 1000, "mixed"])
def test_a_segment_with_no_true_order_spoils_no_other(backend, small_tiles, kind):
    keys, offsets = keys_of("normal", 7001, "f4"), boundaries(kind, 7001)
    is_clean = np.repeat(np.arange(len(offsets) - 1) % 3 != 1, np.diff(offsets))
    keys[~is_clean & (rng().random(len(keys)) < 0.2)] = np.nan
    x = backend.put(keys)
    result = backend.get(sw.segmented_sort(x, backend.put(offsets), less=lambda a, b: a < b))
    expected = sorted_within(keys, offsets)
    assert_same_bits(result[is_clean], expected[is_clean])
    assert_same_bits(sorted_within(result, offsets), expected)


@pytest.mark.parametrize("less", [None, lambda a, b: a < b], ids=["radix", "merge"])
def test_a_thread_with_a_small_stack_can_sort(less):
    items, offsets = random_bytes(3000, "u8,u8"), boundaries(1000, 3000)
    expected = sorted_within(items, offsets, items["f0"])
    # The first call compiles, on the usual stack.
    assert_same(sw.segmented_sort(items, offsets, key="f0", less=less), expected)
    usual = threading.stack_size(64 << 10)
    try:
        with ThreadPoolExecutor(1) as thread:
            result = thread.submit(sw.segmented_sort, items, offsets, key="f0", less=less).result()
    finally:
        threading.stack_size(usual)
    assert_same(result, expected)


@pytest.mark.parametrize("offsets", [[0, 900, 400, 1000], [0, 1001], [-1, 5]])
def test_bad_segments_are_reported(backend, small_tiles, offsets):
    with pytest.raises(sw.BoundsError):
        sw.segmented_sort(backend.put(keys_of("uniform", 1000, "f4")), backend.put(offsets))


def test_overlapping_segments_are_reported(backend):
    not_emulated(backend)
    ranges = backend.put([0, 300]), backend.put([400, 900])
    with pytest.raises(sw.BoundsError):
        sw.segmented_sort(backend.put(keys_of("uniform", 1000, "f4")), ranges)


@pytest.mark.parametrize(
    "shape", [(700, 3), (9, 361), (50, 50), (0, 4), (4, 0), (1, 500), (400, 1)]
)
def test_rows(backend, small_tiles, shape):
    keys = keys_of("zipf", shape[0] * shape[1], "i4").reshape(shape)
    order = sw.argsort(backend.put(keys), axis=-1)
    assert_same(backend.get(order), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("less", [None, lambda a, b: a < b], ids=["radix", "merge"])
def test_any_axis(backend, axis, less):
    not_emulated(backend)
    for shape in [(5, 7, 3), (9000, 2, 33), (3, 20000, 4)]:
        keys = rng().integers(0, 5000, shape).astype("f4")
        x = backend.put(keys)
        order = sw.argsort(x, axis=axis, less=less)
        assert_same(backend.get(order), np.argsort(keys, axis, kind="stable"))
        sw.sort(x, axis=axis, less=less, out=x)
        assert_same(backend.get(x), np.sort(keys, axis))


@pytest.mark.parametrize("axis", [0, 1])
def test_records_along_an_axis(backend, axis):
    not_emulated(backend)
    items = rng().integers(0, 4, (300, 40, 3), "i4").view(Pixel.dtype)[..., 0]
    result = sw.sort(backend.put(items), order="b", axis=axis)
    assert_same(backend.get(result), np.sort(items, axis, order="b"))
    order = sw.argsort(backend.put(items), axis=axis)
    assert_same(backend.get(order), np.argsort(items, axis, kind="stable"))


def test_long_lines_of_narrow_keys_are_counted(gpu):
    """Each line has one block, a few, or many."""
    for lines, length in [(50, 2700), (8, 17_001), (2, 70_001)]:
        keys = rng().normal(size=(lines, length)).astype("f2")
        keys[:, ::7], keys[:, ::11], keys[:, ::13] = -0.0, np.nan, 0
        assert_same(gpu.get(sw.argsort(gpu.put(keys), axis=1)), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2"])
def test_narrow_keys_in_place(gpu, dtype):
    if dtype != "u1":
        not_emulated(gpu)
    for shape in [(140_001,), (40, 3500)] + [(3, 4_000_001)] * (not gpu.is_emulated):
        keys = rng().integers(0, 250, shape).astype(dtype)
        x, values = gpu.put(keys), gpu.put(np.indices(shape, "i4")[-1])
        sw.sort_by_key(x, values, axis=-1, out=(x, values))
        assert_same(gpu.get(values), np.argsort(keys, kind="stable").astype("i4"))


def test_short_lines_are_merged_from_runs(gpu):
    for shape in [(2, 2401), (3, 7300), (2, 19_300)]:
        keys = keys_of("zipf", shape[0] * shape[1], "u4").reshape(shape)
        assert_same(gpu.get(sw.argsort(gpu.put(keys), axis=1)), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("shape", [(7, 5, 3), (50, 30, 20)], ids=["in the cache", "copied"])
def test_values_follow_their_keys_along_any_axis_of_any_layout(backend, small_tiles, shape):
    if shape[0] == 7:
        not_emulated(backend)
    keys = rng().integers(0, 50, shape, "i4").transpose(2, 0, 1)
    values = rng().random(keys.shape, "f4")[:, ::-1]
    for axis in (1, 0, -1)[: 1 if backend.is_emulated else None]:
        order = np.argsort(keys, axis, kind="stable")
        results = sw.sort_by_key(backend.put(keys), backend.put(values), axis=axis)
        for result, column in zip(backend.get(results), (keys, values), strict=True):
            assert_same(result, np.take_along_axis(column, order, axis))


def test_a_result_has_the_inputs_order_of_axes():
    keys = rng().integers(0, 50, (40, 3), "i4").T
    assert sw.sort(keys, axis=0).strides == keys.strides
    assert_same(sw.sort(keys), np.sort(keys, axis=None))
    zeros = np.array([[0.0, -0.0], [0.0, -0.0]]).T
    assert np.signbit(sw.sort(zeros)).tolist() == [False, False, True, True]


def test_keys_and_values_along_an_axis_need_one_shape():
    keys = np.zeros((2, 3))
    with pytest.raises(ValueError, match=r"'keys' has the shape \(2, 3\).*'values' has \(3, 2\)"):
        sw.sort_by_key(keys, keys.T, axis=0)
    with pytest.raises(np.exceptions.AxisError):
        sw.sort_by_key(keys, keys, axis=2)
    with pytest.raises(ValueError, match=r"'out': expected shape \(2, 3\)"):
        sw.sort_by_key(keys, keys, axis=0, out=(np.zeros((2, 3)), np.zeros((3, 2))))
