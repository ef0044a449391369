"""Translates Python functions to C operators, by abstract interpretation of their bytecode.

`bytecode` turns each CPython version's opcodes into one instruction set. `flow` and `instructions`
execute those on symbolic `values`, and each step appends C to a `program`. `joins` makes the phi
nodes, and `promotion` and `integers` infer types and integer ranges.

`captures` handles what the function reads from its globals and closure. Whatever the translation
assumes of those becomes a guard, which the function that `reader` generates checks at each call.
`associativity` tries to prove a fold's operator associative, from the C that `dataflow` parses.
"""

import functools
from collections.abc import Hashable
from types import FunctionType, MethodType
from typing import Any

from swath._core import CHECKED
from swath._types.dtypes import DType

from . import associativity, calls, intrinsics, places, stores
from .datatypes import from_dtype, unsigned_like
from .diagnostics import Diagnostic, mistyped
from .program import Program
from .reader import ROOT, Captures
from .values import Host, Items, Place, Variable

__all__ = ["Translation", "operator_key", "translate"]


class Translation:
    """C source whose last function is the operator, and how to call it.

    `types` has the records that the source names. `captures(function)` gives the arguments that
    follow the operands, or None if this translation does not fit the function as it is now. It
    may be given any function with the same `operator_key`. If `captures` itself is None, the
    operator reads nothing from outside. `updated` has the positions among those arguments of the
    arrays that the operator changes. `result` is None for one that does nothing else. `grouping`
    is what a fold may assume of the operator, as an sw_grouping.
    """

    __slots__ = ("captures", "grouping", "result", "source", "types", "updated")

    def __init__(
        self,
        source: str,
        types: dict[str, DType],
        result: "DType | None",
        captures: Captures | None,
        updated: tuple[int, ...],
        grouping: int,
    ) -> None:
        self.source = source
        self.types = types
        self.result = result
        self.captures = captures
        self.updated = updated
        self.grouping = grouping


def operator_key(function: Any) -> Hashable:
    """A callable's cache key, equal for those that may share a translation. It holds no data."""
    if type(function) is FunctionType:
        return function.__code__
    kind: Hashable = function.__class__
    if kind is functools.partial:
        return kind, operator_key(function.func)
    if kind is MethodType:
        return kind, operator_key(function.__func__)
    return id(function) if intrinsics.find(function) else kind


def translate(
    function: Any,
    operands: tuple[DType, ...],
    *,
    folds: bool = False,
    result: "DType | None" = None,
    wraps_into: "DType | None" = None,
    as_numba: bool = False,
) -> Translation:
    """Translates `function` for these operands. With `folds`, also tries to prove it associative.

    The returned value is cast to `result`, if that is given. `wraps_into` is a type that the caller
    will wrap the result into: a value bound for a uint64 there need not fit an int64 first.
    `as_numba` picks Numba's typing rules.
    """
    program = Program(calls.call, as_numba)
    try:
        return _translate(program, function, operands, folds, result, wraps_into)
    except Diagnostic as diagnostic:
        if not diagnostic.places and isinstance(function, FunctionType):
            diagnostic.at(function.__code__, function.__code__.co_firstlineno)
        raise diagnostic.public() from None


def _translate(
    program: Program,
    function: Any,
    dtypes: tuple[DType, ...],
    folds: bool,
    wanted: "DType | None",
    wraps_into: "DType | None",
) -> Translation:
    operands = [
        Place(f"a{position}", from_dtype(dtype), Variable(f"a{position}", 0, "an operand"))
        for position, dtype in enumerate(dtypes)
    ]
    arguments = [places.read(program, operand) for operand in operands]
    operator = Host(function, ROOT)
    if isinstance(function, FunctionType):
        # The code object is the cache key, so it needs no guard.
        value = calls.call_function(program, operator, function.__code__, arguments, {})
    else:
        value = program.call(operator, *arguments)
    if isinstance(value, Host) and value.target is None:
        if folds or not program.updates:
            raise mistyped(
                "the operator returns None", "Return a value, or in a write, set a captured array."
            )
        of = None
    else:
        value = Items([value]) if stores.is_array(value) else value
        of = stores.type_of(program, value) if wanted is None else from_dtype(wanted)
        of = of if wraps_into is None else unsigned_like(of, from_dtype(wraps_into))
        result = stores.copy(program, value, of)
        program.emit(f"return {result.code};")
    parameters = [f"{program.type_name(each.type, True)} {each.code}" for each in operands]
    source, types, captured, updated = program.finish(of, parameters)
    dtype = None if of is None else of.dtype
    grouping = CHECKED
    if folds and of is not None:
        grouping = associativity.grouping_of(source, types, operands[0].type, of)
    return Translation(source, types, dtype, program.reader.build(captured), updated, grouping)
