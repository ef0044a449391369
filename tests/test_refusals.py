"""Calls that could only go silently wrong are refused, and their near neighbours work."""

import numpy as np
import pytest

import swath as sw
from samples import Pixel

A = np.array


def anything(value):
    return value >= 0


def narrow(count, dtype="u1"):
    return np.zeros(count, dtype)


TOO_NARROW = {
    "argmax": lambda x: sw.argmax(x, out=narrow(1)),
    "argmax as a half": lambda x: sw.argmax(np.arange(4098), out=narrow(1, "f2")),
    "count through a take": lambda x: sw.count(x, anything, out=sw.take(narrow(1), A([0]))),
    "run_ids": lambda x: sw.run_ids(x, out=narrow(300)),
    "run_lengths": lambda x: sw.run_lengths(x, out=(sw.discard(), narrow(300))),
    "overlapping ranges": lambda x: sw.segmented_select(
        x[:100], (A([0] * 3), A([100] * 3)), anything, out=(sw.discard(), narrow(4))
    ),
}


@pytest.mark.parametrize("case", TOO_NARROW)
def test_an_index_or_count_never_wraps(case):
    with pytest.raises(TypeError, match="may have to hold"):
        TOO_NARROW[case](np.arange(300))


def test_a_record_init_does_not_narrow_the_items():
    wide = A([(2**40, 1, 0), (1, 2, 0)], [(name, "i8") for name in "rgb"])
    with pytest.raises(TypeError, match="dtype="):
        sw.reduce(wide, lambda a, b: a if a.r > b.r else b, Pixel(0, 0, 0))
    with pytest.raises(TypeError, match="no integer holds both"):
        sw.reduce(np.ones(3, "u8"), sw.maximum, np.int8(0))


def test_a_captured_number_must_fit_its_parameter():
    source = "int f(int x, int k) { return x * k; }"
    assert sw.transform(sw.c_op(source, 3), np.int32([2])) == 6
    with pytest.raises(ValueError, match="not a value of int32"):
        sw.c_op(source, 2**40 + 1)


def test_python_numbers_are_not_rounded_for_other_inputs():
    assert sw.transform(sw.add, A([1.0]), 0.1j) == 1 + 0.1j
    assert sw.transform(lambda w, x, k: x * k, np.ones(1, "f2"), A([1.0]), 0.1) == 0.1


COMPUTED_TWICE = {
    "scan": lambda m: sw.scan(m, sw.add),
    "scan along an axis": lambda m: sw.scan(sw.zip(m[:, None], np.ones(3)), sw.add, axis=0),
    "select": lambda m: sw.select(m, anything),
    "run_lengths": sw.run_lengths,
    "segmented_select": lambda m: sw.segmented_select(m, A([0, 4]), anything),
    "offsets": lambda m: sw.segmented_reduce(np.ones(9), m, sw.add),
    "ranges": lambda m: sw.segment_ids((np.zeros(4, int), m)),
}


@pytest.mark.parametrize("case", COMPUTED_TWICE)
def test_an_updating_map_is_never_computed_twice(case):
    calls = np.zeros(1, int)
    tickets = sw.map(lambda _: sw.atomic_add(calls, 0, 1), np.ones(4))
    with pytest.raises(TypeError, match="more than once"):
        COMPUTED_TWICE[case](tickets)
    assert sw.reduce(tickets, sw.add) == 6


def test_an_updating_predicate_runs_once_over_overlapping_ranges():
    calls = np.zeros(1, int)
    ranges = A([0, 0]), A([4, 4])
    items, _ = sw.segmented_select(np.arange(4), ranges, lambda _: sw.atomic_add(calls, 0, 1) >= 0)
    assert (items.tolist(), calls[0]) == ([0, 1, 2, 3] * 2, 4)


def test_shapes_that_are_probably_mistakes():
    with pytest.raises(ValueError, match=r"'mask' has the shape \(3, 2\)"):
        sw.select(np.ones((2, 3)), np.ones((3, 2), bool))
    with pytest.raises(ValueError, match="starts and ends as a tuple"):
        sw.segmented_reduce(np.arange(6), [A([0, 1]), A([3, 6])], sw.add)
    with pytest.raises(TypeError, match="'offsets': expected integers"):
        sw.segment_ids(sw.map(lambda v: v * 0.5, A([0, 2, 4])))


def test_the_outputs_of_a_segmented_select_may_not_share_memory():
    out = np.zeros(6, int)
    with pytest.raises(ValueError, match="share memory"):
        sw.segmented_select(np.arange(6), A([0, 3, 6]), anything, out=(out, out[:3]))


def test_lengths_whose_sum_would_wrap():
    with pytest.raises(sw.BoundsError):
        sw.segment_ids((A([0] * 5), A([2**62] * 4 + [3])))


def test_a_bad_range_is_not_taken_for_an_empty_one(backend):
    with pytest.raises(sw.BoundsError):
        sw.segmented_reduce(backend.put([1.0]), (backend.put([0]), backend.put([2])), sw.maximum)


def test_an_outputs_operator_sees_nothing_from_a_gap(backend):
    table, out = backend.put([7, 8, 9]), backend.put([99] * 4)
    looked_up = sw.map_output(lambda v: table[v - 100], out)
    sw.segmented_scan(backend.put([100, 1, 100, 1]), backend.put([0, 2]), sw.add, out=looked_up)
    assert backend.get(out).tolist() == [7, 8, 99, 99]


def test_a_gpu_result_compares_by_value(gpu):
    total = sw.reduce(gpu.put([1, 2, 3]), sw.add)
    assert (total == 6, total != 6) == (True, False)
    with pytest.raises(ValueError, match="more than one"):
        assert gpu.put([1, 2]) == 1
    with pytest.raises(TypeError, match="'other'"):
        assert total == object()
