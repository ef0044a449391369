"""Dask arrays as arguments: flat, cut alike, and with no shape that Dask itself gets wrong."""

from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.utils import M

from swath._interop.unwrapping import unwrapped

UNLIKE_CUTS = (
    "inputs with chunks of unknown length must be cut at the same places. "
    "Call compute_chunk_sizes() on them first."
)


def check_no_query_planning() -> None:
    """Refuses query planning, under which a Dask array cannot be made from a graph of tasks."""
    if hasattr(da.Array, "expr"):
        raise NotImplementedError(
            "swath.dask does not work with Dask's array query planning. Turn it off before "
            "dask.array is imported: dask.config.set({'array.query-planning': False})."
        )


def is_array(x: Any) -> bool:
    """Whether `x` has items along an axis, as opposed to being one value on the host."""
    return isinstance(x, da.Array | list | tuple | range) or len(getattr(x, "shape", ())) > 0


def as_dask(x: Any, argument: str) -> Any:
    return x if isinstance(x, da.Array) else da.asarray(unwrapped(x, argument))


def is_deferred(setting: Any) -> bool:
    """Whether this is a Dask array, or a tuple or list with one."""
    parts = setting if isinstance(setting, list | tuple) else [setting]
    return any(isinstance(part, da.Array) for part in parts)


def stand_in(setting: Any) -> Any:
    """The setting with zeros for its Dask arrays, to bind by their types and compute nothing."""
    if not isinstance(setting, da.Array):
        return type(setting)(map(stand_in, setting)) if is_deferred(setting) else setting
    if np.isnan(setting.size):
        raise ValueError("an 'init', 'bins' or 'range' must have a known size")
    return np.zeros(setting.shape, setting.dtype)


def tidy(x: Any) -> Any:
    """Drops the empty chunks of an axis of one item, which Dask would broadcast that item over."""
    for axis, lengths in enumerate(x.chunks):
        if len(lengths) > 1 and sum(lengths) <= 1:
            x = x.blocks[(*(slice(None),) * axis, int(np.argmax(lengths)))]
    return x


def _flat(x: Any) -> Any:
    """Flattens an array, even one of zero or unknown size, which Dask's `ravel` may refuse."""
    if x.ndim < 2 or x.size > 0:
        return x.ravel()
    if any(len(lengths) > 1 and np.isnan(sum(lengths)) for lengths in x.chunks[1:]):
        raise ValueError("only the first axis may have unknown chunks. Call compute_chunk_sizes().")
    lengths = (x.size,) * x.numblocks[0]
    others = range(1, x.ndim)
    return x.map_blocks(M.reshape, -1, drop_axis=others, chunks=(lengths,), meta=x._meta.ravel())


def check_cuts(cuts: Sequence[tuple[float, ...]]) -> None:
    """Checks that inputs' chunks along one axis can be aligned. Unknown ones pair one to one."""
    kinds = {len(lengths) if np.isnan(sum(lengths)) else None for lengths in cuts}
    if len(kinds) > 1:
        raise ValueError(UNLIKE_CUTS)


def flat_inputs(**arrays: Any) -> list[Any]:
    """The arrays in one dimension, cut at the same places."""
    check_no_query_planning()
    for argument, x in arrays.items():
        if not isinstance(x, da.Array):
            raise TypeError(
                f"argument '{argument}': expected a Dask array, got {type(x).__name__}. "
                "Make one with dask.array.from_array."
            )
    flat = [tidy(_flat(tidy(x))) for x in arrays.values()]
    if len({x.size for x in flat if not np.isnan(x.size)}) > 1:
        sizes = " and ".join(f"'{name}' has {x.size}" for name, x in arrays.items())
        raise ValueError(f"the inputs must have the same number of items, but {sizes}")
    check_cuts([x.chunks[0] for x in flat])
    if np.isnan(flat[0].size):
        return flat
    return list(da.unify_chunks(*(each for x in flat for each in (x, "i")))[1])
