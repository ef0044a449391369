"""Times keep their values across units and libraries, or the call fails."""

import datetime
import operator

import numpy as np
import pytest

import swath as sw
from swath._operators.translator import translate

YEAR_2020 = np.array(["2020-01-01T00:00:00.000000001", "2020-06-01"], "M8[ns]")
FAR, EARLY = datetime.datetime(9999, 12, 31), datetime.date(1, 1, 1)
LAST = 2**63 - 1


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def all_comparisons(a, b):
    return a < b, a <= b, a == b, a != b, a > b, a >= b


def test_a_captured_time_outside_the_unit_compares(backend):
    def op(t):
        return t < FAR, t >= FAR, t > EARLY, t == EARLY, t != FAR

    times = np.append(YEAR_2020, np.array([LAST, -LAST, "NaT"], "M8[ns]"))
    result = backend.get(sw.transform(op, backend.put(times))).tolist()
    assert result == [(True, False, True, False, True)] * 4 + [(False, False, False, False, True)]


@pytest.mark.parametrize(
    ("coarse", "fine", "lengths"), [("m8[s]", "m8[ns]", (10**9, 1)), ("M8[3ms]", "M8[2ms]", (3, 2))]
)
def test_comparisons_are_those_of_pythons_integers(coarse, fine, lengths):
    edge = LAST // lengths[0]
    ticks = [0, 2, 3, -1, edge, edge + 1, -edge - 1, edge * lengths[0], LAST, -LAST, 2**55]
    a, b = np.array(ticks).view(coarse)[:, None], np.array(ticks).view(fine)
    wanted = [[all_comparisons(x * lengths[0], y * lengths[1]) for y in ticks] for x in ticks]
    assert sw.transform(all_comparisons, a, b).tolist() == wanted
    equal = np.asarray(sw.asarray(a) == sw.asarray(b))
    assert equal.tolist() == [[each[2] for each in row] for row in wanted]


def test_years_compare_with_nanoseconds():
    years = np.array(["1000", "2020", "2021", "9999"], "M8[Y]")
    assert sw.transform(operator.lt, years, YEAR_2020[0]).tolist() == [True, True, False, False]


@pytest.mark.parametrize("descending", [False, True])
def test_searches_across_units(backend, descending):
    step = -1 if descending else 1
    items = np.append(np.array([-LAST, 0, LAST], "M8[ns]")[::step], np.datetime64("NaT", "ns"))
    needles = np.array([EARLY, "1970-01-01", FAR, "NaT"], "M8[D]")
    for side, up, down in [
        ("left", [0, 1, 3, 3], [3, 1, 0, 3]),
        ("right", [0, 2, 3, 4], [3, 2, 0, 4]),
    ][: 1 if backend.is_emulated else 2]:
        found = sw.searchsorted(
            backend.put(items), backend.put(needles), side, descending=descending
        )
        assert backend.get(found).tolist() == (down if descending else up)


def test_searches_for_pythons_times():
    assert sw.searchsorted(YEAR_2020, [EARLY, FAR]).tolist() == [0, 2]
    assert sw.searchsorted(np.array([EARLY, FAR], "M8[D]"), YEAR_2020).tolist() == [1, 1]
    events = np.array([(1, t) for t in YEAR_2020], [("id", "i4"), ("at", "M8[ns]")])
    assert sw.searchsorted(events, FAR, key="at") == sw.searchsorted(events, (1, FAR)) == 2


def test_a_cast_that_overflows_fails(backend):
    days = sw.asarray(backend.put(np.array(["2020-01-01", FAR, "NaT"], "M8[D]")))
    assert days[::2].astype("M8[ns]").get().tolist() == [1577836800 * 10**9, None]
    with pytest.raises(ValueError, match="did not fit the unit"):
        days.astype("M8[ns]")


def assign(value):
    target = sw.asarray(YEAR_2020.copy())
    try:
        target[...] = value
    finally:
        assert value is None or target.get()[0] == YEAR_2020[0]


@pytest.mark.parametrize(
    "call",
    [
        lambda: sw.merge(YEAR_2020, np.array([FAR], "M8[D]")),
        lambda: sw.transform(lambda t: FAR - t, YEAR_2020),
        lambda: sw.transform(lambda t: max(t, FAR), YEAR_2020),
        lambda: sw.transform(lambda t: t.astype("M8[ns]"), np.array([FAR], "M8[us]")),
        lambda: sw.transform(lambda t: t < np.datetime64("9999-01-01", "ns"), YEAR_2020),
        lambda: sw.transform(sw.maximum, YEAR_2020, FAR),
        lambda: sw.transform(lambda t: t, np.array([FAR] * 2, "M8[us]"), out=YEAR_2020.copy()),
        lambda: sw.reduce(YEAR_2020, sw.maximum, FAR),
        lambda: sw.sort([YEAR_2020[0], np.datetime64(FAR)]),
        lambda: sw.sort([datetime.timedelta.max]),
        lambda: assign(FAR),
        lambda: assign([np.datetime64(FAR)] * 2),
        lambda: assign(np.datetime64(FAR)),
        lambda: assign("9999-12-31"),
    ],
)
def test_no_time_wraps(call):
    with pytest.raises((ValueError, TypeError), match="not fit"):
        call()


