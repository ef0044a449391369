"""count, select and partition."""

import pickle
import tracemalloc

import numpy as np
import pytest

import swath as sw
from outputs import Guarded, assert_results, host, skip_emulator
from processes import run_python
from samples import assert_same, random_bytes, rng
from sizes import EMULATED_RECORDS, LENGTHS, RECORDS, many


def odd(x):
    return x & 1


def negative(x):
    return x < 0


def integers(length):
    return random_bytes(length, np.int32, length)


def two_parts(x):
    return x[x & 1 == 1], x[x & 1 == 0]


def three_parts(x):
    first, rest = two_parts(x)
    return first, rest[rest < 0], rest[rest >= 0]


@pytest.mark.usefixtures("small_tiles")
def test_count_and_select_at_every_edge(backend):
    for length in LENGTHS:
        x = integers(length)
        items, kept = backend.put(x), two_parts(x)[0]
        assert_same(backend.get(sw.count(items, odd)), np.int64(len(kept)))
        assert_same(backend.get(sw.select(items, odd)), kept)


@pytest.mark.usefixtures("small_tiles")
def test_partition_at_every_edge(backend):
    for length in LENGTHS:
        x = integers(length)
        assert_results(sw.partition(backend.put(x), odd), *two_parts(x))
        assert_results(sw.partition(backend.put(x), odd, negative), *three_parts(x))


@pytest.mark.parametrize("share", [0, 0.001, 0.01, 0.5, 0.99, 1])
def test_select_keeps_any_share(backend, share):
    x = integers(many(backend, np.int32))
    mask = rng().random(len(x)) < share
    assert_same(host(sw.select(backend.put(x), backend.put(mask))), x[mask])


def test_select_keeps_long_stretches(backend):
    x = integers(many(backend, np.int32))
    mask = np.arange(len(x)) // 20001 % 3 == 1
    assert_same(host(sw.select(backend.put(x), backend.put(mask))), x[mask])


@pytest.mark.parametrize("record", RECORDS)
def test_records_of_any_size(backend, record):
    if record not in EMULATED_RECORDS:
        skip_emulator(backend)
    x = random_bytes(many(backend, RECORDS[record]), RECORDS[record])
    items, tags = backend.put(x), x["tag"]
    assert_same(host(sw.select(items, lambda r: r.tag > 99)), x[tags > 99])
    parts = sw.partition(items, lambda r: r.tag > 199, lambda r: r.tag > 99)
    for part, kept in zip(parts, [tags > 199, (tags > 99) & (tags < 200), tags < 100], strict=True):
        assert_same(host(part), x[kept])


def test_anything_but_zero_is_true(backend):
    skip_emulator(backend)
    flags = np.array([0, 0.5, -0.0, np.nan, 256, 2.0**32])
    x, kept = backend.put(np.arange(6)), [1, 3, 4, 5]
    assert host(sw.select(x, backend.put(flags))).tolist() == kept
    assert host(sw.count(backend.put(flags), lambda f: f)) == len(kept)
    assert host(sw.select(x, lambda i: i << 40)).tolist() == [1, 2, 3, 4, 5]


def test_inputs_are_taken_flat():
    grid = np.arange(60).reshape(3, 4, 5).transpose(2, 0, 1)[::-1, :, 1:]
    assert_same(sw.select(grid, odd), grid[grid & 1 == 1])
    assert_same(sw.select(grid, grid % 3 == 0), grid[grid % 3 == 0])


def test_a_zip_gives_a_tuple_of_columns(backend):
    x = integers(5000)
    kept = sw.select(sw.zip(value=backend.put(x), index=sw.arange(5000)), lambda p: p.value < 0)
    assert_results(kept, x[x < 0], np.flatnonzero(x < 0))
    assert kept.index is kept[1]
    assert_results(pickle.loads(pickle.dumps(kept)), x[x < 0], np.flatnonzero(x < 0))


def test_only_a_named_zip_names_its_columns():
    x = np.array([2, 1])
    assert type(sw.sort(sw.zip(x, x))) is tuple
    columns = sw.sort(sw.zip(**{"class": x, "pair": sw.zip(a=x, b=-x)}))
    assert pickle.loads(pickle.dumps(columns))._fields == ("_0", "pair")
    assert columns.pair.b.tolist() == [-1, -2]
    with pytest.raises(TypeError, match=r"'x'.*columns.*sw\.zip"):
        sw.top_k(columns.pair, 1)


