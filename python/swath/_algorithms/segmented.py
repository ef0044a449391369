"""The algorithms over segments: ranges of the items, of any lengths.

`offsets` holds the boundaries, one more than there are segments, or is a tuple (starts, ends).
"""

from typing import Any

from swath import _core
from swath._core import Call, begin
from swath._lowering.lazy import Lowered
from swath._types.dtypes import plain
from swath._types.flags import as_flag

from .folding import prepare_fold
from .ordering import key_function
from .sizing import COUNT, NOWHERE, Run, bound_predicate, bound_test, compact, counted


def segments_of(call: Call, offsets: Any) -> tuple[tuple[Lowered, ...], int]:
    """What the extension takes, and how many segments there are."""
    if not isinstance(offsets, tuple):
        boundaries = call.input(offsets, "offsets")
        return (boundaries,), max(boundaries.size - 1, 0)
    if len(offsets) != 2 or any(isinstance(side, int) for side in offsets):
        raise TypeError("argument 'offsets': a tuple must be two sequences, (starts, ends)")
    starts, ends = (call.input(side, "offsets") for side in offsets)
    return (starts, ends), starts.size


def segmented_reduce(
    x: Any,
    offsets: Any,
    op: Any,
    init: Any = None,
    *,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The fold of `init` and each segment's items. `init` may have an item for each segment."""
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, count = segments_of(call, offsets)
    binding, bound, start = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, (count,), binding.result, items, binding.running)
    call.run(_core.SEGMENTED_REDUCE, items, segments, target, bound, start, binding.accumulator)
    return call.finish()


def segmented_scan(
    x: Any,
    offsets: Any,
    op: Any,
    init: Any = None,
    *,
    exclusive: bool = False,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """A scan that starts again, from `init`, with each segment. The segments may not overlap.

    For an item in no segment, a new result has zeros and `out` keeps what it had.
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, _ = segments_of(call, offsets)
    binding, bound, start = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, (items.size,), binding.result, items, binding.running)
    options = binding.accumulator, as_flag("exclusive", exclusive), out is None
    call.run(_core.SEGMENTED_SCAN, items, segments, target, bound, start, *options)
    return call.finish()


def _find(algorithm: int, call: Call, x: Any, offsets: Any, key: Any, out: Any) -> Any:
    items = call.input(x, "x")
    segments, count = segments_of(call, offsets)
    bound = bound_test(key_function(key), items.dtype)
    target = call.destination(out, (count,), COUNT)
    call.run(algorithm, items, segments, target, bound)
    return call.finish()


def segmented_argmin(
    x: Any,
    offsets: Any,
    *,
    key: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """`argmin` of each segment, counted from the segment's start; -1 for an empty one."""
    return _find(_core.SEGMENTED_ARGMIN, begin(stream, device), x, offsets, key, out)


def segmented_argmax(
    x: Any,
    offsets: Any,
    *,
    key: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """`argmax` of each segment, counted from the segment's start; -1 for an empty one."""
    return _find(_core.SEGMENTED_ARGMAX, begin(stream, device), x, offsets, key, out)


def _numbering(call: Call, segments: tuple[Lowered, ...]) -> Run:
    return lambda outputs, count: call.run(_core.SEGMENT_IDS, segments, outputs[0], count)


def segmented_select(
    x: Any, offsets: Any, pred: Any, *, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """Each segment's items that satisfy `pred`, one segment after another, and their boundaries.

    With `out=(items, offsets)`, returns the count without waiting, as `select` does.
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, count = segments_of(call, offsets)
    test = bound_predicate(pred, items.dtype)
    if out is None:
        boundaries, target = call.empty((count + 1,), COUNT)
        bounds: Lowered = target
    elif isinstance(out, tuple | list) and len(out) == 2:
        bounds = call.output(out[1], COUNT)
    else:
        raise TypeError("argument 'out': expected a tuple of 2 outputs")

    def run(outputs: tuple[Lowered, ...], total: Lowered) -> None:
        call.run(_core.SEGMENTED_SELECT, items, segments, outputs[0], bounds, total, test)

    def total_length() -> int:
        return call.download(counted(call, _numbering(call, segments), (NOWHERE,), 1))[0]

    # Segments between boundaries cannot overlap, so room for all items will do.
    results, adjoin = [(plain(items.dtype), items)], len(segments) == 1
    most = None if adjoin else total_length
    kept = compact(call, run, results, out and out[0], (items, test), most=most, once=adjoin)
    return (kept, call.deliver(boundaries)) if out is None else kept


def segment_ids(offsets: Any, *, out: Any = None, stream: Any = None, device: Any = None) -> Any:
    """Each segment's number, as often as it has items. With `out=`, returns the count."""
    call = begin(stream, device)
    segments, _ = segments_of(call, offsets)
    return compact(call, _numbering(call, segments), [(COUNT, segments[0])], out, ())
