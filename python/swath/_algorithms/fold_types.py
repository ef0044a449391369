"""The types of a fold: its accumulator, and what its init and its operator's operands become."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from swath import _core
from swath._operators.bindings import Binding, Bound, bound_now, specialise
from swath._operators.kinds import builtin_for, ungrouped
from swath._types.dtypes import (
    BFLOAT16,
    DType,
    as_dtype,
    dtype_of,
    handle_of,
    is_record,
    native,
    plain,
)
from swath._types.numbers import WEAK_KINDS, strong_type

# An init's dtype, the class of a Python number, or a tuple's field names and such for each field.
InitType: TypeAlias = "DType | type | tuple[tuple[str, InitType], ...]"

_WEAK_INTEGER: DType = np.dtype(np.int8)  # Like a Python int, it widens no float that it meets.


def _handle_or_none(dtype: "DType | None") -> int | None:
    return None if dtype is None else handle_of(dtype)


def _record(fields: "dict[str, DType]") -> DType:
    return np.dtype(list(fields.items()), align=True)


def _generic(op: Any, *likely: DType) -> Callable[[int, int], Bound]:
    """The operator as an sw_generic_op, which is specialised for the handles of two types."""
    return lambda *operands: bound_now(
        specialise(op, tuple(dtype_of(each, *likely) for each in operands)), op
    )


def _fold_type(op: Any, item: DType, init: "DType | None", widens_fields: bool) -> DType:
    start, builtin = _handle_or_none(init), builtin_for(ungrouped(op))
    if builtin:
        return dtype_of(_core.fold_type(handle_of(item), builtin.compiled, start), item)
    likely = (item,) if init is None else (init, item)
    widens_fields = widens_fields and callable(ungrouped(op))  # C source declares its types.
    handle = _core.generic_fold_type(handle_of(item), _generic(op, *likely), start, widens_fields)
    return dtype_of(handle, *likely)


def _state_type(op: Any, item: DType, init: DType) -> DType:
    handle = _core.generic_state_type(handle_of(item), _generic(op, init), handle_of(init))
    return dtype_of(handle, init)


def fold_binding(
    op: Any, item: DType, init: "DType | type | None", dtype: Any, widens_fields: bool
) -> Binding:
    """`init` is the dtype of a typed value, or the class of a Python number or tuple.

    With `widens_fields`, the items are tuples, whose fields widen as numbers do.
    """
    weak = init if isinstance(init, type) else None
    strong = None if isinstance(init, type) else init
    builtin = builtin_for(ungrouped(op))
    result = _fold_type(op, item, strong, widens_fields) if dtype is None else as_dtype(dtype)

    accumulator = native(result)
    if weak in WEAK_KINDS:
        if is_record(result):
            raise TypeError(
                f"argument 'init': a number cannot start a fold of records ({result}). Pass a "
                "struct or a tuple, make numbers of the records with sw.map, or for a step from "
                "a number and a record to a number, use sw.sequential(op)."
            )
        wider = strong_type(weak, result)
        if wider is not None and dtype is None and not (builtin and "logical" in builtin.__name__):
            return fold_binding(op, item, wider, None, widens_fields)
        if wider is not None:
            accumulator = wider
    elif weak and not is_record(result):
        raise TypeError(
            f"argument 'init': expected a number for a fold of {result}, got a {weak.__name__}. "
            "For a state of another type than the items', use sw.sequential(op)."
        )
    operands = (native(result),) * 2
    bind = specialise(op, operands, folds=True)
    # The core refuses to narrow the items to a record `init`, unless it is told the accumulator.
    is_widened = widens_fields and strong is None
    core_chooses = dtype is None and (builtin or (is_record(result) and not is_widened))
    return Binding(bind, result, None if core_chooses else result, operands[0], accumulator)


def _float_sizes(dtype: DType) -> Iterator[int]:
    if dtype.base == BFLOAT16 or dtype.base.kind in "fc":
        yield native(dtype.base).alignment
    else:
        for name in dtype.base.names or ():
            yield from _float_sizes(dtype.base[name])


def _first_state(init: InitType, item: DType) -> DType:
    """Python's floats take the precision of the items' floats, as they would in a NumPy loop."""
    if isinstance(init, tuple):
        return _record({name: _first_state(field, item) for name, field in init})
    if init is float or init is complex:
        size = max(_float_sizes(item), default=8)
        return np.dtype(f"f{size}" if init is float else f"c{2 * size}")
    return _WEAK_INTEGER if init is int else np.dtype(init)


def _with_whole_integers(init: InitType, state: DType) -> DType:
    if isinstance(init, tuple):
        return _record({name: _with_whole_integers(field, state[name]) for name, field in init})
    return np.dtype(np.int64) if init is int and state.kind == "i" else state


def sequential_binding(op: Any, item: DType, init: InitType, dtype: Any) -> Binding:
    """The state has the type of `init`, in which Python's numbers widen to hold the results."""
    if dtype is not None:
        state = as_dtype(dtype)
    elif isinstance(init, np.dtype):
        state = plain(init)
        if state.kind in "mMSU":  # A coarse unit or a short string would cut every result.
            state = _state_type(op, item, state)
    else:
        state = _state_type(op, item, _first_state(init, item))
        state = _state_type(op, item, _with_whole_integers(init, state))
    if isinstance(init, tuple) != is_record(state) and not isinstance(init, np.dtype):
        raise TypeError(f"argument 'init' does not fit the state's type, {state}")
    running = native(state)
    return Binding(specialise(op, (running, native(item))), state, state, running, running)
