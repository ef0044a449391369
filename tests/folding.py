"""Every algorithm that folds, over the same lines, beside the loop that each must equal."""

from itertools import accumulate, pairwise

import numpy as np

import swath as sw


def loop(op, line, init):
    with np.errstate(all="ignore"):
        states = list(accumulate(line, op, initial=init))
    return states if init is None else states[1:]


def _flat(fold):
    return lambda put, x, op, init: [fold(put(line), op, init) for line in x]


def _by_offsets(fold):
    return lambda put, x, op, init: fold(put(x.ravel()), put(_offsets(x)), op, init)


def _by_ranges(put, x, op, init):
    starts, ends = zip(*pairwise(_offsets(x)), strict=True)
    return sw.segmented_reduce(put(x.ravel()), (put(starts), put(ends)), op, init)


def _by_key(fold):
    def call(put, x, op, init):
        result = fold(put(np.arange(x.size) // x.shape[1]), put(x.ravel()), op, init)
        return result[1] if fold is not sw.scan_by_key else result

    return call


def _offsets(x):
    return np.arange(len(x) + 1) * x.shape[1]


# Each takes the function that puts an array on a device, a matrix of lines, an operator and init.
FOLDS = {
    "reduce": _flat(sw.reduce),
    "scan": _flat(sw.scan),
    "reduce_rows": lambda put, x, op, init: sw.reduce(put(x), op, init, axis=1),
    "scan_rows": lambda put, x, op, init: sw.scan(put(x), op, init, axis=1),
    "reduce_columns": lambda put, x, op, init: sw.reduce(put(x.T.copy()), op, init, axis=0),
    "scan_columns": lambda put, x, op, init: sw.scan(put(x.T.copy()), op, init, axis=0),
    "segmented_reduce": _by_offsets(sw.segmented_reduce),
    "reduce_ranges": _by_ranges,
    "segmented_scan": _by_offsets(sw.segmented_scan),
    "reduce_by_key": _by_key(sw.reduce_by_key),
    "scan_by_key": _by_key(sw.scan_by_key),
    "group_by": _by_key(sw.group_by),
}
# One for each family of kernels, and for each way in which one is used.
KERNELS = [name for name in FOLDS if name not in ("reduce_rows", "scan_rows", "group_by")]


def run(backend, name, lines, op, init=None):
    """The results, with a row for each line."""
    result = FOLDS[name](backend.put, lines, op, init)
    if backend.is_gpu:
        sw.synchronize()
    if isinstance(result, list):
        result = np.stack([backend.get(each) for each in result])
    else:
        result = backend.get(result)
    return (result.T if name == "scan_columns" else result).reshape(len(lines), -1)


def looped(name, lines, op, init, dtype):
    """What `run` must give."""
    rows = np.array([loop(op, line, init) for line in lines], dtype)
    return rows if "scan" in name else rows[:, -1:]
