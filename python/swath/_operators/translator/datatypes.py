"""The types of values in C, and how they correspond to NumPy's dtypes."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from swath._core import member_name
from swath._types.dtypes import BFLOAT16, DType, time_unit, titles_of

from .diagnostics import unsupported


class DataType:
    name: str  # For messages.
    dtype: DType
    key: Hashable  # Equal for types that are the same in C, whatever their layout in arrays.
    leaves: int  # How many real numbers a value holds.


class Scalar(DataType):
    """A bool, an integer or a real float. Each type has one instance, so `is` compares them."""

    def __init__(self, name: str, c: str, kind: str, bits: int) -> None:
        self.name = self.key = name
        self.c = c
        self.bits = bits
        self.leaves = 1
        self.dtype = BFLOAT16 if name == "bfloat16" else np.dtype(name.replace("128", "64"))
        self.is_float = kind == "f"
        self.is_half = self.is_float and bits == 16  # Held in a C float.
        self.low = -(1 << bits - 1) if kind == "i" else 0
        self.high = 0 if self.is_float else self.low + (1 << bits) - 1

    def holds(self, low: int, high: int) -> bool:
        return self.low <= low and high <= self.high

    def wrap(self, value: int) -> int:
        return (value - self.low) % (1 << self.bits) + self.low


class ComplexType(DataType):
    def __init__(self, part: Scalar) -> None:
        self.name = self.key = f"complex{2 * part.bits}"
        self.part = part
        self.dtype = np.dtype(self.name)
        self.leaves = 2


class ArrayType(DataType):
    """One axis of a subarray."""

    def __init__(self, item: DataType, length: int) -> None:
        self.item = item
        self.length = length
        self.shape: tuple[int, ...] = (length, *(item.shape if isinstance(item, ArrayType) else ()))
        self.base: DataType = item.base if isinstance(item, ArrayType) else item
        self.name = f"{self.base.name}{list(self.shape)}"
        self.dtype = np.dtype((self.base.dtype, self.shape))
        self.key = (item.key, length)
        self.leaves = item.leaves * length


class RecordType(DataType):
    def __init__(self, dtype: DType) -> None:
        self.dtype = dtype
        self.names = dtype.names or ()
        self.titles = dict(zip(titles_of(dtype), self.names, strict=True))  # From title to name.
        self.members = [member_name(name) for name in self.names]
        self.fields = [from_dtype(dtype[name]) for name in self.names]
        self.name = f"record({', '.join(self.names)})"
        self.key = (self.names, tuple(field.key for field in self.fields))
        self.leaves = sum(field.leaves for field in self.fields)


class TimeType(DataType):
    """A datetime, whose `kind` is "M", or a timedelta, "m". C has its ticks as an int64_t."""

    def __init__(self, kind: str, unit: str) -> None:
        self.kind, self.unit = kind, unit
        self.dtype = np.dtype(f"{kind}8[{unit or 'generic'}]")
        self.name = self.key = self.dtype.name
        self.leaves = 1

    @classmethod
    def of(cls, dtype: DType) -> "TimeType":
        return cls(dtype.kind, time_unit(dtype))


class StringType(DataType):
    """A fixed-size string of the `kind` "S", "U" or "V". In C, a struct with the array `chars`."""

    def __init__(self, kind: str, length: int) -> None:
        self.kind, self.length = kind, length
        self.unit = UINT32 if kind == "U" else INTEGERS[1]
        self.name = self.key = f"{kind}{length}"
        self.dtype = np.dtype(self.name)
        self.leaves = length


BOOL = Scalar("bool", "bool", "u", 1)
INTEGERS = tuple(
    Scalar(f"{sign}int{bits}", f"{sign}int{bits}_t", sign or "i", bits)
    for bits in (8, 16, 32, 64)
    for sign in ("", "u")
)
INT32, UINT32, INT64, UINT64 = INTEGERS[4:]
# Holds an intermediate integer that may be negative or 2^63 or more. It is stored as an int64.
INT128 = Scalar("int128", "__int128", "i", 128)
FLOAT16 = Scalar("float16", "float", "f", 16)
BRAIN_FLOAT16 = Scalar("bfloat16", "float", "f", 16)
FLOAT32 = Scalar("float32", "float", "f", 32)
FLOAT64 = Scalar("float64", "double", "f", 64)
COMPLEX64 = ComplexType(FLOAT32)
COMPLEX128 = ComplexType(FLOAT64)

# pandas's NaT, which goes with datetimes and timedeltas alike.
ANY_NAT = TimeType("M", "")

NUMBER_TYPES: dict[str, DataType] = {
    each.name: each
    for each in (BOOL, *INTEGERS, FLOAT16, BRAIN_FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128)
}


def from_dtype(dtype: DType) -> DataType:
    if dtype == BFLOAT16:
        return BRAIN_FLOAT16
    if dtype.subdtype:
        return array_of(from_dtype(dtype.subdtype[0]), dtype.subdtype[1])
    if dtype.names is not None:
        return RecordType(dtype)
    if dtype.kind in "Mm":
        return TimeType.of(dtype)
    if dtype.kind in "SUV":
        return StringType(dtype.kind, dtype.itemsize // dtype.alignment)
    if dtype.name not in NUMBER_TYPES:
        raise unsupported(f"a value of type {dtype}")
    return NUMBER_TYPES[dtype.name]


def array_of(item: DataType, shape: tuple[int, ...]) -> DataType:
    for length in reversed(shape):
        item = ArrayType(item, length)
    return item


def record_of(fields: list[DataType], names: Sequence[str] = ()) -> DataType:
    """A record in C layout. Without `names`, its fields are f0, f1 and so on, as for a tuple."""
    names = names or [f"f{position}" for position in range(len(fields))]
    described = [(name, field.dtype) for name, field in zip(names, fields, strict=True)]
    return from_dtype(np.dtype(described, align=True))


def unsigned_like(of: DataType, model: DataType) -> DataType:
    """`of`, with uint64 for each int64 at whose place `model` has a uint64."""
    if isinstance(of, RecordType) and isinstance(model, RecordType):
        fields = list(map(unsigned_like, of.fields, model.fields))
        is_changed = len(fields) == len(of.fields) and fields != of.fields
        return record_of(fields, of.names) if is_changed else of
    return UINT64 if (of, model) == (INT64, UINT64) else of


def promote(a: Scalar, b: Scalar) -> Scalar:
    """NumPy's promotion, except that two integers always give an integer."""
    if a is b or b is BOOL:
        return a
    if a is BOOL:
        return b
    if not a.is_float and not b.is_float:
        low, high = min(a.low, b.low), max(a.high, b.high)
        return next((each for each in INTEGERS if each.holds(low, high)), UINT64)
    if not a.is_float:
        a, b = b, a
    if b.is_float and a.bits == b.bits:
        return FLOAT32
    bits = b.bits if b.is_float else 2 * b.bits
    return a if a.bits >= bits else FLOAT32 if bits == 32 else FLOAT64


def leaves(of: DataType, code: str) -> Iterator[tuple[str, Scalar]]:
    """The C expression and type of each real number in the variable `code`, in order."""
    if isinstance(of, Scalar):
        yield code, of
    elif isinstance(of, ComplexType):
        yield f"{code}.real", of.part
        yield f"{code}.imag", of.part
    elif isinstance(of, TimeType):
        yield code, INT64
    elif isinstance(of, StringType):
        yield from leaves(ArrayType(of.unit, of.length), f"{code}.chars")
    elif isinstance(of, ArrayType):
        for index in range(of.length):
            yield from leaves(of.item, f"{code}[{index}]")
    elif isinstance(of, RecordType):
        for member, field in zip(of.members, of.fields, strict=True):
            yield from leaves(field, f"{code}.{member}")
