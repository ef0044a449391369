/* The launches of a compaction. */
#include "base/numbers.h"
#include "families/compact/call_host.h"
#include "host/tasks.h"
#include "host/tiles.h"

static void plan_tiles(sw_plan *plan) { sw_plan_tiles(plan, INT64_MAX); }

enum { CLASSIFY_CHUNKS = SW_SCAN_PARTIALS + 1, WRITE_CHUNKS };

/* The tasks take one window of chunks at a time. That bounds the scratch, and the window is still
 * in the cache when the last pass reads it again. */
static void plan_tasks(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    int64_t window = sw_min(plan->count, recipe->launch_groups * recipe->group_items);
    int64_t most = sw_ceil_div(window, recipe->group_items) + 2;
    void *tree = sw_plan_tree(plan, most);
    void *carries[] = {sw_plan_scratch(plan, recipe->carry_bytes),
                       sw_plan_scratch(plan, recipe->carry_bytes)};
    sw_step step = {.board = sw_plan_scratch(plan, most * recipe->accumulator_bytes + window)};
    for (int turn = 0; !step.first || step.first < plan->count; turn ^= 1) {
        step.count = sw_min(window, plan->count - step.first);
        step.carry_in = step.carry_out;
        step.carry_out = step.first + step.count < plan->count ? carries[turn] : NULL;
        sw_plan_tasks(plan, CLASSIFY_CHUNKS, recipe->group_items, step);
        sw_plan_scan_of_partials(plan, sw_ceil_div(step.count, recipe->group_items) + 1, step.board,
                                 tree);
        step.only_checks = sw_checks_before_storing(plan);
        if (step.only_checks) sw_plan_tasks(plan, WRITE_CHUNKS, recipe->group_items, step);
        step.only_checks = false;
        sw_plan_tasks(plan, WRITE_CHUNKS, recipe->group_items, step);
        step.first += sw_max(window, 1);
    }
}

const sw_kernels sw_compaction_tiles = {"families/compact/gpu.cuh", {"compact_tiles"}, plan_tiles};
const sw_kernels sw_compaction_tasks = {
    "families/compact/tasks.h",
    {"fold_partials", "scan_partials", "classify_chunks", "write_chunks"},
    plan_tasks};
