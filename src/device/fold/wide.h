/* The wide forms in which the built-in sum and product carry a float. Each has three macros on
 * variables: WIDEN(wide, x), COMBINE(result, a, b) and NARROW(x, wide). T is float or double. */
#pragma once
#include "device/prelude.h"

/* A compensated pair. `low` gathers what each addition to `high` rounded away (Knuth's two-sum). */
#define SW_PAIR_WIDEN(T, wide, x) ((wide).high = (x), (wide).low = 0)
#define SW_PAIR_COMBINE(T, result, a, b)                                                           \
    do {                                                                                           \
        const T sum = (a).high + (b).high, from_b = sum - (a).high;                                \
        (result).low = ((a).high - (sum - from_b)) + ((b).high - from_b) + (b).low + (a).low;      \
        (result).high = sum;                                                                       \
    } while (0)
/* `low` is NaN once `high` is not finite, and adding a zero would lose the sign of -0.0. */
#define SW_PAIR_NARROW(T, x, wide)                                                                 \
    ((x) = (wide).low != 0 && (wide).low == (wide).low ? (wide).high + (wide).low : (wide).high)

/* A float in a double. Most GPUs outside data centres run doubles at a 32nd of the speed or less,
 * so there the same eight bytes hold a pair of floats. */
#if defined(SW_PORTABLE) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 &&                     \
                             __CUDA_ARCH__ != 900 && __CUDA_ARCH__ != 1000)
typedef struct {
    float high, low;
} sw_float_pair;

SW_FUNCTION sw_float_pair sw_as_pair(double bits) {
    sw_float_pair pair;
    sw_move_bytes(&pair, &bits, 8);
    return pair;
}

SW_FUNCTION double sw_pair_bits(float high, float low) {
    const sw_float_pair pair = {high, low};
    double bits;
    sw_move_bytes(&bits, &pair, 8);
    return bits;
}

/* Moving what it can of `low` into `high` keeps `low` small enough not to round in its turn. */
SW_FUNCTION double sw_add_float_pairs(sw_float_pair a, sw_float_pair b) {
    sw_float_pair total;
    float high;
    SW_PAIR_COMBINE(float, total, a, b);
    SW_PAIR_NARROW(float, high, total);
    return sw_pair_bits(high, total.low - (high - total.high));
}
#define SW_DOUBLE_WIDEN(T, wide, x) ((wide) = sw_pair_bits(x, 0))
#define SW_DOUBLE_COMBINE(T, result, a, b)                                                         \
    ((result) = sw_add_float_pairs(sw_as_pair(a), sw_as_pair(b)))
#define SW_DOUBLE_NARROW(T, x, wide) ((x) = sw_as_pair(wide).high)
#else
#define SW_DOUBLE_WIDEN(T, wide, x) ((wide) = (x))
#define SW_DOUBLE_COMBINE(T, result, a, b) ((result) = (a) + (b))
#define SW_DOUBLE_NARROW(T, x, wide) ((x) = (float)(wide))
#endif

/* Powers of two, and a float's exponent, which is kept where its negative is a normal float's. */
#define SW_DEFINE_EXPONENTS(T, Bits, FRACTION_BITS, BIAS)                                          \
    SW_FUNCTION T sw_two_to_##T(int32_t exponent) {                                                \
        const Bits bits = (Bits)(exponent + (BIAS)) << (FRACTION_BITS);                            \
        T power;                                                                                   \
        sw_move_bytes(&power, &bits, sizeof bits);                                                 \
        return power;                                                                              \
    }                                                                                              \
    SW_FUNCTION int32_t sw_exponent_of_##T(T x) {                                                  \
        const int32_t field = (int32_t)(sw_##T##_bits(x) >> (FRACTION_BITS)) & (2 * (BIAS) + 1);   \
        return field - (BIAS) < (BIAS) ? field - (BIAS) : (BIAS)-1;                                \
    }                                                                                              \
    /* Three factors reach from any normal number to zero or to infinity. */                       \
    SW_FUNCTION T sw_scaled_##T(T x, int32_t exponent) {                                           \
        if (exponent == 0) return x;                                                               \
        const int32_t most = 3 * ((BIAS)-1) - 2;                                                   \
        const int32_t all = exponent < -most ? -most : exponent > most ? most : exponent;          \
        const T third = sw_two_to_##T(all / 3);                                                    \
        return x * third * third * sw_two_to_##T(all - 2 * (all / 3));                             \
    }