def test_a_named_result_of_one_record_is_a_needle():
    table = sw.zip(a=[1, 2, 3], b=[5, 4, 6])
    middle = sw.quantile(table, 0.5, method="lower")
    assert sw.searchsorted(table, middle) == 1
    assert sw.searchsorted(table, [middle, (9, 0)]).tolist() == [1, 3]


@pytest.mark.usefixtures("small_tiles")
def test_bytes_fill_an_output_of_any_length(backend):
    for length in LENGTHS:
        x = random_bytes(length, np.int8, length)
        kept = two_parts(x)[0]
        for capacity in (len(kept) // 2, length + 9):
            out = Guarded(backend, capacity, np.int8)
            assert backend.get(sw.select(backend.put(x), odd, out=out.array)) == len(kept)
            out.assert_filled_from(kept)


@pytest.mark.parametrize("dtype", ["u1", "f2"])
def test_narrow_items_in_full_size_tiles(real_gpu, dtype):
    x = rng().integers(0, 200, 10**7 + 1).astype(dtype)
    for least in (0, 100, 199):
        assert_same(host(sw.select(real_gpu.put(x), real_gpu.put(x >= least))), x[x >= least])


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("length", [0, 1, 9000])
def test_select_fills_an_output_of_any_length(backend, length):
    x = integers(length)
    kept = two_parts(x)[0]
    count = len(kept)
    for capacity in {0, 1, 63, 64, 1001, max(count - 1, 0), count, count + 1, length + 9}:
        out = Guarded(backend, capacity, np.int32)
        assert_same(backend.get(sw.select(backend.put(x), odd, out=out.array)), np.int64(len(kept)))
        out.assert_filled_from(kept)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("length", [0, 9000])
@pytest.mark.parametrize(
    "capacities", [(0, 0, 0), (9000, 7, 0), (100, 9000, 1000), (9000, 9000, 9000)]
)
def test_partition_fills_outputs_of_any_length(backend, length, capacities):
    x = integers(length)
    outs = [Guarded(backend, capacity, np.int32) for capacity in capacities]
    counts = sw.partition(backend.put(x), odd, negative, out=tuple(out.array for out in outs))
    assert_same(backend.get(counts), np.array([len(part) for part in three_parts(x)]))
    for out, part in zip(outs, three_parts(x), strict=True):
        out.assert_filled_from(part)


def test_partition_into_other_types_and_a_discard(backend):
    x = integers(9000)
    first, second, third = three_parts(x)
    wide, narrow = Guarded(backend, 9000, np.float64), Guarded(backend, 9000, np.int8, step=-3)
    out = wide.array, sw.discard(), narrow.array
    counts = sw.partition(backend.put(x), odd, negative, out=out)
    assert host(counts).tolist() == [len(first), len(second), len(third)]
    wide.assert_filled_from(first)
    narrow.assert_filled_from(third.astype(np.int8))


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("algorithm", ["count", "select", "select into", "partition into"])
def test_a_predicate_runs_exactly_once_an_item(backend, algorithm):
    length = 20001
    visits = backend.put(np.zeros((2, length), np.int32))
    x, out = backend.put(np.arange(length)), backend.put(np.zeros(100, np.int64))

    def first(i):
        return sw.atomic_add(visits, (0, i), 1) == 0 and i % 3 == 0

    def second(i):
        return sw.atomic_add(visits, (1, i), 1) == 0

    match algorithm:
        case "count":
            assert host(sw.count(x, first)) == 6667
        case "select":
            assert_same(host(sw.select(x, first)), np.arange(0, length, 3))
        case "select into":
            assert host(sw.select(x, first, out=out)) == 6667
        case "partition into":
            counts = sw.partition(x, first, second, out=(out, sw.discard(), sw.discard()))
            assert host(counts).tolist() == [6667, 13334, 0]
            assert_same(host(visits)[1] == 1, np.arange(length) % 3 != 0)
    sw.synchronize()
    assert (host(visits)[0] == 1).all()


def test_a_new_threshold_or_table_compiles_nothing():
    def above(limit, table):
        return sw.select(np.arange(6), lambda i: table[i % len(table)] > limit).tolist()

    assert above(15, np.array([10, 20])) == [1, 3, 5]
    compiles = sw.cache_info().compiles
    assert above(7, np.array([7, 8, 9])) == [1, 2, 4, 5]
    assert sw.cache_info().compiles == compiles


def test_a_bad_index_in_a_predicate_is_reported(backend):
    table = backend.put(np.array([0, 1, 1]))

    def listed(i):
        return table[i]

    with pytest.raises(sw.BoundsError):
        sw.select(backend.put(np.arange(4)), listed)
    assert host(sw.select(backend.put(np.arange(3)), listed)).tolist() == [1, 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda x: sw.select(x, lambda i: i < 10),
        lambda x: sw.partition(x, lambda i: i < 10)[0],
        lambda x: sw.run_lengths(x, equal=lambda a, b: b >= 10)[1],
    ],
)
def test_a_small_result_keeps_no_large_buffer(call):
    x = np.arange(1_000_000)
    call(x)
    tracemalloc.start()
    try:
        result = call(x)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    owner = result if result.base is None else result.base
    assert len(result) == 10
    assert owner.flags.owndata and owner.nbytes == 80
    assert held < 100_000


