"""Arrays within an ahead-of-time build, which have a type and a shape but no memory."""

from swath import _core
from swath._core import View
from swath._types.dtypes import DType, Shape

from .adapter import OWN


def proxy_view(shape: Shape, dtype: DType, device: int, strides: Shape | None = None) -> View:
    return _core.view_at(None, OWN, _core.proxy_address(), shape, strides, dtype, device, False, 0)
