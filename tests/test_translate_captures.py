"""What an operator reads from outside is read anew at each call, and new data compiles nothing."""

import collections
import contextlib
import functools
import gc
import types
import weakref

import numpy as np
import pytest

import swath as sw
from swath._operators.translator import operator_key, translate

X = np.array([1, 2, 3])


def run(op, x=X):
    return sw.transform(op, x).tolist()


def define(source, **names):
    """The globals of a fresh module."""
    exec(source, names)
    return names


@contextlib.contextmanager
def compiling_nothing():
    before = sw.cache_info().compiles
    yield
    assert sw.cache_info().compiles == before


def test_a_global(backend):
    module = define("op = lambda x: x * k", k=2)
    x = backend.put(X)
    assert backend.get(sw.transform(module["op"], x)).tolist() == [2, 4, 6]
    module["k"] = 5
    with compiling_nothing():
        assert backend.get(sw.transform(module["op"], x)).tolist() == [5, 10, 15]


ROUTES = {
    "closure": (
        "def make(k):\n return lambda x: x * k\nop = make(2)",
        "op.__closure__[0].cell_contents = 5",
    ),
    "new closure": ("def make(k):\n return lambda x: x * k\nop = make(2)", "op = make(5)"),
    "other globals": ("k = 2\nop = lambda x: x * k", "op = type(op)(op.__code__, {'k': 5})"),
    "default": ("def op(x, k=2): return x * k", "op.__defaults__ = (9, 5)"),
    "keyword default": ("def op(x, *, k=2): return x * k", "op.__kwdefaults__['k'] = 5"),
    "partial": ("f = lambda k, x: x * k\nop = partial(f, 2)", "op = partial(f, 5)"),
    "partial keyword": ("op = partial(lambda x, k: x * k, k=2)", "op.keywords['k'] = 5"),
    "chain": ("c = Space(limits=[2])\nop = lambda x: x * c.limits[0]", "c.limits[0] = 5"),
    "dict": ("c = {'it\\'s {}': 2}\nop = lambda x: x * c['it\\'s {}']", "c['it\\'s {}'] = 5"),
    "chosen item": ("c, i = [2, 5], 0\nop = lambda x: x * c[i]", "i = 1"),
    "named tuple": ("c = Pair(2, 0)\nop = lambda x: x * c.a", "c = Pair(5, 0)"),
    "helper": ("k = 2\nf = lambda x: x * k\nop = lambda x: f(x)", "k = 5"),
    "method": ("class C:\n k = 2\n def f(s, x): return x * s.k\nc = C()\nop = c.f", "c.k = 5"),
    "instance": ("class C:\n k = 2\n def __call__(s, x): return x * s.k\nop = C()", "C.k = 5"),
    "property": (
        "class C:\n k = property(lambda s: n)\nn, c = 2, C()\nop = lambda x: x * c.k",
        "n = 5",
    ),
    "numpy scalar": ("k = np.int16(2)\nop = lambda x: x * k", "k = np.int16(5)"),
    "record": ("r = np.array([(2, 0)], 'i4,f8')[0]\nop = lambda x: x * r.f0", "r['f0'] = 5"),
    "array item": ("t = np.array([2])\nop = lambda x: x * t[0]", "t[0] = 5"),
    "0-d array": ("t = np.array(2)\nop = lambda x: x * t", "t[()] = 5"),
    "shape": ("t = np.zeros((1, 2))\nop = lambda x: x * t.shape[1]", "t = np.zeros((3, 5))"),
    "length": ("t = [0] * 2\nop = lambda x: x * len(t)", "t = [0] * 5"),
    "tuple": ("t = (1, 1)\nop = lambda x: x * sum(t)", "t = (2, 3)"),
    "array loop": ("t = np.ones(2, int)\nop = lambda x: x * sum(t)", "t = np.ones(5, int)"),
    "flag": ("big = False\nop = lambda x: x * (5 if big else 2)", "big = True"),
}

REBUILDS = {
    "helper code": ("f = lambda x: x * 2\nop = lambda x: f(x)", "f = lambda x: x * 5"),
    "code in place": (
        "f = lambda x: x * 2\nop = lambda x: f(x)",
        "f.__code__ = (lambda x: x * 5).__code__",
    ),
    "shadowed builtin": ("op = lambda x: abs(x * 2)", "abs = lambda x: x // 2 * 5"),
    "intrinsic": ("f = min\nop = lambda x: x * f(2, 5)", "f = max"),
    "class of number": ("k = 2\nop = lambda x: x * k", "k = 5.0"),
    "number to array": ("k = 2\nop = lambda x: x * k", "k = np.array(5)"),
    "array dtype": ("t = np.array([2], 'i1')\nop = lambda x: x * t[0]", "t = np.array([5.0])"),
    "loop bound": ("n = 3\nop = lambda x: sum(x for _ in range(n - 1))", "n = 6"),
    "tuple index": ("i = 0\nop = lambda x: x * (2, 5)[i]", "i = 1"),
    "tuple length": ("t = (1, 1)\nop = lambda x: x * sum(t)", "t = (1, 1, 3)"),
    "unpacked array": ("t = np.ones(2)\nop = lambda x: x * len([*t])", "t = np.ones(5)"),
    "none": ("k = None\nop = lambda x: x * (2 if k is None else k)", "k = 5"),
    "string": ("s = 'a'\nop = lambda x: x * (2 if s == 'a' else 5)", "s = 'b'"),
    "set": ("s = {7}\nop = lambda x: x * (2 if 7 in s else 5)", "s.clear()"),
    "dtype": ("t = np.int8\nop = lambda x: x * (2 if t(258) == 2 else 5)", "t = np.int16"),
    "new keyword": ("op = partial(lambda x, k=2: x * k)", "op.keywords['k'] = 5"),
    "math constant": ("k = np.inf\nop = lambda x: x * (2 if k > 9 else 5)", "k = 1.0"),
    "method code": (
        "class C:\n def __call__(s, x): return x * 2\nop = C()",
        "C.__call__ = lambda s, x: x * 5",
    ),
}


