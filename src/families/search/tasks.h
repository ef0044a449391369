/* A branch-free binary search for each needle. On the CPU, a batch of SW_BATCH searches goes in
 * step, so that their cache misses overlap, and a chunk of needles that are in order searches only
 * the items between its first and its last. A GPU thread has one needle. */
#pragma once
#include "families/search/keys.h"

#include "device/task.h"

/* Whether the needles from `first` up to `end` are sorted. */
SW_FUNCTION bool are_in_order(const int64_t *params, int64_t first, int64_t end) {
    for (int64_t i = first + 1; i < end; i++)
        if (key_less(params, needle_key(params, i), needle_key(params, i - 1))) return false;
    return true;
}

SW_FUNCTION void search_chunk(const int64_t *params, int64_t i, int64_t end) {
    int64_t least = 0, length = SORTED_COUNT;
    const int64_t start = line_start(params, i);
    if (SW_BATCH > 1 && end - i > SW_BATCH && line_start(params, end - 1) == start &&
        are_in_order(params, i, end)) {
        const order_key_t ends[2] = {needle_key(params, i), needle_key(params, end - 1)};
        int64_t bounds[2] = {start, start};
        bisect(params, ends, 2, SORTED_COUNT, bounds);
        least = bounds[0] - start, length = bounds[1] - bounds[0];
    }
    for (; i < end; i += SW_BATCH) {
        const int count = SW_BATCH > 1 && end - i < SW_BATCH ? (int)(end - i) : SW_BATCH;
        order_key_t needles[SW_BATCH];
        int64_t starts[SW_BATCH], places[SW_BATCH];
        for (int k = 0; k < count; k++) {
            needles[k] = needle_key(params, i + k);
            starts[k] = line_start(params, i + k);
            places[k] = starts[k] + least;
        }
        bisect(params, needles, count, length, places);
        for (int k = 0; k < count; k++) out_put(params, i + k, places[k] - starts[k]);
    }
}

SW_TASK(search_by_bisection) {
    search_chunk(params, step->first + task * SW_TASK_NEEDLES,
                 step->first + chunk_end(step, task, SW_TASK_NEEDLES));
}
