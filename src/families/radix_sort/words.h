/* The words that a radix sort orders by, and how they become digits.
 *
 * A key of one word is computed from the item, by key_word(params, key). For a key of several,
 * SW_DEEP, the item is one of its words and the index of the others, and is sorted in place. */
#pragma once
#include "device/sort/items.h"

#define SW_PLAN (*(const sw_radix_plan *)(params + SW_PLAN_WORD))
#define SW_WORD_BITS ((int)(8 * sizeof(word_t)))
#define SW_TOP_WORD ((word_t)(~(word_t)0 >> (SW_WORD_BITS - SW_KEY_BITS)))

SW_FUNCTION word_t word_of(const int64_t *params, SW_IN(item_t) item) {
    const word_t word = key_word(params, item.key);
    return SW_BIT_RANGE ? word >> SW_PLAN.first_bit & (word_t)SW_PLAN.bit_mask : word;
}

SW_FUNCTION int word_count(const int64_t *params) { return SW_DEEP ? (int)SW_PLAN.key_words : 1; }

/* A word after the first. */
SW_FUNCTION word_t deep_word(const int64_t *params, SW_IN(item_t) item, int word) {
#if SW_DEEP
    const word_t *words = (const word_t *)sw_memory(SW_PLAN.deep);
    return words[(int64_t)item.value.part[0] * (SW_PLAN.key_words - 1) + word - 1];
#else
    return 0;
#endif
}

SW_FUNCTION key_bytes key_carrying(word_t word) {
    key_bytes key = {{0}};
#if SW_DEEP
    key.part[0] = word;
#endif
    return key;
}

/* Whether `a` goes strictly before `b`. Both carry `word`. */
SW_FUNCTION bool precedes(const int64_t *params, SW_IN(item_t) a, SW_IN(item_t) b, int word) {
    word_t x = word_of(params, a), y = word_of(params, b);
    while (x == y && ++word < word_count(params))
        x = deep_word(params, a, word), y = deep_word(params, b, word);
    return x < y;
}

/* The number of bits that it takes to write. */
SW_FUNCTION int width_of(uint64_t number) {
#ifdef __cplusplus
    return 64 - __clzll((long long)number);
#else
    return number ? 64 - __builtin_clzll(number) : 0;
#endif
}

/* Spreads the words from `low` to `low + span` evenly over some bins, in order. */
typedef struct {
    word_t low, span;
    int shift;
    uint32_t multiplier;
} scale_t;

SW_FUNCTION uint32_t top_bits(word_t offset, int shift) {
    return (uint32_t)((word_t)(offset << shift) >> (SW_WORD_BITS - 32));
}

/* `bins` is below 2^31. Rounding a quotient of doubles up is too slight to reach a further bin. One
 * of floats is quicker, and made a little small so that it cannot either. */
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

SW_FUNCTION uint32_t bin_of(SW_IN(scale_t) scale, word_t word) {
    return high_product(top_bits(word - scale.low, scale.shift), scale.multiplier);
}

/* The same for a word that may lie outside, and then gets the nearest bin. */
SW_FUNCTION uint32_t nearest_bin(SW_IN(scale_t) scale, word_t word) {
    word_t offset = (word < scale.low ? scale.low : word) - scale.low;
    offset = offset < scale.span ? offset : scale.span;
    return high_product(top_bits(offset, scale.shift), scale.multiplier);
}

/* The least word in `bin` or after it, where there is one. */
SW_FUNCTION word_t first_word_of(SW_IN(scale_t) scale, uint32_t bin) {
    const uint64_t top = (((uint64_t)bin << 32) + scale.multiplier - 1) / scale.multiplier;
    const word_t shifted = (word_t)(top << (SW_WORD_BITS - 32));
    return scale.low + (shifted >> scale.shift) +
           ((shifted & (((word_t)1 << scale.shift) - 1)) != 0);
}
