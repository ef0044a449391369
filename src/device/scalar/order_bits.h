/* Radix keys: order-preserving maps from numbers to unsigned integers, like CUB's TwiddleIn and
 * TwiddleOut. Unlike those, the `_order` maps follow NumPy: -0.0 ties with 0.0, and NaN and NaT
 * come last, in descending order too. */
#pragma once
#include "device/prelude.h"

/* Defines sw_<name>_order(), a float's radix key, and sw_<name>_from_order(), which turns a key
 * back into the float's bits. Every NaN gets the key of NumPy's default NaN, so only that NaN
 * survives the round trip, and -0.0 comes back as 0.0. */
#define SW_DEFINE_FLOAT_BITS(name, Float, Bits, QUIET_NAN, bits_of, is_nan)                        \
    SW_FUNCTION Bits sw_##name##_order(Float x, bool descending) {                                 \
        const Bits sign = (Bits)1 << (8 * sizeof(Bits) - 1);                                       \
        Bits bits = bits_of(x);                                                                    \
        bits = bits & sign ? 0 - bits : bits | sign;                                               \
        return is_nan(x) ? sign | (QUIET_NAN) : descending ? 0 - bits : bits;                      \
    }                                                                                              \
    SW_FUNCTION Bits sw_##name##_from_order(Bits bits, bool descending) {                          \
        const Bits sign = (Bits)1 << (8 * sizeof(Bits) - 1);                                       \
        if (descending && bits != (sign | (QUIET_NAN))) bits = 0 - bits;                           \
        return bits & sign ? bits ^ sign : 0 - bits;                                               \
    }
#define SW_IS_NAN(x) ((x) != (x))
SW_DEFINE_FLOAT_BITS(float, float, uint32_t, 0x7fc00000U, sw_float_bits, SW_IS_NAN)
SW_DEFINE_FLOAT_BITS(double, double, uint64_t, 0x7ff8000000000000U, sw_double_bits, SW_IS_NAN)

/* Defines sw_<Float>_radix() and its inverse, the keys of sw_sort_by_bits(). The zeros tie here
 * too, but each NaN keeps its bits, and sorts to the end that its sign bit says. */
#define SW_DEFINE_FLOAT_RADIX(Float, Bits)                                                         \
    SW_FUNCTION Bits sw_##Float##_radix(Float x, bool descending) {                                \
        const Bits sign = ~(~(Bits)0 >> 1);                                                        \
        Bits bits = sw_##Float##_bits(x);                                                          \
        bits = bits > sign ? ~bits : bits | sign;                                                  \
        return descending ? ~bits : bits;                                                          \
    }                                                                                              \
    SW_FUNCTION Bits sw_##Float##_from_radix(Bits bits, bool descending) {                         \
        const Bits sign = ~(~(Bits)0 >> 1);                                                        \
        if (descending) bits = ~bits;                                                              \
        return bits & sign ? bits ^ sign : ~bits;                                                  \
    }
SW_DEFINE_FLOAT_RADIX(float, uint32_t)
SW_DEFINE_FLOAT_RADIX(double, uint64_t)

/* The radix key of a datetime or timedelta. NaT, the lowest int64, gets the highest key. */
SW_FUNCTION uint64_t sw_time_order(int64_t ticks, bool descending) {
    const uint64_t bits = (uint64_t)ticks ^ (uint64_t)1 << 63;
    return descending ? ~bits : bits - 1;
}

/* Puts the low `bytes` bytes of `bits` at byte offset `at` of a zeroed multi-word key. Byte 0 is
 * the most significant byte of words[0]. */
SW_FUNCTION void sw_add_to_key(uint64_t *words, int at, uint64_t bits, int bytes) {
    bits <<= 64 - 8 * bytes;
    words[at / 8] |= bits >> at % 8 * 8;
    if (at % 8 + bytes > 8) words[at / 8 + 1] |= bits << (64 - at % 8 * 8);
}
