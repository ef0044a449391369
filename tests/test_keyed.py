"""unique_by_key, run_lengths, run_ids, reduce_by_key and scan_by_key."""

import numpy as np
import pytest

import swath as sw
from outputs import Guarded, assert_results, host, skip_emulator
from runs import heads_of, lasts_of, lengths_of, scan_runs
from samples import Affine, assert_same, compose, compose_arrays, random_affine, random_bytes, rng
from sizes import EMULATED_RECORDS, LENGTHS, RECORDS, many


def random_keys(length, mean_run=4):
    """Few different keys, so that one comes back after its run has ended."""
    return (np.cumsum(rng(length).random(length) < 1 / mean_run) % 3).astype(np.int32)


def keys_at_every_edge():
    for length in LENGTHS:
        yield random_keys(length)
    for mean_run in (1, 100, 3000, np.inf):
        yield random_keys(17000, mean_run)
    for run in (64, 128, 192, 8192):
        for shift in (-1, 0, 1):
            yield (np.arange(shift, 17000, dtype=np.int32) // run)


def test_a_small_example(backend):
    skip_emulator(backend)
    keys, values = backend.put(np.array([0, 2, 2, 9, 5, 5, 5, 2])), backend.put(np.arange(1, 9))
    firsts = np.array([0, 2, 9, 5, 2])
    assert_same(host(sw.unique_by_key(keys)), firsts)
    assert_results(sw.unique_by_key(keys, values), firsts, [1, 2, 4, 5, 8])
    assert_results(sw.run_lengths(keys), firsts, [1, 2, 1, 3, 1])
    assert_same(host(sw.run_ids(keys)), [0, 1, 1, 2, 3, 3, 3, 4])
    assert_results(sw.reduce_by_key(keys, values, sw.add), firsts, [1, 5, 4, 18, 8])
    assert_same(host(sw.scan_by_key(keys, values, sw.add)), [1, 2, 5, 4, 5, 11, 18, 8])
    before = sw.scan_by_key(keys, values, sw.add, exclusive=True)
    assert_same(host(before), [0, 0, 2, 0, 0, 5, 11, 0])


@pytest.mark.usefixtures("small_tiles")
def test_runs_at_every_edge(backend):
    for keys in keys_at_every_edge():
        heads, values, x = heads_of(keys), random_affine(len(keys)), backend.put(keys)
        assert_results(sw.unique_by_key(x, backend.put(values)), keys[heads], values[heads])
        assert_results(sw.run_lengths(x), keys[heads], lengths_of(heads))
        assert_same(host(sw.run_ids(x)), heads.cumsum() - 1)


@pytest.mark.usefixtures("small_tiles")
def test_folds_keep_their_order_at_every_edge(backend):
    for keys in keys_at_every_edge():
        heads, values = heads_of(keys), random_affine(len(keys))
        scanned = scan_runs(values, heads, compose_arrays)
        arguments = backend.put(keys), backend.put(values), compose
        assert_same(host(sw.scan_by_key(*arguments)), scanned)
        assert_results(sw.reduce_by_key(*arguments), keys[heads], scanned[lasts_of(heads)])


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("exclusive", [False, True])
def test_an_init_starts_every_run_once(backend, exclusive):
    init = np.array([(3, 5)], Affine.dtype)
    for keys in keys_at_every_edge():
        heads, values = heads_of(keys), random_affine(len(keys))
        expected = compose_arrays(init, scan_runs(values, heads, compose_arrays))
        if exclusive:
            expected = np.where(heads, init, np.roll(expected, 1))
        arguments = backend.put(keys), backend.put(values), compose, Affine(3, 5)
        assert_same(host(sw.scan_by_key(*arguments, exclusive=exclusive)), expected)


@pytest.mark.parametrize("mean_run", [1, 4, 50000])
def test_full_size_tiles(backend, mean_run):
    keys = random_keys(many(backend, np.int32), mean_run)
    heads, values = heads_of(keys), rng().integers(0, 256, len(keys), np.uint8)
    sums = np.add.reduceat(values, np.flatnonzero(heads), dtype=np.uint64)
    totals = sw.reduce_by_key(backend.put(keys), backend.put(values), sw.add)
    assert_results(totals, keys[heads], sums)


@pytest.mark.usefixtures("small_tiles")
def test_equal_sees_neighbours_in_order(backend):
    def same_visit(previous, current):
        return current - previous < 30

    times = rng().integers(0, 35, 17000).cumsum()
    heads, x = heads_of(times, same_visit), backend.put(times)
    assert_results(sw.run_lengths(x, equal=same_visit), times[heads], lengths_of(heads))
    latest = sw.reduce_by_key(x, x, sw.maximum, equal=same_visit)
    assert_results(latest, times[heads], times[lasts_of(heads)])
    if not backend.is_emulated:
        assert_same(host(sw.unique_by_key(x, equal=same_visit)), times[heads])
        assert_same(host(sw.run_ids(x, equal=same_visit)), heads.cumsum() - 1)
        first = sw.scan_by_key(x, x, sw.minimum, equal=same_visit)
        assert_same(host(first), times[heads][heads.cumsum() - 1])


@pytest.mark.usefixtures("small_tiles")
def test_no_operator_sees_filler(backend):
    flags = backend.put(np.zeros(2, np.int32))

    def same_decade(previous, current):
        if current != previous + 1 or not 1000 < current < 1000 + length:
            sw.atomic_add(flags, 0, 1)
        return previous // 10 == current // 10

    def later(a, b):
        if not 1000 <= a < b < 1000 + length:
            sw.atomic_add(flags, 1, 1)
        return b

    for length in (1, 2, 127, 1001, 8193):
        x = np.arange(1000, 1000 + length)
        heads = x % 10 == 0
        arguments = backend.put(x), backend.put(x), later
        lasts = sw.reduce_by_key(*arguments, equal=same_decade)
        assert_results(lasts, x[heads], x[lasts_of(heads)])
        assert_same(host(sw.scan_by_key(*arguments, equal=same_decade)), x)
        assert host(flags).tolist() == [0, 0]


def test_keys_compare_by_value_not_by_bytes(backend):
    padded = np.dtype([("tag", "u1"), ("x", "f4")], align=True)
    keys = random_bytes(8, padded)
    keys["tag"], keys["x"] = [1, 1, 1, 1, 1, 1, 2, 2], [0.0, -0.0, np.nan, np.nan, 3, 3, 3, 3]
    assert host(sw.run_ids(backend.put(keys))).tolist() == [0, 0, 1, 2, 3, 3, 4, 4]


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "c8"])
def test_zeros_tie_and_nans_differ(dtype):
    firsts, lengths = sw.run_lengths(np.array([-0.0, 0.0, np.nan, np.nan, 1, 1], dtype))
    assert lengths.tolist() == [2, 1, 1, 2]
    assert np.signbit(firsts[0].real)


