"""Ahead-of-time builds through swath.compute. tests/c/test_ahead.c has the core's own."""

import gc
import subprocess
import weakref
from pathlib import Path

import numpy as np
import pytest

import blob_cases
import swath as sw
import swath.compute as sc
from processes import run_python
from swath.compute import OpKind

TESTS = str(Path(__file__).parent)
NO_DRIVER = {"SWATH_CUDA_DRIVER": "no-such-driver.so"}
NO_COMPILERS = {"SWATH_NVRTC": "no-such.so", "SWATH_NVJITLINK": "no-such.so", "SWATH_CC": "no-such"}
ITEMS = sc.ProxyArray(np.int32)
# The emulator takes long to compile the others.
EMULATED = (
    "reduce_into",
    "segmented_reduce",
    "unary_transform",
    "binary_transform",
    "histogram_even",
)


def architecture():
    return sw._core.gpu_architecture(0)


def make_sum(compute_capability=None, **changes):
    given = {"d_in": ITEMS, "d_out": ITEMS, "op": OpKind.PLUS, "h_init": sc.ProxyValue(np.int32)}
    return sc.make_reduce_into(**given | changes, compute_capability=compute_capability)


def run_sum(algorithm, put, **changes):
    out = put(np.int32([0]))
    given = {"d_in": put(np.int32([1, 2, 3])), "d_out": out, "op": OpKind.PLUS, "num_items": 3}
    given |= {"h_init": np.int32([10]), **changes}
    size = algorithm(temp_storage=None, **given)
    algorithm(temp_storage=put(np.zeros(size, np.uint8)), **given)
    return (out if isinstance(out, np.ndarray) else out.get())[0]


@pytest.mark.parametrize("name", blob_cases.NAMES)
def test_built_with_no_driver_and_run_with_no_compiler(gpu, name, tmp_path):
    if gpu.is_emulated and name not in EMULATED:
        pytest.skip("needs a real GPU")
    start = f"import sys; sys.path.insert(0, {TESTS!r}); import blob_cases\n"
    path = tmp_path / "blob"
    build = f"""
assert sw.gpu_count() == 0
open({str(path)!r}, "wb").write(blob_cases.make({name!r}, {architecture()}).serialize())
"""
    run_python(start + build, **NO_DRIVER)
    lengths = [0, 1, 2, 1001, 20_000] + ([] if gpu.is_emulated else [300_000, 300_001])
    run = f"""
algorithm = blob_cases.sc.deserialize(open({str(path)!r}, "rb").read())
for n in {lengths}:
    blob_cases.check({name!r}, algorithm, lambda x: sw.asarray(x, device="cuda"), n)
print(*sw.cache_info()[:2])
"""
    assert run_python(start + run, **NO_COMPILERS) == ["0 0"]


def test_a_blob_has_the_copies_that_an_overlap_needs(gpu):
    x = gpu.put(np.int32([1, 2, 3]))
    given = {"d_in": sc.ReverseIterator(x), "d_out": x, "op": lambda item: item + x[0]}
    sc.make_unary_transform(**given, compute_capability=architecture())(**given, num_items=3)
    assert x.get().tolist() == [4, 3, 2]


# Its code is one byte, whatever the source.
INSTANT_NVRTC = """
int nvrtcVersion(int *major, int *minor) { *major = 13, *minor = 0; return 0; }
int nvrtcGetCUBINSize(void *program, long *size) { *size = 1; return 0; }
int nvrtcGetCUBIN(void *program, char *cubin) { *cubin = 0; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int *architectures) { *architectures = 90; return 0; }
#define NOTHING(name) int nvrtc##name() { return 0; }
NOTHING(CreateProgram) NOTHING(CompileProgram) NOTHING(DestroyProgram) NOTHING(GetProgramLogSize)
NOTHING(GetProgramLog) NOTHING(GetLTOIRSize) NOTHING(GetLTOIR) NOTHING(GetPTXSize) NOTHING(GetPTX)
"""


