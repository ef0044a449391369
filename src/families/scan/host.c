#include "host/flat_fold.h"
#include "host/tasks.h"

enum { FOLD_ITEMS = SW_SCAN_PARTIALS + 1, SCAN_ITEMS, CHECK_ITEMS };

/* Each chunk but the last is folded, and the scan of those results gives the next its start. Those
 * chunks are then checked, if that is to be done `apart` from scanning them. Returns their number.
 */
static int64_t plan_prefixes(sw_plan *plan, sw_step window, void *partials, bool apart) {
    int64_t chunk = plan->recipe->group_items, folded = (window.count - 1) / chunk;
    if (!folded) return 0;
    window.count = folded * chunk, window.to = partials;
    sw_plan_tasks(plan, FOLD_ITEMS, plan->recipe->strip * chunk, window);
    sw_plan_scan_of_partials(plan, folded, partials, sw_partial(plan, partials, folded));
    if (apart) sw_plan_tasks(plan, CHECK_ITEMS, plan->recipe->strip * chunk, window);
    return folded;
}

static void plan_scan_window(sw_plan *plan, sw_step window, void *partials) {
    plan_prefixes(plan, window, partials, sw_checks_before_storing(plan));
    window.from = partials;
    sw_plan_tasks(plan, SCAN_ITEMS, plan->recipe->group_items, window);
}

/* Only the last chunk is scanned, and stores its last result. */
static void plan_reduce_window(sw_plan *plan, sw_step window, void *partials) {
    int64_t chunk = plan->recipe->group_items, folded = plan_prefixes(plan, window, partials, true);
    window.first += folded * chunk, window.count -= folded * chunk;
    if (folded) window.board = sw_partial(plan, partials, folded - 1);
    sw_plan_tasks(plan, SCAN_ITEMS, chunk, window);
}

static void plan_scan(sw_plan *plan) { sw_plan_windows(plan, plan_scan_window); }
static void plan_reduce(sw_plan *plan) { sw_plan_windows(plan, plan_reduce_window); }

#define KERNELS "fold_partials", "scan_partials", "fold_items", "scan_items"
const sw_family sw_checked_reduce_tasks = {
    "families/scan/tasks.h", {KERNELS, "check_items"}, plan_reduce};
static const sw_family checked_tasks = {
    "families/scan/tasks.h", {KERNELS, "check_items"}, plan_scan};
static const sw_family tasks = {"families/scan/tasks.h", {KERNELS}, plan_scan};
static const sw_family tiles = {"families/scan/gpu.cuh", {"scan_tiles"}, sw_plan_each_tile};
static const sw_fold_kind kind = {
    &tiles,
    &tasks,
    &tiles,
    &checked_tasks,
    {.blocks_per_multiprocessor = 3, .most_threads = 384, .fewest_items = 9, .looks_back = true},
    true};

sw_status sw_scan(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold) {
    return sw_run_fold("scan", &kind, queue, &x, &out, &op, fold);
}
