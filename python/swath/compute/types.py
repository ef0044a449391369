"""Descriptions of types, for the `value_type` of an iterator."""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from swath._types.dtypes import BFLOAT16, DType, as_dtype, fields_of, is_record

from .struct import gpu_struct


@dataclass(frozen=True)
class TypeDescriptor:
    """NumPy takes it for its `dtype`."""

    dtype: DType
    pointee: "TypeDescriptor | None" = None

    @property
    def size(self) -> int:
        return self.dtype.itemsize

    @property
    def alignment(self) -> int:
        return self.dtype.alignment


def from_numpy_dtype(dtype: Any) -> TypeDescriptor:
    """A record gets C layout."""
    given = as_dtype(dtype)
    return TypeDescriptor(gpu_struct(given).dtype if is_record(given) else given)


def struct(fields: Mapping[str, Any], name: str = "AnonStruct") -> TypeDescriptor:
    return TypeDescriptor(gpu_struct(fields, name).dtype)


def pointer(pointee: TypeDescriptor) -> TypeDescriptor:
    return TypeDescriptor(np.dtype(np.uintp), pointee)


def to_ctypes_type(td: TypeDescriptor) -> type:
    """ctypes has no float16, which becomes its bits, and no complex numbers, which become pairs."""
    dtype = td.dtype
    if td.pointee is not None:
        return ctypes.c_void_p
    if dtype.kind == "c":
        dtype = np.dtype([(part, f"f{dtype.itemsize // 2}") for part in ("real", "imag")])
    if dtype.names is None:
        return np.ctypeslib.as_ctypes_type(np.uint16 if dtype == np.float16 else dtype)
    fields = [(name, to_ctypes_type(TypeDescriptor(kind))) for name, kind, _ in fields_of(dtype)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


int8, int16, int32, int64 = map(from_numpy_dtype, ("i1", "i2", "i4", "i8"))
uint8, uint16, uint32, uint64 = map(from_numpy_dtype, ("u1", "u2", "u4", "u8"))
float16, float32, float64, boolean = map(from_numpy_dtype, ("f2", "f4", "f8", "?"))
bfloat16 = TypeDescriptor(BFLOAT16)
