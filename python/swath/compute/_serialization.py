"""Objects as blobs, which run with no compiler. See docs/ahead-of-time.md."""

from collections.abc import Iterable

from swath._core import Blob, gpu_architecture, gpu_count
from swath._errors import DeviceError

from ._objects import Algorithm, from_blob


def serialize(algorithm: Algorithm) -> bytes:
    """Builds the GPU kernels of a factory's object into a blob; see :doc:`/docs/ahead-of-time`.

    Parameters
    ----------
    algorithm : callable
        The result of a ``make_*`` function.

    Returns
    -------
    bytes
        Its kernels for inputs of every length, which then run with no compiler.

    Examples
    --------
    >>> items = cc.ProxyArray(np.int32)
    >>> given = dict(d_in=items, d_out=items, op=cc.OpKind.NEGATE)
    >>> negate = cc.make_unary_transform(**given, compute_capability=90)
    >>> type(cc.serialize(negate))
    <class 'bytes'>
    """
    if not isinstance(algorithm, Algorithm):
        raise TypeError(
            f"expected an object from a make_* function, got {type(algorithm).__name__}"
        )
    return algorithm.serialize()


def deserialize(blob: bytes | bytearray | memoryview) -> Algorithm:
    """Makes a factory's object again from its blob; see :doc:`/docs/ahead-of-time`.

    Parameters
    ----------
    blob : bytes
        From `serialize`, in this version of swath. It is code, so load only one that you trust.

    Returns
    -------
    callable
        It takes the same arguments as the object that was serialized.

    Raises
    ------
    ValueError
        If the blob is damaged, or from another version of swath.
    swath.DeviceError
        If there are GPUs, and the blob was built for none of them.

    Examples
    --------
    >>> items = cc.ProxyArray(np.int32)
    >>> given = dict(d_in=items, d_out=items, op=cc.OpKind.NEGATE)
    >>> negate = cc.make_unary_transform(**given, compute_capability=90)
    >>> cc.deserialize(cc.serialize(negate))
    <swath.compute object for unary_transform>
    """
    if not isinstance(blob, bytes | bytearray | memoryview):
        raise TypeError(f"expected the bytes from serialize(), got {type(blob).__name__}")
    loaded = Blob(bytes(blob))
    algorithm = from_blob(loaded)
    present = sorted({gpu_architecture(device) for device in range(gpu_count())})
    if present and not set(present) & set(loaded.architectures):
        raise DeviceError(
            f"the blob was built for {_listed(loaded.architectures)}, but the GPUs here are "
            f"{_listed(present)}. Add their compute capability to the factory's."
        )
    return algorithm


def _listed(architectures: Iterable[int]) -> str:
    return ", ".join(f"sm_{number}" for number in architectures)
