"""The iterators. They nest freely, have no length, and fuse into an algorithm's kernel."""

from __future__ import annotations

import inspect
import operator
from types import FunctionType
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from swath import _core
from swath._core import Call, View
from swath._interop.unwrapping import unwrapped
from swath._lowering.lazy import Lowered, Node
from swath._lowering.sharing import memoized_per_traversal
from swath._sequences.kinds import wrapped
from swath._struct import Struct
from swath._types.dtypes import DType, as_dtype, is_record, plain, zip_dtype
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DTypeLike

from ._arguments import ENDLESS, ArrayIterator, IteratorBase, Span, as_iterator, shared
from ._kinds import identity
from ._operators import Operator, adapt

__all__ = [
    "CacheModifiedInputIterator",
    "ConstantIterator",
    "CountingIterator",
    "DiscardIterator",
    "IteratorBase",
    "PermutationIterator",
    "ReverseIterator",
    "ShuffleIterator",
    "TransformIterator",
    "TransformOutputIterator",
    "ZipIterator",
]

Items: TypeAlias = ArrayLike | IteratorBase

_INT64: DType = np.dtype(np.int64)
_UINT64: DType = np.dtype(np.uint64)


def _value(x: Any, argument: str) -> View:
    """A copy of one number or record."""
    if isinstance(x, Struct):
        return x._value
    if not isinstance(x, int | float | complex | np.generic | np.ndarray):
        raise TypeError(f"argument '{argument}': expected a scalar, got {type(x).__name__}")
    return _core.value(np.array(unwrapped(x, argument)))


def _repeated(value: View, at: Span) -> Node:
    return Node(_core.ITER_VALUE, value.dtype, (at.count,), (value,))


def _counter(kind: int, dtype: DType, start: int, at: Span, limit: int = 0, seed: int = 0) -> Node:
    return Node(kind, dtype, (at.count,), counter=(wrapped(start), (at.step,), limit, seed))


class ConstantIterator(IteratorBase):
    """One value, again and again.

    Parameters
    ----------
    value : scalar or struct
        The item. A Python int is an int64.

    Examples
    --------
    >>> sevens = cc.ConstantIterator(7)
    >>> out = np.empty(3, np.int64)
    >>> cc.unary_transform(d_in=sevens, d_out=out, op=cc.OpKind.IDENTITY, num_items=3)
    >>> out
    array([7, 7, 7])
    """

    def __init__(self, value: ArrayLike) -> None:
        self._value = _value(value, "value")

    def _dtype(self) -> DType:
        return self._value.dtype

    def _read(self, at: Span) -> Lowered:
        return _repeated(self._value, at)


class CountingIterator(IteratorBase):
    """The numbers ``start``, ``start + 1`` and so on.

    Parameters
    ----------
    start : scalar
        The first number, whose type the others have. A Python int is an int64.

    Examples
    --------
    >>> numbers = cc.CountingIterator(5)
    >>> out = np.empty(3, np.int64)
    >>> cc.unary_transform(d_in=numbers, d_out=out, op=cc.OpKind.IDENTITY, num_items=3)
    >>> out
    array([5, 6, 7])
    """

    def __init__(self, start: ArrayLike) -> None:
        self._start = _value(start, "start")
        if self._start.dtype.kind not in "iufc":
            raise TypeError(f"argument 'start': cannot count in {self._start.dtype}")

    def _dtype(self) -> DType:
        return plain(self._start.dtype)

    def _read(self, at: Span) -> Lowered:
        dtype = self._dtype()
        if dtype.kind in "iu":
            return _counter(_core.ITER_COUNTING, dtype, self._start.owner.item() + at.first, at)
        parts = _repeated(self._start, at), _counter(_core.ITER_COUNTING, _INT64, at.first, at)
        bound, _ = adapt(lambda start, i: start + i, (dtype, _INT64), dtype, "map")
        return Node(_core.ITER_MAP, dtype, (at.count,), parts, bound)


