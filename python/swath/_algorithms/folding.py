"""What the folding algorithms share: their binding, their init, and their axis."""

from typing import Any

import numpy as np

from swath import _core
from swath._core import Call
from swath._interop.memory import layout_of
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lazy, Lowered, Members, Node
from swath._operators.bindings import Binding, Bound, binding_for
from swath._operators.kinds import Grouped, builtin_for
from swath._struct import Struct, record_value
from swath._types.dtypes import Shape, as_dtype
from swath._types.flags import as_flag
from swath._types.numbers import WEAK_KINDS, number_value
from swath._types.times import PYTHONS_TIMES, numpy_time

from .fold_types import InitType, fold_binding, sequential_binding


def _typed_init(call: Call, init: Any) -> Lowered:
    """A value on the host serves any device; an array on a GPU is read there."""
    if isinstance(init, Struct):
        return init._value
    if isinstance(init, Lazy):
        return init.read(call, "init")
    view = any_view(init, "init")
    if view.device == _core.CPU and view.size == 1:
        return _core.value(layout_of(view))
    return call.input(view, "init")


def _has_tuples(items: Lowered) -> bool:
    """Whether the items are a zip's or a map's tuples, whose types nobody has declared."""
    if type(items) is not Node or not items.dtype.names:
        return False
    if items.kind == _core.ITER_TAKE:
        return _has_tuples(items.parts[1])
    return items.kind == _core.ITER_ZIP or (
        items.kind == _core.ITER_MAP and items.dtype.names[0] == "f0"
    )


def _init_type(init: Any) -> InitType:
    if type(init) in WEAK_KINDS:
        return type(init)
    if not isinstance(init, tuple):
        view = any_view(init, "init")
        return np.dtype((view.dtype, view.shape))
    names = getattr(init, "_fields", None) or [f"f{place}" for place in range(len(init))]
    return tuple(zip(names, map(_init_type, init), strict=True))


def prepare_fold(
    call: Call, items: Lowered, op: Any, init: Any, dtype: Any
) -> tuple[Binding, Bound, Members]:
    """The binding, the operator with what it captures now, and the sw_fold."""
    if dtype is not None and not isinstance(dtype, type | str):
        dtype = dtype if isinstance(dtype, np.dtype) else as_dtype(dtype)
    has_tuples = type(items) is Node and _has_tuples(items)
    if init is None:
        binding, bound = binding_for(fold_binding, op, items.dtype, None, dtype, has_tuples)
        return (
            binding,
            bound,
            {} if binding.accumulator is None else {"accumulator": binding.accumulator},
        )
    if isinstance(init, PYTHONS_TIMES):
        init = numpy_time(init, items.dtype)
    is_tuple = isinstance(init, tuple)
    start = None if is_tuple or type(init) in WEAK_KINDS else _typed_init(call, init)
    if type(op) is Grouped and op.is_sequential and not builtin_for(op.op):
        state = _init_type(init) if start is None else start.dtype
        try:
            binding, bound = binding_for(sequential_binding, op, items.dtype, state, dtype)
        except TypeError as error:
            if start is not None and start.shape:
                error.add_note(
                    "Each item of 'init' starts one line. For a state that is an array, pass it "
                    "as (init,), and let the step take and return such a tuple."
                )
            raise
    else:
        kind = tuple if is_tuple else type(init) if start is None else start.dtype
        binding, bound = binding_for(fold_binding, op, items.dtype, kind, dtype, has_tuples)
    if is_tuple:
        try:
            start = record_value(init, binding.weak_init)
        except ValueError as error:
            error.add_note("A tuple as 'init' is one record. Give it one value for each field.")
            raise
    elif start is None:
        start = number_value(init, binding.weak_init, "init")
    return binding, bound, {"init": start, "accumulator": binding.accumulator}


def lines_along(name: str, shape: Shape, axis: Any) -> Shape:
    """The shape without the axis, which is checked as NumPy checks it."""
    if type(axis) is not int:
        if isinstance(axis, bool) or not isinstance(axis, int | np.integer):
            raise TypeError(f"{name}: argument 'axis': expected one integer or None, got {axis!r}")
        axis = int(axis)
    lines = [*shape]
    try:
        del lines[axis]
    except IndexError:
        raise np.exceptions.AxisError(axis, len(shape), name) from None
    return tuple(lines)


def lines_across(name: str, shape: Shape, axis: Any, keepdims: Any) -> tuple[int, Shape]:
    """A bit for each axis that `axis` names, and the shape of a result with an item a line."""
    ndim = len(shape)
    if keepdims is False and type(axis) is int and -ndim <= axis < ndim:
        axis %= ndim
        return 1 << axis, shape[:axis] + shape[axis + 1 :]
    if keepdims is False and axis is None:
        return (1 << ndim) - 1, ()
    axes = 0
    for each in range(ndim) if axis is None else axis if isinstance(axis, tuple | list) else [axis]:
        if isinstance(each, bool) or not isinstance(each, int | np.integer):
            raise TypeError(
                f"{name}: argument 'axis': expected an integer, a tuple of them or None, "
                f"got {axis!r}"
            )
        if not -ndim <= each < ndim:
            raise np.exceptions.AxisError(int(each), ndim, name)
        bit = 1 << int(each) % ndim
        if axes & bit:
            raise ValueError(f"{name}: argument 'axis' names an axis twice in {axis!r}")
        axes |= bit
    if as_flag("keepdims", keepdims):
        return axes, tuple([1 if axes >> d & 1 else length for d, length in enumerate(shape)])
    return axes, tuple([length for d, length in enumerate(shape) if not axes >> d & 1])


def check_out_shape(name: str, out: Lowered, shape: Shape) -> None:
    """A lazy output with no shape may only discard. The core knows, and counts its items."""
    if out.shape != shape and (out.shape or type(out) is not Node):
        raise ValueError(f"{name}: argument 'out': expected shape {shape}, got {out.shape}")
