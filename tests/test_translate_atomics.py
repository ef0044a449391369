"""sw.atomic_add runs exactly where and as often as Python would run it."""

import numpy as np
import pytest

import swath as sw
from samples import assert_same, rng
from swath._operators.translator import translate

INT64 = np.dtype(np.int64)


def define(body, **names):
    source = "def op(x):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    exec(f"def bump(i, by=1): return add(t, i, by)\n{source}", names)
    return names["op"]


def serial_add(array, index, value):
    old = array[index]
    array[index] += value
    return old


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8", "f4", "f8"])
def test_no_update_is_lost(backend, dtype):
    x = rng().integers(-7, 7, 5000 if backend.is_emulated else 500_000)
    tally = backend.put(np.zeros(7, dtype))
    old = backend.get(sw.transform(lambda i: sw.atomic_add(tally, i, 1), backend.put(x)))
    counts = np.bincount(x % 7)
    assert_same(backend.get(tally), counts.astype(dtype))
    for slot, count in enumerate(counts):
        assert_same(np.sort(old[x % 7 == slot]), np.arange(count, dtype=dtype))


@pytest.mark.parametrize(
    "body",
    [
        "add(t, 0, x)\nreturn 0",
        "return bump(0) * 0",
        "old = bump(0, x)\nreturn old * old + old",
        "return bump(0) - bump(0, 5) * bump(0)",
        "before = t[0]\nbump(0, x)\nreturn t[0] - 2 * before",
        "if x & 1:\n    bump(1)\nelif x > 2:\n    return bump(-1)\nreturn bump(2)",
        "return bump(0) if x & 1 else bump(1)",
        "return (x > 1 and bump(0) > 0) or 0 < x < bump(1)",
        "for i in range(3):\n    bump(i, x)\nreturn 0",
        "y = 0\nfor i in range(x):\n    y += bump(i % 4) / 2\nreturn y",
        "while bump(0) < 3 * x:\n    if bump(1) % 4 == 3:\n        break\nreturn t[0]",
        "return sum(bump(i % 4) for i in range(40) if i < x)",
        "unused = (bump(i) for i in range(3))\nreturn bump(3)",
        "return any([bump(i) for i in range(3)])",
        "return ([bump(0)] * 3)[x % 3]",
        "return (np.ones(40, int) * bump(0, x)).sum()",
        "return add(value=x, index=bump(0) % 3 + 1, array=t)",
    ],
)
def test_updates_follow_python(body):
    actual, expected = np.zeros(4, np.int64), np.zeros(4, np.int64)
    translated = define(body, add=sw.atomic_add, t=actual, np=np)
    plain = define(body, add=serial_add, t=expected, np=np)
    for x in range(6):
        assert sw.transform(translated, np.array([x])).tolist() == [plain(x)]
        assert_same(actual, expected)


def test_each_axis_is_checked(backend):
    host = np.zeros((4, 6), np.int32)
    whole, grid = backend.put_views(host, host[::-1, ::2])

    def op(i, j):
        return sw.atomic_add(grid, (i, j), 1) + sw.atomic_add(grid[i], j, 10)

    def update(i, j):
        sw.transform(op, backend.put(np.array([i])), backend.put(np.array([j])))

    for i, j in [(0, 0), (3, 2), (-1, -3), (-4, 1)]:
        update(i, j)
        host[::-1, ::2][i, j] += 11
    for i, j in [(0, 3), (1, -4), (4, 0), (-5, 0), (2**62, 0)]:
        with pytest.raises(sw.BoundsError):
            update(i, j)
    assert_same(backend.get(whole), host)


def test_a_read_sees_an_update_by_another_name():
    def add_and_read(written, read):
        return sw.transform(lambda x: sw.atomic_add(written, 0, x) * 0 + read[0], np.array([5]))[0]

    tally, frozen = np.zeros(1, int), np.broadcast_to(7, 1)
    assert [add_and_read(tally, read) for read in (frozen, tally, frozen, tally)] == [7, 10, 7, 20]


def test_a_field_can_be_updated():
    table = np.zeros(2, [("hits", "i4"), ("weight", "f4")])
    sw.transform(lambda i: sw.atomic_add(table["weight"], i, 0.5), np.array([1, 1, 1, 0]))
    assert table.tolist() == [(0, 0.5), (0, 1.5)]


