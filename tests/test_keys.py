"""Keys of several fields, their directions and their NaNs; and options that could be misread."""

import collections

import numpy as np
import pytest

import swath as sw


def table(dtype, count=500):
    rng = np.random.default_rng(5)
    rows = np.zeros(count, dtype)
    rows["f0"], rows["f1"] = rng.integers(0, 4, count), rng.integers(-3, 3, count)
    rows["f1"][::7] = np.nan
    return rows


def ranked(rows, signs):
    """NaN is last in either direction."""
    return np.lexsort((signs[1] * rows["f1"].astype(float), signs[0] * rows["f0"].astype(int)))


def same(a, b):
    return all(np.array_equal(a[name], b[name], equal_nan=True) for name in ("f0", "f1"))


def test_a_direction_for_each_field(backend):
    rows = table("u2,f4")
    order = sw.argsort(backend.put(rows), descending=[True, False])
    assert np.array_equal(backend.get(order), ranked(rows, (-1, 1)))


@pytest.mark.parametrize("dtype", ["i8,>f8", "u1,f2,(300,)u1"])
def test_directions_of_long_keys(dtype):
    rows = table(dtype)
    descending = [False, True, False][: len(rows.dtype)]
    ordered = rows[ranked(rows, (1, -1))]
    assert same(sw.sort(rows, descending=descending), ordered)
    assert same(sw.merge(ordered[::2], ordered[1::2], descending=descending), ordered)


def test_directions_in_a_search(backend):
    rows = table("u2,f4")
    ordered = rows[ranked(rows, (-1, 1))]
    firsts = [next(i for i in range(len(rows)) if same(ordered[i], row)) for row in rows[:20]]
    found = sw.searchsorted(backend.put(ordered), backend.put(rows[:20]), descending=(True, False))
    assert backend.get(found).tolist() == firsts


def test_directions_follow_the_key_or_the_order():
    rows = np.array([(1, 5), (2, 6), (1, 6), (2, 5)], "i4,i4")
    assert sw.argsort(rows, key=["f1", "f0"], descending=[True, False]).tolist() == [2, 1, 0, 3]
    assert sw.argsort(rows, key=["f1", "f0"], descending=[False, True]).tolist() == [3, 0, 1, 2]
    assert sw.argsort(rows[::-1], order="f1", descending=[True]).tolist() == [1, 2, 3, 0]
    assert sw.argsort(rows, key="f1", descending=np.array([False])).tolist() == [0, 3, 1, 2]
    ordered = sw.segmented_sort(rows, [0, 3, 4], descending=[False, True])
    assert ordered.tolist() == [(1, 6), (1, 5), (2, 6), (2, 5)]
    with pytest.raises(ValueError, match="3 directions, but the key has 2 fields"):
        sw.sort(rows, descending=[True, False, True])
    with pytest.raises(ValueError, match="does not go with 'less'"):
        sw.sort(rows, less=lambda a, b: a.f0 < b.f0, descending=[True, False])


X = np.array([3, 1, 2])
FLAGS = {
    "descending": lambda flag: sw.sort(X, descending=flag),
    "largest": lambda flag: sw.top_k(X, 1, largest=flag),
    "reverse": lambda flag: sw.scan(X, sw.add, reverse=flag),
    "exclusive": lambda flag: sw.segmented_scan(X, [0, 3], sw.add, exclusive=flag),
    "return_counts": lambda flag: sw.unique(X, return_counts=flag),
}


@pytest.mark.parametrize("name", FLAGS)
@pytest.mark.parametrize("flag", ["False", [[False]], -1])
def test_an_option_is_not_taken_for_its_truth(name, flag):
    with pytest.raises(TypeError, match=f"'{name}': expected True or False"):
        FLAGS[name](flag)


