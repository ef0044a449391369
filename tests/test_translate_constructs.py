"""Each supported construct, against Python running the same function."""

import dataclasses
import functools
import math
import operator
import sys

import numpy as np
import pytest

import swath as sw
from swath._operators.translator import translate
from swath._types.dtypes import BFLOAT16

WHOLE = np.arange(-9, 40)
REAL = np.array([-7.5, -2.5, -1.0, -0.25, 0.0, 0.125, 0.5, 1.0, 1.5, 2.5, 9.75])
MATRIX = np.dtype((np.float32, (4, 4)))


@sw.struct
class Pixel:
    r: np.uint8
    g: np.uint8
    b: np.uint8


@sw.struct
class Pose:
    m: MATRIX


@sw.struct
class Spectrum:
    k: np.int32
    v: np.dtype((np.float32, 255))


def filled(dtype, count=9, seed=0):
    """Small whole numbers, on which all arithmetic is exact."""
    data = np.zeros(count, dtype)
    rng = np.random.default_rng(seed)

    def fill(part):
        for name in part.dtype.names or ():
            fill(part[name])
        if not part.dtype.names:
            part[...] = rng.integers(0, 6, part.shape)

    fill(data)
    return data


def flat(value):
    """The numbers in a result, in order."""
    if not isinstance(value, tuple | list):
        value = np.asarray(value).tolist()
    return [n for part in value for n in flat(part)] if isinstance(value, tuple | list) else [value]


def agrees(op, *arrays, backend=None, tolerance=0.0):
    if backend:
        actual = backend.get(sw.transform(op, *map(backend.put, arrays)))
    else:
        actual = sw.transform(op, *arrays)
    columns = [a.view(np.recarray) if a.dtype.names else a.tolist() for a in arrays]
    with np.errstate(all="ignore"):
        for result, *operands in zip(actual, *columns, strict=True):
            np.testing.assert_allclose(
                flat(result), flat(op(*operands)), rtol=tolerance, err_msg=f"for {operands}"
            )
    return actual


def source_of(op, *dtypes):
    return translate(op, tuple(map(np.dtype, dtypes))).source


# Control flow


def collatz(n):
    count = 0
    while n > 1:
        n = 3 * n + 1 if n & 1 else n >> 1
        count += 1
    return count


def smallest_factor(n):
    for factor in range(2, n):
        if n % factor == 0:
            break
    else:
        return -1
    return factor


