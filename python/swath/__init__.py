"""Parallel primitives over any record type with any operator, on NVIDIA GPUs and CPUs."""

from ._algorithms import argmax, argmin, reduce, scan, transform
from ._array import Array, asarray, concatenate, empty, zeros
from ._atomics import atomic_add
from ._compaction import (
    count,
    partition,
    reduce_by_key,
    run_ids,
    run_lengths,
    scan_by_key,
    select,
    unique_by_key,
)
from ._config import (
    CacheInfo,
    cache_info,
    clear_cache,
    gpu_count,
    set_option,
    show_config,
    synchronize,
)
from ._core import VERSION as __version__
from ._dtypes import BFLOAT16 as bfloat16
from ._errors import BoundsError, CompileError, DeviceError
from ._generate import generate
from ._grouping import group_by, unique
from ._histogram import histogram
from ._layouts import c_declaration, include_dir, make_aligned_dtype
from ._operators import (
    add,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    c_op,
    logical_and,
    logical_or,
    maximum,
    minimum,
    multiply,
)
from ._search import searchsorted
from ._segmented import (
    segment_ids,
    segmented_argmax,
    segmented_argmin,
    segmented_reduce,
    segmented_scan,
    segmented_select,
)
from ._sequences import (
    arange,
    discard,
    map,
    map_output,
    repeat,
    reverse,
    shuffled,
    streaming,
    take,
    zip,
)
from ._sorting import argsort, merge, segmented_sort, sort, sort_by_key, top_k
from ._struct import Struct, struct

__all__ = [
    "Array",
    "BoundsError",
    "CacheInfo",
    "CompileError",
    "DeviceError",
    "Struct",
    "__version__",
    "add",
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "asarray",
    "atomic_add",
    "bfloat16",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "c_declaration",
    "c_op",
    "cache_info",
    "clear_cache",
    "concatenate",
    "count",
    "discard",
    "empty",
    "generate",
    "gpu_count",
    "group_by",
    "histogram",
    "include_dir",
    "logical_and",
    "logical_or",
    "make_aligned_dtype",
    "map",
    "map_output",
    "maximum",
    "merge",
    "minimum",
    "multiply",
    "partition",
    "reduce",
    "reduce_by_key",
    "repeat",
    "reverse",
    "run_ids",
    "run_lengths",
    "scan",
    "scan_by_key",
    "searchsorted",
    "segment_ids",
    "segmented_argmax",
    "segmented_argmin",
    "segmented_reduce",
    "segmented_scan",
    "segmented_select",
    "segmented_sort",
    "select",
    "set_option",
    "show_config",
    "shuffled",
    "sort",
    "sort_by_key",
    "streaming",
    "struct",
    "synchronize",
    "take",
    "top_k",
    "transform",
    "unique",
    "unique_by_key",
    "zeros",
    "zip",
]
