"""Operators on numbers give what they give in Python, or on NumPy's scalars."""

import itertools
import math

import numpy as np
import pytest

import swath as sw
from oracles import FLOATS, INTEGERS, NAMES, check_expressions, records
from swath._operators.translator import translate

ARITHMETIC = ["+", "-", "*", "/", "//", "%"]
BITWISE = ["&", "|", "^"]
GOLDEN = 0x9E3779B97F4A7C15


def pairs(names):
    return [(f"x.{a}_a", f"x.{b}_b") for a, b in itertools.product(names, repeat=2)]


def mixes_signs(a, b):
    return "uint64" in a + b and ".int" in a + b


def operations(symbol, operands):
    """A result that may not fit int64 is taken apart, since returning it would fail the call."""
    for a, b in operands:
        text = f"({a} {symbol} {b})"
        if symbol in ("//", "%") and mixes_signs(a, b):
            text = f"(int({a}) {symbol} (int({b}) | 1))"
        if mixes_signs(a, b) and symbol in ("+", "-", "*", "//", *BITWISE):
            yield from (f"{text} % 2**64", f"{text} < 0")
        else:
            yield text


@pytest.mark.parametrize("symbol", [*ARITHMETIC, "<", ">=", "=="])
def test_every_pair_of_types(symbol):
    check_expressions(list(operations(symbol, pairs(NAMES))), records(100))


@pytest.mark.parametrize("symbol", BITWISE)
def test_every_pair_of_integers(symbol):
    check_expressions(list(operations(symbol, pairs(INTEGERS))), records(100))


@pytest.mark.parametrize("symbol", ["<<", ">>", "**"])
def test_shifts_and_powers(symbol):
    data = records(100)
    for name in INTEGERS[1:]:
        data[f"{name}_b"] %= 101
    expressions = [f"{a} {symbol} {b}" for a, b in pairs(INTEGERS)]
    check_expressions(expressions, data)


def test_a_negative_shift_is_numpys():
    forms = itertools.product(["int8", "int64"], ["<<", ">>"])
    check_expressions([f"x.{name}_a {s} (x.{name}_b % 64 - 64)" for name, s in forms], records(30))


def test_every_cast():
    """NumPy leaves a float that is out of an integer's range undefined, so none is tried here."""
    data = records(100)
    for name in FLOATS:
        data[f"{name}_b"] = np.linspace(0, 127.25, len(data))
    casts = [f"np.{to}(x.{name}_a)" for to in INTEGERS for name in INTEGERS]
    casts += [f"{to}(x.{name}_a)" for to in ("float", "bool") for name in NAMES]
    casts += [f"np.{to}(x.{name}_a)" for to in FLOATS for name in NAMES]
    whole = ["int", "round", *(f"np.{name}" for name in INTEGERS)]
    check_expressions(
        casts + [f"{to}(x.{name}_b)" for to in whole for name in NAMES if name != "bool"], data
    )


def test_floats_saturate_as_integers(backend):
    x = backend.put(np.float32([np.nan, -np.inf, -1.5, 300, 1e30]))
    result = backend.get(sw.transform(lambda v: (np.uint8(v), min(int(v), 500)), x))
    assert result.tolist() == [(0, 0), (0, -(2**63)), (0, -1), (255, 300), (255, 500)]


def test_every_join():
    expressions = []
    for a, b in pairs(NAMES):
        text = f"({a} if x.bool_a else {b})"
        if "64" in a + b and ("float" in a) != ("float" in b):
            text = f"float{text}"  # One array holds both, so a long integer rounds.
        expressions += [f"{text} % 2**64", f"{text} < 0"] if mixes_signs(a, b) else [text]
    check_expressions(expressions, records(30))


def test_literals():
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} % {}", "({} > {})", "({} if x.bool_b else {})"]
    names = ["bool", "uint8", "int32", "float16", "float32"]
    cases = itertools.product(forms, names, ["1", "8", "-3", "300", "0.75", "100001", "1e300"])
    expressions = [form.format(f"x.{name}_a", text) for form, name, text in cases]
    expressions += [
        f"x.uint64_a {s} {n}" for s in (*ARITHMETIC, *BITWISE, ">") for n in (3, GOLDEN)
    ]
    check_expressions([*expressions, "x.uint64_a & -8", "x.uint64_a > -1"], records(60))


