"""reduce, scan, transform, argmin and argmax."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from swath._core import Call, begin
from swath._lowering.lazy import Lazy, Lowered, elements_of, refuse_rows
from swath._operators.bindings import binding_for, map_binding
from swath._operators.kinds import OperatorLike
from swath._operators.operands import without_numbers
from swath._types.dtypes import Shape, as_dtype
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DeviceLike, DTypeLike, Integer, Result, StreamLike

from .folding import check_out_shape, lines_across, lines_along, prepare_fold
from .ordering import KeyLike, key_reader
from .sizing import COUNT


def reduce(
    x: ArrayLike,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    axis: Integer | Sequence[Integer] | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Folds the items into one value, in order.

    The result is that of a loop from left to right, up to rounding; see :doc:`/docs/folds`.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`.
    op : operator
        Combines two values. It must be associative on these items, or be wrapped in `sequential`.
    init : scalar, tuple, Struct or array_like, optional
        The first operand. With `axis`, it broadcasts to the shape of `x` without those axes; or if
        it has as many axes as `x`, to the shape that `keepdims` gives.
    axis : int or tuple of int, optional
        Folds each line along these axes. A line along several has its items in C order.
    keepdims : bool, default False
        Keeps the folded axes with a length of 1, so that the result broadcasts against `x`.
    dtype : dtype, optional
        The type of the accumulator and the result. See :doc:`/docs/guide` for the default.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    scalar or array
        One value, which on a GPU is an array of no dimensions; or the shape of `x` without `axis`.

    Raises
    ------
    ValueError
        If `op` is not associative on these items. Also if there are no items and no `init`,
        except that a sum is then 0 and a product 1.

    Examples
    --------
    >>> sw.reduce([3, 1, 4], sw.add)
    np.int64(8)
    >>> sw.reduce([[1, 2], [3, 4]], sw.add, axis=0)
    array([4, 6])
    >>> sw.reduce(np.ones((2, 3, 4), int), sw.add, axis=(0, 2), keepdims=True).shape
    (1, 3, 1)
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    is_flat = axis is None and keepdims is False
    axes, lines = (0, ()) if is_flat else lines_across("reduce", items.shape, axis, keepdims)
    binding, bound, fold = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, lines, binding.result, items, binding.running)
    if is_flat:
        call.run("reduce", items, target, bound, fold)
    else:
        if out is not None and elements_of(items) is None:
            check_out_shape("reduce", target, lines)
        call.run("reduce_axes", items, axes, target, bound, fold)
    return call.finish()


def scan(
    x: ArrayLike,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    axis: Integer | None = None,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Computes the running fold of the items, such as their prefix sums.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`.
    op : operator
        Combines two values. It must be associative on these items, or be wrapped in `sequential`.
    init : scalar, tuple, Struct or array_like, optional
        The first operand. With `axis`, it broadcasts to the shape of `x` without that axis.
    exclusive : bool, default False
        Leaves each item out of its own result. This needs `init`, except for sums and products.
    reverse : bool, default False
        Flips the items, scans them, and flips the result.
    axis : int, optional
        Scans each line along this axis.
    dtype : dtype, optional
        The type of the accumulator and the result. See :doc:`/docs/guide` for the default.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The fold of `init` and the items up to each item: flat, or with `axis` in the shape of `x`.

    Raises
    ------
    ValueError
        If `op` is not associative on these items; see :doc:`/docs/folds`.

    Examples
    --------
    >>> sw.scan([3, 1, 4], sw.add)
    array([3, 4, 8])
    >>> sw.scan([3, 1, 4], sw.add, exclusive=True)
    array([0, 3, 4])
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    shape: Shape = (items.size,)
    if axis is not None:
        shape = items.shape if out is not None else call.order_like((items,))
        lines_along("scan", shape, axis)
    binding, bound, fold = prepare_fold(call, items, op, init, dtype)
    if exclusive is not False or reverse is not False:
        fold.update(exclusive=as_flag("exclusive", exclusive), reverse=as_flag("reverse", reverse))
    target = call.destination(out, shape, binding.result, items, binding.running)
    if axis is None:
        call.run("scan", items, target, bound, fold)
    else:
        if out is not None and elements_of(items) is None:
            check_out_shape("scan", target, shape)
        call.run("scan_axis", items, axis, target, bound, fold)
    return call.finish()


def _other_operands(call: Call, op: Any, xs: tuple[Any, ...]) -> tuple[Any, tuple[Lowered, ...]]:
    for x in xs:
        refuse_rows(x, "xs")
    return without_numbers(op, xs, lambda x: call.input(x, "xs"), lambda x: x.dtype)


def transform(
    op: OperatorLike,
    *xs: ArrayLike,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Applies an operator to the items at each position.

    Parameters
    ----------
    op : operator
        Takes one item of each input. A tuple that it returns becomes a record.
    *xs : array_like
        The inputs, which broadcast together. Python's numbers are weakly typed, as in NumPy.
    dtype : dtype, optional
        The result's type; by default what `op` returns.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        ``op(*items)`` at each position, in the inputs' common shape. As in NumPy, its axes lie in
        memory in the inputs' order.

    See Also
    --------
    map : The same as a lazy sequence, which stores nothing.

    Examples
    --------
    >>> sw.transform(lambda n: n * n, [3, 1, 4])
    array([ 9,  1, 16])
    """
    if not xs:
        raise TypeError("transform: expected the operator, then at least one input")
    call = begin(stream, device)
    if arrays := call.arrays(xs, "xs"):
        operands, types = arrays
    else:
        op, operands = _other_operands(call, op, xs)
        types = tuple([operand.dtype for operand in operands])
    needs_type = dtype is None if out is None else isinstance(out, Lazy) and out.needs_type()
    binding, bound = binding_for(map_binding, op, types, needs_type)
    wanted = binding.result if dtype is None else as_dtype(dtype)
    shape = call.order_like(operands) if out is None else ()
    target = call.destination(out, shape, wanted, operands[0], binding.result)
    if out is not None and dtype is not None and (target.dtype is None or wanted != target.dtype):
        raise TypeError(f"transform: 'dtype' is {wanted}, which 'out' does not hold")
    call.run("transform", operands, len(operands), target, bound)
    return call.finish()


