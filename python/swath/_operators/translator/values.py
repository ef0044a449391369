"""The translator's symbolic values. Only numbers and places exist at run time."""

from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any, NamedTuple

from .datatypes import BOOL, INT64, INT128, UINT64, DataType, Scalar
from .diagnostics import Diagnostic


class Value:
    noun = "a value"

    def __str__(self) -> str:
        return self.noun


Keywords = dict[str, Value]


# Possible guards: expressions for the reader, each with whether it is true during this call.
Conditions = frozenset[tuple[str, bool]]


class Traits(NamedTuple):
    """What a number's type and range do not tell. `promotion` works them out."""

    # The type of the NumPy scalar, which integer arithmetic does not widen. For a weak number, the
    # widest type of the data that it came from.
    nominal: Scalar
    # If all these hold, Python's integer is not negative, though it may have wrapped here.
    non_negative_if: Conditions | None = None
    # It is, or comes from a list with, one of Python's integers of 2^63 or more.
    large: bool = False
    # Only its value modulo 2^64 is known.
    modular: bool = False
    # It is a uint64 only because a product or shift of narrower integers may need all 64 bits.
    grown: bool = False


class Number(Value):
    """A bool, integer or float, in a C expression that keeps its value and has no effects.

    A `weak` number is one of Python's own, which adapts to the type of what it meets. An integer
    lies in [low, high]. `known` is the value during this call, if the host can tell. If that rests
    on captured numbers, they are its `sources`, and the reader computes it by `path`.
    """

    __slots__ = ("code", "high", "known", "low", "path", "sources", "traits", "type", "weak")

    def __init__(
        self,
        code: str,
        of: Scalar,
        weak: bool = False,
        interval: tuple[int, int] | None = None,
        traits: Traits | None = None,
    ) -> None:
        self.code = code
        self.type = of
        self.weak = weak
        self.low, self.high = interval if interval and of.holds(*interval) else (of.low, of.high)
        self.traits = traits or Traits(BOOL if weak else of)
        self.known: Any = None
        self.path = ""
        self.sources: tuple[CapturedNumber, ...] = ()

    @property
    def is_constant(self) -> bool:
        return self.known is not None and not self.sources

    def __str__(self) -> str:
        if (self.weak and self.type is not BOOL) or self.type is INT128:
            return "a float" if self.type.is_float else "an int"
        return f"a number of type {self.type.name}"


class CapturedNumber(Number):
    """A number that the host reads at each call."""

    def __init__(
        self, code: str, of: Scalar, weak: bool, path: str, known: Any, is_length: bool = False
    ) -> None:
        super().__init__(code, of, weak, (0, of.high) if is_length else None)
        large = weak and of is UINT64
        if large:
            self.low = INT64.high + 1
        self.path = path
        self.known = known
        self.sources = (self,)
        self.is_length = is_length
        if not of.is_float:
            non_negative_if = frozenset({(f"{path} >= 0", known >= 0)})
            self.traits = Traits(self.traits.nominal, non_negative_if, large)


class Complex(Value):
    """A complex number, as two numbers of one float type."""

    noun = "a complex number"

    def __init__(self, real: Number, imag: Number) -> None:
        self.real = real
        self.imag = imag


class Mutable:
    """Something that Python could change in place, and that several names may alias."""

    def __init__(self, created: int, read_only: str = "") -> None:
        self.created = created  # Program.next_id() when it was made.
        self.read_only = read_only  # If stores are refused, its description for the error.


class Variable(Mutable):
    """A C variable that holds a record or an array."""

    def __init__(self, name: str, created: int, read_only: str = "") -> None:
        super().__init__(created, read_only)
        self.name = name
        self.nominal: Scalar | None = None  # Its items' nominal type, after array arithmetic.


class Place(Value):
    """An lvalue: a part of a variable. Like a NumPy view, it sees later stores.

    Item i of an array is at `start + step * i`. `fixed` says that `code` has no run-time index.
    """

    def __init__(
        self,
        code: str,
        of: DataType,
        variable: Variable,
        fixed: bool = True,
        start: int = 0,
        step: int = 1,
    ) -> None:
        self.code = code
        self.type = of
        self.variable = variable
        self.fixed = fixed
        self.start = start
        self.step = step

    def __str__(self) -> str:
        return f"a value of type {self.type.name}"


