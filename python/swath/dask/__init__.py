"""swath's algorithms over Dask arrays, for data that outgrows one GPU or one machine.

Each function builds a graph and returns Dask arrays; see :doc:`/docs/dask`. All but `transform`
take their input flat, in C order, and keep that order, so an operator need not be commutative.

The examples assume ``import dask.array as da``, ``import numpy as np``, ``import swath as sw`` and
``import swath.dask as swd``.
"""

from ._folds import reduce, scan
from ._maps import select, transform
from ._sorting import group_by, sort
from ._summaries import histogram, top_k

__all__ = ["group_by", "histogram", "reduce", "scan", "select", "sort", "top_k", "transform"]
