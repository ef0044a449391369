/* The radix sort on the CPU. All threads split a long range by its top digit, in the steps below.
 * One thread sorts a short one, by its top two digits from the lower, which leaves few ties. */
#include "device/sort/stack_buffer.h"
#include "device/task.h"
#include "families/radix_sort/words.h"
#if SW_HEADS
#include "device/head_flags.h"
#endif

enum {
    FEW_ITEMS = 24,         /* Are sorted by insertion. */
    CACHED_BYTES = 1 << 19, /* A longer range is first split by one digit. */
    MOST_DIGIT_BITS = 11,
    DIGITS = 1 << SW_DIGIT_BITS,
};

typedef struct {
    word_t least, greatest;
} bounds_t;

SW_FUNCTION void copy_items(buffer_t to, buffer_t from, int64_t count) {
#define SW_COPY(c, number) __builtin_memcpy(to.c, from.c, (size_t)count * sizeof(c##_bytes));
    SW_EACH_COLUMN(SW_COPY)
}

SW_FUNCTION void carry_word(const int64_t *params, buffer_t to, int place, int64_t first,
                            int64_t count, int word) {
    for (int64_t i = 0; i < count; i++)
        to.key[i] = key_carrying(deep_word(params, item_at(params, place, first + i), word));
}

/* ---- One thread's range ---- */

SW_FUNCTION void insert_each(const int64_t *params, buffer_t items, int64_t count, int word) {
    for (int64_t i = 1; i < count; i++) {
        const item_t item = item_in(items, i);
        int64_t hole = i;
        for (; hole > 0 && precedes(params, item, item_in(items, hole - 1), word); hole--)
            set_item(items, hole, item_in(items, hole - 1));
        set_item(items, hole, item);
    }
}

SW_FUNCTION void turn_to_starts(uint32_t *counts, int digits) {
    uint32_t start = 0;
    for (int digit = 0; digit < digits; digit++) {
        start += counts[digit];
        counts[digit] = start - counts[digit];
    }
}

/* Sorts by `bits` bits of word - least from `shift` on, as one digit or as two. */
SW_APART void sort_by_bits(const int64_t *params, buffer_t items, buffer_t spare, int64_t count,
                           word_t least, int shift, int bits, bool in_two) {
    const int low_bits = in_two ? bits / 2 : 0, high_shift = shift + low_bits;
    const uint32_t low_mask = (1U << low_bits) - 1;
    uint32_t low[1 << MOST_DIGIT_BITS], high[1 << MOST_DIGIT_BITS];
    sw_set_bytes(low, 0, sizeof *low << low_bits);
    sw_set_bytes(high, 0, sizeof *high << (bits - low_bits));
    for (int64_t i = 0; i < count; i++) {
        const word_t offset = word_of(params, item_in(items, i)) - least;
        if (in_two) low[offset >> shift & low_mask]++;
        high[offset >> high_shift]++;
#define SW_PREFETCH(c, number) __builtin_prefetch(spare.c + i, 1);
        SW_EACH_COLUMN(SW_PREFETCH)
    }
    turn_to_starts(low, 1 << low_bits);
    turn_to_starts(high, 1 << (bits - low_bits));
    if (!in_two) copy_items(spare, items, count);
    for (int64_t i = 0; i < count && in_two; i++) {
        const item_t item = item_in(items, i);
        set_item(spare, low[(word_t)(word_of(params, item) - least) >> shift & low_mask]++, item);
    }
    for (int64_t i = 0; i < count; i++) {
        const item_t item = item_in(spare, i);
        set_item(items, high[(word_t)(word_of(params, item) - least) >> high_shift]++, item);
    }
}

