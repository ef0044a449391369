"""Lists of Python's integers stay integers, though NumPy would round some of them to floats."""

import numpy as np
import pytest

import swath as sw

LARGE = [5, 2**63 + 1, 2**63 + 2]


def test_as_inputs():
    assert sw.unique(LARGE).tolist() == LARGE
    assert np.asarray(sw.asarray([LARGE, LARGE])).tolist() == [LARGE, LARGE]
    assert sw.sort([np.uint64(2**62 + 1), -1]).tolist() == [-1, 2**62 + 1]
    assert sw.sort([2**63, 0.5]).tolist() == [0.5, 2.0**63]


def test_as_captures(backend):
    keys = [0x9E3779B97F4A7C15, 0x1234567890ABCDEF]
    result = backend.get(sw.transform(lambda i: keys[i] % 1000, backend.put(np.arange(2))))
    assert (result.dtype.kind, result.tolist()) == ("u", [485, 695])


def test_that_no_type_holds():
    with pytest.raises((TypeError, ValueError), match="holds both -1 and"):
        sw.unique([-1, *LARGE])