def test_the_translation_names_the_updated_captures():
    read, first, second, scale = np.arange(3), np.zeros(3), np.zeros((2, 2)), 2

    def op(x):
        return sw.atomic_add(first, x, read[x] * scale) + sw.atomic_add(second, (x, 0), first[0])

    translation = translate(op, (INT64,))
    captures = translation.captures(op)
    assert [id(captures[position]) for position in translation.updated] == [id(first), id(second)]
    assert translate(lambda x: read[x], (INT64,)).updated == ()


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("return add(t, 0, 0.5)", TypeError, "without a cast"),
        ("return add(t, 0, (1, 2))", TypeError, "must be a real number"),
        ("return add(t, x / 2, 1)", TypeError, "must be an integer"),
        ("return add(t, (0, 0), 1)", TypeError, "2 indices for 1 dimensions"),
        ("return add(t, 0)", TypeError, "value"),
        ("return add(records, 0, 1)", TypeError, "integers and floats"),
        ("return add(np.zeros(3), 0, 1)", TypeError, "captured array"),
        ("return add(rows[0], 0, 1)", TypeError, "captured array"),
        ("return add(rows[x], 0, 1)", TypeError, "not a list"),
        ("return any(bump(i) for i in range(3))", sw.CompileError, r"any\(\)"),
        ("return x in (bump(i) for i in range(3))", sw.CompileError, "'in'"),
        ("return min(0, 1, 2, key=bump)", sw.CompileError, "key"),
        ("return max([x], key=bump)", sw.CompileError, "key"),
    ],
)
def test_refusals(body, error, message):
    captured = {"t": np.zeros(4, int), "records": np.zeros(4, "i4,i4"), "rows": [[1, 2], [3, 4]]}
    with pytest.raises(error, match=message):
        translate(define(body, add=sw.atomic_add, np=np, **captured), (INT64,))


def test_an_array_that_cannot_be_updated_is_refused(backend):
    narrow = backend.put(np.zeros(4, np.int16))
    with pytest.raises(TypeError, match="int16"):
        sw.transform(lambda i: sw.atomic_add(narrow, i, 1), backend.put(np.arange(4)))


def test_a_read_only_array_is_refused():
    frozen = np.zeros(4, np.int32)
    frozen.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        sw.transform(lambda i: sw.atomic_add(frozen, i, 1), np.arange(4))


def test_a_host_array_is_not_updated_from_a_gpu(gpu):
    tally = np.zeros(4, np.int32)
    with pytest.raises((TypeError, ValueError)):
        sw.transform(lambda i: sw.atomic_add(tally, i, 1), gpu.put(np.arange(4)))


def test_outside_an_operator_it_explains_itself():
    with pytest.raises(RuntimeError, match="only inside an operator"):
        sw.atomic_add(np.zeros(1), 0, 1)


def test_augmented_assignment_is_atomic(backend):
    x = np.arange(5000 if backend.is_emulated else 10**6)
    counts, sums = backend.put(np.zeros(4, np.uint32)), backend.put(np.zeros((2, 2)))

    def op(a):
        counts[a & 3] += 1
        sums[a & 1, -1] -= a if a & 2 else np.uint8(1)
        return a

    sw.transform(op, backend.put(x))
    assert backend.get(counts).tolist() == [x.size // 4] * 4
    totals = np.bincount(x & 1, np.where(x & 2, x, 1))
    assert backend.get(sums).tolist() == [[0, -total] for total in totals]


@pytest.mark.parametrize(
    "body",
    [
        "t[x & 3] = t[x & 3] + 1",
        "t[x & 3] = max(alias[x & 3], x)",
        "t[x & 3] |= x",
        "t[x & 3] += 0.5",
        "narrow[x & 3] += 1",
        "if t[0] < 10:\n    t[0] += 1",
        "t[x] = t[x - 1]",
    ],
)
def test_other_updates_that_read_their_array_are_refused(body):
    t = np.zeros(4, int)
    op = define(f"{body}\nreturn x", t=t, alias=t, narrow=np.zeros(4, np.uint8))
    with pytest.raises(sw.CompileError, match=r"also assigned to.*atomic_add"):
        sw.transform(op, np.arange(4))
    assert not t.any()
