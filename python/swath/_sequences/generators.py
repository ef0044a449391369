"""Sequences that the user defines by a state and its operators."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

from swath import _core
from swath._core import Call, View
from swath._interop.memory import layout_of
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Layout, Lazy, Lowered, Node
from swath._operators.bindings import (
    Binding,
    Bound,
    binder_of,
    binding_for,
    map_binding,
    specialise,
)
from swath._operators.kinds import CSource, OperatorLike, builtin_for
from swath._operators.translator import translate
from swath._types.dtypes import DType, zip_dtype
from swath._types.hints import (
    ArrayLike,
)

from .base import LazySequence
from .constructors import checked_count
from .kinds import Arange

_POSITION = np.dtype(np.int64)


def _advance_binding(advance: Any, state: DType) -> Binding:
    operands = state, _POSITION
    if builtin_for(advance) or isinstance(advance, CSource):
        return Binding(specialise(advance, operands))
    return Binding(binder_of(translate(advance, operands, wraps_into=state)))


@dataclass(eq=False, repr=False, kw_only=True)
class Generate(Arange):
    """A generator. A counter gives each item's distance from `state`, so slices keep the state."""

    state: View
    reader: Any
    advance: Any
    writer: Any

    def item_type(self) -> DType:
        if self.reader is None:
            return Lazy.item_type(self)
        result: DType = binding_for(map_binding, self.reader, (self.state.dtype,), True)[0].result
        return result

    def bound_advance(self) -> Bound:
        return binding_for(_advance_binding, self.advance, self.state.dtype)[1]

    def _with(self, access: Bound, dtype: DType | None) -> Node:
        ops = (self.bound_advance(), access)
        return self._node(_core.ITER_GENERATE)._replace(dtype=dtype, parts=(self.state,), op=ops)

    def read(self, call: Call, argument: str) -> Lowered:
        if self.reader is None:
            return Lazy.read(self, call, argument)
        binding, bound = binding_for(map_binding, self.reader, (self.state.dtype,), True)
        return self._with(bound, binding.result)

    def write(self, call: Call, given: DType) -> Lowered:
        if self.writer is None:
            return Lazy.write(self, call, given)
        return self._with(
            binding_for(map_binding, self.writer, (self.state.dtype, given), False)[1], None
        )

    def needs_type(self) -> bool:
        return True


def _one_value(state: Any) -> Layout:
    """A copy of `state` with no dimensions. A tuple becomes a record."""
    if isinstance(state, tuple) and state:
        fields = [_one_value(field) for field in state]
        dtype = zip_dtype(getattr(state, "_fields", None), tuple(field.dtype for field in fields))
        return np.array(tuple(fields), dtype)
    view = any_view(state, "state")
    if view.shape or view.device not in (_core.CPU, _core.ANY_DEVICE):
        raise TypeError(
            "argument 'state': expected a number, a tuple or a record on the host, "
            f"got {type(state).__name__}. Let the operators capture arrays instead."
        )
    return layout_of(view).copy()


def generate(
    count: SupportsIndex,
    state: ArrayLike,
    read: OperatorLike | None,
    advance: OperatorLike,
    write: OperatorLike | None = None,
) -> LazySequence:
    """Makes a lazy sequence from a state and its operators; see :doc:`/docs/generators`.

    Item i is ``read(advance(state, i))``, so `advance` should jump there, and not step.

    Parameters
    ----------
    count : int
        The length.
    state : scalar, tuple or Struct
        The state at the first item. It is copied.
    read : operator or None
        ``read(state)`` returns the item there. An output needs none.
    advance : operator
        ``advance(state, n)`` returns the state `n` items on, which converts to the type of `state`.
    write : operator, optional
        ``write(state, item)`` stores an item in an array that it captures. An input needs none.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Examples
    --------
    >>> odd_squares = sw.generate(4, 1, lambda n: n * n, lambda n, steps: n + 2 * steps)
    >>> np.asarray(odd_squares)
    array([ 1,  9, 25, 49])
    """
    if read is None and write is None:
        raise TypeError("generate: expected 'read', 'write' or both")
    value, shape = _core.value(_one_value(state)), (checked_count(count),)
    made = Generate(_POSITION, 0, 1, shape, state=value, reader=read, advance=advance, writer=write)
    # So that a faulty operator is reported where it is given.
    made.bound_advance()
    if read is not None:
        made.item_type()
    return made
