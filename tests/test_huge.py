"""Counts past 2^31 and 2^32 on a real GPU, and the same calls elsewhere over a few small launches.

Each result follows from its index and is checked on the device. No input repeats at 2^32 items.
"""

import fcntl

import numpy as np
import pytest

import swath as sw
from orders import not_emulated
from outputs import host

ITEMS = ["small", 2**32 + 1000]
SEGMENTS = [*ITEMS, 2**31 + 1000]


@pytest.fixture
def size(request, backend):
    """A lock keeps other test processes from holding such arrays at the same time."""
    if request.param == "small":
        request.getfixturevalue("small_tiles")
        yield 2**17 + 1000
        return
    if not backend.is_gpu:
        pytest.skip("needs a real GPU")
    request.getfixturevalue("real_gpu")
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield request.param
        sw.synchronize()


def noise(i):
    return np.uint8(np.uint64(i) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(56))


def stored(backend, item, count):
    out = sw.empty(count, np.uint8, device=backend.device)
    return sw.transform(lambda i: np.uint8(item(i)), sw.arange(count), out=out)


def assert_items(x, item):
    """Counts the right items, so that the check fails if it skips any itself."""
    right = sw.count(sw.zip(x, sw.arange(len(x))), lambda p: p[0] == np.uint8(item(p[1])))
    assert host(right) == len(x)


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_transform(backend, size):
    inverted = sw.transform(lambda n: np.uint8(~n), stored(backend, noise, size))
    assert_items(inverted, lambda i: ~noise(i))
    last = [255 - (i * 0x9E3779B97F4A7C15 % 2**64 >> 56) for i in range(size - 2000, size)]
    assert host(inverted[-2000:]).tolist() == last


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_reduce(backend, size):
    x = stored(backend, lambda i: i % 251, size)
    cycles, rest = divmod(size, 251)
    assert host(sw.reduce(x, sw.add)) == cycles * sum(range(251)) + sum(range(rest))


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_scan(backend, size):
    x = stored(backend, lambda i: noise(i + 1) - noise(i), size)
    assert_items(sw.scan(x, sw.add, dtype=np.uint8), lambda i: noise(i + 1))


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_select(backend, size):
    """Only the first 500 items go, so the count and the places in the output are huge too."""
    x = stored(backend, lambda i: 0 if i < 500 else noise(i) | 1, size)
    kept = sw.select(x, lambda n: n != 0)
    assert len(kept) == size - 500
    assert_items(kept, lambda i: noise(i + 500) | 1)


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_unique_by_key(backend, size):
    """Runs of three straddle the launches."""
    keys, values = stored(backend, lambda i: i // 3, size), stored(backend, noise, size)
    keys, values = sw.unique_by_key(keys, values)
    assert len(keys) == len(values) == (size + 2) // 3
    assert_items(keys, lambda run: run)
    assert_items(values, lambda run: noise(3 * run))


def boundary(segment):
    """Lengths go 0, 1, 2, 3 and round again."""
    place = segment % 4
    return segment // 4 * 6 + place * (place - 1) // 2


def mapped_offsets(count):
    return sw.map(boundary, sw.arange(count))


@sw.struct
class Cursor:
    segment: np.int64
    offset: np.int64


def generated_offsets(count):
    def advance(cursor, n):
        skipped = boundary(cursor.segment + n) - boundary(cursor.segment)
        return Cursor(cursor.segment + n, cursor.offset + skipped)

    return sw.generate(count, Cursor(0, 0), lambda cursor: cursor.offset, advance)


@pytest.mark.parametrize("size", SEGMENTS, indirect=True)
@pytest.mark.parametrize("offsets", [mapped_offsets, generated_offsets])
def test_segmented_reduce(backend, size, offsets):
    x = sw.map(lambda i: np.uint8(noise(i + 1) - noise(i)), sw.arange(boundary(size)))
    out = stored(backend, lambda i: 99, size)
    sw.segmented_reduce(x, offsets(size + 1), sw.add, 7, dtype=np.uint8, out=out)
    assert_items(out, lambda i: 7 + noise(boundary(i + 1)) - noise(boundary(i)))


def count_right(x, is_right):
    return int(host(sw.count(sw.zip(x, sw.arange(len(x))), lambda p: is_right(p[0], p[1]))))


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_sort(backend, size):
    """Half of a permutation, so every key is there twice and the result is known."""
    keys = sw.empty(size, np.uint32, device=backend.device)
    sw.transform(lambda i: np.uint32(i // 2), sw.shuffled(size), out=keys)
    sw.sort(keys, out=keys)
    assert count_right(keys, lambda key, i: key == i // 2) == size


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_sort_of_bytes_with_values(backend, size):
    """Each key's values count up, as long as ties keep their order."""
    keys = stored(backend, lambda i: 3 - i % 4, size)
    values = stored(backend, lambda i: i // 4 % 251, size)
    sw.sort_by_key(keys, values, out=(keys, values))
    quarter = size // 4
    assert_items(keys, lambda i: i // quarter)
    assert_items(values, lambda i: i % quarter % 251)


@pytest.mark.parametrize("size", ITEMS, indirect=True)
@pytest.mark.parametrize("length", [3000, 2**32 + 400])
@pytest.mark.parametrize(
    "order",
    [{"key": lambda x: np.uint64(1) << np.uint64(20 * x)}, {"less": lambda a, b: a < b}],
    ids=["radix", "merge"],
)
def test_segmented_sort_of_bytes(backend, size, length, order):
    """Each of four keys makes up a quarter of every segment."""
    not_emulated(backend)
    x = stored(backend, lambda i: 3 - i % 4, size)
    offsets = backend.put(np.append(np.arange(0, size, length), size))
    sw.segmented_sort(x, offsets, out=x, **order)
    assert_items(x, lambda i: i % length // (min(length, size - i + i % length) // 4))


@pytest.mark.parametrize("size", ITEMS, indirect=True)
def test_top_k(backend, size):
    x = stored(backend, lambda i: 200 + (size - i) if size - i < 4 else noise(i) % 200, size)
    items, indices = map(host, sw.top_k(x, 3))
    assert (items.tolist(), indices.tolist()) == ([203, 202, 201], [size - 3, size - 2, size - 1])
    assert host(sw.quantile(x, [0, 1 - 1.5 / size], method="lower")).tolist() == [0, 201]


@pytest.mark.parametrize("size", ITEMS[1:], indirect=True)
def test_rows(backend, size):
    """As many rows of one element, and then a quarter as many of four."""
    x = stored(backend, lambda i: noise(i + 1) - noise(i), size)
    scanned = sw.segmented_scan(
        sw.rows(x.reshape(-1, 1)), backend.put([0, size]), sw.add, dtype=np.uint8
    )
    assert_items(scanned.reshape(-1), lambda i: noise(i + 1))
    mask = sw.map(lambda i: i >= 50, sw.arange(size // 4))
    kept = sw.select(sw.rows(scanned.reshape(-1, 4)), mask)
    assert kept.shape == (size // 4 - 50, 4)
    assert_items(kept.reshape(-1), lambda i: noise(i + 201))
