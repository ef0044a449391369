"""sw.generate, and the assignments to captured arrays that its outputs use."""

from collections import namedtuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import swath as sw

COUNT = 20011


@sw.struct
class Cursor:
    at: np.int32
    stride: np.int16


def counter(count, start=5, stride=3):
    return sw.generate(count, (start, stride), lambda s: s[0], lambda s, n: (s[0] + n * s[1], s[1]))


def writer(array):
    def write(at, item):
        array[at] = item

    return sw.generate(len(array), 0, None, sw.add, write)


def items(sequence):
    return sw.asarray(sequence, device="cpu").get()


def test_slices_move_the_position_and_compile_nothing(backend, small_tiles):
    made, expected = counter(COUNT), 5 + 3 * np.arange(COUNT)

    def sums(x):
        return backend.get(sw.scan(x, sw.add, device=backend.device))

    assert_array_equal(sums(made), expected.cumsum())
    loaded = sw.cache_info().loaded
    assert_array_equal(sums(made[100:-7:3][2:]), expected[100:-7:3][2:].cumsum())
    assert_array_equal(sums(sw.reverse(made)), expected[::-1].cumsum())
    assert_array_equal(sums(counter(2**62, 0, 1)[2**40 : 2**40 + 2]), [2**40, 2**41 + 1])
    assert sw.cache_info().loaded == loaded


def test_it_nests_and_broadcasts():
    grid = sw.map(sw.add, counter(3)[:, None], sw.take(counter(9, 0, 100), [8, 0]))
    assert_array_equal(items(grid), [[805, 5], [808, 8], [811, 11]])


@pytest.mark.parametrize(
    ("state", "read", "advance", "expected"),
    [
        (0.5, lambda s: s, lambda s, n: s + n / 4, [0.5, 0.75, 1]),
        (np.uint8(255), lambda s: s, lambda s, n: s + n, [255, 0, 1]),
        (2**63, lambda s: s, lambda s, n: s + n, [2**63, 2**63 + 1, 2**63 + 2]),
        (Cursor(4, -2), lambda s: s.at, lambda s, n: (s.at + n * s.stride, s.stride), [4, 2, 0]),
        ((1, (2, 0.5)), lambda s: s[0] * s[1][1], lambda s, n: (s[0] + n, s[1]), [0.5, 1, 1.5]),
        (namedtuple("At", "at")(7), lambda s: s.at, lambda s, n: (s.at - n,), [7, 6, 5]),
        (np.array((1, 9), "u1,>i4")[()], lambda s: s[1], lambda s, n: (0, s[1] + n), [9, 10, 11]),
    ],
)
def test_any_value_is_a_state_and_keeps_its_type(state, read, advance, expected):
    assert items(sw.generate(3, state, read, advance)).tolist() == expected


def test_the_state_is_copied():
    state = np.array(4)
    made = sw.generate(2, state, lambda s: s, sw.add)
    state += 1
    assert items(made).tolist() == [4, 5]


def test_a_scan_writes_to_it(backend, small_tiles):
    array = backend.put(np.zeros(COUNT, np.int64))
    sw.scan(counter(COUNT), sw.add, out=sw.reverse(writer(array)), device=backend.device)
    assert_array_equal(backend.get(array)[::-1], (5 + 3 * np.arange(COUNT)).cumsum())


def test_a_select_writes_each_kept_item_once(backend, small_tiles):
    x = np.random.default_rng(0).integers(1, 100, COUNT)
    sums = backend.put(np.zeros(COUNT, np.int64))
    out = sw.generate(COUNT, 0, None, sw.add, lambda at, item: sw.atomic_add(sums, at, item))
    kept = backend.get(sw.select(backend.put(x), lambda v: v % 3 == 0, out=out))
    assert_array_equal(backend.get(sums), np.pad(x[x % 3 == 0], (0, COUNT - kept)))


