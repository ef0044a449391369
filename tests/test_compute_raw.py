"""Operators in LTO-IR, through swath.compute. tests/c/test_ltoir.c has the core's own."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest

import swath as sw
import swath.compute as sc
from ltoir import real_toolkit, to_ltoir
from processes import run_python
from swath.compute.op import DeviceCode, RawOp

TESTS = str(Path(__file__).parent)
X = np.random.default_rng(0).integers(0, 1000, 5000).astype(np.int32)


@pytest.fixture(autouse=True)
def emulated_linker(request, monkeypatch):
    if request.config.option.gpu == "emulator":
        monkeypatch.setenv("SWATH_NVJITLINK", os.environ["SWATH_NVRTC"])


def code(function):
    return to_ltoir(f'extern "C" __device__ {function}')


def transformed(gpu, op, x, dtype=np.int32):
    out = gpu.put(np.zeros(len(x), dtype))
    sc.unary_transform(d_in=gpu.put(x), d_out=out, op=op, num_items=len(x))
    return out.get()


def test_a_scan_of_packed_records_gives_the_operator_c_structs(gpu):
    """Its name is that of a function in the kernel too."""
    source = """struct Step { signed char scale; long offset; };
    extern "C" __device__ void combine(const Step *f, const Step *g, Step *both) {
        *both = {(signed char)(f->scale * g->scale), f->offset * g->scale + g->offset};
    }"""
    steps = np.zeros(len(X), [("scale", "i1"), ("offset", ">i8")])
    steps["scale"], steps["offset"] = X % 2 * 2 - 1, X
    out = gpu.put(np.zeros_like(steps))
    op = RawOp(ltoir=to_ltoir(source), name="combine")
    sc.inclusive_scan(d_in=gpu.put(steps), d_out=out, op=op, num_items=len(X))
    signs = steps["scale"].cumprod()
    assert np.array_equal(out.get()["offset"], signs * (signs * X).cumsum())


def test_state_is_read_at_each_call_and_compiles_nothing(gpu):
    ltoir = code("""void look_up(void *state, void *index, void *result) {
        struct State { const int *table; short added; } *own = (State *)state;
        *(int *)result = own->table[*(int *)index] + own->added++ + (unsigned long)state % 64;
    }""")
    op = RawOp(ltoir=DeviceCode(ltoir), name="look_up", state_alignment=64)
    loaded = set()
    for added in 1, -7:
        table = gpu.put(X[:1000] * added)
        op.state = struct.pack("Ph", table.__cuda_array_interface__["data"][0], added)
        assert np.array_equal(transformed(gpu, op, X), X[X] * added + added)
        loaded.add(sw.cache_info().loaded)
    assert len(loaded) == 1


def test_predicates_write_one_byte_and_may_share_a_module(gpu):
    helper = code("int remainder_of(int x, int by) { return x % by; }")
    source = """extern "C" __device__ int remainder_of(int, int);
    extern "C" __device__ void is_rest(int *by, int *x, char *rest) {
        *rest = remainder_of(*x, *by);
    }"""
    first, second = (
        RawOp(
            ltoir=to_ltoir(source),
            name="is_rest",
            state=struct.pack("i", by),
            extra_ltoirs=[helper],
        )
        for by in (2, 3)
    )
    parts = X[X % 2 != 0], X[(X % 2 == 0) & (X % 3 != 0)], X[X % 6 == 0]
    outs = [gpu.put(np.zeros_like(part)) for part in parts]
    sc.three_way_partition(
        d_in=gpu.put(X),
        d_first_part_out=outs[0],
        d_second_part_out=outs[1],
        d_unselected_out=outs[2],
        d_num_selected_out=gpu.put(np.int64([0, 0])),
        select_first_part_op=first,
        select_second_part_op=second,
        num_items=len(X),
    )
    assert [out.get().tolist() for out in outs] == [part.tolist() for part in parts]


def test_float16_comes_as_its_own_bits_through_an_iterator(gpu):
    negate = RawOp(
        ltoir=code("void negate(short *x, short *y) { *y = *x ^ 0x8000; }"), name="negate"
    )
    source = """void least(unsigned short *a, unsigned short *b, unsigned short *c) {
        *c = *a > *b ? *a : *b;
    }"""
    least = RawOp(ltoir=code(source), name="least")
    x, out = gpu.put(X.astype(np.float16) / 8), gpu.put(np.float16([0]))
    items = sc.TransformIterator(x, negate, sc.types.float16)
    sc.reduce_into(d_in=items, d_out=out, op=least, h_init=np.float16([-1]), num_items=len(X))
    assert out.get()[0] == -X.max() / 8
    with pytest.raises(ValueError, match="value_type"):
        sc.TransformIterator(x, negate)


def test_other_code_of_one_name_is_another_operator(gpu):
    for factor in 2, 3:
        ltoir = code(f"void times(int *x, int *y) {{ *y = *x * {factor}; }}")
        assert np.array_equal(transformed(gpu, RawOp(ltoir=ltoir, name="times"), X), X * factor)
    with pytest.raises(sw.CompileError, match=r"(?s)cannot link the operator 'absent'.*absent"):
        transformed(gpu, RawOp(ltoir=ltoir, name="absent"), X)


def test_a_sort_by_a_comparator(real_gpu):
    less = RawOp(
        ltoir=code("void less(int *a, int *b, bool *c) { *c = *a % 10 < *b % 10; }"), name="less"
    )
    keys = real_gpu.put(X)
    sc.merge_sort(d_in_keys=keys, d_out_keys=keys, op=less, num_items=len(X))
    assert np.array_equal(keys.get(), X[np.argsort(X % 10, stable=True)])


def test_a_blob_runs_it_with_no_linker(gpu, tmp_path):
    ltoir = code("void times(int *x, int *y) { *y = *x * 2; }")
    items = sc.ProxyArray(np.int32)
    made = sc.make_unary_transform(d_in=items, d_out=items, op=RawOp(ltoir=ltoir, name="times"))
    (tmp_path / "blob").write_bytes(made.serialize())
    script = f"""
        import swath.compute as sc
        algorithm = sc.deserialize(open({str(tmp_path / "blob")!r}, "rb").read())
        x = sw.asarray(np.int32([1, 2, 3]), device="cuda")
        algorithm(d_in=x, d_out=x, op=sc.op.RawOp(ltoir={ltoir!r}, name="times"), num_items=3)
        print(*x.get())
    """
    assert run_python(script, SWATH_NVRTC="no-such.so", SWATH_NVJITLINK="no-such.so") == ["2 4 6"]


def test_the_cpu_refuses_it():
    op, out = RawOp(ltoir=b"code", name="f"), np.zeros(1)
    with pytest.raises(TypeError, match="'f' is LTO-IR, which only a GPU runs"):
        sc.unary_transform(d_in=out, d_out=out, op=op, num_items=1)


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"ltoir": "source"}, TypeError, "'ltoir': expected bytes"),
        ({"ltoir": b""}, ValueError, "none may be empty"),
        ({"extra_ltoirs": b"code"}, TypeError, "'extra_ltoirs': expected bytes"),
        ({"name": b"f"}, TypeError, "'name'"),
        ({"name": "f(); int g"}, ValueError, "C identifier"),
        ({"state": 3}, TypeError, "'state'"),
        ({"state_alignment": 3}, ValueError, "power of two"),
        ({"state": bytes(40_000)}, ValueError, "at most 32000"),
    ],
)
def test_bad_arguments(gpu, given, error, message):
    with pytest.raises(error, match=message):
        transformed(gpu, RawOp(**{"ltoir": b"code", "name": "f"} | given), X)


def test_other_kinds_of_code_are_refused():
    with pytest.raises(ValueError, match="expected 'ltoir', got 'llvm_ir'"):
        DeviceCode(b"code", kind="llvm_ir")


def test_the_real_linker_inlines_it_and_refuses_other_parameters():
    """This needs no GPU. A function that stays a function has its name in the cubin."""
    script = f"""
        import sys; sys.path.insert(0, {TESTS!r})
        import swath.compute as sc
        from ltoir import to_ltoir

        def link(function, state=b"", architecture=75):
            ltoir = to_ltoir('extern "C" __device__ ' + function, architecture)
            op, items = sc.op.RawOp(ltoir=ltoir, name="my_sum", state=state), sc.ProxyArray("i4")
            try:
                blob = sc.make_reduce_into(
                    d_in=items, d_out=items, op=op, h_init=np.int32([0]), compute_capability=90
                ).serialize()
            except (TypeError, sw.CompileError) as error:
                return print(str(error).splitlines()[0])
            _, cubin = blob.split(b"\\x7fELF", 1)
            print("called" if b"my_sum" in cubin else "inlined")

        plain = "void my_sum(int *a, int *b, int *c) {{ *c = *a + *b; }}"
        stateful = "void my_sum(int *m, int *a, int *b, int *c) {{ *c = (*a + *b) % *m; }}"
        link(plain)
        link(stateful, bytes(4))
        link("__noinline__ " + plain)
        link(plain, bytes(4))
        link(stateful)
        link("void my_sum(float a, float b, float *c) {{ *c = a + b; }}")
        link(plain, architecture=120)
    """
    found = run_python(script, **real_toolkit())
    expected = [
        "inlined",
        "inlined",
        "called",
        "4 pointers",
        "3 pointers",
        "3 pointers",
        "cannot link",
    ]
    assert all(message in line for message, line in zip(expected, found, strict=True)), found
