from collections.abc import Callable
from typing import Any, final, overload

import numpy as np

from ._interop.adapter import Library
from ._lowering.lazy import Lowered
from ._operators.bindings import Binding

VERSION: str
ANY_DEVICE: int  # Of a value on the host, which any device can take; or of a call, undecided.
SOME_GPU: int

# The module has every enumerator of swath.h, without its prefix. These are the ones in use.
CPU: int
MAX_TYPE_BYTES: int
MAX_TYPE_DEPTH: int
CHECKED: int
CHECKED_FOR_NAN: int
ASSOCIATIVE: int
SEQUENTIAL: int
ERROR_TYPE: int
ERROR_VALUE: int
ERROR_OVERLAP: int
ERROR_BOUNDS: int
ERROR_MEMORY: int
ERROR_COMPILE: int
ERROR_DEVICE: int
KIND_BFLOAT16: int
KIND_SUBARRAY: int
KIND_RECORD: int
KIND_BYTES: int
KIND_TEXT: int
KIND_OPAQUE: int
KIND_DATETIME: int
KIND_TIMEDELTA: int
QUANTILE_LINEAR: int
QUANTILE_LOWER: int
QUANTILE_HIGHER: int
QUANTILE_NEAREST: int
QUANTILE_MIDPOINT: int
CAST_NO: int
CAST_UNSAFE: int
ITER_VALUE: int
ITER_COUNTING: int
ITER_SHUFFLED: int
ITER_DISCARD: int
ITER_MAP: int
ITER_ZIP: int
ITER_TAKE: int
ITER_MAP_OUTPUT: int
ITER_GENERATE: int
ITER_ROWS: int
READ_ONLY: int
OWNS_PADDING: int
STREAMING: int
IN_RANGE: int
SHARED: int
DISTINCT: int
OP_SOURCE: int
ADD: int
MULTIPLY: int
MINIMUM: int
MAXIMUM: int
BITWISE_AND: int
BITWISE_OR: int
BITWISE_XOR: int
LOGICAL_AND: int
LOGICAL_OR: int
EQUAL: int
NOT_EQUAL: int

_Shape = tuple[int, ...]

@final
class View:
    """An array of any library, or a value on the host."""

    owner: Any
    library: Library
    dtype: np.dtype[Any]
    device: int
    size: int
    address: int
    shape: _Shape
    strides: _Shape
    read_only: bool
    is_streaming: bool
    stream: int
    def flagged(self, flags: int, /) -> View:
        """A copy with these flags of an sw_iter too."""

    def first_items(self, length: int, /) -> View: ...

@final
class Operator:
    arguments: tuple[Any, ...]  # Those that made it.
    updates: bool
    def __new__(
        cls,
        kind: int,
        source: str | None,
        types: tuple[tuple[str, np.dtype[Any]], ...],
        updated: tuple[int, ...],
        grouping: int,
    ) -> Operator: ...
    @classmethod
    def from_ltoir(
        cls,
        name: str,
        modules: tuple[bytes, ...],
        operands: tuple[np.dtype[Any], ...],
        result: np.dtype[Any],
        state_alignment: int,
        /,
    ) -> Operator:
        """Its one capture, if it is given one, is its state."""

    @classmethod
    def from_fields(
        cls, record: np.dtype[Any], names: tuple[str, ...], others_follow: bool, /
    ) -> Operator: ...

_Bound = Operator | tuple[Operator, tuple[Any, ...]]

