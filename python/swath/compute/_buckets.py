"""The lowering functions of the histogram and the searches."""

import operator
from typing import Any

import numpy as np

from swath import _core
from swath._core import Call
from swath._interop.unwrapping import unwrapped
from swath._lowering.lazy import Node
from swath._types.dtypes import DType, promoted

from ._arguments import ArrayResolver, LoweredCall, array, read
from ._kinds import OpKind, common_type, identity, is_real
from ._operators import adapt
from ._sorts import ordering_by


def _level(x: Any, argument: str) -> np.ndarray[Any, Any]:
    level = np.asarray(unwrapped(x, argument))
    if level.size != 1 or level.dtype.kind not in "iuf":
        raise TypeError(
            f"argument '{argument}': expected one integer or float, "
            f"got {level.size} of {level.dtype}"
        )
    return level.reshape(())


def _edge_type(sample: DType, lower: Any, upper: Any) -> DType:
    """The edges' type: the common one, or for integers one that compares all samples exactly."""
    common = common_type(sample, lower.dtype)
    if common.kind == "f":
        return promoted(common, np.dtype(np.float32))
    is_unsigned = (sample.kind == "u" and sample.itemsize == 8) or upper.item() >= 1 << 63
    if is_unsigned and (lower < 0 or sample.kind == "i"):
        raise ValueError(f"no integer type holds both {sample} and the levels {lower} to {upper}")
    return np.dtype(np.uint64 if is_unsigned else np.int64)


def histogram_even(
    call: ArrayResolver,
    *,
    d_samples: Any,
    d_histogram: Any,
    num_output_levels: Any,
    lower_level: Any,
    upper_level: Any,
    num_samples: int,
) -> LoweredCall:
    """Counts the samples in even bins, each of which lacks its upper edge.

    Parameters
    ----------
    d_samples : array or iterator
        The samples, which are real numbers.
    d_histogram : array
        Gets the counts. Its type is an integer.
    num_output_levels : int
        The number of edges, one more than there are bins.
    lower_level, upper_level : scalar
        The first and the last edge, both of one type.
    num_samples : int
        How many samples to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> counts = np.empty(2, np.int64)
    >>> given = dict(d_samples=x, d_histogram=counts, num_samples=5)
    >>> cc.histogram_even(**given, num_output_levels=3, lower_level=0, upper_level=6)
    >>> counts
    array([2, 3])
    """
    lower, upper = _level(lower_level, "lower_level"), _level(upper_level, "upper_level")
    if lower.dtype != upper.dtype:
        raise TypeError(
            f"lower_level and upper_level must have the same dtype, got {lower.dtype} and "
            f"{upper.dtype}"
        )
    bins = operator.index(_level(num_output_levels, "num_output_levels")) - 1
    if bins < 1 or not lower < upper:
        if isinstance(call, Call):
            raise ValueError(f"expected rising levels, got {bins + 1} from {lower} to {upper}")
        # A factory's levels need only have the right type.
        bins, lower, upper = max(bins, 1), np.zeros_like(lower), np.ones_like(upper)
    samples = read(call, d_samples, num_samples, "d_samples")
    counts = array(call, d_histogram, bins, "d_histogram", True)
    if not is_real(samples.dtype):
        raise TypeError(f"argument 'd_samples': expected real numbers, got {samples.dtype}")
    if counts.dtype.kind not in "iu":
        raise TypeError(f"argument 'd_histogram': expected integers, got {counts.dtype}")
    edge = _edge_type(samples.dtype, lower, upper)
    low, high = (_core.value(end.item(), edge) for end in (lower, upper))
    even = {"count": bins, "low": low, "high": high, "edge_type": edge, "open_end": True}
    return "histogram", samples, even, counts, Node(_core.ITER_DISCARD, None, ())


def _bound(
    call: ArrayResolver,
    data: Any,
    length: int,
    values: Any,
    count: int,
    out: Any,
    comp: Any,
    right: bool,
) -> LoweredCall:
    items = array(call, data, operator.index(length), "d_data")
    needles = read(call, values, count, "d_values")
    places = array(call, out, count, "d_out", True)
    if places.dtype.kind != "u":
        raise TypeError(f"argument 'd_out': expected an unsigned integer type, got {places.dtype}")
    if places.dtype.itemsize != np.dtype(np.uintp).itemsize:
        raise ValueError(f"argument 'd_out': expected pointer-sized np.uintp, got {places.dtype}")
    compared = items.dtype if items.dtype == needles.dtype else promoted(items.dtype, needles.dtype)
    if compared.kind == "f" and {items.dtype.kind, needles.dtype.kind} == {"i", "u"}:
        compared = np.dtype(f"{items.dtype.kind}8")  # A float64 would round them.
        cast, _ = adapt(identity, (needles.dtype,), compared, "map")
        needles = Node(_core.ITER_MAP, compared, needles.shape, (needles,), cast)
    order = ordering_by(OpKind.LESS if comp is None else comp, compared)
    return "searchsorted", items, needles, places, {"order": order, "right": right}


def lower_bound(
    call: ArrayResolver,
    *,
    d_data: Any,
    num_items: int,
    d_values: Any,
    num_values: int,
    d_out: Any,
    comp: Any = None,
) -> LoweredCall:
    """Finds, for each value, the index of the first sorted item that is not before it.

    Parameters
    ----------
    d_data : array
        The items, in the order of `comp`.
    num_items : int
        How many items to search.
    d_values : array or iterator
        The values to look for.
    num_values : int
        How many values to read.
    d_out : array
        Gets the indices. Its type is ``np.uintp``.
    comp : operator, optional
        The strict order; by default ``OpKind.LESS``.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x, out = np.array([1, 1, 3, 4]), np.empty(2, np.uintp)
    >>> given = dict(d_data=x, d_values=np.array([1, 2]), d_out=out)
    >>> cc.lower_bound(**given, num_items=4, num_values=2)
    >>> out.tolist()
    [0, 2]
    """
    return _bound(call, d_data, num_items, d_values, num_values, d_out, comp, False)


def upper_bound(
    call: ArrayResolver,
    *,
    d_data: Any,
    num_items: int,
    d_values: Any,
    num_values: int,
    d_out: Any,
    comp: Any = None,
) -> LoweredCall:
    """Finds, for each value, the index of the first sorted item that is after it.

    Parameters
    ----------
    d_data : array
        The items, in the order of `comp`.
    num_items : int
        How many items to search.
    d_values : array or iterator
        The values to look for.
    num_values : int
        How many values to read.
    d_out : array
        Gets the indices. Its type is ``np.uintp``.
    comp : operator, optional
        The strict order; by default ``OpKind.LESS``.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x, out = np.array([1, 1, 3, 4]), np.empty(2, np.uintp)
    >>> given = dict(d_data=x, d_values=np.array([1, 2]), d_out=out)
    >>> cc.upper_bound(**given, num_items=4, num_values=2)
    >>> out.tolist()
    [2, 2]
    """
    return _bound(call, d_data, num_items, d_values, num_values, d_out, comp, True)
