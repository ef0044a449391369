/* Folds each chunk of items to a partial result. */
#pragma once
#define partial_t acc_t
#define combine_partials combine
#include "tasks/lanes.h"
#include "tasks/partials.h"

SW_TASK(fold_items) {
    const int64_t end = chunk_end(step, task, SW_CHUNK);
    int64_t i = task * SW_CHUNK;
    acc_t total = task == 0 && SW_HAS_INIT ? init_of(w, 0) : x_at(w, i++);
    fold_stretch(w, i, end, &total);
    finish(step, w, task, &total);
}
