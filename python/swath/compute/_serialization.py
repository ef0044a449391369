"""Objects as blobs, which run with no compiler. See docs/ahead-of-time.md."""

from collections.abc import Iterable
from typing import Any

from swath._core import Blob, gpu_architecture, gpu_count
from swath._errors import DeviceError

from ._objects import Algorithm, from_blob


def serialize(algorithm: Any) -> bytes:
    """The GPU kernels of a factory's object, for inputs of every length."""
    if not isinstance(algorithm, Algorithm):
        raise TypeError(
            f"expected an object from a make_* function, got {type(algorithm).__name__}"
        )
    return algorithm.serialize()


def deserialize(blob: bytes) -> Algorithm:
    """The object that `serialize` was given, which must have been by this version of swath."""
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
