"""The exceptions that swath adds to Python's own."""

from . import _core


class CompileError(RuntimeError):
    """An operator cannot be translated or compiled, or there is no compiler.

    Examples
    --------
    >>> sw.transform(lambda n: open(n), [1])
    Traceback (most recent call last):
    swath._errors.CompileError: ...
    """


class DeviceError(RuntimeError):
    """There is no such GPU, or its driver reported a failure.

    Examples
    --------
    >>> sw.empty(1, np.int64, device="cuda:999")
    Traceback (most recent call last):
    swath._errors.DeviceError: ...
    """


class BoundsError(IndexError, ValueError):
    """An index or a segment, which only the running kernel could check, was out of range.

    On a GPU, a call with ``out=`` does not wait, so a later call or `synchronize` raises this.

    Examples
    --------
    >>> np.asarray(sw.take([10, 20, 30], [3]))
    Traceback (most recent call last):
    swath._errors.BoundsError: ...
    """


_BY_STATUS = {
    _core.ERROR_TYPE: TypeError,
    _core.ERROR_VALUE: ValueError,
    _core.ERROR_OVERLAP: ValueError,
    _core.ERROR_BOUNDS: BoundsError,
    _core.ERROR_MEMORY: MemoryError,
    _core.ERROR_COMPILE: CompileError,
    _core.ERROR_DEVICE: DeviceError,
}


def error_for(status: int, message: str) -> Exception:
    return _BY_STATUS[status](message)
