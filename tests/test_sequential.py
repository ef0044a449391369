"""sw.sequential: any step, from left to right, in every algorithm that folds."""

import math
import pickle
from collections import namedtuple
from itertools import pairwise

import numpy as np
import pytest

import swath as sw
import swath.compute as sc
from folding import FOLDS, loop, looped, run
from outputs import Guarded, skip_emulator
from samples import assert_same, rng


def digest(h, x):
    return (h * 31 + x) % 1_000_003


DIGEST = sw.sequential(digest)


@pytest.mark.parametrize("name", FOLDS)
@pytest.mark.parametrize("init", [None, 7])
def test_every_fold_is_the_loop(backend, name, init):
    if init is None and name != "scan_columns":
        skip_emulator(backend)
    for shape in [(2, 1), (3, 40), (600, 19), (5, 3000)]:
        lines = rng().integers(
            0, 100, (shape[0] % 7 if name in ("reduce", "scan") else shape[0], shape[1])
        )
        assert_same(
            run(backend, name, lines, DIGEST, init), looped(name, lines, digest, init, "i8")
        )


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_scans_options_along_any_axis(backend, axis):
    x = rng().integers(0, 100, (5, 37, 3))
    init = rng().integers(0, 100, np.delete(x.shape, axis))
    result = sw.scan(
        backend.put(x), DIGEST, backend.put(init), axis=axis, exclusive=True, reverse=True
    )
    states = [init, *loop(digest, np.moveaxis(x, axis, 0)[::-1], init)][:-1]
    assert_same(backend.get(result), np.moveaxis(states[::-1], 0, axis))


def test_a_recurrent_step_has_a_state_of_its_own(backend):
    weights, signal = rng().random(4, "f4"), rng().standard_normal((50, 4), "f4")

    def step(h, item):
        return math.tanh(item.w * h + item.x)

    items = sw.zip(w=backend.put(weights), x=backend.put(signal))
    states = backend.get(sw.scan(items, sw.sequential(step), 0, axis=0))
    assert states.dtype == np.float32
    expected = loop(lambda h, x: np.tanh(weights * h + x), signal, np.zeros(4))
    np.testing.assert_allclose(states, expected, atol=1e-5)


