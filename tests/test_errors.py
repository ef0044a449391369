"""Bad input gets a clear error, writes nothing, and does not spoil the next call."""

import numpy as np
import pytest

import swath as sw
from processes import run_python
from samples import Pixel

BAD_CALLS = {
    "short": (lambda x, out: sw.scan(x, sw.add, out=out), ValueError, "expected 5 items, got 3"),
    "long": (lambda x, out: sw.reduce(x, sw.add, out=out), ValueError, "expected 1 item, got 3"),
    "shape": (lambda x, out: sw.transform(abs, x, out=out), ValueError, r"\(3\).*\(5\)"),
    "broadcast": (lambda x, out: sw.transform(sw.add, x, out, out=out), ValueError, "broadcast"),
    "init": (lambda x, out: sw.scan(out, sw.add, x, out=out), ValueError, "'init'.*1 item"),
    "record": (lambda x, out: sw.scan(out, sw.add, Pixel(1, 2, 3), out=out), TypeError, "'init'"),
    "op": (lambda x, out: sw.scan(out, "add", out=out), TypeError, "operator, got str"),
    "arity": (lambda x, out: sw.transform(sw.add, out, out=out), TypeError, "2 operands"),
    "bits": (lambda x, out: sw.scan(out, sw.bitwise_or, 0.5, out=out), TypeError, "bitwise"),
    "field": (lambda x, out: sw.argmax(x, key="g"), ValueError, "names fields"),
    "device": (lambda x, out: sw.scan(out, sw.add, device="tpu"), ValueError, "'device'"),
    "stream": (lambda x, out: sw.scan(out, sw.add, stream="s"), TypeError, "'stream'"),
    "list": (lambda x, out: sw.scan(out, sw.add, out=[0, 0, 0]), TypeError, "'out'.*list"),
    "none": (lambda x, out: sw.scan(None, sw.add, out=out), TypeError, "'x'.*NoneType"),
}


@pytest.mark.parametrize("case", BAD_CALLS)
def test_a_bad_call(backend, case):
    call, error, message = BAD_CALLS[case]
    x, out = backend.put(np.arange(5)), backend.put(np.full(3, 99))
    with pytest.raises(error, match=message):
        call(x, out)
    assert backend.get(out).tolist() == [99] * 3
    assert backend.get(sw.reduce(x, sw.add)) == 10


def test_an_empty_argmin(backend):
    with pytest.raises(ValueError, match="argmin: argument 'x' is empty"):
        sw.argmin(backend.put(np.zeros(0)))


def test_a_read_only_output():
    out = np.zeros(3)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="'out' is read-only"):
        sw.scan(np.ones(3), sw.add, out=out)


def test_a_mask_is_not_ignored():
    with pytest.raises(TypeError, match="masked"):
        sw.reduce(np.ma.array([1, 2], mask=[0, 1]), sw.add)


def test_host_and_device_do_not_mix(gpu):
    host, device = np.ones(3), gpu.put(np.ones(3))
    with pytest.raises(ValueError, match="'out' is on cpu, but the call runs on cuda:0"):
        sw.scan(device, sw.add, out=host)
    with pytest.raises(ValueError, match="'xs' is on cuda:0, but the call runs on cpu"):
        sw.transform(sw.add, host, device)
    with pytest.raises(ValueError, match="operator reads is on cuda:0"):
        sw.transform(lambda x: x + device[0], host)
    with pytest.raises(ValueError, match="'x' is on cpu"):
        sw.reduce(host, sw.add, device="cuda")
    with pytest.raises(ValueError, match="'x' is on cpu"):
        sw.reduce(host, sw.add, stream=0)
    with pytest.raises(sw.DeviceError, match="no GPU 63"):
        sw.empty(1, "f4", device="cuda:63")
    assert host.tolist() == [1, 1, 1]


def test_out_of_memory(backend):
    huge = backend.put(np.broadcast_to(np.int64(1), (2**50,)))
    with pytest.raises(MemoryError):
        sw.scan(huge, sw.add)
    assert backend.get(sw.reduce(backend.put([1, 2]), sw.add)) == 3


def test_no_compiler_and_then_one(tmp_path):
    script = """
        try:
            sw.reduce(np.arange(4), sw.add)
        except sw.CompileError as error:
            print(error)
        del os.environ["SWATH_CC"]
        print(sw.reduce(np.arange(4), sw.add))
    """
    message, result = run_python(script, SWATH_CC="no-such-cc", SWATH_CACHE_DIR=tmp_path)
    assert "cannot run the C compiler 'no-such-cc'" in message and "SWATH_CC" in message
    assert result == "6"


@pytest.mark.usefixtures("gpu")
def test_no_nvrtc_and_then_one(tmp_path):
    script = """
        x = sw.asarray(np.arange(4), device="cuda")
        working = os.environ.get("SWATH_NVRTC", "")
        os.environ["SWATH_NVRTC"] = "no-such-nvrtc.so"
        try:
            sw.reduce(x, sw.add)
        except sw.CompileError as error:
            print(error)
        os.environ["SWATH_NVRTC"] = working
        print(sw.reduce(x, sw.add).get())
    """
    message, result = run_python(script)
    assert "NVRTC" in message and "pip install swath[cu" in message
    assert result == "6"


def test_no_driver():
    script = """
        print(sw.gpu_count(), sw.empty(1, "f4").device)
        try:
            sw.empty(1, "f4", device="cuda")
        except sw.DeviceError as error:
            print(error)
        sw.show_config()
    """
    default, message, *config = run_python(script, SWATH_CUDA_DRIVER="no-such-driver.so")
    assert default == "0 cpu"
    assert "no NVIDIA driver" in message
    assert any(line.startswith("cuda: no GPU: no NVIDIA driver") for line in config)


@pytest.mark.parametrize(("axis", "error"), [(0.5, TypeError), (2**32, ValueError)])
def test_the_extension_refuses_an_integer_that_c_cannot_hold(axis, error):
    """An algorithm's Python function may pass an integer on without checking it."""
    call = sw._core.begin(None, None)
    items, out = call.input(np.ones(3), "x"), call.output(np.empty(()), None)
    with pytest.raises(error, match="argument 'axis'"):
        call.run("reduce_axis", items, axis, out, sw.add.compiled, None)
