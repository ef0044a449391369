"""The functions that the translator knows by identity.

An intrinsic takes the program and the call's arguments as values. To add one, add a row.
"""

import builtins
import inspect
import math
import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from swath._atomics import atomic_add

from . import arrays, atomics, builtin, library, maths, times
from .arithmetic import ARITHMETIC, COMPARISONS
from .datatypes import BRAIN_FLOAT16, INT64, NUMBER_TYPES, UINT64, DataType
from .diagnostics import mistyped
from .maths import Intrinsic
from .operations import elementwise
from .program import Program
from .values import Host, Keywords, Value


def _cast(of: DataType, program: Program, x: Value) -> Value:
    return elementwise(program, lambda number: maths.convert(program, number, of), x)


def _describe(function: Any, program: Program, dtype: Value) -> Value:
    of = arrays.named_type(program, dtype)
    try:
        return Host(function(of and of.dtype))
    except ValueError as error:
        raise mistyped(str(error)) from None


def _named(module: object, rows: dict[str, Intrinsic]) -> dict[Any, Intrinsic]:
    """Keys the intrinsics by the module's functions, skipping names that this version lacks."""
    return {vars(module)[name]: row for name, row in rows.items() if name in vars(module)}


_OPERATORS: dict[str, Intrinsic] = {
    "abs": builtin.BUILTINS["abs"],
    "invert": maths.prefix("~"),
    "matmul": maths.infix("@"),
    "neg": maths.prefix("-"),
    "not_": maths.prefix("not"),
    "pos": maths.prefix("+"),
}

_INTRINSICS: dict[Any, Intrinsic] = {
    **_named(builtins, builtin.BUILTINS),
    **_named(math, maths.MATH | {"prod": builtin.product}),
    **_named(np, maths.NUMPY | arrays.NUMPY),
    **_named(operator, _OPERATORS),
    **{function: maths.infix(symbol) for symbol, function in (ARITHMETIC | COMPARISONS).items()},
    library.fma: maths.fused,
    atomic_add: atomics.atomic_add,
    **{make: partial(times.construct, make) for make in (np.datetime64, np.timedelta64)},
    np.longlong: partial(_cast, INT64),
    np.ulonglong: partial(_cast, UINT64),
    **{function: partial(_describe, function) for function in (np.dtype, np.finfo, np.iinfo)},
    **{
        of.dtype.type: partial(_cast, of) for of in NUMBER_TYPES.values() if of is not BRAIN_FLOAT16
    },
}
_BY_IDENTITY = {id(function): intrinsic for function, intrinsic in _INTRINSICS.items()}


def find(function: object) -> Intrinsic | None:
    return _BY_IDENTITY.get(id(function))


def invoke(
    program: Program,
    name: str,
    intrinsic: Intrinsic,
    arguments: Sequence[Value],
    keywords: Keywords,
) -> Value:
    try:
        return intrinsic(program, *arguments, **keywords)
    except TypeError:
        # Signatures are slow to inspect, so look only once the call has failed.
        try:
            inspect.signature(intrinsic).bind(program, *arguments, **keywords)
        except TypeError as error:
            raise mistyped(f"in an operator, {name}() cannot be called so: {error}") from None
        raise
