"""A factory's dry run of a call, which checks and compiles but touches no memory."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from swath import _core
from swath._core import Operator, View
from swath._interop.adapter import OWN
from swath._lowering.lazy import Node

from ._arguments import LoweredCall
from ._sorts import DoubleBuffer

_DEFAULT_COUNT = 100
_MAX_ITEMS = 1 << 30
_STAND_IN_SPACING = 1 << 48  # Keeps stand-ins from seeming to overlap.


def likely_count(arguments: dict[str, Any]) -> int:
    """Guesses the call's length from its first array, since long inputs may have other kernels."""
    for x in arguments.values():
        if view := _core.view(x.current() if isinstance(x, DoubleBuffer) else x):
            return min(max(view.size, 2), _MAX_ITEMS)
    return _DEFAULT_COUNT


class DryRun:
    """Resolves each array to a stand-in of the length asked, with its type and alignment."""

    def __init__(self, count: int) -> None:
        self.call = _core.begin_flat(None)
        self._count = count
        self._address = 0

    def items(
        self, x: Any, argument: str, written: bool, count: Any, first: int = 0, step: int = 1, /
    ) -> View | None:
        if (view := self.call.items(x, argument, False, None)) is None:
            return None
        self._address += _STAND_IN_SPACING
        address, shape = self._address + view.address % 16, self._count if count is None else count
        stride = step * view.dtype.itemsize
        return _core.view_at(
            None, OWN, address, (shape,), (stride,), view.dtype, view.device, False, 0
        )


class _Structure:
    """Builds a hashable form of a call. Each node is listed once and then named by its number."""

    def __init__(self) -> None:
        self.nodes: list[Hashable] = []
        self._numbers: dict[int, int] = {}

    def _of_capture(self, capture: Any) -> Hashable:
        """A capture's part of the key: its value if it is on the host, and otherwise its type."""
        if isinstance(capture, np.generic | np.ndarray):
            return capture.dtype, capture.shape, hash(capture.tobytes())
        return self.of(_core.view(capture) or capture)

    def of(self, x: Any) -> Hashable:
        if isinstance(x, View):
            return x.dtype, x.device, x.is_streaming, min(x.strides, default=0) < 0
        if isinstance(x, Node):
            if id(x) not in self._numbers:
                strides = x.counter and x.counter[1]
                self.nodes.append((x.kind, x.dtype, self.of(x.parts), self.of(x.op), strides))
                self._numbers[id(x)] = len(self.nodes)
            return self._numbers[id(x)]
        if isinstance(x, tuple) and len(x) == 2 and isinstance(x[0], Operator):
            return x[0], tuple(map(self._of_capture, x[1]))
        if isinstance(x, dict):
            return self.of(tuple(x.items()))
        if isinstance(x, tuple | list):
            return tuple(map(self.of, x))
        return None if type(x) is int else x


def structure_of(lowered: LoweredCall) -> Hashable:
    """Equal for calls with equal types, nests of iterators, operators and captures."""
    structure = _Structure()
    arguments = structure.of(lowered[1:])
    return lowered[0], arguments, *structure.nodes