def skipping(n):
    total = step = 0
    while True:
        step += 1
        if step % 3 == 0:
            continue
        if step > n:
            return total
        for k in range(step, 0, -2):
            if k == 5:
                continue
            total += k


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def graded(n):
    match n:
        case 0 | 1:
            return 10
        case 2:
            return 20
    if (half := n // 2) > 10:
        return half
    elif 3 < n <= 7 or not n % 5:
        return -n
    return (n and 7) + (n % 4 or 9)


def test_control_flow(backend):
    functions = collatz, smallest_factor, skipping, fibonacci, graded
    agrees(lambda n: [function(n) for function in functions], WHOLE, backend=backend)


def test_range_with_a_step_from_the_data():
    agrees(lambda n: (sum(range(n, 3, n % 5 - 7)), sum(range(0, n, n % 3 + 1))), WHOLE)


def test_a_loop_variable_takes_the_type_of_what_joins_it():
    def op(x):
        total, best = 0, 0
        for k in range(100):
            total += x.weight
            best = max(best, x.level) if k else best
        return total, best

    result = agrees(op, filled([("weight", "f4"), ("level", "u1")]))
    assert result.dtype[0] == np.float32
    assert result.dtype[1] == np.uint8


def test_branches_join_before_what_follows_them():
    op = lambda n, y: (n if n > 0 else 0.5) * y  # noqa: E731
    assert agrees(op, WHOLE, WHOLE.astype("f4")).dtype == np.float64


def test_tuples_and_lists():
    def op(n):
        (a, b), *middle, last = (n, n + 1), 2, 3.5, n * n
        row = [a, b, *middle]
        row[n % 2] += 100
        row.append(last)
        row += [7]
        return (
            row,
            (a, b)[::-1] + (1,) * 2,
            (4, 8, 15, 16, 23, 42)[n % 6],
            ((1, 2), (3, 4))[n & 1][-1],
            (n % 3, n) < (1, 20),
            n in (1, 5, b),
            n not in {2, 3},
            n in range(3, 30, 4),
            len(row),
        )

    agrees(op, WHOLE)


def test_comprehensions_and_generators():
    def evens(limit):
        for k in range(limit):
            if k % 2 == 0:
                yield k

    def op(n):
        squares = [k * k + n for k in range(5)]
        return (
            [[row * column for column in squares[:2]] for row in squares if True],
            tuple(a - b for a, b in zip(squares, reversed(squares), strict=True)),
            sum(k * v for k, v in enumerate(squares, 1) if v > 10),
            sum(evens(n)),
            sum(k * v for k, v in zip(range(n), squares, strict=False)),
            math.prod(k % 3 + 1 for k in range(n)),
            any(v == 9 for v in squares),
            all(v > 0 for v in squares),
            max(squares, key=lambda v: v % 7),
            min((v % 5, v) for v in squares),
        )

    agrees(op, WHOLE)


# Calls


def scaled(x, factor=3, *, offset=1):
    return x * factor + offset


def compose(f, g):
    return lambda x: f(g(x))


def power(x, n):
    return 1 if n == 0 else x * power(x, n - 1)


def test_calls():
    def total(*terms):
        return sum(terms)

    halve = functools.partial(scaled, factor=0.5)
    chain = compose(scaled, compose(halve, abs))

    def op(n):
        calls = 0

        def bump(by=n):
            nonlocal calls
            calls += by

        bump()
        if n > 3:
            bump(2)
        arguments = n, 5
        return (
            scaled(n),
            scaled(*arguments),
            scaled(offset=n, x=2),
            halve(n, offset=0),
            total(n, 1, 2),
            chain(n),
            power(n, 3),
            operator.sub(n, 2),
            sw.maximum(n, 2),
            calls,
        )

    agrees(op, WHOLE)


def test_any_callable_is_an_operator():
    @dataclasses.dataclass
    class Shift:
        by: int

        def __call__(self, x):
            return self.twice(x) - self.by

        def twice(self, x):
            return x + 2 * self.by

    for op in (Shift(4), Shift(5).twice, functools.partial(scaled, 7), abs, np.square):
        agrees(op, WHOLE)


def test_an_unused_branch_may_hold_anything():
    def op(x, weights=None, mode="twice"):
        if weights is not None:
            return weights[x]
        if mode == "twice":
            return 2 * x
        raise ValueError(mode)

    agrees(op, WHOLE)


# Functions of numbers


def test_builtins(backend):
    def op(x):
        n = int(x * 4)
        return (
            (min(x, 1), max(x, -1, n), abs(x), abs(n), round(x), round(x, 1), round(n, -1)),
            (float(n), bool(x), divmod(n, 3), divmod(x, -2), pow(n, 7), 2**-2 * n**0, float("inf")),
            (n.bit_count(), n.bit_length(), math.gcd(n, 12), math.isqrt(n * n + abs(n))),
            (np.iinfo(np.int16).max, np.finfo("f4").eps, math.pi, x / 2**70, x * 10**40),
        )

    agrees(op, REAL, backend=backend)


def test_isqrt_is_exact():
    roots = np.array([0, 1, 2**26 + 1, 2**31 - 1, 2**32 - 1], np.uint64)
    values = np.concatenate([roots * roots, roots * roots - np.uint64(1)])
    assert sw.transform(math.isqrt, values).tolist() == [math.isqrt(n) for n in values.tolist()]


MATH = (
    "acos asin asinh atan atanh cbrt ceil cos cosh degrees erf erfc exp exp2 expm1 fabs floor "
    "gamma isfinite isinf isnan lgamma log log10 log1p log2 radians sin sinh sqrt tan tanh trunc"
)
MATH_PAIRS = "atan2 copysign fmod hypot log pow remainder"
NUMPY = (
    "absolute arccos arccosh arcsin arcsinh arctan arctanh cbrt ceil cos cosh deg2rad exp exp2 "
    "expm1 fabs floor isfinite isinf isnan log log10 log1p log2 logical_not negative rad2deg rint "
    "round sign signbit sin sinh sqrt square tan tanh trunc"
)
NUMPY_PAIRS = (
    "add arctan2 copysign divide equal floor_divide fmax fmin fmod greater hypot less_equal "
    "logaddexp logical_and logical_or logical_xor maximum minimum multiply nextafter power "
    "remainder subtract"
)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f2", 2e-3), ("f4", 1e-5), ("f8", 1e-13)])
def test_math(backend, dtype, tolerance):
    single = [getattr(math, name) for name in MATH.split()]
    double = [getattr(math, name) for name in MATH_PAIRS.split()]

    def op(x, y):
        others = math.acosh(y), math.hypot(x, y, 2)
        return others, [f(x) for f in single], [f(y, x) for f in double]

    x, y = np.array([[0.125, 0.375, 0.75], [1.5, 2.25, 7.0]], dtype)
    result = agrees(op, x, y, backend=backend, tolerance=tolerance)
    assert result.dtype[0][0] == np.promote_types(dtype, "f4")


def test_numpy_functions(backend):
    single = [getattr(np, name) for name in NUMPY.split()]
    double = [getattr(np, name) for name in NUMPY_PAIRS.split()]

    def op(x, y):
        others = np.clip(x, -1, y), np.where(x > y, x, 0), np.divmod(x, y)
        return others, [f(x) for f in single], [f(x, y) for f in double]

    values = [np.nan, -np.inf, -2.5, -0.0, 0.75, 3.0, np.inf]
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))
    agrees(op, x, y, backend=backend, tolerance=1e-13)


