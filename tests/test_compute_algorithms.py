"""Each algorithm of swath.compute, as a function and as an object."""

import numpy as np
import pytest

import swath as sw
import swath.compute as sc
from computing import Pair, Pixel, add_pairs, arrays, numbers, run
from outputs import skip_emulator
from samples import greener
from swath.compute import OpKind, SortOrder

PLUS = OpKind.PLUS
N = 1000
X = numbers(N)


def int32(value):
    return np.array([value], np.int32)


# ---- Folds ----


@pytest.mark.parametrize("count", [0, 1, 700, N])
def test_reduce_takes_the_leading_items(arrays, run, count):
    out = arrays.full(2)
    run("reduce_into", d_in=arrays.put(X), d_out=out, num_items=count, op=PLUS, h_init=int32(5))
    assert arrays.list(out) == [X[:count].sum() + 5, 99]


@pytest.mark.parametrize("count", [0, N])
def test_reduce_with_no_init_stores_nothing_for_no_items(arrays, run, count):
    out = arrays.full(1)
    run("reduce_into", d_in=arrays.put(X), d_out=out, num_items=count, op=PLUS, h_init=None)
    assert arrays.list(out) == [X.sum() if count else 99]


def test_reduce_accumulates_in_the_type_of_init(arrays):
    out = arrays.full(1, np.float64)
    x = arrays.put([100.9, 100.9, 100.9])
    sc.reduce_into(d_in=x, d_out=out, num_items=3, op=PLUS, h_init=np.zeros((), np.uint8))
    assert arrays.list(out) == [300 % 256]


def test_a_float_result_is_cast_to_an_integer_output():
    out = np.zeros(1, np.int16)
    sc.reduce_into(d_in=np.float32([1.5, 2.25]), d_out=out, num_items=2, op=PLUS, h_init=np.ones(1))
    assert out[0] == 4


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u2", "i8", "u8", "f2", "f4", "f8", "c8", "c16", ">i4"]
)
def test_reduce_of_each_type(dtype):
    x, out = np.array([1, 0, 2, 3], dtype), np.zeros(1, dtype)
    op = PLUS if dtype == "f2" else lambda a, b: a + b
    sc.reduce_into(d_in=x, d_out=out, num_items=4, op=op, h_init=np.zeros(1, dtype))
    assert out[0] == x.sum().astype(dtype)


def test_reduce_keeps_the_order_of_operands(arrays, run):
    pixels = numbers(3 * N).view(Pixel.dtype)
    out = arrays.put(np.zeros(1, Pixel.dtype))
    black = Pixel(0, 0, 0)
    run("reduce_into", d_in=arrays.put(pixels), d_out=out, num_items=N, op=greener, h_init=black)
    assert arrays.get(out)[0] == pixels[pixels["g"] == 99][-1]


def test_packed_records_are_read_where_they_are(arrays):
    packed = np.array([(1, 10), (2, 20), (3, 30)], [("first", "i1"), ("second", "i8")])
    out = arrays.put(np.zeros(1, Pair.dtype))
    sc.reduce_into(d_in=arrays.put(packed), d_out=out, num_items=3, op=add_pairs, h_init=Pair(0, 1))
    assert arrays.list(out) == [(6, 61)]


@pytest.mark.parametrize("side", ["input", "output"])
def test_a_struct_init_needs_arrays_of_its_type(side):
    right, wrong = np.zeros(1, Pair.dtype), np.zeros(1, Pixel.dtype)
    d_in, d_out = (wrong, right) if side == "input" else (right, wrong)
    with pytest.raises(TypeError, match=f"reduce_into dtype mismatch: {side} dtype"):
        sc.make_reduce_into(d_in=d_in, d_out=d_out, op=add_pairs, h_init=Pair(0, 0))


