"""The sorts with less=, and merge."""

import numpy as np
import pytest

import swath as sw
from orders import assert_same_bits, keys_of, not_emulated, stable_order
from samples import Pixel, assert_same, random_bytes, rng

# Around the tiles of `small_tiles`, and the numbers of passes.
LENGTHS = [0, 1, 2, 49, 50, 51, 188, 189, 190, 757, 3024, 3025, 13000]


def greener(a, b):
    return a.g < b.g


def pixels(count, seed=0, shades=200):
    return rng(seed).integers(0, shades, (count, 3), "i4").view(Pixel.dtype).ravel()


def by_green(items, descending=False):
    return items[stable_order(items["g"], descending)]


@pytest.mark.parametrize("shades", [1, 5, 10**6])
def test_sort_is_stable(backend, small_tiles, shades):
    for count in LENGTHS:
        items = pixels(count, shades=shades)
        assert_same(backend.get(sw.sort(backend.put(items), less=greener)), by_green(items))


@pytest.mark.parametrize("descending", [False, True])
def test_full_size_tiles(backend, descending):
    if descending:
        not_emulated(backend)
    for count in [30011] if backend.is_emulated else [5000, 100_003, 3_000_000]:
        items = pixels(count, shades=10000)
        x = backend.put(items)
        sw.sort(x, less=greener, descending=descending, out=x)
        assert_same(backend.get(x), by_green(items, descending))


@pytest.mark.parametrize("rest", ["u1", "(3,)u2", "f4", "3f4", "15f4", "24f4", "255f4"])
def test_records_and_values_of_any_size(backend, small_tiles, rest):
    if rest not in ("u1", "24f4"):
        not_emulated(backend)
    items = random_bytes(2000, [("g", "i4"), ("rest", rest)])
    items["g"] %= 300
    order = stable_order(items["g"])
    assert_same_bits(backend.get(sw.sort(backend.put(items), less=greener)), items[order])
    if backend.is_emulated:
        return
    assert_same(backend.get(sw.argsort(backend.put(items), less=greener)), order)
    keys, values = backend.put(items["g"].copy()), backend.put(items)
    assert_same_bits(
        backend.get(sw.sort_by_key(keys, values, less=lambda a, b: a < b))[1], items[order]
    )
    halves = by_green(items[:700]), by_green(items[700:])
    assert_same_bits(backend.get(sw.merge(*map(backend.put, halves), key="g")), items[order])


def test_less_compares_the_keys(backend, small_tiles):
    not_emulated(backend)
    items = pixels(3000)
    result = sw.sort(backend.put(items), key="b", less=lambda a, b: a % 10 > b % 10)
    assert_same(backend.get(result), items[np.argsort(-(items["b"] % 10), kind="stable")])


def test_a_comparator_that_is_no_order_loses_nothing(backend, small_tiles):
    for scramble, limit in [(0, 1), (0, 0), (2654435761, 2**31), (40503, 2**28)]:

        def less(a, b):
            return np.uint32((a * 31 + b) * scramble) < limit  # noqa: B023

        for count in (100, 800, 13000):
            items = rng().permutation(count).astype("u4")
            result = backend.get(sw.sort(backend.put(items), less=less))
            assert_same(np.sort(result), np.arange(count, dtype="u4"))


def test_merge_puts_the_first_input_first(backend, small_tiles):
    for first, second in [(0, 0), (0, 400), (400, 0), (1, 1), (189, 189), (5, 4000), (3000, 2777)]:
        a, b = by_green(pixels(first, 1, 30)), by_green(pixels(second, 2, 30))
        result = sw.merge(backend.put(a), backend.put(b), key="g")
        assert_same(backend.get(result), by_green(np.concatenate([a, b])))


def test_merge_of_unsorted_inputs_loses_nothing(backend, small_tiles):
    a, b = pixels(3000, 1), pixels(2000, 2)
    result = backend.get(sw.merge(backend.put(a), backend.put(b), key="g"))
    assert_same(np.sort(result), np.sort(np.concatenate([a, b])))


@pytest.mark.parametrize("descending", [False, True])
def test_merge_promotes_and_keeps_nan_last(backend, descending):
    not_emulated(backend)
    a, b = keys_of("uniform", 300_000, "f4"), keys_of("uniform", 200_001, "i2")
    a[np.isnan(a)] = np.nan
    a, b = a[stable_order(a, descending)], b[stable_order(b, descending)]
    both = np.concatenate([a, b])
    result = sw.merge(backend.put(a), backend.put(b), descending=descending)
    assert_same_bits(backend.get(result), both[stable_order(both, descending)])


def test_a_failed_compile_spoils_nothing(backend, small_tiles, capfd):
    items = pixels(3)
    with pytest.raises(sw.CompileError, match="nonsense"):
        sw.sort(backend.put(items), less=sw.c_op("bool less(T a, T b) { return nonsense; }"))
    assert_same(backend.get(sw.sort(backend.put(items), less=greener)), by_green(items))
    assert capfd.readouterr() == ("", "")
