"""Layouts that suit CUDA, and what users' own kernels need to take any record."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from swath import _core

from .dtypes import (
    DType,
    as_dtype,
    declared_alignment,
    fields_of,
    for_numpy,
    handle_of,
    is_record,
    with_alignment,
)
from .flags import as_flag
from .hints import DTypeLike


def _moved(dtype: DType, handle: int, recurse: bool) -> DType:
    """`dtype` with the offsets of the type `handle`. Its fields keep their metadata."""
    _, _, size, _, _, fields, *_ = _core.type_facts(handle)
    formats = []
    for (_, part, _), (_, handle, _, _) in zip(fields_of(dtype), fields, strict=True):
        base = part.base
        if recurse and is_record(base) and not declared_alignment(part) | declared_alignment(base):
            for _ in part.shape:
                handle = _core.type_facts(handle)[4]
            part = np.dtype((_moved(base, handle, True), part.shape))
        formats.append(part)
    offsets = [field[2] for field in fields]
    layout: Any = {"names": dtype.names, "formats": formats, "offsets": offsets, "itemsize": size}
    moved: DType = np.dtype(layout, align=True)
    return moved


def _pinned(dtype: DType, pins: Callable[[DType], bool]) -> DType:
    """Declares NumPy's alignment on each field that `pins` accepts, unless it declares its own."""
    formats = [
        part
        if declared_alignment(part) or not pins(part.base)
        else with_alignment(part, declared_alignment(part.base) or part.alignment)
        for _, part, _ in fields_of(dtype)
    ]
    offsets = [at for _, _, at in fields_of(dtype)]
    layout: Any = {"names": dtype.names, "formats": formats, "offsets": offsets}
    layout["itemsize"] = dtype.itemsize
    pinned: DType = np.dtype(layout)
    return pinned


def make_aligned_dtype(dtype: DTypeLike, *, alignment: int = -1, recurse: bool = True) -> DType:
    """Lays out a structured dtype as CUDA would, as CuPy's function of this name does.

    NumPy's ``align=True`` is not enough, since CUDA aligns a complex number to its whole size.

    Parameters
    ----------
    dtype : dtype
        A record whose fields are in order. Titles are dropped.
    alignment : int, optional
        The record's own alignment, a power of two. It is kept in the dtype's metadata, as
        ``__cuda_alignment__``.
    recurse : bool, default True
        Lays out nested records too.

    Returns
    -------
    numpy.dtype

    Examples
    --------
    >>> np.dtype("?,c8", align=True).itemsize, sw.make_aligned_dtype("?,c8").itemsize
    (12, 16)
    """
    given = as_dtype(np.dtype(cast(Any, dtype), align=True))
    if (alignment := operator.index(alignment)) < 1 and alignment != -1:
        raise ValueError(f"an alignment must be a power of two, got {alignment}")
    alignment, recurse = max(alignment, 0), as_flag("recurse", recurse)
    described = given if recurse or not is_record(given) else _pinned(given, is_record)
    handle = _core.aligned_type(handle_of(described), alignment, True)
    return for_numpy(with_alignment(_moved(given, handle, recurse), alignment))


def c_layout(fields: list[tuple[str, DType]]) -> DType:
    """Lays out fields as `align=True` does, but honours the alignments that they declare."""
    dtype = np.dtype(fields, align=True)
    alignment = max([declared_alignment(p) or declared_alignment(p.base) for _, p in fields] or [0])
    if not alignment:
        return dtype
    handle = _core.aligned_type(handle_of(_pinned(dtype, lambda _: True)), 0, True)
    return with_alignment(_moved(dtype, handle, False), max(alignment, dtype.alignment))


def c_declaration(dtype: DTypeLike, name: str = "Record") -> str:
    """Declares a dtype as a C type with the same size and offsets; see :doc:`/docs/records`.

    Parameters
    ----------
    dtype : dtype
        The type to declare.
    name : str, default "Record"
        Its name in C.

    Returns
    -------
    str
        Source that is valid C, C++ and CUDA, and needs no header.

    Examples
    --------
    >>> "double v[2];" in sw.c_declaration([("id", "u1"), ("v", "f8", (2,))], "Row")
    True
    """
    return _core.c_declaration(as_dtype(dtype), name)
