/* reduce: the composer, and the planners of its tile and task kernels. */
#include "families/reduce/host.h"
#include "base/numbers.h"
#include "composites/row_items.h"
#include "families/reduce/params.h"
#include "families/scan/host.h"
#include "host/flat_fold.h"
#include "host/tasks.h"
#include "host/tiles.h"

enum { FOLD_ITEMS = SW_FOLD_PARTIALS + 1 };

/* Several waves of blocks even out the multiprocessors' shares of the bandwidth. */
static void plan_tiles(sw_plan *plan) { sw_plan_tiles(plan, 16 * plan->recipe->resident_groups); }

/* Each block of a checked reduce ends by waiting for those before it, so they all run at once. */
static void plan_checked_tiles(sw_plan *plan) {
    sw_plan_tiles(plan, plan->recipe->resident_groups);
}

/* Folds the window's chunks, and then each level of partial results until one is left. That one is
 * the window's carry, or in the last window the result. */
static void plan_window(sw_plan *plan, sw_step window, void *partials) {
    int64_t length = plan->recipe->group_items;
    sw_step step = window;
    for (int kernel = FOLD_ITEMS;; kernel = SW_FOLD_PARTIALS) {
        int64_t results = sw_ceil_div(step.count, length);
        step.partials_out = results > 1 ? partials : window.carry_out;
        sw_plan_tasks(plan, kernel, length, step);
        if (results <= 1) return;
        step = (sw_step){.count = results, .partials_in = partials};
        length = plan->recipe->fan_in;
        partials = sw_partial(plan, partials, results);
    }
}

static void plan_tasks(sw_plan *plan) { sw_plan_windows(plan, plan_window); }

static const sw_kernels checked_tiles = {
    "families/reduce/checked_gpu.cuh", {"reduce_tiles"}, plan_checked_tiles};
static const sw_kernels tiles = {"families/reduce/gpu.cuh", {"reduce_tiles"}, plan_tiles};
static const sw_kernels tasks = {
    "families/reduce/tasks.h", {"fold_partials", "fold_items"}, plan_tasks};

/* A checked reduce scans its threads' totals in every tile, so it has fewer, longer threads. */
static bool shape_tiles(const sw_folding *folding, sw_emitter *e, sw_recipe *recipe) {
    const sw_tile_style style = {.blocks_per_multiprocessor = 4,
                                 .most_threads = folding->is_checked ? 128 : 256,
                                 .fewest_items = 5,
                                 .checks_fold = folding->is_checked};
    const sw_tiled x = {.node = folding->x};
    if (!sw_shape_tiles(e, &style, &x, 1, folding->running->size, recipe)) return false;
    recipe->kernels = folding->is_checked ? &checked_tiles : &tiles;
    return true;
}

static sw_status compose(const void *options, void *operands, sw_emitter *e, sw_recipe *recipe) {
    sw_folding *folding = operands;
    (void)options;
    SW_TRY(sw_type_folding(e->arena, folding));
    recipe->kernels = &sw_no_kernels;
    if (folding->x->is_unused) return SW_OK;
    if (folding->is_checked) SW_TRY(sw_check_repeatable(folding->x));
    if (!e->for_gpu) sw_widen_sums(folding, false);
    bool tiled = shape_tiles(folding, e, recipe);
    if (!tiled && folding->is_checked) {
        sw_shape_scan_tasks(folding, false, e, recipe);
    } else if (!tiled) {
        sw_shape_flat_fold_tasks(e, folding, recipe);
        recipe->kernels = &tasks;
        /* Lines regroup the items by their strides, which only a built-in operator allows. */
        if (!e->for_gpu && folding->op->op->kind != SW_OP_SOURCE &&
            sw_gains_by_lines(folding->x, NULL))
            sw_emit_lines(e, folding->x, NULL);
    }
    /* The second path compiles the operator again, which is slow for large accumulators. */
    const struct {
        SW_MEMBERS(SW_REDUCE_CONSTANTS)
    } constants = {.reduces_unstaged =
                       tiled && !folding->is_checked && folding->running->size <= 16};
    SW_EMIT_CONSTANTS(e, SW_REDUCE_CONSTANTS, &constants);
    sw_emit_folding(e, folding, recipe);
    if (tiled) sw_emit_items(e, folding, true);
    if (!tiled || constants.reduces_unstaged || folding->is_checked)
        sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, false);
    return SW_OK;
}

sw_status sw_reduce_as(const char *name, sw_queue queue, const sw_iter *x, const sw_iter *out,
                       const sw_op *op, const sw_fold *fold) {
    static const sw_family family = {.compose = compose, .args_bytes = sizeof(sw_no_args)};
    return sw_run_flat_fold(name, &family, false, queue, x, out, op, fold);
}

sw_status sw_reduce(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold) {
    if (sw_are_rows(&x))
        return sw_fold_row_items("reduce", false, queue, &x, NULL, &out, &op, fold);
    return sw_reduce_as("reduce", queue, &x, &out, &op, fold);
}