def test_no_further_length_has_another_kernel(tmp_path):
    """It fails when an algorithm gains a threshold that the builder's lengths do not straddle."""
    nvrtc = tmp_path / "nvrtc.so"
    subprocess.run(
        ["cc", "-shared", "-xc", "-", "-o", nvrtc], input=INSTANT_NVRTC.encode(), check=True
    )
    script = f"""
        import contextlib, sys; sys.path.insert(0, {TESTS!r}); import blob_cases
        serialize, swept = sw._core.serialize, []

        def with_more_lengths(architectures, label, calls):
            def more(count, other):
                calls(count, other)
                for n in (2**k + 1 for k in range(35) if count == other == 100):
                    swept.append(n)
                    for pair in (n, n), (n, 1000), (1000, n), (n, n >> 5), (n >> 5, n):
                        with contextlib.suppress(TypeError, ValueError):
                            calls(*pair)
            return serialize(architectures, label, more)

        for name in blob_cases.NAMES:
            sizes = set()
            for sw._core.serialize in serialize, with_more_lengths:
                sizes.add(len(blob_cases.make(name, 90).serialize()))
            print(name, len(sizes))
        assert swept
    """
    found = run_python(script, **NO_DRIVER, SWATH_NVRTC=nvrtc, SWATH_CACHE_BYTES=0)
    assert found == [f"{name} 1" for name in blob_cases.NAMES] and len(found) == 15


def test_an_ordinary_object_is_built_when_it_is_serialized(gpu):
    x = gpu.put(np.int32([1, 2, 3]))
    algorithm = make_sum(d_in=x, d_out=x, h_init=np.int32([0]))
    zipped = sc.make_unary_transform(d_in=sc.ZipIterator(x, x), d_out=x, op=lambda pair: pair[0])
    array = weakref.ref(x)
    del x
    gc.collect()
    assert array() is None and zipped.serialize()
    blob = sc.serialize(algorithm)
    assert blob == algorithm.serialize() == make_sum().serialize()
    again = sc.deserialize(bytearray(blob))
    assert type(again) is type(algorithm) and again.serialize() == blob
    assert run_sum(again, gpu.put) == run_sum(again, np.asarray) == 16


def test_capabilities(gpu):
    major, minor = divmod(architecture(), 10)
    spellings = [10 * major + minor, (major, minor), f"{major}.{minor}", f"{major}{minor}"]
    first = make_sum(None)
    assert all(make_sum(each) is first for each in [*spellings, spellings])
    other = 80 if architecture() == 75 else 75
    assert run_sum(make_sum([other, spellings[1]]), gpu.put) == 16
    with pytest.raises(
        RuntimeError, match=f"built for sm_{other}, but this GPU is sm_{major}{minor}"
    ):
        run_sum(make_sum(other), gpu.put)
    with pytest.raises(RuntimeError, match=f"built for sm_{other}, but the GPUs here are sm_"):
        sc.deserialize(make_sum(other).serialize())


def test_a_placeholders_interface_has_all_but_an_address():
    interface = sc.ProxyArray("i4,f8").__cuda_array_interface__
    assert (interface["typestr"], interface["descr"]) == ("|V12", [("f0", "<i4"), ("f1", "<f8")])
    assert interface["shape"] == (1,) and interface.get("stream") is None
    with pytest.raises(RuntimeError, match="build-time placeholder"):
        interface["data"]


def test_a_blob_undoes_a_call_in_place(gpu):
    table, x = gpu.put(np.int32([1, 2])), gpu.put(np.int32([0, 5]))

    def look_up(i):
        return table[i]

    algorithm = sc.make_unary_transform(d_in=ITEMS, d_out=ITEMS, op=look_up)
    algorithm(d_in=x, d_out=x, op=look_up, num_items=2)
    with pytest.raises(sw.BoundsError):
        sw.synchronize()
    assert x.tolist() == [0, 5]


