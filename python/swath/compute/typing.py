"""Names for annotations."""

from typing import Any, Protocol, TypeVar, runtime_checkable

from ._arguments import IteratorBase
from ._operators import Operator
from .struct import GpuStruct

__all__ = ["DeviceArrayLike", "GpuStruct", "IteratorT", "Operator", "StreamLike"]


@runtime_checkable
class DeviceArrayLike(Protocol):
    """An array with the CUDA Array Interface.

    Examples
    --------
    >>> isinstance(np.zeros(3), cc.typing.DeviceArrayLike)
    False
    """

    __cuda_array_interface__: dict[str, Any]


@runtime_checkable
class StreamLike(Protocol):
    """A stream with the method ``__cuda_stream__``, which gives the version 0 and a handle.

    Examples
    --------
    >>> class DefaultStream:
    ...     def __cuda_stream__(self):
    ...         return 0, 0
    >>> isinstance(DefaultStream(), cc.typing.StreamLike)
    True
    """

    def __cuda_stream__(self) -> tuple[int, int]: ...


IteratorT = TypeVar("IteratorT", bound=IteratorBase)