def test_a_small_cupy_result_keeps_no_large_buffer(real_gpu):
    cupy = pytest.importorskip("cupy")
    result = sw.select(cupy.arange(1_000_000), lambda i: i < 10)
    assert result.tolist() == list(range(10))
    assert result.data.mem.size <= 512


def test_with_an_output_select_can_be_captured(real_gpu):
    """Capture fails on any wait."""
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, out = cupy.zeros(1_000_000, np.int32), cupy.zeros(1_000_000, np.int32)
        sw.select(x, odd, out=out)
        stream.begin_capture()
        count = sw.select(x, odd, out=out)
        graph = stream.end_capture()
        for seed in range(3):
            items = random_bytes(len(x), np.int32, seed)
            x.set(items)
            graph.launch(stream)
            assert_same(out[: int(count)].get(), two_parts(items)[0])


@pytest.mark.parametrize("where", [np.s_[:], np.s_[1000:], np.s_[::-1]])
def test_select_into_its_own_input(backend, where):
    if where.step:
        skip_emulator(backend)
    x = integers(many(backend, np.int32))
    kept = two_parts(x)[0]
    items, out = backend.put_views(x, x[where])
    assert host(sw.select(items, odd, out=out)) == len(kept)
    x[where][: len(kept)] = kept
    assert_same(host(items), x)


def test_select_into_its_own_mask(backend):
    skip_emulator(backend)
    x = integers(many(backend, np.int32))
    flags = x & 1
    mask, out = backend.put_views(flags, flags[1000:])
    count = int(sw.select(backend.put(x), mask, out=out))
    assert_same(host(out)[:count], two_parts(x)[0])


def test_partition_into_its_own_input(backend):
    x = integers(many(backend, np.int32))
    first, second = two_parts(x)
    items, *out = backend.put_views(x, x[: len(first)], x[len(first) :])
    sw.partition(items, odd, out=tuple(out))
    assert_same(host(items), np.concatenate([first, second]))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x, out: sw.select(x, x[:3] > 0, out=out), ValueError),
        (lambda x, out: sw.select(x, x.view("i4,i4"), out=out), TypeError),
        (lambda x, out: sw.select(x, lambda v: (v, v), out=out), TypeError),
        (lambda x, out: sw.select(x, lambda a, b: a, out=out), TypeError),
        (lambda x, out: sw.select(x / 2, negative, out=out), TypeError),
        (lambda x, out: sw.partition(x, odd, out=out), (TypeError, ValueError)),
        (lambda x, out: sw.partition(x, odd, negative, out=(out, x)), (TypeError, ValueError)),
        (lambda x, out: sw.partition(x, odd, out=(out, out)), ValueError),
    ],
)
def test_bad_arguments_write_nothing(call, error):
    out = np.full(8, 99)
    with pytest.raises(error):
        call(np.arange(-4, 4), out)
    assert (out == 99).all()


@pytest.mark.parametrize(("kept", "held"), [(10, 30), (9, 9), (0, 0)])
def test_a_result_holds_at_most_three_times_its_size(kept, held):
    result = sw.select(np.arange(30), np.arange(30) < kept)
    assert result.tolist() == list(range(kept))
    assert (result if result.base is None else result.base).size == held


def test_a_select_counts_first_if_its_input_would_not_fit():
    script = """
        import resource
        def first(n):
            return n < 3
        sw.select(sw.arange(1 << 24), first, device="cpu")  # Starts the threads, and compiles.
        pages = int(open("/proc/self/statm").read().split()[0])
        limit = pages * resource.getpagesize() + (1 << 29)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        print(*sw.select(sw.arange(1 << 27), first, device="cpu"))
    """
    assert run_python(script) == ["0 1 2"]