def test_determinism():
    assert [(d.name, d) for d in sc.Determinism] == [
        ("NOT_GUARANTEED", 0),
        ("RUN_TO_RUN", 1),
        ("GPU_TO_GPU", 2),
    ]
    given = {"d_in": X, "op": PLUS, "h_init": int32(0)}
    for level in list(sc.Determinism)[:2]:
        out = int32(0)
        sc.reduce_into(**given, d_out=out, num_items=N, determinism=level, other="ignored")
        assert out[0] == X.sum()
    with pytest.raises(RuntimeError, match="GPU_TO_GPU"):
        sc.make_reduce_into(**given, d_out=out, determinism=sc.Determinism.GPU_TO_GPU)


def test_segmented_reduce(arrays, run):
    starts, ends = [0, 500, 7, 990, 0], [10, 500, 900, N, 1]
    out = arrays.full(5)
    run(
        "segmented_reduce",
        d_in=arrays.put(X),
        d_out=out,
        num_segments=4,
        start_offsets_in=arrays.put(starts, np.uint32),
        end_offsets_in=arrays.put(ends, np.int64),
        op=PLUS,
        h_init=int32(3),
        max_segment_size=1,
    )
    assert arrays.list(out) == [*(X[a:b].sum() + 3 for a, b in zip(starts[:4], ends)), 99]  # noqa: B905


def test_segments_between_boundaries(arrays, run):
    offsets, out = arrays.put([3, 10, 10, 900, N], np.int32), arrays.full(4)
    given = {"d_in": arrays.put(X), "d_out": out, "op": PLUS, "h_init": int32(0)}
    given |= {"start_offsets_in": offsets[:-1], "end_offsets_in": offsets[1:]}
    run("segmented_reduce", **given, num_segments=3)
    assert arrays.list(out) == [X[3:10].sum(), 0, X[10:900].sum(), 99]
    with pytest.raises(ValueError, match="'end_offsets_in' has 4 items"):
        run("segmented_reduce", **given | {"start_offsets_in": offsets}, num_segments=5)


def test_too_many_segments():
    offsets = {"start_offsets_in": X, "end_offsets_in": X, "num_segments": 2**31}
    message = r"'num_segments': expected fewer than 2\*\*31"
    with pytest.raises(RuntimeError, match=message):
        sc.segmented_reduce(d_in=X, d_out=X, op=PLUS, h_init=int32(0), **offsets)
    with pytest.raises(RuntimeError, match=message):
        sc.segmented_sort(d_in_keys=X, d_out_keys=X, num_items=N, order=0, **offsets)


def test_scans(arrays, run):
    x, out = arrays.put(X), arrays.full(N, np.int64)
    start = np.array(2**40)
    run("exclusive_scan", d_in=x, d_out=out, op=PLUS, init_value=start, num_items=N)
    assert arrays.list(out) == list(2**40 + np.cumsum(X) - X)
    start = arrays.put([2**40])
    run("inclusive_scan", d_in=x, d_out=out, op=PLUS, init_value=start, num_items=N)
    assert arrays.list(out) == list(2**40 + np.cumsum(X))


def test_a_scan_without_init_accumulates_in_the_input_type():
    out = np.zeros(3, np.int64)
    sc.inclusive_scan(d_in=np.uint8([200, 100, 1]), d_out=out, op=PLUS, num_items=3)
    assert out.tolist() == [200, 44, 45]
    with pytest.raises(ValueError, match="init_value"):
        sc.exclusive_scan(d_in=X, d_out=out, op=PLUS, init_value=None, num_items=3)


def test_a_scan_in_place_keeps_the_order_of_operands(arrays, run):
    x = arrays.put(sparse := X * (X > 90))
    run("inclusive_scan", d_in=x, d_out=x, op=lambda a, b: b or a, num_items=N)
    assert arrays.list(x) == list(sparse[np.maximum.accumulate(np.arange(N) * (sparse > 0))])


def test_a_fold_refuses_an_operator_that_is_not_associative():
    x = np.ones(50_000, np.int32)
    for op in (OpKind.MINUS, lambda a, b: a - b):
        with pytest.raises(ValueError, match="associative"):
            sc.reduce_into(d_in=x, d_out=int32(0), num_items=len(x), op=op, h_init=int32(0))


# ---- Transforms and compaction ----


