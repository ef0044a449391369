"""Lazy sequences as inputs and as outputs, one kind at a time."""

import numpy as np
import pytest

import swath as sw
from outputs import Guarded, assert_results, host, skip_emulator
from samples import Affine, assert_same, compose, edge_lengths, random_affine, rng, scan_affine

X = np.array([10, 20, 30, 40, 50])


def computed(lazy, device="cpu"):
    return host(sw.asarray(lazy, device=device))


def same(item):
    return item


@pytest.mark.parametrize(
    ("bounds", "dtype"),
    [
        ((7,), None),
        ((0,), None),
        ((5, 2), None),
        ((-3, 20, 4), None),
        ((20, -3, -7), None),
        ((2**40, 2**40 + 3), None),
        ((250, 256), np.uint8),
        ((9, 0, -2), np.uint32),
        ((2**63, 2**63 + 3), np.uint64),
        ((0, 2, 0.25), None),
        ((5,), np.float32),
    ],
)
def test_arange_is_numpys(bounds, dtype):
    lazy, expected = sw.arange(*bounds, dtype=dtype), np.arange(*bounds, dtype=dtype)
    assert (len(lazy), lazy.shape, lazy.dtype) == (len(expected), expected.shape, expected.dtype)
    assert_same(computed(lazy), expected)


def test_a_counter_goes_beyond_32_bits(backend):
    skip_emulator(backend)
    total = sw.reduce(sw.arange(2**32 + 5, dtype=np.uint64), sw.add, device=backend.device)
    assert host(total) == 9223372056182128650


def test_repeat(backend):
    assert_same(computed(sw.repeat(np.int16(7), 5)), np.full(5, 7, np.int16))
    scanned = sw.scan(sw.repeat(Affine(3, 1), 4), compose, device=backend.device)
    assert host(scanned).tolist() == [(3, 1), (9, 4), (27, 13), (81, 40)]


def test_shuffled_is_one_permutation_on_every_device(backend):
    for count in (0, 1, 2, 3, 4, 5, 63, 64, 65, 1000, 4097):
        order = computed(sw.shuffled(count, seed=count), backend.device)
        assert_same(np.sort(order), np.arange(count))
        assert_same(order, computed(sw.shuffled(count, seed=count)))


def test_shuffled_mixes_well():
    first, second = (computed(sw.shuffled(10000, seed)) for seed in (0, 1))
    for a, b in [(first, np.arange(10000)), (first, second), (first[1:], first[:-1])]:
        assert abs(np.corrcoef(a, b)[0, 1]) < 0.05
    leaders = [sw.shuffled(5, seed)[0] for seed in range(500)]
    assert np.bincount(leaders, minlength=5).min() > 60


def test_a_huge_sequence_takes_no_memory():
    squares = sw.map(lambda i: i * i, sw.reverse(sw.arange(2**50)))
    assert len(squares) == 2**50
    assert computed(squares[-3:]).tolist() == [4, 1, 0]
    assert 0 <= sw.shuffled(2**50)[2**49] < 2**50


SLICED = {
    "arange": lambda: sw.arange(3, 50, 4),
    "repeat": lambda: sw.repeat(2.5, 12),
    "shuffled": lambda: sw.shuffled(12),
    "map": lambda: sw.map(lambda a, b: a * b, np.arange(12), np.array([3])),
    "zip": lambda: sw.zip(a=np.arange(12), b=sw.arange(24, 0, -2)),
    "take": lambda: sw.take(X, np.arange(12) % 5),
    "reverse": lambda: sw.reverse(sw.shuffled(12)),
}


