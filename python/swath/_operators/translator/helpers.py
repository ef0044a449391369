"""C functions for the operations that C lacks or leaves undefined.

In their text, `T` is the working type, and `UNSIGNED` the one in which it wraps.
"""

from .datatypes import INT128, Scalar
from .program import Program

_HELPERS = {
    # A negative quotient rounds down if its dividend and result are both complemented. So one
    # unsigned division serves, which for a constant divisor is a multiplication and a shift.
    "floor_divide": """T NAME(T a, T b) {
    if (b == 0) return 0;
    UNSIGNED flip = 0 - (UNSIGNED)(b < 0 ? a > 0 : a < 0), turn = 0 - (UNSIGNED)(b < 0);
    return (T)((((a ^ turn) - turn) ^ flip) / ((b ^ turn) - turn) ^ flip);
}""",
    "modulo": """T NAME(T a, T b) {
    if (b == 0) return 0;
    UNSIGNED flip = 0 - (UNSIGNED)(b < 0 ? a > 0 : a < 0), turn = 0 - (UNSIGNED)(b < 0);
    UNSIGNED size = (b ^ turn) - turn, rest = (((a ^ turn) - turn) ^ flip) % size;
    return (T)((((rest ^ flip) + (size & flip)) ^ turn) - turn);
}""",
    "real_floor_divide": """T NAME(T a, T b) {
    if (b == 0) return a / b;
    T rest = fmod(a, b), quotient = (a - rest) / b;
    if (rest != 0 && (b < 0) != (rest < 0)) quotient -= 1;
    if (quotient == 0) return copysign((T)0, a / b);
    T whole = floor(quotient);
    return quotient - whole > (T)0.5 ? whole + 1 : whole;
}""",
    "real_modulo": """T NAME(T a, T b) {
    T rest = fmod(a, b);
    if (rest == 0) return copysign((T)0, b);
    return (b < 0) != (rest < 0) ? rest + b : rest;
}""",
    "power": """T NAME(T a, T b) {
    if (b <= 0 && b != 0 && a != 1 && a != (T)-1) return 0;
    UNSIGNED result = 1, square = (UNSIGNED)a;
    for (uint64_t rest = (uint64_t)b; rest != 0; rest >>= 1) {
        if (rest & 1) result *= square;
        square *= square;
    }
    return (T)result;
}""",
    "bit_count": """T NAME(T a) {
    a -= a >> 1 & 0x5555555555555555uL;
    a = (a & 0x3333333333333333uL) + (a >> 2 & 0x3333333333333333uL);
    return ((a + (a >> 4)) & 0x0f0f0f0f0f0f0f0fuL) * 0x0101010101010101uL >> 56;
}""",
    "bit_length": """T NAME(T a) {
    T length = 0;
    for (int shift = 32; shift > 0; shift >>= 1) {
        int step = a >> shift ? shift : 0;
        a >>= step;
        length += step;
    }
    return length + a;
}""",
}


def helper(program: Program, operation: str, of: Scalar, *arguments: str) -> str:
    """Adds the helper's definition to the program, and returns the C expression that calls it."""
    name = f"py_{operation}_{of.c}"
    text = _HELPERS[operation].replace("T", of.c).replace("NAME", name)
    text = text.replace("UNSIGNED", f"unsigned {of.c}" if of is INT128 else f"uint{of.bits}_t")
    program.helpers[name] = f"static inline {text}\n\n"
    return f"{name}({', '.join(arguments)})"
