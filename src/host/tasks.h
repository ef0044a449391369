/* The host's side of task kernels (device/task.h): the size of their chunks, and their launches. */
#pragma once
#include "host/folding.h"

/* ---- For composers ---- */

/* Sets the recipe's shape, and defines SW_TASK_CONSTANTS. The shape depends on types and the kind
 * of device alone. `folded_bytes` is the size of a partial result, or 0, with which a GPU's chunk
 * is one item. The composer still sets `recipe->kernels`. */
void sw_shape_tasks(sw_emitter *e, int64_t folded_bytes, sw_recipe *recipe);
/* sw_shape_tasks() for a fold, which also defines SW_FOLD_TASK_CONSTANTS. Returns their
 * `chunks_in_step`. */
int64_t sw_shape_fold_tasks(sw_emitter *e, const sw_folding *folding, int64_t folded_bytes,
                            sw_recipe *recipe);

/* ---- For planners ---- */

/* Launches a task for each `length` of the step's count, and at least one. `kernel` is a place in
 * sw_kernels' `names`. For tasks of SW_CHUNK items, `length` is the recipe's `group_items`. */
void sw_plan_tasks(sw_plan *plan, int kernel, int64_t length, sw_step step);

/* Cuts the items into windows of the recipe's `launch_groups` chunks, so that scratch does not grow
 * with a long input, and calls `plan_window` for each. That gets the window's `first`, `count`,
 * `carry_in` and `carry_out`. `partials` has space for a result of each chunk, and for a tree over
 * them after that. */
typedef void sw_window_planner(sw_plan *plan, sw_step window, void *partials);
void sw_plan_windows(sw_plan *plan, sw_window_planner *plan_window);

/* The address of a partial result. While a plan is sized, `partials` is null. */
static inline void *sw_partial(const sw_plan *plan, void *partials, int64_t index) {
    return (void *)((uintptr_t)partials + (uintptr_t)(index * plan->recipe->accumulator_bytes));
}

/* Whether a fold's last pass must be checked by a launch of its own. That is so if its results
 * replace items that the check may read again. */
bool sw_checks_before_storing(const sw_plan *plan);

/* The kernels of device/fold/partials.h and scan_partials.h, which a family lists first. */
enum { SW_FOLD_PARTIALS, SW_SCAN_PARTIALS };
/* Scans the partial results in place. `tree` has space for (count - 1) / (fan_in - 1) more. */
void sw_plan_scan_of_partials(sw_plan *plan, int64_t count, void *partials, void *tree);