@pytest.mark.parametrize("kind", SLICED)
def test_slices_and_items(kind):
    lazy = SLICED[kind]()
    whole = computed(lazy)
    for part in np.s_[:, 3:, :-2, 1:11:3, ::-1, 9:2:-2, 5:5, 40:, -40:3]:
        assert len(lazy[part]) == len(whole[part])
        assert_same(computed(lazy[part]), whole[part])
    assert_same(computed(lazy[::-1][2:][::3]), whole[::-1][2:][::3])
    assert [host(lazy[i]).tolist() for i in (3, -1)] == whole[[3, -1]].tolist()
    with pytest.raises(IndexError):
        lazy[12]


def test_map_and_zip_broadcast(backend):
    rows, columns = np.arange(3).reshape(3, 1), np.arange(4, dtype=np.int16)
    pairs = sw.zip(row=backend.put(rows), column=backend.put(columns))
    lazy = sw.map(lambda p, k, i: p.row * k + p.column * i, pairs, 100, sw.arange(4))
    assert pairs.shape == lazy.shape == (3, 4)
    assert [pairs.dtype[name] for name in ("row", "column")] == [np.int64, np.int16]
    assert_same(computed(lazy, backend.device), rows * 100 + columns * np.arange(4))


def test_reverse_flips_every_axis():
    grid = np.arange(24).reshape(2, 3, 4)[:, :, ::2]
    assert_same(computed(sw.reverse(grid)), np.flip(grid))
    lazy = sw.map(lambda a, b: a * b, grid, sw.arange(1, 3))
    assert_same(computed(sw.reverse(lazy)), np.flip(grid * [1, 2]))


def test_take_is_flat_and_has_the_shape_of_its_indices():
    grid, indices = np.arange(12).reshape(3, 4).T, np.array([[0, -1, 5], [-12, 11, 5]], np.int8)
    assert_same(computed(sw.take(grid, indices)), np.take(grid, indices))


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: sw.arange(0, 5, 0), (ValueError, ZeroDivisionError)),
        (lambda: sw.repeat(1, -1), ValueError),
        (lambda: sw.shuffled(-1), ValueError),
        (lambda: sw.zip(), (TypeError, ValueError)),
        (lambda: sw.zip(X, X[:3]), ValueError),
        (lambda: sw.map(sw.add, X, X[:3]), ValueError),
        (lambda: sw.take(X, X / 2), TypeError),
        (lambda: sw.discard(), (TypeError, ValueError)),
        (lambda: sw.map_output(same, X.copy()), (TypeError, ValueError)),
    ],
)
def test_bad_inputs_are_refused(make, error):
    with pytest.raises(error):
        sw.reduce(make(), sw.add, device="cpu")


@pytest.mark.parametrize(
    "make",
    [
        lambda out: sw.arange(5),
        lambda out: sw.repeat(0, 5),
        lambda out: sw.map(same, out),
        lambda out: sw.reverse(sw.shuffled(5)),
        lambda out: sw.take(sw.arange(9), out),
        lambda out: sw.take(np.broadcast_to(out, 5), sw.arange(5)),
    ],
)
def test_what_cannot_be_written_is_no_output(make):
    out = np.zeros(5, int)
    with pytest.raises((TypeError, ValueError), match="out"):
        sw.transform(same, X, out=make(out))
    assert not out.any()


def test_devices_do_not_mix(gpu):
    with pytest.raises((TypeError, ValueError), match=r"(?i)cpu|host"):
        sw.reduce(sw.zip(X, gpu.put(X)), sw.add)


def test_operators_keep_their_state_inside_iterators(backend):
    def total():
        return host(sw.reduce(lazy, sw.add, device=backend.device))

    table = backend.put(np.array([10, 20]))
    lazy = sw.reverse(sw.map(lambda x: table[x % len(table)], sw.arange(4)))
    assert total() == 60
    table = backend.put(np.array([7, 8, 9]))
    compiles = sw.cache_info().compiles
    assert total() == 31
    assert sw.cache_info().compiles == compiles


def test_one_function_with_two_states():
    def times(k):
        return lambda x: x * k

    out = np.zeros(5, int)
    sw.transform(times(2), sw.map(times(3), sw.map(times(5), X)), out=sw.map_output(times(7), out))
    assert_same(out, X * 210)