def test_the_state_has_the_type_of_init():
    levels = np.array([200, 100, 50], np.uint8)
    add = sw.sequential(lambda total, x: total + x)
    assert_same(sw.reduce(levels, add, 1000), np.int64(1350))
    assert_same(sw.reduce(levels, add, 0.5), np.float64(350.5))
    assert_same(sw.reduce(levels, add, np.float32(0.5)), np.float32(350.5))
    assert_same(sw.reduce(levels, add, 0, dtype=np.int16), np.int16(350))
    assert_same(sw.reduce(levels, sw.sequential(lambda n, x: n), 1000), np.int64(1000))
    with pytest.raises(TypeError, match="operator's result"):
        sw.reduce(levels / 2, add, np.int32(0))

    Tally = namedtuple("Tally", "count total bins")

    def note(tally, x):
        bins = tally.bins.copy()
        bins[x // 128] += 1
        return tally.count + 1, tally.total + x / 2, bins

    tally = sw.reduce(levels, sw.sequential(note), Tally(0, 0, np.zeros(2, np.int32)))
    assert (tally["count"], tally["total"], tally["bins"].tolist()) == (3, 175, [2, 1])


def test_a_state_from_a_python_int_holds_a_uint64():
    items = np.array([3, 2**63 + 5, 7], np.uint64)
    peaks = sw.scan(items, sw.sequential(lambda peak, x: max(peak, x)), 0)
    assert_same(peaks, np.maximum.accumulate(items))


def test_a_time_or_string_as_init_cuts_no_result():
    laps = np.array([1500, 1700], "m8[ms]")
    assert_same(
        sw.scan(laps, sw.sequential(lambda t, x: t + x), np.timedelta64(0, "s")), laps.cumsum()
    )
    longest = sw.sequential(lambda best, word: word if len(word) > len(best) else best)
    assert sw.scan(np.array(["ab", "cde", "f"]), longest, "").tolist() == ["ab", "cde", "cde"]


def test_a_vector_is_a_state_inside_a_tuple():
    weights, signal = rng().random((3, 3)), rng().standard_normal(20)
    with pytest.raises(TypeError, match=r"as \(init,\)"):
        sw.scan(signal, sw.sequential(lambda h, x: np.tanh(weights @ h + x)), np.zeros(3))
    step = sw.sequential(lambda state, x: (np.tanh(weights @ state[0] + x),))
    expected = loop(lambda h, x: np.tanh(weights @ h + x), signal, np.zeros(3))
    np.testing.assert_allclose(sw.scan(signal, step, (np.zeros(3),))["f0"], expected)


def test_operators_in_c_and_built_in(backend):
    skip_emulator(backend)
    trades = np.array([(2, 0.5), (3, 2.0)], [("count", "i4"), ("price", "f4")])
    step = sw.c_op("double step(double cash, Trade t) { return 2 * cash - t.count * t.price; }")
    assert backend.get(sw.reduce(backend.put(trades), sw.sequential(step), 10)) == 32
    tenths = np.full(5000, 0.1, np.float32)
    assert_same(backend.get(sw.scan(backend.put(tenths), sw.sequential(sw.add))), tenths.cumsum())
    sums = sw.segmented_reduce(
        backend.put(np.arange(4)), backend.put([0, 0, 4]), sw.sequential(np.add)
    )
    assert backend.get(sums).tolist() == [0, 6]


def test_segments_that_are_empty_overlap_or_leave_gaps(backend):
    x = rng().integers(0, 100, 300)
    starts, ends = np.array([5, 0, 90, 7]), np.array([200, 0, 300, 8])
    items, ranges = backend.put(x), (backend.put(starts), backend.put(ends))
    totals = sw.segmented_reduce(items, ranges, DIGEST, backend.put(np.arange(4)))
    expected = [
        [k, *loop(digest, x[a:b], k)][-1] for k, (a, b) in enumerate(zip(starts, ends, strict=True))
    ]
    assert backend.get(totals).tolist() == expected

    offsets, scanned = [20, 20, 150, 151, 280], np.zeros(300, int)
    for start, end in pairwise(offsets):
        scanned[start:end] = loop(digest, x[start:end], 7)
    assert_same(backend.get(sw.segmented_scan(items, backend.put(offsets), DIGEST, 7)), scanned)
    skip_emulator(backend)
    with pytest.raises(sw.BoundsError, match="overlapped"):
        sw.segmented_scan(items, ranges, DIGEST, 7)
    with pytest.raises(sw.BoundsError, match="out of range"):
        sw.segmented_reduce(items, backend.put([0, 301]), DIGEST, 7)
    with pytest.raises(ValueError, match="segment was empty"):
        sw.segmented_reduce(items, ranges, DIGEST)
    sw.segmented_scan(items, backend.put(offsets), DIGEST, 7, out=items)
    assert_same(backend.get(items), np.r_[x[:20], scanned[20:280], x[280:]])


def test_runs_into_outputs_that_are_too_short(backend):
    keys, values = np.arange(30) // 3, np.arange(30)
    keys_out, totals = Guarded(backend, 4, int), Guarded(backend, 4, int)
    count = sw.reduce_by_key(
        backend.put(keys), backend.put(values), DIGEST, 7, out=(keys_out.array, totals.array)
    )
    assert backend.get(count) == 10
    keys_out.assert_filled_from(np.arange(10))
    totals.assert_filled_from([loop(digest, run, 7)[-1] for run in values.reshape(10, 3)])


def test_no_items():
    nothing = np.zeros(0, int)
    assert sw.reduce(nothing, DIGEST, 7) == 7
    assert sw.reduce(np.zeros((0, 2), int), DIGEST, 7, axis=0).tolist() == [7, 7]
    assert sw.reduce(np.zeros((0, 2), int), DIGEST, axis=1).size == 0
    assert sw.scan(nothing, DIGEST).size == sw.scan_by_key(nothing, nothing, DIGEST).size == 0
    assert sw.group_by(nothing, nothing, DIGEST, 7)[1].size == 0
    assert sw.segmented_reduce(nothing, [0], DIGEST, nothing).size == 0
    with pytest.raises(ValueError, match="no items needs 'init'"):
        sw.reduce(nothing, DIGEST)


def test_the_wrappers_are_operators_like_any_other():
    assert sw.reduce([1, 2], pickle.loads(pickle.dumps(DIGEST)), 1) == digest(digest(1, 1), 2)
    assert sw.transform(DIGEST, [1], 2).tolist() == [DIGEST(1, 2)] == [33]
    assert (
        sw.reduce(np.arange(99999), sw.sequential(sw.associative(digest)))
        == loop(digest, range(99999), None)[-1]
    )
    with pytest.raises(TypeError, match="expected a function"):
        sw.sequential(3)


def test_swath_compute_takes_the_wrappers_that_its_error_names():
    items, out = rng().integers(0, 100, 20_000), np.zeros(1, np.int64)
    call = {"d_in": items, "d_out": out, "num_items": len(items), "h_init": np.array([7])}
    with pytest.raises(ValueError, match=r"sw\.sequential"):
        sc.reduce_into(op=digest, **call)
    sc.reduce_into(op=sw.associative(digest), **call)
    assert out[0] != loop(digest, items, 7)[-1]
    sc.reduce_into(op=DIGEST, **call)
    assert out[0] == loop(digest, items, 7)[-1]