def test_transforms_cast_to_the_output(arrays, run):
    x, out = arrays.put(X), arrays.full(N, np.uint8)
    run("unary_transform", d_in=x, d_out=out, op=lambda v: v / 2, num_items=N - 1)
    assert arrays.list(out) == [*(X[:-1] // 2), 99]
    halves = out
    out = arrays.full(N)
    run("binary_transform", d_in1=x, d_in2=halves, d_out=out, op=OpKind.MINUS, num_items=N)
    assert arrays.list(out) == list(X - arrays.get(halves))


@pytest.mark.parametrize("length", [1, 2])
def test_select(arrays, run, length):
    kept = X[X % 3 == 0]
    out, count = arrays.full(len(kept) + 1), arrays.full(length, np.uint64)
    run(
        "select",
        d_in=arrays.put(X),
        d_out=out,
        d_num_selected_out=count,
        cond=lambda x: x % 3 == 0,
        num_items=N,
    )
    assert arrays.list(out) == [*kept, 99]
    assert arrays.list(count) == [len(kept), 99][:length]


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_select_does_not_overrun_a_short_output(dtype):
    out, count = np.zeros(4, np.int32), np.zeros(1, dtype)
    sc.select(d_in=X, d_out=out[:3], d_num_selected_out=count, cond=lambda x: x > 9, num_items=N)
    assert (out.tolist(), count[0]) == ([*X[X > 9][:3], 0], (X > 9).sum())


def test_three_way_partition(arrays, run):
    parts, counts = [arrays.full(N) for _ in range(3)], arrays.full(3)
    run(
        "three_way_partition",
        d_in=arrays.put(X),
        d_first_part_out=parts[0],
        d_second_part_out=parts[1],
        d_unselected_out=parts[2],
        d_num_selected_out=counts,
        select_first_part_op=lambda x: np.uint8(x < 20),
        select_second_part_op=lambda x: x < 70,
        num_items=N,
    )
    expected = X[X < 20], X[(X >= 20) & (X < 70)], X[X >= 70]
    assert arrays.list(counts) == [len(expected[0]), len(expected[1]), 99]
    for part, items in zip(parts, expected, strict=True):
        assert arrays.list(part) == [*items] + [99] * (N - len(items))


def test_parts_may_fill_one_array_from_both_ends(arrays):
    small, rest, counts = arrays.full(N), arrays.full(N), arrays.full(2)
    sc.three_way_partition(
        d_in=arrays.put(X),
        d_first_part_out=small,
        d_second_part_out=rest,
        d_unselected_out=sc.ReverseIterator(rest),
        d_num_selected_out=counts,
        select_first_part_op=lambda x: x < 0,
        select_second_part_op=lambda x: x >= 60,
        num_items=N,
    )
    assert arrays.list(rest) == [*X[X >= 60], *X[X < 60][::-1]]


def test_unique_by_key(arrays, run):
    keys, items, count = arrays.full(4), arrays.full(4, np.float32), arrays.full(1)
    run(
        "unique_by_key",
        d_in_keys=arrays.put([4, 4, 1, 4, 4, 7], np.int32),
        d_in_items=arrays.put([0, 1, 2, 3, 4, 5], np.float32),
        d_out_keys=keys,
        d_out_items=items,
        d_out_num_selected=count,
        op=OpKind.EQUAL_TO,
        num_items=5,
    )
    assert [*map(arrays.list, (keys, items, count))] == [[4, 1, 4, 99], [0, 2, 3, 99], [3]]


def test_unique_keys_alone():
    keys, count, nothing = np.zeros(3, np.int32), int32(0), sc.DiscardIterator()
    sc.unique_by_key(
        d_in_keys=np.int32([11, 15, 23, 12]),
        d_in_items=nothing,
        d_out_keys=keys,
        d_out_items=nothing,
        d_out_num_selected=count,
        op=lambda a, b: a // 10 == b // 10,
        num_items=4,
    )
    assert (keys.tolist(), count[0]) == ([11, 23, 12], 3)


# ---- Sorts ----

FLOATS = np.float32([1, -0.0, np.nan, 0, -np.inf, -np.nan, -0.0, -2, np.inf, 1])
RADIX_ORDER = [5, 4, 7, 1, 3, 6, 0, 9, 8, 2]
FALLING_RADIX_ORDER = [2, 8, 0, 9, 1, 3, 6, 7, 4, 5]


def test_merge_sort_is_stable_and_works_in_place(arrays, run):
    keys, values = arrays.put(X), arrays.put(np.arange(N, dtype=np.int32))
    run(
        "merge_sort",
        d_in_keys=keys,
        d_in_values=values,
        d_out_keys=keys,
        d_out_values=values,
        num_items=N,
        op=lambda a, b: np.uint8(a % 10 > b % 10),
    )
    order = np.argsort(-(X % 10), kind="stable")
    assert (arrays.list(keys), arrays.list(values)) == (list(X[order]), list(order))


def test_merge_sort_of_an_iterator_by_a_well_known_order():
    out = np.zeros(4, np.int64)
    sc.merge_sort(d_in_keys=sc.CountingIterator(5), d_out_keys=out, num_items=4, op=OpKind.GREATER)
    assert out.tolist() == [8, 7, 6, 5]
    with pytest.raises(ValueError, match="or neither"):
        sc.merge_sort(d_in_keys=X, d_in_values=X, d_out_keys=out, num_items=4, op=OpKind.LESS)
    with pytest.raises(ValueError, match="'d_out_keys' must be a device array"):
        sc.merge_sort(d_in_keys=X, d_out_keys=sc.DiscardIterator(), num_items=4, op=OpKind.LESS)


def test_radix_sort_puts_nans_at_the_end_of_their_sign(arrays, run):
    out = arrays.full(10, np.float32)
    keys = arrays.put(FLOATS)
    run("radix_sort", d_in_keys=keys, d_out_keys=out, num_items=10, order=SortOrder.ASCENDING)
    assert arrays.get(out).tobytes() == FLOATS[RADIX_ORDER].tobytes()


@pytest.mark.parametrize("order", SortOrder)
def test_a_long_radix_sort_of_any_bits(arrays, order):
    random = np.random.default_rng(0)
    bits = random.integers(0, 2**32, 20_000 if arrays.backend.is_emulated else 10**6, np.uint32)
    bits[::7] = random.choice(FLOATS, len(bits[::7])).view(np.uint32)
    mapped = np.where(bits > 2**31, ~bits, bits | 2**31)
    keys = arrays.put(bits.view(np.float32))
    sc.radix_sort(d_in_keys=keys, d_out_keys=keys, num_items=len(bits), order=order)
    expected = bits[np.argsort(~mapped if order.value else mapped, kind="stable")]
    assert np.array_equal(arrays.get(keys).view(np.uint32), expected)


def radix_order(keys, order, **bits):
    out, places = np.empty_like(keys), np.empty(len(keys), np.int64)
    sc.radix_sort(
        d_in_keys=keys,
        d_out_keys=out,
        d_in_values=np.arange(len(keys)),
        d_out_values=places,
        num_items=len(keys),
        order=order,
        **bits,
    )
    assert out.tobytes() == keys[places].tobytes()
    return places.tolist()


@pytest.mark.parametrize("dtype", ["f2", "f8", ">f4"])
def test_a_falling_radix_sort_is_stable(dtype):
    assert radix_order(FLOATS.astype(dtype), SortOrder.DESCENDING) == FALLING_RADIX_ORDER


def test_radix_sort_of_bool():
    assert radix_order(np.array([True, False, True]), SortOrder.ASCENDING) == [1, 0, 2]


@pytest.mark.parametrize("order", SortOrder)
@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_a_range_of_bits_is_taken_after_the_mapping(dtype, order):
    keys = (np.random.default_rng(0).normal(size=N) * 1e6).astype(dtype)
    bits = keys.view(np.uint32)
    mapped = np.where((keys < 0) & (dtype == "f4"), ~bits, bits ^ 1 << 31).astype(np.int64)
    for begin, end in [(0, 3), (28, None), (None, 17), (9, 9)]:
        digits = (mapped % (1 << (end or 32))) >> (begin or 0)
        expected = np.argsort(-digits if order.value else digits, kind="stable")
        assert radix_order(keys, order, begin_bit=begin, end_bit=end) == list(expected)
    with pytest.raises(ValueError, match="no range"):
        radix_order(keys, order, end_bit=33)


@pytest.mark.parametrize("selector", [0, 1])
def test_double_buffers(arrays, run, selector):
    halves = [arrays.put(FLOATS), arrays.full(10, np.float32)][:: -1 if selector else 1]
    keys = sc.DoubleBuffer(*halves)
    assert (keys.selector, keys.d_buffers[0] is keys.current() is halves[0]) == (0, True)
    assert keys.alternate() is halves[1]
    keys.selector = selector
    run("radix_sort", d_in_keys=keys, d_out_keys=None, num_items=10, order=SortOrder.ASCENDING)
    assert arrays.get(keys.current()).tobytes() == FLOATS[RADIX_ORDER].tobytes()


def test_segmented_sort(arrays, run):
    keys = sc.DoubleBuffer(arrays.put([*FLOATS, 1, 2, 3], np.float32), arrays.full(13, np.float32))
    values = sc.DoubleBuffer(arrays.put(range(13), np.int32), arrays.full(13))
    run(
        "segmented_sort",
        d_in_keys=keys,
        d_in_values=values,
        num_items=13,
        num_segments=2,
        start_offsets_in=arrays.put([0, 11], np.uint32),
        end_offsets_in=arrays.put([10, 13], np.int64),
        order=SortOrder.DESCENDING,
    )
    assert arrays.list(values.current()) == [*FALLING_RADIX_ORDER, 10, 12, 11]
    assert arrays.get(keys.current())[:10].tobytes() == FLOATS[FALLING_RADIX_ORDER].tobytes()


@pytest.mark.parametrize("words", [1, 6], ids=["moved", "gathered"])
def test_segmented_sort_writes_nothing_between_segments(backend, words):
    if words > 1:
        skip_emulator(backend)
    count, starts, ends = (
        30000,
        np.array([3, 50, 50, 9000, 29990]),
        np.array([9, 50, 70, 21000, 29999]),
    )
    keys = np.random.default_rng(0).integers(0, 999, count, np.int32)
    values = np.arange(count * words, dtype=np.int32).view([("v", "i4", (words,))])
    expected = [
        np.full(count, -1, np.int32),
        np.full(count * words, -1, np.int32).view(values.dtype),
    ]
    outs = [backend.put(each) for each in expected]
    sc.segmented_sort(
        d_in_keys=backend.put(keys),
        d_out_keys=outs[0],
        d_in_values=backend.put(values),
        d_out_values=outs[1],
        num_items=count,
        num_segments=len(starts),
        start_offsets_in=backend.put(starts),
        end_offsets_in=backend.put(ends),
        order=SortOrder.ASCENDING,
    )
    for start, end in zip(starts, ends, strict=True):
        order = start + np.argsort(keys[start:end], kind="stable")
        expected[0][start:end], expected[1][start:end] = keys[order], values[order]
    assert [backend.get(out).tobytes() for out in outs] == [each.tobytes() for each in expected]


def test_radix_sorts_take_arrays_of_numbers():
    pixels, given = np.zeros(2, Pixel.dtype), {"num_items": 2, "order": SortOrder.ASCENDING}
    with pytest.raises(TypeError, match="expected numbers"):
        sc.radix_sort(d_in_keys=pixels, d_out_keys=pixels, **given)
    with pytest.raises(TypeError, match="d_out_keys"):
        sc.radix_sort(d_in_keys=FLOATS, d_out_keys=X.copy(), **given)
    with pytest.raises(ValueError, match="must be a device array"):
        sc.radix_sort(d_in_keys=sc.CountingIterator(0), d_out_keys=X.copy(), **given)
    with pytest.raises(ValueError, match="must be None"):
        sc.radix_sort(d_in_keys=sc.DoubleBuffer(X, X), d_out_keys=X, **given)


# ---- Histograms and searches ----


def test_histogram_leaves_out_the_upper_level(arrays, run):
    counts = arrays.full(8)
    run(
        "histogram_even",
        d_samples=arrays.put(X),
        d_histogram=counts,
        num_output_levels=8,
        lower_level=np.int32(10),
        upper_level=np.int32(90),
        num_samples=N,
    )
    inside = X[(X >= 10) & (X < 90)]
    assert arrays.list(counts) == [*np.bincount((inside - 10) * 7 // 80), 99]


def histogram(samples, bins, lower, upper, dtype=np.uint64):
    counts = np.ones(bins, dtype)
    levels = {"num_output_levels": bins + 1, "lower_level": lower, "upper_level": upper}
    sc.histogram_even(d_samples=samples, d_histogram=counts, num_samples=len(samples), **levels)
    return counts.tolist()


def test_histogram_works_in_the_common_type():
    assert histogram(np.float32([0, 0.9, 1, 2.5, 3, np.nan, -1]), 3, 0, 3) == [2, 1, 1]
    assert histogram(np.uint8([0, 1, 2, 255]), 2, 0.5, 2.5) == [1, 1]
    assert histogram(np.uint8([0, 127, 128, 255]), 2, 0, 256) == [2, 2]
    assert histogram(np.uint64([2**62, 2**62 + 1, 2**62 + 2]), 2, 2**62, 2**62 + 2) == [1, 1]


def test_histogram_checks_its_levels():
    with pytest.raises(TypeError, match="must have the same dtype"):
        histogram(X, 2, 0, 1.0)
    with pytest.raises(ValueError, match="rising"):
        histogram(X, 2, 1.0, 1.0)
    with pytest.raises(TypeError, match="d_histogram"):
        histogram(X, 2, 0, 1, np.float32)


@pytest.mark.parametrize(("name", "side"), [("lower_bound", "left"), ("upper_bound", "right")])
def test_bounds(arrays, run, name, side):
    data, values, out = np.sort(X), numbers(50, 1), arrays.full(50, np.uintp)
    given = {"d_data": arrays.put(data), "d_values": arrays.put(values), "d_out": out}
    run(name, **given, num_items=900, num_values=50)
    assert arrays.list(out) == list(np.searchsorted(data[:900], values, side))


@pytest.mark.parametrize("comp", [OpKind.GREATER, lambda a, b: a > b])
def test_bounds_in_another_order(comp):
    out, values = np.zeros(3, np.uintp), sc.CountingIterator(4)
    data = np.int32([9, 5, 5, 1])
    sc.lower_bound(d_data=data, num_items=4, d_values=values, num_values=3, d_out=out, comp=comp)
    assert out.tolist() == [3, 1, 1]


def test_bounds_compare_integers_of_either_sign_exactly():
    out, data = np.zeros(1, np.uintp), np.arange(3, dtype=np.uint64) + 2**60
    sc.lower_bound(
        d_data=data, num_items=3, d_values=np.int64([2**60 + 2]), num_values=1, d_out=out
    )
    assert out[0] == 2


@pytest.mark.parametrize(
    ("wrong", "error", "message"),
    [
        ({"d_data": sc.CountingIterator(0)}, ValueError, "'d_data' must be a device array"),
        ({"d_out": sc.DiscardIterator()}, ValueError, "'d_out' must be a device array"),
        ({"d_out": np.zeros(1, np.int64)}, TypeError, "unsigned integer"),
        ({"d_out": np.zeros(1, np.uint32)}, ValueError, "pointer-sized"),
    ],
)
def test_bounds_check_their_arrays(wrong, error, message):
    with pytest.raises(error, match=message):
        sc.make_upper_bound(**{"d_data": X, "d_values": X, "d_out": np.zeros(1, np.uintp)} | wrong)


def test_a_segment_outside_the_items_is_reported():
    with pytest.raises(sw.BoundsError):
        sc.segmented_reduce(
            d_in=X,
            d_out=int32(0),
            num_segments=1,
            start_offsets_in=np.uint32([0]),
            end_offsets_in=np.int64([N + 1]),
            op=PLUS,
            h_init=int32(0),
        )
