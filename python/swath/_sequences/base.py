"""The base class of the lazy sequences that users hold."""

from typing import Any

import numpy as np

from swath._interop.memory import download
from swath._lowering.lazy import Cut, Layout, Lazy
from swath._types.dtypes import BFLOAT16, DType, Shape, for_numpy

from . import assigning


class LazySequence(Lazy):
    """A sequence that is never stored: its items are computed inside the kernel that uses them.

    It has `len`, `shape`, `ndim`, `size` and `dtype`. A slice is lazy too, an integer index
    computes one item, and `sw.asarray` or `np.asarray` computes them all.
    """

    def cut(self, cut: Cut, shape: Shape) -> "LazySequence":
        raise NotImplementedError

    @property
    def dtype(self) -> DType:
        return for_numpy(self.item_type())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError(f"{self!r} has no length")
        return self.shape[0]

    def _part(self, key: Any) -> "LazySequence":
        keys = key if isinstance(key, tuple) else (key,)
        if not all(k is None or k is ... or isinstance(k, slice | int | np.integer) for k in keys):
            raise TypeError(
                "a lazy sequence takes slices and integers; for more, use sw.take or sw.map"
            )
        keys = keys if any(k is ... for k in keys) else (*keys, ...)

        def cut(layout: Layout) -> Layout:
            fitted = layout if layout.shape == self.shape else np.broadcast_to(layout, self.shape)
            return fitted[keys]

        return self.cut(cut, cut(np.zeros((), np.uint8)).shape)

    def __setitem__(self, key: Any, value: Any) -> None:
        """Assigns as to a sw.Array. Through a zip, that takes records apart into columns."""
        part = self._part(key)
        values = assigning.as_values(value, part.item_type())
        assigning.check_cast(assigning.type_of(values), part.item_type(), assigning.UNSAFE, 1)
        assigning.assign(part, values)

    def __getitem__(self, key: Any) -> Any:
        """A lazy slice; or for a single item, its value."""
        if self.is_open:
            return self
        part = self._part(key)
        if part.shape:
            return part
        item = np.asarray(part)
        if item.dtype == BFLOAT16:  # NumPy has no such number, and a float32 holds it exactly.
            return (item.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
        return item[()]

    def __bool__(self) -> bool:
        raise TypeError("a lazy sequence has no truth value; reduce it with sw.logical_or")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Layout:
        return np.asarray(download(assigning.evaluate(self, None)), dtype)

    def __eq__(self, other: object) -> bool:
        raise TypeError("lazy sequences do not compare; use sw.map, or np.asarray for their items")

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        name = type(self).__name__.replace("Output", "_output").lower()
        return f"sw.{name}(...)" if self.is_open else f"<sw.{name} of shape {self.shape}>"
