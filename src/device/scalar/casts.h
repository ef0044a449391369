/* The parts of NumPy's casts that C's casts lack: float to integer out of range, and bool and
 * integers to and from text. As in strings.h, a string is `count` characters of `width` bytes each
 * at `chars`. */
#pragma once
#include "device/scalar/strings.h"

/* Float to integer, towards zero. A NaN or a value out of range, which C leaves undefined, gives
 * the lowest signed integer, as NumPy does on x86-64. */
#define SW_TRUNCATE_32(x) ((x) >= -0x1p31f && (x) < 0x1p31f ? (int32_t)(x) : -0x7fffffff - 1)
#define SW_TRUNCATE_64(x)                                                                          \
    ((x) >= -0x1p63f && (x) < 0x1p63f ? (int64_t)(x) : -0x7fffffffffffffffL - 1)
#define SW_TRUNCATE_U64(x)                                                                         \
    ((x) >= 0x1p63f && (x) < 0x1p64f ? (uint64_t)(x) : (uint64_t)SW_TRUNCATE_64(x))

SW_FUNCTION uint64_t sw_power_of_ten(int exponent) {
    uint64_t power = 1;
    for (int i = 0; i < exponent; i++) power *= 10;
    return power;
}

/* Reports SW_NOT_ASCII if any character is above 127. */
SW_FUNCTION void sw_check_ascii(sw_bounds bounds, const void *chars, int width, int count) {
    uint32_t bits = 0;
    SW_EACH_CHAR
    for (int i = 0; i < count; i++) bits |= sw_char_at(chars, width, count, i);
    if (bits > 127) *bounds = SW_NOT_ASCII;
}

SW_FUNCTION void sw_put_char(void *chars, int width, int i, uint32_t code) {
    if (width == 1)
        ((uint8_t *)chars)[i] = (uint8_t)code;
    else
        ((uint32_t *)chars)[i] = code;
}

/* Writes "True" or "False", cut to the string's capacity or padded with zeros. */
SW_FUNCTION void sw_format_bool(void *chars, int width, int count, bool truth) {
    /* The letters, first in the low byte. */
    const uint64_t letters = truth ? 0x65757254 : 0x65736c6146;
    SW_EACH_CHAR
    for (int i = 0; i < count; i++)
        sw_put_char(chars, width, i, i < 5 ? letters >> 8 * i & 255 : 0);
}

/* Writes an integer in decimal, cut to the string's capacity or padded with zeros. `bits` is its
 * two's complement. */
SW_FUNCTION void sw_format_integer(void *chars, int width, int count, bool negative,
                                   uint64_t bits) {
    uint64_t rest = negative ? 0 - bits : bits;
    int length = 1 + negative;
    for (uint64_t left = rest; left >= 10; left /= 10) length++;
    for (; length > count; length--) rest /= 10;
    SW_EACH_CHAR
    for (int i = count - 1; i >= 0; i--) {
        sw_put_char(chars, width, i, i >= length ? 0 : i == 0 && negative ? '-' : '0' + rest % 10);
        if (i < length) rest /= 10;
    }
}

/* Parses an ASCII string by the grammar of Python's int(), and returns the two's complement.
 * Reports SW_NOT_AN_INTEGER if the text is malformed, or the number is not in [-below, above]. */
SW_FUNCTION uint64_t sw_parse_integer(sw_bounds bounds, const void *chars, int width, int count,
                                      uint64_t below, uint64_t above) {
    enum { BEFORE, WANTS_DIGIT, IN_DIGITS, AFTER, BAD } state = BEFORE;
    const int length = sw_count_chars(chars, width, count);
    bool negative = false;
    uint64_t size = 0;
    for (int i = 0; i < length && state != BAD; i++) {
        const uint32_t code = sw_char_at(chars, width, count, i), digit = code - '0';
        if (digit < 10) {
            const bool overflows = size > (~0UL - digit) / 10;
            state = state == AFTER || overflows ? BAD : IN_DIGITS;
            size = 10 * size + digit;
        } else if (code == ' ' || code - '\t' < 5) {
            state = state == BEFORE ? BEFORE : state == WANTS_DIGIT ? BAD : AFTER;
        } else {
            const bool is_sign = state == BEFORE && (code == '-' || code == '+');
            state = is_sign || (code == '_' && state == IN_DIGITS) ? WANTS_DIGIT : BAD;
            negative |= code == '-';
        }
    }
    if ((state != IN_DIGITS && state != AFTER) || size > (negative ? below : above))
        *bounds = SW_NOT_AN_INTEGER;
    return negative ? 0 - size : size;
}
