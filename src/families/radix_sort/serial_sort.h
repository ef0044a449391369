/* How one CPU thread sorts a small bucket: an LSD radix sort by just the top two digits in which
 * the keys differ. That leaves few ties, which are sorted in the same way, or by insertion. */
#pragma once
#include "device/task.h"
#include "families/radix_sort/words.h"

enum {
    FEW_ITEMS = 24,         /* At most so many are sorted by insertion. */
    CACHED_BYTES = 1 << 19, /* A longer bucket is first partitioned by one digit. */
    MOST_DIGIT_BITS = 11,
    VECTOR_WORDS = 32 / sizeof(word_t),
    MOST_RANKED = 64, /* The items of a segment that is sorted by ranks. */
};

typedef struct {
    word_t least, greatest;
} bounds_t;

SW_FUNCTION void copy_items(buffer_t to, buffer_t from, int64_t count) {
#define SW_COPY(c, number) __builtin_memcpy(to.c, from.c, (size_t)count * sizeof(c##_bytes));
    SW_EACH_COLUMN(SW_COPY)
}

/* Puts word number `word` of `count` multi-word keys into the key column of `to`. */
SW_FUNCTION void load_word(const int64_t *params, buffer_t to, int location, int64_t first,
                           int64_t count, int word) {
    for (int64_t i = 0; i < count; i++)
        to.key[i] = key_holding(later_word(params, item_at(params, location, first + i), word));
}

/* An insertion sort, by the words from number `word` on. */
SW_FUNCTION void insertion_sort(const int64_t *params, buffer_t items, int64_t count, int word) {
    for (int64_t i = 1; i < count; i++) {
        const item_t item = item_in(items, i);
        int64_t hole = i;
        for (; hole > 0 && precedes(params, item, item_in(items, hole - 1), word); hole--)
            set_item(items, hole, item_in(items, hole - 1));
        set_item(items, hole, item);
    }
}

/* An exclusive prefix sum, in place. */
SW_FUNCTION void turn_to_starts(uint32_t *counts, int digits) {
    uint32_t start = 0;
    for (int digit = 0; digit < digits; digit++) {
        start += counts[digit];
        counts[digit] = start - counts[digit];
    }
}

/* A stable counting sort by the `bits` bits of word - least from `shift` on, which must be its
 * highest. With `in_two` it takes them as two digits, the lower first, and counts both in one
 * pass. */
SW_ROUTINE void sort_by_bits(const int64_t *params, buffer_t items, buffer_t alternate,
                             int64_t count, word_t least, int shift, int bits, bool in_two) {
    const int low_bits = in_two ? bits / 2 : 0, high_shift = shift + low_bits;
    const uint32_t low_mask = (1U << low_bits) - 1;
    uint32_t low[1 << MOST_DIGIT_BITS], high[1 << MOST_DIGIT_BITS];
    sw_set_bytes(low, 0, sizeof *low << low_bits);
    sw_set_bytes(high, 0, sizeof *high << (bits - low_bits));
    for (int64_t i = 0; i < count; i++) {
        const word_t offset = word_of(params, item_in(items, i)) - least;
        if (in_two) low[offset >> shift & low_mask]++;
        high[offset >> high_shift]++;
#define SW_PREFETCH(c, number) __builtin_prefetch(alternate.c + i, 1);
        SW_EACH_COLUMN(SW_PREFETCH)
    }
    turn_to_starts(low, 1 << low_bits);
    turn_to_starts(high, 1 << (bits - low_bits));
    if (!in_two) copy_items(alternate, items, count);
    for (int64_t i = 0; i < count && in_two; i++) {
        const item_t item = item_in(items, i);
        set_item(alternate, low[(word_t)(word_of(params, item) - least) >> shift & low_mask]++,
                 item);
    }
    for (int64_t i = 0; i < count; i++) {
        const item_t item = item_in(alternate, i);
        set_item(items, high[(word_t)(word_of(params, item) - least) >> high_shift]++, item);
    }
}

SW_FUNCTION bounds_t bounds_of(const int64_t *params, int location, int64_t first, int64_t count) {
    word_t least = ~(word_t)0, greatest = 0;
    if (is_buffer(location)) {
        const buffer_t items = buffer_at(params, location, first);
        SW_PRAGMA(omp simd reduction(min : least) reduction(max : greatest))
        for (int64_t i = 0; i < count; i++) {
            const word_t word = word_of(params, item_in(items, i));
            least = word < least ? word : least, greatest = word > greatest ? word : greatest;
        }
    }
    for (int64_t i = 0; i < count && !is_buffer(location); i++) {
        const word_t word = word_of(params, read_item(params, first + i));
        least = word < least ? word : least, greatest = word > greatest ? word : greatest;
    }
    return (bounds_t){least, greatest};
}

/* Sorts fewer than 2^32 items of a buffer where they are, with an alternate buffer for as many. It
 * sorts by the top bits in which they differ, and then again each run that ties in those. It
 * recurses only for runs of at most half the items, so the stack stays short however long the
 * keys. */
