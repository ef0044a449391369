"""Mean and variance in one reduction, by merging the moments of parts (Chan, Golub and LeVeque).

Unlike a sum of squares, this stays accurate when the mean is far larger than the spread.
"""

import numpy as np

import swath as sw


@sw.struct
class Moments:
    count: int
    mean: float
    squared_deviations: float


def merge(a, b):
    count = a.count + b.count
    gap = b.mean - a.mean
    between = gap * gap * a.count * b.count / count
    return Moments(
        count, a.mean + gap * b.count / count, a.squared_deviations + b.squared_deviations + between
    )


readings = 1e9 + np.tile([4.0, 7.0, 13.0, 16.0], 250_000)

total = sw.reduce(sw.transform(lambda x: Moments(1, x, 0), readings), merge)
print(f"mean: {total['mean']:.3f}")
print(f"variance: {total['squared_deviations'] / total['count']:.3f}")
