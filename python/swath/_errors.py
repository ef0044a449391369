"""The exceptions that swath adds to Python's own."""


class CompileError(RuntimeError):
    """An operator cannot be translated or compiled, or there is no compiler."""


class DeviceError(RuntimeError):
    """There is no such GPU, or its driver reported a failure."""


class BoundsError(IndexError, ValueError):
    """An index that only the running kernel could check was out of range."""


# In the order of sw_status, after SW_OK.
_BY_STATUS = (
    TypeError,
    ValueError,
    ValueError,
    BoundsError,
    MemoryError,
    CompileError,
    DeviceError,
)


def error_for(status: int, message: str) -> Exception:
    return _BY_STATUS[status - 1](message)
