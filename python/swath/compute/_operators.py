"""Operators of any kind as the core's, and the casts that the core does not make by itself."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, Literal, TypeAlias

import numpy as np

from swath._core import ASSOCIATIVE, SEQUENTIAL
from swath._operators import kinds
from swath._operators.bindings import Binding, Bound, binder_of, binding_for
from swath._operators.translator import translate
from swath._types.dtypes import BFLOAT16, DType, native

from ._kinds import OpKind, check_is_operator, check_operands, function_for, identity

Role: TypeAlias = Literal["map", "fold"]
Adapted: TypeAlias = "tuple[Bound, DType]"
BOOL: DType = np.dtype(np.bool_)

# In a fold, these map to the core's built-ins, which may take the items in any order.
_BUILT_IN_FOLDS = {
    OpKind.PLUS: kinds.add,
    OpKind.MULTIPLIES: kinds.multiply,
    OpKind.MINIMUM: kinds.minimum,
    OpKind.MAXIMUM: kinds.maximum,
    OpKind.BIT_AND: kinds.bitwise_and,
    OpKind.BIT_OR: kinds.bitwise_or,
    OpKind.BIT_XOR: kinds.bitwise_xor,
}
_RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


class OpAdapter:
    """An operator in a wrapper, which serves wherever an operator does.

    Parameters
    ----------
    op : callable or OpKind
        The operator. `make_op_adapter` checks it first.

    Examples
    --------
    >>> x, out = np.array([3, 1, 4]), np.empty(1, np.int64)
    >>> cc.reduce_into(d_in=x, d_out=out, op=cc.op.OpAdapter(cc.OpKind.PLUS), num_items=3)
    >>> out
    array([8])
    """

    def __init__(self, op: Any) -> None:
        self.op = op

    def _adapt(self, operands: tuple[DType, ...], result: DType | None, role: Role) -> Adapted:
        """What `adapt` gives for this operator. Further kinds of operator override it."""
        return adapt(self.op, operands, result, role)


Operator: TypeAlias = Callable[..., Any] | OpKind | OpAdapter


def make_op_adapter(op: Operator) -> OpAdapter:
    """Wraps an operator in an `OpAdapter`, unless it is one.

    Parameters
    ----------
    op : callable, OpKind or OpAdapter
        The operator.

    Returns
    -------
    OpAdapter

    Raises
    ------
    TypeError, ValueError
        If `op` is no operator.

    Examples
    --------
    >>> plus = cc.op.make_op_adapter(cc.OpKind.PLUS)
    >>> cc.op.make_op_adapter(plus) is plus
    True
    """
    if isinstance(op, OpAdapter):
        return op
    if isinstance(op, OpKind):
        check_is_operator(op)
    elif not callable(op):
        raise _not_an_operator(op)
    return OpAdapter(op)


def _not_an_operator(op: Any) -> TypeError:
    return TypeError(
        f"expected a function, an OpKind or a RawOp as the operator, got {type(op).__name__}"
    )


def _function_binding(
    function: Any, operands: tuple[DType, ...], result: DType | None, role: Role
) -> Binding:
    if type(function) is kinds.Grouped:
        translation = translate(function.op, operands, result=result, as_numba=True)
        bind = binder_of(translation, SEQUENTIAL if function.is_sequential else ASSOCIATIVE)
        return Binding(lambda other: bind(other.op), translation.result)
    translation = translate(function, operands, folds=role == "fold", result=result, as_numba=True)
    return Binding(binder_of(translation), translation.result)


@functools.lru_cache(maxsize=1024)
def _adapted_kind(
    kind: OpKind, operands: tuple[DType, ...], result: DType | None, role: Role
) -> Adapted:
    check_operands(kind, operands)
    if role == "fold" and kind in _BUILT_IN_FOLDS:
        return _BUILT_IN_FOLDS[kind].compiled, operands[0]
    function = function_for(kind, operands)
    translation = translate(function, operands, folds=role == "fold", result=result)
    bound = binder_of(translation)(function)
    assert bound is not None and translation.result is not None
    return bound, translation.result


def adapt(op: Any, operands: tuple[DType, ...], result: DType | None, role: Role) -> Adapted:
    """The operator for such operands, with what it captures now, and the type that it returns.

    That is `result`, if the call knows what it needs.
    """
    if op is OpKind.IDENTITY and len(operands) == 1:
        op = identity  # The Python function also takes structs, and converts them by position.
    elif type(op) is not FunctionType:
        if isinstance(op, OpKind):
            return _adapted_kind(op, operands, result, role)
        if isinstance(op, OpAdapter):
            return op._adapt(operands, result, role)
        if not callable(op):
            raise _not_an_operator(op)
    binding, bound = binding_for(_function_binding, op, operands, result, role)
    return bound, binding.result


def _rank(dtype: DType) -> int | None:
    return _RANKS.get("f" if dtype == BFLOAT16 else dtype.kind)


@functools.lru_cache(maxsize=1024)
def cast_between(source: DType, target: DType) -> Bound | None:
    """A cast as in C, and of structs by position. None if the core converts so by itself."""
    low, high = _rank(source), _rank(target)
    if native(source) == native(target) or (low is not None and high is not None and low <= high):
        return None
    if (low is None) != (high is None):
        raise TypeError(f"cannot convert {source} to {target}: only one of them is a number")
    return adapt(identity, (source,), target, "map")[0]
