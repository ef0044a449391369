"""What the translator proves of a fold's operator, which decides whether the fold is checked."""

import itertools
import math

import numpy as np
import pytest

from samples import Affine, Pixel, compose, greener, rng
from swath._core import ASSOCIATIVE, CHECKED, CHECKED_FOR_NAN
from swath._operators.translator import translate

ALPHA = 0.1
MODULUS = 7
WEIGHTS = np.arange(8.0)
RECORD = np.dtype([("n", "i4"), ("w", "f4"), ("v", "f4", 3)])


def grouping(op, dtype):
    return translate(op, (np.dtype(dtype),) * 2, folds=True).grouping


def add_by_a_loop(p, q):
    total = p.v.copy()
    for i in range(100):
        total[i] += q.v[i]
    return (total,)


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (lambda a, b: a - b, "i8"),
        (lambda a, b: np.uint8(a - b), "u1"),
        (lambda a, b: a / b, "f4"),
        (lambda a, b: a / b, "i4"),
        (lambda a, b: a // b, "i4"),
        (lambda a, b: a % b, "i4"),
        (lambda a, b: (a + b) / 2, "f8"),
        (lambda h, x: 0.9 * h + 0.1 * x, "f8"),
        (lambda h, x: (1 - ALPHA) * h + ALPHA * x, "f4"),
        (lambda a, b: a + b * b, "f8"),
        (lambda a, b: a + b**2, "i8"),
        (lambda a, b: a + 1, "i8"),
        (lambda a, b: a - b, "c8"),
        (np.subtract, "f8"),
        (lambda a, b: a + (b > 1), "i8"),
        (lambda a, b: a + (b > 1), "f2"),
        (lambda a, b: a + (b > ALPHA), "f4"),
        (lambda a, b: a + (b == 1000), "u8"),
        (lambda a, b: a + 1 if b > 1 else a, "i8"),
        (lambda a, b: a + b if b > 100 else a, "f8"),
        (lambda a, b: a + (b & 1), "i4"),
        (lambda a, b: a + abs(b), "i8"),
        (lambda a, b: a + abs(b), "f4"),
        (lambda a, b: a + b if b > 0 else a, "i8"),
        (lambda a, b: max(a, abs(b)), "f8"),
        (lambda a, b: abs(a - b), "i8"),
        (lambda a, b: abs(a - b), "f8"),
        (lambda a, b: (a + b) // 2, "i8"),
        (lambda a, b: (a * 31 + b) % 1_000_003, "i8"),
        (lambda a, b: (a * 31 + b) % MODULUS, "u4"),
        (lambda a, b: (a << 1) ^ b, "u8"),
        (lambda a, b: a and not b, "?"),
        (lambda p, q: Affine(max(p.scale, q.scale), p.shift - q.shift), Affine.dtype),
        (lambda p, q: (p.n + 1, p.w + q.w, p.v), RECORD),
        (lambda p, q: (p.n, p.w, p.v - q.v), RECORD),
        (lambda a, b: a + b if math.isfinite(b) else a, "f8"),
        (lambda a, b: a + b if b - b == 0 else a, "f8"),
        (lambda a, b: a if math.isnan(b) else a + b, "f8"),
        (lambda p, q: (p[0] + q[0], p[1] + q[1] + p[0] * q[0]), "u1,i8"),
        (lambda p, q: (p[0] + q[0], p[1] + q[1], p[2] + q[2] + p[0] * q[0] * q[0]), "i8,i8,i8"),
    ],
)
def test_what_is_not_associative_is_not_proved(op, dtype):
    assert grouping(op, dtype) == CHECKED


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (lambda a, b: b, "f8"),
        (lambda a, b: a + b + 1, "i8"),
        (lambda a, b: a + b, "u1"),
        (lambda a, b: a + b - ALPHA * a * b, "f4"),
        (lambda a, b: a * b, "c16"),
        (lambda a, b: np.uint8(a + 257 * b), "u1"),
        (lambda a, b: a + b - min(a, b), "i8"),
        (lambda a, b: a ^ b, "u4"),
        (lambda a, b: a != b, "?"),
        (lambda a, b: a or b, "f8"),
        (lambda a, b: np.maximum(a, b), "f4"),
        (lambda a, b: a if math.isnan(b) else b, "f8"),
        (lambda a, b: a if abs(a) >= abs(b) else b, "i8"),
        (lambda p, q: (p[0] | q[0], q[1] if q[0] else p[1] + q[1]), "?,f4"),
        (lambda p, q: p if (p[0], p[1]) <= (q[0], q[1]) else q, "i4,i4,f8"),
        (lambda p, q: p if p.k > q.k else q, [("k", "i4"), ("v", "f4", 1023)]),
        (lambda p, q: (np.minimum(p.v, q.v), p.n + q.n), [("v", "f4", 255), ("n", "i8")]),
        (lambda p, q: (p.m @ q.m,), [("m", "u4", (3, 3))]),
        (add_by_a_loop, [("v", "f8", 100)]),
        (greener, Pixel.dtype),
        (compose, Affine.dtype),
    ],
)
def test_sums_polynomial_maps_and_choices_by_key_are_proved(op, dtype):
    assert grouping(op, dtype) == ASSOCIATIVE


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (max, "f4"),
        (lambda a, b: a if a > b else b, "f8"),
        (lambda p, q: min(p, q), "f4,i8"),
        (lambda i, j: i if WEIGHTS[i] < WEIGHTS[j] else j, "u1"),
        (lambda p, q: (min(p[0], q[0]), max(p[1], q[1]), p[2] + q[2]), "f4,f4,i8"),
    ],
)
def test_a_choice_by_floats_can_fail_only_on_nan(op, dtype):
    assert grouping(op, dtype) == CHECKED_FOR_NAN


def random_formula(random, names, depth):
    if depth == 0 or random.random() < 0.2:
        return random.choice([*names, *names, *names, "0", "1"])
    forms = ["({} + {})", "({} * {})", "({} - {})", "({} | {})", "({} ^ {})", "({} & {})"]
    forms += ["min({}, {})", "max({}, {})", "({} if {} < {} else {})", "({} or {})"]
    return random.choice(forms).format(
        *(random_formula(random, names, depth - 1) for _ in range(4))
    )


def test_whatever_is_proved_holds_in_python():
    random, proved = rng(), 0
    pairs = list(itertools.product([-2, 0, 1, 3], repeat=2))
    for _ in range(400):
        first = random_formula(random, ["p[0]", "q[0]"], 1)
        second = random_formula(random, ["p[0]", "q[0]", "p[1]", "q[1]"], 2)
        op = eval(f"lambda p, q: ({first}, {second})")
        if grouping(op, "i8,i8") == ASSOCIATIVE:
            proved += 1
            for a, b, c in itertools.product(pairs, repeat=3):
                assert op(op(a, b), c) == op(a, op(b, c)), (first, second)
    assert proved > 30
