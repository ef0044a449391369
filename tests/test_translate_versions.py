"""Bytecode that differs between CPython's releases, and bytecode that no release has."""

import dis
import sys

import numpy as np
import pytest

import swath as sw


def test_common_constants_keep_their_values():
    def op(x):
        found, missing, last, nothing = False, True, -1, None
        for i in range(3):
            if x.n == i:
                found, missing, last = True, False, i
                break
        return found, missing, last, nothing is None, x.name == "", list(i for i in (x.n,))[-1]  # noqa: C400

    data = np.rec.array([(1, ""), (5, "a")], [("n", "i8"), ("name", "U1")])
    assert sw.transform(op, data.view(np.ndarray)).tolist() == [op(x) for x in data]


def test_a_return_from_nested_loops():
    def op(x):
        for i in range(x):
            for j in (2, 3):
                if i * j == 6:
                    return i + x
        return -1

    assert sw.transform(op, np.arange(6)).tolist() == [op(x) for x in range(6)]


def test_an_unknown_release_is_refused(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(sw.CompileError, match=r"cpython 3\.99"):
        patch.setattr(sys, "version_info", (3, 99, 0))
        sw.transform(lambda x: x + 399, np.arange(3))


@pytest.mark.parametrize(
    ("opname", "message"),
    [("LOAD_COMMON_CONSTANT", "common constant 0.5"), ("POP_JUMP_IF_ODD", "POP_JUMP_IF_ODD")],
)
def test_unknown_bytecode_is_refused(monkeypatch, opname, message):
    real = dis.get_instructions

    def altered(code):
        for raw in real(code):
            yield raw._replace(opname=opname, argrepr="0.5") if raw.argval == 7001 else raw

    monkeypatch.setattr(dis, "get_instructions", altered)
    with pytest.raises(sw.CompileError, match=message):
        sw.transform(eval(f"lambda {opname}: 7001"), np.arange(3))
