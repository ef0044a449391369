"""histogram."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np

from swath import _core
from swath._core import Call, View, begin
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lowered
from swath._types.dtypes import BFLOAT16, DType, is_record, plain, promoted
from swath._types.hints import ArrayLike, DeviceLike, Result, StreamLike
from swath._types.numbers import WEAK_KINDS

from .sizing import COUNT

_MAX_BINS = 1 << 30
_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def _is_count(bins: Any) -> bool:
    if isinstance(bins, list | tuple | range) or len(getattr(bins, "shape", ())) > 0:
        return False
    if not hasattr(bins, "__index__") and isinstance(bins, str | float | np.generic):
        raise TypeError(f"histogram: argument 'bins': expected a count or edges, got {bins!r}")
    return hasattr(bins, "__index__")


def bin_count(bins: Any) -> int | None:
    """The number of even bins, or None if `bins` holds edges."""
    if type(bins) is not int and not _is_count(bins):
        return None
    if not 1 <= (count := operator.index(bins)) <= _MAX_BINS:
        raise ValueError(f"histogram: argument 'bins': expected 1 to 2^30 bins, got {count}")
    return count


def _parameter(call: Call, x: Any, argument: str) -> Lowered:
    """Lowers the edges, which unlike the samples may be on the host whatever the device."""
    is_settled = call.device != _core.ANY_DEVICE
    if isinstance(x, list | tuple | range) or (is_settled and isinstance(x, np.ndarray)):
        return any_view(x, argument)
    return call.input(x, argument)


def _typed_end(end: Any, other: Any) -> Any:
    """One of Python's numbers takes the other end's type, where that is a float or must be."""
    if type(end) not in WEAK_KINDS:
        return end
    beside = None if type(other) in WEAK_KINDS else other.dtype
    if beside is not None and beside.kind == "f":
        return _core.value(end, beside)
    if type(end) is not int or not -(1 << 63) <= end < 1 << 64:
        return _core.value(end + 0.0)
    is_unsigned = beside == np.uint64 or (type(other) is int and other >= 1 << 63)
    return _core.value(np.uint64(end) if is_unsigned and end >= 0 else end)


@functools.lru_cache(maxsize=256, typed=True)
def _typed_numbers(low: float, high: float) -> tuple[View, View]:
    """Values are never written, so calls may share them."""
    return _typed_end(low, high), _typed_end(high, low)


def even_bins(call: Call, sample: DType, ends: Any) -> tuple[Any, Any, DType]:
    """The ends of the range, and NumPy's type for the edges, in which Python's numbers are weak."""
    low = high = None
    edge = sample
    if ends is not None:
        if not hasattr(ends, "__len__") or len(ends) != 2:
            raise ValueError(f"histogram: argument 'range': expected (low, high), got {ends!r}")
        low, high = ends
        if type(low) in WEAK_KINDS and type(high) in WEAK_KINDS:
            low, high = _typed_numbers(low, high)
        else:
            low, high = [e if type(e) in WEAK_KINDS else call.input(e, "range") for e in ends]
            for end in low, high:
                if type(end) not in WEAK_KINDS and not is_record(edge):
                    edge = promoted(edge, end.dtype)
            low, high = _typed_end(low, high), _typed_end(high, low)
    if edge.kind != "f":
        edge = _FLOAT32 if edge.names and edge == BFLOAT16 else _FLOAT64
    return low, high, plain(edge)


def histogram(
    x: ArrayLike,
    bins: ArrayLike = 10,
    range: ArrayLike | None = None,
    *,
    out: tuple[Any, ...] | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> tuple[Result, Result]:
    """Counts the samples in each bin, as `numpy.histogram` does.

    A bin includes its lower edge, and the last one its upper edge too. Samples in no bin are left
    out; see :doc:`/docs/buckets`.

    Parameters
    ----------
    x : array_like
        The samples, taken flat: bool, integers or floats.
    bins : int or array_like, default 10
        The number of even bins, or the edges, which must not decrease.
    range : pair of numbers, optional
        The ends of even bins; by default the least and the greatest sample.
    out : pair of arrays or lazy outputs, optional
        Get the results, and are returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    counts : array
        The int64 count of each bin.
    edges : array
        One more than there are bins.

    Raises
    ------
    ValueError
        If the range is backwards or not finite, or if the edges decrease.

    Examples
    --------
    >>> sw.histogram([3, 1, 4, 1, 5], 2, (0, 6))
    (array([2, 3]), array([0., 3., 6.]))
    """
    call = begin(stream, device)
    samples = call.input(x, "x")
    edges = low = high = edge_type = None
    if (count := bin_count(bins)) is None:
        edges = _parameter(call, bins, "bins")
        length, stored = max(edges.size - 1, 0), plain(edges.dtype)
    else:
        low, high, edge_type = even_bins(call, samples.dtype, range)
        length, stored = count, edge_type
    if out is None:
        counts, counts_target = call.empty((length,), COUNT)
        all_edges, edges_target = call.empty((length + 1,), stored)
        targets: tuple[Lowered, Lowered] = counts_target, edges_target
    elif isinstance(out, tuple | list) and len(out) == 2:
        targets = call.output(out[0], COUNT), call.output(out[1], stored)
    else:
        raise TypeError("argument 'out': expected a tuple of 2 outputs; edges may be sw.discard()")
    described = {"edges": edges, "count": count, "low": low, "high": high, "edge_type": edge_type}
    call.run("histogram", samples, described, *targets)
    return call.result((counts, all_edges)) if out is None else out
