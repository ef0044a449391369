/* Conversions between float and float16 or bfloat16, in place of cuda_fp16.h. Operators see both
 * types as float: a load widens, and a store rounds to nearest even. Only programs that have one of
 * these types, or name one of these functions, include this file. */
#pragma once
#include "device/prelude.h"

SW_FUNCTION float sw_bits_float(uint32_t bits) {
    float x;
    sw_move_bytes(&x, &bits, 4);
    return x;
}

SW_FUNCTION float sw_from_bfloat16(uint16_t half) { return sw_bits_float((uint32_t)half << 16); }

SW_FUNCTION uint16_t sw_to_bfloat16(float x) {
    uint32_t bits = sw_float_bits(x);
    return (uint16_t)(x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

SW_FUNCTION float sw_from_float16(uint16_t half) {
#if defined(SW_HAS_PTX) && SW_HAS_PTX
    return swath::widen_float16(half);
#else
    /* Scaling by 2^112 moves the exponent's bias and normalises subnormals. */
    uint32_t shifted = (uint32_t)(half & 0x7fff) << 13;
    uint32_t bits = sw_float_bits(sw_bits_float(shifted) * 0x1p112f);
    bits |= shifted >= 0x0f800000 ? 0x7f800000 : 0;
    return sw_bits_float(bits | (uint32_t)(half & 0x8000) << 16);
#endif
}

SW_FUNCTION uint16_t sw_to_float16(float x) {
#if defined(SW_HAS_PTX) && SW_HAS_PTX
    return swath::narrow_to_float16(x);
#else
    uint32_t bits = sw_float_bits(x), size = bits & 0x7fffffff;
    /* Below 2^-14, adding 0.5 rounds to a multiple of 2^-24, which is the subnormal's value. */
    uint32_t subnormal = sw_float_bits(sw_bits_float(size) + 0.5f) - 0x3f000000;
    uint32_t normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
    /* A mask chooses between those, since GCC does not vectorise a float operation under a branch.
     */
    uint32_t is_normal = 0 - (uint32_t)(size >= 0x38800000);
    uint32_t finite = (normal & is_normal) | (subnormal & ~is_normal);
    uint32_t half = (finite < 0x7c00 ? finite : 0x7c00) | (uint32_t)(size > 0x7f800000) << 9;
    return (uint16_t)(half | (bits >> 16 & 0x8000));
#endif
}

/* Narrows a double to float by round-to-odd: an inexact result is truncated and gets its last bit
 * set. Rounding that to 16 bits gives the same as rounding `x` directly, with no double-rounding
 * error. */
SW_FUNCTION float sw_round_to_odd(double x) {
    float nearest = (float)x;
    if (nearest == x || x != x) return nearest;
    uint32_t away_from_zero = x < 0 ? nearest < x : nearest > x;
    return sw_bits_float((sw_float_bits(nearest) - away_from_zero) | 1);
}

/* A number as a float that is safe to round to 16 bits. */
#define SW_AS_FLOAT(x) (sizeof(x) == 8 ? sw_round_to_odd((double)(x)) : (float)(x))
/* The nearest value of the 16-bit type, as a float. */
#define sw_round_float16(x) sw_from_float16(sw_to_float16(SW_AS_FLOAT(x)))
#define sw_round_bfloat16(x) sw_from_bfloat16(sw_to_bfloat16(SW_AS_FLOAT(x)))
