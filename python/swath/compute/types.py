"""Descriptions of types, for the `value_type` of an iterator."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from swath._types.dtypes import BFLOAT16, DType, as_dtype, fields_of, is_record
from swath._types.hints import DTypeLike

from .struct import gpu_struct

__all__ = [
    "TypeDescriptor",
    "bfloat16",
    "boolean",
    "float16",
    "float32",
    "float64",
    "from_numpy_dtype",
    "int8",
    "int16",
    "int32",
    "int64",
    "pointer",
    "struct",
    "to_ctypes_type",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]


@dataclass(frozen=True)
class TypeDescriptor:
    """Describes a type. NumPy and swath take it wherever they take a dtype.

    Parameters
    ----------
    dtype : numpy.dtype
        The type.
    pointee : TypeDescriptor, optional
        What it points to, if it is a pointer.

    Examples
    --------
    >>> cc.types.int32.size, np.dtype(cc.types.int32)
    (4, dtype('int32'))
    """

    dtype: DType
    pointee: TypeDescriptor | None = None

    @property
    def size(self) -> int:
        """The type's size in bytes."""
        return self.dtype.itemsize

    @property
    def alignment(self) -> int:
        """The type's alignment in bytes."""
        return self.dtype.alignment


def from_numpy_dtype(dtype: DTypeLike) -> TypeDescriptor:
    """Describes a NumPy dtype.

    Parameters
    ----------
    dtype : dtype
        The type. A record gets C layout.

    Returns
    -------
    TypeDescriptor

    Examples
    --------
    >>> cc.types.from_numpy_dtype("u1,f4").size
    8
    """
    given = as_dtype(dtype)
    return TypeDescriptor(gpu_struct(given).dtype if is_record(given) else given)


def struct(fields: Mapping[str, Any], name: str = "AnonStruct") -> TypeDescriptor:
    """Describes a record in C layout.

    Parameters
    ----------
    fields : dict of str to TypeDescriptor or dtype
        Each field's name and type.
    name : str, optional
        Has no effect on the description.

    Returns
    -------
    TypeDescriptor

    Examples
    --------
    >>> cc.types.struct({"id": cc.types.uint8, "mass": cc.types.float32}).size
    8
    """
    return TypeDescriptor(gpu_struct(fields, name).dtype)


def pointer(pointee: TypeDescriptor) -> TypeDescriptor:
    """Describes a pointer, which is stored as an ``np.uintp``.

    Parameters
    ----------
    pointee : TypeDescriptor
        What it points to.

    Returns
    -------
    TypeDescriptor

    Examples
    --------
    >>> cc.types.pointer(cc.types.int32).size
    8
    """
    return TypeDescriptor(np.dtype(np.uintp), pointee)


def to_ctypes_type(td: TypeDescriptor) -> type:
    """Gives the `ctypes` type with the same layout.

    Parameters
    ----------
    td : TypeDescriptor
        The type. A float16 becomes its bits, and a complex number a pair, since ctypes lacks both.

    Returns
    -------
    type

    Examples
    --------
    >>> cc.types.to_ctypes_type(cc.types.float32)
    <class 'ctypes.c_float'>
    """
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
