"""searchsorted."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np

from swath import _core
from swath._core import Call, begin
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lowered, Members
from swath._operators.kinds import OperatorLike
from swath._struct import Struct
from swath._types.dtypes import DType, is_record, promoted
from swath._types.hints import ArrayLike, DeviceLike, Result, StreamLike
from swath._types.times import COARSEST, fits, with_numpys_times

from .folding import check_out_shape
from .ordering import Descending, FieldNames, KeyLike, bound_key, bound_relation, directions
from .sizing import COUNT

_SCALARS = (int, float, complex, str, bytes, datetime.date, datetime.timedelta, np.generic)
_NO_ARRAYS = (list, tuple, range, Struct, *_SCALARS)


def _from_python(needles: Any, like: DType) -> Any:
    """A value, or a list of them, as an array whose types lose nothing.

    Integers take the type `like` if it holds them, and so do times, which keeps the keys narrow.
    Strings take its kind, or are refused if they are not ASCII.
    """
    if isinstance(needles, list) and not needles:
        return np.empty(0, like)
    if is_record(like) and isinstance(needles, tuple):
        return _from_python([needles], like).reshape(())
    if is_record(like) and isinstance(needles, list) and all(isinstance(n, tuple) for n in needles):
        if any(len(needle) != len(like.names or ()) for needle in needles):
            raise TypeError(f"argument 'needles': each tuple needs the fields of {like}")
        columns = [_from_python(list(c), like[i]) for i, c in enumerate(zip(*needles, strict=True))]
        records = np.empty(len(needles), [("", c.dtype, c.shape[1:]) for c in columns])
        for index, column in enumerate(columns):
            records[f"f{index}"] = column
        return records
    listed = needles if isinstance(needles, list | tuple | range) else [needles]
    if like.kind in "iu" and all(type(n) is int for n in listed):
        limits = np.iinfo(like.newbyteorder("="))
        if all(limits.min <= n <= limits.max for n in listed):
            return np.array(needles, like)
    array = np.asarray(
        any_view(with_numpys_times(needles, COARSEST.get(like.kind, like)), "needles").owner
    )
    if like.kind in "Mm" and array.dtype.kind == like.kind and np.can_cast(array.dtype, like):
        return array.astype(like) if fits(array, like) else array
    return array.astype(like.kind) if {like.kind, array.dtype.kind} == {"S", "U"} else array


def _lower_needles(
    call: Call, needles: Any, item: DType, key_type: DType | None
) -> tuple[Lowered, bool]:
    """Lowers the needles, and tells whether they are keys. Python's values suit any device."""
    if not isinstance(needles, _NO_ARRAYS):
        lowered = call.input(needles, "needles")
        return lowered, key_type is not None and lowered.dtype.names != item.names
    one = needles[0] if isinstance(needles, list) and needles else needles
    spells_item = isinstance(one, tuple) and len(one) != len(getattr(key_type, "names", None) or ())
    like = item if key_type is None or spells_item or not is_record(item) else key_type
    array = _from_python(needles, like)
    lowered = any_view(array, "needles") if array.ndim else _core.value(array)
    return lowered, like is not item and lowered.dtype.names != item.names


def searchsorted(
    sorted: ArrayLike,
    needles: ArrayLike,
    side: str = "left",
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds where each needle would go among sorted items (lower or upper bound).

    `key`, `order`, `less` and `descending` must be those that the items were sorted by.

    Parameters
    ----------
    sorted : array_like
        The items. With several axes, each line along the last is in order, and is searched for
        the same line of `needles`, whose other axes must match.
    needles : array_like
        The values to look for. `key` applies to them too, unless the items are records and the
        needles lack their fields: such needles are keys already.
    side : {"left", "right"}, default "left"
        Whether a needle goes before or after the items that it ties with.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array or scalar
        The int64 indices, in the needles' shape.

    Examples
    --------
    >>> sw.searchsorted([1, 1, 3, 4], [1, 2])
    array([0, 2])
    >>> sw.searchsorted([1, 1, 3, 4], [1, 2], "right")
    array([2, 2])
    >>> sw.searchsorted([[1, 3], [2, 4]], [[2, 4], [2, 4]])
    array([[1, 2],
           [0, 1]])
    """
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: argument 'side' must be 'left' or 'right', got {side!r}")
    call = begin(stream, device)
    items = call.input(sorted, "sorted")
    search: Members = {"right": side == "right"}
    if key is None and order is None and less is None and descending is False:
        arrays = call.arrays((needles,), "needles")
        sought = arrays[0][0] if arrays else _lower_needles(call, needles, items.dtype, None)[0]
    else:
        reader, key_type = bound_key(items.dtype, key, order)
        sought, are_keys = _lower_needles(
            call, needles, items.dtype, None if key is None else key_type
        )
        if are_keys:
            key_type = key_type if less is None else promoted(key_type, sought.dtype)
        elif sought.dtype != items.dtype and (reader is not None or less is not None):
            reader, key_type = bound_key(promoted(items.dtype, sought.dtype), key, order)
        comparison = bound_relation("less", key_type, less)
        parts = {"key": reader, "less": comparison, **directions(descending, key_type, key, order)}
        search.update(order=parts, needles_are_keys=are_keys)
    target = call.destination(out, sought.shape, COUNT)
    if out is not None:
        check_out_shape("searchsorted", target, sought.shape)
    call.run("searchsorted", items, sought, target, search)
    return call.finish()
