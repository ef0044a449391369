"""The functions that mean something only inside an operator."""

from typing import Any


def atomic_add(array: Any, index: Any, value: Any) -> Any:
    """In an operator, adds `value` to `array[index]` in one step, and returns the old item.

    `array` is a captured array of 32- or 64-bit integers or floats, on the call's device.
    """
    raise RuntimeError(
        "sw.atomic_add works only inside an operator that swath runs. Elsewhere, use np.add.at."
    )
