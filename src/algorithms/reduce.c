#include "algorithms/fold.h"
#include "algorithms/tasks.h"
#include "base/numbers.h"

enum { FOLD_ITEMS = SW_FOLD_PARTIALS + 1 };

/* Several waves of blocks even out the multiprocessors' shares of the bandwidth. */
static void plan_tiles(sw_plan *plan) { sw_plan_tiles(plan, 16 * plan->recipe->resident_groups); }

static void plan_tasks(sw_plan *plan) {
    int64_t count = plan->count, length = plan->recipe->group_items;
    void *from = NULL;
    for (int kernel = FOLD_ITEMS;; kernel = SW_FOLD_PARTIALS) {
        int64_t results = sw_ceil_div(count, length);
        void *to =
            sw_plan_scratch(plan, results > 1 ? results * plan->recipe->accumulator_bytes : 0);
        sw_plan_tasks(plan, kernel, length, (sw_step){.count = count, .from = from, .to = to});
        if (results <= 1) return;
        count = results;
        length = plan->recipe->fan_in;
        from = to;
    }
}

static const sw_family tiles = {"cuda/reduce_tiles.cuh", {"reduce_tiles"}, plan_tiles};
static const sw_family tasks = {
    "tasks/reduce_tasks.h", {"fold_partials", "fold_items"}, plan_tasks};
const sw_fold_kind sw_reduce_kind = {
    &tiles,
    &tasks,
    {.blocks_per_multiprocessor = 4, .most_threads = 256, .fewest_items = 5},
    false};

sw_status sw_reduce(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold) {
    return sw_run_fold("reduce", &sw_reduce_kind, queue, &x, &out, &op, fold);
}
