"""Segments, from the arguments that give their number, starts and ends."""

from typing import Any

from swath import _core
from swath._lowering.lazy import Members

from ._arguments import ArrayResolver, IteratorBase, checked_count, read

# Stands for the ends in an ahead-of-time build, and says that they are the starts shifted by one.
FOLLOWING = object()


def checked_segments(count: Any) -> int:
    if checked_count(count, "num_segments") >= 1 << 31:
        raise RuntimeError(
            f"argument 'num_segments': expected fewer than 2**31, got {count}. Split the call."
        )
    return int(count)


def follow(starts: Any, ends: Any) -> bool:
    """Whether they are `offsets` and `offsets + 1`, or `offsets[:-1]` and `offsets[1:]`."""
    if isinstance(starts, IteratorBase):
        if type(ends) is not type(starts) or ends._position != starts._position + 1:
            return False
        return all(x is vars(ends)[k] for k, x in vars(starts).items() if k != "_position")
    first, second = _core.view(starts), _core.view(ends)
    if first is None or second is None or first.dtype != second.dtype:
        return False
    return second.address - first.address == first.dtype.itemsize


def offsets(call: ArrayResolver, starts: Any, ends: Any, count: int) -> Members:
    """Lowers the segments: as boundaries if the ends follow the starts, which is faster."""
    first = read(call, starts, count, "start_offsets_in")
    if ends is not FOLLOWING:
        second = read(call, ends, count, "end_offsets_in")
        if count == 0 or not follow(starts, ends):
            return {"starts": first, "ends": second}
    if isinstance(starts, IteratorBase):
        return {"starts": read(call, starts, count + 1, "start_offsets_in")}
    assert isinstance(first, _core.View)
    layout = (count + 1,), None, first.dtype
    whole = _core.view_at(first.owner, first.library, first.address, *layout, first.device, True, 0)
    return {"starts": whole}
