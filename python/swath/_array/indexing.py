"""NumPy's indexing. Fields, integers and slices give a view; masks and index arrays a take."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from swath import _core
from swath._algorithms.sizing import COUNT, compact
from swath._core import CPU, View
from swath._interop.memory import allocate, copy_to, layout_of, with_layout
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lazy, Lowered
from swath._operators.kinds import c_op
from swath._sequences.assigning import UNSAFE, assign, cast, check_fits, lowered
from swath._sequences.base import LazySequence
from swath._sequences.kinds import Arange, Map, Stored, Take
from swath._types.dtypes import Shape, is_record

_BASIC = (int, slice, type(None), type(...))
_ALL = slice(None)
_MAX_TILED_BYTES = 256  # Larger records move faster by a take than by a select.

_STEP = """int64_t step(int64_t at, Index index, int64_t length, sw_bounds bounds) {
    return at * length + sw_index(bounds, index < 0 ? (int64_t)index + length : index, length);
}"""
_SPREAD = """int64_t spread(int64_t around, int64_t position, int64_t inner) {
    return around + position * inner;
}"""


def _is_basic(key: Any) -> bool:
    return type(key) in _BASIC or isinstance(key, np.integer)


def fields_by_place(view: View) -> tuple[str, ...]:
    """The names that integers index, if the view is one record."""
    return view.dtype.names or () if not view.shape and is_record(view.dtype) else ()


def view_for(view: View, key: Any) -> View | None:
    """The view that `key` gives, or None if it needs a take."""
    if isinstance(key, str) or (isinstance(key, list) and key and isinstance(key[0], str)):
        return with_layout(view, layout_of(view)[key])
    if (type(key) is int or isinstance(key, np.integer)) and (names := fields_by_place(view)):
        return with_layout(view, layout_of(view)[names[key]])
    keys = key if isinstance(key, tuple) else (key,)
    if not all(map(_is_basic, keys)):
        return None
    return with_layout(view, layout_of(view)[keys if any(k is ... for k in keys) else (*keys, ...)])


def item_at(view: View, key: Any) -> View:
    """What `key` gives. One item that is no record is a read-only copy, as NumPy's scalars are."""
    if (part := view_for(view, key)) is None:
        return gather(view, key)
    keys = key if isinstance(key, tuple) else (key,)
    if part.shape or is_record(part.dtype) or any(k is ... for k in keys):
        return part
    if part.device == CPU:
        copy = allocate((), part.dtype, CPU, 0)
        layout_of(copy)[...] = layout_of(part)
    else:
        copy = cast(part, part.dtype, 0)
    return with_layout(copy, np.broadcast_to(layout_of(copy), ()))


def _index_array(key: Any, device: int) -> LazySequence:
    if isinstance(key, LazySequence):
        array = key
    else:
        if isinstance(key, list | tuple | range) and np.size(key) == 0:
            key = np.array(key, np.intp)
        try:
            view = any_view(np.asarray(key) if np.isscalar(key) else key, "key")
        except TypeError as error:
            raise IndexError(f"expected integers, slices, masks or fields: {error}") from None
        array = Stored(copy_to(view, device, 0) if view.device == CPU != device else view)
    if array.item_type().kind not in "biu":
        raise IndexError(f"an index array must hold integers or bools, got {array.item_type()}")
    return array


def _counter(shape: Shape, strides: Shape) -> Arange:
    return Arange(COUNT, 0, 1, shape, 0, strides)


def _selected(like: View, items: LazySequence, mask: LazySequence) -> View:
    """Compacts the items under a mask into a new array, on the device of `like`."""
    call = _core.begin(None, None)
    call.input(like, "x")
    given, dtype = (items.read(call, "x"), mask.read(call, "mask")), items.item_type()

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run("select_masked", *given, outputs[0], counted)

    selected = compact(call, run, [(dtype, like)], None, given, capacity=items.size)
    return any_view(selected, "x")


@dataclass
class Selection:
    """Items of `source`, whose axes are those `before`, the indexed ones, and those `after`."""

    source: View
    before: Shape
    after: Shape
    indices: list[
        tuple[LazySequence, int]
    ]  # Each with the length of the axes that it runs through, flat.

    def only_mask(self) -> LazySequence | None:
        (first, _), *others = self.indices
        return first if first.item_type().kind == "b" and not others else None

    def _positions(self) -> LazySequence:
        """The flat positions along the indexed axes. A bad index raises here, before any store."""
        arrays = [
            Stored(_selected(self.source, _counter((length,), (1,)), index))
            if index.item_type().kind == "b"
            else index
            for index, length in self.indices
        ]
        if self.only_mask() is not None:
            return arrays[0]
        try:
            shape = _core.common_shape(tuple(arrays))
        except ValueError as error:
            raise IndexError(f"the index arrays do not match: {error}") from None
        positions: LazySequence = _counter((), ())
        for array, (_, length) in zip(arrays, self.indices, strict=True):
            positions = Map(c_op(_STEP, length), (positions, array), shape)
        checked = Stored(allocate(shape, COUNT, self.source.device, self.source.stream))
        assign(checked, positions, is_new=True)
        return checked

    def flat_indices(self) -> LazySequence:
        positions = self._positions()
        if not self.before and not self.after:
            return positions
        inner, middle = math.prod(self.after), math.prod(length for _, length in self.indices)
        shape = (*self.before, *positions.shape, *self.after)
        strides = (
            *(math.prod(self.before[d + 1 :]) * middle * inner for d in range(len(self.before))),
            *(0,) * positions.ndim,
            *(math.prod(self.after[d + 1 :]) for d in range(len(self.after))),
        )
        widened = (..., *(None,) * len(self.after))
        rows = positions.cut(lambda layout: layout[widened], ())
        return Map(c_op(_SPREAD, inner), (_counter(shape, strides), rows), shape)