@final
class Call:
    """One call of an algorithm. Its arrays decide its device and stream as they are admitted."""

    device: int
    stream: int
    def input(self, x: Any, argument: str, /) -> Lowered:
        """Admits an array, list or lazy sequence. `argument` names it in messages."""

    def arrays(
        self, xs: tuple[Any, ...], argument: str, /
    ) -> tuple[tuple[Lowered, ...], tuple[np.dtype[Any], ...]] | None:
        """`input` of each, and their dtypes; or None unless all are arrays of known libraries."""

    def output(self, out: Any, given: np.dtype[Any], /) -> Lowered: ...
    def fit(
        self,
        run: Callable[[tuple[Lowered, ...], Lowered], None],
        allocate: Callable[[int, int], tuple[Any, Lowered]],
        discard: Lowered,
        result_count: int,
        capacity: int,
        counts_each: bool,
        runs_once: bool,
        /,
    ) -> list[tuple[Any, int, bool]]:
        """sw_fit_results(): each result, its length, and whether the array is longer than that."""

    def order_like(self, inputs: tuple[Lowered, ...], /) -> _Shape:
        """Gives new results the inputs' order of axes, and returns the shape they must have."""

    @overload
    def empty(self, shape: _Shape, dtype: np.dtype[Any], /) -> tuple[Any, View]: ...
    @overload
    def empty(self, shape: _Shape, dtype: np.dtype[Any], like: Any, /) -> tuple[Any, Any]:
        """A result for the input `like`, which may come apart, and the output that fills it."""

    def destination(
        self, out: Any, shape: _Shape, dtype: Any, like: Any = ..., given: Any = ..., /
    ) -> Lowered:
        """The output for `out`, which gets values of `given` or else `dtype`; or a new result."""

    def finish(self) -> Any:
        """That `out`, or result() of that new result."""

    def items(
        self,
        x: Any,
        argument: str,
        written: bool,
        count: Any,
        first: int = ...,
        step: int = ...,
        /,
    ) -> View | None:
        """Items of a contiguous array in memory order; None if `x` is no array.

        `step` is 1 or -1, and a `count` of None takes all that follow.
        """

    def run(self, algorithm: str, /, *arguments: Any) -> None:
        """Calls `sw_<algorithm>` of swath.h, with the arguments that follow its queue.

        python/native/tables.h says what stands for each C type. A struct is a dict.
        """

    def compile_for_copies(self, algorithm: str, /, *arguments: Any) -> None:
        """In a build, adds the kernels that `run` needs where an output overlaps an input."""

    def run_in(self, storage: Any, algorithm: str, /, *arguments: Any) -> int:
        """Gives the scratch's size. With None, only compiles; else runs, in `storage` if it can."""

    def result(self, array: Any, /) -> Any:
        """Waits if an index may have been bad, and delivers."""

    def deliver(self, array: Any, /) -> Any:
        """New results as callers get them: a scalar for a 0-d NumPy array, JAX's own for JAX."""

def binding_for(make: Callable[..., Binding], op: Any, /, *types: Any) -> tuple[Binding, _Bound]:
    """The binding `make(op, *types)`, which is cached, and the operator with its captures."""

def begin(stream: Any, device: Any, /) -> Call: ...
def begin_flat(stream: int | None, /) -> Call:
    """A call on the stream of this handle, or the default one, whichever is current."""

# Views
def view(x: Any, /) -> View | None: ...
def kept_view(x: Any, argument: str, /) -> View | None:
    """As `view`, for a view that may outlive the call. A refusal names the argument."""

def with_owner(view: View, owner: Any, library: Library, /) -> View: ...
def value(x: Any, dtype: np.dtype[Any] = ..., /) -> View: ...
def view_at(
    owner: Any,
    library: Library,
    address: int,
    shape: _Shape,
    strides: _Shape | None,
    dtype: np.dtype[Any],
    device: int,
    read_only: bool,
    stream: int,
    /,
) -> View: ...
def can_exchange(table: Any, /) -> bool: ...
def use_torch(**objects: Any) -> None: ...
def describe_tensor(tensor: Any, library: Library, /) -> View: ...
def empty_tensor(
    like: View, shape: _Shape, dtype: np.dtype[Any], strides: _Shape | None, /
) -> Any: ...
def view_of_capsule(owner: Any, library: Library, capsule: Any, /) -> View: ...
def address_of(array: np.ndarray[Any, Any], /) -> int: ...
def to_capsule(view: View, code: int, is_versioned: bool, is_copy: bool, /) -> Any: ...
def make_wait(view: View, stream: int, /) -> None:
    """Makes `stream` wait for the work on the view's own."""

