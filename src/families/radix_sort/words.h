/* How the radix sort reads keys as words: unsigned integers in the same order as the keys.
 *
 * A key of one word is computed from its item whenever it is needed, by key_word(). A multi-word
 * key has been extracted beforehand. Its item's key column then holds the one word that is being
 * sorted by, and its value column the index at which to look up the later words. Such a sort is
 * always in place: its input is its output buffer. */
#pragma once
#include "families/radix_sort/params.h"

#include "device/sort/items.h"

#define SW_WORD_BITS ((int)(8 * sizeof(word_t)))
/* The greatest word that any key has. */
#define SW_TOP_WORD ((word_t)(~(word_t)0 >> (SW_WORD_BITS - SW_KEY_BITS)))

/* The word that the item is sorted by now. */
SW_FUNCTION word_t word_of(const int64_t *params, SW_IN(item_t) item) {
    const word_t word = key_word(params, item.key);
    return SW_BIT_RANGE ? word >> args_of(params)->first_bit & (word_t)args_of(params)->bit_mask
                        : word;
}

SW_FUNCTION int word_count(const int64_t *params) {
    return SW_MULTI_WORD ? (int)args_of(params)->key_words : 1;
}

/* Word number `word` of a multi-word key, for any but word 0. */
SW_FUNCTION word_t later_word(const int64_t *params, SW_IN(item_t) item, int word) {
#if SW_MULTI_WORD
    const word_t *words = (const word_t *)sw_memory((int64_t)args_of(params)->later_words);
    return words[(int64_t)item.value.part[0] * (args_of(params)->key_words - 1) + word - 1];
#else
    return 0;
#endif
}

/* What the key column holds while a multi-word key is sorted by `word`. */
SW_FUNCTION key_bytes key_holding(word_t word) {
    key_bytes key = {{0}};
#if SW_MULTI_WORD
    key.part[0] = word;
#endif
    return key;
}

/* Whether `a` goes strictly before `b`. Both hold word number `word`, and agree in earlier ones. */
SW_FUNCTION bool precedes(const int64_t *params, SW_IN(item_t) a, SW_IN(item_t) b, int word) {
    word_t x = word_of(params, a), y = word_of(params, b);
    while (x == y && ++word < word_count(params))
        x = later_word(params, a, word), y = later_word(params, b, word);
    return x < y;
}

/* Whether key_of_word(word) is this very item, so that the word may stand in for it. It is not for
 * -0.0 or for most NaNs, which share their word with another key. Such "lossy" keys must be moved
 * whole, and stably. */
SW_FUNCTION bool is_rebuildable(word_t word, SW_IN(item_t) item) {
#if SW_KEYS_ONLY
    return key_of_word(word).part[0] == item.key.part[0];
#else
    return false;
#endif
}

/* The number of bits that it takes to write `number`. */
SW_FUNCTION int width_of(uint64_t number) {
#ifdef __cplusplus
    return 64 - __clzll((long long)number);
#else
    return number ? 64 - __builtin_clzll(number) : 0;
#endif
}
