"""PyTorch tensors. Many have no items in memory, and any may be given other memory in place."""

import math
import sys
from functools import lru_cache, partial
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

from swath import _core
from swath._core import CPU, View
from swath._types.dtypes import BFLOAT16, DType, Shape, is_record

from .adapter import Library

_is_jit_tracing = torch._C._is_tracing
# The allocators of torch.compile's generated code. They skip PyTorch's dispatcher, which takes
# most of the time of `new_empty`.
_empty_on_cpu = torch._C._dynamo.guards._empty_strided_cpu
_empty_on_current_gpu = torch._C._dynamo.guards._empty_strided_cuda
_dtypes: dict[DType, Any] = {BFLOAT16: torch.bfloat16}
_table = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
_EXCHANGE = _table if _core.can_exchange(_table) else None


def _check_untraced() -> None:
    """Refuses a call under a trace, which would record an allocation but not the kernel."""
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    if _is_jit_tracing() or (is_in_torch_dispatch_mode() and proxies and proxies.get_proxy_mode()):
        raise TypeError(
            "PyTorch is tracing, and cannot record swath's work. "
            "Call swath outside the trace, or inside a torch.library.custom_op."
        )


def _check_unusual(tensor: Any) -> None:
    if tensor.requires_grad or forward_ad.unpack_dual(tensor).tangent is not None:
        raise TypeError("swath does not record gradients. Pass tensor.detach().")
    if tensor.is_conj() or tensor.is_neg():
        raise TypeError(
            "the tensor's conjugation or negation is pending. "
            "Pass tensor.resolve_conj().resolve_neg()."
        )
    _check_untraced()


def _describe(tensor: Any, library: Library) -> View:
    """Views a tensor, and checks its storage: DLPack gives an address even if that is too small."""
    if (
        tensor.requires_grad
        or tensor.is_neg()
        or forward_ad._current_level >= 0
        or _is_jit_tracing()
        or is_in_torch_dispatch_mode()
    ):
        _check_unusual(tensor)
    try:
        storage = tensor.untyped_storage()
        if _EXCHANGE:
            view = _core.view_by_exchange(tensor, library)
        else:
            view = _core.view_of_capsule(tensor, library, torch.utils.dlpack.to_dlpack(tensor))
        is_stored = _core.lies_within(view, storage.data_ptr(), storage.nbytes())
    except (BufferError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise TypeError(
            f"swath cannot read this tensor: {cause}. "
            "Pass a dense tensor that holds its items, outside torch.func's transforms."
        ) from None
    if not is_stored:
        raise ValueError("the tensor's storage has been freed or shrunk. Restore it first.")
    if view.dtype.kind == "c":
        _check_unusual(tensor)
    return view


def _check_unmoved(storage: Any, address: int, size: int) -> None:
    if storage.data_ptr() != address or storage.nbytes() < size:
        raise ValueError(
            "a tensor's storage was resized, moved or freed after swath took a view of it. "
            "Make the sequence, operator or sw.Array again."
        )
    _check_untraced()


def _keep(view: View) -> View:
    """Makes a view that outlives the call, through an alias of the tensor.

    The alias holds the storage whatever is assigned to the tensor's `data`. It cannot stop
    `resize_`, which moves the storage itself, so each use checks for that.
    """
    alias, storage = view.owner.detach(), view.owner.untyped_storage()
    check = partial(_check_unmoved, storage, storage.data_ptr(), storage.nbytes())
    return _core.with_owner(view, alias, Library._make((*TORCH[:-2], None, check)))


@lru_cache(maxsize=256)
def _dense_strides(shape: Shape) -> Shape:
    return tuple(math.prod(max(n, 1) for n in shape[d + 1 :]) for d in range(len(shape)))


def _empty(like: View, shape: Shape, dtype: DType) -> Any:
    try:
        kind = _dtypes[dtype]
    except KeyError:
        plain = dtype.isnative and not is_record(dtype)
        kind = _dtypes[dtype] = getattr(torch, dtype.name, None) if plain else None
    if kind is None:
        return None
    if type(like.owner) is torch.Tensor:  # A subclass makes its own results.
        if like.device == CPU:
            return _empty_on_cpu(shape, _dense_strides(shape), kind)
        if like.device == torch._C._cuda_getDevice():
            return _empty_on_current_gpu(shape, _dense_strides(shape), kind)
    return like.owner.new_empty(shape, dtype=kind)


def _stream(device: int) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream)


def _written(tensor: Any) -> None:
    """Bumps an output's version, so that autograd refuses to use it as a saved tensor."""
    if not tensor.is_inference():
        torch.autograd.graph.increment_version(tensor)


TORCH = Library(
    _describe,
    _stream,
    _empty,
    _EXCHANGE,
    owns_order=True,
    written=_written,
    owns_graphs=True,
    keep=_keep,
)


def library_for(kind: Any) -> Library:
    """The adapter for a tensor class. One with its own dispatch, like DTensor, has no storage."""
    if kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(
            f"swath cannot read a {kind.__name__}, whose class computes its items. "
            "Pass a plain tensor, such as a DTensor's .to_local() or .full_tensor()."
        )
    return TORCH
