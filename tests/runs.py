"""References for the keyed algorithms. `heads` is true where a run starts."""

import numpy as np


def heads_of(keys, equal=np.equal):
    """`equal` takes whole arrays of previous and current keys."""
    heads = np.ones(len(keys), bool)
    heads[1:] = ~equal(keys[:-1], keys[1:])
    return heads


def lengths_of(heads):
    return np.diff(np.flatnonzero(heads), append=len(heads))


def lasts_of(heads):
    return np.roll(heads, -1)


def scan_runs(values, heads, op):
    """The inclusive scan of each run, by doubling. `op` takes whole arrays."""
    values = values.copy()
    positions = np.arange(len(values))
    depths = positions - np.maximum.accumulate(positions * heads)
    distance = 1
    while len(later := np.flatnonzero(depths >= distance)):
        values[later] = op(values[later - distance], values[later])
        distance *= 2
    return values