@pytest.mark.parametrize(
    ("capability", "error"),
    [
        *((bad, ValueError) for bad in (9, "9", "sm_90", (9, 10), -90, 70, [], [90, "x"])),
        *((bad, TypeError) for bad in (9.0, (9, 0, 0), [[90]], b"90")),
    ],
)
def test_bad_capabilities(capability, error):
    with pytest.raises(error, match=r"compute_capability|sm_75 or later|1 to 32 architectures"):
        make_sum(capability)


def test_with_no_gpu_a_capability_is_needed():
    script = """
        import swath.compute as sc
        items = sc.ProxyArray(np.int32)
        try:
            sc.make_unary_transform(d_in=items, d_out=items, op=sc.OpKind.NEGATE)
        except sw.DeviceError as error:
            print(error)
    """
    (message,) = run_python(script, **NO_DRIVER)
    assert "no GPU" in message and "Give the factory a compute_capability" in message


def test_a_blob_never_compiles(gpu):
    algorithm = make_sum()
    misaligned = np.zeros(13, np.uint8)[1:].view(np.int32)
    compiles = sw.cache_info().compiles
    for change in {"op": OpKind.MAXIMUM}, {"h_init": np.int64([0])}, {"d_in": gpu.put(misaligned)}:
        with pytest.raises(ValueError, match="the blob has no kernel for this call"):
            run_sum(algorithm, gpu.put, **change)
    assert sw.cache_info().compiles == compiles
    assert run_sum(algorithm, gpu.put) == 16


def test_placeholders_cannot_be_run(gpu):
    algorithm, value = make_sum(), sc.ProxyValue("i4")
    assert ITEMS.dtype == value.dtype == np.int32
    for change in {"d_in": ITEMS}, {"d_in": sc.ReverseIterator(ITEMS)}, {"h_init": value}:
        with pytest.raises(RuntimeError, match="build-time placeholder"):
            run_sum(algorithm, gpu.put, **change)
    with pytest.raises(RuntimeError, match="build-time placeholder"):
        sc.inclusive_scan(d_in=np.ones(1), d_out=np.ones(1), op=min, init_value=value, num_items=1)
    with pytest.raises(ValueError, match="build-time placeholder"):
        sw.reduce(ITEMS, sw.add)


def test_a_failed_build_leaves_nothing_behind(gpu):
    with pytest.raises(sw.CompileError):
        make_sum(op=lambda a, b: print(a))
    with pytest.raises(TypeError, match="only one of them is a number"):
        make_sum(d_in=sc.ProxyArray("i4,i4"))
    assert gpu.get(sw.reduce(gpu.put(np.arange(4)), sw.add)) == 6


def checksum(data):
    """As sw_hash() gives it."""
    state = 0
    for word in [len(data), *np.frombuffer(data + bytes(8 - len(data) % 8), "<u8").tolist(), 0]:
        state = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 29
    return state.to_bytes(8, "little")


def test_bad_blobs_are_refused_with_the_reason(gpu):
    blob = make_sum().serialize()

    def resealed(start, new):
        rest = blob[24:start] + new + blob[start + len(new) :]
        return blob[:16] + checksum(rest) + rest

    assert run_sum(sc.deserialize(resealed(24, b"")), gpu.put) == 16
    for bad, reason in [
        (b"", "not a blob"),
        (b"CCCL" + blob[4:], "not a blob"),
        (blob[:-1], f"should have {len(blob)} bytes, but has {len(blob) - 1}"),
        (blob + b"\n", "damaged"),
        (blob[:999] + bytes([blob[999] ^ 1]) + blob[1000:], "checksum"),
        (resealed(24, b"0.0.1\0"), f"from swath 0.0.1, and this is {sw.__version__}"),
        (resealed(56, bytes(8)), "other kernels"),
        (resealed(64, b"sums"), "from the C API"),
    ]:
        with pytest.raises(ValueError, match=reason):
            sc.deserialize(bad)
    with pytest.raises(TypeError, match="expected the bytes"):
        sc.deserialize("blob")
    with pytest.raises(TypeError, match="expected an object from a make_"):
        sc.serialize(sc.reduce_into)