def test_it_serves_as_keys_init_and_zipped_outputs():
    keys = sw.generate(7, 0, lambda s: s // 3, sw.add)
    firsts, sums, total = np.zeros(3, np.int8), np.zeros(3), np.zeros(1, np.int32)
    sw.reduce_by_key(keys, counter(7), sw.add, out=(writer(firsts), writer(sums)), device="cpu")
    assert (firsts.tolist(), sums.tolist()) == ([0, 1, 2], [24, 51, 23])
    sw.reduce(counter(3), sw.add, counter(1, 100), out=writer(total), device="cpu")
    assert total[0] == 124
    sw.transform(lambda v: (v, v / 2), np.arange(3), out=sw.zip(writer(firsts)[::-1], sums))
    assert (firsts.tolist(), sums.tolist()) == ([2, 1, 0], [0, 0.5, 1])


def test_it_serves_as_items_offsets_and_output_of_segments(backend, small_tiles):
    sums = backend.put(np.zeros(COUNT // 7, np.int64))
    offsets = counter(len(sums) + 1, 0, 7)
    sw.segmented_reduce(counter(COUNT), offsets, sw.add, out=writer(sums), device=backend.device)
    expected = (5 + 3 * np.arange(7 * len(sums))).reshape(-1, 7).sum(axis=1)
    assert_array_equal(backend.get(sums), expected)


def test_it_serves_the_other_segmented_algorithms():
    x, offsets, cpu = counter(6, 1, 1), counter(3, 0, 3), {"device": "cpu"}
    scanned, best = np.zeros(6, int), np.zeros(2, int)
    sw.segmented_scan(x, (offsets[:-1], offsets[1:]), sw.add, out=writer(scanned), **cpu)
    assert scanned.tolist() == [1, 3, 6, 4, 9, 15]
    sw.segmented_argmax(x, offsets, out=writer(best), **cpu)
    assert best.tolist() == [2, 2]
    assert sw.segment_ids(offsets, **cpu).tolist() == [0, 0, 0, 1, 1, 1]
    kept, bounds = sw.segmented_select(x, offsets, lambda v: v % 2, **cpu)
    assert (kept.tolist(), bounds.tolist()) == ([1, 3, 5], [0, 2, 3])


def test_an_input_that_the_write_changes_is_copied_first():
    x = np.arange(COUNT)
    sw.transform(lambda v: v, x, out=sw.reverse(writer(x)))
    assert_array_equal(x, np.arange(COUNT)[::-1])


def test_an_assignment_leaves_gaps_and_reports_a_bad_index(backend):
    whole = np.full((2, 3), 9, np.dtype([("a", "u1"), ("gap", "u1"), ("b", ">f2")]))
    expected = whole.copy()
    whole, fields = backend.put_views(whole, whole[["a", "b"]])

    def write(at, item):
        if item < 0:
            return
        fields[-1, at] = (item, item / 2)

    sw.transform(lambda v: v, backend.put([1, -1, 3]), out=sw.generate(3, 0, None, sw.add, write))
    expected[1, ::2] = [(1, 9, 0.5), (3, 9, 1.5)]
    assert_array_equal(backend.get(whole), expected)
    with pytest.raises(sw.BoundsError):
        out = sw.generate(2, 3, None, sw.add, write)
        sw.transform(lambda v: v, backend.put([1, 2]), out=out)
        sw.synchronize()
    assert_array_equal(backend.get(whole), expected)


def test_c_operators_set_one_array_and_add_to_another():
    small, total = np.zeros(3, np.uint8), np.zeros(1, np.int64)
    source = "void write(long at, long x, A a, B b) { sw_set(a, at, x); sw_atomic_add(b, 0, x); }"

    def run(*captures, updates):
        out = sw.generate(3, 0, None, sw.add, sw.c_op(source, *captures, updates=updates))
        sw.transform(lambda v: v, np.array([4, 5, 6]), out=out)

    run(small, total, updates=(small, total))
    assert (small.tolist(), total[0]) == ([4, 5, 6], 15)
    with pytest.raises(TypeError, match="atomic_add needs"):
        run(total, small, updates=(small, total))
    with pytest.raises(TypeError, match="calls sw_set"):
        run(small, total, updates=())


X, TALLY = np.arange(3), np.zeros(1, int)


def tallied(state, n):
    return state + n + sw.atomic_add(TALLY, 0, 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: counter(-1), ValueError, "count"),
        (lambda: sw.generate(3, 0, None, sw.add), TypeError, "'read', 'write' or both"),
        (lambda: sw.generate(3, (X, 0), abs, sw.add), TypeError, "capture arrays"),
        (lambda: sw.generate(3, 0, abs, lambda s: s), TypeError, "argument"),
        (lambda: items(sw.generate(3, 0, abs, lambda s, n: n / 2)), TypeError, "advance returns"),
        (lambda: sw.scan(sw.generate(3, 0, abs, tallied), sw.add, out=X), TypeError, "than once"),
        (lambda: sw.reduce(writer(X), sw.add), TypeError, "only be an output"),
        (lambda: sw.scan(X, sw.add, out=counter(3)), TypeError, "only be an input"),
        (lambda: sw.scan(X, sw.add, out=writer(np.broadcast_to(0, 3))), ValueError, "read-only"),
        (lambda: sw.scan(X, sw.add, out=writer([0, 0, 0])), sw.CompileError, "changing"),
        (lambda: sw.scan(X, sw.add, out=writer(np.eye(3))), TypeError, "1 indices for 2"),
        (lambda: sw.transform(writer(X.copy()).writer, X, X), sw.CompileError, "write may be void"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
