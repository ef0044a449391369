"""The times of Python and pandas as NumPy's, and checks that a change of unit keeps them."""

import datetime
import functools
from typing import Any

import numpy as np

from swath import _core

from .dtypes import DType, has_kind

PYTHONS_TIMES = (datetime.date, datetime.timedelta)
# Each kind's coarsest unit. A NaT in a list gets it, so that the other items decide the unit.
COARSEST: dict[str, DType] = {"M": np.dtype("M8[Y]"), "m": np.dtype("m8[W]")}
_NUMPYS_TIMES = (np.datetime64, np.timedelta64)
_MAX_TICKS = 2**63 - 1
_MICROSECOND = datetime.timedelta(microseconds=1)


def is_pandas_nat(value: Any) -> bool:
    """Whether it is pandas's NaT, which is a datetime but stands for a missing timedelta too."""
    return isinstance(value, datetime.datetime) and value != value


def numpy_time(time: Any, like: "DType | None" = None) -> Any:
    """A NumPy scalar for one of `PYTHONS_TIMES`. pandas's NaT takes the type `like`."""
    if like is not None and like.kind in "Mm" and is_pandas_nat(time):
        return np.array("NaT", like)[()]
    if hasattr(time, "to_numpy"):  # One from pandas has nanoseconds, which NumPy would drop.
        return time.to_numpy()
    if isinstance(time, datetime.date):
        return np.datetime64(time)
    if abs(ticks := time // _MICROSECOND) > _MAX_TICKS:
        raise ValueError(f"{time!r} does not fit timedelta64[us]. Pass a np.timedelta64.")
    return np.timedelta64(ticks, "us")


def with_numpys_times(value: Any, like: "DType | None" = None) -> Any:
    """`value`, or its lists and tuples, with a NumPy scalar for each of `PYTHONS_TIMES`."""
    if isinstance(value, PYTHONS_TIMES):
        return numpy_time(value, like)
    if not isinstance(value, list | tuple) or (like is not None and not has_times(like)):
        return value
    parts = [with_numpys_times(part, dtype) for part, dtype in _parts(value, like)]
    return parts if isinstance(value, list) else tuple(parts)


def has_times(dtype: DType) -> bool:
    return has_kind(dtype, "Mm")


def _parts(values: Any, dtype: "DType | None") -> list[tuple[Any, Any]]:
    """Pairs each item of a list or tuple with its dtype. A tuple may stand for a record."""
    names = None if dtype is None else dtype.base.names
    if dtype is not None and names and isinstance(values, tuple) and len(values) == len(names):
        return [(value, dtype.base[name].base) for value, name in zip(values, names, strict=True)]
    return [(value, dtype) for value in values]


def check_times_fit(value: Any, dtype: DType) -> None:
    """Raises ValueError for a time in `value` that would overflow as a part of `dtype`."""
    if not has_times(dtype):
        return
    if isinstance(value, list | tuple):
        for part, of in _parts(value, dtype):
            check_times_fit(part, of)
    elif dtype.names:
        for name in dtype.names:
            check_times_fit(value, dtype[name].base)
    elif isinstance(value, str) and dtype.kind == "M":
        check_times_fit(np.datetime64(value), dtype)
    elif isinstance(value, (*_NUMPYS_TIMES, np.ndarray)) and not fits(value, dtype):
        raise ValueError(f"{value!r} does not fit {dtype}. Use a coarser unit.")


def times_for(value: Any, dtype: DType) -> Any:
    """`value` in a form that NumPy stores as `dtype` with no time lost or wrapped."""
    if has_times(dtype):
        value = with_numpys_times(value, dtype)
        check_times_fit(value, dtype)
    return value


@functools.lru_cache(maxsize=256)
def _max_ticks(given: DType, dtype: DType) -> int:
    """The most ticks of `given` that fit `dtype`. A month counts as 31 days."""
    scale = _core.time_scale(given, dtype) if given.kind == dtype.kind in "Mm" else None
    if scale is None:
        return _MAX_TICKS
    months, multiplier, divisor, _ = scale
    return _MAX_TICKS * divisor // (multiplier * (31 * months or 1))


def fits(times: Any, dtype: DType) -> bool:
    """Whether NumPy's times keep their values as `dtype`. NumPy itself may let them wrap."""
    most = _max_ticks(times.dtype, dtype)
    if most >= _MAX_TICKS or (not times.ndim and abs(int(times.astype(np.int64))) <= most):
        return True
    given = np.asarray(times)
    doubtful = given[np.abs(given.astype(np.int64)) > most]  # abs(NaT) overflows to a negative.
    if not np.can_cast(given.dtype, dtype):
        return not doubtful.size
    try:
        return np.array_equal(doubtful.astype(dtype).astype(given.dtype), doubtful)
    except OverflowError:
        return False


def times_array(values: Any) -> "np.ndarray[Any, Any]":
    """An array of a list of times, in the finest of their units."""
    kind = "m" if _has_span(values) else "M"
    times = with_numpys_times(values, COARSEST[kind])
    array = np.asarray(times)
    if array.dtype.kind in "Mm" and array.dtype.kind != kind:
        raise ValueError("it has both datetimes and timedeltas")
    check_times_fit(times, array.dtype)
    return array


def _has_span(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return any(map(_has_span, values))
    return isinstance(values, datetime.timedelta | np.timedelta64)