def test_numpy_functions_of_integers():
    single = np.sign, np.floor, np.invert, np.bitwise_count
    double = np.fmod, np.gcd, np.maximum, np.bitwise_xor, np.left_shift
    agrees(lambda n: ([f(n) for f in single], [f(n, 4) for f in double]), WHOLE)


@pytest.mark.skipif(sys.version_info < (3, 13), reason="math.fma is new in 3.13")
def test_only_fma_is_fused():
    result = sw.transform(lambda x: (math.fma(x, 10, -1), x * 10 - 1), np.array([0.1]))
    assert result.tolist() == [(math.fma(0.1, 10, -1), 0.0)]


@pytest.mark.parametrize(("dtype", "tolerance"), [("c8", 1e-5), ("c16", 1e-14)])
def test_complex_numbers(backend, dtype, tolerance):
    def op(z, w):
        escaped = z
        for _ in range(40):
            if abs(escaped) > 2:
                break
            escaped = escaped * 0.5 + 1j
        return (
            (z * w + 2, z - w, z / w, w / 2, -z, z**3, w**-1, z.conjugate(), escaped),
            (abs(z), z.real, z.imag, z == w, np.exp(z), np.angle(w), complex(z.imag, 1)),
            z if z.real > 0 else 0,
        )

    z, w = np.array([[1 + 2j, -0.5j, 3, 2 - 1j], [3 - 1j, 0.25 + 4j, -2j, 2 - 1j]], dtype)
    result = agrees(op, z, w, backend=backend, tolerance=tolerance)
    assert result.dtype[0][0] == dtype


# Records and subarrays


def test_fields_by_name_position_and_unpacking(backend):
    layout = [("class", ">i2"), ("a b", "u1"), ("inner", [("min", "f4"), ("v", "i4", (2, 3))])]

    def op(x):
        first, second, (low, _) = x
        return x["class"], x["a b"], x[1], first + second + low, x.inner["min"], x[-1]["v"][1, -1]

    agrees(op, filled(layout), backend=backend)


def test_struct_constructors_narrow_by_wrapping():
    result = sw.transform(lambda n: Pixel(n, b=n * 100, g=-1), np.array([3, 260]))
    assert result.dtype == Pixel.dtype
    assert result.tolist() == [(3, 255, 44), (4, 255, 144)]


def test_a_tuple_that_joins_a_record_fills_it():
    pixels = filled(Pixel.dtype)
    result = agrees(lambda p: p if p.g > 2 else (p.b, 0, 255), pixels)
    assert result.dtype == Pixel.dtype


