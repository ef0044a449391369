"""The exceptions that swath adds to Python's own."""

from . import _core


class CompileError(RuntimeError):
    """An operator cannot be translated or compiled, or there is no compiler."""


class DeviceError(RuntimeError):
    """There is no such GPU, or its driver reported a failure."""


class BoundsError(IndexError, ValueError):
    """An index that only the running kernel could check was out of range."""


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