SW_ROUTINE void sort_in_place(const int64_t *params, int location, int64_t first, int64_t count,
                              int word, buffer_t alternate) {
    while (count > FEW_ITEMS) {
        const buffer_t items = buffer_at(params, location, first);
        const bounds_t bounds = bounds_of(params, location, first, count);
        const int width = width_of(bounds.greatest - bounds.least),
                  count_width = width_of((uint64_t)count);
        if (width == 0) {
            if (++word == word_count(params)) return;
            load_word(params, items, location, first, count, word);
            continue;
        }
        /* One digit does if the words are narrow and dense. Items in the cache get two digits, with
         * some 64 values for each item so that few tie, or all the bits if that is nearly all.
         * Others get 8 bits, as a pass to more places would miss the cache. */
        const bool fits_one = width <= MOST_DIGIT_BITS && width <= count_width + 1;
        const bool in_two = !fits_one && count * (int64_t)sizeof(item_t) <= CACHED_BYTES;
        int bits = fits_one ? width : !in_two ? 8 : (count_width + 7) & ~1;
        bits = bits < 2 * MOST_DIGIT_BITS ? bits : 2 * MOST_DIGIT_BITS;
        bits = width <= bits + 2 && width <= 2 * MOST_DIGIT_BITS && in_two ? width : bits;
        bits = bits < width ? bits : width;
        const int shift = width - bits;
        sort_by_bits(params, items, alternate, count, bounds.least, shift, bits, in_two);
        if (shift == 0 && word + 1 == word_count(params)) return;

        int64_t longest_first = first, longest = 0;
#define SW_TOP_OF(i) ((word_t)(word_of(params, item_in(items, i)) - bounds.least) >> shift)
        for (int64_t start = 0, end = 1; end < count; start = end++) {
            const word_t top = SW_TOP_OF(start);
            if (__builtin_expect(SW_TOP_OF(end) != top, 1)) continue;
            while (end < count && SW_TOP_OF(end) == top) end++;
            if (end - start > count / 2)
                longest_first = first + start, longest = end - start;
            else
                sort_in_place(params, location, first + start, end - start, word, alternate);
        }
        first = longest_first, count = longest;
    }
    insertion_sort(params, buffer_at(params, location, first), count, word);
}

/* Writes items that are in order to the outputs, unless they are there. */
SW_FUNCTION void write_out(const int64_t *params, int location, int64_t first, int64_t end) {
    if (is_in_outputs(location)) return;
    const buffer_t items = buffer_at(params, location, 0);
    if (is_buffer(location)) {
        SW_ITEMS_ARE_INDEPENDENT
        for (int64_t i = first; i < end; i++) write_item(params, i, item_in(items, i));
    }
    for (int64_t i = first; i < end && !is_buffer(location); i++)
        write_item(params, i, read_item(params, i));
}

/* Vectors compare signed numbers, so a word's top bit is flipped for them. */
#if SW_KEY_BITS > 32
typedef int64_t signed_word_t;
#else
typedef int32_t signed_word_t;
#endif
typedef signed_word_t words_t __attribute__((vector_size(VECTOR_WORDS * sizeof(word_t))));

/* An enumeration sort of a short segment, from the input to the outputs: an item's rank is the
 * number that go before it. It compares all pairs, but in vectors and with no branch to mispredict.
 */
SW_ROUTINE void sort_by_ranks(const int64_t *params, int64_t first, int count) {
    item_t items[MOST_RANKED];
    signed_word_t words[MOST_RANKED + VECTOR_WORDS], ranks[MOST_RANKED];
    for (int i = 0; i < count; i++) {
        items[i] = read_item(params, first + i);
        words[i] = (signed_word_t)(word_of(params, items[i]) ^ (word_t)1 << (SW_WORD_BITS - 1));
    }
    for (int k = 0; k < VECTOR_WORDS; k++) words[count + k] = 0;
    for (int i = 0; i < count; i += VECTOR_WORDS) {
        /* A comparison of vectors gives -1 where it holds. Of equal items, the earlier goes first.
         */
        words_t own, places, before = {0};
        __builtin_memcpy(&own, words + i, sizeof own);
        for (int k = 0; k < VECTOR_WORDS; k++) places[k] = k;
        for (int j = 0; j < i; j++) before += words[j] > own;
        for (int k = 0; k < VECTOR_WORDS && i + k < count; k++)
            before -= (words[i + k] == own) & (k < places);
        for (int j = i; j < count; j++) before -= words[j] < own;
        before += i;
        __builtin_memcpy(ranks + i, &before, sizeof before);
    }
    for (int i = 0; i < count; i++) write_item(params, first + (int64_t)ranks[i], items[i]);
}

/* Sorts the items from `first` up to `end`, which agree in the words before `word`, and writes them
 * to the outputs. */
SW_ROUTINE void sort_small_bucket(const int64_t *params, int location, int64_t first, int64_t end,
                                  int word, buffer_t alternate) {
    if (SW_HEADS && !SW_MULTI_WORD && location == SW_INPUT && end - first <= MOST_RANKED) {
        sort_by_ranks(params, first, (int)(end - first));
        return;
    }
    if (location == SW_INPUT) {
        location = SW_OUTPUT_BUFFER;
        const buffer_t output = buffer_at(params, location, 0);
        for (int64_t i = first; i < end; i++) set_item(output, i, read_item(params, i));
    }
    sort_in_place(params, location, first, end - first, word, alternate);
    write_out(params, location, first, end);
}
