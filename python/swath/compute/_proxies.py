"""Placeholders for a factory's arrays and host values, which give only their types."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np

from swath._core import View
from swath._interop import proxies
from swath._types.dtypes import DType, as_dtype, for_numpy
from swath._types.hints import DTypeLike

# A proxy's length. It exceeds any count, so a call refuses it as a placeholder and not as short.
_LENGTH = 1 << 40


class _Interface(dict[str, Any]):
    """A CUDA Array Interface that has every entry but the address."""

    def __missing__(self, key: str) -> NoReturn:
        if key != "data":
            raise KeyError(key)
        raise RuntimeError("a ProxyArray is a build-time placeholder, which has no memory")

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key == "data" else super().get(key, default)


class ProxyArray:
    """Stands for a device array in a factory, and needs no GPU; see :doc:`/docs/ahead-of-time`.

    Parameters
    ----------
    dtype : dtype
        The items' type.

    Examples
    --------
    >>> items = cc.ProxyArray(np.int32)
    >>> given = dict(d_in=items, d_out=items, op=cc.OpKind.NEGATE)
    >>> negate = cc.make_unary_transform(**given, compute_capability=90)
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype: DType = as_dtype(dtype)

    def __swath_view__(self) -> View:
        return proxies.proxy_view((_LENGTH,), self.dtype, 0)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """That of one item. Asking it for "data" raises RuntimeError."""
        model = np.empty(1, for_numpy(self.dtype)).__array_interface__
        return _Interface({key: fact for key, fact in model.items() if key != "data"})

    def __repr__(self) -> str:
        return f"ProxyArray({self.dtype})"


class ProxyValue:
    """Stands for a value on the host in a factory; see :doc:`/docs/ahead-of-time`.

    Parameters
    ----------
    dtype : dtype
        The value's type.

    Examples
    --------
    >>> cc.ProxyValue(np.int32)
    ProxyValue(int32)
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype: DType = as_dtype(dtype)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError(f"{self!r} is a build-time placeholder, which has no value. Pass one.")

    __array__ = __swath_view__ = _refuse

    def __repr__(self) -> str:
        return f"ProxyValue({self.dtype})"
