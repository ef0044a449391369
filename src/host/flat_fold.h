/* What reduce and scan share. */
#pragma once
#include "host/tiles.h"

/* The kernels of one kind of fold. */
typedef struct {
    const sw_family *tiles, *tasks, *checked_tiles, *checked_tasks;
    sw_tile_style style;
    bool is_scan;
} sw_fold_kind;

sw_status sw_run_fold(const char *name, const sw_fold_kind *kind, sw_queue queue, const sw_iter *x,
                      const sw_iter *out, const sw_op *op, const sw_fold *options);

/* Tasks take a window of the items at a time, so that scratch does not grow with a long input.
 * `plan_window` gets the window's `first` and `count`, the carry from the last one as `board`, and
 * in `to` where its own goes. The first window has no `board`, and the last no `to`. `partials`
 * has room for a result of each chunk, and for a tree over them after that. */
typedef void sw_window_planner(sw_plan *plan, sw_step window, void *partials);
void sw_plan_windows(sw_plan *plan, sw_window_planner *plan_window);

/* The address of a partial result. While a plan is sized, `partials` is null. */
static inline void *sw_partial(const sw_plan *plan, void *partials, int64_t index) {
    return (void *)((uintptr_t)partials + (uintptr_t)(index * plan->recipe->accumulator_bytes));
}

extern const sw_fold_kind sw_reduce_kind;
/* A scan that keeps only its last result, which checks a reduce exactly. */
extern const sw_family sw_checked_reduce_tasks;
