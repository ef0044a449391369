/* A branch-free binary search for each needle. On the CPU, a batch of SW_BATCH searches goes in
 * step, so that their cache misses overlap, and a chunk of needles that are in order searches only
 * the items between its first and its last. A GPU thread has one needle. */
#pragma once
#include "families/search/keys.h"

#include "device/task.h"

/* Finds the places of `count` needles, which are known to be from `first` to `first + length`. */
SW_FUNCTION void bisect(const int64_t *params, const order_key_t *needles, int count, int64_t first,
                        int64_t length, int64_t *places) {
    for (int k = 0; k < count; k++) places[k] = first;
    for (; length > 0; length /= 2) {
        const int64_t middle = (length - 1) / 2, stride = middle + 1;
        for (int k = 0; k < count; k++)
            places[k] += stride & -(int64_t)goes_before(
                                      params, sorted_key(params, places[k] + middle), needles[k]);
    }
}

/* Whether the needles from `first` up to `end` are sorted. */
SW_FUNCTION bool are_in_order(const int64_t *params, int64_t first, int64_t end) {
    for (int64_t i = first + 1; i < end; i++)
        if (key_less(params, needle_key(params, i), needle_key(params, i - 1))) return false;
    return true;
}

SW_FUNCTION void search_chunk(const int64_t *params, int64_t i, int64_t end) {
    int64_t bounds[2] = {0, SORTED_COUNT};
    if (SW_BATCH > 1 && end - i > SW_BATCH && are_in_order(params, i, end)) {
        const order_key_t ends[2] = {needle_key(params, i), needle_key(params, end - 1)};
        bisect(params, ends, 2, 0, SORTED_COUNT, bounds);
    }
    for (; i < end; i += SW_BATCH) {
        const int count = SW_BATCH > 1 && end - i < SW_BATCH ? (int)(end - i) : SW_BATCH;
        order_key_t needles[SW_BATCH];
        int64_t places[SW_BATCH];
        for (int k = 0; k < count; k++) needles[k] = needle_key(params, i + k);
        bisect(params, needles, count, bounds[0], bounds[1] - bounds[0], places);
        for (int k = 0; k < count; k++) out_put(params, i + k, places[k]);
    }
}

SW_TASK(search_by_bisection) {
    search_chunk(params, step->first + task * SW_TASK_NEEDLES,
                 step->first + chunk_end(step, task, SW_TASK_NEEDLES));
}
