"""Bindings: an operator specialised for a call's types, cached with the types that result."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeAlias

from swath import _core
from swath._core import ASSOCIATIVE, CHECKED, SEQUENTIAL, Operator, dtype_tags
from swath._types.dtypes import DType, dtype_of, handle_of

from .kinds import Builtin, CSource, Grouped, builtin_for, key_of
from .translator import Translation, translate

# What the extension takes: an operator, alone or with the values that it captures.
Bound: TypeAlias = Operator | tuple[Operator, tuple[Any, ...]]
# Reads an operator's current captures. It gives None if they fail the translation's guards.
Binder: TypeAlias = Callable[[Any], Bound | None]

_MAX_KEYS = 4096
_MAX_BINDINGS_PER_KEY = 64


@dataclass(slots=True)
class Binding:
    """An operator specialised for some operand types, and the types that follow from that."""

    bind: Binder
    result: Any = None  # A dtype; None where an output decides it.
    accumulator: Any = None  # A fold's dtype; None where the core chooses.
    running: Any = None  # The dtype of a fold's values on their way to the output.
    weak_init: Any = None  # The dtype for an init that is a Python number or a tuple.
    fixed: Operator | None = None  # The bound operator, if that is the same at every call.


_bindings: dict[Hashable, list[Binding]] = {}


# The extension answers a warm call by the identity of its arguments, and else asks `find_binding`.
binding_for = _core.binding_for


def find_binding(
    make: Callable[..., Binding], op: Any, *types: Any
) -> tuple[tuple[Binding, Bound], bool]:
    """The answer of `binding_for`, and whether the extension may keep it for this operator."""
    return _cached(make, op, *types), type(op) is FunctionType or builtin_for(op) is not None


def _cached(make: Callable[..., Binding], op: Any, *types: Any) -> tuple[Binding, Bound]:
    """Finds or makes the binding `make(op, *types)`, and binds the operator's current captures.

    One key may have several bindings, whose guards on the captures differ.
    """
    key = (make, op if type(op) is Builtin else key_of(op), types, dtype_tags(types))
    for binding in _bindings.get(key, ()):
        if (bound := binding.fixed or binding.bind(op)) is not None:
            return binding, bound
    binding = make(op, *types)
    if len(_bindings) >= _MAX_KEYS:
        _bindings.clear()
    _bindings[key] = [binding, *_bindings.get(key, ())][:_MAX_BINDINGS_PER_KEY]
    bound = bound_now(binding.bind, op)
    binding.fixed = bound if isinstance(bound, Operator) else None
    return binding, bound


def bound_now(bind: Binder, op: Any) -> Bound:
    if (bound := bind(op)) is None:
        raise RuntimeError("what the operator reads changed while it was being compiled")
    return bound


def map_binding(op: Any, operands: tuple[DType, ...], needs_result: bool) -> Binding:
    """The binding of an operator that is no fold's. It has a `result` only if `needs_result`."""
    bind = specialise(op, operands)
    if not needs_result:
        return Binding(bind)
    handle = _core.result_type(bound_now(bind, op), [handle_of(operand) for operand in operands])
    return Binding(bind, dtype_of(handle, *operands))


def specialise(op: Any, operands: tuple[DType, ...], *, folds: bool = False) -> Binder:
    """Prepares `op` for these types. The result serves any operator with the same key."""
    if type(op) is not Grouped:
        return _specialise(op, operands, CHECKED, folds)
    bind = _specialise(op.op, operands, SEQUENTIAL if op.is_sequential else ASSOCIATIVE, False)
    return lambda other: bind(other.op)


def _regrouped(compiled: Operator, grouping: int) -> Operator:
    kind, source, types, updated, _ = compiled.arguments
    return Operator(kind, source, types, updated, grouping)


def _specialise(op: Any, operands: tuple[DType, ...], grouping: int, proves: bool) -> Binder:
    if builtin := builtin_for(op):
        compiled = _regrouped(builtin.compiled, grouping)
        return lambda _: compiled
    if isinstance(op, CSource):
        compiled = _regrouped(op.compiled, grouping)
        return lambda other: (compiled, other.captures)
    translation = translate(op, operands, folds=proves)
    return binder_of(translation, None if proves else grouping)


@functools.lru_cache(maxsize=1024)
def _compiled(
    source: str, types: Any, updated: tuple[int, ...], grouping: int, _tags: Any
) -> Operator:
    return Operator(_core.OP_SOURCE, source, types, updated, grouping)


def binder_of(translation: Translation, grouping: int | None = None) -> Binder:
    """Makes a translation's binder. Equal sources share one Operator. `grouping` overrides."""
    types = tuple(translation.types.items())
    grouping = translation.grouping if grouping is None else grouping
    tags = _core.dtype_tags(types)
    compiled = _compiled(translation.source, types, translation.updated, grouping, tags)
    read_captures = translation.captures
    if read_captures is None:
        return lambda _: compiled

    def bind(other: Any) -> Bound | None:
        captures = read_captures(other)
        return None if captures is None else (compiled, captures)

    return bind