class ShuffleIterator(IteratorBase):
    """A pseudo-random permutation of the int64 numbers below `num_items`.

    Parameters
    ----------
    num_items : int
        The length, at least 1.
    seed : int, default 0
        With `num_items`, it decides the order.

    Examples
    --------
    >>> order = cc.ShuffleIterator(5, seed=3)
    >>> out = np.empty(5, np.int64)
    >>> cc.unary_transform(d_in=order, d_out=out, op=cc.OpKind.IDENTITY, num_items=5)
    >>> out
    array([4, 0, 3, 2, 1])
    """

    def __init__(self, num_items: SupportsIndex, seed: SupportsIndex = 0) -> None:
        self._count, self._seed = operator.index(num_items), wrapped(operator.index(seed))
        if not 0 < self._count <= ENDLESS:
            raise ValueError(f"num_items must be > 0 and at most 2**62, got {num_items}")

    def _dtype(self) -> DType:
        return _INT64

    def _capacity(self, at: Span) -> int:
        if not 0 <= at.first < self._count:
            return 0
        return self._count - at.first if at.step > 0 else at.first + 1

    def _read(self, at: Span) -> Lowered:
        if not isinstance(at.call, Call):  # In a dry run, it is as long as is asked.
            return _counter(_core.ITER_SHUFFLED, _INT64, at.count, at, ENDLESS)
        return _counter(_core.ITER_SHUFFLED, _INT64, at.first, at, self._count, self._seed)


class CacheModifiedInputIterator(ArrayIterator):
    """An array's items, read with a hint for the caches.

    Parameters
    ----------
    array : array
        Its items have 1, 2, 4, 8 or 16 bytes.
    modifier : {"stream", "global", "volatile"}, default "stream"
        With "stream", they do not push other data out of the caches. The others are plain loads.

    Examples
    --------
    >>> once = cc.CacheModifiedInputIterator(np.array([3, 1, 4]))
    >>> out = np.empty(3, np.int64)
    >>> cc.unary_transform(d_in=once, d_out=out, op=cc.OpKind.IDENTITY, num_items=3)
    >>> out
    array([3, 1, 4])
    """

    is_output_iterator = False

    def __init__(self, array: ArrayLike, modifier: str = "stream") -> None:
        super().__init__(array, "array")
        self._modifier = modifier
        if modifier not in ("stream", "global", "volatile"):
            raise ValueError(f"expected 'stream', 'global' or 'volatile', got {modifier!r}")
        if (size := self._dtype().itemsize) not in (1, 2, 4, 8, 16):
            raise ValueError(f"expected items of 1, 2, 4, 8 or 16 bytes, got {size}")

    def _read(self, at: Span) -> Lowered:
        items = self._items(at, False, at.count)
        return items.flagged(_core.STREAMING) if self._modifier == "stream" else items


class DiscardIterator(IteratorBase):
    """Drops what it gets, and reads as zeros.

    Parameters
    ----------
    reference_iterator : array or iterator, optional
        Gives the items' type. Without it, anything may be written, and reads give uint8.

    Examples
    --------
    >>> count = np.empty(1, np.int64)
    >>> given = dict(d_in=np.array([3, 1, 4]), cond=lambda n: n > 2, num_items=3)
    >>> cc.select(**given, d_out=cc.DiscardIterator(), d_num_selected_out=count)
    >>> count
    array([2])
    """

    is_output_iterator = True

    def __init__(self, reference_iterator: Items | None = None) -> None:
        self._type = None
        if reference_iterator is not None:
            self._type = as_iterator(reference_iterator, "reference_iterator")._dtype()

    def _dtype(self) -> DType:
        return np.dtype(np.uint8) if self._type is None else self._type

    def _stored(self) -> DType | None:
        return self._type

    def _read(self, at: Span) -> Lowered:
        return _repeated(_core.value(np.zeros((), self._dtype())), at)

    def _write(self, at: Span, given: DType) -> Lowered:
        return Node(_core.ITER_DISCARD, None, ())


class _Over(IteratorBase):
    """An iterator with the types and directions of another."""

    def __init__(self, underlying: Any, argument: str) -> None:
        self._underlying = as_iterator(underlying, argument)
        self.is_input_iterator = self._underlying.is_input_iterator
        self.is_output_iterator = self._underlying.is_output_iterator

    def _dtype(self) -> DType:
        return self._underlying._dtype()

    def _stored(self) -> DType | None:
        return self._underlying._stored()


class ReverseIterator(_Over):
    """The items in reverse, as an input or an output.

    Parameters
    ----------
    underlying : array or iterator
        An array goes from its last item, and an iterator backwards from where it stands.

    Examples
    --------
    >>> back = cc.ReverseIterator(np.array([3, 1, 4]))
    >>> out = np.empty(3, np.int64)
    >>> cc.unary_transform(d_in=back, d_out=out, op=cc.OpKind.IDENTITY, num_items=3)
    >>> out
    array([4, 1, 3])
    """

    def __init__(self, underlying: Items) -> None:
        super().__init__(underlying, "underlying")
        self._is_of_array = underlying is not self._underlying

    def _flipped(self, at: Span) -> Span:
        last = at.whole(self._underlying).count - 1 if self._is_of_array else 0
        return at._replace(first=last - at.first, step=-at.step)

    def _capacity(self, at: Span) -> int:
        return self._flipped(at).capacity(self._underlying)

    def _read(self, at: Span) -> Lowered:
        return self._flipped(at).read(self._underlying)

    def _write(self, at: Span, given: DType) -> Lowered:
        return self._flipped(at).write(self._underlying, given)


