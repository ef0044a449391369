"""Record classes, whose dtype follows from their annotations."""

import contextlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from . import _core
from ._interop.unwrapping import unwrapped
from ._types.dtypes import DType, as_dtype, fields_of, for_numpy, handle_of, is_record
from ._types.layouts import c_layout
from ._types.times import times_for


class Struct:
    """One record on the host, of a class that `struct` made.

    Instances are immutable and hashable, and unpack and compare as tuples do. A class that `struct`
    decorates may name this base, to show type checkers its constructor and `dtype`.

    Parameters
    ----------
    *by_position, **by_name
        A value for each field, or one dict of them all.

    Raises
    ------
    TypeError, ValueError
        If a field is missing, or cannot hold its value.

    Examples
    --------
    >>> @sw.struct
    ... class Point(sw.Struct):
    ...     x: np.int64
    ...     y: np.int64
    >>> Point(1, y=2)
    Point(x=1, y=2)
    >>> Point(1, 2).y
    np.int64(2)
    """

    __slots__ = ("_value",)
    dtype: ClassVar[DType]
    _nested: ClassVar[dict[str, type["Struct"]]]
    _value: _core.View

    def __init__(self, /, *by_position: Any, **by_name: Any) -> None:
        if not hasattr(type(self), "dtype"):
            raise TypeError(f"{type(self).__name__} needs the decorator @sw.struct")
        names = self.dtype.names or ()
        lone = by_position[0] if len(by_position) == 1 and not by_name else None
        if isinstance(lone, Mapping) and set(lone) == set(names):
            by_position, by_name = (), dict(lone)
        given = dict(zip(names, by_position, strict=False))
        if len(by_position) + len(by_name) != len(names) or {*given, *by_name} != {*names}:
            raise TypeError(f"{type(self).__name__} takes each of {', '.join(names)} once")
        given.update(by_name)
        record = record_value(tuple(given[name] for name in names), self.dtype)
        object.__setattr__(self, "_value", record)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(self._value.owner, dtype)

    def __getitem__(self, field: str | int) -> Any:
        name = field if isinstance(field, str) else (self.dtype.names or ())[field]
        value = self._value.owner[name].copy()[()]
        return self._nested[name](*value) if name in self._nested else value

    def __getattr__(self, name: str) -> Any:
        if name not in (self.dtype.names or ()):
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; make a new one")

    def __len__(self) -> int:
        return len(self.dtype.names or ())

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Struct | np.void | tuple):
            return NotImplemented
        return bool(_plain(self) == _plain(other))

    def __hash__(self) -> int:
        return hash(_plain(self))

    def __reduce__(self) -> tuple[type["Struct"], tuple[Any, ...]]:
        return type(self), tuple(self)

    def __repr__(self) -> str:
        fields = (f"{name}={self[name]}" for name in self.dtype.names or ())
        return f"{type(self).__name__}({', '.join(fields)})"


def _plain(value: Any) -> Any:
    """Converts a record to nested tuples of Python values, for comparing and hashing."""
    if isinstance(value, np.void) and value.dtype.names is None:
        return value.tobytes()
    if isinstance(value, Struct | np.void | np.ndarray | tuple | list):
        return tuple(map(_plain, value))  # type: ignore[arg-type]
    return value.item() if isinstance(value, np.generic) else value


def _fill(target: np.ndarray[Any, Any], value: Any) -> None:
    if target.dtype.kind in "SUMm" or (target.dtype.type is np.void and target.dtype.names is None):
        target[...] = times_for(unwrapped(value), target.dtype)
    elif not is_record(target.dtype):
        given = np.asarray(value := unwrapped(value))
        exact = target.dtype.kind in "biu"
        if given.dtype.kind not in "biufc" and not isinstance(value, int):
            raise TypeError(f"expected a number for a field of type {target.dtype}, got {value!r}")
        if exact and given.dtype.kind in "fc" and np.any(np.mod(given, 1) != 0):
            raise TypeError(f"{value!r} is not a value of a field of type {target.dtype}")
        try:
            target[...] = given.tolist() if exact else value
        except OverflowError as error:
            raise ValueError(str(error)) from None
    elif target.ndim:
        for index, item in zip(range(len(target)), value, strict=True):
            _fill(target[index, ...], item)
    else:
        names = target.dtype.names or ()
        if isinstance(value, Mapping) and set(value) == set(names):
            value = [value[name] for name in names]
        is_record_like = isinstance(value, Struct | np.void | tuple | list)
        if not is_record_like or len(value) != len(names):
            raise TypeError(f"expected a record of {', '.join(names)}, got {value!r}")
        for name, item in zip(names, value, strict=True):
            _fill(target[name], item)


