"""Refusals name the construct and its place, and folds refuse what plainly is not associative."""

import math

import numpy as np
import pytest

import swath as sw
from swath._translate import translate

RECORD = np.dtype([("n", "i8"), ("w", "f8"), ("v", "f4", 4)])


@sw.struct
class Pair:
    a: np.uint32
    b: np.uint32


def attempt(body):
    """Translates `op(x)`, whose body starts on line 2 of user.py."""
    source = "def op(x):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    names = {"np": np, "math": math, "Pair": Pair, "table": np.arange(4), "shared": [1]}
    exec(compile(source, "user.py", "exec"), names)
    return translate(names["op"], (RECORD,))


@pytest.mark.parametrize(
    ("body", "words", "line"),
    [
        ("y = 1\nprint(x)", "calling 'print'", 3),
        ("return np.linalg.norm(x.v)", "calling 'norm'", 2),
        ("return np.cumsum(x.v)", "'cumsum'", 2),
        ("y = 1\nassert x.n\nreturn y", "'assert'", 3),
        ("if x.n:\n    raise ValueError\nreturn 1", "'raise'", 3),
        ("try:\n    return x.n\nexcept ValueError:\n    return 0", "'try'", r"\d"),
        ("import math\nreturn 1", "'import'", 2),
        ("global g\ng = x\nreturn 1", "assigning to a global", 3),
        ("return {1: x}[1]", "dict", 2),
        ("return f'{x}'", "string", 2),
        ("return op(x) if x.n else 0", "recursion", 2),
        ("if x.n:\n    y = 1\nreturn y", "'y' where it may not have been assigned", 4),
        ("for i in range(x.n):\n    pass\nreturn i", "'i' where it may not", 4),
        ("while True:\n    x = x", "never ends", r"\d"),
        ("return x.n % 2**65", "more than 64 bits", 2),
        ("x.n = 1\nreturn x", "changing an operand", 2),
        ("v = x.v\nv += 1\nreturn v", "changing an operand", 3),
        ("shared.append(1)\nreturn 1", "changing an object of type list", 2),
        ("return [k for k in range(x.n)]", "length depends on the data", 2),
        ("return [k for k in x.v if k > 0]", "length depends on the data", 2),
        ("return np.zeros(10**12)[x.n]", "over 8192", 2),
        ("return ([0] * 10**12)[x.n]", "over 8192", 2),
        ("return np.zeros(x.n)", "a length that depends on the data", 2),
        ("f = math.sin if x.n else math.cos\nreturn f(x.w)", "'sin' and 'cos'", r"\d"),
        ("z = zip(x.v, x.v)\nreturn list(z), list(z)", "iterator twice", 3),
        ("return x.n is x.w", "'is'", 2),
    ],
)
def test_unsupported(body, words, line):
    with pytest.raises(sw.CompileError, match=f"{words}.*line {line} of user.py"):
        attempt(body)


@pytest.mark.parametrize(
    "body",
    [
        "a, b = np.zeros(2), np.ones(2)\nc = a if x.n else b\nc[0] = 5\nreturn a",
        "a, b = np.zeros(2), np.ones(2)\nc = a if x.n else b\na[0] = 5\nreturn c",
        "a = np.zeros(2, complex)\na.real[0] = 5\nreturn a",
        "a, b = [0], [1]\nc = a if x.n else b\na[0] = 5\nreturn c",
        "a, b = [0], [1]\nc = a if x.n else b\nc[0] = 5\nreturn a",
        "a, b = [0], [1]\nc = a if x.n else b\nc += [5]\nreturn a",
        "a, b, s = np.zeros(2), np.ones(2), 0\nfor _ in range(x.n):\n"
        "    a[0] += 1\n    s += b[0]\n    b = a\nreturn s",
    ],
)
def test_a_store_that_an_alias_would_miss_is_refused(body):
    with pytest.raises(sw.CompileError, match=r"changing .*Change a"):
        attempt(body)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return x.g", "no field 'g'; its fields are 'n', 'w', 'v'"),
        ("return x['g']", "no field 'g'"),
        ("return x.n.g", "int64 has no field 'g'"),
        ("return x + x", r"no '\+' between .*record\(n, w, v\)"),
        ("return x.w & 1", "bit operations take integers"),
        ("return x.v[x.w]", "an index must be an integer"),
        ("return x.v + np.zeros(3)", "do not broadcast"),
        ("return 1 if x.v else 0", "neither true nor false"),
        ("a, b = x\nreturn a", "cannot unpack 3 values into 2"),
        ("return Pair(1)", "lacks a value for 'b'"),
        ("return Pair(1, 2, 3)", "takes 2 arguments but is given 3"),
        ("return Pair(1, c=2)", "has no 'c'"),
        ("return math.sqrt(1, 2)", "sqrt"),
        ("return np.sqrt(x.w, out=x)", "sqrt"),
        ("return x if x.n else 0", "one path gives"),
        ("if x.n:\n    return 1", "None"),
        ("x.n", "returns None"),
        ("return int", "'int'"),
    ],
)
def test_type_faults(body, words):
    with pytest.raises(TypeError, match=f"{words}.*of user.py"):
        attempt(body)


def test_a_constant_index_out_of_range():
    with pytest.raises(IndexError, match=r"4 is out of range for 4 items.*line 2"):
        attempt("return x.v[4]")


def test_a_constructor_of_the_users_is_not_skipped():
    class Doubled(Pair):
        def __init__(self, a, b):
            super().__init__(2 * a, 2 * b)

    with pytest.raises(sw.CompileError, match="its own __init__"):
        translate(lambda x: Doubled(x.n, 1), (RECORD,))


