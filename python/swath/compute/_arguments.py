"""Arrays, iterators, host values and streams, as the core takes them."""

import copy
import operator
from typing import Any, NamedTuple, NoReturn, Protocol, Self, TypeAlias

import numpy as np

from swath import _core
from swath._core import View
from swath._interop.unwrapping import unwrapped
from swath._lowering.lazy import Lowered, Node
from swath._struct import Struct
from swath._types.dtypes import DType

from ._operators import cast_between
from ._proxies import ProxyValue
from .types import TypeDescriptor, from_numpy_dtype

# The length of a sequence that has no end.
ENDLESS = 1 << 62
# The arguments of `Call.run`: an algorithm's number, and then its own.
LoweredCall: TypeAlias = tuple[Any, ...]


class ArrayResolver(Protocol):
    """Turns an array argument into a view of its items: a real call, or a factory's dry run."""

    def items(
        self,
        x: Any,
        argument: str,
        written: bool,
        count: Any,
        first: int = ...,
        step: int = ...,
        /,
    ) -> View | None: ...


class IteratorBase:
    """The base class of the iterators: a position in a sequence that has no length.

    ``iterator + n`` is ``iterator.advance(n)``. The attributes ``is_input_iterator`` and
    ``is_output_iterator`` tell whether it can be read and written.

    Examples
    --------
    >>> isinstance(cc.CountingIterator(0), cc.iterators.IteratorBase)
    True
    """

    is_input_iterator = True
    is_output_iterator = False
    _position = 0

    @property
    def value_type(self) -> TypeDescriptor:
        """The items' type."""
        return from_numpy_dtype(self._dtype())

    def advance(self, n: int) -> Self:
        """Makes a copy that stands further on.

        Parameters
        ----------
        n : int
            How many items to skip.

        Returns
        -------
        iterator

        Examples
        --------
        >>> later = cc.CountingIterator(5).advance(10)
        >>> out = np.empty(3, np.int64)
        >>> cc.unary_transform(d_in=later, d_out=out, op=cc.OpKind.IDENTITY, num_items=3)
        >>> out
        array([15, 16, 17])
        """
        moved = copy.copy(self)
        moved._position += operator.index(n)
        return moved

    def __add__(self, n: int) -> Self:
        return self.advance(n) if hasattr(n, "__index__") else NotImplemented

    __radd__ = __add__

    def _dtype(self) -> DType:
        raise NotImplementedError

    def _stored(self) -> "DType | None":
        """The type that it stores as an output, or None if it takes any."""
        return self._dtype()

    def _capacity(self, at: "Span") -> int:
        """How many items lie from `at.first` on, whatever `at.count` is."""
        return ENDLESS

    def _read(self, at: "Span") -> Lowered:
        raise NotImplementedError

    def _write(self, at: "Span", given: DType) -> Lowered:
        raise NotImplementedError


class Span(NamedTuple):
    """`count` items of an argument, at `first`, `first + step` and so on. `step` is 1 or -1."""

    call: ArrayResolver
    argument: str
    count: int  # type: ignore[assignment]
    first: int = 0
    step: int = 1

    def _moved(self, x: IteratorBase) -> "Span":
        return self._replace(first=self.first + x._position) if x._position else self

    def capacity(self, x: IteratorBase) -> int:
        return x._capacity(self._moved(x))

    def whole(self, x: IteratorBase) -> "Span":
        """All the items of `x` from where it stands."""
        start = Span(self.call, self.argument, 0)
        return start._replace(count=start.capacity(x))

    def read(self, x: IteratorBase) -> Lowered:
        if not x.is_input_iterator:
            raise ValueError(f"argument '{self.argument}': this {type(x).__name__} cannot be read")
        return x._read(self._moved(x))

    def write(self, x: IteratorBase, given: DType) -> Lowered:
        if not x.is_output_iterator:
            name = type(x).__name__
            raise ValueError(f"argument '{self.argument}': this {name} cannot be written")
        return x._write(self._moved(x), given)