def _axes_used(key: Any) -> int:
    if isinstance(key, LazySequence):
        return key.ndim if key.item_type().kind == "b" else 1
    return key is not None and key is not ...


def _selection(view: View, key: Any) -> Selection:
    keys = [
        k if _is_basic(k) else _index_array(k, view.device)
        for k in (key if isinstance(key, tuple) else (key,))
    ]
    unindexed = len(view.shape) - sum(map(_axes_used, keys))
    if unindexed < 0 or sum(k is ... for k in keys) > 1:
        raise IndexError(f"too many indices for an array of {len(view.shape)} dimensions")
    # The result's axes for the index arrays stay in place only if those and the integers adjoin.
    chosen = [i for i, k in enumerate(keys) if isinstance(k, LazySequence | int | np.integer)]
    adjoin = chosen[-1] - chosen[0] < len(chosen)

    basic: list[Any] = []
    indices = []
    indexed: list[int] = []
    axis = kept = start = 0  # Of the view, of its cut, and where in that the indices start.
    for place, k in enumerate(keys):
        used = unindexed if k is ... else _axes_used(k)
        start = kept if place == chosen[0] and adjoin else start
        if isinstance(k, LazySequence):
            lengths = view.shape[axis : axis + used]
            if k.item_type().kind == "b" and k.shape != lengths:
                raise IndexError(f"a mask of shape {k.shape} does not match the axes {lengths}")
            indices.append((k, math.prod(lengths)))
            indexed += range(kept, kept + used)
        basic += [_ALL] * used if isinstance(k, LazySequence) or k is ... else [k]
        axis += used
        kept += 0 if isinstance(k, int | np.integer) else used + (k is None)
    layout = layout_of(view)[(*basic, ...)]
    others = [d for d in range(layout.ndim) if d not in indexed]
    layout = layout.transpose((*others[:start], *indexed, *others[start:]))
    after = layout.shape[start + len(indexed) :]
    return Selection(with_layout(view, layout), layout.shape[:start], after, indices)


def gather(view: View, key: Any) -> View:
    """A new array of the items that masks and index arrays choose."""
    whole = _core.view(key) if getattr(key, "shape", None) == view.shape else None
    is_mask = whole is not None and whole.dtype.kind == "b"
    if is_mask and view.dtype.itemsize <= _MAX_TILED_BYTES:
        return _selected(view, Stored(view), _index_array(whole, view.device))
    chosen = _selection(view, key)
    source, is_flat = Stored(chosen.source), not chosen.before and not chosen.after
    is_plain = is_flat and len(chosen.indices) == 1 and chosen.only_mask() is None
    taken = Take(source, chosen.indices[0][0] if is_plain else chosen.flat_indices())
    result = allocate(taken.shape, view.dtype, view.device, view.stream)
    assign(result.flagged(_core.OWNS_PADDING), taken, is_new=True)
    return result


def scatter(view: View, key: Any, values: View | Lazy) -> None:
    """Assigns to the items that `key` chooses. Of several values for one item, the last stays."""
    chosen = _selection(view, key)
    # One value may go to a place many times, since all its stores are alike.
    target = Take(Stored(chosen.source), chosen.flat_indices(), _core.IN_RANGE | _core.DISTINCT)
    if values.size == 1 or chosen.only_mask() is not None:
        return assign(target, values)
    check_fits(values.shape, target.shape)
    values = Stored(values) if isinstance(values, View) else values
    padded = (1,) * (values.ndim - target.ndim) + target.shape
    call = _core.begin(None, None)
    output = target.source.write(call, view.dtype)
    if isinstance(values, Stored) and values.view.device == CPU != view.device:
        values = Stored(copy_to(values.view, view.device, call.stream))
    spread = values.cut(lambda layout: np.broadcast_to(layout, padded), padded)
    given = lowered(call, spread, "value"), target.indices.read(call, "key").flagged(_core.IN_RANGE)
    call.run("scatter", *given, output, UNSAFE)
    call.result(None)
