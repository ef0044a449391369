"""Decides which objects are plain arrays, whose stored items are what they mean.

np.asarray drops masks and units, turns nulls and tables into floats, and skips the conversions of
a subclass. So whatever a user gives goes through `unwrapped` before NumPy sees it.
"""

import datetime
import itertools
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from swath import _core
from swath._types.columns import Columns
from swath._types.dtypes import plain

_HostArray: TypeAlias = np.ndarray[Any, Any]

_PLAIN_TYPES = {
    *(bool, int, float, complex, str, bytes, range, type(None)),
    *(datetime.date, datetime.datetime, datetime.timedelta, *np.sctypeDict.values()),
}
_HOST_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")
_TABLE_PROTOCOLS = ("__arrow_c_array__", "__arrow_c_stream__", "__dataframe__", "columns")
# The methods by which a subclass of ndarray gives its stored items another meaning.
_REINTERPRETING = {"__getitem__", "__array_ufunc__", "__array_function__"}
_NULLS = "it has nulls. Fill them or drop them first."


def unwrapped(x: Any, argument: str | None = None) -> Any:
    """`x` as a plain array or value, or as lists and tuples of those. Otherwise a TypeError."""
    try:
        return _unwrapped(x)
    except (TypeError, ValueError) as error:
        raise refusal(x, error, argument) from None


def refusal(x: Any, cause: object, argument: str | None = None) -> TypeError:
    named = f"argument '{argument}': " if argument else ""
    return TypeError(f"{named}swath cannot read this {type(x).__name__}: {cause}")


def check_plain(x: Any) -> None:
    """Refuses masked items, nulls and units, by the attributes that libraries agree on.

    A unit that is only text, as in a netCDF file, is a label with which nothing computes.
    """
    mask = getattr(x, "mask", None)
    if isinstance(mask, np.ndarray | np.generic) and _has_true(np.asarray(mask)):
        raise TypeError("it has masked items. Fill them, as x.filled(value) does, or drop them.")
    if isinstance(nulls := getattr(x, "null_count", None), int) and nulls:
        raise TypeError(_NULLS)
    for name in ("unit", "units"):
        if not isinstance(unit := getattr(x, name, None), str | bytes | np.ndarray | None):
            raise TypeError(
                f"it has the unit '{unit}'. Convert the call's quantities to the units that you "
                "mean, and pass their .value or .magnitude."
            )


def _has_true(mask: _HostArray) -> bool:
    if mask.dtype.names is None:
        return bool(mask.any())
    return any(_has_true(mask[name]) for name in mask.dtype.names)


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _unwrapped(x: Any) -> Any:
    kind = type(x)
    if kind in _PLAIN_TYPES:
        return x
    if kind is np.ndarray:
        if x.dtype == object:
            _unwrapped(x.tolist())
        return x
    if isinstance(x, list | tuple):
        if _PLAIN_TYPES.issuperset(map(type, x)):
            return x
        if isinstance(x, Columns) and any(getattr(column, "shape", ()) for column in x):
            raise TypeError("it has a table's columns. Pass one of them, or sw.zip(**x._asdict()).")
        return (list if isinstance(x, list) else tuple)(map(_unwrapped, x))
    return (reader_for(kind) or _other)(x)


def reader_for(kind: type) -> Callable[[Any], Any] | None:
    """What unwraps the objects of a known class."""
    for base in kind.__mro__:
        if reader := _READERS.get((_package(base), base.__name__)):
            return reader
    return None


def _other(x: Any) -> Any:
    """Unwraps an unknown object by its protocols, unless it has a mask, nulls or units."""
    if isinstance(x, type | Mapping) or _core.view(x) is not None:
        return x
    check_plain(x)
    if not hasattr(x, "__array_interface__") and any(hasattr(type(x), p) for p in _TABLE_PROTOCOLS):
        raise TypeError("it may hold nulls or columns. Convert it to pandas, Polars or PyArrow.")
    if any(hasattr(x, protocol) for protocol in _HOST_PROTOCOLS):
        return _unwrapped(np.asanyarray(x))
    try:
        memoryview(x)
    except TypeError:
        if hasattr(x, "__len__") and hasattr(x, "__getitem__") and not isinstance(x, str):
            # A sparse matrix iterates, but refuses to give a length.
            return _unwrapped(list(itertools.islice(x, len(x))))
    return x


def _read_only(copy: _HostArray) -> _HostArray:
    """Marks a converted copy read-only, since writes to it would never reach the user's array."""
    copy.flags.writeable = False
    return copy


def _subclass(x: Any) -> Any:
    check_plain(x)
    for base in type(x).__mro__:
        if _package(base) not in ("numpy", "astropy") and _REINTERPRETING & vars(base).keys():
            raise TypeError(
                "its class has its own indexing or arithmetic. "
                "Pass np.asarray(x) if the stored items are what you mean."
            )
    return _unwrapped(np.asarray(x))


def _masked(x: Any) -> Any:
    """Unwraps a masked array, and then its data, which may be of another subclass."""
    _subclass(x)
    return _unwrapped(np.ma.getdata(x))


def _padded_text(x: Any) -> _HostArray:
    """Unwraps a chararray, stripping the trailing whitespace that is no part of its items."""
    stripped = np.asarray(np.strings.rstrip(stored := _subclass(x)))
    return stored if np.array_equal(stripped, stored) else _read_only(stripped)