@pytest.mark.parametrize("record", RECORDS)
def test_records_of_any_size(backend, record):
    if record not in EMULATED_RECORDS:
        skip_emulator(backend)
    dtype = RECORDS[record]
    length = many(backend, dtype)
    # Keys differ in their last field only, and there in its last byte.
    keys, values = np.zeros(length, dtype), random_bytes(length, dtype)
    kind, offset = dtype.fields[dtype.names[-1]]
    keys.view(np.uint8).reshape(length, -1)[:, offset + kind.itemsize - 1] = random_keys(length)
    heads = heads_of(random_keys(length))
    pairs = backend.put(keys), backend.put(values)
    firsts, lasts = host(sw.reduce_by_key(*pairs, lambda a, b: b))
    assert_same(firsts, keys[heads])
    assert (lasts == values[lasts_of(heads)]).all()
    if not backend.is_emulated:
        assert_results(sw.unique_by_key(*pairs), keys[heads], values[heads])
        spread = host(sw.scan_by_key(*pairs, lambda a, b: a))
        assert (spread == values[heads][heads.cumsum() - 1]).all()


def test_zipped_keys_and_values_give_columns(backend):
    skip_emulator(backend)
    a, b, values = random_keys(5000, 9), random_keys(5001, 7)[1:], np.arange(5000)
    heads = heads_of(a) | heads_of(b)
    keys = sw.zip(backend.put(a), backend.put(b))
    firsts, sums = sw.reduce_by_key(keys, sw.zip(backend.put(values), sw.repeat(1, 5000)), sw.add)
    assert_results(firsts, a[heads], b[heads])
    assert_results(sums, np.add.reduceat(values, np.flatnonzero(heads)), lengths_of(heads))


def test_accumulators_widen_and_outputs_convert():
    keys, values = np.zeros(3, bool), np.array([200, 100, 50], np.uint8)
    assert_same(sw.scan_by_key(keys, values, sw.add), np.array([200, 300, 350], np.uint64))
    assert_same(sw.reduce_by_key(keys, values, sw.maximum)[1], values[:1])
    assert sw.reduce_by_key(keys, values, sw.add, dtype=np.uint8)[1].tolist() == [350 - 256]
    out = np.zeros(1, np.float32)
    assert sw.reduce_by_key(keys, values, sw.add, out=(sw.discard(), out)) == 1
    assert out.tolist() == [350.0]


