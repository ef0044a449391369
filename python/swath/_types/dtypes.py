"""Converts between NumPy's dtypes and the core's types, which are integer handles here."""

import functools
import operator
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from swath import _core

DType: TypeAlias = "np.dtype[Any]"
Shape: TypeAlias = tuple[int, ...]

# NumPy has no bfloat16. Inside swath this stands for it, and for that of ml_dtypes.
BFLOAT16: DType = np.dtype([("__bfloat16__", np.uint16)])

_NUMBERS: dict[int, DType] = {  # By their sw_kind.
    getattr(_core, f"KIND_{number.name.upper()}"): number
    for number in map(np.dtype, "?bhilBHILefdFD")
} | {_core.KIND_BFLOAT16: BFLOAT16}
_OTHER_LEAVES = {
    "S": _core.KIND_BYTES,
    "U": _core.KIND_TEXT,
    "V": _core.KIND_OPAQUE,
    "M": _core.KIND_DATETIME,
    "m": _core.KIND_TIMEDELTA,
}
_ALIGNMENT = "__cuda_alignment__"
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


@functools.cache
def _from_torch(dtype: Any) -> DType:
    name = str(dtype).removeprefix("torch.")
    return BFLOAT16 if name == "bfloat16" else np.dtype(name)


def as_dtype(spelling: Any) -> DType:
    """The dtype for anything that NumPy takes as one, a struct class, or a PyTorch dtype.

    It is a copy, since the caller may rename the fields of its own.
    """
    if type(spelling).__module__ == "torch":
        return _from_torch(spelling)
    dtype: DType = np.dtype(spelling)
    if dtype.isbuiltin == 1:  # One of NumPy's own shared instances, which has no fields.
        return dtype
    return _core.copy_dtype(_replace_numbers(dtype, _own_spelling))


def is_record(dtype: DType) -> bool:
    return dtype.names is not None and dtype.kind == "V" and dtype != BFLOAT16


def has_kind(dtype: DType, kinds: str) -> bool:
    """Whether the dtype, or a field or subarray at any depth, is of one of NumPy's `kinds`."""
    base = dtype.base
    return base.kind in kinds or any(has_kind(base[name], kinds) for name in base.names or ())


def fields_of(dtype: DType) -> list[tuple[str, DType, int]]:
    """Each field's name, dtype and offset, in order."""
    fields: Any = dtype.fields or {}
    return [(name, fields[name][0], fields[name][1]) for name in dtype.names or ()]


def titles_of(dtype: DType) -> list[Any]:
    fields: Any = dtype.fields or {}
    return [fields[name][2] if len(fields[name]) > 2 else None for name in dtype.names or ()]


def _record(fields: list[tuple[str, DType, int]], size: int, titles: list[Any]) -> DType:
    """The record, marked as aligned if it has the layout that NumPy would give it then."""
    names, formats, offsets = ([field[column] for field in fields] for column in range(3))
    layout: Any = {"names": names, "formats": formats, "titles": titles}
    aligned: DType = np.dtype(layout, align=True)
    layout.update(offsets=offsets, itemsize=size)
    exact: DType = np.dtype(layout)
    return aligned if aligned == exact else exact


def declared_alignment(dtype: DType) -> int:
    return operator.index(dtype.metadata.get(_ALIGNMENT, 0)) if dtype.metadata else 0


def with_alignment(dtype: DType, alignment: int) -> DType:
    return np.dtype(dtype, metadata={_ALIGNMENT: alignment}) if alignment else dtype


def _replace_numbers(dtype: DType, replace: Callable[[DType], DType], depth: int = 0) -> DType:
    if depth > _core.MAX_TYPE_DEPTH:
        raise TypeError(f"a type may nest at most {_core.MAX_TYPE_DEPTH} deep")
    if dtype.subdtype:
        base = _replace_numbers(dtype.base, replace, depth + 1)
        changed = dtype if base is dtype.base else np.dtype((base, dtype.shape))
    elif is_record(dtype):
        fields = fields_of(dtype)
        parts = [_replace_numbers(part, replace, depth + 1) for _, part, _ in fields]
        if all(part is field[1] for part, field in zip(parts, fields, strict=True)):
            return dtype
        fields = [(name, part, at) for part, (name, _, at) in zip(parts, fields, strict=True)]
        changed = _record(fields, dtype.itemsize, titles_of(dtype))
    else:
        changed = replace(dtype)
    return dtype if changed is dtype else with_alignment(changed, declared_alignment(dtype))


def _own_spelling(number: DType) -> DType:
    """Normalises a leaf type. A union dtype, a number with fields laid over it, is that number."""
    if number.names is not None and number.kind != "V":
        return np.dtype(number.str)
    return BFLOAT16 if number.type.__name__ == "bfloat16" else number


def for_numpy(dtype: DType) -> DType:
    """A copy of the dtype for users, with the bfloat16 of ml_dtypes if that has been imported."""
    dtype = _core.copy_dtype(dtype)
    if (provider := sys.modules.get("ml_dtypes")) is None or not _core.has_halves(dtype):
        return dtype
    return _replace_numbers(dtype, lambda n: np.dtype(provider.bfloat16) if n == BFLOAT16 else n)


