"""unique and group_by."""

import numpy as np
import pytest

import swath as sw
from orders import assert_same_bits, keys_of, not_emulated
from samples import Pixel, assert_same, compose, random_affine, rng, scan_affine

ALL_EXTRAS = {"return_index": True, "return_inverse": True, "return_counts": True}


def repeated_keys(dtype, count):
    keys = rng().integers(-40, 40, count)
    if dtype == "pixel":
        return (np.resize(keys, (count, 3)) % 3).astype("i4").view(Pixel.dtype).ravel()
    keys = keys.astype(dtype)
    if keys.dtype.kind in "fcM":
        keys[3::11] = "NaT" if keys.dtype.kind == "M" else np.nan
    return keys


@pytest.mark.parametrize("dtype", ["f8", "i1", "c8", "M8[D]", "S3", "pixel"])
def test_unique_is_numpys(backend, small_tiles, dtype):
    if dtype != "f8":
        not_emulated(backend)
    for count in (0, 1, 5000):
        keys = repeated_keys(dtype, count)
        assert_same(backend.get(sw.unique(backend.put(keys))), np.unique(keys))
        found = backend.get(sw.unique(backend.put(keys), **ALL_EXTRAS))
        for actual, expected in zip(found, np.unique(keys, **ALL_EXTRAS), strict=True):
            assert_same(actual, expected)


@pytest.mark.parametrize("extra", ALL_EXTRAS)
def test_unique_with_one_extra(backend, extra):
    not_emulated(backend)
    keys = repeated_keys("i4", 600_000).reshape(200, -1)
    expected = np.unique(keys, **{extra: True})
    flags = dict.fromkeys(ALL_EXTRAS, np.False_) | {extra: np.True_}
    found = backend.get(sw.unique(backend.put(keys), **flags))
    outs = tuple(backend.put(np.zeros_like(each)) for each in expected)
    assert backend.get(sw.unique(backend.put(keys), out=outs, **{extra: True})) == 80
    for k in range(2):
        assert_same(found[k], expected[k])
        assert_same(backend.get(outs[k]), expected[k])


@pytest.mark.parametrize("extra", [None, *ALL_EXTRAS])
def test_unique_of_a_broadcast_array(backend, extra):
    not_emulated(backend)
    keys = np.broadcast_to(repeated_keys("f8", 600).reshape(20, 1, 30), (2, 20, 7, 30))
    flags = {extra: True} if extra else {}
    found, expected = backend.get(sw.unique(backend.put(keys), **flags)), np.unique(keys, **flags)
    for pair in zip(found, expected, strict=True) if extra else [(found, expected)]:
        assert_same(*pair)


def test_unique_keeps_the_first_of_records_that_tie_in_nans_and_zeros(backend):
    not_emulated(backend)
    records = np.array([(np.nan, 1), (0.0, 2), (np.nan, 1), (-0.0, 2)], "f4,i4")
    assert_same_bits(backend.get(sw.unique(backend.put(records))), records[[1, 0]])


def test_group_by_folds_each_group_in_order(backend, small_tiles):
    keys, maps = repeated_keys("f8", 3000), random_affine(3000)
    groups, folded = backend.get(sw.group_by(backend.put(keys), backend.put(maps), compose))
    distinct, numbers = np.unique(keys, return_inverse=True)
    assert_same(groups, distinct)
    assert folded.tolist() == [
        scan_affine(maps[numbers == k])[-1].item() for k in range(len(distinct))
    ]


def test_group_by_keeps_the_order_among_complex_nans(backend):
    not_emulated(backend)
    keys = np.array([complex(np.nan, 2), 5, complex(np.nan, 1), complex(0, np.nan)], "c8")
    values = backend.put(np.array([1, 2, 3, 4]))
    groups, lasts = backend.get(sw.group_by(backend.put(keys), values, lambda a, b: b))
    assert_same_bits(groups, keys[[1, 0]])
    assert lasts.tolist() == [2, 4]


def test_group_by_widens_sums_and_takes_any_key(backend):
    not_emulated(backend)
    names, bytes_ = repeated_keys("U9", 100_000), keys_of("uniform", 100_000, "u1")
    groups, sums = backend.get(sw.group_by(backend.put(names), backend.put(bytes_), sw.add))
    distinct, numbers = np.unique(names, return_inverse=True)
    assert_same(groups, distinct)
    assert_same(sums, np.bincount(numbers, bytes_).astype("u8"))