def test_a_tuple_of_arrays_is_a_key_of_several_fields():
    a, b, values = np.array([2, 1, 2, 2]), [0.5, 0.5, 0.5, 1.5], np.array([1, 2, 4, 8])
    (first, second), sums = sw.group_by((a, b), values, sw.add)
    assert (first.tolist(), second.tolist()) == ([1, 2, 2], [0.5, 0.5, 1.5])
    assert sums.tolist() == [2, 5, 8]
    _, (sums, totals) = sw.group_by((a, b), (values, a), sw.add)
    assert (sums.tolist(), totals.tolist()) == ([2, 5, 8], [1, 4, 2])
    assert sw.sort_by_key((a, b), values)[1].tolist() == [2, 1, 4, 8]
    assert sw.scan_by_key((a, a), values, sw.add).tolist() == [1, 2, 4, 12]
    named = collections.namedtuple("Key", "a b")(a, b)
    assert sw.run_ids(named, equal=lambda p, q: p.b == q.b).tolist() == [0, 0, 0, 1]
    assert sw.run_ids((1, 1, 2)).tolist() == [0, 0, 1]


def test_nans_in_fields_of_keys_are_equal(backend):
    a, b = backend.put([1, 2, 1, 1, 2]), backend.put([np.nan, np.nan, -np.nan, 0.0, np.nan])
    (first, second), sums = backend.get(
        sw.group_by(sw.zip(a, b), backend.put([1, 2, 4, 8, 16]), sw.add)
    )
    assert first.tolist() == [1, 1, 2] and sums.tolist() == [8, 5, 18]
    assert np.array_equal(second, [0, np.nan, np.nan], equal_nan=True)


def test_unique_records_with_every_kind_of_nan():
    nan, rows = np.nan, np.zeros(5, "c8,M8[s],(2,)>f2,u1")
    rows["f0"] = [complex(nan, 1), complex(nan, 2), complex(1, nan), 3, complex(nan, 3)]
    rows["f1"], rows["f2"], rows["f3"] = "NaT", [1, nan], [7, 8, 7, 7, 7]
    _, firsts, counts = sw.unique(rows, return_index=True, return_counts=True)
    assert (firsts.tolist(), counts.tolist()) == ([3, 0, 1], [1, 3, 1])
    assert sw.run_ids(rows[[0, 0]]).tolist() == [0, 1]


GRID, OFFSETS = np.arange(12).reshape(4, 3), np.array([0, 2, 4])


@pytest.mark.parametrize(
    "call",
    [
        lambda x: sw.segmented_reduce(x, OFFSETS, sw.add),
        lambda x: sw.segmented_scan(x, OFFSETS, sw.add),
        lambda x: sw.segmented_argmin(x, OFFSETS),
        lambda x: sw.segmented_select(x, OFFSETS, bool),
        lambda x: sw.segmented_sort(x, OFFSETS),
        lambda x: sw.segmented_argsort(x, OFFSETS),
    ],
)
def test_segments_have_one_axis(call):
    with pytest.raises(ValueError, match=r"'x': expected one axis.*\(4, 3\).*reshape"):
        call(GRID)


def test_a_single_column_has_one_axis():
    assert sw.segmented_reduce(GRID[:, :1], OFFSETS, sw.add).tolist() == [3, 15]


def in_c(result, body):
    return sw.c_op(f"{result} f(T a, T b) {{ {body} }}")


@pytest.mark.parametrize(
    "relation",
    [
        lambda a, b: a - b,
        in_c("int", "return a - b;"),
        in_c("bool", "return (a > b) - (a < b);"),
        in_c("bool", "if (a == b) return 0; return (a < b ? -1 : 1);"),
        in_c("int", "int d = a - b; return d;"),
        in_c("T", "return a >> b;"),
    ],
)
def test_a_three_way_comparison_is_refused(relation):
    with pytest.raises(TypeError, match="'less' must return true or false"):
        sw.sort(X.astype("u8"), less=relation)
    with pytest.raises(TypeError, match="'equal' must return true or false"):
        sw.run_ids(X.astype("u8"), equal=relation)


@pytest.mark.parametrize(
    "less",
    [
        in_c("int", "if (a == b) return 0; return a < 0 ? 1 : (a - b < 0) & !(a >= b);"),
        in_c("bool", "bool r = a < b; return r;"),
    ],
)
def test_a_comparison_in_c_may_be_an_int(less):
    assert sw.sort(X, less=less).tolist() == [1, 2, 3]
