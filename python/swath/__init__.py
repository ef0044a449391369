"""Parallel primitives over any record type with any operator, on NVIDIA GPUs and CPUs.

The examples assume ``import numpy as np`` and ``import swath as sw``.
"""

from . import _hooks as _hooks
from ._algorithms.basic import argmax, argmin, reduce, scan, transform
from ._algorithms.compaction import (
    count,
    partition,
    reduce_by_key,
    run_ids,
    run_lengths,
    scan_by_key,
    select,
    unique_by_key,
)
from ._algorithms.grouping import group_by, unique
from ._algorithms.histograms import histogram
from ._algorithms.order_statistics import quantile, segmented_top_k, top_k
from ._algorithms.search import searchsorted
from ._algorithms.segmented import (
    segment_ids,
    segmented_argmax,
    segmented_argmin,
    segmented_reduce,
    segmented_scan,
    segmented_select,
)
from ._algorithms.sorting import (
    argsort,
    merge,
    segmented_argsort,
    segmented_sort,
    sort,
    sort_by_key,
)
from ._array.array import Array, asarray, concatenate, empty, zeros
from ._atomics import atomic_add
from ._config import (
    CacheInfo,
    cache_info,
    clear_cache,
    gpu_count,
    include_dir,
    set_option,
    show_config,
    synchronize,
)
from ._core import VERSION as __version__
from ._errors import BoundsError, CompileError, DeviceError
from ._operators.kinds import (
    add,
    associative,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    c_op,
    logical_and,
    logical_or,
    maximum,
    minimum,
    multiply,
    sequential,
)
from ._sequences.constructors import (
    arange,
    discard,
    map,
    map_output,
    repeat,
    reverse,
    rows,
    shuffled,
    streaming,
    take,
    zip,
)
from ._sequences.generators import generate
from ._struct import Struct, struct
from ._types.dtypes import BFLOAT16 as bfloat16
from ._types.layouts import c_declaration, make_aligned_dtype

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
    "associative",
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
    "quantile",
    "reduce",
    "reduce_by_key",
    "repeat",
    "reverse",
    "rows",
    "run_ids",
    "run_lengths",
    "scan",
    "scan_by_key",
    "searchsorted",
    "segment_ids",
    "segmented_argmax",
    "segmented_argmin",
    "segmented_argsort",
    "segmented_reduce",
    "segmented_scan",
    "segmented_select",
    "segmented_sort",
    "segmented_top_k",
    "select",
    "sequential",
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
