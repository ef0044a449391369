"""The typing table of docs/python-operators.md as Python numbers, sharing no code with swath.

`model(source)` runs a function's source on them. Python itself runs the control flow.
"""

import ast
import math
import operator
import types

import numpy as np

BOOL, INT64, UINT64, FLOAT64 = map(np.dtype, ("bool", "int64", "uint64", "float64"))
NAMES = [
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(f"float{bits}" for bits in (16, 32, 64)),
]


def limits(dtype):
    return (0, 1) if dtype == BOOL else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def convert(value, dtype):
    if dtype == BOOL:
        return bool(value)
    if dtype.kind == "f":
        exact = (
            np.array(value, UINT64 if value >= 2**63 else INT64) if type(value) is int else value
        )
        return float(np.array(exact).astype(dtype))
    low, high = limits(dtype)
    if isinstance(value, float):
        return 0 if math.isnan(value) else int(min(max(value, low), high))
    return (value - low) % (high - low + 1) + low


class Num:
    def __init__(self, value, dtype, weak=False):
        self.dtype = np.dtype(dtype)
        self.value = convert(value, self.dtype)
        self.weak = weak
        self.is_float = self.dtype.kind == "f"

    def __bool__(self):
        return bool(self.value)

    def __neg__(self):
        return Num(-self.value, self.dtype, self.weak) if self.is_float else literal(0) - self

    def __pos__(self):
        return self if self.is_float else self + literal(0)

    def __invert__(self):
        return Num(not self.value, BOOL) if self.dtype == BOOL else self ^ literal(-1)

    def __abs__(self):
        if self.is_float:
            return Num(abs(self.value), self.dtype, self.weak)
        return -self if self.value < 0 else +self


def literal(value):
    if isinstance(value, bool):
        return Num(value, BOOL)
    return Num(
        value, FLOAT64 if isinstance(value, float) else UINT64 if value >= 2**63 else INT64, True
    )


def in_floats(apply, a, b):
    """The result as a NumPy scalar, and whether it is weak."""
    strong = [n.dtype for n in (a, b) if n.is_float and not n.weak]
    dtype = np.result_type(*strong) if strong else FLOAT64
    return apply(*(dtype.type(convert(n.value, dtype)) for n in (a, b))), a.weak and b.weak


def in_integers(name, a, b):
    dtype = UINT64 if UINT64 in (a.dtype, b.dtype) else INT64
    x, y = (convert(int(n.value), dtype) for n in (a, b))
    if name in ("floordiv", "mod") and y == 0:
        value = 0
    elif name in ("lshift", "rshift"):
        value = getattr(operator, name)(x, y if 0 <= y < 64 else 64)
    elif name == "pow":
        value = pow(x, y, 2**64) if y >= 0 else x ** (y % 2) if abs(x) == 1 else 0
    else:
        value = getattr(operator, name)(x, y)
    return Num(value, dtype, (a.weak or b.weak) and all(n.weak or n.dtype == BOOL for n in (a, b)))


def arithmetic(name):
    def method(a, b):
        if name in ("and_", "or_", "xor") and a.dtype == b.dtype == BOOL:
            return Num(getattr(operator, name)(a.value, b.value), BOOL)
        if a.is_float or b.is_float or name == "truediv":
            value, weak = in_floats(getattr(operator, name), a, b)
            return Num(float(value), value.dtype, weak)
        return in_integers(name, a, b)

    return method


def comparison(name):
    def method(a, b):
        apply = getattr(operator, name)
        mixed = a.is_float or b.is_float
        return Num(in_floats(apply, a, b)[0] if mixed else apply(a.value, b.value), BOOL)

    return method


for _name in [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and_",
    "or_",
    "xor",
    "lshift",
    "rshift",
]:
    setattr(Num, f"__{_name.rstrip('_')}__", arithmetic(_name))
for _name in ["lt", "le", "gt", "ge", "eq", "ne"]:
    setattr(Num, f"__{_name}__", comparison(_name))


def promote(a, b):
    dtype = np.promote_types(a, b)
    return UINT64 if dtype.kind == "f" and "f" not in (a.kind, b.kind) else dtype


def choose(condition, a, b):
    """`a if condition else b`, whose type does not depend on the condition."""
    value = (a if condition else b).value
    if a.weak == b.weak:
        return Num(value, promote(a.dtype, b.dtype), a.weak)
    weak, strong = (a, b) if a.weak else (b, a)
    if strong.dtype == BOOL:
        return Num(value, weak.dtype, True)
    if strong.is_float:
        return Num(value, strong.dtype)
    low, high = limits(strong.dtype)
    fits = weak.dtype == INT64 and low <= weak.value <= high
    return Num(value, strong.dtype if fits else promote(weak.dtype, strong.dtype))


def to_int(n):
    return Num(n.value, UINT64 if n.dtype == UINT64 else INT64, True)


NAMESPACE = {
    "literal": literal,
    "choose": choose,
    "bool": lambda n: Num(n.value, BOOL),
    "int": to_int,
    "float": lambda n: Num(n.value, FLOAT64, True),
    "round": lambda n: to_int(Num(float(np.rint(n.value)), n.dtype) if n.is_float else n),
    "min": lambda a, b: choose(b < a, b, a),
    "max": lambda a, b: choose(b > a, b, a),
    "range": lambda *ends: map(literal, range(*(int(n.value) for n in ends))),
    "np": types.SimpleNamespace(
        **{name: lambda n, name=name: Num(n.value, name) for name in NAMES}
    ),
}


class OnNums(ast.NodeTransformer):
    """Rewrites what a class cannot overload."""

    def call(self, name, *arguments):
        return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])

    def visit_Constant(self, node):
        return self.call("literal", node)

    def visit_IfExp(self, node):
        self.generic_visit(node)
        return self.call("choose", node.test, node.body, node.orelse)

    def visit_UnaryOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            return ast.UnaryOp(ast.Invert(), self.call("bool", node.operand))
        return node


def model(source):
    """The function `op` that `source` defines, as one from a NumPy record to a tuple of Nums."""
    names = dict(NAMESPACE)
    exec(
        compile(ast.fix_missing_locations(OnNums().visit(ast.parse(source))), "model", "exec"),
        names,
    )

    def run(record):
        fields = {name: Num(record[name].item(), record[name].dtype) for name in record.dtype.names}
        with np.errstate(all="ignore"):
            return names["op"](types.SimpleNamespace(**fields))

    return run
