"""Operators that another compiler has turned into LTO-IR."""

import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from swath._core import Operator
from swath._types.dtypes import DType, fields_of, is_record, plain

from ._operators import Adapted, OpAdapter, Role


def _bytes(x: Any, argument: str) -> bytes:
    if not isinstance(x, bytes | bytearray | memoryview):
        raise TypeError(f"argument '{argument}': expected bytes, got {type(x).__name__}")
    return bytes(x)


@dataclass(frozen=True, repr=False)
class DeviceCode:
    """A module of compiled device code, for a `RawOp`.

    Parameters
    ----------
    op_bytes : bytes
        The code, as from NVRTC's option ``-dlto``.
    kind : str, default "ltoir"
        There is no other kind.

    Examples
    --------
    >>> cc.op.DeviceCode(b"...", "ptx")
    Traceback (most recent call last):
    ValueError: argument 'kind': expected 'ltoir', got 'ptx'. Compile with -dlto.
    """

    op_bytes: bytes
    kind: str = "ltoir"

    def __post_init__(self) -> None:
        object.__setattr__(self, "op_bytes", _bytes(self.op_bytes, "op_bytes"))
        if self.kind != "ltoir":
            raise ValueError(
                f"argument 'kind': expected 'ltoir', got {self.kind!r}. Compile with -dlto."
            )


def _module(code: Any, argument: str) -> bytes:
    return code.op_bytes if isinstance(code, DeviceCode) else _bytes(code, argument)


def _in_c_layout(dtype: DType) -> DType:
    """The type as CUDA C++ declares it, whatever its packing and byte order in the array."""
    if dtype.subdtype:
        return np.dtype((_in_c_layout(dtype.base), dtype.shape))
    if not is_record(dtype):
        return plain(dtype)
    fields = [(name, _in_c_layout(kind)) for name, kind, _ in fields_of(dtype)]
    return np.dtype(fields, align=True)


@functools.lru_cache(maxsize=256)
def _linked(
    name: str,
    modules: tuple[bytes, ...],
    operands: tuple[DType, ...],
    result: DType,
    state_alignment: int,
) -> tuple[Operator, DType]:
    result = _in_c_layout(result)
    operands = tuple(map(_in_c_layout, operands))
    return Operator.from_ltoir(name, modules, operands, result, state_alignment), result


class RawOp(OpAdapter):
    """An operator that another compiler has turned into LTO-IR. It runs only on a GPU.

    Its function is
    ``extern "C" __device__ void name([void* state,] void* a, [void* b,] void* result)``.

    Parameters
    ----------
    ltoir : bytes or DeviceCode
        The module that defines the function. It is linked by the first call that uses it.
    name : str
        The function's name.
    state : bytes, optional
        If it has any, the function's first parameter points to a copy, made at each call.
    state_alignment : int, default 1
        The alignment of that copy.
    extra_ltoirs : list of bytes or DeviceCode, optional
        Modules that define what else the function calls.

    Examples
    --------
    >>> ltoir = b"..."  # From NVRTC, with the option -dlto.
    >>> scale = cc.op.RawOp(ltoir=ltoir, name="scale", state=np.int32(3).tobytes())
    >>> scale.state = np.int32(4).tobytes()  # Later calls see this, and compile nothing.
    """

    def __init__(
        self,
        *,
        ltoir: bytes | DeviceCode,
        name: str,
        state: bytes = b"",
        state_alignment: int = 1,
        extra_ltoirs: Iterable[bytes | DeviceCode] | None = None,
    ) -> None:
        super().__init__(self)
        if not isinstance(name, str):
            raise TypeError(f"argument 'name': expected a str, got {type(name).__name__}")
        _bytes(state, "state")
        self.name, self.state, self.state_alignment = name, state, operator.index(state_alignment)
        extras = (_module(extra, "extra_ltoirs") for extra in extra_ltoirs or ())
        self._modules = (_module(ltoir, "ltoir"), *extras)

    def _adapt(self, operands: tuple[DType, ...], result: "DType | None", role: Role) -> Adapted:
        if result is None:
            raise ValueError(
                f"nothing tells the type that the RawOp {self.name!r} returns. Give its iterator a "
                "value_type, or its output a type."
            )
        linked, result = _linked(self.name, self._modules, operands, result, self.state_alignment)
        state = _bytes(self.state, "state")
        return ((linked, (np.void(state),)) if state else linked), result
