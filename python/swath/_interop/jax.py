"""JAX arrays. They never change, so a result is filled first and becomes one afterwards."""

import math
from contextlib import nullcontext
from typing import Any

import jax
import jax.numpy as jnp

from swath import _core
from swath._core import CPU, View
from swath._types.dtypes import DType, Shape, for_numpy, to_dlpack

from .adapter import OWN, Library
from .export import Exportable
from .memory import allocate

_DL_CUDA = 2
_LEGACY_STREAM = 1
_HOST_ALIGNMENT = 64  # XLA copies a host buffer that is less aligned.
_MIN_BYTES = 512
_BORROWED = OWN._replace(owns_order=False)


class _Unfinished(Exportable):
    """A result that is being filled, and becomes a JAX array in `_finish`."""

    __slots__ = ("is_committed", "jax_device")
    jax_device: Any
    is_committed: bool  # If not, JAX may move it to the device of the arrays that it meets.


def _describe(array: Any, library: Library) -> View:
    """Views a JAX array through DLPack.

    On a GPU, JAX makes the legacy default stream wait for the array. On the CPU, the host waits.
    """
    if isinstance(array, jax.core.Tracer):
        raise TypeError(
            "swath needs an array's items, which jax.jit, jax.grad and jax.vmap only trace. "
            "Call it outside them, or through jax.pure_callback."
        )
    if array.is_deleted():
        raise ValueError("the JAX array has been deleted or donated")
    if len(array.devices()) > 1:
        raise ValueError(
            "the JAX array is sharded, and one call uses one device. "
            "Pass the data of each of its addressable_shards, or use jax.device_put."
        )
    try:
        on_gpu = array.__dlpack_device__()[0] == _DL_CUDA
        capsule = array.__dlpack__(stream=_LEGACY_STREAM if on_gpu else None)
    except (AttributeError, BufferError, jax.errors.JaxRuntimeError) as error:
        raise TypeError(f"swath cannot read this JAX array of {array.dtype}: {error}") from None
    return _core.view_of_capsule((array, capsule), library, capsule).flagged(_core.READ_ONLY)


def _borrow(jax_device: Any, shape: Shape, dtype: DType) -> View:
    """Memory from JAX's pool, which holds most of the GPU, and reuses it only after JAX's own work.

    JAX compiles for each size that it allocates, so there are only eight from one power of two to
    the next. Under a mesh, it would put a copy on each device.
    """
    size = max(math.prod(shape) * dtype.itemsize, _MIN_BYTES)
    size += -size % (1 << size.bit_length() - 4)
    no_mesh = nullcontext() if jax.sharding.get_abstract_mesh().empty else jax.set_mesh(None)
    with no_mesh, jax.ensure_compile_time_eval(), jax.default_device(jax_device):
        block = _describe(jnp.empty(size, jnp.uint8), _BORROWED)
    return _core.view_at(
        block, _BORROWED, block.address, shape, None, dtype, block.device, False, 0
    )


def _empty(like: View, shape: Shape, dtype: DType, _strides: Shape | None) -> _Unfinished | None:
    """Allocates a result in C order. None for a dtype that JAX lacks or would narrow."""
    known = for_numpy(dtype)
    if to_dlpack(dtype) is None or jax.dtypes.canonicalize_dtype(known) != known:
        return None
    (jax_device,) = like.owner[0].devices()
    if like.device == CPU:
        result = _Unfinished(allocate(shape, dtype, CPU, 0, alignment=_HOST_ALIGNMENT))
    else:
        result = _Unfinished(_borrow(jax_device, shape, dtype))
    result.jax_device, result.is_committed = jax_device, like.owner[0].committed
    return result


def _finish(result: Any) -> Any:
    """Hands a filled result to JAX, committed to its device only if the input was.

    `from_dlpack` always commits, and only the array's constructor undoes that without a copy.
    """
    if type(result) is not _Unfinished:
        return result
    with jax.ensure_compile_time_eval():
        array = jnp.from_dlpack(result, device=result.jax_device)
    if result.is_committed:
        return array
    return type(array)(array.aval, array.sharding, [array], committed=False)


JAX = Library(_describe, empty=_empty, finish=_finish)
