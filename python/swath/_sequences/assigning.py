"""Stores into arrays and sequences: assignment, casts and comparison, by NumPy's rules."""

import warnings
from typing import Any

import numpy as np

from swath import _core
from swath._core import CPU, Call, View
from swath._interop.devices import chosen_device, device_name
from swath._interop.memory import allocate, download, layout_of
from swath._interop.unwrapping import unwrapped
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lazy, Lowered
from swath._struct import Struct
from swath._types.dtypes import BFLOAT16, DType, Shape, for_numpy, plain
from swath._types.numbers import WEAK_KINDS, number_value
from swath._types.times import check_times_fit, has_times, times_for, with_numpys_times

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")
UNSAFE = _core.CAST_UNSAFE
_MAX_PARAMETER_BYTES = 1024  # A host value up to this size is a launch parameter.
_TRUTH = np.dtype(bool)
EQUAL, NOT_EQUAL = (
    _core.Operator(kind, None, (), (), _core.CHECKED) for kind in (_core.EQUAL, _core.NOT_EQUAL)
)


def casting_level(casting: str) -> int:
    if casting not in _CASTINGS:
        raise ValueError(f"argument 'casting': expected one of {_CASTINGS}, got {casting!r}")
    level: int = getattr(_core, f"CAST_{casting.upper()}")
    return level


def check_cast(source: DType, target: DType, level: int, callers: int) -> None:
    """Raises if the cast is not allowed, and warns if it drops imaginary parts.

    `callers` counts swath's own frames above this one, which the warning skips.
    """
    if _core.check_cast(source, target, level):
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=callers + 2)


def type_of(values: View | Lazy) -> DType:
    return values.dtype if isinstance(values, View) else values.item_type()


def as_values(value: Any, dtype: DType) -> View | Lazy:
    """Converts the right side of an assignment to `dtype`. NumPy parses Python's own objects."""
    if isinstance(value, Lazy):
        return value
    if dtype == BFLOAT16 and type(value) in WEAK_KINDS:
        return number_value(value, dtype, "value")
    value = unwrapped(value, "value")
    if isinstance(value, np.ndarray) and value.dtype.hasobject and has_times(dtype):
        value = value.tolist()
    if isinstance(value, Struct | np.void):
        value = np.asarray(value)
    elif isinstance(value, np.generic):
        check_times_fit(value, dtype)
        given, value = value, np.ndarray((), for_numpy(dtype))
        value[...] = given
    elif isinstance(value, np.ndarray) and value.dtype.hasobject:
        value = value.astype(for_numpy(dtype))
    elif _core.view(value) is None:
        value = np.array(times_for(_unstructured(value), dtype), for_numpy(dtype))
    return any_view(value, "value")


def _unstructured(value: Any) -> Any:
    """Replaces structs by tuples, and each sw.Array by NumPy's values, at any depth."""
    if hasattr(value, "__swath_view__"):
        return download(value.__swath_view__())[()]
    if isinstance(value, Struct | tuple):
        return tuple(map(_unstructured, value))
    return list(map(_unstructured, value)) if isinstance(value, list) else value


def lowered(call: Call, values: View | Lazy, argument: str) -> Lowered:
    """Lowers values for a call whose device is known. Those on the host suit any device."""
    view = values if isinstance(values, View) else values.stored_view()
    if view is None or view.device != CPU:
        return call.input(values, argument)
    is_argument = not view.shape and view.dtype.itemsize <= _MAX_PARAMETER_BYTES
    return _core.value(layout_of(view).copy()) if is_argument else view


def _stored_shape(x: View | Lazy) -> Shape:
    return x.shape if isinstance(x, View) else x.stored_shape


def check_fits(values: Shape, target: Shape) -> None:
    """Checks that the values broadcast to the target. They may have extra leading axes of 1."""
    padded = (1,) * (len(values) - len(target)) + target
    if any(given not in (1, n) for given, n in zip(values[::-1], padded[::-1], strict=False)):
        raise ValueError(f"could not broadcast input array from shape {values} into shape {target}")


def assign(
    target: View | Lazy, values: View | Lazy, level: int = UNSAFE, *, is_new: bool = False
) -> None:
    """Stores the values, and waits if the kernel may find a fault, such as a bad index.

    After a fault the target is restored, unless it `is_new` and so has nothing to keep.
    """
    check_fits(_stored_shape(values), _stored_shape(target))
    call = _core.begin(None, None)
    output = call.output(target, type_of(target))
    call.run("cast_into" if is_new else "assign", lowered(call, values, "value"), output, level)
    call.result(None)


def cast(view: View, dtype: DType, level: int) -> View:
    call = _core.begin(None, None)
    call.input(view, "x")
    result = allocate(view.shape, dtype, call.device, call.stream)
    call.run("cast_into", view, call.output(result.flagged(_core.OWNS_PADDING), dtype), level)
    call.result(None)
    return result


def _comparand(other: Any, dtype: DType) -> View | Lazy:
    if isinstance(other, Lazy):
        return other
    if type(other) in WEAK_KINDS and (dtype.kind in "fc" or dtype == BFLOAT16):
        wide = type(other) is complex and dtype.kind != "c"
        other = number_value(other, np.result_type(dtype, other) if wide else dtype, "other")
    elif other is None or (type(other) is int and not -(2**63) <= other < 2**64):
        other = np.nan  # No item equals None or such an int, and none equals NaN.
    return any_view(with_numpys_times(other, dtype), "other")


def compare(view: View, other: Any, op: _core.Operator) -> View:
    values = _comparand(other, view.dtype)
    call = _core.begin(None, None)
    operands = call.input(view, "x"), lowered(call, values, "other")
    shape = _core.common_shape((view, values))
    result = allocate(shape, _TRUTH, call.device, call.stream)
    call.run("transform", operands, 2, call.output(result, _TRUTH), op)
    call.result(None)
    return result


def evaluate(sequence: Lazy, device: Any) -> View:
    """Computes the items into new memory on the device of its arrays, or else on `device`."""
    call = _core.begin(None, None)
    items = sequence.read(call, "x")
    if call.device == _core.ANY_DEVICE:
        call = _core.begin(None, device_name(chosen_device(device)))
    result = allocate(sequence.stored_shape, plain(items.dtype), call.device, call.stream)
    call.run("copy", items, call.output(result.flagged(_core.OWNS_PADDING), items.dtype))
    call.result(None)
    return result