def _find(name: str, call: Call, x: Any, axis: Any, keepdims: Any, key: Any, out: Any) -> Any:
    items = call.input(x, "x")
    bound = key_reader(items, key)
    lines = () if axis is None else lines_along(name, items.shape, axis)
    if keepdims is not False:
        _, lines = lines_across(name, items.shape, axis, keepdims)
    target = call.destination(out, lines, COUNT)
    if axis is None:
        call.run(name, items, target, bound)
    else:
        if out is not None:
            check_out_shape(name, target, lines)
        call.run(name + "_axis", items, axis, target, bound)
    return call.finish()


def argmin(
    x: ArrayLike,
    *,
    axis: Integer | None = None,
    keepdims: bool = False,
    key: KeyLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the first smallest item or, as NumPy does, the first NaN.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`.
    axis : int, optional
        Searches each line along this axis.
    keepdims : bool, default False
        Keeps the searched axes with a length of 1, so that the result broadcasts against `x`.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    scalar or array
        Its flat index, an int64; or with `axis`, each line's index along that axis.

    Raises
    ------
    ValueError
        If there are no items, or none along `axis`.

    Examples
    --------
    >>> sw.argmin([3, 1, 4, 1])
    np.int64(1)
    >>> sw.argmin([[3, 1], [2, 4]], axis=1)
    array([1, 0])
    """
    return _find("argmin", begin(stream, device), x, axis, keepdims, key, out)


def argmax(
    x: ArrayLike,
    *,
    axis: Integer | None = None,
    keepdims: bool = False,
    key: KeyLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the first largest item or, as NumPy does, the first NaN.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`.
    axis : int, optional
        Searches each line along this axis.
    keepdims : bool, default False
        Keeps the searched axes with a length of 1, so that the result broadcasts against `x`.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    scalar or array
        Its flat index, an int64; or with `axis`, each line's index along that axis.

    Raises
    ------
    ValueError
        If there are no items, or none along `axis`.

    Examples
    --------
    >>> sw.argmax([3, 1, 4, 4])
    np.int64(2)
    >>> sw.argmax([[3, 1], [2, 4]], axis=0)
    array([0, 1])
    """
    return _find("argmax", begin(stream, device), x, axis, keepdims, key, out)