def common_shape(sequences: tuple[Any, ...], /) -> _Shape:
    """What their `shape` attributes broadcast to."""

# Types, as handles
_Field = tuple[str, int, int, str | None]  # Name, type, offset and title.

def leaf_type(kind: int, swapped: bool, length: int, unit: str, /) -> int: ...
def subarray_type(item: int, count: int, /) -> int: ...
def record_type(size: int, fields: list[_Field], /) -> int: ...
def aligned_type(handle: int, alignment: int, moves_fields: bool, /) -> int: ...
def type_facts(handle: int, /) -> tuple[int, int, int, int, int, list[_Field], str, int, int]:
    """Kind, swapped, size, count, item, fields, unit, declared alignment and native type."""

def has_halves(dtype: np.dtype[Any], /) -> bool: ...
def copy_dtype(dtype: np.dtype[Any], /) -> np.dtype[Any]:
    """An equal dtype, whose fields can be renamed without changing the given one."""

def dtype_tags(dtypes: tuple[Any, ...], /) -> Any:
    """For a key that holds these dtypes, whose equality ignores metadata and may be stale."""

def c_declaration(dtype: np.dtype[Any], name: str, /) -> str: ...
def check_cast(source: np.dtype[Any], target: np.dtype[Any], casting: int, /) -> bool:
    """Raises if the cast is not allowed, and tells whether it drops imaginary parts."""

def time_scale(source: np.dtype[Any], target: np.dtype[Any], /) -> tuple[int, ...] | None:
    """The further arguments of sw_convert_time(), if the units convert."""

def promote(a: int, b: int, /) -> int: ...
def fold_type(item: int, op: _Bound, init: int | None, /) -> int: ...
def generic_fold_type(
    item: int, op: Callable[[int, int], _Bound], init: int | None, widens_fields: bool, /
) -> int: ...
def generic_state_type(item: int, op: Callable[[int, int], _Bound], init: int, /) -> int: ...
def result_type(op: _Bound, operands: list[int], /) -> int: ...
def parameter_type(source: str, index: int, /) -> int:
    """The number type that a C operator declares for that parameter, or 0."""

def member_name(field: str, /) -> str: ...

# Memory
def allocate(
    library: Library,
    shape: _Shape,
    dtype: np.dtype[Any],
    size: int,
    device: int,
    stream: int,
    freeing_stream: int,
    alignment: int,
    /,
) -> View: ...
def transfer(
    device: int, stream: int, to: int, source: int, size: int, to_host: bool, /
) -> None: ...
def synchronize(device: int, stream: int, everything: bool, /) -> None: ...
def report_last_fault() -> None: ...
def locate(address: int, /) -> int: ...

# Ahead-of-time builds
@final
class Blob:
    data: bytes
    label: str
    architectures: tuple[int, ...]
    def __new__(cls, data: bytes, /) -> Blob: ...
    def run(self, function: Callable[..., Any], /, *args: Any) -> Any:
        """Calls the function, whose GPU algorithms take their kernels from the blob."""

def serialize(
    architectures: tuple[int, ...], label: str, calls: Callable[[int, int], object], /
) -> bytes:
    """As sw_serialize(). The GPU algorithms that `calls` runs are only built."""

def is_building() -> bool: ...
def proxy_address() -> int: ...
def gpu_architecture(device: int, /) -> int: ...

# Configuration
def set_hooks(**hooks: Callable[..., Any]) -> None: ...
def config() -> str: ...
def gpu_count() -> int: ...
def cache_info() -> tuple[int, int, int, int, int, str | None]: ...
def clear_cache() -> None: ...
def set_option(option: int, value: int, /) -> None: ...
