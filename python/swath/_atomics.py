"""The functions that mean something only inside an operator."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._types.hints import ArrayLike, Integer


def atomic_add(
    array: ArrayLike,
    index: Integer | tuple[Integer, ...],
    value: complex | np.number[Any] | np.bool_,
) -> Any:
    """Within an operator, adds to an item of a captured array in one indivisible step.

    Items are visited in no fixed order; see :doc:`/docs/python-operators`.

    Parameters
    ----------
    array : array
        A captured array of 32- or 64-bit integers or floats, on the call's device.
    index : int or tuple of int
        One for each dimension. It is checked, and may be negative.
    value : scalar
        What to add. It converts to the array's type.

    Returns
    -------
    scalar
        The item as it was.

    Raises
    ------
    RuntimeError
        If Python calls it, and not a kernel.

    Examples
    --------
    >>> tally = np.zeros(2, np.int64)
    >>> _ = sw.transform(lambda n: sw.atomic_add(tally, n % 2, 1), [3, 1, 4])
    >>> tally
    array([1, 2])
    """
    raise RuntimeError(
        "sw.atomic_add works only inside an operator that swath runs. Elsewhere, use np.add.at."
    )
