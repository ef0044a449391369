#include "base/numbers.h"
#include "host/flat_fold.h"
#include "host/tasks.h"

enum { FOLD_ITEMS = SW_FOLD_PARTIALS + 1 };

/* Several waves of blocks even out the multiprocessors' shares of the bandwidth. */
static void plan_tiles(sw_plan *plan) { sw_plan_tiles(plan, 16 * plan->recipe->resident_groups); }

/* Each block of a checked reduce ends by waiting for those before it, so they all run at once. */
static void plan_checked_tiles(sw_plan *plan) {
    sw_plan_tiles(plan, plan->recipe->resident_groups);
}

static void plan_window(sw_plan *plan, sw_step window, void *partials) {
    int64_t length = plan->recipe->group_items;
    sw_step step = window;
    for (int kernel = FOLD_ITEMS;; kernel = SW_FOLD_PARTIALS) {
        int64_t results = sw_ceil_div(step.count, length);
        step.to = results > 1 ? partials : window.to;
        sw_plan_tasks(plan, kernel, length, step);
        if (results <= 1) return;
        step = (sw_step){.count = results, .from = partials};
        length = plan->recipe->fan_in;
        partials = sw_partial(plan, partials, results);
    }
}

static void plan_tasks(sw_plan *plan) { sw_plan_windows(plan, plan_window); }

static const sw_family checked_tiles = {
    "families/reduce/checked_gpu.cuh", {"reduce_tiles"}, plan_checked_tiles};
static const sw_family tiles = {"families/reduce/gpu.cuh", {"reduce_tiles"}, plan_tiles};
static const sw_family tasks = {
    "families/reduce/tasks.h", {"fold_partials", "fold_items"}, plan_tasks};
const sw_fold_kind sw_reduce_kind = {
    &tiles,
    &tasks,
    &checked_tiles,
    &sw_checked_reduce_tasks,
    {.blocks_per_multiprocessor = 4, .most_threads = 256, .fewest_items = 5},
    false};

sw_status sw_reduce(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold) {
    return sw_run_fold("reduce", &sw_reduce_kind, queue, &x, &out, &op, fold);
}
