/* The composer and planners of the segmented reduce. */
#include "base/numbers.h"
#include "families/segmented_reduce/call_host.h"
#include "host/tasks.h"
#include "host/tiles.h"

typedef struct {
    SW_MEMBERS(SW_SEGMENTED_REDUCE_CONSTANTS)
} reduce_constants;

enum { FOLD_SLICES, FIX_UP_SLICES, CHECK_SLICES, MOST_TASKS = 8192 };
/* How many slices there are for each resident block. Short slices use memory best, but each begins
 * with a search, which is cheap only among few segments. */
enum { WAVES = 8, WAVES_OF_FEW_SEGMENTS = 40 };

/* Takes scratch for at most `most` slices, and returns their number. The path's length depends on
 * offsets that only the device reads, so the plan's count is an upper bound of it. */
static int64_t plan_slices(sw_plan *plan, int64_t most) {
    const reduce_constants *constants = plan->constants;
    sw_segmented_reduce_args *args = plan->args;
    int64_t slices = sw_min(sw_ceil_div(plan->count, constants->shortest_slice), most);
    args->slices = sw_plan_scratch(plan, slices * constants->slice_bytes);
    return slices;
}

static void plan_tiles(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    const sw_segmented_reduce_options *options = plan->options;
    const sw_segmented_reduce_operands *operands = plan->operands;
    sw_segmented_reduce_args *args = plan->args;
    if (plan->count == 0) return;
    int64_t segments = args->segments.count;
    bool are_few =
        segments <= SW_FEW_SEGMENTS && !options->are_rows && !operands->segments.options.gathers;
    int64_t waves = are_few ? WAVES_OF_FEW_SEGMENTS : WAVES;
    int64_t slices = plan_slices(plan, waves * recipe->resident_groups);
    /* With enough rows, each slice is a whole number of them, and no fix-up is needed. */
    if (options->are_rows && segments >= slices) {
        int64_t rows = sw_ceil_div(segments, slices);
        args->slice_steps = rows * (plan->count / segments);
        slices = sw_ceil_div(segments, rows);
    }
    sw_plan_launch(plan, FOLD_SLICES, slices, &(sw_step){.groups = slices});
    if (slices == 1 || args->slice_steps) return;
    sw_step step = {.count = slices, .groups = sw_ceil_div(slices, recipe->threads)};
    sw_plan_look_back(plan, &step);
    sw_plan_launch(plan, FIX_UP_SLICES, step.groups, &step);
}

static void plan_tasks(sw_plan *plan) {
    if (plan->count == 0) return;
    const sw_step step = {.count = plan_slices(plan, MOST_TASKS)};
    sw_plan_tasks(plan, FOLD_SLICES, 1, step);
    if (step.count == 1) return;
    sw_plan_tasks(plan, FIX_UP_SLICES, 1, step);
    if (plan->recipe->kernels->names[CHECK_SLICES]) sw_plan_tasks(plan, CHECK_SLICES, 1, step);
}

static const sw_kernels tiles = {
    "families/segmented_reduce/gpu.cuh", {"fold_slices", "fix_up_slices"}, plan_tiles};
static const sw_kernels tasks = {
    "families/segmented_reduce/tasks.h", {"fold_slices", "fix_up_slices"}, plan_tasks};
static const sw_kernels checked_tasks = {"families/segmented_reduce/tasks.h",
                                         {"fold_slices", "fix_up_slices", "check_slices"},
                                         plan_tasks};

static bool shape_tiles(const sw_folding *folding, sw_emitter *e, reduce_constants *constants,
                        sw_recipe *recipe) {
    const sw_tile_style style = {.blocks_per_multiprocessor = 4,
                                 .most_threads = 256,
                                 .fewest_items = 3,
                                 .most_items = 64,
                                 .checks_fold = folding->is_checked};
    const sw_type *accumulator = folding->running;
    sw_node totals = sw_spare_stage(accumulator), head_masks = sw_spare_stage(SW_UINT64);
    const sw_tiled sequences[] = {
        {.node = folding->x}, {.node = &totals, .replaces = 1}, {.node = &head_masks, .rows = 1}};
    int64_t open_bytes = sw_round_up(accumulator->size + 2, sw_max(accumulator->alignment, 4));
    /* The tile kernel holds several accumulators at once, and takes a minute to compile if those
     * spill from registers. */
    if (folding->x->type->native->size > SW_REGISTER_BYTES ||
        4 * sw_registers_for(accumulator->native) > SW_REGISTER_BYTES ||
        !sw_shape_tiles(e, &style, sequences, 3, sw_max(open_bytes, 8), recipe))
        return false;
    /* Under test, make enough slices that the fix-up takes several blocks. */
    if (e->small_tiles) recipe->resident_groups = recipe->threads / 2;
    constants->totals_stage = totals.stage;
    constants->heads_stage = head_masks.stage;
    return true;
}

/* A slice_t has two accumulators, and a third with a item_range if the fold is checked. */
static int64_t slice_bytes_of(const sw_folding *folding) {
    int64_t size = folding->running->size, bytes = 16 + sw_round_up(2 * size, 8);
    return folding->is_checked ? bytes + 32 + sw_round_up(size, 8) : bytes;
}

sw_status sw_compose_segmented_reduce(const void *chosen, void *bound, sw_emitter *e,
                                      sw_recipe *recipe) {
    const sw_segmented_reduce_options *options = chosen;
    sw_segmented_reduce_operands *operands = bound;
    sw_folding *folding = &operands->folding;
    SW_TRY(sw_type_folding(e->arena, folding));
    SW_TRY(sw_emit_segments(e, &operands->segments));
    recipe->kernels = &sw_no_kernels;
    if (folding->x->is_unused) return SW_OK;
    if (folding->is_checked) SW_TRY(sw_check_repeatable(folding->x));
    reduce_constants constants = {0};
    bool tiled = shape_tiles(folding, e, &constants, recipe);
    if (!tiled) {
        sw_widen_sums(folding, false);
        sw_shape_fold_tasks(e, folding, folding->running->size, recipe);
    }
    /* Lines regroup the items by their strides, which only a built-in operator allows. */
    if (!e->for_gpu && options->are_rows && folding->op->op->kind != SW_OP_SOURCE &&
        sw_gains_by_lines(folding->x, NULL))
        sw_emit_lines(e, folding->x, NULL);
    recipe->kernels = tiled ? &tiles : folding->is_checked ? &checked_tasks : &tasks;
    constants.slice_bytes = slice_bytes_of(folding);
    constants.shortest_slice = recipe->group_items;
    SW_KEEP_CONSTANTS(e, recipe, SW_SEGMENTED_REDUCE_CONSTANTS, &constants);
    e->reports_faults |= !options->are_rows;
    sw_emit_folding(e, folding, recipe);
    sw_emit_items(e, folding, tiled);
    if (tiled && (operands->segments.options.gathers || folding->is_checked))
        sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, false);
    if (options->finds_index)
        SW_EMIT(e, "SW_FUNCTION acc_t lower_index(acc_t pair, int64_t by) {\n"
                   "    pair.f1 -= by;\n    return pair;\n}\n");
    return SW_OK;
}