def test_new_bounds_values_and_seeds_compile_nothing():
    def total(n):
        parts = sw.arange(n, 3 * n, 2), sw.repeat(n, n), sw.shuffled(n, seed=n)
        return host(sw.reduce(sw.map(lambda a, b, c: a + b + c, *parts), sw.add, device="cpu"))

    total(10)
    compiles = sw.cache_info().compiles
    assert total(1001) == sum(range(1001, 3003, 2)) + 1001**2 + sum(range(1001))
    assert sw.cache_info().compiles == compiles


def test_a_zip_converts_to_the_accumulator_by_value(backend):
    @sw.struct
    class Best:
        value: np.float32
        index: np.int32

    def smaller(a, b):
        return b if b[0] < a[0] else a

    pairs = sw.zip(backend.put(np.array([3, 1, 2, 1], np.float32)), sw.arange(4))
    out = backend.put(np.zeros(1, Best.dtype))
    with pytest.raises(TypeError, match="int64"):
        sw.reduce(pairs, smaller, Best(np.inf, -1), out=out)
    sw.reduce(pairs, smaller, Best(np.inf, -1), dtype=Best, out=out)
    assert host(out).tolist() == [(1.0, 1)]


def test_names_in_another_order_are_refused():
    with pytest.raises(TypeError, match="map"):
        sw.reduce(sw.zip(shift=X, scale=X), compose, Affine(1, 0))


def test_no_operator_sees_an_item_past_the_end(backend):
    weights = backend.put(np.arange(1001)[::-1].copy())

    def lighter(i, j):
        return i if weights[i] < weights[j] else j

    # A bad index would raise, in the map or in the fold.
    indices = sw.map(lambda i: 1000 - weights[i], sw.arange(1001))
    assert host(sw.reduce(indices, lighter, device=backend.device)) == 1000
    assert_same(host(sw.scan(indices, lighter, device=backend.device)), np.arange(1001))


@pytest.mark.usefixtures("small_tiles")
def test_a_scan_of_columns_at_every_edge(backend):
    for length in edge_lengths(128, 9000):
        maps = random_affine(length, length)
        scale, shift = backend.put(maps["scale"].copy()), backend.put(maps["shift"][::-1].copy())
        columns = sw.zip(scale=sw.streaming(scale), shift=sw.reverse(shift))
        expected = scan_affine(maps)
        assert_results(sw.scan(columns, compose), expected["scale"], expected["shift"])


@pytest.mark.parametrize("bad", [5, -6, 2**32, -(2**63), 2**63 - 1])
def test_a_bad_index_in_a_gather_is_reported(backend, bad):
    x = backend.put(X)
    with pytest.raises(sw.BoundsError):
        sw.reduce(sw.take(x, backend.put(np.array([0, bad, 1]))), sw.add)
    assert host(sw.reduce(sw.take(x, backend.put(np.array([0, -5, -1]))), sw.add)) == 70


@pytest.mark.parametrize(
    "make",
    [
        lambda: sw.take(X, np.array([2**64 - 1], np.uint64)),
        lambda: sw.take(X[:0], np.array([0])),
        lambda: sw.take(sw.arange(5), np.array([5])),
        lambda: sw.take(X, sw.take(np.arange(3), sw.arange(4))),
    ],
)
def test_a_bad_index_is_found_at_any_depth(make):
    with pytest.raises(sw.BoundsError):
        sw.reduce(make(), sw.add)


def test_a_bad_index_in_a_scatter_writes_nothing(backend):
    out = Guarded(backend, 4, np.int64)
    indices = backend.put(np.array([-1, 4, 0, -5, 2**40]))
    with pytest.raises(sw.BoundsError):
        sw.transform(same, backend.put(X), out=sw.take(out.array, indices))
        sw.synchronize()
    out.expected[[-1, 0]] = 10, 30
    out.check()


