"""Exports swath's arrays to other libraries, through the CUDA Array Interface and DLPack."""

from typing import Any, Self

from swath import _core
from swath._core import CPU, View
from swath._types.dtypes import is_record, to_dlpack

from .memory import copy_to, layout_of

_DL_CPU, _DL_CUDA = 1, 2


def _check_aligned(view: View, error: type[Exception]) -> None:
    """Refuses misaligned items, on which a kernel would fault and ruin the CUDA context."""
    size = view.dtype.itemsize
    steps = [step for step, length in zip(view.strides, view.shape, strict=True) if length > 1]
    if view.size and any(position % size for position in (view.address, *steps)):
        raise error(
            f"the array's {view.dtype} items are misaligned, as in a packed record. Hand over a "
            ".copy() of it, or hold the records in a dtype from sw.make_aligned_dtype."
        )


def _cuda_array_interface(view: View) -> dict[str, Any]:
    if view.device == CPU:
        raise AttributeError("the array is on the CPU")
    if view.dtype.kind in "iufc":
        _check_aligned(view, ValueError)
    interface = dict(layout_of(view).__array_interface__)
    interface.update(data=(view.address, view.read_only), stream=view.stream or 1)
    if is_record(view.dtype):
        # A consumer that drops the trailing padding from `descr` still finds each record.
        interface["strides"] = view.strides
    return interface


def _dlpack_device(view: View) -> tuple[int, int]:
    return (_DL_CPU, 0) if view.device == CPU else (_DL_CUDA, view.device)


def _dlpack(view: View, stream: Any, max_version: Any, device: Any, copy: bool | None) -> Any:
    code = to_dlpack(view.dtype)
    if code is None:
        raise BufferError(f"DLPack has no type for {view.dtype}. Export a field or a cast instead.")
    if stream is not None and (view.device == CPU or stream == 0 or stream < -1):
        raise ValueError(f"{stream!r} is not a DLPack stream for an array on this device")
    moves = device is not None and tuple(device) != _dlpack_device(view)
    if moves and (tuple(device) != (_DL_CPU, 0) or copy is False):
        raise BufferError(f"the array is not on the DLPack device {device}. Use sw.asarray first.")
    if moves or copy:
        view = copy_to(view, CPU if moves else view.device, 0 if moves else view.stream)
    _check_aligned(view, BufferError)
    is_versioned = max_version is not None and max_version[0] >= 1
    if view.read_only and not is_versioned:
        raise BufferError("the array is read-only, which DLPack before version 1 cannot say")
    if view.device != CPU and stream != -1:
        _core.make_wait(view, stream or 0)
    return _core.to_capsule(view, code, is_versioned, bool(moves or copy))


class Exportable:
    """A view of memory that swath and other libraries can read through their protocols."""

    __slots__ = ("_view",)

    def __init__(self, view: View) -> None:
        self._view = view

    def __swath_view__(self) -> View:
        return self._view

    def _first_items(self, length: int) -> Self:
        """Cuts the first axis of a new result, which nobody else has seen yet, in place."""
        self._view = self._view.first_items(length)
        return self

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _cuda_array_interface(self._view)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack_device(self._view)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _dlpack(self._view, stream, max_version, dl_device, copy)
