#include "algorithms/fold.h"
#include "algorithms/tasks.h"

enum { FOLD_ITEMS = SW_SCAN_PARTIALS + 1, SCAN_ITEMS };

/* Each chunk but the last is folded, and the scan of those results gives the next its start. */
static void plan_tasks(sw_plan *plan) {
    if (plan->count == 0) return;
    int64_t chunk = plan->recipe->group_items, folded = (plan->count - 1) / chunk;
    void *partials = sw_plan_scratch(plan, folded * plan->recipe->accumulator_bytes);
    if (folded)
        sw_plan_tasks(plan, FOLD_ITEMS, chunk, (sw_step){.count = folded * chunk, .to = partials});
    sw_plan_scan_of_partials(plan, folded, partials, sw_plan_tree(plan, folded));
    sw_plan_tasks(plan, SCAN_ITEMS, chunk, (sw_step){.count = plan->count, .from = partials});
}

static const sw_family tiles = {"cuda/scan_tiles.cuh", {"scan_tiles"}, sw_plan_each_tile};
static const sw_family tasks = {"tasks/scan_tasks.h",
                                {"fold_partials", "scan_partials", "fold_items", "scan_items"},
                                plan_tasks};
static const sw_fold_kind kind = {
    &tiles,
    &tasks,
    {.blocks_per_multiprocessor = 3, .most_threads = 384, .fewest_items = 9, .looks_back = true},
    true};

sw_status sw_scan(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold) {
    return sw_run_fold("scan", &kind, queue, &x, &out, &op, fold);
}