def test_one_operand():
    forms = ["-{}", "+{}", "abs({})", "(not {})", "{} ** 2"]
    expressions = [form.format(f"x.{name}_a") for form in forms for name in NAMES]
    check_expressions(expressions + [f"~x.{name}_a" for name in INTEGERS], records(60))


def test_on_each_back_end(backend):
    operands = pairs(["int64", "uint64"]) + pairs(["int8"]) + pairs(["uint32"]) + pairs(["bool"])
    expressions = [e for s in [*ARITHMETIC, *BITWISE, "<"] for e in operations(s, operands)]
    expressions += [f"{a} {s} ({b} & 127)" for a, b in operands for s in ("<<", ">>", "**")]
    expressions += [f"x.{name}_a {s} x.{name}_b" for name in FLOATS for s in [*ARITHMETIC, "<"]]
    expressions += [f"x.{name}_a * x.{name}_b + 0.1" for name in FLOATS]  # Not fused.
    expressions += [f"np.{to}(x.{name}_a)" for to in FLOATS for name in FLOATS]
    expressions += [
        "x.int64_a + x.float32_b",
        "x.int64_a == x.float32_b",
        "x.int32_a * x.float16_b",
    ]
    expressions += ["(int(x.uint64_a) - 3) * 0.5", "int(x.int64_a) == float(x.float64_b)"]
    check_expressions(expressions, records(200), backend)


@pytest.mark.parametrize(
    ("op", "a", "b", "right"),
    [
        (lambda a, b: a - b, np.uint64(1), np.int64(3), -2),
        (lambda a, b: min(a, b), np.uint64(0), np.int64(-7), -7),
        (lambda a, b: a if a > 0 else -1, np.uint64(0), np.int8(0), -1),
        (lambda a, b: max(int(a) - 3, 0), np.uint64(1), np.int8(0), 0),
        (lambda a, b: max(int(a) - 3, 0), np.uint64(2**64 - 1), np.int8(0), 2**64 - 4),
        (lambda a, b: abs(a - b), np.uint64(1), np.int64(3), 2),
        (lambda a, b: (a - b) ** 2 / 2, np.uint64(1), np.int64(3), 2.0),
        (lambda a, b: (10, 20, 30)[a - b], np.uint64(1), np.int64(3), 20),
        (lambda a, b: a + b, np.int64(1700000001), np.float32(0.5), 1700000001.5),
        (lambda a, b: a == b, np.int64(16777217), np.float32(16777216), False),
        (lambda a, b: a * b, np.int32(100000), np.float16(0.5), 50000),
        (lambda a, b: a * a * a * b, np.uint8(200), np.float16(0.5), 4000000),
        (lambda a, b: max(int(a), b), np.int64(16777217), np.float32(0), 16777217),
        (lambda a, b: max(float(a), b), np.int64(16777217), np.float32(0), 16777217),
        (lambda a, b: int(a) > float(b), np.int64(2**53 + 1), np.float64(2**53), True),
        (lambda a, b: math.exp(a) > b, np.float16(12), np.int32(10**6), False),
        (lambda a, b: round(a, -1) + round(b, -2), np.uint8(255), np.int64(2**60), 2**60 + 284),
        (lambda a, b: round(float(a), 2), np.float64(2.675), np.int8(0), 2.67),
        (lambda a, b: a << 32 | b, np.uint32(2**31), np.uint32(5), 2**63 + 5),
        (
            lambda a, b: a * a % b,
            np.uint32(4 * 10**9),
            np.uint32(2**32 - 5),
            16 * 10**18 % (2**32 - 5),
        ),
        (lambda a, b: a * a - b * b, np.uint32(1), np.uint32(2), -3),
        (lambda a, b: (-1) ** a + b, np.int64(-3), np.int8(0), -1),
    ],
)
def test_single_values(op, a, b, right):
    assert sw.transform(op, np.array([a]), np.array([b])).tolist() == [right]


def test_rounding_of_pythons_numbers():
    reals, wholes = np.arange(-3000, 3000) / 1000, np.arange(-3000, 3000) * 5
    result = sw.transform(lambda x, n: (round(float(x), 2), round(int(n), -1)), reals, wholes)
    wanted = zip(reals.tolist(), wholes.tolist(), strict=True)
    assert result.tolist() == [(round(x, 2), round(n, -1)) for x, n in wanted]