class ArrayIterator(IteratorBase):
    """An array where an iterator is expected. Its address and length are read at each call."""

    is_output_iterator = True

    def __init__(self, array: Any, argument: str) -> None:
        self._array, self._argument = array, argument
        self._dtype()

    def _view(self) -> View:
        return _core.view(self._array) or refuse_as_array(self._array, self._argument)

    def _dtype(self) -> DType:
        return self._view().dtype

    def _items(self, at: Span, written: bool, count: int | None) -> View:
        items = at.call.items(self._view(), at.argument, written, count, at.first, at.step)
        assert items is not None
        return items

    def _capacity(self, at: Span) -> int:
        return self._items(at, False, None).size

    def _read(self, at: Span) -> Lowered:
        return self._items(at, False, at.count)

    def _write(self, at: Span, given: DType) -> Lowered:
        items = self._items(at, True, at.count)
        return casting_output(items, given, items.dtype)


def refuse_as_array(x: Any, argument: str) -> NoReturn:
    if isinstance(x, IteratorBase):
        raise ValueError(f"argument '{argument}' must be a device array, not an iterator")
    raise TypeError(f"argument '{argument}': expected an array, got {type(x).__name__}")


def as_iterator(x: Any, argument: str) -> IteratorBase:
    return x if isinstance(x, IteratorBase) else ArrayIterator(x, argument)


def cast_input(items: Lowered, wanted: DType) -> Lowered:
    """Wraps an input in a cast to `wanted`, unless the core converts it by itself."""
    cast = cast_between(items.dtype, wanted)
    return items if cast is None else Node(_core.ITER_MAP, wanted, items.shape, (items,), cast)


def casting_output(out: Lowered, given: DType, stored: DType) -> Lowered:
    cast = cast_between(given, stored)
    return out if cast is None else Node(_core.ITER_MAP_OUTPUT, None, out.shape, (out,), cast)


def shared(out: Lowered) -> Lowered:
    """Marks an output whose places the data decide, so that it may overlap another such."""
    if isinstance(out, View):
        return out.flagged(_core.SHARED)
    return out._replace(parts=tuple(map(shared, out.parts)))


def checked_count(count: Any, name: str) -> int:
    if not 0 <= (number := operator.index(count)) <= ENDLESS:
        raise ValueError(f"{name}: expected a count from 0 to 2**62, got {number}")
    return number


def array(call: ArrayResolver, x: Any, count: Any, argument: str, written: bool = False) -> View:
    """The first `count` items, or with None all, of an argument that may not be an iterator."""
    return call.items(x, argument, written, count) or refuse_as_array(x, argument)


def read(call: ArrayResolver, x: Any, count: Any, argument: str) -> Lowered:
    """The first `count` items of an array or an iterator."""
    if items := call.items(x, argument, False, operator.index(count)):
        return items
    count = checked_count(count, f"argument '{argument}'")
    return Span(call, argument, count).read(as_iterator(x, argument))


def write(call: ArrayResolver, x: Any, count: Any, argument: str, given: DType) -> Lowered:
    """An output for `count` values of the type `given`, which casts them as it needs."""
    if items := call.items(x, argument, True, count):
        return items if items.dtype is given else casting_output(items, given, items.dtype)
    return Span(call, argument, count).write(as_iterator(x, argument), given)


def capacity(call: ArrayResolver, x: Any, argument: str) -> int:
    """How many items an array or an iterator has."""
    items = call.items(x, argument, False, None)
    return items.size if items else Span(call, argument, 0).capacity(as_iterator(x, argument))


def host_value(x: Any, argument: str) -> View:
    if isinstance(x, Struct):
        return x._value
    if not isinstance(x, np.ndarray):
        if isinstance(x, ProxyValue):
            x._refuse()
        raise TypeError(
            f"argument '{argument}': expected a NumPy array or a gpu_struct instance, got "
            f"{type(x).__name__}. Write np.array(value, dtype)."
        )
    if x.size != 1:
        raise ValueError(f"argument '{argument}': expected one value, got {x.size}")
    return _core.value(unwrapped(x, argument))


def stream_handle(stream: Any) -> int:
    if not hasattr(stream, "__cuda_stream__"):
        raise TypeError(f"stream {stream!r} does not implement the '__cuda_stream__' protocol")
    try:
        version, handle, *_ = stream.__cuda_stream__()
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"could not obtain __cuda_stream__ protocol version and handle from {stream!r}"
        ) from error
    if version != 0:
        raise TypeError(f"unsupported __cuda_stream__ version {version!r}")
    if not isinstance(handle, int) or not 0 <= handle < 1 << 64:
        raise TypeError(f"invalid stream handle {handle!r}")
    return handle
