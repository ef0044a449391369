/* The radix sort on the CPU: a stable parallel MSD radix sort. All threads partition a long bucket
 * by one digit, which is a step of the scale between its bounds, and then one thread sorts each
 * small bucket (serial_sort.h). cpu_plan.c launches these steps, and params.h defines the terms. */
#include "families/radix_sort/params.h"

#define SW_STACK_ITEMS SW_WINDOW
#include "device/sort/stack_buffer.h"
#include "device/task.h"
#include "families/radix_sort/scale.h"
#include "families/radix_sort/serial_sort.h"
#if SW_HEADS
#include "device/head_flags.h"
#endif

enum { DIGITS = 1 << SW_DIGIT_BITS };

#if SW_HEADS
/* Sorts the segments that start in a window and are no longer than a window. Only the last can be
 * longer, and it is returned. Their alternate buffer is on the stack, as the one in scratch still
 * holds the head flags. */
SW_FUNCTION sw_bucket sort_short_segments(const int64_t *params, const sw_step *step,
                                          int64_t window) {
    const int64_t limit = chunk_end(step, window, SW_WINDOW);
    int64_t start = -1, base = window * SW_WINDOW;
    stack_buffer_t stack;
    for (uint64_t heads = heads_from(params, base) | (window == 0); start < limit;
         heads &= heads - 1) {
        while (!heads && (start >= 0 || base + 64 < limit) && base + 64 < step->count)
            heads = heads_from(params, base += 64);
        const int64_t head =
            heads ? at_most(base + __builtin_ctzll(heads), step->count) : step->count;
        if (start >= 0 && head - start > SW_WINDOW)
            return (sw_bucket){.start = start, .count = head - start, .location = SW_INPUT};
        if (start >= 0 && (!SW_LEAVES_GAPS || inside_from(params, start) & 1))
            sort_small_bucket(params, SW_INPUT, start, head, 0, buffer_in(&stack));
        start = head;
    }
    return (sw_bucket){0};
}
#endif

/* Each window has a bucket, perhaps empty, which the second launch sorts if it is small. For
 * segments, the first launch sorts the short ones and finds these buckets. Otherwise there is no
 * first launch, and the planner sets the one bucket. */
SW_TASK(sort_windows) {
    sw_bucket *bucket = args_of(params)->window_buckets + task;
#if SW_HEADS
    if (!args_of(params)->is_second_launch) *bucket = sort_short_segments(params, step, task);
#endif
    if (args_of(params)->is_second_launch && bucket->count <= args_of(params)->serial_items)
        sort_small_bucket(params, SW_INPUT, bucket->start, bucket->start + bucket->count, 0,
                          buffer_at(params, SW_ALTERNATE_BUFFER, bucket->start));
}

/* ---- The steps of a scatter pass over one bucket. A task is a chunk of it, or a digit. ---- */

#define SW_BUCKET (args_of(params)->bucket)

SW_FUNCTION int64_t chunk_start(const int64_t *params, int64_t chunk) {
    return SW_BUCKET.start + (int64_t)((__int128)SW_BUCKET.count * chunk / SW_BUCKET.chunks);
}

/* The chunk's row of counts, with one for each digit. */
SW_FUNCTION int64_t *counts_of(const int64_t *params, int64_t chunk) {
    return (int64_t *)args_of(params)->counts + chunk * DIGITS;
}

/* Leaves the chunk's least and greatest word at the start of its row, after moving on to the next
 * word of a multi-word key if need be. */
SW_TASK(measure_chunks) {
    const int64_t first = chunk_start(params, task), count = chunk_start(params, task + 1) - first;
    if (SW_MULTI_WORD && SW_BUCKET.needs_next_word)
        load_word(params,
                  buffer_at(params,
                            SW_BUCKET.location == SW_INPUT ? SW_OUTPUT_BUFFER : SW_BUCKET.location,
                            first),
                  SW_BUCKET.location, first, count, SW_BUCKET.word);
    const bounds_t bounds = bounds_of(params, SW_BUCKET.location, first, count);
    counts_of(params, task)[0] = (int64_t)bounds.least;
    counts_of(params, task)[1] = (int64_t)bounds.greatest;
}

/* For a bucket whose keys are all equal. */
SW_TASK(write_chunks) {
    write_out(params, SW_BUCKET.location, chunk_start(params, task), chunk_start(params, task + 1));
}

/* Runs `body` for each `item` of the chunk, with its `digit`. */
#define SW_EACH_DIGIT(body)                                                                        \
    const scale_t scale =                                                                          \
        scale_over((word_t)SW_BUCKET.low, (word_t)SW_BUCKET.high, DIGITS, false);                  \
    const buffer_t from = buffer_at(params, SW_BUCKET.location, 0);                                \
    const bool reads_buffer = is_buffer(SW_BUCKET.location);                                       \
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

/* The planner has turned each count into the place of the chunk's first item with that digit. */
SW_TASK(scatter_chunks) {
    const buffer_t to = buffer_at(params, location_after(SW_BUCKET.location), 0);
    int64_t *places = counts_of(params, task);
#define SW_PREFETCH_AHEAD(c, number) __builtin_prefetch((uint8_t *)(to.c + place) + 64, 1);
    SW_EACH_DIGIT(const int64_t place = places[digit]++; set_item(to, place, item);
                  SW_EACH_COLUMN(SW_PREFETCH_AHEAD))
}

/* Sorts the sub-bucket of one digit, if it is small. Scattering has moved the last chunk's places
 * on to where each digit ends. */
SW_TASK(sort_digits) {
    const int64_t *ends = counts_of(params, SW_BUCKET.chunks - 1);
    const int64_t first = task ? ends[task - 1] : SW_BUCKET.start;
    const int location = location_after(SW_BUCKET.location);
    if (ends[task] - first <= args_of(params)->serial_items)
        sort_small_bucket(params, location, first, ends[task], SW_BUCKET.word,
                          buffer_at(params, location_after(location), first));
}
