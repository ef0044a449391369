"""unique and group_by, which bring equal keys together by sorting them.

With `out`, they return the number of distinct keys alone.
"""

from typing import Any

from swath import _core
from swath._core import begin
from swath._lowering.lazy import Lowered
from swath._sequences.constructors import as_columns
from swath._types.dtypes import plain
from swath._types.flags import as_flag

from .folding import prepare_fold
from .sizing import COUNT, compact, given_outputs


def unique(
    x: Any,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The distinct items in order, and what else is asked for, as `numpy.unique` gives them."""
    call = begin(stream, device)
    items = call.input(x, "x")
    return_index = as_flag("return_index", return_index)
    return_inverse = as_flag("return_inverse", return_inverse)
    return_counts = as_flag("return_counts", return_counts)
    results = [(plain(items.dtype), items)]
    results += [(COUNT, items) for is_asked in (return_index, return_counts) if is_asked]
    inverse, place = None, 2 if return_index else 1
    inverse_target: Lowered | None = None
    if return_inverse and out is None:
        inverse, inverse_target = call.empty(items.shape, COUNT)
    elif return_inverse:
        outs = list(given_outputs(out, len(results) + 1))
        inverse_target = call.output(outs.pop(place), COUNT)
        out = outs if len(outs) > 1 else outs[0]

    def run(outputs: tuple[Lowered, ...], count: Lowered) -> None:
        indices = outputs[1] if return_index else None
        counts = outputs[-1] if return_counts else None
        call.run(_core.UNIQUE, items, outputs[0], count, indices, inverse_target, counts)

    found = compact(call, run, results, out, (), once=True)
    if inverse is None:
        return found
    found = found if len(results) > 1 else (found,)
    return (*found[:place], call.deliver(inverse), *found[place:])


def group_by(
    keys: Any,
    values: Any,
    op: Any,
    init: Any = None,
    *,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The distinct keys in order, and for each the fold of `init` and its values as they came."""
    call = begin(stream, device)
    groups, items = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    binding, bound, start = prepare_fold(call, items, op, init, dtype)

    def run(outputs: tuple[Lowered, ...], count: Lowered) -> None:
        call.run(_core.GROUP_BY, groups, items, *outputs, count, bound, start, binding.accumulator)

    results = [
        (plain(groups.dtype), groups),
        (binding.result if out is None else binding.running, items),
    ]
    return compact(call, run, results, out, (), once=True)
