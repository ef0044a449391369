/* The serial fold of one line, from left to right, for an operator that need not be associative.
 * The only parallelism is across lines; see column_tasks.h and segment_tasks.h. */
#pragma once
#include "params.h"

#include "device/task.h"

/* The first state of a line whose first item is `i`. */
#if SW_HAS_INIT
#define START(params, line, i) init_of(params, line)
#else
#define START(params, line, i) x_at(params, i)
#endif

/* Takes item `i` into the state, and for a scan stores its result. */
SW_FUNCTION void take_item(const int64_t *params, acc_t *state, int64_t i, SW_IN(item_t) item) {
    if (SW_IS_SCAN && SW_EXCLUSIVE) out_put(params, i, *state);
    *state = combine(params, *state, item);
    if (SW_IS_SCAN && !SW_EXCLUSIVE) out_put(params, i, *state);
}

/* Folds `count` items, `stride` apart, of which there is at least one unless there is an init. A
 * GPU thread double-buffers its items, since the steps depend on each other and could not hide a
 * load. */
SW_FUNCTION void fold_line(const int64_t *params, int64_t line, int64_t i, int64_t count,
                           int64_t stride) {
    acc_t state = START(params, line, i);
    if (!SW_HAS_INIT) {
        if (SW_IS_SCAN) out_put(params, i, state);
        i += stride, count--;
    }
#if SW_BATCH > 1
    if (count >= SW_BATCH) {
        item_t items[SW_BATCH], next[SW_BATCH];
#pragma unroll
        for (int k = 0; k < SW_BATCH; k++) next[k] = x_at(params, i + k * stride);
#pragma unroll 1
        for (; count >= SW_BATCH; count -= SW_BATCH, i += SW_BATCH * stride) {
#pragma unroll
            for (int k = 0; k < SW_BATCH; k++) {
                items[k] = next[k];
                if (count >= 2 * SW_BATCH) next[k] = x_at(params, i + (SW_BATCH + k) * stride);
            }
#pragma unroll
            for (int k = 0; k < SW_BATCH; k++) take_item(params, &state, i + k * stride, items[k]);
        }
    }
#endif
    SW_SERIAL
    for (; count > 0; count--, i += stride) take_item(params, &state, i, x_at(params, i));
    if (!SW_IS_SCAN && line < args_of(params)->capacity) out_put(params, line, state);
}
