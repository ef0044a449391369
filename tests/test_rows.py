"""sw.rows: the rows of an array as items.

Widths and lengths compile nothing, so each test tries many. The emulator gets one type and layout.
"""

import functools

import numpy as np
import pytest

import swath as sw
from orders import not_emulated
from samples import assert_same, rng

SHAPES = [(0, 3), (5, 0), (1, 1), (90, 1), (33, 3), (150, 4), (70, 13), (40, 2, 8), (9, 130)]
LAYOUTS = {
    "dense": lambda x: x,
    "sliced": lambda x: np.concatenate([x[:, :1], x], axis=1)[::-1, 1:],
    "transposed": np.asfortranarray,
}


def matrix(shape, dtype="i4"):
    return rng(len(shape) + shape[0]).integers(-3, 4, shape).astype(dtype)


def boundaries(count):
    """Even segments with gaps at the ends; then one with most rows, among many empty ones."""
    random = rng(count)
    yield np.sort(random.integers(0, count + 1, 12))
    yield np.sort([0, *random.integers(0, count // 16 + 1, 20), count, count])
    yield np.array([count // 2])


def sums(x, starts, ends):
    totals = [x[start:end].sum(0) for start, end in zip(starts, ends, strict=True)]
    return np.array(totals, x.sum().dtype).reshape(len(totals), *x.shape[1:])


def scans(x, starts, ends, scan=lambda part: part.cumsum(0)):
    scanned = np.zeros(x.shape, scan(x).dtype)
    for start, end in zip(starts, ends, strict=True):
        scanned[start:end] = scan(x[start:end])
    return scanned


def runs_of(count):
    """Keys, with their runs' starts and ends."""
    keys = (rng(count).random(count) < np.linspace(0, 0.5, count)).cumsum(dtype="i4")
    starts = np.unique(keys, return_index=True)[1]
    return keys, starts, np.r_[starts, count][1:]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_segments_of_any_length_are_folded(backend, small_tiles, layout):
    if layout != "dense":
        not_emulated(backend)
    for x in (LAYOUTS[layout](matrix(shape)) for shape in SHAPES):
        rows = sw.rows(backend.put(x))
        for offsets in boundaries(len(x)):
            given, ranges = backend.put(offsets), (offsets[:-1], offsets[1:])
            assert_same(backend.get(sw.segmented_reduce(rows, given, sw.add)), sums(x, *ranges))
            assert_same(backend.get(sw.segmented_scan(rows, given, sw.add)), scans(x, *ranges))


def test_an_embedding_bag_is_one_fold(backend, small_tiles):
    for table in (matrix(shape) for shape in SHAPES[1:]):
        ids = rng().integers(-len(table), len(table), 100)
        rows = sw.take(sw.rows(backend.put(table)), backend.put(ids))
        for offsets in boundaries(len(ids)):
            bags = sw.segmented_reduce(rows, backend.put(offsets), sw.add)
            assert_same(backend.get(bags), sums(table[ids], offsets[:-1], offsets[1:]))
    if not backend.is_emulated:
        lines = sw.take(sw.rows(backend.put(table)), backend.put(ids.reshape(5, 20)))
        bags = sw.reduce(lines, sw.add, axis=1)
        assert_same(backend.get(bags), table[ids.reshape(5, 20)].sum(1))
        cube = sw.take(sw.rows(backend.put(table)), backend.put(ids.reshape(5, 2, 10)))
        for axis in 1, (0, 2):
            with pytest.raises(ValueError, match="last axes"):
                sw.reduce(cube, sw.add, axis=axis)
    ids[50] = len(table)
    rows = sw.take(sw.rows(backend.put(table)), backend.put(ids))
    with pytest.raises(sw.BoundsError, match="index"):
        sw.segmented_reduce(rows, backend.put([0, 100]), sw.add)


def test_ranges_may_overlap_in_a_reduce_but_not_in_a_scan(backend, small_tiles):
    not_emulated(backend)
    x = matrix((150, 7))
    rows, starts, ends = sw.rows(backend.put(x)), [90, 0, 3, 60, 0], [150, 150, 40, 60, 149]
    ranges = backend.put(starts), backend.put(ends)
    assert_same(backend.get(sw.segmented_reduce(rows, ranges, sw.add)), sums(x, starts, ends))
    with pytest.raises(sw.BoundsError, match="overlapped"):
        sw.segmented_scan(rows, ranges, sw.add)
    scanned = sw.segmented_scan(rows, (backend.put([90, 3]), backend.put([149, 40])), sw.add)
    assert_same(backend.get(scanned), scans(x, [90, 3], [149, 40]))


def test_bad_offsets_are_reported(backend, small_tiles):
    rows = sw.rows(backend.put(matrix((150, 4))))
    for offsets in [0, 151], [-1, 9], [0, 140, 10, 150], [0, 2**63 - 1, -(2**63), 150]:
        with pytest.raises(sw.BoundsError, match="offsets"):
            sw.segmented_reduce(rows, backend.put(offsets), sw.add)


def test_an_init_broadcasts_and_is_needed_for_an_empty_segment():
    x, offsets = matrix((2000, 3)), [0, 0, 1999, 2000]
    best = np.array([np.full(3, -9), x[:1999].max(0), x[1999]], "i4")
    for init in np.array([-8, 9, 1], "i4"), np.array([[-8], [9], [1]], "i4"):
        found = sw.segmented_reduce(sw.rows(x), offsets, sw.maximum, init)
        assert_same(found, np.maximum(best, init))
    with pytest.raises(ValueError, match=r"'init' has the shape \(2\).*\(3, 3\)"):
        sw.segmented_reduce(sw.rows(x), offsets, sw.maximum, [1, 2])
    with pytest.raises(ValueError, match="empty"):
        sw.segmented_reduce(sw.rows(x), offsets, sw.maximum)
    with pytest.raises(ValueError, match="needs 'init'"):
        sw.reduce(sw.rows(x)[:0], sw.maximum)
    assert_same(
        sw.reduce(sw.rows(x), sw.maximum, np.array([9, -8, 1], "i4")), np.array([9, 3, 3], "i4")
    )


def test_flat_and_keyed_folds(backend, small_tiles):
    not_emulated(backend)
    for x in map(matrix, SHAPES):
        rows, (keys, *runs) = sw.rows(backend.put(x)), runs_of(len(x))
        assert_same(backend.get(sw.reduce(rows[1:], sw.add)), x[1:].sum(0))
        scanned = sw.scan(sw.reverse(rows), sw.add, reverse=True)
        assert_same(backend.get(scanned), x.cumsum(0)[::-1])
        firsts, totals = backend.get(sw.reduce_by_key(backend.put(keys), rows, sw.add))
        assert_same(firsts, keys[runs[0]])
        assert_same(totals, sums(x, *runs))
        scanned = sw.scan_by_key(backend.put(keys), rows, sw.add, exclusive=True)
        assert_same(backend.get(scanned), scans(x, *runs) - x)


def test_short_outputs_are_not_overrun(backend, small_tiles):
    x, (keys, *runs) = matrix((150, 4)), runs_of(150)
    rows, kept, totals = sw.rows(backend.put(x)), backend.put(0 * x), backend.put(0 * x.cumsum(0))
    assert backend.get(sw.select(rows, backend.put(keys > 0), out=kept[:3])) == (keys > 0).sum()
    assert_same(backend.get(kept), np.r_[x[keys > 0][:3], 0 * x[3:]])
    count = sw.reduce_by_key(backend.put(keys), rows, sw.add, out=(sw.discard(), totals[:3]))
    assert backend.get(count) == len(runs[0])
    assert_same(backend.get(totals), np.r_[sums(x, *runs)[:3], 0 * x[3:]])


def clipped(a, b):
    """Associative only where no item is negative, and so checked."""
    return min(a + b, 100)


def test_an_operator_is_checked_element_by_element(backend, small_tiles):
    x = matrix((150, 5), "i8")
    x[:, :4] = np.abs(x[:, :4])
    x[:, 4] = 40 * x[:, 0] * (-1) ** (np.arange(150) // 9)
    good, offsets = np.ascontiguousarray(x[:, :4]), backend.put([0, 7, 150])
    out = backend.put(good)
    sw.segmented_scan(sw.rows(out), offsets, clipped, out=out)
    assert_same(backend.get(out), np.minimum(scans(good, [0, 7], [7, 150]), 100))
    with pytest.raises(ValueError, match="sequential"):
        sw.segmented_scan(sw.rows(backend.put(x)), offsets, clipped)
    if backend.is_emulated:
        return
    loop = functools.reduce(lambda a, b: np.minimum(a + b, 100), x)
    rows, whole = sw.rows(backend.put(x)), backend.put([0, 150])
    assert_same(backend.get(sw.segmented_reduce(rows, whole, sw.sequential(clipped)))[0], loop)
    with pytest.raises(ValueError, match="sequential"):
        sw.segmented_reduce(rows, whole, clipped)


def test_float_sums_are_accurate_and_ignore_addresses(backend):
    not_emulated(backend)
    x = rng().random((200_000, 12), "f4") + np.float32(0.1)
    offsets, narrower = np.array([0, 3, 190_000, 200_000]), x[:, 1:9]
    found = [
        backend.get(sw.segmented_reduce(sw.rows(backend.put(each)), backend.put(offsets), sw.add))
        for each in (narrower, narrower.copy())
    ]
    assert found[0].tobytes() == found[1].tobytes()
    exact = sums(narrower.astype("f8"), offsets[:-1], offsets[1:])
    np.testing.assert_allclose(found[0], exact, rtol=3e-7)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "f4", ">f4", "f8", "c8", "c16"])
def test_types_and_long_inputs(real_gpu, dtype):
    for shape in (300_000, 16), (70_000, 33), (3000, 1024):
        x = (matrix(shape) > 2).astype(dtype)
        rows, mask = sw.rows(real_gpu.put(x)), rng().random(len(x)) < 0.4
        assert np.array_equal(real_gpu.get(sw.select(rows, real_gpu.put(mask))), x[mask])
        for offsets in boundaries(len(x)):
            found = real_gpu.get(sw.segmented_reduce(rows, real_gpu.put(offsets), sw.add))
            exact = sums(x.real.astype("i8"), offsets[:-1], offsets[1:])
            assert np.array_equal(found, exact.astype(found.dtype))
        found = real_gpu.get(sw.segmented_scan(rows, real_gpu.put([0, len(x)]), sw.add))
        assert np.array_equal(found, x.real.astype("i8").cumsum(0).astype(found.dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_are_moved(backend, small_tiles, layout):
    if layout != "dense":
        not_emulated(backend)
    types = "i4", "u1", "i2"  # Dense rows share one kernel, with a loop for each unit of bytes.
    for place, shape in enumerate(SHAPES):
        x = LAYOUTS[layout](matrix(shape, types[place % 3 if layout == "dense" else 0]))
        rows, mask = sw.rows(backend.put(x)), rng(place).random(len(x)) < place / 8
        assert_same(backend.get(sw.select(rows, backend.put(mask))), x[mask])
        if backend.is_emulated:
            continue
        keys, starts, _ = runs_of(len(x))
        assert_same(backend.get(sw.unique_by_key(backend.put(keys), rows))[1], x[starts])
        moved = backend.get(sw.sort_by_key(backend.put(-keys), rows))[1]
        assert_same(moved, x[np.argsort(-keys, kind="stable")])


def test_a_take_gathers_and_scatters_rows(backend):
    not_emulated(backend)
    x, ids = matrix((9, 5)), np.array([3, -1, 0, 3, 8, 3])
    table, expected = backend.put(x), x.copy()
    taken = sw.take(sw.rows(table), backend.put(ids))
    assert_same(np.asarray(taken), x[ids])
    assert_same(np.asarray(sw.reverse(taken)[1:]), x[ids][::-1][1:])
    assert_same(taken[1], x[-1])
    taken[...] = backend.put(x[:6] * 7)
    expected[ids] = x[:6] * 7
    assert_same(backend.get(table), expected)
    sw.select(sw.rows(backend.put(x)), backend.put(np.arange(9) > 4), out=taken)
    expected[ids[:4]] = x[5:]
    assert_same(backend.get(table), expected)
    with pytest.raises(sw.BoundsError):
        sw.take(sw.rows(table), backend.put(ids + 1))[...] = backend.put(x[:6])
    assert_same(backend.get(table), expected)


def test_rows_as_keys_go_as_in_numpy(backend):
    not_emulated(backend)
    extras = {"return_index": True, "return_inverse": True, "return_counts": True}
    for x in (matrix(shape) // 2 for shape in SHAPES):
        rows, expected = sw.rows(backend.put(x)), np.unique(x, axis=0, **extras)
        for found, wanted in zip(backend.get(sw.unique(rows, **extras)), expected, strict=True):
            assert_same(found, wanted)
        order = np.argsort(expected[2], kind="stable")
        assert_same(backend.get(sw.argsort(rows)), order)
        keys, totals = backend.get(sw.group_by(rows, rows, sw.add))
        assert_same(keys, expected[0])
        assert_same(totals, (keys.T * expected[3]).T)
        for found, wanted in zip(
            backend.get(sw.run_lengths(sw.rows(backend.put(x[order])))), expected[::3], strict=True
        ):
            assert_same(found, wanted)


def test_nans_are_one_key_but_no_run():
    x = np.array([[np.nan, 0.0], [np.nan, -0.0], [1, 2]])
    assert_same(sw.unique(sw.rows(x)), x[[2, 0]])
    assert_same(sw.run_ids(sw.rows(x)), np.arange(3))


def test_groups_of_rows_are_folded_in_order(backend):
    not_emulated(backend)
    x, keys = matrix((3000, 6)), rng().integers(0, 40, 3000, "i4") ** 2 // 500
    found = sw.group_by(backend.put(keys), sw.rows(backend.put(x)), lambda a, b: b)
    lasts = len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]
    assert_same(backend.get(found)[1], x[lasts])


def test_a_predicate_gets_a_whole_row(backend):
    not_emulated(backend)
    x = matrix((300, 2, 40))
    chosen, parts = (
        x[:, 1].sum(1) > 0,
        sw.partition(sw.rows(backend.put(x)), lambda r: r[1].sum() > 0),
    )
    assert_same(backend.get(parts)[0], x[chosen])
    assert_same(backend.get(parts)[1], x[~chosen])
    with pytest.raises(TypeError, match=r"contiguous.*mask"):
        sw.select(sw.rows(backend.put(x[:, 0].T)), lambda r: r[0] > 0)


def test_the_width_is_not_compiled_in():
    def fold_and_move(width):
        rows = sw.rows(matrix((20, width)))
        return sw.segmented_reduce(rows, [0, 20], sw.add), sw.select(rows, np.ones(20, bool))

    fold_and_move(4)
    loaded = sw.cache_info().loaded
    for width in 1, 7, 1000:
        fold_and_move(width)
    assert sw.cache_info().loaded == loaded


REFUSALS = {
    "argmax": lambda rows: sw.argmax(rows),
    "top_k": lambda rows: sw.top_k(rows, 1),
    "histogram": lambda rows: sw.histogram(rows, 2),
    "searchsorted": lambda rows: sw.searchsorted(rows, [1]),
    "merge": lambda rows: sw.merge(rows, rows),
    "segmented_sort": lambda rows: sw.segmented_sort(rows, [0, 2]),
    "segmented_argmin": lambda rows: sw.segmented_argmin(rows, [0, 2]),
    "select": lambda rows: sw.select([1, 2, 3, 4], rows),
    "sort": lambda rows: sw.sort(rows, less=sw.c_op("bool less(T a, T b) { return a < b; }")),
    "an argument": lambda rows: sw.argmax(rows, key=lambda row: row[0]),
    "scan": lambda rows: sw.scan([1, 2, 3, 4], sw.add, out=rows),
    "'xs'": lambda rows: sw.transform(lambda row: row[0], rows),
    "argument 'xs'": lambda rows: sw.zip(rows, rows),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_what_takes_no_rows_says_so(name):
    rows = sw.rows(matrix((4, 3)))
    for each in rows, rows[::-1]:
        with pytest.raises(TypeError, match=f"{name}.* has rows"):
            REFUSALS[name](each)


def test_bad_shapes_are_named():
    rows = sw.rows(matrix((4, 3)))
    with pytest.raises(ValueError, match="no axis"):
        sw.rows(3)
    with pytest.raises(ValueError, match=r"'out': expected rows of the shape \(3\)"):
        sw.scan(rows, sw.add, out=np.zeros((3, 4), "i8"))
    with pytest.raises(ValueError, match="'out': expected 4 rows, got 5"):
        sw.scan(rows, sw.add, out=np.zeros((5, 3), "i8"))
    with pytest.raises(ValueError, match="3 keys, but 4 values"):
        sw.sort_by_key([1, 2, 3], rows)
    with pytest.raises(ValueError, match=r"4 keys, but 12 values.*sw\.rows"):
        sw.group_by([1, 2, 3, 4], matrix((4, 3)), sw.add)
    with pytest.raises(ValueError, match=r"has \(4, 3\).*sw\.rows"):
        sw.select(matrix((4, 3)), [True] * 4)
    with pytest.raises(ValueError, match="'offsets' is one number"):
        sw.segmented_reduce(rows, 2, sw.add)
