"""c_declaration, make_aligned_dtype and declared alignments."""

import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import swath as sw
from samples import assert_same

AT_16 = {"__cuda_alignment__": 16}
TABLE = np.dtype(
    [
        ("flag", "?"),
        ("id", "i4"),
        ("class", "f8", (2, 3)),
        ("code", "S3"),
        ("name", "U2"),
        ("raw", "V5"),
        ("when", "M8[s]"),
        ("inner", np.dtype([("z", "c8"), ("h", "f2"), ("t", "u1")], align=True), (2,)),
        ("big", ">i4"),
        ("none", "i4", (0,)),
    ]
)
UNION = np.dtype(
    {
        "names": ["hi", "all", "lo"],
        "formats": ["u2", "u4", "u1"],
        "offsets": [6, 4, 4],
        "itemsize": 12,
    }
)
WIDE = sw.make_aligned_dtype("i4,c16", alignment=64)
READS = """
    *out++ = sizeof(Row), *out++ = sizeof(Union), *out++ = sizeof(Wide), *out++ = __alignof__(Wide);
    *out++ = r[1].flag, *out++ = r[1].id, *out++ = r[1].sw_field_class[1][last];
    *out++ = r[1].code[last], *out++ = r[1].name[1], *out++ = r[1].raw[4], *out++ = r[1].when;
    *out++ = r[1].inner[1].z.imag, *out++ = r[1].inner[1].h.bits, *out++ = r[1].inner[1].t;
    *out++ = Row_swapped_int32_get(r[1].big), *out++ = u[1].hi, *out++ = u[1].all, *out++ = u[1].lo;
    r[0].id = 77, r[0].sw_field_class[0][last] = 0.5, r[0].big = Row_swapped_int32_from(258);
"""
DECLARED = "".join(map(sw.c_declaration, (TABLE, UNION, WIDE), ("Row", "Union", "Wide")))
SOURCE = f"{DECLARED}KERNEL void probe(Row *r, Union *u, double *out, int last) {{{READS}}}\n"
EXPECTED = [TABLE.itemsize, 12, 64, 64, 1, -5, 6, 99, 233, 5, 60, 2, 0x3C00, 9, 70000, 3, 196610, 2]


def tables():
    rows, unions = np.zeros(2, TABLE), np.zeros(2, UNION)
    inner = [(0, 0, 0), (1 + 2j, 1, 9)]
    rows[1] = (1, -5, [[1, 2, 3], [4, 5, 6]], b"abc", "aé", b"\1\2\3\4\5", 60, inner, 70000, [])
    unions["all"] = 196610
    return rows, unions


def assert_probed(rows, out):
    assert out.tolist() == EXPECTED
    assert (rows["id"][0], rows["class"][0, 0, 2], rows["big"][0]) == (77, 0.5, 258)


@pytest.mark.parametrize(
    "compiler", [["cc", "-xc", "-std=c17", "-DKERNEL="], ["c++", "-xc++", '-DKERNEL=extern "C"']]
)
def test_a_declaration_reads_and_writes_numpys_bytes(compiler, tmp_path):
    options = ["-Wall", "-Wextra", "-Werror", "-O2", "-shared", "-fPIC", "-o", tmp_path / "p.so"]
    subprocess.run([*compiler, *options, "-"], input=SOURCE, text=True, check=True)
    (rows, unions), out = tables(), np.zeros(len(EXPECTED))
    ctypes.CDLL(tmp_path / "p.so").probe(rows.ctypes, unions.ctypes, out.ctypes, 2)
    assert_probed(rows, out)


def test_a_declaration_serves_a_raw_kernel(real_gpu):
    cupy = pytest.importorskip("cupy")
    kernel = cupy.RawKernel(SOURCE.replace("KERNEL", 'extern "C" __global__'), "probe")
    rows, unions = (sw.asarray(table, device="cuda") for table in tables())
    out = cupy.zeros(len(EXPECTED))
    memory = [cupy.asarray(table.view(np.uint8)) for table in (rows, unions)]
    kernel((1,), (1,), (*memory, out, np.int32(2)))
    assert_probed(rows.get(), out.get())


