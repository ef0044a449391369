"""A factory's signature: its arguments with proxies for arrays, from which a blob can be built."""

import copy
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from swath import _core
from swath._core import View
from swath._interop.proxies import proxy_view
from swath._struct import Struct

from ._arguments import IteratorBase, LoweredCall
from ._proxies import ProxyArray, ProxyValue
from ._segments import FOLLOWING, follow
from ._sorts import DoubleBuffer

_MAX_SEGMENTS = (1 << 31) - 1
# These write only after all reading, so they never copy an input that overlaps their output.
_NEVER_COPY = ("reduce_into", "histogram_even")


def _architecture(capability: Any) -> int:
    text = ".".join(map(str, capability)) if isinstance(capability, tuple) else str(capability)
    is_pair = isinstance(capability, tuple) and len(capability) == 2
    known_kind = is_pair or isinstance(capability, int | np.integer | str)
    if not known_kind or not (match := re.fullmatch(r"(\d{1,2})\.?(\d)", text, re.ASCII)):
        raise (ValueError if known_kind else TypeError)(
            "argument 'compute_capability': expected 90, (9, 0), '9.0', '90' or a list of those, "
            f"got {capability!r}"
        )
    return 10 * int(match[1]) + int(match[2])


def _architectures(capability: Any, device: int) -> tuple[int, ...]:
    if capability is not None:
        listed = capability if isinstance(capability, list) else [capability]
        return tuple(sorted(set(map(_architecture, listed))))
    try:
        return (_core.gpu_architecture(device),)
    except RuntimeError as error:
        raise type(error)(f"{error}. Give the factory a compute_capability.") from None


def _counts(names: Any, count: int, other: int) -> dict[str, int]:
    counts = {
        "num_items": count,
        "num_samples": count,
        "num_values": other,
        "num_segments": min(other, _MAX_SEGMENTS),
        "num_output_levels": other + 1,
    }
    return {name: number for name, number in counts.items() if name in names}


class _BuildResolver:
    """Resolves each array to a proxy of the length that is asked, or else of `capacity`."""

    def __init__(self, device: int, capacity: int) -> None:
        self.call = _core.begin(None, f"cuda:{device}")
        self._capacity = capacity

    def items(
        self, x: Any, argument: str, written: bool, count: Any, first: int = 0, step: int = 1, /
    ) -> View | None:
        if (view := _core.view(x)) is None:
            return None
        shape = (self._capacity if count is None else count,)
        return proxy_view(shape, view.dtype, self.call.device, (step * view.dtype.itemsize,))


class Signature:
    """Keeps a factory's arguments without holding their arrays alive."""

    def __init__(self, lower: Callable[..., LoweredCall], arguments: dict[str, Any]) -> None:
        self.has_proxies = False
        self._device = 0
        self._lower = lower
        self._copies: dict[int, IteratorBase] = {}  # A part that occurs twice is copied once.
        self._arguments = {
            name: self._placeholder(x, name.startswith("d_") or name.endswith("_offsets_in"))
            for name, x in arguments.items()
        }

    def _placeholder(self, x: Any, takes_arrays: bool) -> Any:
        """Replaces the arrays in `x` by proxies. Unless it `takes_arrays`, NumPy's are values."""
        self.has_proxies |= isinstance(x, ProxyArray | ProxyValue)
        if isinstance(x, ProxyValue):
            return np.zeros((), x.dtype)
        if isinstance(x, DoubleBuffer):
            return DoubleBuffer(*(self._placeholder(half, True) for half in x.d_buffers))
        if isinstance(x, IteratorBase):
            if id(x) not in self._copies:
                self._copies[id(x)] = duplicate = copy.copy(x)
                vars(duplicate).update(
                    {name: self._part(name, part) for name, part in vars(x).items()}
                )
            return self._copies[id(x)]
        if isinstance(x, np.ndarray | np.generic | Struct) and not takes_arrays:
            return x
        view = _core.view(x)
        if not view:
            return x
        self._device = max(self._device, view.device)
        return ProxyArray(view.dtype)

    def _part(self, name: str, part: Any) -> Any:
        if type(part) is tuple:
            return tuple(self._part(name, each) for each in part)
        is_sequence = name == "_array" or isinstance(part, IteratorBase)
        return self._placeholder(part, True) if is_sequence else part

    def build(self, compute_capability: Any, label: str) -> bytes:
        """Compiles the call's kernels for all lengths and variants, and returns the blob."""
        names = inspect.signature(self._lower).parameters
        # Any range of bits that is not all of them has the same kernels.
        variants: list[dict[str, Any]] = [{}, {"end_bit": 1}] if "end_bit" in names else [{}]
        if self._lower.__name__ == "segmented_reduce":
            starts, ends = (self._arguments[f"{side}_offsets_in"] for side in ("start", "end"))
            apart = ends + 1 if isinstance(ends, IteratorBase) and follow(starts, ends) else ends
            variants = [{"end_offsets_in": apart}, {"end_offsets_in": FOLLOWING}]

        def calls(count: int, other: int) -> None:
            counts = _counts(names, count, other)
            for variant in variants:
                building = _BuildResolver(self._device, other if "num_items" in names else count)
                lowered = self._lower(building, **self._arguments | counts | variant)
                building.call.run_in(None, *lowered)
                if self._lower.__name__ not in _NEVER_COPY:
                    building.call.compile_for_copies(*lowered)

        return _core.serialize(_architectures(compute_capability, self._device), label, calls)
