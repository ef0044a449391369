"""The three kinds of operator: built-in, C source, and Python functions."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

from swath import _core
from swath._core import CHECKED, Operator
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lazy
from swath._types.dtypes import DType, as_dtype, dtype_of
from swath._types.hints import (
    ArrayLike,
    DTypeLike,
)
from swath._types.numbers import WEAK_KINDS, number_value, strong_type

from .translator import operator_key

_BUILTIN_DOC = """{summary}

It applies field by field to records; see :doc:`/docs/operators`. Calling it calls `numpy.{name}`.

Parameters
----------
a, b : array_like
    The operands.

Returns
-------
scalar or array

Examples
--------
>>> sw.reduce([6, 3], sw.{name}).item()
{result}
"""
# Each built-in's summary, and the result of its example.
_BUILTIN_FACTS = {
    "add": ("The sum, which wraps for integers. A fold of no items gives 0.", 9),
    "multiply": ("The product, which wraps for integers. A fold of no items gives 1.", 18),
    "minimum": ("The smaller operand, or NaN if either is one.", 3),
    "maximum": ("The larger operand, or NaN if either is one.", 6),
    "bitwise_and": ("The bits that both operands have, of integers or bool.", 2),
    "bitwise_or": ("The bits that either operand has, of integers or bool.", 7),
    "bitwise_xor": ("The bits that only one operand has, of integers or bool.", 5),
    "logical_and": ("Whether neither operand is zero.", True),
    "logical_or": ("Whether either operand is not zero.", True),
}


class Builtin:
    """An operator that applies field by field to records. Calling it calls NumPy's ufunc."""

    def __init__(self, kind: int, name: str) -> None:
        self.compiled = Operator(kind, None, (), (), CHECKED)
        self.__name__ = name
        self.__wrapped__ = getattr(np, name)
        summary, result = _BUILTIN_FACTS[name]
        self.__doc__ = _BUILTIN_DOC.format(summary=summary, name=name, result=result)

    def __call__(self, a: Any, b: Any) -> Any:
        return self.__wrapped__(a, b)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"sw.{self.__name__}"


add = Builtin(_core.ADD, "add")
multiply = Builtin(_core.MULTIPLY, "multiply")
minimum = Builtin(_core.MINIMUM, "minimum")
maximum = Builtin(_core.MAXIMUM, "maximum")
bitwise_and = Builtin(_core.BITWISE_AND, "bitwise_and")
bitwise_or = Builtin(_core.BITWISE_OR, "bitwise_or")
bitwise_xor = Builtin(_core.BITWISE_XOR, "bitwise_xor")
logical_and = Builtin(_core.LOGICAL_AND, "logical_and")
logical_or = Builtin(_core.LOGICAL_OR, "logical_or")

_BUILTINS = (
    *(add, multiply, minimum, maximum),
    *(bitwise_and, bitwise_or, bitwise_xor, logical_and, logical_or),
)
_SYNONYMS: dict[int, Builtin] = {
    **{id(builtin.__wrapped__): builtin for builtin in _BUILTINS},
    id(operator.add): add,
    id(operator.mul): multiply,
    id(operator.and_): bitwise_and,
    id(operator.or_): bitwise_or,
    id(operator.xor): bitwise_xor,
}


@functools.lru_cache(maxsize=256)
def _parameter_type(source: str, index: int) -> DType | None:
    handle = _core.parameter_type(source, index)
    return dtype_of(handle) if handle else None


def _capture(source: str, capture: Any, from_end: int) -> Any:
    """Converts a capture. A Python number takes the type of its parameter, which must hold it."""
    if isinstance(capture, Lazy):
        return capture
    if type(capture) not in WEAK_KINDS:
        return any_view(capture, "captures")
    declared = _parameter_type(source, from_end)
    if declared is None or strong_type(type(capture), declared) is not None:
        return _core.value(capture)
    return number_value(capture, declared, "captures")