def test_times_that_the_host_can_check_need_no_check_in_the_kernel():
    start = datetime.date(2020, 1, 1)

    def op(t):
        return t - start + np.timedelta64(3, "h"), t < FAR

    translation = translate(op, (YEAR_2020.dtype,))
    assert "sw_bounds" not in translation.source
    assert translation.captures(op) is not None
    start = EARLY
    assert translation.captures(op) is None


def test_times_made_in_the_operator(pd):
    def op(t):
        later = t + datetime.timedelta(days=days, hours=0.5) + pd.Timedelta(1, "ns")
        return t < datetime.datetime(9999, 12, 31), t < pd.Timestamp("2020-02-01"), later - t

    for days in (0, 1):
        gap = (86400 * days + 1800) * 10**9 + 1
        assert sw.transform(op, YEAR_2020).tolist() == [(True, True, gap), (True, False, gap)]
    with pytest.raises(sw.CompileError, match="present time"):
        sw.transform(lambda t: t < pd.Timestamp("now"), YEAR_2020)


def test_a_list_of_both_kinds_is_refused():
    with pytest.raises(TypeError, match="both datetimes and timedeltas"):
        sw.sort([FAR, datetime.timedelta(1)])


def test_pandas_times_as_captures(pd):
    def op(t):
        return t == at, t + gap, t if t > at else pd.NaT, t - at == pd.NaT, (t - at) + pd.NaT

    at, gap = pd.Timestamp(YEAR_2020[0]), pd.Timedelta(1, "ns")
    result = sw.transform(op, YEAR_2020)
    assert result["f0"].tolist() == [True, False]
    assert (result["f1"] - YEAR_2020).tolist() == [1, 1]
    assert np.isnat(result["f2"]).tolist() == [True, False]
    assert not result["f3"].any()
    assert result["f4"].dtype.kind == "m" and np.isnat(result["f4"]).all()
    at = pd.NaT
    assert not sw.transform(lambda t: t > at, YEAR_2020).any()


def test_pandas_times_as_arguments(pd):
    at, gap = pd.Timestamp("2020-06-01T00:00:00.000000007"), pd.Timedelta(7, "ns")
    spans = np.array([1, 2], "m8[ns]")
    assert sw.reduce(YEAR_2020, sw.maximum, at) == at.to_numpy()
    assert sw.reduce(YEAR_2020, sw.minimum, datetime.datetime(2000, 1, 1)) == np.datetime64("2000")
    assert sw.reduce(spans, sw.add, gap) == np.timedelta64(10, "ns")
    assert np.isnat(sw.reduce(spans, sw.add, pd.NaT))
    assert sw.transform(lambda t, u: u - t, YEAR_2020, at)[1] == np.timedelta64(7, "ns")
    assert sw.transform(sw.add, spans, gap).tolist() == [8, 9]
    assert np.isnat(sw.transform(sw.add, spans, pd.NaT)).all()
    assert sw.searchsorted(YEAR_2020, [at, pd.NaT, at - gap]).tolist() == [2, 2, 1]
    assert sw.searchsorted(YEAR_2020, [pd.NaT, FAR, EARLY]).tolist() == [2, 2, 0]
    assert sw.searchsorted(spans, [pd.NaT, gap]).tolist() == [2, 2]
    assert sw.sort([pd.NaT, gap]).tolist() == [7, None]
    assert np.asarray(sw.asarray(spans) != pd.NaT).all()


def test_pandas_times_as_assigned_values(pd):
    @sw.struct
    class Stay:
        start: np.dtype("M8[ns]")
        length: np.dtype("m8[ns]")

    at, gap = pd.Timestamp(YEAR_2020[0]), pd.Timedelta(7, "ns")
    stays = sw.asarray(np.zeros(4, Stay.dtype))
    stays[0] = at, gap
    stays[1] = Stay(at, pd.NaT)
    stays["start"][2:] = [pd.NaT, at]
    stays["length"][2] = gap
    stays["length"][3:] = np.array([gap], object)
    assert stays.get().tolist() == [(at.value, 7), (at.value, None), (None, 7), (at.value, 7)]
