#include "algorithms/fold.h"
#include "algorithms/tasks.h"
#include "base/numbers.h"

enum { FOLD_ITEMS, FOLD_PARTIALS, SCAN_PARTIALS, SCAN_ITEMS };

static void plan_tiles(sw_plan *plan) {
    if (plan->count) sw_plan_tiles(plan, INT64_MAX);
}

/* Scans one level of the tree: the items, or else `partials`. Each chunk but the last folds into
 * the level above, whose scan gives the next chunk its start. */
static void plan_level(sw_plan *plan, bool of_items, int64_t count, void *partials) {
    int64_t length = of_items ? plan->recipe->group_items : plan->recipe->fan_in;
    int64_t folded = sw_ceil_div(count, length) - 1;
    void *above = sw_plan_scratch(plan, folded * plan->recipe->accumulator_bytes);
    if (folded) {
        sw_plan_tasks(plan, of_items ? FOLD_ITEMS : FOLD_PARTIALS, folded * length, length, partials,
                      above);
        plan_level(plan, false, folded, above);
    }
    sw_plan_tasks(plan, of_items ? SCAN_ITEMS : SCAN_PARTIALS, count, length, above, partials);
}

static void plan_tasks(sw_plan *plan) {
    if (plan->count) plan_level(plan, true, plan->count, NULL);
}

static const sw_family tiles = {"cuda/scan_tiles.cuh", {"scan_tiles"}, plan_tiles};
static const sw_family tasks = {
    "tasks/scan_tasks.h", {"fold_items", "fold_partials", "scan_partials", "scan_items"}, plan_tasks};
static const sw_fold_kind kind = {
    &tiles, &tasks, {.blocks_per_multiprocessor = 4, .fewest_items = 9, .looks_back = true}, true};

static sw_status compose(sw_call *call, sw_emitter *e, sw_recipe *recipe) {
    return sw_compose_fold((sw_fold_call *)call, &kind, e, recipe);
}

sw_status sw_scan(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *options) {
    sw_fold_call fold;
    sw_call_begin(&fold.call, "scan", queue);
    sw_status status = sw_bind_fold(&fold, &kind, &x, &out, &op, options);
    return sw_call_end(&fold.call, status == SW_OK ? sw_call_run(&fold.call, compose) : status);
}