class CSource:
    """An operator in C, from `c_op`."""

    def __init__(
        self, source: str, captures: tuple[Any, ...], types: Mapping[str, Any], updates: Any
    ) -> None:
        self._arguments = source, captures, types, updates
        named = tuple((name, as_dtype(kind)) for name, kind in types.items())
        updated = tuple(i for i, each in enumerate(captures) if any(each is u for u in updates))
        if len(updated) < len(updates):
            raise ValueError("c_op: each array in 'updates' must be one of the captures")
        if not all(isinstance(each, Lazy) or _core.view(each) for each in updates):
            raise TypeError("c_op: 'updates' takes arrays. A list would stay unchanged.")
        self.compiled = Operator(_core.OP_SOURCE, source, named, updated, CHECKED)
        self.captures = tuple(
            _capture(source, c, i - len(captures)) for i, c in enumerate(captures)
        )
        kinds = ((c.dtype, getattr(c, "device", 0) == _core.ANY_DEVICE) for c in self.captures)
        self.key = (source, named, _core.dtype_tags(named), updated, *kinds)

    def __reduce__(self) -> tuple[Any, ...]:
        return CSource, self._arguments


# A built-in, a Python function or other callable, or C source.
OperatorLike: TypeAlias = Callable[..., Any] | CSource


def c_op(
    source: str,
    *captures: ArrayLike,
    types: Mapping[str, DTypeLike] | None = None,
    updates: Sequence[ArrayLike] = (),
) -> CSource:
    """Makes an operator from C source; see :doc:`/docs/operators`.

    Parameters
    ----------
    source : str
        C functions, of which the last is the operator. It must be valid as C17 and as CUDA C++17.
    *captures : scalar, Struct or array_like
        The arguments for the parameters that follow the operands.
    types : dict of str to dtype, optional
        Record types that the source names, and that are neither an operand's nor the output's.
    updates : list of arrays, optional
        The captures that the operator changes, with ``sw_atomic_add`` or ``sw_set``.

    Returns
    -------
    operator
        Its source is compiled, and any `CompileError` raised, by the first call that uses it.

    Examples
    --------
    >>> scale = sw.c_op("long scale(long n, long factor) { return n * factor; }", 10)
    >>> sw.transform(scale, [3, 1, 4])
    array([30, 10, 40])
    """
    if not isinstance(source, str):
        raise TypeError(f"c_op: expected C source as a str, got {type(source).__name__}")
    return CSource(source, captures, types or {}, updates)


class Grouped:
    """An operator with the user's choice of how a fold groups its steps."""

    def __init__(self, op: Any, is_sequential: bool) -> None:
        self.op: Any = op.op if type(op) is Grouped else op
        self.is_sequential = is_sequential
        key_of(self.op)  # Refuses what is no operator.

    def __call__(self, a: Any, b: Any) -> Any:
        return self.op(a, b)

    def __repr__(self) -> str:
        return f"sw.{'sequential' if self.is_sequential else 'associative'}({self.op!r})"


def sequential(op: OperatorLike) -> Grouped:
    """Marks an operator as the step of a loop, which need not be associative.

    A fold then goes strictly from left to right, with one thread for each line, segment, run or
    group. The state has the type of `init`, which may differ from the items'; see
    :doc:`/docs/folds`.

    Parameters
    ----------
    op : operator
        The step ``state = op(state, item)``.

    Returns
    -------
    operator

    Examples
    --------
    >>> sw.reduce([1, 2, 3], sw.sequential(lambda number, digit: 10 * number + digit))
    np.int64(123)
    """
    return Grouped(op, True)


def associative(op: OperatorLike) -> Grouped:
    """Promises that an operator is associative, so that a fold does not check it.

    If the promise is false, the result is wrong and nothing is raised; see :doc:`/docs/folds`.

    Parameters
    ----------
    op : operator
        Combines two values.

    Returns
    -------
    operator

    Examples
    --------
    >>> sw.reduce([200, 30, 90], sw.associative(lambda a, b: min(a + b, 255)))
    np.int64(255)
    """
    return Grouped(op, False)


def ungrouped(op: Any) -> Any:
    return op.op if type(op) is Grouped else op


def builtin_for(op: Any) -> Builtin | None:
    return op if type(op) is Builtin else _SYNONYMS.get(id(op))


def key_of(op: Any) -> Hashable:
    """Equal for operators that may share their specialisations."""
    if type(op) is FunctionType:  # The commonest case, so it is tested first.
        return op.__code__
    if type(op) is CSource:
        return op.key
    if type(op) is Grouped:
        return Grouped, op.is_sequential, key_of(op.op)
    if builtin := builtin_for(op):
        return builtin
    if not callable(op):
        raise TypeError(
            "expected a function, sw.c_op(source) or a built-in such as sw.add as the operator, "
            f"got {type(op).__name__}"
        )
    return operator_key(op)
