"""NumPy dtypes as the core's types, which are integer handles here, and back."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from . import _core

DType: TypeAlias = "np.dtype[Any]"

# NumPy has no bfloat16. Inside swath this stands for it, and for that of ml_dtypes.
BFLOAT16: DType = np.dtype([("__bfloat16__", np.uint16)])

# In the order of sw_kind.
_NUMBERS: tuple[DType, ...] = (
    *map(np.dtype, ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2")),
    BFLOAT16,
    *map(np.dtype, ("f4", "f8", "c8", "c16")),
)
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


def as_dtype(spelling: Any) -> DType:
    """The dtype for anything that NumPy takes as one, a struct class, or a PyTorch dtype."""
    if type(spelling).__module__ == "torch":
        name = str(spelling).removeprefix("torch.")
        return BFLOAT16 if name == "bfloat16" else np.dtype(name)
    dtype: DType = np.dtype(spelling)
    return _replace_numbers(dtype, _own_spelling)


def is_record(dtype: DType) -> bool:
    return dtype.names is not None and dtype != BFLOAT16


def fields_of(dtype: DType) -> list[tuple[str, DType, int]]:
    """Each field's name, dtype and offset, in order."""
    fields: Any = dtype.fields or {}
    return [(name, fields[name][0], fields[name][1]) for name in dtype.names or ()]


def _record(fields: list[tuple[str, DType, int]], size: int) -> DType:
    """The record, marked as aligned if it has the layout that NumPy would give it then."""
    names, formats, offsets = (list(column) for column in zip(*fields, strict=True))
    exact = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    aligned = np.dtype({"names": names, "formats": formats}, align=True)
    return aligned if aligned == exact else exact


def _replace_numbers(dtype: DType, replace: Callable[[DType], DType]) -> DType:
    if dtype.subdtype:
        return np.dtype((_replace_numbers(dtype.base, replace), dtype.shape))
    if not is_record(dtype):
        return replace(dtype)
    fields = fields_of(dtype)
    replaced = [(name, _replace_numbers(part, replace), at) for name, part, at in fields]
    return dtype if replaced == fields else _record(replaced, dtype.itemsize)


def _own_spelling(number: DType) -> DType:
    return BFLOAT16 if number.type.__name__ == "bfloat16" else number


def for_numpy(dtype: DType) -> DType:
    """`dtype` with the bfloat16 of ml_dtypes, if the program has imported that."""
    if (provider := sys.modules.get("ml_dtypes")) is None:
        return dtype
    return _replace_numbers(dtype, lambda n: np.dtype(provider.bfloat16) if n == BFLOAT16 else n)


def handle_of(dtype: DType) -> int:
    if dtype.subdtype:
        handle = handle_of(dtype.base)
        for length in reversed(dtype.shape):
            handle = _core.subarray_type(handle, length)
        return handle
    if is_record(dtype):
        fields = [(name, handle_of(part), at) for name, part, at in fields_of(dtype)]
        return _core.record_type(dtype.itemsize, fields)
    number = _own_spelling(dtype)
    if not number.isnative:
        number = number.newbyteorder()
    if number not in _NUMBERS:
        raise TypeError(
            f"swath cannot work on {dtype!r}. It takes bool, integers, floats of 16 to 64 bits, "
            "complex numbers, and records of those."
        )
    return _core.number_type(_NUMBERS.index(number), not dtype.isnative)


def describe(dtype: DType) -> tuple[int, "DType | None"]:
    """For the extension: the handle, and swath's spelling of the dtype if that is another."""
    own = as_dtype(dtype)
    return handle_of(own), None if own == dtype else own


def dtype_of(handle: int, *likely: DType) -> DType:
    """The dtype for a handle. One of `likely` is preferred, since it may have titles."""
    for dtype in likely:
        if handle_of(dtype) == handle:
            return dtype
    kind, swapped, size, count, item, fields, _ = _core.type_facts(handle)
    if kind < len(_NUMBERS):
        return _NUMBERS[kind].newbyteorder() if swapped else _NUMBERS[kind]
    if fields:
        return _record([(name, dtype_of(part), at) for name, part, at in fields], size)
    inner = dtype_of(item)
    return np.dtype((inner.base, (count, *inner.shape)))


def native(dtype: DType) -> DType:
    """What operators see: C layout, native byte order, and float32 for 16-bit floats."""
    return dtype_of(_core.type_facts(handle_of(dtype))[-1])


def plain(dtype: DType) -> DType:
    """The dtype for a new array of such items: numbers get the machine's byte order."""
    return dtype if dtype.names or dtype.isnative else dtype.newbyteorder()


@functools.lru_cache(maxsize=1024)
def zip_dtype(names: tuple[str, ...] | None, parts: tuple[DType, ...]) -> DType:
    names = names or tuple(f"f{index}" for index in range(len(parts)))
    return np.dtype({"names": names, "formats": list(map(plain, parts))}, align=True)


def promoted(a: DType, b: DType) -> DType:
    return dtype_of(_core.promote(handle_of(a), handle_of(b)))


def from_dlpack(code: int, bits: int, lanes: int) -> DType:
    if (code, bits, lanes) == (4, 16, 1):
        return BFLOAT16
    for number in _NUMBERS:
        if (number.kind, 8 * number.itemsize, 1) == (_DLPACK_KINDS.get(code), bits, lanes):
            return number
    raise TypeError(f"swath cannot work on DLPack type {code} of {bits} bits and {lanes} lanes")
