"""reduce, scan, transform, argmin and argmax.

All of them take `out=`, which they fill and return; `stream=`, by default the current stream of
the first array's library; and `device=`, which is needed only if no argument is an array.
"""

from typing import Any

from swath import _core
from swath._core import begin
from swath._lowering.lazy import Lazy
from swath._operators.bindings import binding_for, map_binding
from swath._operators.operands import without_numbers
from swath._types.dtypes import Shape, as_dtype
from swath._types.flags import as_flag

from .folding import along_axis, check_out_shape, prepare_fold
from .ordering import key_function
from .sizing import COUNT


def reduce(
    x: Any,
    op: Any,
    init: Any = None,
    *,
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """Folds `init` and the items of `x`, in order, with the operator `op`.

    The result is the left-to-right loop's, or a ValueError if `op` is not associative on these
    items; `sequential(op)` takes any step. `dtype` is the accumulator's type. With no items and
    no `init`, a sum is 0, a product is 1, and anything else is a ValueError. With `axis`, each line
    along it is folded, the result lacks that axis, and `init` may be anything that broadcasts to
    the result.
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    lines: Shape = ()
    if axis is not None:
        axis, lines, init = along_axis("reduce", items.shape, axis, init)
    binding, bound, start = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, lines, binding.result, items, binding.running)
    if axis is None:
        call.run(_core.REDUCE, items, target, bound, start, binding.accumulator)
    else:
        check_out_shape("reduce", target, lines)
        call.run(_core.REDUCE_AXIS, items, target, bound, start, binding.accumulator, axis)
    return call.finish()


def scan(
    x: Any,
    op: Any,
    init: Any = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The fold of `init` and the items up to each item of `x`, as one flat array.

    An exclusive scan leaves each item out of its own result. `reverse` means flip, scan, flip.
    With `axis`, each line along it is scanned, the result keeps the shape of `x`, and `init` may
    be anything that broadcasts to that shape without the axis.
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    exclusive, reverse = as_flag("exclusive", exclusive), as_flag("reverse", reverse)
    shape: Shape = (items.size,)
    if axis is not None:
        shape = items.shape
        axis, _, init = along_axis("scan", shape, axis, init)
    binding, bound, start = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, shape, binding.result, items, binding.running)
    if axis is None:
        call.run(_core.SCAN, items, target, bound, start, binding.accumulator, exclusive, reverse)
    else:
        check_out_shape("scan", target, shape)
        options = binding.accumulator, exclusive, reverse, axis
        call.run(_core.SCAN_AXIS, items, target, bound, start, *options)
    return call.finish()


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
    op, operands = without_numbers(op, xs, lambda x: call.input(x, "xs"), lambda x: x.dtype)
    types = tuple([operand.dtype for operand in operands])
    needs_type = dtype is None if out is None else isinstance(out, Lazy) and out.needs_type()
    binding, bound = binding_for(map_binding, op, types, needs_type)
    wanted = binding.result if dtype is None else as_dtype(dtype)
    shape = _core.broadcast_shape(tuple([each.shape for each in operands])) if out is None else ()
    target = call.destination(out, shape, wanted, operands[0], binding.result)
    if out is not None and dtype is not None and (target.dtype is None or wanted != target.dtype):
        raise TypeError(f"transform: 'dtype' is {wanted}, which 'out' does not hold")
    call.run(_core.TRANSFORM, operands, target, bound)
    return call.finish()


def _find(algorithm: int, x: Any, key: Any, out: Any, stream: Any, device: Any) -> Any:
    call = begin(stream, device)
    items = call.input(x, "x")
    bound = (
        None
        if key is None
        else binding_for(map_binding, key_function(key), (items.dtype,), False)[1]
    )
    target = call.destination(out, (), COUNT)
    call.run(algorithm, items, target, bound)
    return call.finish()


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
