"""Strings and times inside operators, against NumPy."""

import datetime

import numpy as np
import pytest

import swath as sw
from dtypes import assert_same_values
from outputs import host, skip_emulator

WORDS = ["", "a", "ab", "abc", "b", "JFK", "JFKX", "LGA", "a b", "é"]
ROW = np.dtype(
    [
        ("code", "S4"),
        ("the name", ">U5"),
        ("other", "S6"),
        ("left", "M8[m]"),
        ("came", ">M8[s]"),
        ("wait", "m8[s]"),
        ("n", "i2"),
    ]
)


def table(count=300):
    rng, rows = np.random.default_rng(0), np.zeros(count, ROW)
    rows["the name"] = rng.choice(WORDS, count)
    rows["code"], rows["other"] = (np.strings.encode(rng.choice(WORDS, count)) for _ in "ab")
    for name in ("left", "came", "wait"):
        ticks = np.where(rng.random(count) < 0.1, -(2**63), rng.integers(-(10**6), 10**6, count))
        rows[name] = ticks.view(ROW[name].newbyteorder("="))
    rows["n"] = rng.integers(-3, 4, count)
    return rows


def assert_as_numpy(backend, function):
    """The function gives a tuple, and NumPy's scalars are the judge."""
    rows = table()
    result = host(sw.transform(function, backend.put(rows)))
    with np.errstate(all="ignore"):
        expected = list(zip(*map(function, rows), strict=True))
    for name, column in zip(result.dtype.names, expected, strict=True):
        wanted = np.array(column)
        np.testing.assert_array_equal(result[name], wanted, err_msg=name)
        assert wanted.dtype.kind in "SU" or result.dtype[name] == wanted.dtype, name


def test_strings(backend):
    def facts(r):
        code, name, other = r["code"], r["the name"], r["other"]
        return (
            *(code == b"JFK", code != other, code < other, other >= b"ab", code < b"JFKXY"),
            *(name == "é", name <= "ab", code in (b"a", b"LGA"), len(code), len(name)),
            *(code.startswith(b"JF"), name.endswith(("c", "X")), b"b" in other, code in other),
            *(bool(code), max(code, other), code[1:3], "long" if len(name) > 2 else name),
            *(code[-1] if code else 0, name[0] == "a" if name else False),
        )

    assert_as_numpy(backend, facts)


def test_times(backend):
    noon, hour = np.datetime64("1970-01-02T12"), datetime.timedelta(hours=1)

    def facts(r):
        left, came, wait = r["left"], r["came"], r["wait"]
        late = wait
        late += np.timedelta64(r["n"], "m")
        return (
            *(came - left, left + wait, wait + left, left - wait, late, -wait, abs(wait)),
            *(came < left, came != came, came >= noon, wait > -wait, np.isnat(left)),
            *(wait * r["n"], 1.5 * wait, wait / r["n"], wait // 7, wait / 2.5),
            *(wait / np.timedelta64(1, "h"), wait // late, wait % late),
            *(left.astype("M8[M]"), came.astype(np.int64), np.maximum(left, came)),
            came > np.datetime64("1970-01-03"),
        )

    assert_as_numpy(backend, facts)
    rows = table()
    later = sw.transform(lambda r: r.wait > hour, backend.put(rows))
    assert_same_values(host(later), rows["wait"] > np.timedelta64(hour))


def test_new_strings_and_times_compile_nothing(backend):
    skip_emulator(backend)
    rows, compiled = table(), []
    for code, day in ((b"a", 1), (b"JFK", -3), (b"", 9), (b"JFKX too", 0)):
        start = np.datetime64(day, "D")
        found = sw.count(backend.put(rows), lambda r: r.code == code or r.came < start)  # noqa: B023
        assert found == np.count_nonzero((rows["code"] == code) | (rows["came"] < start))
        compiled.append(sw.cache_info().loaded)
    assert compiled[0] == compiled[2]


def test_a_string_that_was_read_does_not_change(backend):
    skip_emulator(backend)

    def swapped(r):
        copy = r.copy()
        copy.code, copy.other = copy.other, copy.code
        return copy

    rows = table()
    expected = rows.copy()
    expected["code"], expected["other"] = rows["other"], rows["code"]
    assert_same_values(host(sw.transform(swapped, backend.put(rows))), expected)


def test_in_c(backend):
    source = """Facts facts(Row r) {
        return sw_make(Facts, sw_string_equal(r.code.chars, "JFK"),
                       (int8_t)sw_string_compare(r.code.chars, r.other.chars),
                       sw_string_length(r.sw_field_the_20name.chars),
                       sw_time_subtract(r.came, r.wait));
    }"""
    rows, facts = table(), np.dtype("?,i1,i4,M8[s]")
    found = host(sw.transform(sw.c_op(source), backend.put(rows), dtype=facts))
    order = (rows["code"] > rows["other"]).astype("i1") - (rows["code"] < rows["other"])
    columns = rows["code"] == b"JFK", order, np.strings.str_len(rows["the name"])
    expected = np.rec.fromarrays([*columns, rows["came"] - rows["wait"]], facts)
    assert_same_values(found, np.asarray(expected).view(facts))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda r: r.code == "JFK", TypeError, "S4 goes with b'bytes'"),
        (lambda r: r.code == 3, TypeError, "expected a string"),
        (lambda r: r.code + r.other, sw.CompileError, r"'\+' on a string"),
        (lambda r: r.code[-2:], sw.CompileError, "from the end"),
        (lambda r: r.left + r.came, TypeError, r"no '\+' between"),
        (lambda r: r.left > 3, TypeError, "no '>' between"),
        (lambda r: r.left + np.timedelta64(1, "M"), TypeError, "units do not convert"),
        (lambda r: r.left < np.datetime64("soon"), ValueError, "soon"),
        (lambda r: r.code if r.n else r.left, TypeError, "one path gives"),
        (lambda r: [c for c in r.left], TypeError, "cannot iterate"),  # noqa: C416
    ],
)
def test_faults(function, error, message):
    with pytest.raises(error, match=message):
        sw.transform(function, table(2))


def test_a_difference_of_times_is_no_fold():
    with pytest.raises(ValueError, match="associative"):
        sw.reduce(np.arange(50_000).view("m8[s]"), lambda a, b: a - b)
