"""Operators whose variables take far more than a thread's usual stack.

Each of MAPS maps float64 to float64, and comes with the same function on Python's numbers.
"""

import math

import numpy as np

import swath as sw


def rational(x):
    v = np.full(8192, x)
    for _ in range(16):
        v = (v * 2 + v * 3 - v / 7 + v * v) / (v * v + 1)
    return v[int(x) % 8192]


# Every width of load and store, at indices that the compiler cannot know.
WIDTHS = """
typedef struct __attribute__((aligned(16))) { double a, b; } two;
typedef struct __attribute__((aligned(8))) { short s[4]; } four;
typedef struct __attribute__((aligned(4))) { unsigned char c[4]; } tiny;
double op(double x) {
    signed char bytes[1001];
    short shorts[1001];
    float floats[1001];
    two twos[1001];
    four fours[1001];
    tiny tinies[1001];
    int k = (int)x;
    for (int i = 0; i < 1001; i++) {
        two pair = {x + i, 0.5};
        four quad = {{(short)i, (short)k, (short)-i, 7}};
        tiny small = {{(unsigned char)(i % 200), 1, 2, (unsigned char)(k % 200)}};
        bytes[i] = (signed char)((i + k) % 200 - 100);
        shorts[i] = (short)(k - i), floats[i] = (float)(i + k);
        twos[i] = pair, fours[i] = quad, tinies[i] = small;
    }
    int at = k * 7 % 1000;
    four quad = fours[at];
    return bytes[at] + 2 * bytes[at + 1] + 3 * shorts[at] + floats[at] + twos[at].a * twos[at].b +
           quad.s[0] + 5 * quad.s[1] + 2 * quad.s[2] + quad.s[3] + fours[at].s[k % 4] +
           tinies[at].c[k % 4];
}"""


def widths(x):
    k = int(x)
    at = k * 7 % 1000
    quad, small = [at, k, -at, 7], [at % 200, 1, 2, k % 200]
    signed = (at + k) % 200 - 100 + 2 * ((at + 1 + k) % 200 - 100)
    rest = 3 * (k - at) + at + k + (x + at) / 2 + 5 * k - at + 7
    return signed + rest + quad[k % 4] + small[k % 4]


# Frames in nested calls; pointers that lead into a frame or elsewhere; a parameter's address; a
# recursive function without a frame; and the library's own array, for the sine of a large number.
CALLS = """
typedef struct { double weights[8]; } mix;
static const double table[4] = {10, 20, 30, 40};
static __attribute__((noinline)) double pick(const double *numbers, int i) { return numbers[i]; }
static __attribute__((noinline)) int fib(int n) { return n < 2 ? 1 : fib(n - 1) + fib(n - 2); }
static __attribute__((noinline)) double inner(const double *outer, mix m, int k) {
    double own[3000];
    for (int i = 0; i < 3000; i++) own[i] = outer[i] + m.weights[i % 8];
    return pick(own, k % 3000) + pick(k % 2 ? table : outer, k % 4);
}
double op(double x) {
    double numbers[3000];
    mix m;
    int k = (int)x;
    for (int i = 0; i < 3000; i++) numbers[i] = x * i;
    for (int i = 0; i < 8; i++) m.weights[i] = x + i;
    return inner(numbers, m, k) + numbers[k % 2999] + fib(k % 4) + sin(x * 1e20);
}"""


def calls(x):
    k = int(x)
    picked = x * (k % 3000) + x + k % 3000 % 8 + (10 * (k % 4 + 1) if k % 2 else x * (k % 4))
    return picked + x * (k % 2999) + [1, 1, 2, 3][k % 4] + math.sin(x * 1e20)


MAPS = {
    "rational": (rational, rational),
    "widths": (sw.c_op(WIDTHS), widths),
    "calls": (sw.c_op(CALLS), calls),
}


def record(size):
    return np.dtype([("key", "i8"), ("rest", "i8", size // 8 - 1)])


def larger(a, b):
    return b if b.key > a.key else a


def is_even(item):
    return item.key % 2 == 0


def before(a, b):
    return a.key < b.key


def negated(item):
    item = item.copy()
    item.key = -item.key
    return item


def record_cases(put, size, count=40):
    """For each algorithm, a call on records of `size` bytes, and the records that it must give."""
    rng = np.random.default_rng(0)
    words = rng.integers(0, 1 << 40, (count, size // 8))
    words[:, 0] = rng.permutation(count)
    host = words.view(record(size))[:, 0]
    keys, order, half = host["key"], np.argsort(host["key"]), count // 2
    x, ordered = put(host), put(host[order])
    groups, offsets = put(np.arange(count) // half), put(np.array([0, half, count]))
    sums = words.reshape(2, half, -1).cumsum(axis=1).view(host.dtype)[..., 0]
    flipped = host.copy()
    flipped["key"] *= -1
    return {
        "reduce": (lambda: sw.reduce(x, larger), host[order[-1]]),
        "scan": (lambda: sw.scan(x, larger), host[order[np.maximum.accumulate(keys)]]),
        "transform": (lambda: sw.transform(negated, x), flipped),
        "select": (lambda: sw.select(sw.map(negated, x), is_even), flipped[keys % 2 == 0]),
        "axis": (lambda: sw.scan(x.reshape(2, half), sw.add, axis=1), sums),
        "segmented_reduce": (lambda: sw.segmented_reduce(x, offsets, sw.add), sums[:, -1]),
        "segmented_scan": (lambda: sw.segmented_scan(x, offsets, sw.add), sums.ravel()),
        "reduce_by_key": (lambda: sw.reduce_by_key(groups, x, sw.add)[1], sums[:, -1]),
        "group_by": (lambda: sw.group_by(groups, x, sw.add)[1], sums[:, -1]),
        "sort": (lambda: sw.sort(x, key=lambda item: -item.key), host[order[::-1]]),
        "merge sort": (lambda: sw.sort(x, less=before), host[order]),
        "merge": (lambda: sw.merge(ordered, ordered, less=before), host[order].repeat(2)),
        "top_k": (lambda: sw.top_k(x, 3, key="key")[0], host[order[:-4:-1]]),
        "unique": (lambda: sw.unique(x), host[order]),
        "searchsorted": (lambda: sw.searchsorted(ordered, x, less=before), keys),
    }


ALGORITHMS = list(record_cases(np.asarray, 16))
