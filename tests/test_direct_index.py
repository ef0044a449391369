"""unique and sort of items of one or two bytes, which are read off a table of their values."""

import ml_dtypes
import numpy as np
import pytest

import swath as sw
from orders import assert_same_bits, keys_of, not_emulated
from outputs import Guarded
from samples import assert_same, rng

# A GPU's block takes 2^14 items at once, and the emulator runs two blocks.
COUNTS = (0, 1, 700, 2**14, 2**14 + 1, 140_001)


def views_of(x):
    """Transposed, broadcast, reversed and sliced views, the last with long lines and short."""
    grid = x[:60_000].reshape(40, 1500)
    repeated = np.broadcast_to(x[:50, None], (50, 900))
    return [grid.T, repeated, x[::-1], grid[::2, 3:].T, grid[:, 2:9]]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
def test_distinct_integers(backend, dtype):
    for count in COUNTS:
        for distribution in ("uniform", "few values"):
            x = keys_of(distribution, count, dtype)
            assert_same(backend.get(sw.unique(backend.put(x))), np.unique(x))


def test_any_byte_but_zero_is_true(backend):
    flags = backend.put(np.array([7, 0, 1, 255], "u1").view(bool))
    items, counts = backend.get(sw.unique(flags, return_counts=True))
    assert (items.view("u1").tolist(), counts.tolist()) == ([0, 1], [1, 3])


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_the_first_zero_and_the_first_nan_stand_for_the_others(backend, dtype):
    for seed, count in enumerate([300, 300, 2**16, 2**16, 2**18]):
        bits = rng(seed).integers(0, 2**16, count, "u2")
        bits[rng(seed).integers(0, count, 30)] = np.resize([0, 0x8000, 0xFFFF], 30)
        for x in (bits.view(dtype), bits.view(dtype).reshape(4, -1).T):
            with np.errstate(invalid="ignore"):
                firsts = np.unique(x.astype("f4"), return_index=True)[1]
            out = backend.put(np.zeros(len(firsts), dtype))
            assert backend.get(sw.unique(backend.put(x), out=out)) == len(firsts)
            assert_same_bits(backend.get(out), x.ravel()[firsts])


def test_counts_of_bytes_in_any_layout(backend):
    for x in views_of(keys_of("normal", 140_001, "i1")):
        found = backend.get(sw.unique(backend.put(x), return_counts=True))
        for actual, expected in zip(found, np.unique(x, return_counts=True), strict=True):
            assert_same(actual, expected)


def test_rows_of_bytes_have_more_values_than_a_byte():
    x = keys_of("uniform", 2000, "u1").reshape(-1, 2)
    assert_same(sw.unique(sw.rows(x)), np.unique(x, axis=0))


def test_short_outputs_and_other_types(backend):
    x = keys_of("uniform", 20_000, "u1")
    items, counts = Guarded(backend, 9, "u1"), Guarded(backend, 5, "i8")
    out = items.array, counts.array
    assert backend.get(sw.unique(backend.put(x), return_counts=True, out=out)) == 256
    items.assert_filled_from(np.arange(256))
    counts.assert_filled_from(np.bincount(x))
    not_emulated(backend)
    wide = Guarded(backend, 300, "f4")
    sw.unique(backend.put(x), out=wide.array)
    wide.assert_filled_from(np.arange(256))
    with pytest.raises(TypeError, match="hold 20000"):
        sw.unique(backend.put(x), return_counts=True, out=(items.array, backend.put(x[:5].copy())))


@pytest.mark.parametrize(("dtype", "descending"), [("i1", False), ("i1", True), ("u1", True)])
def test_sorted_bytes(backend, dtype, descending):
    step = -1 if descending else 1
    for count in COUNTS:
        x = keys_of("normal", count, dtype)
        in_place = backend.put(x)
        sw.sort(in_place, descending=descending, out=in_place)
        assert_same(backend.get(in_place), np.sort(x)[::step])
    for view in views_of(x):
        found = sw.sort(backend.put(view), axis=None, descending=descending)
        assert_same(backend.get(found), np.sort(view, axis=None)[::step])
