"""An exponential moving average as a parallel scan.

The step `average = 0.75 * average + 0.25 * price` is not associative, so no parallel scan can use
it. But each step is an affine map of the average, and composing maps is associative.
"""

import numpy as np

import swath as sw

WEIGHT = 0.25


@sw.struct
class Affine:
    """The map from h to scale * h + shift."""

    scale: float
    shift: float


def step(price):
    return Affine(1 - WEIGHT, WEIGHT * price)


def then(first, second):
    return Affine(first.scale * second.scale, first.shift * second.scale + second.shift)


prices = np.array([16.0, 20.0, 13.0, 24.0, 10.0, 32.0])

# A map that ignores its argument starts the average at the first price.
maps = sw.scan(sw.transform(step, prices), then, Affine(0, prices[0]))
print("moving average:", maps["shift"].tolist())