class Items(Value):
    """A tuple, or the contents of a list."""

    def __init__(self, items: Sequence[Value]) -> None:
        self.items = tuple(items)

    def __str__(self) -> str:
        return f"a sequence of {len(self.items)} items"


class ChosenList(Items):
    """A read-only copy of whichever list a branch or a loop has chosen."""

    noun = "a list that a branch or a loop has chosen from several"

    def __str__(self) -> str:
        return self.noun


class Cell(Value):
    """A closure's variable. `Program.heap` has its contents."""


class List(Value, Mutable):
    """A list that the operator made. `Program.heap` has its contents."""

    noun = "a list"


class Host(Value):
    """Any other Python object. `path` names it in the capture reader, unless it cannot change."""

    def __init__(self, target: Any, path: str | None = None) -> None:
        self.target = target
        self.path = path

    def __str__(self) -> str:
        name = getattr(self.target, "__name__", None)
        if isinstance(name, str):
            return f"'{name}'"
        return "None" if self.target is None else f"an object of type {type(self.target).__name__}"


class CapturedArray(Value):
    """A captured array, or the part of it that some leading indices choose.

    `row` counts such parts from the array's start, and is negative after a bad index. The items of
    a list of Python's numbers have the traits `weak`.
    """

    noun = "a captured array"

    def __init__(
        self,
        code: str,
        item: DataType,
        shape: Sequence[Number],
        weak: Traits | None,
        whole: Host | None,
        row: Number | None = None,
    ) -> None:
        self.code = code
        self.item = item
        self.shape = shape
        self.weak = weak
        self.whole = whole
        self.row = row


class Increment(Value):
    """A deferred `array[index] += amount`. Until the right side is known, `amount` is None."""

    noun = "an item of a captured array"

    def __init__(self, array: CapturedArray, index: Value, amount: Number | None = None) -> None:
        self.array = array
        self.index = index
        self.amount = amount


class Slice(Value):
    noun = "a slice"

    def __init__(self, parts: Sequence[Value]) -> None:
        self.parts = parts


class Function(Value):
    """A function that the operator defines."""

    noun = "a function"

    def __init__(self, code: CodeType, outer: Host) -> None:
        self.code = code
        self.outer = outer  # A function with the same globals.
        self.parts: dict[str, Value] = {}  # "closure", "defaults"


class Method(Value):
    """An intrinsic with its first argument."""

    noun = "a method"

    def __init__(self, name: str, intrinsic: Callable[..., Value], owner: Value) -> None:
        self.name = name
        self.intrinsic = intrinsic
        self.owner = owner


class ItemSource(Value):
    """An iterable. If `loop` is set, it is a one-shot iterator, made in that run-time loop."""

    noun = "an iterator"
    loop: int | None = None
    consumed = False


class Series(ItemSource):
    """An iterable with random access. Unless it is `uniform`, positions must be constants."""

    def __init__(
        self, length: Callable[[], Number], item: Callable[[Number], Value], uniform: bool
    ) -> None:
        self.length = length
        self.item = item
        self.uniform = uniform


class Generator(ItemSource):
    """`run(receive, unroll)` translates the generator's body, calling `receive` at each yield."""

    noun = "a generator"

    def __init__(self, run: Callable[[Callable[[Value], None], bool], object], loop: int) -> None:
        self.run = run
        self.loop = loop


class Cursor(Value):
    """The state of a `for` loop."""

    def __init__(self, series: Series, position: Number) -> None:
        self.series = series
        self.position = position


class Unusable(Value):
    """Poison: reading it is an error. With no `diagnostic`, it is an unbound variable."""

    def __init__(self, diagnostic: Diagnostic | None = None) -> None:
        self.diagnostic = diagnostic


Heap = dict[Value, Value]

NULL = Value()
NONE = Host(None)
UNBOUND = Unusable()
