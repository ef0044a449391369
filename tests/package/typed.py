"""A user's program, which must both run and pass mypy.

In `mistakes`, which never runs, mypy must find each error that a comment ignores: in strict mode
it reports a comment that ignores nothing.
"""

import array
import datetime
import operator
from collections import deque
from typing import Any, assert_type

import numpy as np

import swath as sw
import swath.compute as cc


@sw.struct
class Pixel(sw.Struct):
    r: np.int32
    g: np.int32
    b: np.int32


def greener(x: Pixel, y: Pixel) -> Pixel:
    return x if x.g > y.g else y


pixels = np.array([(21, 73, 65), (64, 254, 241)], Pixel.dtype)
assert Pixel(*sw.reduce(pixels, greener, Pixel(0, 0, 0))).g == 254


class DeviceArray:
    __cuda_array_interface__: dict[str, Any]


class Tensor:
    def __dlpack__(self, *, stream: int | None = None) -> object: ...


class TorchDType:
    is_floating_point: bool


class TorchDevice:
    type: str


class TorchStream:
    cuda_stream: int


class CuPyStream:
    ptr: int


def correct_calls(x: np.ndarray[Any, np.dtype[np.int32]]) -> None:
    for items in x, [1, 2], range(3), b"ab", array.array("i"), deque([1]), sw.arange(3)[1:]:
        sw.reduce(items, sw.add)
    sw.transform(operator.add, DeviceArray(), Tensor(), 1, 2.5, np.float32(1), datetime.date.min)
    sw.scan(sw.asarray(x), np.maximum, (0, 0.0), axis=np.int64(0), out=sw.zip(x, b=sw.discard()))
    sw.reduce(x, sw.sequential(sw.c_op("", x, 2, types={"P": Pixel}, updates=[x])), dtype="i8")
    sw.sort(x, key=["a", "b"], descending=[True, False], stream=TorchStream(), device="cuda")
    sw.sort(x, key=lambda n: -n, stream=CuPyStream(), device=TorchDevice())
    sw.sort_by_key(x, x, order="a", out=tuple(np.empty_like(x) for _ in range(2)), stream=0)
    sw.segmented_reduce(x, (x, x), max)
    sw.histogram(x, np.int64(4), (0, 1.5))
    sw.arange(np.int32(0), np.float32(1), 0.25)
    layout = {"names": ["a"], "formats": ["i4"], "itemsize": 8}
    sw.empty(x.shape, layout).view([("a", "i8")]).astype(Pixel).reshape((1, -1)).reshape(1, -1)
    sw.zeros(np.int64(3), TorchDType()).astype(sw.bfloat16).astype((np.float32, 3))
    sw.empty([2, 3], cc.types.int32)
    cc.ZipIterator(x, cc.TransformIterator(cc.CountingIterator(0) + 1, cc.OpKind.NEGATE, np.int8))

    assert_type(sw.asarray(x)[1:] == 2, sw.Array)
    assert_type(sw.concatenate([x, x], None).shape, tuple[int, ...])
    assert_type(sw.map(abs, x).size, int)


def mistakes(x: np.ndarray[Any, Any]) -> None:
    sw.reduce(sw.add, x)  # type: ignore[arg-type]
    sw.reduce(x, "sum")  # type: ignore[arg-type]
    sw.sort({1, 2})  # type: ignore[arg-type]
    sw.sort(x, key=0)  # type: ignore[arg-type]
    sw.sort(x, device=0)  # type: ignore[arg-type]
    sw.sort(x, stream="cuda")  # type: ignore[arg-type]
    sw.empty(3, 4)  # type: ignore[arg-type]
    sw.top_k(x, 2.5)  # type: ignore[arg-type]
    _, _, _ = sw.top_k(x, 2)  # type: ignore[misc]
    cc.TransformIterator(abs, x)  # type: ignore[arg-type]