SW_DEFINE_EXPONENTS(float, uint32_t, 23, 127)
SW_DEFINE_EXPONENTS(double, uint64_t, 52, 1023)

/* Exponents stop far outside a float's range, where the loop has long given zero or infinity. */
SW_FUNCTION int32_t sw_add_exponents(int32_t a, int32_t b) {
    const int32_t most = 1 << 29, sum = a + b;
    return sum < -most ? -most : sum > most ? most : sum;
}

/* A number of moderate size and a separate exponent, so that no partial product overflows or
 * underflows. Most numbers are moderate already, and take no more than a test. */
#define SW_MODERATE(T) (sizeof(T) == 4 ? (T)0x1p32 : (T)0x1p256)
#define SW_IS_MODERATE(T, size) ((size) <= SW_MODERATE(T) && (size) >= 1 / SW_MODERATE(T))
#ifdef __CUDA_ARCH__
#define SW_ABS_float fabsf
#define SW_ABS_double fabs
#else
#define SW_ABS_float __builtin_fabsf
#define SW_ABS_double __builtin_fabs
#endif
#define SW_SCALED_SET(T, wide, x, first, second)                                                   \
    do {                                                                                           \
        (wide).scaled = (x), (wide).exponent = (first);                                            \
        if (__builtin_expect(!SW_IS_MODERATE(T, SW_ABS_##T((wide).scaled)) || (second), 0)) {      \
            const int32_t exponent = sw_exponent_of_##T((wide).scaled);                            \
            (wide).scaled *= sw_two_to_##T(-exponent);                                             \
            (wide).exponent = sw_add_exponents(first, (second) + exponent);                        \
        }                                                                                          \
    } while (0)
#define SW_SCALED_WIDEN(T, wide, x) SW_SCALED_SET(T, wide, x, 0, 0)
#define SW_SCALED_COMBINE(T, result, a, b)                                                         \
    SW_SCALED_SET(T, result, (a).scaled *(b).scaled, (a).exponent, (b).exponent)
#define SW_SCALED_NARROW(T, x, wide) ((x) = sw_scaled_##T((wide).scaled, (wide).exponent))

/* A complex number and a separate exponent, which follows its larger part. */
#define SW_SCALED_COMPLEX_SET(T, wide, x, y, first, second)                                        \
    do {                                                                                           \
        const T real = (x), imag = (y);                                                            \
        const T size = SW_ABS_##T(SW_ABS_##T(real) > SW_ABS_##T(imag) ? real : imag);              \
        const int32_t exponent = SW_IS_MODERATE(T, size) ? 0 : sw_exponent_of_##T(size);           \
        (wide).scaled.real = real * sw_two_to_##T(-exponent);                                      \
        (wide).scaled.imag = imag * sw_two_to_##T(-exponent);                                      \
        (wide).exponent = sw_add_exponents(first, (second) + exponent);                            \
    } while (0)
#define SW_SCALED_COMPLEX_WIDEN(T, wide, z) SW_SCALED_COMPLEX_SET(T, wide, (z).real, (z).imag, 0, 0)
#define SW_SCALED_COMPLEX_COMBINE(T, result, a, b)                                                 \
    SW_SCALED_COMPLEX_SET(T, result,                                                               \
                          (a).scaled.real *(b).scaled.real - (a).scaled.imag * (b).scaled.imag,    \
                          (a).scaled.real * (b).scaled.imag + (a).scaled.imag * (b).scaled.real,   \
                          (a).exponent, (b).exponent)
#define SW_SCALED_COMPLEX_NARROW(T, z, wide)                                                       \
    ((z).real = sw_scaled_##T((wide).scaled.real, (wide).exponent),                                \
     (z).imag = sw_scaled_##T((wide).scaled.imag, (wide).exponent))
