/* scan: the composer, and the planners of its task kernels. */
#include "families/scan/host.h"
#include "composites/row_items.h"
#include "families/scan/params.h"
#include "host/flat_fold.h"
#include "host/tasks.h"
#include "host/tiles.h"

typedef struct {
    SW_MEMBERS(SW_SCAN_CONSTANTS)
} scan_constants;

enum { FOLD_ITEMS = SW_SCAN_PARTIALS + 1, SCAN_ITEMS, CHECK_ITEMS };

/* Folds each chunk but the last, and scans those results, so that `partials` has each later chunk's
 * prefix. Those chunks are then checked, if that is to be done `apart` from scanning them. Returns
 * their number. */
static int64_t plan_prefixes(sw_plan *plan, sw_step window, void *partials, bool apart) {
    const scan_constants *constants = plan->constants;
    int64_t chunk = plan->recipe->group_items, folded = (window.count - 1) / chunk;
    if (!folded) return 0;
    window.count = folded * chunk;
    window.partials_in = window.partials_out = partials;
    sw_plan_tasks(plan, FOLD_ITEMS, constants->fold_task_items, window);
    sw_plan_scan_of_partials(plan, folded, partials, sw_partial(plan, partials, folded));
    if (apart) sw_plan_tasks(plan, CHECK_ITEMS, constants->fold_task_items, window);
    return folded;
}

static void plan_scan_window(sw_plan *plan, sw_step window, void *partials) {
    plan_prefixes(plan, window, partials, sw_checks_before_storing(plan));
    window.partials_in = partials;
    sw_plan_tasks(plan, SCAN_ITEMS, plan->recipe->group_items, window);
}

/* A checked reduce scans only the last chunk, whose prefix comes to it as a carry. */
static void plan_reduce_window(sw_plan *plan, sw_step window, void *partials) {
    int64_t chunk = plan->recipe->group_items, folded = plan_prefixes(plan, window, partials, true);
    window.first += folded * chunk, window.count -= folded * chunk;
    if (folded) window.carry_in = sw_partial(plan, partials, folded - 1);
    sw_plan_tasks(plan, SCAN_ITEMS, chunk, window);
}

static void plan_tasks(sw_plan *plan) {
    const scan_constants *constants = plan->constants;
    sw_plan_windows(plan, constants->stores_all ? plan_scan_window : plan_reduce_window);
}

#define KERNELS "fold_partials", "scan_partials", "fold_items", "scan_items"
static const sw_kernels checked_tasks = {
    "families/scan/tasks.h", {KERNELS, "check_items"}, plan_tasks};
static const sw_kernels tasks = {"families/scan/tasks.h", {KERNELS}, plan_tasks};
static const sw_kernels tiles = {"families/scan/gpu.cuh", {"scan_tiles"}, sw_plan_each_tile};

void sw_shape_scan_tasks(const sw_folding *folding, bool stores_all, sw_emitter *e,
                         sw_recipe *recipe) {
    int64_t chunks_in_step = sw_shape_flat_fold_tasks(e, folding, recipe);
    const scan_constants constants = {.stores_all = stores_all,
                                      .fold_task_items = chunks_in_step * recipe->group_items};
    SW_KEEP_CONSTANTS(e, recipe, SW_SCAN_CONSTANTS, &constants);
    recipe->kernels = folding->is_checked ? &checked_tasks : &tasks;
}

static sw_status compose(const void *options, void *operands, sw_emitter *e, sw_recipe *recipe) {
    sw_folding *folding = operands;
    (void)options;
    SW_TRY(sw_type_folding(e->arena, folding));
    recipe->kernels = folding->x->is_unused ? &sw_no_kernels : &tiles;
    if (folding->x->is_unused) return SW_OK;
    SW_TRY(sw_check_repeatable(folding->x));
    sw_widen_sums(folding, true);
    const sw_tile_style style = {.blocks_per_multiprocessor = 3,
                                 .most_threads = 384,
                                 .fewest_items = 9,
                                 .looks_back = true,
                                 .checks_fold = folding->is_checked};
    const sw_tiled sequences[] = {{.node = folding->x}, {.node = folding->out, .replaces = 1}};
    bool tiled = sw_shape_tiles(e, &style, sequences, 2, folding->running->size, recipe);
    if (!tiled) sw_shape_scan_tasks(folding, true, e, recipe);
    sw_emit_folding(e, folding, recipe);
    if (tiled) sw_emit_items(e, folding, true);
    if (!tiled || folding->is_checked) sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, tiled);
    return SW_OK;
}

sw_status sw_scan(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold) {
    if (sw_are_rows(&x)) return sw_fold_row_items("scan", true, queue, &x, NULL, &out, &op, fold);
    static const sw_family family = {.compose = compose, .args_bytes = sizeof(sw_no_args)};
    return sw_run_flat_fold("scan", &family, true, queue, &x, &out, &op, fold);
}
