"""Large records and large local arrays, which must not depend on any thread's stack."""

from pathlib import Path

import numpy as np
import pytest

import swath as sw
import swath.compute as sc
from cubins import run_with_toolkit
from large_frames import ALGORITHMS, MAPS, larger, record, record_cases
from orders import assert_same_bits, not_emulated
from processes import run_python

STACK_LIMIT, USUAL_STACK_BYTES = 0, 1024
ON_SMALL_STACK = f"""
import sys, threading; sys.path.insert(0, {str(Path(__file__).parent)!r})
from concurrent.futures import ThreadPoolExecutor
from large_frames import *
threading.stack_size(128 << 10)
on_small_stack = lambda call: ThreadPoolExecutor(1).submit(call).result()
"""


@pytest.fixture
def same_stacks(real_gpu, driver):
    """The driver raises this limit when a kernel needs more, and keeps the memory for that."""
    before = driver.call("cuCtxGetLimit", ..., STACK_LIMIT)
    yield
    assert driver.call("cuCtxGetLimit", ..., STACK_LIMIT) == before


def mapped(name, count):
    """An operator, numbers, and what it must make of them."""
    op, on_numbers = MAPS[name]
    indices = np.arange(count) % 97
    return op, indices * 1.0, np.array([on_numbers(float(k)) for k in range(97)])[indices]


def test_large_arrays_on_any_stack():
    script = """
x = np.arange(3.0)
expected = [rational(number) for number in x]
print(np.allclose(sw.transform(rational, x), expected))
print(np.allclose(on_small_stack(lambda: sw.transform(rational, x)), expected))
"""
    assert run_python(ON_SMALL_STACK + script) == ["True"] * 2


def test_an_array_that_is_larger_than_the_workers_stacks(option):
    option("threads", 3)
    op = sw.c_op("""long op(long x) {
        volatile char bytes[20 << 20];
        bytes[x] = (char)(x % 100), bytes[sizeof bytes - 1 - x] = 1;
        return bytes[x] + bytes[sizeof bytes - 1 - x];
    }""")
    x = np.arange(100_000)
    assert np.array_equal(sw.transform(op, x), x % 100 + 1)


def test_an_array_that_no_stack_could_hold_is_refused():
    script = """
        import resource
        op = sw.c_op("long op(long x) { volatile char a[1 << 30]; a[x] = 1; return a[x]; }")
        print(*sw.transform(op, [1]))
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        try:
            sw.transform(op, [1])
        except MemoryError as error:
            print(error)
    """
    result, message = run_python(script)
    assert result == "1" and "stack" in message and "smaller arrays" in message


def test_the_largest_records_on_a_small_stack():
    script = """
for name, (call, expected) in record_cases(np.asarray, 65536).items():
    print(name, on_small_stack(call).tobytes() == expected.tobytes())
"""
    assert run_python(ON_SMALL_STACK + script) == [f"{name} True" for name in ALGORITHMS]


def test_gpu_kernels_have_their_large_frames_in_scratch():
    script = """
from cubins import Placeholder as P, build, programs_of
from large_frames import *
from ltoir import to_ltoir
import swath.compute as sc

def report(call, architecture):
    (program,) = build(call, architecture)
    print(program.stack_bytes, program.scratch_frame_bytes)

for architecture in 75, 120:
    for name in "widths", "calls":
        report(lambda: sw.transform(MAPS[name][0], P("f8"), out=P("f8")), architecture)
    report(lambda: sw.scan(P(record(65536)), sw.add, out=P(record(65536))), architecture)
report(lambda: sw.reduce(P(record(4096)), larger, out=P(record(4096), 1)), 90)
linked = to_ltoir(WIDTHS + 'extern "C" void f(double *x, double *y) { *y = op(*x); }')
op = sc.op.RawOp(ltoir=linked, name="f")
made = sc.make_unary_transform(d_in=P("f8"), d_out=P("f8"), op=op, compute_capability=90)
program = programs_of(made.serialize())[0]
print(program.stack_bytes, program.scratch_frame_bytes)
report(lambda: sw.reduce(P("f8"), sw.add, out=P("f8", 1)), 90)
"""
    *large, small = [tuple(map(int, line.split())) for line in run_with_toolkit(script)]
    assert len(large) == 8 and small == (0, 0)
    assert all(stack <= USUAL_STACK_BYTES < frame for stack, frame in large), large


@pytest.mark.parametrize("name", MAPS)
def test_operators_with_large_arrays(backend, name):
    not_emulated(backend)
    op, x, expected = mapped(name, 500)
    assert np.allclose(backend.get(sw.transform(op, backend.put(x))), expected, rtol=1e-12)


@pytest.mark.parametrize("size", [8192, 65536])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_large_records_leave_the_gpus_stacks_alone(real_gpu, same_stacks, name, size):
    call, expected = record_cases(real_gpu.put, size)[name]
    assert real_gpu.get(call()).tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", ["scan", "reduce", "select", "sort", "histogram"])
def test_a_grid_with_large_frames_runs_in_parts(real_gpu, same_stacks, small_tiles, name):
    op, x, values = mapped("widths", 20_000)
    items, put = sw.map(op, real_gpu.put(x)), real_gpu.put
    call, expected = {
        "scan": (lambda: sw.scan(items, sw.add), values.cumsum()),
        "reduce": (lambda: sw.reduce(items, sw.add), values.sum()),
        "select": (lambda: sw.select(items, lambda v: v > 900), values[values > 900]),
        "sort": (lambda: sw.sort(put(x), key=op), x[np.argsort(values, kind="stable")]),
        "histogram": (
            lambda: sw.histogram(items, 4, (0, 4096))[0],
            np.histogram(values, 4, (0, 4096))[0],
        ),
    }[name]
    assert np.array_equal(real_gpu.get(call()), expected)


def test_large_frames_in_a_graph(real_gpu, same_stacks, driver):
    op, x, expected = mapped("calls", 3000)
    items, out, stream = real_gpu.put(x * 0), real_gpu.put(x * 0), driver.stream()
    with stream.capture() as graph:
        sw.transform(op, items, out=out, stream=stream)
    for step in 1, -1:
        items[...] = real_gpu.put(x[::step].copy())
        graph.replay()
        assert np.allclose(out.get(), expected[::step], rtol=1e-12)


def test_large_frames_in_the_callers_scratch_grow_with_the_job(real_gpu, same_stacks):
    host = np.zeros(100, record(65536))
    host["key"], host["rest"] = np.arange(100) % 61, np.arange(100)[:, None]
    x, out = real_gpu.put(host), real_gpu.put(host)
    arguments = {"d_in": x, "d_out": out, "op": larger, "init_value": None}
    scan = sc.make_inclusive_scan(**arguments)
    size = scan(temp_storage=None, num_items=100, **arguments)
    assert size < 16 * host.nbytes
    scan(temp_storage=real_gpu.put(np.zeros(size, np.uint8)), num_items=100, **arguments)
    assert_same_bits(out.get(), host[np.minimum(np.arange(100), 60)])
