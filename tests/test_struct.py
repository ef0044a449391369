"""Record classes, and sw.Array."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import swath as sw
from samples import Pixel, assert_same


def test_a_class_may_name_its_base_for_type_checkers():
    program = runpy.run_path(Path(__file__).parent / "package/typed.py")
    assert program["Pixel"].dtype == Pixel.dtype

    class Bare(sw.Struct):
        a: int

    with pytest.raises(TypeError, match="needs the decorator"):
        Bare(1)


def test_annotations_of_every_kind():
    @sw.struct
    class Mixed:
        flag: bool
        a: np.dtype("int16")
        b: int
        c: float
        pixel: Pixel
        later: "Pixel"
        code: "u1"  # noqa: F821
        v: (np.float32, (2, 3))

    kinds = ["?", "i2", "i8", "f8", Pixel.dtype, Pixel.dtype, "u1", ("f4", (2, 3))]
    assert Mixed.dtype == np.dtype(list(zip(Mixed.dtype.names, kinds, strict=True)), align=True)
    value = Mixed(True, 1, 2, 3, Pixel(4, 5, 6), {"b": 9, "g": 8, "r": 7}, code=1, v=2)
    assert (value.pixel.g, value.later, value.v.sum()) == (5, (7, 8, 9), 12)


def test_a_dict_is_aligned_and_a_dtype_is_kept():
    assert sw.struct({"a": np.uint8, "b": {"c": np.float64}}).dtype.itemsize == 16
    assert sw.struct(np.dtype("u1,f8")).dtype.itemsize == 9


def test_instances():
    pixel = Pixel(1, b=3, g=2)
    assert repr(pixel) == "Pixel(r=1, g=2, b=3)"
    assert (tuple(pixel), pixel["g"], pixel[-1]) == ((1, 2, 3), 2, 3)
    assert pixel == pickle.loads(pickle.dumps(pixel)) == np.asarray(pixel)[()] != Pixel(1, 2, 4)
    assert len({pixel, Pixel(1, 2, 3)}) == 1
    assert sw.reduce([pixel, pixel], sw.add).item() == (2, 4, 6)
    with pytest.raises(AttributeError, match="immutable"):
        pixel.r = 5


def test_bad_structs_and_values():
    with pytest.raises(TypeError, match="field 'name'"):
        sw.struct({"name": str})
    with pytest.raises(TypeError, match="each of r, g, b once"):
        Pixel(1, 2, r=3)
    with pytest.raises(ValueError, match="out of bounds for int32"):
        Pixel(2**40, 0, 0)


def test_arrays_go_to_a_device_and_back(backend):
    host = np.arange(24, dtype=np.int32).reshape(2, 4, 3)
    array = sw.asarray(host, device=backend.device)
    pixels = array.view(Pixel).reshape(-1)
    assert (pixels.shape, pixels.strides, pixels.dtype, len(pixels)) == (
        (8,),
        (12,),
        Pixel.dtype,
        8,
    )
    assert sw.asarray(array) is array
    assert_same(np.asarray(sw.asarray(pixels, device="cpu")), host.view(Pixel.dtype).ravel())
    assert_same(sw.asarray(backend.put(host.T)).reshape(-1).get(), host.T.ravel())
    assert isinstance(sw.scan(array, sw.add), sw.Array)
    assert repr(sw.zeros(2, "f4", device=backend.device)).startswith("sw.Array([0., 0.], dtype=")


def test_on_the_cpu_asarray_is_a_view():
    host = np.zeros(3)
    sw.scan(np.ones(3), sw.add, out=sw.asarray(host))
    assert host.tolist() == [1, 2, 3]


def test_a_gpu_array_never_moves_silently(gpu):
    with pytest.raises(TypeError, match=r"\.get\(\)"):
        np.asarray(gpu.put([1]))
