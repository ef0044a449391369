"""Configuration, the kernel cache, and waiting."""

import atexit
import glob
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from . import _core
from ._interop.devices import parse_options

_OPTIONS = ("threads", "cache_bytes", "pool_bytes", "small_tiles", "portable")

atexit.register(_core.report_last_fault)


class CacheInfo(NamedTuple):
    compiles: int  # In this process.
    disk_hits: int  # In this process.
    loaded: int  # Programs in memory.
    disk_entries: int
    disk_bytes: int
    directory: str | None


def cache_info() -> CacheInfo:
    return CacheInfo(*_core.cache_info())


def clear_cache() -> None:
    """Drops all compiled kernels, in memory and on disk, except those in CUDA graphs."""
    _core.clear_cache()


def show_config() -> None:
    """Prints the back ends, versions and cache; and if no GPU was found, why."""
    print(_core.config(), end="")


def gpu_count() -> int:
    return _core.gpu_count()


def set_option(name: str, value: int) -> None:
    """Sets an option for this process; see docs/configuration.md."""
    if name not in _OPTIONS:
        raise ValueError(f"expected one of the options {', '.join(_OPTIONS)}, got {name!r}")
    _core.set_option(getattr(_core, f"OPTION_{name.upper()}"), value)


def synchronize(stream: Any = None, *, device: Any = None) -> None:
    """Waits for one stream, or for all GPU work, and raises what any thread's kernels found."""
    handle, ordinal = parse_options(stream, device)
    if ordinal >= 0 and stream is None:
        _core.synchronize(ordinal, 0, False)
    _core.synchronize(max(ordinal, 0), handle, stream is None)


def locate_library(name: str, index: int = 0) -> bytes | None:
    """For the core, when the loader has no CUDA library that suits: each of pip's in turn, newest
    first, and then conda's or a toolkit's. cuda-pathfinder alone would offer only one."""
    pattern = f"nvidia/*/lib/lib{name}.so.[0-9][0-9]"
    wheels = [os.path.join(p, found) for p in sys.path for found in glob.glob(pattern, root_dir=p)]
    if index < len(wheels):
        return os.fsencode(sorted(wheels, key=os.path.basename, reverse=True)[index])
    if index > len(wheels):
        return None
    try:
        from cuda import pathfinder  # type: ignore[import-not-found, import-untyped, unused-ignore]  # noqa: PLC0415
    except ImportError:
        return None
    try:
        path = pathfinder.load_nvidia_dynamic_lib(name).abs_path
    except pathfinder.DynamicLibNotFoundError:
        return None
    return os.fsencode(path) if path else None


def include_dir() -> str:
    """The folder for a compiler's `-I` that has `swath/block/`."""
    package = Path(__file__).resolve().parent
    installed = package / "include"
    return str(installed if installed.is_dir() else package.parents[1] / "include")