class PermutationIterator(_Over):
    """The items ``values[indices[i]]``. As an output, it keeps the last item for each index.

    Parameters
    ----------
    values : array or iterator
        The source or target.
    indices : array or iterator
        Integers, which are checked and may not be negative.
    distinct : bool, default False
        Promises that no index repeats, which saves an output time and scratch.

    Examples
    --------
    >>> chosen = cc.PermutationIterator(np.array([10, 20, 30]), np.array([2, 0]))
    >>> out = np.empty(2, np.int64)
    >>> cc.unary_transform(d_in=chosen, d_out=out, op=cc.OpKind.IDENTITY, num_items=2)
    >>> out
    array([30, 10])
    """

    _flags = 0

    def __init__(self, values: Items, indices: Items, *, distinct: bool = False) -> None:
        super().__init__(values, "values")
        self._indices = as_iterator(indices, "indices")
        self._flags = _core.DISTINCT if as_flag("distinct", distinct) else 0

    def _capacity(self, at: Span) -> int:
        return at.capacity(self._indices)

    def _places(self, at: Span) -> Lowered:
        """Lowers the indices as unsigned, since the core counts a negative one from the end."""
        indices = at.read(self._indices)
        if indices.dtype.kind != "i":
            return indices
        cast, _ = adapt(identity, (indices.dtype,), _UINT64, "map")
        return Node(_core.ITER_MAP, _UINT64, indices.shape, (indices,), cast)

    def _read(self, at: Span) -> Lowered:
        values = at.whole(self._underlying).read(self._underlying)
        return Node(_core.ITER_TAKE, values.dtype, (at.count,), (self._places(at), values))

    def _write(self, at: Span, given: DType) -> Lowered:
        values = at.whole(self._underlying).write(self._underlying, given)
        return Node(
            _core.ITER_TAKE,
            None,
            (at.count,),
            (self._places(at), shared(values)),
            flags=self._flags,
        )