def test_what_cannot_be_declared():
    assert sw.c_declaration("f4", "Real") == "typedef float Real;\n"
    for name in ("a b", "int", "x; int y", ""):
        with pytest.raises(ValueError, match="not a name"):
            sw.c_declaration("i4,i4", name)
    with pytest.raises(TypeError, match="no bytes"):
        sw.c_declaration([], "Nothing")


def test_include_dir_has_the_block_library():
    assert any(Path(sw.include_dir(), "swath", "block").glob("*.cuh"))
    assert os.path.isabs(sw.include_dir())


def offsets(dtype):
    return [dtype.fields[name][1] for name in dtype.names]


@pytest.mark.parametrize(
    ("given", "options", "starts", "size"),
    [
        ("?,c8", {}, [0, 8], 16),
        ("c8,?", {}, [0, 8], 16),
        ("?,c16", {}, [0, 16], 32),
        ("?,(3,)c8", {}, [0, 8], 32),
        ("?,(4,)V3", {}, [0, 1], 13),
        ([("a", "c8,?"), ("b", "?")], {}, [0, 16], 24),
        ([("b", "?"), ("a", "c8,?", (2,))], {}, [0, 8], 40),
        ([("b", "?"), ("a", "c8,?")], {"recurse": False}, [0, 4], 16),
        ([("b", "?"), ("a", np.dtype("c8,?"))], {"recurse": False}, [0, 1], 10),
        ([("b", "?"), ("v", np.dtype(("f4", 4), metadata=AT_16))], {}, [0, 16], 32),
        ([("b", "?"), ("w", WIDE)], {}, [0, 64], 128),
        ("i4,i4,i4", {"alignment": 16}, [0, 4, 8], 16),
    ],
)
def test_cuda_layouts(given, options, starts, size):
    dtype = sw.make_aligned_dtype(given, **options)
    assert (offsets(dtype), dtype.itemsize, dtype.isalignedstruct) == (starts, size, True)
    assert dtype.metadata == (AT_16 if "alignment" in options else None)


@pytest.mark.parametrize(
    ("given", "alignment", "reason"),
    [
        ("f4", -1, "only supports structured dtypes"),
        (UNION, -1, "order of their offsets"),
        ("i4,c8", 4, "less than the 8"),
        ("i4,i4", 24, "power of two"),
        ("i4,i4", 0, "power of two"),
        ({"names": ["a"], "formats": ["i4"], "itemsize": 8}, -1, "more than the 4"),
    ],
)
def test_impossible_cuda_layouts(given, alignment, reason):
    with pytest.raises(ValueError, match=reason):
        sw.make_aligned_dtype(given, alignment=alignment)


def test_a_struct_honours_its_fields_alignment():
    dtype = sw.struct({"a": "u1", "z": "c8", "w": WIDE}).dtype
    assert (offsets(dtype), dtype.metadata) == ([0, 4, 64], {"__cuda_alignment__": 64})


def test_equal_dtypes_of_other_alignments_share_no_binding(backend):
    plain = np.dtype("i4,i4,i4,i4", align=True)
    declared = sw.make_aligned_dtype(plain, alignment=16)
    assert declared == plain
    for dtype in (plain, declared, plain):
        items = np.arange(40, dtype="i4").view(dtype)
        result = sw.transform(lambda x: x, backend.put(items))
        assert result.dtype.metadata == dtype.metadata
        assert_same(backend.get(result), items)
        assert ("aligned(16)" in sw.c_declaration(dtype, "T")) == (dtype is declared)


def test_an_operators_result_has_the_alignment_of_what_it_captures():
    def operators(items, kind):
        one = items[0]
        return lambda _: one, lambda _: items[0], lambda _: kind(1, 2)

    for alignment in (8, -1, 8):
        dtype = sw.make_aligned_dtype("i4,i4", alignment=alignment)
        for op in operators(np.zeros(1, dtype), sw.struct(dtype)):
            assert sw.transform(op, np.zeros(1)).dtype.metadata == dtype.metadata


def test_memory_that_lacks_the_declared_alignment_still_works(backend):
    dtype = sw.make_aligned_dtype("i4,i4,i4,i4", alignment=16)
    items = np.arange(85, dtype="i4")[1:].view(dtype)[::2]
    assert_same(backend.get(sw.transform(lambda x: x, backend.put(items))), items)
