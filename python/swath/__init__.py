"""Parallel primitives over any record type with any operator, on NVIDIA GPUs and CPUs."""

from ._algorithms import argmax, argmin, reduce, scan, transform
from ._array import Array, asarray, empty, zeros
from ._atomics import atomic_add
from ._compaction import (count, partition, reduce_by_key, run_ids, run_lengths, scan_by_key, select, unique_by_key)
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
from ._sequences import (arange, discard, map, map_output, repeat, reverse, shuffled, streaming, take, zip)
from ._struct import struct

__all__ = [
    "Array",
    "BoundsError",
    "CacheInfo",
    "CompileError",
    "DeviceError",
    "__version__",
    "add",
    "argmax",
    "argmin",
    "asarray",
    "bfloat16",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "c_op",
    "cache_info",
    "clear_cache",
    "empty",
    "gpu_count",
    "logical_and",
    "logical_or",
    "maximum",
    "minimum",
    "multiply",
    "reduce",
    "scan",
    "set_option",
    "show_config",
    "struct",
    "synchronize",
    "transform",
    "zeros",
    "atomic_add",
    "count",
    "partition",
    "reduce_by_key",
    "run_ids",
    "run_lengths",
    "scan_by_key",
    "select",
    "unique_by_key",
    "arange",
    "discard",
    "map",
    "map_output",
    "repeat",
    "reverse",
    "shuffled",
    "streaming",
    "take",
    "zip",
]
