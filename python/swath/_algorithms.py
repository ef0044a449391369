"""reduce, scan, transform, argmin and argmax.

All of them take `out=`, which they fill and return; `stream=`, by default the current stream of
the first array's library; and `device=`, which is needed only if no argument is an array.
"""

import functools
from typing import Any

import numpy as np

from . import _core
from ._array import layout_of
from ._core import Call, View, begin
from ._dtypes import DType, as_dtype, is_record, promoted
from ._inputs import WEAK_KINDS, any_view, number_value, strong_type
from ._operators import Bound, builtin_for, key_function
from ._plans import Plan, fold_plan, map_plan, plan_for
from ._struct import Struct, record_value

_INDEX = np.dtype(np.int64)


def _typed_init(call: Call, init: Any) -> View:
    """A value on the host serves any device; an array on a GPU is read there."""
    if isinstance(init, Struct):
        return init._value
    view = any_view(init, "init")
    if view.device == _core.CPU and view.size == 1:
        return _core.value(layout_of(view))
    return call.input(view, "init")


def _fold(call: Call, item: DType, op: Any, init: Any, dtype: Any) -> tuple[Plan, Bound, Any]:
    if dtype is not None and not isinstance(dtype, type | str | np.dtype):
        dtype = as_dtype(dtype)
    if init is None:
        plan, bound = plan_for(fold_plan, op, item, None, dtype)
        return plan, bound, None
    if type(init) in WEAK_KINDS:
        plan, bound = plan_for(fold_plan, op, item, type(init), dtype)
        return plan, bound, number_value(init, plan.weak_init, "init")
    if isinstance(init, tuple):
        plan, bound = plan_for(fold_plan, op, item, tuple, dtype)
        return plan, bound, record_value(init, plan.weak_init)
    start = _typed_init(call, init)
    return *plan_for(fold_plan, op, item, start.dtype, dtype), start


def reduce(
    x: Any,
    op: Any,
    init: Any = None,
    *,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """Folds `init` and the items of `x`, in order, with the associative operator `op`.

    `dtype` is the accumulator's type. With no items and no `init`, a sum is 0, a product is 1,
    and anything else is a ValueError.
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    plan, bound, start = _fold(call, items.dtype, op, init, dtype)
    result, target = call.empty((), plan.result) if out is None else (out, call.output(out))
    call.run(_core.REDUCE, items, target, bound, start, plan.accumulator)
    return call.result(result) if out is None else out


def scan(
    x: Any,
    op: Any,
    init: Any = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The fold of `init` and the items up to each item of `x`, as one flat array.

    An exclusive scan leaves each item out of its own result. `reverse` means flip, scan, flip.
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    plan, bound, start = _fold(call, items.dtype, op, init, dtype)
    shape = (items.size,)
    result, target = call.empty(shape, plan.result) if out is None else (out, call.output(out))
    call.run(_core.SCAN, items, target, bound, start, plan.accumulator, exclusive, reverse)
    return call.result(result) if out is None else out


def _operands(call: Call, op: Any, xs: tuple[Any, ...]) -> tuple[View, ...]:
    """A Python float takes the arrays' float type; under a built-in, an int takes theirs too."""
    views = [None if type(x) in WEAK_KINDS else call.input(x, "xs") for x in xs]
    if None in views:
        numbers = [view.dtype for view in views if view and not is_record(view.dtype)]
        common = functools.reduce(promoted, numbers) if numbers else np.dtype(bool)
        for index, x in enumerate(xs):
            if views[index] is None:
                own = type(x) in (bool, int) and not builtin_for(op)
                dtype = np.asarray(x).dtype if own else strong_type(type(x), common)
                views[index] = number_value(x, common if dtype is None else dtype, "xs")
    return tuple(views)  # type: ignore[arg-type]


def transform(
    op: Any,
    *xs: Any,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """`op(*items)` for the items of `xs`, which broadcast together. `dtype` is the result's."""
    if not xs:
        raise TypeError("transform: expected the operator, then at least one input")
    call = begin(stream, device)
    operands = _operands(call, op, xs)
    types = tuple([operand.dtype for operand in operands])
    plan, bound = plan_for(map_plan, op, types, dtype is None and out is None)
    wanted = plan.result if dtype is None else as_dtype(dtype)
    if out is None:
        result, target = call.empty(_core.broadcast_shape(operands), wanted)
    else:
        target = call.output(out)
        if dtype is not None and wanted != target.dtype:
            raise TypeError(f"transform: 'dtype' is {wanted}, but 'out' holds {target.dtype}")
    call.run(_core.TRANSFORM, operands, target, bound)
    return call.result(result) if out is None else out


def _find(algorithm: int, x: Any, key: Any, out: Any, stream: Any, device: Any) -> Any:
    call = begin(stream, device)
    items = call.input(x, "x")
    bound = None if key is None else plan_for(map_plan, key_function(key), (items.dtype,), False)[1]
    result, target = call.empty((), _INDEX) if out is None else (out, call.output(out))
    call.run(algorithm, items, target, bound)
    return call.result(result) if out is None else out


def argmin(
    x: Any, *, key: Any = None, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """The flat index of the first smallest item, or as in NumPy, of the first NaN.

    `key` is a field name, a list of them, or a function that returns a number or a tuple.
    """
    return _find(_core.ARGMIN, x, key, out, stream, device)


def argmax(
    x: Any, *, key: Any = None, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """The flat index of the first largest item; NaN is the largest. See `argmin` for `key`."""
    return _find(_core.ARGMAX, x, key, out, stream, device)
