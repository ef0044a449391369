"""Options that are true or false."""

from typing import Any

import numpy as np


def as_flag(argument: str, value: Any) -> bool:
    """Checks a boolean argument strictly, since bool() would take any list or text for true."""
    if value is False or value is True:
        return value
    if value is None or (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
        return bool(value)
    raise TypeError(f"argument '{argument}': expected True or False, got {value!r}")