def test_a_tuple_that_does_not_fit_a_record_widens_it():
    def op(p):
        for _ in range(p.b):
            p = (p[0] + 0.5, 300, p[2] // 2)
        return p

    result = agrees(op, filled(Pixel.dtype))
    assert result.dtype == np.dtype([("r", "f8"), ("g", "i8"), ("b", "u1")], align=True)


def test_records_compare_field_by_field():
    a, b = filled(Pixel.dtype, 200), filled(Pixel.dtype, 200, seed=1)
    result = sw.transform(lambda p, q: (p == q, p < q, max(p, q)), a, b)
    pairs = zip(a.tolist(), b.tolist(), strict=True)
    assert result.tolist() == [(p == q, p < q, max(p, q)) for p, q in pairs]


def product_by_loops(a, b):
    m = np.zeros((4, 4), np.float32)
    for i in range(4):
        for j in range(4):
            for k in range(4):
                m[i, j] += a.m[i, k] * b.m[k][j]
    return Pose(m)


def test_matrix_products(backend):
    def op(a, b):
        rows = [[sum(a.m[i][k] * b.m[k][j] for k in range(4)) for j in range(4)] for i in range(4)]
        return product_by_loops(a, b), Pose(rows), a.m @ b.m, a.m @ b.m[0], np.dot(a.m[1], b.m[2])

    agrees(op, filled(Pose.dtype), filled(Pose.dtype, seed=1), backend=backend)


def test_short_loops_leave_straight_code():
    assert "goto" not in source_of(product_by_loops, Pose.dtype, Pose.dtype)


def test_large_subarrays(backend):
    def op(a, b):
        changed = a.copy()
        peak = 0
        for i in range(len(a.v)):
            changed.v[i] = max(a.v[i], b.v[254 - i])
            if a.v[i] > a.v[peak]:
                peak = i
        return Spectrum(peak, a.v + 2 * b.v), a.v.sum(), max(b.v), (a.v > b.v).any(), changed

    a, b = filled(Spectrum.dtype, 3), filled(Spectrum.dtype, 3, seed=1)
    agrees(op, a, b, backend=backend)
    source = source_of(op, a.dtype, b.dtype)
    assert len(source) < 20_000
    assert "sw_bounds" not in source


def test_local_arrays_and_views():
    def op(x):
        counts = np.zeros(6, np.int32)
        for row in x.m:
            for item in row:
                counts[int(item)] += 1
        alias, tail, before = np.asarray(counts), counts[3:], counts[0]
        alias[0] = 50
        tail *= 2
        counts[1:] = counts[:-1]
        counts[:] = counts[::-1]
        spread = np.sqrt(x.m * x.m) - np.array([1, 2, 3, 4]) + np.eye(4)
        return (
            counts,
            before,
            spread,
            np.full_like(tail, 3),
            x.m.max(),
            x.m.shape,
            -x.m[0].astype(int),
        )

    agrees(op, filled(Pose.dtype))


def test_arrays_carried_round_a_loop():
    def op(x, n):
        previous, current = x.m[0], x.m[1]
        for _ in range(n):
            previous, current = current, (previous + current) % 7
        return previous, current

    agrees(op, filled(Pose.dtype), np.arange(9))


@pytest.mark.parametrize(
    "op",
    [
        lambda x, i: x.m[i % 4, i & 3],
        lambda x, i: x.m[0][max(0, min(i, 3))],
        lambda x, i: x.m[1][i % 8 - 4],
        lambda x, i: sum(x.m[k][k] for k in range(i % 3, 4)),
    ],
)
def test_an_index_that_is_surely_in_range_needs_no_check(op):
    assert "sw_bounds" not in source_of(op, Pose.dtype, "i8")
    agrees(op, filled(Pose.dtype, len(WHOLE)), WHOLE)


def test_other_indices_are_checked(backend):
    def op(x, i):
        return x.m[i][0], (1, 2.5, 3, 4)[i]

    poses = filled(Pose.dtype, 8)
    agrees(op, poses, np.arange(-4, 4), backend=backend)
    for bad in (4, -5, 2**40, -(2**63)):
        with pytest.raises(IndexError):
            backend.get(sw.transform(op, backend.put(poses), backend.put(np.full(8, bad))))


def test_bfloat16_rounds_after_each_operation(backend):
    def op(x):
        return np.float32(x + 2.0**-8 + 2.0**-8), np.float32(x + 2.0**-7)

    ones = sw.transform(lambda x: x, backend.put(np.ones(2, "f4")), dtype=BFLOAT16)
    assert sw.asarray(sw.transform(op, ones)).get().tolist() == [(1, 1 + 2**-7)] * 2
