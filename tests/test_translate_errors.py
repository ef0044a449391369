"""Refusals name the construct and its place."""

import math

import numpy as np
import pytest

import swath as sw
from swath._operators.translator import translate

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
    ("body", "message", "line"),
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
def test_unsupported(body, message, line):
    with pytest.raises(sw.CompileError, match=f"{message}.*line {line} of user.py"):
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
    ("body", "message"),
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
def test_type_faults(body, message):
    with pytest.raises(TypeError, match=f"{message}.*of user.py"):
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
