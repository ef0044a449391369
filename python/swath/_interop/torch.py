"""PyTorch tensors. Many have no items in memory, and any may be given other memory in place."""

import sys
from functools import partial
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

from swath import _core
from swath._core import View
from swath._types.dtypes import BFLOAT16, DType, is_record

from .adapter import Library

_is_jit_tracing = torch._C._is_tracing
_table = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
_EXCHANGE = _table if _core.can_exchange(_table) else None


def _check_untraced() -> None:
    """Refuses a call under a trace, which would record an allocation but not the kernel."""
    proxies = is_in_torch_dispatch_mode() and sys.modules.get("torch.fx.experimental.proxy_tensor")
    if _is_jit_tracing() or (proxies and proxies.get_proxy_mode()):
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


def _view_by_capsule(tensor: Any, library: Library) -> View:
    return _core.view_of_capsule(tensor, library, torch.utils.dlpack.to_dlpack(tensor))


def _unreadable(error: Exception) -> TypeError:
    cause = str(error).partition("\n")[0].rstrip(".")
    return TypeError(
        f"swath cannot read this tensor: {cause}. "
        "Pass a dense tensor that holds its items, outside torch.func's transforms."
    )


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


class _TorchDtypes(dict[DType, Any]):
    """PyTorch's dtype for each of NumPy's, or None."""

    def __missing__(self, dtype: DType) -> Any:
        plain = dtype.isnative and not is_record(dtype)
        return self.setdefault(dtype, getattr(torch, dtype.name, None) if plain else None)


def _stream(device: int) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream)


def _written(tensor: Any) -> None:
    """Bumps an output's version, so that autograd refuses to use it as a saved tensor."""
    if not tensor.is_inference():
        torch.autograd.graph.increment_version(tensor)


_core.use_torch(
    tensor_class=torch.Tensor,
    is_neg=torch.Tensor.is_neg,
    untyped_storage=torch.Tensor.untyped_storage,
    data_ptr=torch.UntypedStorage.data_ptr,
    nbytes=torch.UntypedStorage.nbytes,
    forward_ad=forward_ad,
    is_jit_tracing=_is_jit_tracing,
    is_in_dispatch_mode=is_in_torch_dispatch_mode,
    check_unusual=_check_unusual,
    view_by_capsule=_view_by_capsule,
    unreadable=_unreadable,
    dtypes=_TorchDtypes({BFLOAT16: torch.bfloat16}),
    # A build without CUDA lacks this, and has no tensor that would need it.
    current_gpu=getattr(torch._C, "_cuda_getDevice", None),
    # The allocators of torch.compile's generated code. They skip PyTorch's dispatcher, which takes
    # half the time of `new_empty`. They are private, so `new_empty` serves a release without them.
    empty_on_cpu=getattr(torch._C._dynamo.guards, "_empty_strided_cpu", None),
    empty_on_current_gpu=getattr(torch._C._dynamo.guards, "_empty_strided_cuda", None),
    new_empty=lambda like, shape, strides, kind: like.new_empty_strided(shape, strides, dtype=kind),
)
TORCH = Library(
    _core.describe_tensor,
    _stream,
    _core.empty_tensor,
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