def test_float_sums_repeat_bit_for_bit(backend, option):
    skip_emulator(backend)
    keys = backend.put(random_keys(1 << 21, 100_000))
    values = backend.put(rng().standard_normal(1 << 21, np.float32))
    seen = set()
    for threads in (0, 1, 2, 0, 0):
        option("threads", threads)
        sums = host(sw.reduce_by_key(keys, values, sw.add)[1])
        seen.add((sums.tobytes(), host(sw.scan_by_key(keys, values, sw.add)).tobytes()))
    assert len(seen) == 1


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("length", [0, 1, 9000])
@pytest.mark.parametrize("capacities", [(0, 0), (1, 1), (9000, 100), (129, 9000), (9000, 9000)])
def test_outputs_of_any_length_are_filled(backend, length, capacities):
    keys, values = random_keys(length), random_affine(length)
    heads, x, y = heads_of(keys), backend.put(keys), backend.put(values)
    folded = scan_runs(values, heads, compose_arrays)[lasts_of(heads)]
    for call, expected in [
        (lambda out: sw.unique_by_key(x, y, out=out), values[heads]),
        (lambda out: sw.run_lengths(x, out=out), lengths_of(heads)),
        (lambda out: sw.reduce_by_key(x, y, compose, out=out), folded),
    ]:
        first = Guarded(backend, capacities[0], np.int32)
        second = Guarded(backend, capacities[1], expected.dtype)
        assert_same(backend.get(call((first.array, second.array))), heads.sum())
        first.assert_filled_from(keys[heads])
        second.assert_filled_from(expected)


@pytest.mark.usefixtures("small_tiles")
def test_outputs_may_be_the_inputs(backend):
    keys = random_keys(17000)
    heads, values = heads_of(keys), random_affine(17000)
    scanned, runs = scan_runs(values, heads, compose_arrays), heads.sum()

    x, y = backend.put(keys), backend.put(values)
    assert host(sw.unique_by_key(x, y, out=(x, y))) == runs
    assert_results((host(x)[:runs], host(y)[:runs]), keys[heads], values[heads])

    x, y = backend.put(keys), backend.put(values)
    assert host(sw.reduce_by_key(x, y, compose, out=(x, y))) == runs
    assert_results((host(x)[:runs], host(y)[:runs]), keys[heads], scanned[lasts_of(heads)])

    x, y = backend.put(keys), backend.put(values)
    assert sw.scan_by_key(x, y, compose, out=y) is y
    assert_same(host(y), scanned)


@pytest.mark.parametrize("op", [sw.add, sw.sequential(lambda a, b: a + b)], ids=["tree", "loop"])
def test_a_reversed_scan_has_the_same_runs(backend, small_tiles, op):
    if op is not sw.add:
        skip_emulator(backend)
    keys, values = rng().integers(0, 9, (2, 3000))
    arguments = backend.put(keys), backend.put(values), op
    scanned = sw.scan_by_key(*arguments, equal=lambda a, b: a <= b, reverse=True)
    lasts = lasts_of(heads_of(keys, np.less_equal))
    assert_same(host(scanned), scan_runs(values[::-1], lasts[::-1], np.add)[::-1])


def test_a_scan_may_overwrite_its_keys(backend):
    """Each tile reads the key before it, which the tile before may have overwritten."""
    skip_emulator(backend)
    keys = random_keys(many(backend, np.int32), 50)
    heads, ones = heads_of(keys), np.ones_like(keys)
    x = backend.put(keys)
    assert sw.run_ids(x, out=x) is x
    assert_same(host(x), heads.cumsum(dtype=np.int32) - 1)
    sw.scan_by_key(x, backend.put(ones), sw.add, out=x)
    assert_same(host(x), scan_runs(ones, heads, np.add))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x, out: sw.unique_by_key(x, x[:3], out=(out, sw.discard())), ValueError),
        (lambda x, out: sw.unique_by_key(x, x, out=out), (TypeError, ValueError)),
        (lambda x, out: sw.unique_by_key(x, equal=lambda a: a, out=out), TypeError),
        (lambda x, out: sw.run_ids(x, out=out[:3]), ValueError),
        (lambda x, out: sw.reduce_by_key(x, x / 2, sw.add, out=(sw.discard(), out)), TypeError),
        (lambda x, out: sw.scan_by_key(x, x[:3], sw.add, out=out), ValueError),
        (lambda x, out: sw.scan_by_key(x, x, sw.maximum, exclusive=True, out=out), ValueError),
    ],
)
def test_bad_arguments_write_nothing(call, error):
    out = np.full(8, 99)
    with pytest.raises(error):
        call(np.arange(8), out)
    assert (out == 99).all()
