"""Operators in C: one text for both back ends."""

import numpy as np
import pytest

import swath as sw
from samples import Pixel, assert_same, random_bytes


def test_helpers_macros_tables_and_constructors(backend):
    source = """
        /* The operator is the last function { not this one } */
        #define HALF(x) ((x) / 2)
        enum { LOW = 1, HIGH = 2 };
        typedef struct { int low, high; } Range;
        static const int weights[] = {LOW, HIGH};
        static inline Range range_of(Pixel p) {
            return sw_make(Range, min(p.r, min(p.g, p.b)), max(p.r, max(p.g, p.b)));
        }
        Pixel g(const Pixel p) {
            Range r = range_of(p);
            return sw_make(Pixel, r.low, HALF(r.high) * weights[p.g & 1], abs(p.b));
        }"""
    pixels = backend.put(np.array([(5, 8, -2), (1, 7, 3)], Pixel.dtype))
    assert backend.get(sw.transform(sw.c_op(source), pixels)).tolist() == [(-2, 4, 2), (1, 6, 3)]


def test_math_follows_its_arguments_type(backend):
    source = """Out f(float x, int n) {
        return sw_make(Out, sqrt(x), sqrt(n), pow(x, n), fmax(x, 1.5f), sqrtf(x), abs(-x),
                       sizeof(sin(x)), sizeof(sin(n)), isnan(NAN) && isinf(x * INFINITY));
    }"""
    out = np.dtype([(f"f{i}", "f8") for i in range(9)])
    inputs = backend.put(np.float32([2])), backend.put(np.int32([2]))
    root = float(np.sqrt(np.float32(2)))
    result = backend.get(sw.transform(sw.c_op(source), *inputs, dtype=out))
    assert result.tolist() == [(root, 2**0.5, 4, 2, root, 2, 4, 8, 1)]


def test_multiply_and_add_do_not_fuse(backend):
    x = np.float32([1 + 2**-12])
    result = sw.transform(sw.c_op("float f(float x) { return x * x - 1; }"), backend.put(x))
    assert_same(backend.get(result), x * x - 1)


def test_captures_change_without_compiling(backend):
    source = "long f(long i, Table table, int k) { return k * sw_at(table, i % sw_len(table)); }"
    indices = backend.put(np.arange(4))
    first = sw.transform(sw.c_op(source, np.int16([10, 20]), 1), indices)
    compiles = sw.cache_info().compiles
    second = sw.transform(sw.c_op(source, backend.put(np.int16([7, 8, 9])), 2), indices)
    assert backend.get(first).tolist() == [10, 20, 10, 20]
    assert backend.get(second).tolist() == [14, 16, 18, 14]
    assert sw.cache_info().compiles == compiles


def test_large_records_are_made_like_small_ones(backend):
    source = """Big f(int k) {
        Big zero = {0}, made = sw_make(Big, k, {1, 2});
        made.v[299] = zero.v[7] + 3;
        return made;
    }"""
    big = np.dtype([("k", "i4"), ("v", "f4", (300,))])
    result = backend.get(sw.transform(sw.c_op(source), backend.put(np.int32([4])), dtype=big))
    assert (result["k"].tolist(), result["v"].tolist()) == ([4], [[1, 2, *[0] * 297, 3]])


def test_named_types():
    pair = np.dtype([("left", Pixel.dtype), ("right", Pixel.dtype)])
    pairs = random_bytes(9, pair)
    source = "Pixel pick(Pair p) { Pixel q = p.left.g > p.right.g ? p.left : p.right; return q; }"
    result = sw.transform(sw.c_op(source, types={"Pixel": Pixel}), pairs)
    left, right = pairs["left"], pairs["right"]
    assert_same(result, np.where(left["g"] > right["g"], left, right))


LOOK_UP = "double f(long i, Table table) { return sw_at(table, i); }"


@pytest.mark.parametrize("index", [3, -1, 2**40])
def test_a_bad_index_raises(backend, index):
    op = sw.c_op(LOOK_UP, backend.put(np.ones(3)))
    with pytest.raises(sw.BoundsError, match="out of range"):
        sw.transform(op, backend.put([0, index]))
    assert backend.get(sw.transform(op, backend.put([0, 2]))).tolist() == [1, 1]


def test_with_out_a_bad_index_raises_at_the_next_wait(gpu):
    out = gpu.put(np.full(2, 9.0))
    sw.transform(sw.c_op(LOOK_UP, gpu.put(np.ones(3))), gpu.put([0, 3]), out=out)
    with pytest.raises(sw.BoundsError):
        sw.synchronize()
    sw.synchronize()
    assert gpu.get(out).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("long f(long x) {\n return x + oops; }", sw.CompileError, r"(?s)operator[:(]2.*oops"),
        ("long f(long x) { return missing(x); }", sw.CompileError, "missing"),
        ("long f(long x) { if (x) return 1; }", sw.CompileError, "return|non-void"),
        ("x + 1", sw.CompileError, "whole C function"),
        ("", sw.CompileError, "whole C function"),
        ("long f(long x) { return x;", sw.CompileError, "whole C function"),
        ("long f(long *x) { return *x; }", sw.CompileError, "by value"),
        ("void f(long x) {}", sw.CompileError, "by value"),
        ("#include <math.h>\nlong f(long x) { return x; }", sw.CompileError, "#include"),
        ("long f(long a, long b) { return a; }", TypeError, "2 parameters, but gets 1"),
        ("Out f(long x) { return x; }", TypeError, "returns Out"),
    ],
)
def test_bad_source_is_explained(backend, capfd, source, error, message):
    with pytest.raises(error, match=message):
        sw.transform(sw.c_op(source), backend.put([1]))
    assert capfd.readouterr() == ("", "")