def _annotated_type(function: Any, of_result: bool) -> DType | None:
    """The type that a function declares for its result or its first parameter, if it has one."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        return None
    name = "return" if of_result else next(iter(function.__code__.co_varnames), "")
    annotation = function.__annotations__.get(name)
    try:
        # Under `from __future__ import annotations`, a quoted one is a string within a string.
        for _ in range(2):
            if isinstance(annotation, str) and annotation not in np.sctypeDict:
                cells = inspect.getclosurevars(function).nonlocals
                annotation = eval(annotation, function.__globals__, cells)
    except (NameError, SyntaxError) as error:
        raise TypeError(
            f"cannot tell what the annotation {annotation!r} means ({error}). "
            "Pass the type to the iterator."
        ) from None
    if annotation is None or getattr(annotation, "__origin__", annotation) is tuple:
        return None
    return as_dtype(annotation)


class TransformIterator(_Over):
    """The results of an operator on each item.

    Parameters
    ----------
    underlying : array or iterator
        The items.
    transform_op : operator
        Takes one item.
    value_type : dtype or TypeDescriptor, optional
        The results' type; by default the operator's return annotation, or else what it returns.
    is_input : bool, default True
        If false, this is a `TransformOutputIterator`.

    Examples
    --------
    >>> squares = cc.TransformIterator(cc.CountingIterator(1), lambda n: n * n)
    >>> out = np.empty(3, np.int64)
    >>> cc.unary_transform(d_in=squares, d_out=out, op=cc.OpKind.IDENTITY, num_items=3)
    >>> out
    array([1, 4, 9])
    """

    def __init__(
        self,
        underlying: Items,
        transform_op: Operator,
        value_type: DTypeLike | None = None,
        is_input: bool = True,
    ) -> None:
        super().__init__(underlying, "underlying")
        self._op = transform_op
        self._type = (
            _annotated_type(transform_op, is_input) if value_type is None else as_dtype(value_type)
        )
        self.is_input_iterator, self.is_output_iterator = bool(is_input), not is_input
        if not is_input and self._type is None:
            raise ValueError(
                "an output iterator needs the type of what it gets. Annotate the operator's "
                "parameter, or pass output_value_type."
            )
        self._dtype()  # So that a faulty operator is reported where it is given.

    def _dtype(self) -> DType:
        if not self.is_input_iterator and self._type is not None:
            return self._type
        return adapt(self._op, (self._underlying._dtype(),), self._type, "map")[1]

    def _stored(self) -> DType | None:
        return self._type

    def _capacity(self, at: Span) -> int:
        return at.capacity(self._underlying)

    def _read(self, at: Span) -> Lowered:
        items = at.read(self._underlying)
        bound, result = adapt(self._op, (items.dtype,), self._type, "map")
        return Node(_core.ITER_MAP, result, (at.count,), (items,), bound)

    def _write(self, at: Span, given: DType) -> Lowered:
        operand = self._dtype()
        bound, result = adapt(self._op, (operand,), self._underlying._stored(), "map")
        out = at.write(self._underlying, result)
        out = Node(_core.ITER_MAP_OUTPUT, None, (at.count,), (out,), bound)
        if given == operand:
            return out
        cast, _ = adapt(identity, (given,), operand, "map")
        return Node(_core.ITER_MAP_OUTPUT, None, (at.count,), (out,), cast)


class TransformOutputIterator(TransformIterator):
    """An output that applies an operator to each item before storing it.

    Parameters
    ----------
    underlying : array or iterator
        Gets what the operator returns.
    transform_op : operator
        Takes one item.
    output_value_type : dtype or TypeDescriptor, optional
        The type that the operator takes. It is needed unless its parameter is annotated.

    Examples
    --------
    >>> out = np.empty(1, np.int64)
    >>> squared = cc.TransformOutputIterator(out, lambda n: n * n, np.int64)
    >>> cc.reduce_into(d_in=np.array([3, 1, 4]), d_out=squared, op=cc.OpKind.PLUS, num_items=3)
    >>> out
    array([64])
    """

    def __init__(
        self, underlying: Items, transform_op: Operator, output_value_type: DTypeLike | None = None
    ) -> None:
        super().__init__(underlying, transform_op, output_value_type, is_input=False)


class ZipIterator(IteratorBase):
    """Structs with the fields ``field_0``, ``field_1`` and so on, as an input or an output.

    Parameters
    ----------
    *args : array or iterator
        One for each field, or one list of them.

    Examples
    --------
    >>> pairs = cc.ZipIterator(np.array([3, 1]), cc.CountingIterator(0))
    >>> out = np.empty(2, pairs.value_type)
    >>> cc.unary_transform(d_in=pairs, d_out=out, op=cc.OpKind.IDENTITY, num_items=2)
    >>> out.tolist()
    [(3, 0), (1, 1)]
    """

    def __init__(self, *args: Items) -> None:
        if len(args) == 1 and isinstance(args[0], list | tuple):
            args = tuple(args[0])
        if not args:
            raise ValueError("ZipIterator needs at least one array or iterator")
        self._parts = tuple(as_iterator(part, "args") for part in args)
        self._names = tuple(f"field_{i}" for i in range(len(args)))
        self.is_input_iterator = all(part.is_input_iterator for part in self._parts)
        self.is_output_iterator = all(part.is_output_iterator for part in self._parts)

    @memoized_per_traversal
    def _dtype(self) -> DType:
        return zip_dtype(self._names, tuple([part._dtype() for part in self._parts]))

    def _stored(self) -> DType | None:
        known = tuple([kind for part in self._parts if (kind := part._stored()) is not None])
        return zip_dtype(self._names, known) if len(known) == len(self._parts) else None

    @memoized_per_traversal
    def _capacity(self, at: Span) -> int:
        return min(at.capacity(part) for part in self._parts)

    @memoized_per_traversal
    def _read(self, at: Span) -> Lowered:
        parts = tuple([at.read(part) for part in self._parts])
        dtype = zip_dtype(self._names, tuple([part.dtype for part in parts]))
        return Node(_core.ITER_ZIP, dtype, (at.count,), parts, names=self._names)

    def _write(self, at: Span, given: DType) -> Lowered:
        if not is_record(given) or len(given.names or ()) != len(self._parts):
            raise TypeError(
                f"argument '{at.argument}' is a zip of {len(self._parts)}, but gets {given}"
            )
        parts = tuple([at.write(part, given[i]) for i, part in enumerate(self._parts)])
        return Node(_core.ITER_ZIP, None, (at.count,), parts)
