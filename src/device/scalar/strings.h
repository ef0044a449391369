/* Operations on NumPy's fixed-size strings, which operators see as a struct with one array,
 * `chars`. A shorter string is padded with zeros, which do not count as characters. Loops visit
 * every character with no early exit, so that a GPU can unroll them and keep the string in
 * registers. */
#pragma once
#include "device/prelude.h"

#ifdef __cplusplus
#define SW_EACH_CHAR _Pragma("unroll 64")
#else
#define SW_EACH_CHAR
#endif

/* Expands an array into the three arguments that stand for a string in the functions here: its
 * address, a character's width in bytes (1 or 4), and its capacity in characters. */
#define SW_CHARS(array) (array), (int)sizeof((array)[0]), (int)(sizeof(array) / sizeof((array)[0]))

/* Character `i`, or 0 past the capacity. */
SW_FUNCTION uint32_t sw_char_at(const void *chars, int width, int count, int i) {
    if (i >= count) return 0;
    return width == 1 ? ((const uint8_t *)chars)[i] : ((const uint32_t *)chars)[i];
}

/* The string's length without its trailing zeros. */
SW_FUNCTION int sw_count_chars(const void *chars, int width, int count) {
    int length = 0;
    SW_EACH_CHAR
    for (int i = 0; i < count; i++) length = sw_char_at(chars, width, count, i) ? i + 1 : length;
    return length;
}

/* Lexicographic comparison: -1, 0 or 1. */
SW_FUNCTION int sw_compare_chars(const void *a, int a_width, int a_count, const void *b,
                                 int b_width, int b_count) {
    bool less = false, greater = false;
    SW_EACH_CHAR
    for (int i = 0; i < (a_count > b_count ? a_count : b_count); i++) {
        const uint32_t x = sw_char_at(a, a_width, a_count, i);
        const uint32_t y = sw_char_at(b, b_width, b_count, i);
        less |= (x < y) & !greater;
        greater |= (x > y) & !less;
    }
    return (int)greater - (int)less;
}

SW_FUNCTION bool sw_equal_chars(const void *a, int a_width, int a_count, const void *b, int b_width,
                                int b_count) {
    uint32_t differences = 0;
    SW_EACH_CHAR
    for (int i = 0; i < (a_count > b_count ? a_count : b_count); i++)
        differences |= sw_char_at(a, a_width, a_count, i) ^ sw_char_at(b, b_width, b_count, i);
    return differences == 0;
}

/* Whether `b` occurs in `a` at some start position from `first` to `last`, inclusive. */
SW_FUNCTION bool sw_find_chars(const void *a, int a_width, int a_count, const void *b, int b_width,
                               int b_count, int first, int last) {
    const int length = sw_count_chars(b, b_width, b_count);
    bool found = false;
    for (int start = first; start >= 0 && start <= last && !found; start++) {
        found = true;
        SW_EACH_CHAR
        for (int i = 0; i < b_count; i++)
            found &= i >= length || sw_char_at(a, a_width, a_count, start + i) ==
                                        sw_char_at(b, b_width, b_count, i);
    }
    return found;
}

/* The string functions of operators. Each takes `chars` arrays or string literals. */
#define sw_string_length(array) sw_count_chars(SW_CHARS(array))
#define sw_string_compare(a, b) sw_compare_chars(SW_CHARS(a), SW_CHARS(b))
#define sw_string_equal(a, b) sw_equal_chars(SW_CHARS(a), SW_CHARS(b))
#define SW_LAST_START(a, b) (sw_string_length(a) - sw_string_length(b))
#define sw_string_starts_with(a, b) sw_find_chars(SW_CHARS(a), SW_CHARS(b), 0, 0)
#define sw_string_ends_with(a, b)                                                                  \
    sw_find_chars(SW_CHARS(a), SW_CHARS(b), SW_LAST_START(a, b), SW_LAST_START(a, b))
#define sw_string_contains(a, b) sw_find_chars(SW_CHARS(a), SW_CHARS(b), 0, SW_LAST_START(a, b))