def time_unit(dtype: DType) -> str:
    """A time's unit, such as "10ms"; or "" if it has none."""
    return dtype.str.partition("[")[2].rstrip("]")


def _leaf_handle(dtype: DType) -> int:
    leaf, swapped = _own_spelling(dtype), not dtype.isnative
    number = leaf.newbyteorder() if swapped else leaf
    for kind, known in _NUMBERS.items():
        if number == known:
            return _core.leaf_type(kind, swapped, 0, "")
    if leaf.kind not in _OTHER_LEAVES or (leaf.kind == "V" and not issubclass(leaf.type, np.void)):
        hint = " Store text as an S or U field." if leaf.hasobject else ""
        raise TypeError(
            f"swath cannot work on {dtype!r}. It takes bool, integers, floats of 16 to 64 bits, "
            f"complex numbers, strings of a fixed size, times, and records of those.{hint}"
        )
    length = leaf.itemsize // leaf.alignment
    return _core.leaf_type(_OTHER_LEAVES[leaf.kind], swapped, length, time_unit(leaf))


def _field_handle(name: str, dtype: DType) -> int:
    try:
        return _declared(handle_of(dtype), dtype)
    except TypeError as error:
        raise TypeError(f"field {name!r}: {error}") from None


def _declared(handle: int, dtype: DType) -> int:
    alignment = declared_alignment(dtype)
    return _core.aligned_type(handle, alignment, False) if alignment else handle


def handle_of(dtype: DType) -> int:
    """The core's type. A declared alignment counts for records and fields, not plain arrays."""
    if dtype.subdtype:
        handle = _declared(handle_of(dtype.base), dtype.base)
        for length in reversed(dtype.shape):
            handle = _core.subarray_type(handle, length)
        return handle
    if not is_record(dtype):
        return _leaf_handle(dtype)
    titles = [t if t is None or isinstance(t, str) else repr(t) for t in titles_of(dtype)]
    fields = [
        (name, _field_handle(name, part), at, title)
        for (name, part, at), title in zip(fields_of(dtype), titles, strict=True)
    ]
    return _declared(_core.record_type(dtype.itemsize, fields), dtype)


def describe(dtype: DType) -> tuple[int, DType, DType, object]:
    """For the extension: the handle, swath's spelling of the dtype, a copy of it, and a tag."""
    own = _replace_numbers(copy := _core.copy_dtype(dtype), _own_spelling)
    return handle_of(own), own, copy, object()


def dtype_of(handle: int, *likely: DType) -> DType:
    """The dtype for a handle. One of `likely` is preferred, since it may have more metadata."""
    for dtype in likely:
        if handle_of(dtype) == handle:
            return dtype
    kind, swapped, size, count, item, fields, unit, alignment, _ = _core.type_facts(handle)
    if kind == _core.KIND_RECORD:
        parts = [(name, dtype_of(part), at) for name, part, at, _ in fields]
        dtype = _record(parts, size, [field[3] for field in fields])
    elif kind == _core.KIND_SUBARRAY:
        inner = dtype_of(item)
        dtype = np.dtype((inner.base, (count, *inner.shape)))
    elif kind in _NUMBERS:
        dtype = _NUMBERS[kind]
    else:
        code = next(code for code, each in _OTHER_LEAVES.items() if each == kind)
        dtype = np.dtype(f"{code}{count}" if code in "SUV" else f"{code}8[{unit or 'generic'}]")
    return with_alignment(dtype.newbyteorder() if swapped else dtype, alignment)


def native(dtype: DType) -> DType:
    """The type that operators see: C layout, native byte order, and float32 for 16-bit floats."""
    return dtype_of(_core.type_facts(handle_of(dtype))[-1])


def plain(dtype: DType) -> DType:
    """The dtype for a new array of such items: numbers get the machine's byte order."""
    return dtype if dtype.names or dtype.isnative else dtype.newbyteorder()


@functools.lru_cache(maxsize=1024)
def _zip_dtype(names: tuple[str, ...] | None, parts: tuple[DType, ...], _tags: Any) -> DType:
    names = names or tuple(f"f{index}" for index in range(len(parts)))
    return np.dtype({"names": names, "formats": list(map(plain, parts))}, align=True)


def zip_dtype(names: tuple[str, ...] | None, parts: tuple[DType, ...]) -> DType:
    return _zip_dtype(names, parts, _core.dtype_tags(parts))


def promoted(a: DType, b: DType) -> DType:
    return dtype_of(_core.promote(handle_of(a), handle_of(b)))


def from_dlpack(code: int, bits: int, lanes: int) -> DType:
    if (code, bits, lanes) == (4, 16, 1):
        return BFLOAT16
    for number in _NUMBERS.values():
        if (number.kind, 8 * number.itemsize, 1) == (_DLPACK_KINDS.get(code), bits, lanes):
            return number
    raise TypeError(f"swath cannot work on DLPack type {code} of {bits} bits and {lanes} lanes")


def to_dlpack(dtype: DType) -> int | None:
    """DLPack's code for the type, if it has one."""
    codes = {kind: code for code, kind in _DLPACK_KINDS.items()}
    return 4 if dtype == BFLOAT16 else codes.get(dtype.kind) if dtype.isnative else None
