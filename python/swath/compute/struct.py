"""Record classes, always in C layout."""

import sys
from collections.abc import Mapping
from typing import Any

from swath._struct import Struct, annotations_of, struct
from swath._types.dtypes import as_dtype, fields_of, is_record

__all__ = ["gpu_struct"]


class GpuStruct(Struct):
    """The base of the classes that `gpu_struct` makes.

    Parameters
    ----------
    *by_position, **by_name
        A value for each field, or one dict of them all.

    Examples
    --------
    >>> Pair = cc.gpu_struct({"a": np.int32, "b": np.int32})
    >>> isinstance(Pair(1, 2), cc.typing.GpuStruct)
    True
    """

    __slots__ = ()

    @property
    def __array_interface__(self) -> dict[str, Any]:
        # NumPy would turn the padding in a list of fields into further fields.
        interface: dict[str, Any] = self._value.owner.__array_interface__
        return {**interface, "descr": self.dtype, "data": (interface["data"][0], True)}


def _field_type(kind: Any) -> Any:
    if isinstance(kind, type) and issubclass(kind, GpuStruct):
        return kind
    return gpu_struct(kind) if isinstance(kind, Mapping) or is_record(as_dtype(kind)) else kind


def gpu_struct(field_dict: Any, name: str = "AnonymousStruct") -> type[GpuStruct]:
    """Makes a record class with the layout of NumPy's ``align=True``, whatever offsets are given.

    Parameters
    ----------
    field_dict : class, dict or dtype
        An annotated class, a dict of field types, or a structured dtype.
    name : str, default "AnonymousStruct"
        The class's name, unless `field_dict` is a class.

    Returns
    -------
    type
        A subclass of `swath.Struct`.

    Examples
    --------
    >>> @cc.gpu_struct
    ... class Sample:
    ...     valid: np.bool_
    ...     value: np.float32
    >>> Sample.dtype.itemsize, Sample(True, 1.5).value
    (8, np.float32(1.5))
    """
    members: dict[str, Any] = {"__slots__": ()}
    if isinstance(field_dict, type) and not issubclass(field_dict, Struct):
        name = field_dict.__name__
        members |= {k: getattr(field_dict, k) for k in ("__module__", "__qualname__", "__doc__")}
        field_dict = annotations_of(field_dict, dict(sys._getframe(1).f_locals))
    elif not isinstance(field_dict, Mapping):
        if not is_record(dtype := as_dtype(field_dict)):
            raise TypeError(f"gpu_struct: expected a class, a dict or a record dtype, got {dtype}")
        field_dict = {field: kind for field, kind, _ in fields_of(dtype)}
    for field in field_dict:
        if not (isinstance(field, str) and field.isidentifier()):
            raise ValueError(f"gpu_struct: field name {field!r} is not a valid Python identifier")
    record = struct({field: _field_type(kind) for field, kind in field_dict.items()}, name)
    return type(name, (GpuStruct, record), members)
