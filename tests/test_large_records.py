"""Records that are too large for a GPU's tiles, whose plain parts are copied in words."""

import numpy as np
import pytest

import swath as sw
from orders import assert_same_bits, not_emulated
from samples import random_bytes, rng

LAYOUTS = {
    "bytes": [("key", "i4"), ("rest", "u1", 996)],
    "padded": np.dtype([("key", "i2"), ("rest", "f8", 40), ("tail", "u1", 3)], align=True),
    "packed": [("tag", "u1"), ("key", "i4"), ("rest", "f4", 70)],
    "swapped": [("key", ">i4"), ("rest", "u2", 100), ("more", ">u2", 100)],
    "many fields": [("key", "i4"), *((f"f{i}", "u4") for i in range(200))],
    "4 KiB": [("key", "i8"), ("rest", "u8", 515)],
}


def larger(a, b):
    return b if b.key > a.key else a


def marked(item):
    item = item.copy()
    item.key = -item.key
    return item


@pytest.mark.parametrize("skew", [0, 1])
@pytest.mark.parametrize("name", LAYOUTS)
def test_large_records_keep_every_byte(backend, name, skew):
    if (name, skew) != ("padded", 0):
        not_emulated(backend)
    dtype, count = np.dtype(LAYOUTS[name]), 300
    records = random_bytes(count * dtype.itemsize + skew, "u1")[skew:].view(dtype)
    records["key"] = rng().permutation(count)
    x, out = backend.put(records), backend.put(records)
    best = np.argsort(records["key"])[np.maximum.accumulate(records["key"])]

    sw.scan(x, larger, out=out)
    assert_same_bits(backend.get(out), records[best])
    sw.select(x, lambda item: item.key % 3 == 0, out=out)
    assert_same_bits(backend.get(out)[: count // 3], records[records["key"] % 3 == 0])
    if backend.is_gpu and not backend.is_emulated:
        kept, others = backend.get(sw.partition(x, lambda item: item.key % 3 == 0))
        assert_same_bits(kept, records[records["key"] % 3 == 0])
        assert_same_bits(others, records[records["key"] % 3 != 0])
        _, firsts = sw.unique_by_key(backend.put(np.arange(count) // 2), x)
        assert_same_bits(backend.get(firsts), records[::2])
    sw.transform(marked, x, out=x)
    records = records.copy()
    records["key"] *= -1
    assert_same_bits(backend.get(x), records)