SW_FUNCTION bounds_t bounds_of(const int64_t *params, int place, int64_t first, int64_t count) {
    word_t least = ~(word_t)0, greatest = 0;
    if (is_buffer(place)) {
        const buffer_t items = buffer_at(params, place, first);
        SW_PRAGMA(omp simd reduction(min : least) reduction(max : greatest))
        for (int64_t i = 0; i < count; i++) {
            const word_t word = word_of(params, item_in(items, i));
            least = word < least ? word : least, greatest = word > greatest ? word : greatest;
        }
    }
    for (int64_t i = 0; i < count && !is_buffer(place); i++) {
        const word_t word = word_of(params, read_item(params, first + i));
        least = word < least ? word : least, greatest = word > greatest ? word : greatest;
    }
    return (bounds_t){least, greatest};
}

/* Sorts fewer than 2^32 items of a buffer where they are, with a spare for as many. It calls itself
 * only for at most half of them, so the stack stays short however long the keys. */
SW_APART void sort_in_place(const int64_t *params, int place, int64_t first, int64_t count,
                            int word, buffer_t spare) {
    while (count > FEW_ITEMS) {
        const buffer_t items = buffer_at(params, place, first);
        const bounds_t bounds = bounds_of(params, place, first, count);
        const int width = width_of(bounds.greatest - bounds.least),
                  scale = width_of((uint64_t)count);
        if (width == 0) {
            if (++word == word_count(params)) return;
            carry_word(params, items, place, first, count, word);
            continue;
        }
        const bool fits_one = width <= MOST_DIGIT_BITS && width <= scale + 1;
        const bool in_two = !fits_one && count * (int64_t)sizeof(item_t) <= CACHED_BYTES;
        int bits = fits_one ? width : !in_two ? 8 : (scale + 7) & ~1;
        bits = bits < 2 * MOST_DIGIT_BITS ? bits : 2 * MOST_DIGIT_BITS;
        bits = width <= bits + 2 && width <= 2 * MOST_DIGIT_BITS && in_two ? width : bits;
        bits = bits < width ? bits : width;
        const int shift = width - bits;
        sort_by_bits(params, items, spare, count, bounds.least, shift, bits, in_two);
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
                sort_in_place(params, place, first + start, end - start, word, spare);
        }
        first = longest_first, count = longest;
    }
    insert_each(params, buffer_at(params, place, first), count, word);
}

SW_FUNCTION void deliver(const int64_t *params, int place, int64_t first, int64_t end) {
    if (is_delivered(place)) return;
    const buffer_t items = buffer_at(params, place, 0);
    if (is_buffer(place)) {
        SW_ITEMS_ARE_INDEPENDENT
        for (int64_t i = first; i < end; i++) write_item(params, i, item_in(items, i));
    }
    for (int64_t i = first; i < end && !is_buffer(place); i++)
        write_item(params, i, read_item(params, i));
}

SW_APART void finish(const int64_t *params, int place, int64_t first, int64_t end, int word,
                     buffer_t spare) {
    if (place == SW_INPUT) {
        place = SW_HOME;
        const buffer_t home = buffer_at(params, place, 0);
        for (int64_t i = first; i < end; i++) set_item(home, i, read_item(params, i));
    }
    sort_in_place(params, place, first, end - first, word, spare);
    deliver(params, place, first, end);
}

#if SW_HEADS
/* Sorts the segments that start in a window and are no longer than one. Returns the other. */
SW_FUNCTION sw_range finish_short_segments(const int64_t *params, const sw_step *step,
                                           int64_t window) {
    const int64_t limit = chunk_end(step, window, SW_ROOM_ITEMS);
    int64_t start = -1, base = window * SW_ROOM_ITEMS;
    room_t room;
    for (uint64_t heads = heads_from(params, base) | (window == 0); start < limit;
         heads &= heads - 1) {
        while (!heads && (start >= 0 || base + 64 < limit) && base + 64 < step->count)
            heads = heads_from(params, base += 64);
        const int64_t head =
            heads ? at_most(base + __builtin_ctzll(heads), step->count) : step->count;
        if (start >= 0 && head - start > SW_ROOM_ITEMS)
            return (sw_range){.start = start, .count = head - start, .place = SW_INPUT};
        if (start >= 0 && (!SW_LEAVES_GAPS || inside_from(params, start) & 1))
            finish(params, SW_INPUT, start, head, 0, buffer_in(&room));
        start = head;
    }
    return (sw_range){0};
}
#endif

