/* Fixed-size bignums for exact conversion between floats and decimal text. A number is unsigned,
 * and has `n` 32-bit limbs, least significant first. The caller chooses an `n` that cannot
 * overflow. */
#pragma once
#include "device/prelude.h"

SW_FUNCTION void sw_long_set(uint32_t *x, int n, uint64_t value) {
    for (int i = 0; i < n; i++, value >>= 32) x[i] = (uint32_t)value;
}

/* Sets x to x * factor + addend, and returns the carry out of the top limb. */
SW_FUNCTION uint32_t sw_long_multiply(uint32_t *x, int n, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (int i = 0; i < n; i++, carry >>= 32) x[i] = (uint32_t)(carry += (uint64_t)x[i] * factor);
    return (uint32_t)carry;
}

/* Multiplies x by base^exponent. Does nothing unless `exponent` is positive. */
SW_ROUTINE void sw_long_scale(uint32_t *x, int n, uint32_t base, int exponent) {
    while (exponent > 0) {
        uint64_t factor = 1;
        for (; exponent > 0 && factor * base >> 32 == 0; exponent--) factor *= base;
        sw_long_multiply(x, n, (uint32_t)factor, 0);
    }
}

/* The bit length of x, which is 0 for zero. */
SW_FUNCTION int sw_long_bits(const uint32_t *x, int n) {
    while (n > 1 && !x[n - 1]) n--;
    int bits = 32 * (n - 1);
    for (uint32_t top = x[n - 1]; top; top >>= 1) bits++;
    return bits;
}

/* The sign (-1, 0 or 1) of a + times * b - c, for a small `times`. */
SW_FUNCTION int sw_long_compare_sum(const uint32_t *a, int times, const uint32_t *b,
                                    const uint32_t *c, int n) {
    int64_t carry = 0;
    uint32_t rest = 0;
    for (int i = 0; i < n; i++, carry >>= 32)
        rest |= (uint32_t)(carry += (int64_t)a[i] + (int64_t)times * b[i] - c[i]);
    return carry < 0 ? -1 : carry > 0 || rest;
}

/* Subtracts y from x if y <= x, and returns whether it did: one step of restoring division. */
SW_FUNCTION bool sw_long_try_subtract(uint32_t *x, const uint32_t *y, int n) {
    int top = n - 1;
    while (top > 0 && x[top] == y[top]) top--;
    if (x[top] < y[top]) return false;
    int64_t borrow = 0;
    for (int i = 0; i < n; i++, borrow >>= 32) x[i] = (uint32_t)(borrow += (int64_t)x[i] - y[i]);
    return true;
}
