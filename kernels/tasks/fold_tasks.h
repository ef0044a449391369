/* The way up a fixed tree: chunks of items fold to partial results, and SW_FAN_IN of those to one
 * of the next level. The includer defines finish(), which takes a task's result. */
#pragma once
#include "tasks/task.h"

SW_FUNCTION void finish(const sw_step *step, const int64_t *w, int64_t task, const acc_t *total);

/* Lanes are independent chains of operations. Those of a commutative operator interleave, which
 * vectorises; the others each take a stretch of the chunk. */
#if SW_COMMUTATIVE
#define LANE_ITEM(lane, turn) x_at(w, first + (turn)*SW_LANES + (lane))
#else
#define LANE_ITEM(lane, turn) x_at(w, first + (lane)*turns + (turn))
#endif

SW_TASK(fold_items) {
    const int64_t first = task * SW_CHUNK, end = chunk_end(step, task, SW_CHUNK);
    int64_t i = first;
    acc_t total = task == 0 && SW_HAS_INIT ? init_at(w, 0) : x_at(w, i++);
#if SW_LANES > 1
    const int64_t turns = (end - first) / SW_LANES;
    if (turns > 1) {
        acc_t lanes[SW_LANES];
        for (int lane = 0; lane < SW_LANES; lane++) lanes[lane] = LANE_ITEM(lane, 0);
        for (int64_t turn = 1; turn < turns; turn++)
            for (int lane = 0; lane < SW_LANES; lane++)
                lanes[lane] = combine(w, lanes[lane], LANE_ITEM(lane, turn));
        total = i == first ? combine(w, total, lanes[0]) : lanes[0];
        for (int lane = 1; lane < SW_LANES; lane++) total = combine(w, total, lanes[lane]);
        i = first + turns * SW_LANES;
    }
#endif
    SW_SERIAL
    for (; i < end; i++) total = combine(w, total, x_at(w, i));
    finish(step, w, task, &total);
}

SW_TASK(fold_partials) {
    const acc_t *partials = (const acc_t *)step->from;
    const int64_t end = chunk_end(step, task, SW_FAN_IN);
    acc_t total = partials[task * SW_FAN_IN];
    SW_SERIAL
    for (int64_t i = task * SW_FAN_IN + 1; i < end; i++) total = combine(w, total, partials[i]);
    finish(step, w, task, &total);
}