def record_value(fields: Any, dtype: DType) -> _core.View:
    """One record from its fields by position. A number that its field cannot hold is an error."""
    record = np.zeros((), for_numpy(dtype))
    _fill(record, fields)
    return _core.value(record)


def _field_dtype(name: str, annotation: Any) -> DType:
    try:
        dtype = struct(annotation).dtype if isinstance(annotation, dict) else as_dtype(annotation)
        handle_of(dtype)
        if dtype.itemsize == 0 and dtype.kind in "SU":
            raise TypeError("a string needs a size, as in 'S8' or 'U8'")
    except TypeError as error:
        raise TypeError(f"field {name!r}: {error}") from None
    return dtype


def annotations_of(cls: type, callers_names: dict[str, Any]) -> dict[str, Any]:
    """The annotations of a class and its bases.

    Strings are evaluated, as `from __future__ import annotations` needs. One that fails is left for
    NumPy to parse as a dtype.
    """
    found = {}
    for base in reversed(cls.__mro__):
        if base is not Struct:
            found.update(inspect.get_annotations(base))
    module_names = vars(sys.modules[cls.__module__]) if cls.__module__ in sys.modules else {}
    for name, annotation in found.items():
        with contextlib.suppress(NameError, SyntaxError):
            if isinstance(annotation, str):
                found[name] = annotation = eval(annotation, dict(module_names), callers_names)
            # Under that import, a quoted annotation is a string within a string.
            if isinstance(annotation, str) and annotation not in np.sctypeDict:
                found[name] = eval(annotation, dict(module_names), callers_names)
    return found


def struct(fields: Any, name: str = "Record") -> type[Struct]:
    """Makes a record class, which operators can construct too; see :doc:`/docs/records`.

    Parameters
    ----------
    fields : class, dict or dtype
        An annotated class or a dict of field types, which get C layout as with ``align=True``;
        or a structured dtype, which is kept as it is.
    name : str, default "Record"
        The class's name, unless `fields` is a class.

    Returns
    -------
    type
        A subclass of `Struct`, whose ``dtype`` is that of its arrays.

    Examples
    --------
    >>> Point = sw.struct({"x": np.int64, "y": np.int64}, "Point")
    >>> points = np.array([(1, 8), (5, 2)], Point.dtype)
    >>> Point(*sw.reduce(points, sw.add))
    Point(x=6, y=10)
    """
    members: dict[str, Any] = {}
    if isinstance(fields, type):
        name = fields.__name__
        members = {k: v for k, v in vars(fields).items() if k not in ("__dict__", "__weakref__")}
        members["__qualname__"] = fields.__qualname__
        fields = annotations_of(fields, dict(sys._getframe(1).f_locals))
    if isinstance(fields, Mapping):
        dtype = c_layout([(key, _field_dtype(key, kind)) for key, kind in fields.items()])
        nested = {k: v for k, v in fields.items() if isinstance(v, type) and issubclass(v, Struct)}
    else:
        dtype, nested = as_dtype(fields), {}
    if not is_record(dtype):
        raise TypeError(
            f"struct: expected an annotated class, a dict or a record dtype, got {dtype}"
        )
    handle_of(dtype)
    for field, _, _ in fields_of(dtype):
        if field in members:
            raise TypeError(f"struct: field {field!r} has a default, which {name} cannot keep")
    return type(name, (Struct,), {**members, "__slots__": (), "dtype": dtype, "_nested": nested})
