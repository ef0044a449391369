/* The launches of a compaction. */
#include "base/numbers.h"
#include "families/compact/call_host.h"
#include "host/tasks.h"
#include "host/tiles.h"

static void plan_tiles(sw_plan *plan) { sw_plan_tiles(plan, INT64_MAX); }

enum { CLASSIFY_CHUNKS = SW_SCAN_PARTIALS + 1, WRITE_CHUNKS };

/* `aggregates` gets that of the open run and one for each chunk, and after those their tree. */
static void plan_window(sw_plan *plan, sw_step window, void *aggregates) {
    sw_compact_args *args = plan->args;
    int64_t chunk = plan->recipe->group_items, count = sw_ceil_div(window.count, chunk) + 1;
    /* No window is longer than the first. sw_plan_windows() has no partials for a lone chunk. */
    if (window.first == 0) args->item_partitions = sw_plan_scratch(plan, window.count);
    if (plan->count <= chunk)
        aggregates = sw_plan_scratch(plan, 2 * plan->recipe->accumulator_bytes);
    window.partials_in = window.partials_out = aggregates;
    sw_plan_tasks(plan, CLASSIFY_CHUNKS, chunk, window);
    sw_plan_scan_of_partials(plan, count, aggregates, sw_partial(plan, aggregates, count));
    window.only_checks = sw_checks_before_storing(plan);
    if (window.only_checks) sw_plan_tasks(plan, WRITE_CHUNKS, chunk, window);
    window.only_checks = false;
    sw_plan_tasks(plan, WRITE_CHUNKS, chunk, window);
}

/* A window is short enough to be still in the cache when write_chunks reads it again. */
static void plan_tasks(sw_plan *plan) { sw_plan_windows(plan, plan_window); }

const sw_kernels sw_compaction_tiles = {"families/compact/gpu.cuh", {"compact_tiles"}, plan_tiles};
const sw_kernels sw_compaction_tasks = {
    "families/compact/tasks.h",
    {"fold_partials", "scan_partials", "classify_chunks", "write_chunks"},
    plan_tasks};
