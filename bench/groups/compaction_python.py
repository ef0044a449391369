"""select, reduce_by_key, gather and scatter from Python, on CuPy arrays."""

import numpy as np

import swath as sw
from groups.core_python import beside_cub, poisoned_like, random_rows
from harness import records
from harness.rows import Row, device_ms, expect, time_in_turn

PAIRS = 2**27
INDICES = 2**26


def odd(x):
    return x & 1


def same(a, b):
    return a.shape == b.shape and (a == b).all()


def beside_cupy(swath, peer):
    return time_in_turn(device_ms, swath, peer, rounds=5)


def select_exactly():
    x = random_rows(np.int32)
    expect(same(sw.select(x, odd), x[x & 1 == 1]))
    return beside_cupy(lambda: sw.select(x, odd), lambda: x[x & 1 == 1])


def select_into():
    x = random_rows(np.int32)
    out = poisoned_like(x)
    expect(same(out[: int(sw.select(x, odd, out=out))], x[x & 1 == 1]))
    return beside_cupy(lambda: sw.select(x, odd, out=out), lambda: x[x & 1 == 1])


def select_by_mask():
    x = random_rows(np.int32)
    mask = x & 1 == 1
    expect(same(sw.select(x, mask), x[mask]))
    return beside_cupy(lambda: sw.select(x, mask), lambda: x[mask])


def reduce_by_key():
    import cupy

    noise, values = random_rows(np.int32).reshape(2, PAIRS)
    keys = (noise & 3 == 0).cumsum(dtype=np.int32)
    out = poisoned_like(keys), poisoned_like(values)

    def call():
        return sw.reduce_by_key(keys, values, records.add, dtype=np.int32, out=out)

    count = int(call())
    is_last = cupy.append(keys[:-1] != keys[1:], True)
    expect(same(out[0][:count], keys[is_last]))
    expect(same(out[1][:count].cumsum(dtype=np.int32), values.cumsum(dtype=np.int32)[is_last]))
    return time_in_turn(device_ms, call)


def items_and_permutation():
    import cupy

    x = random_rows(np.int32)[:INDICES]
    return x, cupy.argsort(x).astype(np.int32)


def gather():
    x, indices = items_and_permutation()

    def swath():
        return sw.transform(lambda item: item, sw.take(x, indices))

    expect(same(swath(), x.take(indices)))
    return beside_cupy(swath, lambda: x.take(indices))


def scatter():
    x, indices = items_and_permutation()
    out = poisoned_like(x)

    def swath():
        sw.transform(lambda item: item, x, out=sw.take(out, indices, distinct=True))

    def peer():
        out[indices] = x

    swath()
    expect(same(out[indices], x))
    return beside_cupy(swath, peer)


ROWS = [
    Row("python.select.exact", select_exactly, needs=("cupy",)),
    Row("python.select.out", select_into, needs=("cupy",)),
    Row("python.select.mask", select_by_mask, needs=("cupy",)),
    beside_cub("reduce_by_key", reduce_by_key),
    Row("python.take", gather, needs=("cupy",)),
    Row("python.scatter", scatter, needs=("cupy",)),
]