@pytest.mark.parametrize("route", [*ROUTES, *REBUILDS])
def test_nothing_goes_stale(route):
    setup, change = (ROUTES | REBUILDS)[route]
    pair = collections.namedtuple("Pair", "a b")
    module = define(setup, np=np, partial=functools.partial, Space=types.SimpleNamespace, Pair=pair)
    assert run(module["op"]) == [2, 4, 6]
    exec(change, module)
    with compiling_nothing() if route in ROUTES else contextlib.nullcontext():
        assert run(module["op"]) == [5, 10, 15]


def test_a_deleted_global_is_an_error():
    module = define("op = lambda x: x * k", k=2)
    assert run(module["op"]) == [2, 4, 6]
    del module["k"]
    with pytest.raises(NameError, match="'k'"):
        run(module["op"])


def test_operators_of_one_name_stay_apart():
    first, second = (define(f"def op(x): return {body}")["op"] for body in ("x * 2", "x + 100"))
    assert (run(first), run(second)) == ([2, 4, 6], [101, 102, 103])


def test_fields_in_another_order_stay_apart():
    def op(x):
        return x.a

    rows = [(1, 2), (3, 4)]
    assert run(op, np.array(rows, [("a", "i4"), ("b", "i4")])) == [1, 3]
    assert run(op, np.array(rows, [("b", "i4"), ("a", "i4")])) == [2, 4]


@pytest.mark.parametrize("form", ["lambda x: {}", "lambda x: ({}, 2)", "lambda x: (lambda: {})()"])
def test_constants_that_compare_equal_have_different_keys(form):
    texts = ["1", "1.0", "True", "1+0j", "0", "0.0", "-0.0", "0j", "-0j"]
    assert len({operator_key(eval(form.format(text))) for text in texts}) == len(texts)


def test_a_new_table_compiles_nothing(backend):
    def op(x):
        return table[x % len(table)]

    x = backend.put(np.arange(4))
    table = backend.put(np.array([10, 20]))
    assert backend.get(sw.transform(op, x)).tolist() == [10, 20, 10, 20]
    table = backend.put(np.array([7, 8, 9]))
    with compiling_nothing():
        assert backend.get(sw.transform(op, x)).tolist() == [7, 8, 9, 7]


def test_a_list_is_a_table_too():
    table = [10, 20]

    def op(x):
        return table[x % len(table)]

    assert run(op) == [20, 10, 20]
    table[:] = [7, 8, 9]
    with compiling_nothing():
        assert run(op) == [8, 9, 7]
    table[1] = 0.5
    assert run(op) == [0.5, 9, 7]


def test_each_axis_of_a_table_is_checked(backend):
    grid = np.arange(24).reshape(4, 6)[:, ::2]
    points = np.array([(1, 2.5), (3, 4.5), (5, 6.5)], [("a", "u1"), ("b", "f8")])

    def op(i, j):
        return grid[i, j], sum(grid[i]), points[j].b, points["a"][j]

    def look_up(i, j):
        indices = (backend.put(np.array([index])) for index in (i, j))
        return backend.get(sw.transform(op, *indices)).tolist()[0]

    for i, j in [(0, 0), (3, 2), (-1, -3), (-4, 1)]:
        assert look_up(i, j) == (grid[i, j], grid[i].sum(), points[j]["b"], points[j]["a"])
    for i, j in [(0, 3), (1, -4), (4, 0), (-5, 0), (2**62, 0)]:
        with pytest.raises(IndexError):
            look_up(i, j)


def test_a_captured_struct(backend):
    @sw.struct
    class Point:
        x: np.float32
        y: np.int16

    def nearest(origin):
        result = sw.transform(lambda n: origin if n > 1 else Point(n, n), backend.put(X))
        return backend.get(result).tolist()

    assert nearest(Point(0.5, 7)) == [(1, 1), (0.5, 7), (0.5, 7)]
    with compiling_nothing():
        assert nearest(Point(2.5, 8)) == [(1, 1), (2.5, 8), (2.5, 8)]


def test_captured_python_numbers_are_weak():
    def result(x, k):
        return sw.transform(lambda x: x if x > k else k, x)

    assert result(X.astype("f4"), 0.1).dtype == np.float32
    assert result(X.astype("f4"), np.float64(0.1)).dtype == np.float64
    assert result(X.astype("u1"), 2).dtype == np.uint8
    assert result(X.astype("u1"), 300).tolist() == [300] * 3
    assert result(X.astype("u1"), 2**63).tolist() == [2**63] * 3
    assert result(X.astype("u1"), 200).dtype == np.uint8


def test_a_captured_exponent_may_turn_negative():
    def powers(k):
        return run(lambda x: x**k, np.array([1, 2, 4]))

    assert powers(2) == [1, 4, 16]
    assert powers(-1) == [1, 0.5, 0.25]


def test_an_operator_that_reads_nothing_has_no_reader():
    assert translate(lambda x: x + 1, (X.dtype,)).captures is None


def test_a_translation_keeps_no_data_alive():
    def make(table):
        def helper(i):
            return table[i]

        return lambda x: helper(x)

    table = np.arange(9)
    op = make(table)
    watched = weakref.ref(table), weakref.ref(op)
    translation = translate(op, (X.dtype,))
    assert translation.captures(op)[0] is table
    gc.disable()
    try:
        del table, op
        assert [ref() for ref in watched] == [None, None]
    finally:
        gc.enable()