def test_values_that_fail_the_call(backend):
    def op(a, b, n):
        return a - b, 10**n

    def run(a, b, n):
        operands = np.uint64([a]), np.int64([b]), np.int64([n])
        return backend.get(sw.transform(op, *map(backend.put, operands))).tolist()

    with pytest.raises(ValueError, match=r"did not fit int64.*np\.uint64"):
        run(2**63 + 5, 1, 2)
    with pytest.raises(ValueError, match="negative power"):
        run(1, 3, -2)
    assert run(1, 3, 2) == [(-2, 100)]


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (lambda a, b: (a - b) * (a + b) * b < 0, "has no sign"),
        (lambda a, b: (a - b) << b, "has no sign"),
        (lambda a, b: np.array([a, b]), "both uint64 and signed"),
        (lambda a, b: ~math.isnan(a), "Use 'not'"),
    ],
)
def test_refusals(op, message):
    with pytest.raises(TypeError, match=message):
        sw.transform(op, np.uint64([1]), np.int64([3]))


def splitmix(x, y):
    z = (x + GOLDEN) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    return (z ^ z >> 27) * 0x94D049BB133111EB % 2**64


def fnv(x, y):
    h = 0xCBF29CE484222325
    for i in range(40):
        h = (h ^ (x + i * y)) * 0x100000001B3
    return h


@pytest.mark.parametrize(
    "op", [splitmix, fnv, lambda x, y: x * GOLDEN ^ y, lambda x, y: ~(x * GOLDEN) + y - 1]
)
def test_hashes_wrap_as_uint64_with_no_check(op):
    x, y = np.arange(-20, 20) * 977, np.arange(40) - 3
    result = sw.transform(op, x, y)
    assert result.dtype == np.uint64
    assert result.tolist() == [
        op(*both) % 2**64 for both in zip(x.tolist(), y.tolist(), strict=True)
    ]
    source = translate(op, (x.dtype, y.dtype)).source
    assert "sw_bounds" not in source and "int128" not in source


def test_uint64_stays_unsigned_beside_what_cannot_be_negative():
    def op(h):
        n = 0
        while n < 64:
            h |= 1 << n
            n += 21
        return h + step, h ^ primes[h % 3]

    x = np.uint64([0, 6])
    step, primes = 2, [3, 5, 7]
    assert sw.transform(op, x).tolist() == [op(h) for h in x.tolist()]
    step = -(2**63)
    assert sw.transform(op, x).tolist() == [op(h) for h in x.tolist()]


def test_a_loop_that_counts_a_uint64_down():
    def op(a):
        n = int(a)
        while n > 0:
            n -= 7
        return n

    assert sw.transform(op, np.uint64([0, 1, 20])).tolist() == [0, -6, -1]


def test_a_captured_number_that_its_float_cannot_hold():
    x = np.float16([1, 2])
    for limit in (1.5, 1e6, 3, 4097, 0.5):
        result = sw.transform(lambda v: max(v, -(0 - limit)), x)  # noqa: B023
        assert result.tolist() == [max(1, limit), max(2, limit)]
        assert result.dtype == (np.float16 if limit < 100 else np.float64)


def test_narrow_types_keep_their_floats():
    def op(x):
        f, flag = x.float32_a, not x.bool_a
        return (
            *(x.uint8_a * f, (x.uint8_a + x.uint8_b + 1) * f, x.int16_a + f, int(x.int64_a) * f),
            *(max(f, 0), 0.0 if f < 0 else f, f * (1 + flag), (x.int8_a > 0) * f),
            (np.array([x.uint8_a, x.uint8_b]) // 2)[0] * f,
        )

    result = sw.transform(op, records(1))
    assert {result.dtype[name] for name in result.dtype.names} == {np.dtype(np.float32)}


def test_built_in_operators_are_numpys_ufuncs():
    a, b = np.uint64([1, 2**63]), np.int64([-3, 5])
    for op in (sw.add, sw.multiply, sw.minimum, sw.maximum):
        np.testing.assert_array_equal(sw.transform(op, a, b), op(a, b), strict=True)
