"""Which types accumulate, come out, and convert."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import swath as sw
from orders import not_emulated
from samples import Pixel, assert_same, rng
from swath._types.dtypes import promoted

NUMBERS = [np.dtype(code) for code in "?bhilBHILefdFD"]


def test_promotion_is_numpys():
    for a, b in itertools.product(NUMBERS, repeat=2):
        assert promoted(a, b) == np.result_type(a, b), (a, b)


def test_nothing_narrows_on_the_way(backend):
    wide = sw.scan(backend.put([2**40, 1, 1]), sw.add, 0, exclusive=True)
    assert backend.get(wide).tolist() == [0, 2**40, 2**40 + 1]
    out = backend.put(np.zeros(3, np.int64))
    sw.scan(backend.put(np.uint8([200, 100, 50])), sw.add, dtype=np.int64, out=out)
    assert backend.get(out).tolist() == [200, 300, 350]


def test_an_output_of_another_type_gets_values(backend):
    out = backend.put(np.zeros(1, np.float32))
    sw.reduce(backend.put(np.int32([1, 2, 3])), sw.add, out=out)
    assert backend.get(out).tolist() == [6.0]


@pytest.mark.parametrize(
    ("item", "op", "init", "expected"),
    [
        ("u1", sw.add, None, np.uint64(350)),
        ("i2", sw.add, 1000, np.int64(1350)),
        ("?", sw.add, None, np.int64(3)),
        ("u1", sw.maximum, 0, np.uint8(200)),
        ("u1", sw.maximum, np.int32(-1), np.int32(200)),
        ("i4", sw.add, 0.5, np.float64(350.5)),
        ("f4", sw.add, 0.5, np.float32(350.5)),
        ("f4", sw.add, np.float64(0.5), np.float64(350.5)),
        ("f4", sw.add, 1j, np.complex64(350 + 1j)),
        (">i4", sw.minimum, None, np.int32(50)),
        ("f8", sw.logical_and, 2, np.True_),
        ("u1", lambda a, b: a + b, None, np.int64(350)),
        ("u1", lambda a, b: a if a > b else b, 0, np.uint8(200)),
        ("f2", lambda a, b: a + b, None, np.float16(350)),
        ("i2", sw.c_op("long f(long a, long b) { return a * b; }"), None, np.int64(10**6)),
        ("i4", sw.c_op("float f(float a, float b) { return a + b; }"), 0.5, np.float32(350.5)),
    ],
)
def test_the_default_accumulator(item, op, init, expected):
    assert_same(sw.reduce(np.array([200, 100, 50], item), op, init), expected)


def test_dtype_narrows_within_a_kind_only():
    assert_same(sw.reduce(np.array([200, 100]), sw.add, dtype=np.uint8), np.uint8(44))
    assert_same(sw.reduce(np.array([0.1]), sw.add, dtype=np.float32), np.float32(0.1))
    with pytest.raises(TypeError, match=r"float64 to int64. Cast"):
        sw.reduce(np.ones(3), sw.add, dtype=np.int64)
    with pytest.raises(TypeError, match=r"'init'.*float64 to int64"):
        sw.reduce(np.ones(3, int), sw.add, 0.5, dtype=np.int64)
    with pytest.raises(TypeError, match=r"'out'.*float64 to int32"):
        sw.scan(np.ones(3), sw.add, out=np.zeros(3, np.int32))


def test_a_c_operator_may_not_narrow_its_operands():
    narrow = sw.c_op("int add(int a, int b) { return a + b; }")
    with pytest.raises(TypeError, match=r"parameter 1.*int64 to int32"):
        sw.reduce(np.array([2**40, 1]), narrow)
    assert sw.reduce(np.array([2**40, 1]), narrow, dtype=np.int32) == 1


def test_an_init_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="'init': -1 is not a value of uint8"):
        sw.reduce(np.ones(3, np.uint8), sw.maximum, -1)


def test_builtins_widen_the_fields_of_records(backend):
    pixels = np.full(3, 200, [("r", "u1"), ("g", "f4")])
    expected = np.array((600, 600), np.dtype([("r", "u8"), ("g", "f4")], align=True))
    assert_same(backend.get(sw.reduce(backend.put(pixels), sw.add)), expected)


def test_records_convert_by_position_but_never_across_names():
    pixels = np.ones(3, Pixel.dtype)
    renamed = np.zeros(1, [("x", "f4"), ("y", "i8"), ("z", "u1")])
    assert sw.reduce(pixels, sw.add, (1, 2, 3), out=renamed).tolist() == [(4, 5, 6)]
    with pytest.raises(TypeError, match=r"another order.*sw\.map"):
        sw.reduce(pixels, sw.add, out=np.zeros(1, [("b", "i4"), ("g", "i4"), ("r", "i4")]))
    with pytest.raises(TypeError, match=r"sw\.map"):
        sw.reduce(np.arange(3), lambda a, b: a, Pixel(0, 0, 0))
    with pytest.raises(TypeError, match=r"sw\.map"):
        sw.reduce(pixels, sw.add, 0)
    with pytest.raises(TypeError, match=r"0\.5 is not a value"):
        sw.reduce(pixels, sw.add, (0.5, 0, 0))


@pytest.mark.parametrize("half", [np.float16, ml_dtypes.bfloat16])
def test_halves_accumulate_in_float32(backend, half):
    result = sw.scan(backend.put(np.ones(5000, half)), sw.add)
    assert_same(backend.get(result), np.arange(1, 5001, dtype=np.float32).astype(half))


@pytest.mark.parametrize("half", [np.float16, ml_dtypes.bfloat16])
def test_every_half_widens_and_rounds_exactly(backend, half):
    same = sw.c_op("T same(T x) { return x; }")
    halves = np.arange(2**16, dtype=np.uint16).view(half)
    with np.errstate(all="ignore"):
        floats = halves.astype(np.float32)
        assert_same(backend.get(sw.transform(same, backend.put(halves), dtype="f4")), floats)
        middles = floats[:-1] + (floats[1:] - floats[:-1]) / 2
        near = [np.nextafter(middles, np.float32(side)) for side in (-np.inf, np.inf)]
        cases = np.concatenate([floats, middles, *near, np.float32([65519, 65520, 1e30, 1e-30])])
        rounded = backend.get(sw.transform(same, backend.put(cases), dtype=half))
        assert_same(rounded.astype("f4"), cases.astype(half).astype("f4"))


@pytest.mark.parametrize("half", [np.float16, ml_dtypes.bfloat16])
def test_lazy_halves_are_the_stored_ones(backend, half):
    if half is not np.float16:
        not_emulated(backend)
    small = np.sort(rng().uniform(0, 0.03, 500)).astype(half)
    ones = np.ones_like(small)
    sums = (ones + small).astype("f4")
    lazy = sw.map(sw.add, backend.put(ones), backend.put(small))
    assert backend.get(sw.argmax(lazy)) == sums.argmax()
    assert backend.get(sw.run_ids(lazy))[-1] == len(np.unique(sums)) - 1
    assert_same(
        backend.get(sw.searchsorted(backend.put(ones + small), lazy)), sums.searchsorted(sums)
    )
    assert_same(backend.get(sw.transform(lambda n: np.float32(n), lazy)), sums)


@pytest.mark.parametrize("fields", [1, 200])
def test_lazy_records_of_halves_are_the_stored_ones(backend, fields):
    not_emulated(backend)
    dtype = np.dtype([("n", "i4"), *((f"h{i}", "f2", 2) for i in range(fields))])
    ones, small = np.ones(9, dtype), np.zeros(9, dtype)
    small[dtype.names[-1]] = 2.0**-12
    lazy = sw.map(sw.add, backend.put(ones), backend.put(small))
    same = sw.zip(lazy, backend.put(ones))
    assert backend.get(sw.count(same, lambda pair: pair[0][fields][1] == pair[1][fields][1])) == 9


def test_a_double_rounds_to_float16_once(backend):
    doubles = (1 + 2.0**-11) + np.array([-1, 0, 1]) * 2.0**-40
    result = sw.transform(sw.c_op("T f(T x) { return x; }"), backend.put(doubles), dtype="f2")
    assert_same(backend.get(result), doubles.astype("f2"))


def test_any_nonzero_byte_is_true(backend):
    flags = rng().integers(0, 4, 999, np.uint8)
    assert backend.get(sw.reduce(backend.put(flags.view(bool)), sw.add)) == np.count_nonzero(flags)


@pytest.mark.parametrize("dtype", ["O", "T", "g", [("a", "O")], [("a", "f4", (70000,))]])
def test_unsupported_types_are_named(dtype):
    with pytest.raises(TypeError, match=r"cannot work on|may have at most"):
        sw.reduce(np.zeros(2, dtype), sw.add)
