"""Annotations for public arguments. Each admits all that the run-time checks may accept.

They name no optional library, so a type of PyTorch or CuPy is known by an attribute of its own.
"""

import datetime
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
import numpy.typing as npt


class _HasArray(Protocol):
    def __array__(self, *args: Any, **kwargs: Any) -> Any: ...


class _HasArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


class _HasCudaArrayInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


class _HasDLPack(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...


class _HasBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class _HasItems(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, key: Any, /) -> Any: ...


class _HasDType(Protocol):
    @property
    def dtype(self) -> Any: ...


class _TorchDType(Protocol):
    @property
    def is_floating_point(self) -> bool: ...


class _TorchDevice(Protocol):
    @property
    def type(self) -> str: ...


class _HasCudaStream(Protocol):
    def __cuda_stream__(self) -> Any: ...


class _TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _CuPyStream(Protocol):
    @property
    def ptr(self) -> int: ...


# An array of any library, a lazy sequence, a list or tuple, a struct, or one number or time.
ArrayLike: TypeAlias = (
    _HasArray
    | _HasArrayInterface
    | _HasCudaArrayInterface
    | _HasDLPack
    | _HasBuffer
    | _HasItems
    | complex
    | datetime.date
    | datetime.timedelta
)
# What np.dtype takes, a struct class, or a PyTorch dtype.
DTypeLike: TypeAlias = npt.DTypeLike | tuple[Any, ...] | Mapping[str, Any] | _HasDType | _TorchDType
DeviceLike: TypeAlias = str | _TorchDevice
StreamLike: TypeAlias = _HasCudaStream | _TorchStream | _CuPyStream | int
Integer: TypeAlias = int | np.integer[Any]
Real: TypeAlias = float | np.integer[Any] | np.floating[Any]
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

# An algorithm's result. The first array's library, the dtype and `out=` decide at run time whether
# it is that library's array, a sw.Array, a scalar or a tuple of columns, so no static type fits.
Result: TypeAlias = Any
