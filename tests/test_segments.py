"""segmented_reduce, _scan, _argmin, _argmax and _select, and segment_ids."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import swath as sw
from outputs import Guarded, assert_results, host, skip_emulator
from runs import scan_runs
from samples import Affine, assert_same, compose, compose_arrays, random_affine, random_bytes, rng
from sizes import EMULATED_RECORDS, RECORDS, many

INIT = np.array([(3, 5)], Affine.dtype)


class Segments:
    """Segments of `items` items, given as boundaries or as starts and ends, with references."""

    def __init__(self, items, *offsets):
        self.items = int(items)
        self.offsets = [np.asarray(each, np.int64) for each in offsets]
        starts, self.ends = self.offsets[0], self.offsets[-1]
        if len(offsets) == 1:
            starts, self.ends = starts[:-1], starts[1:]
        self.starts, self.lengths = starts, self.ends - starts
        self.filled = self.lengths > 0
        # The rest describe the segments' items laid end to end.
        self.bounds = boundaries_of(self.lengths)
        self.ids = np.repeat(np.arange(len(starts)), self.lengths)
        self.depths = np.arange(len(self.ids)) - self.bounds[self.ids]
        self.positions = starts[self.ids] + self.depths
        self.overlap = np.bincount(self.positions, minlength=1).max() > 1

    def put(self, backend, dtype=np.int64):
        offsets = tuple(backend.put(each.astype(dtype)) for each in self.offsets)
        return offsets if len(offsets) == 2 else offsets[0]

    def scan(self, x, op):
        return scan_runs(x[self.positions], self.depths == 0, op)

    def totals(self, scanned, empty):
        totals = np.full(len(self.lengths), empty, scanned.dtype)
        totals[self.filled] = scanned[self.bounds[1:][self.filled] - 1]
        return totals

    def sums(self, x):
        return np.diff(boundaries_of(x[self.positions])[self.bounds])

    def scatter(self, scanned):
        result = np.zeros(self.items, scanned.dtype)
        result[self.positions] = scanned
        return result

    def argmin(self, x):
        indices = np.full(len(self.lengths), -1)
        order = np.lexsort((x[self.positions], self.ids))
        indices[self.filled] = self.depths[order[self.depths == 0]]
        return indices

    def select(self, x, mask):
        return x[self.positions][mask[self.positions]], boundaries_of(self.sums(mask))


def boundaries_of(lengths):
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def cut(items, lengths):
    """Boundaries from 0 to `items`, with as many of the lengths as fit."""
    bounds = boundaries_of(lengths)
    return Segments(items, np.append(bounds[bounds < items], items))


def pareto(items):
    return cut(items, np.minimum(rng().pareto(1.05, items) + 1, items).astype(int))


def with_empty_runs(items):
    return Segments(
        items, np.repeat([0, 1, items // 3, items - 9, items], [3000, 1, 9000, 2, 2000])
    )


def inset(items):
    return Segments(items, pareto(items // 2).offsets[0] + items // 3)


def shuffled_with_gaps(items):
    whole = pareto(items)
    order = rng().permutation(len(whole.lengths))
    return Segments(items, whole.starts[order], (whole.ends - (whole.lengths + 2) // 4)[order])


def overlapping(items):
    starts = rng().integers(0, items + 1, 400)
    ends = np.minimum(starts + rng(1).integers(0, 40, 400), items)
    starts[[7, 300]], ends[[7, 300]] = 0, items
    return Segments(items, starts, ends)


SHAPES = {
    "tiny": lambda items: cut(items, rng().integers(0, 4, items)),
    "one": lambda items: cut(items, []),
    "pareto": pareto,
    "empty runs": with_empty_runs,
    "inset": inset,
    "gaps": shuffled_with_gaps,
    "overlapping": overlapping,
}


def segments_at_every_edge():
    for items in (0, 5):
        yield Segments(items, [items])
        yield Segments(items, [], [])
        yield Segments(items, [0] * 300)
        yield Segments(items, [items] * 300, [items] * 300)
    for length in (1, 64, 127, 128, 191, 192, 193, 8192):
        yield cut(min(length * 300, 17000), [length] * 300)
    for shape in SHAPES.values():
        yield shape(17000)


def is_odd(n):
    return n & 1


def check_ordered_folds(backend, segments):
    x = random_affine(segments.items)
    scanned = segments.scan(x, compose_arrays)
    arguments = backend.put(x), segments.put(backend), compose
    totals = segments.totals(compose_arrays(INIT, scanned), INIT)
    assert_same(host(sw.segmented_reduce(*arguments, Affine(3, 5))), totals)
    if not segments.overlap:
        assert_same(host(sw.segmented_scan(*arguments)), segments.scatter(scanned))


def check_reversed_scan(backend, segments, op=compose):
    if segments.overlap:
        return
    x, ends = random_affine(segments.items), segments.items - segments.starts
    flipped = Segments(segments.items, ends - segments.lengths, ends)
    scanned = sw.segmented_scan(backend.put(x), segments.put(backend), op, reverse=True)
    assert_same(host(scanned), flipped.scatter(flipped.scan(x[::-1], compose_arrays))[::-1])


def check_the_rest(backend, segments):
    x = rng().integers(-50, 50, segments.items, np.int32)
    arguments = backend.put(x), segments.put(backend)
    assert_same(host(sw.segmented_argmin(*arguments)), segments.argmin(x))
    if not backend.is_emulated:
        assert_same(host(sw.segmented_argmax(*arguments)), segments.argmin(-x))
    assert_results(sw.segmented_select(*arguments, is_odd), *segments.select(x, is_odd(x) == 1))
    assert_same(host(sw.segment_ids(arguments[1])), segments.ids)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("check", [check_ordered_folds, check_reversed_scan, check_the_rest])
def test_segments_at_every_edge(backend, check):
    for segments in segments_at_every_edge():
        check(backend, segments)


def test_a_sequential_scan_in_reverse(backend):
    skip_emulator(backend)
    check_reversed_scan(backend, inset(3000), sw.sequential(compose))


@pytest.mark.parametrize("shape", SHAPES)
def test_full_size_tiles(backend, shape):
    segments = SHAPES[shape](many(backend, np.int32) // (1 if backend.is_gpu else 4))
    if len(segments.offsets) == 1 or not backend.is_emulated:
        check_ordered_folds(backend, segments)
    if not backend.is_emulated:
        check_the_rest(backend, segments)


LENGTH_RUNS = st.lists(
    st.tuples(st.integers(0, 3), st.integers(1, 400))
    | st.tuples(st.integers(0, 3000), st.integers(1, 2)),
    max_size=6,
)


@st.composite
def any_segments(draw):
    lengths = [length for length, count in draw(LENGTH_RUNS) for _ in range(count)]
    bounds = boundaries_of(lengths) + draw(st.integers(0, 300))
    items = bounds[-1] + draw(st.integers(0, 300))
    if draw(st.booleans()):
        return Segments(items, bounds)
    random = rng(draw(st.integers(0, 99)))
    picks = random.choice(len(lengths), len(lengths) // 2, replace=draw(st.booleans()))
    return Segments(items, bounds[picks], bounds[picks + 1])


@pytest.mark.usefixtures("small_tiles")
def test_random_segments(backend):
    @seed(backend.is_gpu)
    @settings(
        max_examples=15 if backend.is_emulated else 150,
        phases=[Phase.generate] if backend.is_gpu else [Phase.generate, Phase.shrink],
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(any_segments())
    def check(segments):
        check_ordered_folds(backend, segments)
        check_the_rest(backend, segments)

    check()


def test_empty_segments_get_the_init(backend):
    skip_emulator(backend)
    x, out = backend.put(np.array([1, 2, 3])), Guarded(backend, 5, np.int64)
    offsets = backend.put(np.array([0, 0, 2, 2, 3, 3]))
    assert sw.segmented_reduce(x, offsets, sw.add, 7, out=out.array) is out.array
    out.assert_filled_from([7, 10, 7, 10, 7])
    assert_same(host(sw.segmented_reduce(x, offsets, sw.add)), [0, 3, 0, 3, 0])
    assert_same(host(sw.segmented_reduce(x, offsets, sw.multiply)), [1, 2, 1, 3, 1])


def test_an_empty_segment_needs_an_init_or_an_identity(backend):
    x = backend.put(np.array([1, 2, 3]))
    with pytest.raises(ValueError, match="empty"):
        sw.segmented_reduce(x, backend.put(np.array([0, 2, 2, 3])), sw.maximum)
    assert_same(host(sw.segmented_reduce(x, backend.put(np.array([0, 2, 3])), sw.maximum)), [2, 3])


def test_known_compositions(backend):
    x = backend.put(np.array([(2, 1), (3, 0), (1, 5)] * 2, Affine.dtype))
    scanned = sw.segmented_scan(x, backend.put(np.array([0, 3, 6])), compose)
    assert host(scanned).tolist() == [(2, 1), (6, 3), (6, 8)] * 2

    x = np.empty(200006, Affine.dtype)
    x["scale"], x["shift"] = 3, np.arange(200006) % 100003
    offsets = backend.put(np.array([0, 100003, 200006]))
    totals = sw.segmented_reduce(backend.put(x), offsets, compose, Affine(1, 0))
    assert host(totals).tolist() == [(2464865691, 3837391893)] * 2


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("exclusive", [False, True])
def test_an_init_starts_every_scan_once(backend, exclusive):
    if not exclusive:
        skip_emulator(backend)
    for shape in (pareto, with_empty_runs, inset, shuffled_with_gaps):
        segments, x = shape(17000), random_affine(17000)
        expected = compose_arrays(INIT, segments.scan(x, compose_arrays))
        if exclusive:
            expected = np.where(segments.depths == 0, INIT, np.roll(expected, 1))
        arguments = backend.put(x), segments.put(backend), compose, Affine(3, 5)
        scanned = sw.segmented_scan(*arguments, exclusive=exclusive)
        assert_same(host(scanned), segments.scatter(expected))


@pytest.mark.usefixtures("small_tiles")
def test_each_segment_may_have_its_own_init(backend):
    for shape in (pareto, with_empty_runs):
        segments, x = shape(17000), random_affine(17000)
        inits = random_affine(len(segments.lengths), 1)
        totals = segments.totals(segments.scan(x, compose_arrays), np.array((1, 0), Affine.dtype))
        arguments = backend.put(x), segments.put(backend), compose, backend.put(inits)
        assert_same(host(sw.segmented_reduce(*arguments)), compose_arrays(inits, totals))


@pytest.mark.usefixtures("small_tiles")
def test_no_operator_sees_filler(backend):
    weights, flags = backend.put(np.arange(1001)[::-1]), backend.put(np.zeros(1, np.int32))

    # Indices are stored plus one, so that zeroed filler shows too.
    def lighter(a, b):
        if not 1 <= a < b <= 1001:
            sw.atomic_add(flags, 0, 1)
            return b
        return a if weights[a - 1] < weights[b - 1] else b

    x = np.arange(1, 1002)
    for segments in (cut(1001, []), pareto(1001), inset(1001)):
        arguments = backend.put(x), segments.put(backend), lighter
        assert_same(host(sw.segmented_reduce(*arguments)), segments.ends)
        assert_same(host(sw.segmented_scan(*arguments)), segments.scatter(x[segments.positions]))
        assert host(flags).tolist() == [0]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"])
def test_offsets_of_every_integer_type(backend, dtype):
    if dtype != "u1":
        skip_emulator(backend)
    most = min(np.iinfo(dtype).max, 70000)
    x = rng().integers(0, 100, most)
    for segments in (pareto(most), overlapping(most)):
        sums = sw.segmented_reduce(backend.put(x), segments.put(backend, dtype), sw.add)
        assert_same(host(sums), segments.sums(x))


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("form", ["strided", "counting", "mapped", "windows"])
def test_strided_and_lazy_arguments(backend, form):
    if form != "mapped":
        skip_emulator(backend)
    steps = np.arange(131)
    squares = sw.map(lambda n: n * n, sw.arange(131))
    offsets, *expected = {
        "strided": (backend.put(np.repeat(steps[::-1] ** 2, 3)[::-3]), steps**2),
        "counting": (sw.arange(5, 17000, 7), np.arange(5, 17000, 7)),
        "mapped": (squares, steps**2),
        "windows": ((sw.arange(131, dtype=np.uint8), squares), steps, steps**2),
    }[form]
    x = rng().integers(0, 100, 34000)[::-2]
    doubled = sw.map(lambda n: 2 * n, backend.put(x))
    sums = sw.segmented_reduce(doubled, offsets, sw.add)
    assert_same(host(sums), Segments(17000, *expected).sums(2 * x))


@pytest.mark.parametrize("record", RECORDS)
def test_records_of_any_size(backend, record):
    if record not in EMULATED_RECORDS:
        skip_emulator(backend)
    x = random_bytes(min(many(backend, RECORDS[record]), 100_000), RECORDS[record])
    segments = pareto(len(x))
    arguments = backend.put(x), segments.put(backend)
    assert (host(sw.segmented_reduce(*arguments, lambda a, b: b)) == x[segments.ends - 1]).all()
    spread = host(sw.segmented_scan(*arguments, lambda a, b: a))
    assert (spread == x[segments.starts[segments.ids]]).all()
    if not backend.is_emulated:
        lowest = sw.segmented_argmin(*arguments, key="tag")
        assert_same(host(lowest), segments.argmin(x["tag"]))
        kept = sw.segmented_select(*arguments, lambda item: item.tag < 99)
        assert_results(kept, *segments.select(x, x["tag"] < 99))


def test_extremes_are_numpys(backend):
    skip_emulator(backend)
    x, offsets = np.array([1, np.nan, 5, np.nan, -0.0, 0.0, 2, -7, 7, -7]), np.array([0, 4, 6, 10])
    parts = [x[start:end] for start, end in pairwise(offsets)]
    arguments = backend.put(x), backend.put(offsets)
    assert_same(host(sw.segmented_argmin(*arguments)), [part.argmin() for part in parts])
    assert_same(host(sw.segmented_argmax(*arguments)), [part.argmax() for part in parts])
    largest = sw.segmented_argmax(*arguments, key=lambda n: abs(n))
    assert_same(host(largest), [abs(part).argmax() for part in parts])


def test_accumulators_widen_unless_told():
    x, offsets = np.array([200, 100, 50], np.uint8), np.array([0, 2, 3])
    assert_same(sw.segmented_reduce(x, offsets, sw.add), np.array([300, 50], np.uint64))
    assert_same(sw.segmented_reduce(x, offsets, sw.maximum), x[::2])
    wrapped = sw.segmented_scan(x, offsets, sw.add, dtype=np.uint8)
    assert_same(wrapped, np.array([200, 44, 50], np.uint8))


def test_float_sums_repeat_and_stay_accurate(backend, option):
    skip_emulator(backend)
    x = rng().uniform(0.1, 0.1001, 1 << 22).astype(np.float32)
    bounds = np.append(pareto(1 << 16).offsets[0], len(x))
    arguments = backend.put(x), backend.put(bounds), sw.add
    seen = set()
    for threads in (0, 1, 2, 0, 0):
        option("threads", threads)
        sums, scanned = host((sw.segmented_reduce(*arguments), sw.segmented_scan(*arguments)))
        seen.add((sums.tobytes(), scanned.tobytes()))
    assert len(seen) == 1
    # A serial sum of the last segment is off by more than 1%.
    np.testing.assert_allclose(sums, np.add.reduceat(x, bounds[:-1], dtype=float), rtol=1e-4)
    np.testing.assert_allclose(scanned[1 << 16 :], x[1 << 16 :].cumsum(dtype=float), rtol=1e-4)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("shape", ["inset", "gaps"])
def test_a_scan_leaves_the_gaps_of_its_output_alone(backend, shape):
    segments, x = SHAPES[shape](17000), random_affine(17000)
    scanned, offsets = segments.scan(x, compose_arrays), segments.put(backend)
    items, out = backend.put(x), Guarded(backend, 17000, Affine.dtype)
    sw.segmented_scan(items, offsets, compose, out=out.array)
    out.expected[segments.positions] = scanned
    out.check()

    assert sw.segmented_scan(items, offsets, compose, out=items) is items
    x[segments.positions] = scanned
    assert_same(host(items), x)


@pytest.mark.usefixtures("small_tiles")
def test_outputs_may_be_the_inputs(backend):
    skip_emulator(backend)
    segments, x = SHAPES["tiny"](17000), rng().integers(0, 100, 17000)
    items, offsets = backend.put(x), segments.put(backend)
    sw.segmented_reduce(items, offsets, sw.add, out=offsets[1:])
    assert_same(host(offsets)[1:], segments.sums(x))

    offsets = segments.put(backend)
    count = host(sw.segmented_select(items, offsets, is_odd, out=(items, offsets)))
    assert_results((host(items)[:count], offsets), *segments.select(x, is_odd(x) == 1))


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("capacity", [0, 1, 129, 30000])
@pytest.mark.parametrize("shape", ["inset", "overlapping"])
def test_outputs_of_any_length_are_filled(backend, shape, capacity):
    segments, x = SHAPES[shape](9000), rng().integers(0, 100, 9000, np.int32)
    offsets, (kept, bounds) = segments.put(backend), segments.select(x, is_odd(x) == 1)
    items_out, bounds_out = (
        Guarded(backend, capacity, np.int32),
        Guarded(backend, len(bounds), np.int64),
    )
    out = items_out.array, bounds_out.array
    assert host(sw.segmented_select(backend.put(x), offsets, is_odd, out=out)) == len(kept)
    items_out.assert_filled_from(kept)
    bounds_out.assert_filled_from(bounds)

    ids = Guarded(backend, capacity, np.int64)
    assert host(sw.segment_ids(offsets, out=ids.array)) == len(segments.ids)
    ids.assert_filled_from(segments.ids)


def bad_offsets(items):
    """Every one has a segment that runs backwards or outside the items."""
    good = np.arange(0, items + 1, 3)
    for place, value in [
        (0, -1),
        (-1, items + 1),
        (len(good) // 2, 1),
        (1, 2**32 + 3),
        (9, -(2**63)),
    ]:
        bounds = good.copy()
        bounds[place] = value
        yield bounds
    yield good[::-1].copy()
    yield rng().integers(0, items, 2000)
    yield random_bytes(2000, np.int64)
    yield np.resize([0, items], 2000)


def assert_bounds_fault(backend, call, *outputs):
    """`call(*arrays)` is reported, whatever it leaves in them, and writes nowhere else."""
    guarded = [Guarded(backend, length, dtype) for length, dtype in outputs]
    with pytest.raises(sw.BoundsError):
        call(*(each.array for each in guarded))
        sw.synchronize()
    for each in guarded:
        each.assert_filled_from(host(each.array))


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("form", ["boundaries", "ranges"])
@pytest.mark.parametrize("algorithm", ["reduce", "scan", "argmin", "select"])
def test_bad_offsets_are_reported_and_touch_nothing_else(backend, algorithm, form):
    maps, numbers = backend.put(random_affine(9000)), backend.put(np.arange(9000, dtype=np.int32))

    def check(offsets, count):
        call, *outputs = {
            "reduce": (
                lambda out: sw.segmented_reduce(maps, offsets, compose, Affine(3, 5), out=out),
                (count, Affine.dtype),
            ),
            "scan": (
                lambda out: sw.segmented_scan(maps, offsets, compose, out=out),
                (9000, Affine.dtype),
            ),
            "argmin": (
                lambda out: sw.segmented_argmin(numbers, offsets, out=out),
                (count, np.int64),
            ),
            "select": (
                lambda *out: sw.segmented_select(numbers, offsets, is_odd, out=out),
                (5000, np.int32),
                (count + 1, np.int64),
            ),
        }[algorithm]
        assert_bounds_fault(backend, call, *outputs)

    for bounds in map(backend.put, bad_offsets(9000)):
        check(bounds if form == "boundaries" else (bounds[:-1], bounds[1:]), len(bounds) - 1)
    check_ordered_folds(backend, pareto(9000))


@pytest.mark.usefixtures("small_tiles")
def test_segment_ids_refuses_segments_that_run_backwards(backend):
    def check(bounds):
        offsets = backend.put(bounds)
        assert_bounds_fault(backend, lambda out: sw.segment_ids(offsets, out=out), (500, np.int64))
        with pytest.raises(sw.BoundsError):
            sw.segment_ids(offsets)

    for bounds in bad_offsets(9000):
        if (bounds[1:] < bounds[:-1]).any():
            check(bounds)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize(
    ("starts", "ends"),
    [([0, 4], [5, 9]), ([7, 7], [8, 8]), ([8000, 20, 10], [8001, 20, 9000]), ([0] * 9, [9000] * 9)],
)
def test_a_scans_segments_may_not_overlap(backend, starts, ends):
    arguments = backend.put(random_affine(9000)), Segments(9000, starts, ends).put(backend), compose
    assert_bounds_fault(
        backend, lambda out: sw.segmented_scan(*arguments, out=out), (9000, Affine.dtype)
    )


def test_a_new_result_is_checked_before_it_is_returned(backend):
    x, offsets = backend.put(random_affine(3)), backend.put(np.array([0, 2, 4]))
    with pytest.raises(sw.BoundsError):
        sw.segmented_scan(x, offsets, compose)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x, out: sw.segmented_reduce(x, np.arange(9.0), sw.add, out=out), TypeError),
        (lambda x, out: sw.segmented_reduce(x, x[:0], sw.add, out=out), ValueError),
        (lambda x, out: sw.segmented_reduce(x, x, sw.add, out=out), ValueError),
        (lambda x, out: sw.segmented_reduce(x, (x, x[:3]), sw.add, out=out), ValueError),
        (lambda x, out: sw.segmented_reduce(x, (x, x), sw.add, x[:3], out=out), ValueError),
        (lambda x, out: sw.segmented_reduce(x / 2, (x, x), sw.add, out=out), TypeError),
        (lambda x, out: sw.segmented_scan(x, x, sw.add, out=out[:3]), ValueError),
        (lambda x, out: sw.segmented_scan(x, x, sw.maximum, exclusive=True, out=out), ValueError),
        (lambda x, out: sw.segmented_argmax(x, x, out=out), ValueError),
        (lambda x, out: sw.segmented_select(x, x, is_odd, out=(out[:4], out[4:])), ValueError),
    ],
)
def test_bad_arguments_write_nothing(call, error):
    out = np.full(8, 99)
    with pytest.raises(error):
        call(np.arange(8), out)
    assert (out == 99).all()


def test_a_message_names_the_call_and_not_its_step():
    halves = sw.map(lambda i: i / 2, sw.arange(3))
    with pytest.raises(TypeError, match=r"^segmented_scan: argument 'offsets': expected integers"):
        sw.segmented_scan(np.arange(8), halves, sw.add)
