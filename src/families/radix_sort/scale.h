/* A scale maps an interval of words linearly onto bins, in order, with a shift and a fixed-point
 * multiplication. It gives the digits of a scatter pass and the bins of the block sort, so that
 * keys in a narrow interval use all of them, wherever that interval lies. */
#pragma once
#include "families/radix_sort/words.h"

typedef struct {
    word_t low, span;    /* The interval is from `low` through `low + span`. */
    int shift;           /* Moves the span's highest bit to the top of a word. */
    uint32_t multiplier; /* From top_bits() to a bin, as a fraction of 2^32. */
} scale_t;

/* The top 32 bits of `offset << shift`. */
SW_FUNCTION uint32_t top_bits(word_t offset, int shift) {
    return (uint32_t)((word_t)(offset << shift) >> (SW_WORD_BITS - 32));
}

/* The scale from `low` through `high` onto `bins` bins, which are fewer than 2^31. Its multiplier
 * must not send `high` past the last bin. A quotient of doubles rounds up too slightly for that.
 * With `roughly` it is a quotient of floats, which is quicker, and whose numerator is a little
 * under 2^32 to make up for the rounding. */
SW_FUNCTION scale_t scale_over(word_t low, word_t high, uint32_t bins, bool roughly) {
    const word_t span = high - low;
    const int shift = SW_WORD_BITS - width_of(span | 1);
    const uint32_t top = top_bits(span ? span : 1, shift);
    const scale_t scale = {low, span, shift,
                           roughly ? (uint32_t)((float)bins * 4294963200.0F / (float)top)
                                   : (uint32_t)((double)bins * 4294967296.0 / ((double)top + 1))};
    return scale;
}

SW_FUNCTION uint32_t high_product(uint32_t a, uint32_t b) {
    return (uint32_t)((uint64_t)a * b >> 32);
}

/* The bin of a word within the scale's interval. */
SW_FUNCTION uint32_t bin_of(SW_IN(scale_t) scale, word_t word) {
    return high_product(top_bits(word - scale.low, scale.shift), scale.multiplier);
}

/* The bin of any word. One outside the interval gets the first bin or the last. */
SW_FUNCTION uint32_t nearest_bin(SW_IN(scale_t) scale, word_t word) {
    word_t offset = (word < scale.low ? scale.low : word) - scale.low;
    offset = offset < scale.span ? offset : scale.span;
    return high_product(top_bits(offset, scale.shift), scale.multiplier);
}

/* The inverse of bin_of(): the least word in `bin` or after it. There must be one. */
SW_FUNCTION word_t first_word_of(SW_IN(scale_t) scale, uint32_t bin) {
    const uint64_t top = (((uint64_t)bin << 32) + scale.multiplier - 1) / scale.multiplier;
    const word_t shifted = (word_t)(top << (SW_WORD_BITS - 32));
    return scale.low + (shifted >> scale.shift) +
           ((shifted & (((word_t)1 << scale.shift) - 1)) != 0);
}