def _records(shape: tuple[int, ...], columns: Iterable[tuple[Any, Any]]) -> _HostArray:
    """A copy of a table, with a field for each pair of a name and a column."""
    fields, arrays = [], []
    for name, column in columns:
        try:
            array = np.asarray(_unwrapped(column))
            if array.dtype.hasobject:
                raise TypeError(
                    "it holds Python objects. Drop it, or give the columns to sw.zip, with "
                    "np.array(column, str) for text."
                )
        except (TypeError, ValueError) as error:
            raise TypeError(f"column {name!r}: {error}") from None
        fields.append((str(name), plain(array.dtype), array.shape[len(shape) :]))
        arrays.append(array)
    records = np.zeros(shape, np.dtype(fields, align=True))
    for name, array in zip(records.dtype.names or (), arrays, strict=True):
        records[name] = array
    return records


def _fits_table(x: Any) -> _HostArray:
    """Unwraps a FITS table through `field`, which decodes its logicals and scaled numbers."""
    stored = np.asarray(x)
    columns = {name: x.field(index) for index, name in enumerate(stored.dtype.names or ())}
    for name, column in zip(columns, x.columns, strict=True):
        if column.null in (None, ""):
            continue
        raw, null = stored[name], column.null
        if raw.dtype.kind == "S":  # An ASCII table.
            raw, null = np.strings.strip(raw), str(null).strip().encode()
        if np.any(raw == null):
            raise TypeError(f"column {name!r}: {_NULLS}")
    if all(type(c) is np.ndarray and np.may_share_memory(c, stored) for c in columns.values()):
        return stored
    return _read_only(_records(x.shape, columns.items()))


def _pandas_column(x: Any) -> Any:
    """Unwraps a pandas column, refusing nulls. In NumPy's own dtypes, NaN and NaT are values."""
    if not isinstance(x.dtype, np.dtype):
        items = getattr(x, "array", x)
        check_plain(items)
        if items.isna().any():
            raise TypeError(_NULLS)
        if getattr(x.dtype, "ordered", False):
            raise TypeError("its categories have an order of their own. Pass its codes.")
    return _unwrapped(np.asarray(x))


def _polars_column(x: Any) -> Any:
    if x.has_nulls():
        raise TypeError(_NULLS)
    family = type(x.dtype).__name__
    if family == "Struct":
        return _unwrapped(x.struct.unnest())
    if family == "Array":
        items = _polars_column(x.reshape((-1,)))
        return items.reshape(len(x), *x.dtype.shape, *items.shape[1:])
    if family in ("Int128", "UInt128"):
        raise TypeError(f"NumPy has no {family}. Cast it to 64 bits.")
    return np.asarray(x)


def _arrow_column(x: Any) -> Any:
    """Unwraps an Arrow array. Encoded types are refused, since `null_count` misses their nulls."""
    check_plain(x)
    types = sys.modules["pyarrow"].types
    if types.is_struct(x.type):
        return _records((len(x),), zip((field.name for field in x.type), x.flatten(), strict=True))
    if types.is_dictionary(x.type) or types.is_run_end_encoded(x.type):
        raise TypeError(f"it is encoded as {x.type}. Decode it first.")
    if hasattr(x.type, "storage_type"):
        raise TypeError(f"it has the extension type {x.type}. Cast it to its storage type.")
    return np.asarray(x)


def _arrow_table(x: Any) -> _HostArray:
    return _records((len(x),), zip(x.column_names, x.columns, strict=True))


def _awkward(x: Any) -> Any:
    """Unwraps an Awkward array. Both conversions refuse missing items and ragged lists."""
    awkward = sys.modules["awkward"]
    return awkward.to_cupy(x) if awkward.backend(x) == "cuda" else np.asarray(x)


# Each unwrapper, keyed by a class's package and name, so that no package need be imported.
_READERS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("swath", "Lazy"): lambda x: x,
    ("swath", "Struct"): lambda x: x,
    ("numpy", "generic"): lambda x: x,
    ("numpy", "ndarray"): _subclass,
    ("numpy", "MaskedArray"): _masked,
    ("numpy", "chararray"): _padded_text,
    ("astropy", "FITS_rec"): _fits_table,
    ("astropy", "Table"): lambda x: _records((len(x),), x.columns.items()),
    ("astropy", "Row"): lambda x: _unwrapped(x.table[[x.index]]).reshape(()),
    ("pandas", "DataFrame"): lambda x: _records((len(x),), x.items()),
    ("pandas", "Series"): _pandas_column,
    ("pandas", "Index"): _pandas_column,
    ("pandas", "ExtensionArray"): _pandas_column,
    ("polars", "DataFrame"): lambda x: _records((len(x),), x.to_dict().items()),
    ("polars", "Series"): _polars_column,
    ("pyarrow", "Table"): _arrow_table,
    ("pyarrow", "RecordBatch"): _arrow_table,
    ("pyarrow", "Array"): _arrow_column,
    ("pyarrow", "ChunkedArray"): _arrow_column,
    ("awkward", "Array"): _awkward,
    ("xarray", "DataArray"): lambda x: _unwrapped(x.data),
    ("xarray", "Variable"): lambda x: _unwrapped(x.data),
    ("dask", "DaskMethodsMixin"): lambda x: _unwrapped(x.compute()),
}