def test_wrong_arity():
    with pytest.raises(TypeError, match="takes 1 argument but is given 2"):
        translate(lambda a: a, (RECORD, RECORD))
    with pytest.raises(TypeError, match="lacks 'b'"):
        translate(lambda a, b: a, (RECORD,))


def test_a_fault_in_a_helper_names_the_calls_that_led_there():
    with pytest.raises(TypeError, match=r"in inner, line 3 of user.py; called in op, line 4 of"):
        attempt("def inner(y):\n    return y.missing\nreturn inner(x)")


def fold(op, dtype):
    return translate(op, (np.dtype(dtype),) * 2, associative=True)


ALPHA = 0.1
MODULUS = 7
INT64_MAX = 2**63 - 1
DIFFERENCES = np.arange(8)[:, None] - np.arange(8)


def gcd(a, b):
    while b:
        a, b = b, a % b
    return a


def welford(p, q):
    n = p[0] + q[0]
    delta = q[1] - p[1]
    return n, p[1] + delta * q[0] / n, p[2] + q[2] + delta**2 * p[0] * q[0] / n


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
        (lambda p, q: Pair(max(p.a, q.a), p.b - q.b), Pair.dtype),
        (lambda p, q: (p.n + 1, p.w + q.w, p.v), RECORD),
        (lambda p, q: (p.n, p.w, p.v - q.v), RECORD),
    ],
)
def test_not_associative(op, dtype):
    with pytest.raises(ValueError, match=r"must be associative.*Map the items.*affine"):
        fold(op, dtype)
    translate(op, (np.dtype(dtype),) * 2)


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (lambda a, b: a, "f8"),
        (lambda a, b: b, "f8"),
        (lambda a, b: a + b + 1, "i8"),
        (lambda a, b: a + b + a * b, "i8"),
        (lambda a, b: a + b - ALPHA * a * b, "f4"),
        (lambda a, b: a * b / (a + b), "f8"),
        (lambda a, b: (a + b) / (1 + a * b), "f8"),
        (lambda a, b: (0.1 * a + 0.1 * b) * 10, "f8"),
        (lambda a, b: a * b, "c16"),
        (lambda a, b: a * b % 1_000_003, "i8"),
        (lambda a, b: (a - b) & 1, "u1"),
        (lambda a, b: np.uint8(a + 257 * b), "u1"),
        (lambda a, b: a if a > b else b, "f8"),
        (lambda a, b: a + b - min(a, b), "i8"),
        (lambda a, b: a != b, "?"),
        (math.hypot, "f8"),
        (np.logaddexp, "f8"),
        (np.maximum, "f2"),
        (gcd, "i8"),
        (lambda a, b: min(a + b, 255), "i8"),
        (lambda a, b: max(0, min(a + b, 255)), "i8"),
        (lambda a, b: max(a + b, -100.0), "f8"),
        (lambda a, b: INT64_MAX if a > INT64_MAX - b else a + b, "i8"),
        (lambda a, b: max(a + b - 1, 0), "f8"),
        (lambda a, b: max(a + b - 255, 0), "i8"),
        (lambda a, b: (a + b) % MODULUS, "i8"),
        (lambda a, b: (a * b) % MODULUS, "u8"),
        (lambda a, b: (a + b) % 0.1, "f8"),
        (lambda a, b: a + b - MODULUS if a + b >= MODULUS else a + b, "i8"),
        (lambda a, b: max(abs(a), abs(b)), "f8"),
        (lambda a, b: a if abs(a) >= abs(b) else b, "i8"),
        (lambda a, b: a + abs(b), "u8"),
        (lambda a, b: b if b != 0 else a, "i8"),
        (lambda a, b: a if b < 0 else b, "i8"),
        (lambda a, b: a if math.isnan(b) else b, "f8"),
        (lambda a, b: a or b, "f8"),
        (lambda a, b: a != b, "u1"),
        (lambda a, b: 1 if a == b else -1, "i8"),
        (lambda a, b: b if b & 1 << 32 else a + b, "i8"),
        (lambda a, b: b if b < 0 else a + b, "i8"),
        (lambda a, b: DIFFERENCES[a, b], "i8"),
        (lambda p, q: Pair(p.a * q.a, p.b * q.a + q.b), Pair.dtype),
        (lambda p, q: (p.m @ q.m,), [("m", "f4", (3, 3))]),
        (welford, "i8,f8,f8"),
        (lambda p, q: q if p[0] == 0 else welford(p, q), "u1,f4,f4"),
    ],
)
def test_associative(op, dtype):
    assert fold(op, dtype).source == translate(op, (np.dtype(dtype),) * 2).source


def test_a_coefficient_that_stops_being_associative_is_noticed():
    def total(k):
        return sw.reduce(np.arange(5), lambda a, b: a + k * b)

    assert total(1) == 10
    with pytest.raises(ValueError, match="associative"):
        total(2)


def test_a_captured_number_behind_a_modulus_is_watched_too():
    def digest(k):
        return sw.reduce(np.arange(5), lambda a, b: (a * k + b) % 7)

    assert digest(1) == digest(8) == 3
    with pytest.raises(ValueError, match="associative"):
        digest(31)


@pytest.mark.parametrize("limit", [math.inf, math.nan, 1e300, np.float32(2.5), True, 0])
def test_any_captured_limit_can_be_checked(limit):
    assert fold(lambda a, b: min(a + b, limit), "f8").result == np.float64
