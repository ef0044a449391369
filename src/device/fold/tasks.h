/* The first pass of a reduce or a scan by tasks: each chunk of items folds to a partial result. */
#pragma once
#define partial_t acc_t
#define combine_partials combine
#include "device/fold/chains.h"
#include "device/fold/partials.h"

#if SW_CHUNKS_IN_STEP > 1
#define EACH_CHUNK(j) _Pragma("GCC unroll 8") for (int j = 0; j < SW_CHUNKS_IN_STEP; j++)
#else
#define EACH_CHUNK(j) for (int j = 0; j < 1; j++)
#endif

/* What comes before a window's first item: the last window's carry, or init. */
#define HAS_SEED(step) ((step)->carry_in || SW_HAS_INIT)
#define SEED(step, params)                                                                         \
    ((step)->carry_in ? *(const acc_t *)(step)->carry_in : init_of(params, 0))

#if SW_CHECKS_FOLD
/* A checked fold goes through each chunk one item after another. So that steps still overlap, a
 * task takes several whole chunks in step. They start from `prefixes`, if those are given. Returns
 * how many chunks there were. */
SW_FUNCTION int fold_chunks(const sw_step *step, const int64_t *params, int64_t task,
                            const acc_t *prefixes, acc_t *totals) {
    const int64_t chunk = task * SW_CHUNKS_IN_STEP, first = step->first + chunk * SW_CHUNK;
    const int count = (int)at_most(step->count / SW_CHUNK - chunk, SW_CHUNKS_IN_STEP);
    int64_t firsts[SW_CHUNKS_IN_STEP];
    EACH_CHUNK(j) {
        const int own = j < count ? j : 0; /* Spare places repeat the first chunk. */
        totals[j] = x_at(params, firsts[j] = first + own * SW_CHUNK);
        if (chunk + own ? prefixes != 0 : HAS_SEED(step))
            totals[j] = combine(
                params, chunk + own ? prefixes[chunk + own - 1] : SEED(step, params), totals[j]);
    }
    SW_SERIAL
    for (int k = 1; k < SW_CHUNK; k++) {
        EACH_CHUNK(j) totals[j] = combine(params, totals[j], x_at(params, firsts[j] + k));
    }
    return count;
}

SW_TASK(fold_items) {
    acc_t totals[SW_CHUNKS_IN_STEP];
    const int count = fold_chunks(step, params, task, 0, totals);
    EACH_CHUNK(j) if (j < count) finish(step, params, task * SW_CHUNKS_IN_STEP + j, &totals[j]);
}
#elif defined(SW_HAS_LINES)
#include "device/fold/strided.h"

SW_TASK(fold_items) {
    const int64_t first = step->first + task * SW_CHUNK;
    const acc_t seed = SEED(step, params);
    const acc_t total = fold_strided(params, first, step->first + chunk_end(step, task, SW_CHUNK),
                                     task == 0 && HAS_SEED(step) ? &seed : 0);
    finish(step, params, task, &total);
}
#else
SW_TASK(fold_items) {
    const int64_t end = step->first + chunk_end(step, task, SW_CHUNK);
    int64_t i = step->first + task * SW_CHUNK;
    acc_t total = task == 0 && HAS_SEED(step) ? SEED(step, params) : x_at(params, i++);
    fold_range(params, i, end, &total);
    finish(step, params, task, &total);
}
#endif
