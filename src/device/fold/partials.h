/* The up-sweep of a fold by tasks. The chunks' partial results form the bottom level of a fixed
 * tree, and each task folds SW_FAN_IN of `partials_in` into one of the next level. The includer
 * defines partial_t and combine_partials() first, and afterwards finish(), which takes a task's
 * result. */
#pragma once
#include "device/task.h"

SW_FUNCTION void finish(const sw_step *step, const int64_t *params, int64_t task,
                        const partial_t *total);

SW_TASK(fold_partials) {
    const partial_t *partials = (const partial_t *)step->partials_in;
    const int64_t end = chunk_end(step, task, SW_FAN_IN);
    partial_t total = partials[task * SW_FAN_IN];
    SW_SERIAL
    for (int64_t i = task * SW_FAN_IN + 1; i < end; i++)
        total = combine_partials(params, total, partials[i]);
    finish(step, params, task, &total);
}