/* Each window has a range, which one thread sorts if it is short enough. For segments, an earlier
 * launch finds these ranges, and the step's `first` says which launch this is. */
SW_TASK(finish_windows) {
    sw_range *range = (sw_range *)SW_PLAN.ranges[0] + task;
#if SW_HEADS
    if (step->first == 0) *range = finish_short_segments(params, step, task);
#endif
    if (step->first == 1 && range->count <= SW_PLAN.piece_items)
        finish(params, SW_INPUT, range->start, range->start + range->count, 0,
               buffer_at(params, SW_SPARE, range->start));
}

/* ---- The steps for the plan's range. A task is one of its chunks, or one digit. ---- */

#define SW_RANGE SW_PLAN.range

SW_FUNCTION int64_t chunk_start(const int64_t *params, int64_t chunk) {
    return SW_RANGE.start + (int64_t)((__int128)SW_RANGE.count * chunk / SW_RANGE.chunks);
}

SW_FUNCTION int64_t *counts_of(const int64_t *params, int64_t chunk) {
    return (int64_t *)SW_PLAN.counts + chunk * DIGITS;
}

/* A deep sort's input is its home. */
SW_TASK(measure_chunks) {
    const int64_t first = chunk_start(params, task), count = chunk_start(params, task + 1) - first;
    if (SW_DEEP && SW_RANGE.is_stale)
        carry_word(params,
                   buffer_at(params, SW_RANGE.place == SW_INPUT ? SW_HOME : SW_RANGE.place, first),
                   SW_RANGE.place, first, count, SW_RANGE.word);
    const bounds_t bounds = bounds_of(params, SW_RANGE.place, first, count);
    counts_of(params, task)[0] = (int64_t)bounds.least;
    counts_of(params, task)[1] = (int64_t)bounds.greatest;
}

SW_TASK(deliver_chunks) {
    deliver(params, SW_RANGE.place, chunk_start(params, task), chunk_start(params, task + 1));
}

/* Runs `body` for each `item` of the chunk, with its `digit`. */
#define SW_EACH_DIGIT(body)                                                                        \
    const scale_t scale = scale_over((word_t)SW_RANGE.low, (word_t)SW_RANGE.high, DIGITS, false);  \
    const buffer_t from = buffer_at(params, SW_RANGE.place, 0);                                    \
    const bool reads_buffer = is_buffer(SW_RANGE.place);                                           \
    for (int64_t i = chunk_start(params, task), end = chunk_start(params, task + 1); i < end;      \
         i++) {                                                                                    \
        const item_t item = reads_buffer ? item_in(from, i) : read_item(params, i);                \
        const uint32_t digit = bin_of(scale, word_of(params, item));                               \
        body;                                                                                      \
    }

SW_TASK(count_chunks) {
    int64_t *counts = counts_of(params, task);
    sw_set_bytes(counts, 0, DIGITS * sizeof *counts);
    SW_EACH_DIGIT(counts[digit]++)
}

/* By now each count has become the place of the chunk's first item with that digit. */
SW_TASK(split_chunks) {
    const buffer_t to = buffer_at(params, place_after(SW_RANGE.place), 0);
    int64_t *places = counts_of(params, task);
#define SW_PREFETCH_AHEAD(c, number) __builtin_prefetch((uint8_t *)(to.c + place) + 64, 1);
    SW_EACH_DIGIT(const int64_t place = places[digit]++; set_item(to, place, item);
                  SW_EACH_COLUMN(SW_PREFETCH_AHEAD))
}

/* The last chunk's places have moved on to where each digit ends. */
SW_TASK(finish_digits) {
    const int64_t *ends = counts_of(params, SW_RANGE.chunks - 1);
    const int64_t first = task ? ends[task - 1] : SW_RANGE.start;
    const int place = place_after(SW_RANGE.place);
    if (ends[task] - first <= SW_PLAN.piece_items)
        finish(params, place, first, ends[task], SW_RANGE.word,
               buffer_at(params, place_after(place), first));
}