def test_outputs_nest(backend):
    x, order = rng().integers(0, 100, 3000), rng().permutation(3000)
    low, high = Guarded(backend, 3000, np.uint8), Guarded(backend, 3000, np.float32, step=-2)
    columns = sw.zip(sw.reverse(low.array), sw.discard(), high.array)
    split = sw.map_output(lambda v: (v & 255, v, v >> 8), columns)
    sw.scan(backend.put(x), sw.add, out=sw.take(split, backend.put(order)))
    low.expected[::-1][order], high.expected[order] = x.cumsum() & 255, x.cumsum() >> 8
    low.check()
    high.check()


def test_a_float_does_not_narrow_into_a_column():
    whole = np.zeros(5, int)
    with pytest.raises(TypeError):
        sw.transform(lambda x: (x, x / 4), X, out=sw.zip(np.zeros(5), whole))
    assert not whole.any()


def test_a_discarded_column_is_not_read(backend):
    x = backend.put(X)
    pairs = sw.zip(x, sw.take(x, sw.arange(100, 105)))
    out = Guarded(backend, 5, np.int64)
    count = sw.select(pairs, backend.put(X > 20), out=sw.zip(out.array, sw.discard()))
    sw.synchronize()
    assert host(count) == 3
    out.assert_filled_from(X[2:])


def test_nothing_is_computed_for_a_discard(backend):
    skip_emulator(backend)
    calls, x = backend.put(np.zeros(1, np.int64)), backend.put(X)

    def counted(item):
        return item + sw.atomic_add(calls, 0, 1)

    values = sw.map(counted, x)
    assert host(sw.select(values, x, out=sw.discard())) == 5
    assert host(sw.select(x, x, out=sw.map_output(counted, sw.discard()))) == 5
    assert host(sw.unique_by_key(x, values, out=(sw.discard(), sw.discard()))) == 5
    assert host(sw.reduce_by_key(x, values, sw.add, out=(sw.discard(), sw.discard()))) == 5
    assert host(calls).tolist() == [0]


def test_c_source_updates_a_capture(backend):
    tally = backend.put(np.zeros(3, np.int32))
    source = "bool first(int64_t x, Tally t) { return sw_atomic_add(t, x % 3, 1) == 0; }"
    first = sw.c_op(source, tally, updates=[tally])
    assert host(sw.count(sw.arange(1000), first, device=backend.device)) == 3
    assert host(tally).tolist() == [334, 333, 333]


OVERLAPS = {
    "reversed input": (lambda x, p: (sw.reverse(x), x), lambda x, p: x[::-1]),
    "reversed output": (lambda x, p: (x, sw.reverse(x)), lambda x, p: x[::-1]),
    "gather": (lambda x, p: (sw.take(x, p), x), lambda x, p: x[p]),
    "scatter": (lambda x, p: (x, sw.take(x, p)), lambda x, p: x[np.argsort(p)]),
    "own indices": (lambda x, p: (p, sw.take(x, x)), lambda x, p: p[np.argsort(x)]),
    "capture": (lambda x, p: (sw.map(lambda i: x[i], p), x), lambda x, p: x[p]),
}


@pytest.mark.parametrize("case", OVERLAPS)
def test_an_overlap_inside_an_iterator_acts_as_a_copy(backend, case):
    skip_emulator(backend)
    arguments, expected = OVERLAPS[case]
    items, order = rng(1).permutation(500_000), rng(2).permutation(500_000)
    x = backend.put(items)
    source, out = arguments(x, backend.put(order))
    sw.transform(same, source, out=out)
    assert_same(host(x), expected(items, order))


def test_columns_can_swap_in_place():
    a, b = np.arange(100_000), -np.arange(100_000)
    sw.transform(same, sw.zip(a, b), out=sw.zip(b, a))
    assert_results((a, b), -np.arange(100_000), np.arange(100_000))
