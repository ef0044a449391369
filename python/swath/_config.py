"""Configuration, the kernel cache, and waiting."""

from __future__ import annotations

import atexit
import glob
import os
import sys
from pathlib import Path
from typing import NamedTuple

from . import _core
from ._interop.devices import parse_options
from ._types.hints import DeviceLike, StreamLike

_OPTIONS = ("threads", "cache_bytes", "pool_bytes", "small_tiles", "portable", "self_check")

atexit.register(_core.report_last_fault)


class CacheInfo(NamedTuple):
    """The state of the caches of compiled kernels, from `cache_info`.

    Parameters
    ----------
    compiles : int
        Programs that this process has compiled.
    disk_hits : int
        Programs that this process has read from the disk cache.
    loaded : int
        Programs in memory.
    disk_entries, disk_bytes : int
        The size of the disk cache.
    directory : str or None
        The disk cache's folder.

    Examples
    --------
    >>> _ = sw.reduce([3, 1, 4], sw.add)
    >>> sw.cache_info().loaded > 0
    True
    """

    compiles: int  # In this process.
    disk_hits: int  # In this process.
    loaded: int  # Programs in memory.
    disk_entries: int
    disk_bytes: int
    directory: str | None


def cache_info() -> CacheInfo:
    """Reports on the caches of compiled kernels; see :doc:`/docs/configuration`.

    Returns
    -------
    CacheInfo

    Examples
    --------
    A new length needs no new kernel:

    >>> _ = sw.reduce(np.arange(10), sw.add)
    >>> before = sw.cache_info().compiles
    >>> _ = sw.reduce(np.arange(1000), sw.add)
    >>> sw.cache_info().compiles - before
    0
    """
    return CacheInfo(*_core.cache_info())


def clear_cache() -> None:
    """Drops all compiled kernels, in memory and on disk, except those in CUDA graphs.

    Examples
    --------
    >>> _ = sw.reduce([3, 1, 4], sw.add)
    >>> sw.clear_cache()
    >>> sw.cache_info().disk_entries
    0
    """
    _core.clear_cache()


def show_config() -> None:
    """Prints the back ends, their versions and the cache; and if no GPU was found, why.

    Examples
    --------
    >>> sw.show_config()
    swath ...
    """
    print(_core.config(), end="")


def gpu_count() -> int:
    """Counts the GPUs that swath can use.

    Returns
    -------
    int
        0 if there is no GPU or no driver. `show_config` then says why.

    Examples
    --------
    >>> device = "cuda" if sw.gpu_count() else "cpu"
    >>> sw.empty(3, np.int64).device.startswith(device)
    True
    """
    return _core.gpu_count()


def set_option(name: str, value: int) -> None:
    """Sets an option for this process; see :doc:`/docs/configuration`.

    Parameters
    ----------
    name : {"threads", "cache_bytes", "pool_bytes", "small_tiles", "portable", "self_check"}
        The option.
    value : int
        Its new value.

    Raises
    ------
    ValueError
        If there is no such option, or if the value is out of its range.

    Examples
    --------
    >>> sw.set_option("threads", 2)
    >>> sw.set_option("threads", 0)  # One for each CPU again.
    """
    if name not in _OPTIONS:
        raise ValueError(f"expected one of the options {', '.join(_OPTIONS)}, got {name!r}")
    _core.set_option(getattr(_core, f"OPTION_{name.upper()}"), value)


def synchronize(stream: StreamLike | None = None, *, device: DeviceLike | None = None) -> None:
    """Waits for GPU work, and raises any error that a kernel found.

    Parameters
    ----------
    stream : stream, optional
        Waits for this stream alone; by default, for every GPU that swath has used.
    device : str, optional
        The stream's GPU, if it is not the first. With no `stream`, a GPU to wait for as well.

    Raises
    ------
    BoundsError, ValueError
        If a call that did not wait met a bad index, or an operator that is not associative.

    Examples
    --------
    >>> total = sw.empty(1, np.int64)
    >>> _ = sw.reduce(sw.asarray([3, 1, 4], device=total.device), sw.add, out=total)
    >>> sw.synchronize()
    """
    handle, ordinal = parse_options(stream, device)
    if ordinal >= 0 and stream is None:
        _core.synchronize(ordinal, 0, False)
    _core.synchronize(max(ordinal, 0), handle, stream is None)


def locate_library(name: str, index: int = 0) -> bytes | None:
    """Gives the core candidate number `index` for a CUDA library that the loader did not find.

    pip's come first, newest first, and then conda's or a toolkit's. cuda-pathfinder alone would
    offer only one.
    """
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
    """Finds the headers of the block library, for your own CUDA kernels; see :doc:`/docs/block`.

    Returns
    -------
    str
        The folder for a compiler's ``-I``.

    Examples
    --------
    >>> import os
    >>> os.path.isfile(os.path.join(sw.include_dir(), "swath/block.cuh"))
    True
    """
    package = Path(__file__).resolve().parent
    installed = package / "include"
    return str(installed if installed.is_dir() else package.parents[1] / "include")
