"""The three ways to move a user's state. Each gives one launch's items, from `base`."""

import numpy as np

import swath as sw


def _indexed(state, count_type, value):
    item = f"uint64_t at({count_type} n, State s) {{ s = advance(s, n); return {state.item}; }}"
    return sw.c_op(state.advance_by(count_type) + item, value)


def position_beside_state(state, base, count):
    read = sw.c_op(f"uint64_t read(State s) {{ return {state.item}; }}")
    advance = sw.c_op(state.advance_by("int64_t"))
    return sw.generate(base + count, state.first, read, advance)[base:]


def advance_on_host(state, base, count):
    moved = state.first
    if base:
        advance = sw.c_op(state.advance_by("int64_t"))
        moved = sw.transform(advance, np.array([moved]), np.array([base]))[0]
    return sw.map(_indexed(state, "uint32_t", moved), sw.arange(count, dtype=np.uint32))


def read_by_index(state, base, count):
    return sw.map(_indexed(state, "int64_t", state.first), sw.arange(base, base + count))


WAYS = {
    "(a) position": position_beside_state,
    "(b) host advance": advance_on_host,
    "(c) index": read_by_index,
}
