"""How repeatable a reduce must be."""

from enum import IntEnum

__all__ = ["Determinism"]


class Determinism(IntEnum):
    """How repeatable a reduce must be.

    swath's always repeat from run to run. ``GPU_TO_GPU`` raises `NotImplementedError`.

    Examples
    --------
    >>> out = np.empty(1, np.int64)
    >>> given = dict(d_in=np.array([3, 1, 4]), d_out=out, op=cc.OpKind.PLUS, num_items=3)
    >>> cc.reduce_into(**given, determinism=cc.Determinism.RUN_TO_RUN)
    >>> out
    array([8])
    """

    NOT_GUARANTEED = 0
    RUN_TO_RUN = 1
    GPU_TO_GPU = 2
