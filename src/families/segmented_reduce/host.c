/* The host side of the segmented reduce, which merge_path.h describes. */
#include "families/segmented_reduce/host.h"
#include "base/numbers.h"
#include "composites/rows.h"
#include "families/sequential/host.h"
#include "host/folding.h"
#include "host/segments.h"
#include "host/tasks.h"
#include "host/tiles.h"

typedef struct {
    const char *name;
    const sw_iter *x, *out;
    const sw_op *op;
    const sw_fold *fold;
    sw_segment_list list;
    bool finds_index;
    bool are_rows; /* The segments are rows of one length, so they need no checks. */
} request;

typedef struct {
    sw_call call;
    const request *asked;
    sw_fold_request request;
    sw_folding folding;
    sw_bound_segments segments;
    int segments_param;
} reduce_call;

enum { FOLD_SLICES, FIX_UP_SLICES, CHECK_SLICES, MOST_TASKS = 8192 };
/* How many slices there are for each resident block. Short slices use memory best, but each begins
 * with a search, which is cheap only among few segments. */
enum { WAVES = 8, WAVES_OF_FEW_SEGMENTS = 40, FEW_SEGMENTS = 1 << 15 };

/* The path's length depends on offsets that only the device reads, so the plan's count is an upper
 * bound of it. */
static void plan_tiles(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    if (plan->count == 0) return;
    const request *asked = ((const reduce_call *)plan->call)->asked;
    bool are_few = asked->list.count <= FEW_SEGMENTS && !asked->are_rows && !asked->list.ends;
    int64_t most = (are_few ? WAVES_OF_FEW_SEGMENTS : WAVES) * recipe->resident_groups;
    int64_t slices = sw_min(sw_ceil_div(plan->count, recipe->group_items), most);
    void *results = sw_plan_scratch(plan, slices * recipe->carry_bytes);
    sw_step folding = {.groups = slices, .to = results};
    /* With enough rows, each slice is a whole number of them, and no fix-up is needed. */
    if (asked->are_rows && asked->list.count >= slices) {
        int64_t rows = sw_ceil_div(asked->list.count, slices);
        folding.first = rows * (plan->count / asked->list.count);
        folding.groups = sw_ceil_div(asked->list.count, rows);
    }
    sw_plan_launch(plan, FOLD_SLICES, folding.groups, &folding);
    if (slices == 1 || folding.first) return;
    sw_step step = {
        .count = slices, .groups = sw_ceil_div(slices, recipe->threads), .from = results};
    sw_plan_look_back(plan, &step);
    sw_plan_launch(plan, FIX_UP_SLICES, step.groups, &step);
}

static void plan_tasks(sw_plan *plan) {
    if (plan->count == 0) return;
    int64_t slices = sw_min(sw_ceil_div(plan->count, plan->recipe->group_items), MOST_TASKS);
    void *results = sw_plan_scratch(plan, slices * plan->recipe->carry_bytes);
    sw_plan_tasks(plan, FOLD_SLICES, 1, (sw_step){.count = slices, .to = results});
    if (slices == 1) return;
    sw_plan_tasks(plan, FIX_UP_SLICES, 1, (sw_step){.count = slices, .from = results});
    if (plan->recipe->checks_fold)
        sw_plan_tasks(plan, CHECK_SLICES, 1, (sw_step){.count = slices, .from = results});
}

static const sw_kernels tiles = {
    "families/segmented_reduce/gpu.cuh", {"fold_slices", "fix_up_slices"}, plan_tiles};
static const sw_kernels tasks = {
    "families/segmented_reduce/tasks.h", {"fold_slices", "fix_up_slices"}, plan_tasks};
static const sw_kernels checked_tasks = {"families/segmented_reduce/tasks.h",
                                         {"fold_slices", "fix_up_slices", "check_slices"},
                                         plan_tasks};

static bool shape_tiles(reduce_call *call, sw_emitter *e, sw_recipe *recipe) {
    const sw_tile_style style = {.blocks_per_multiprocessor = 4,
                                 .most_threads = 256,
                                 .fewest_items = 3,
                                 .most_items = 64,
                                 .checks_fold = call->folding.is_checked};
    const sw_type *accumulator = call->folding.running;
    sw_node totals = sw_spare_stage(accumulator), head_masks = sw_spare_stage(SW_UINT64);
    const sw_tiled sequences[] = {{.node = call->folding.x},
                                  {.node = &totals, .replaces = 1},
                                  {.node = &head_masks, .rows = 1}};
    int64_t open_bytes = sw_round_up(accumulator->size + 2, sw_max(accumulator->alignment, 4));
    /* The tile kernel holds several accumulators at once, and takes a minute to compile if those
     * spill from registers. */
    if (call->folding.x->type->native->size > SW_REGISTER_BYTES ||
        4 * sw_registers_for(accumulator->native) > SW_REGISTER_BYTES ||
        !sw_shape_tiles(e, &style, sequences, 3, sw_max(open_bytes, 8), recipe))
        return false;
    /* Under test, make enough slices that the fix-up takes several blocks. */
    if (call->call.small_tiles) recipe->resident_groups = recipe->threads / 2;
    sw_emit_define(e, "SW_FEW_SEGMENTS", FEW_SEGMENTS);
    sw_emit_define(e, "SW_TOTALS_STAGE", totals.stage);
    sw_emit_define(e, "SW_HEADS_STAGE", head_masks.stage);
    return true;
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    reduce_call *call = (reduce_call *)base;
    sw_folding *folding = &call->folding;
    bool gathers = call->asked->list.ends;
    SW_TRY(sw_type_folding(e->arena, folding));
    SW_TRY(sw_emit_segments(e, &call->segments));
    SW_EMIT(e, "#define SW_SEGMENT_ARGS (*(const sw_segment_args *)(params + %d))\n",
            call->segments_param);
    if (folding->x->is_unused) {
        recipe->kernels = &sw_no_kernels;
        return SW_OK;
    }
    if (folding->is_checked) SW_TRY(sw_check_repeatable(folding->x));
    bool tiled = shape_tiles(call, e, recipe);
    if (!tiled) {
        sw_widen_sums(folding, false);
        sw_shape_fold_tasks(e, folding, folding->running->size, recipe);
    }
    recipe->kernels = tiled ? &tiles : folding->is_checked ? &checked_tasks : &tasks;
    /* An upper bound of sizeof(slice_t), as merge_path.h asserts. */
    int64_t size = folding->running->size;
    recipe->carry_bytes = 16 + sw_round_up(2 * size, 8);
    if (folding->is_checked) recipe->carry_bytes += 32 + sw_round_up(size, 8);
    e->checks_indices |= !call->asked->are_rows;
    sw_emit_define(e, "SW_SLICE_BYTES", recipe->carry_bytes);
    sw_emit_define(e, "SW_SHORTEST_SLICE", recipe->group_items);
    sw_emit_define(e, "SW_CHECKS_SEGMENTS", !call->asked->are_rows);
    sw_emit_define(e, "SW_FINDS_INDEX", call->asked->finds_index);
    sw_emit_folding(e, folding, recipe);
    sw_emit_items(e, folding, tiled);
    if (tiled && (gathers || folding->is_checked)) sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, false);
    return SW_OK;
}

/* `packed` is NULL for boundaries. For ranges, it is the result of sw_pack_segments(). */
static sw_status bind_and_run(reduce_call *call, const sw_iter *packed) {
    const request *asked = call->asked;
    const sw_segment_list *list = &asked->list;
    sw_binder *binder = &call->call.binder;
    sw_folding *folding = &call->folding;
    call->request = (sw_fold_request){.lines = sw_max(list->count, 1)};
    if (asked->fold) call->request.fold = *asked->fold;
    if (call->request.fold.exclusive || call->request.fold.reverse)
        return sw_fail(SW_ERROR_VALUE, "'exclusive' and 'reverse' are options of a scan");
    sw_shape shape;
    if (!list->count && call->request.fold.init.kind &&
        sw_shape_of(&call->request.fold.init, &shape) == SW_OK && !shape.count)
        call->request.fold.init.kind = SW_ITER_NONE;
    sw_buffer_word(&binder->key, 2 * asked->finds_index + asked->are_rows);
    SW_TRY(sw_bind_whole(binder, "x", asked->x, SW_IN_ORDER, &shape, &folding->x));
    SW_TRY(packed ? sw_bind_packed_segments(binder, packed, list->starts, &call->segments)
                  : sw_bind_segments(binder, list, &call->segments));
    call->segments_param = sw_next_param(binder);
    sw_buffer_append(&binder->params, &(sw_segment_args){list->count, list->items},
                     sizeof(sw_segment_args));
    SW_TRY(sw_bind_exactly(binder, "out", asked->out, SW_WRITTEN, list->count, &folding->out));
    bool needs_init =
        asked->are_rows ? list->count && !list->items : sw_is_arithmetic(asked->op->kind);
    call->request.op = asked->op;
    call->request.needs_init = needs_init ? "a fold of no items" : NULL;
    SW_TRY(sw_bind_folding(binder, &call->request, folding));
    int64_t places = list->items;
    if ((packed && __builtin_mul_overflow(list->count, list->items, &places)) ||
        __builtin_add_overflow(places, list->count, &call->call.count))
        call->call.count = INT64_MAX;
    if (list->count == 0) call->call.count = 0;
    return sw_call_run_old(&call->call, compose);
}

static sw_status reduce(sw_queue queue, const request *asked, const sw_iter *packed) {
    reduce_call call;
    call.asked = asked;
    sw_call_begin(&call.call, asked->name, queue);
    return sw_call_end(&call.call, bind_and_run(&call, packed));
}

static sw_status reduce_ranges(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_iter packed;
    SW_TRY(sw_pack_segments(composite, &asked->list, &packed));
    SW_STEP(composite, reduce(composite->queue, asked, &packed));
    return SW_OK;
}

sw_status sw_reduce_segments(const char *name, sw_queue queue, const sw_iter *x,
                             const sw_segments *segments, const sw_iter *out, const sw_op *op,
                             const sw_fold *fold, bool finds_index) {
    request asked = {
        .name = name, .x = x, .out = out, .op = op, .fold = fold, .finds_index = finds_index};
    sw_status status = sw_list_segments(segments, x, &asked.list);
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());
    if (sw_is_sequential(op))
        return sw_reduce_segments_sequentially(name, queue, x, &asked.list, out, op, fold);
    return asked.list.ends ? sw_run_composite(name, queue, reduce_ranges, &asked)
                           : reduce(queue, &asked, NULL);
}

sw_status sw_segmented_reduce(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              sw_op op, const sw_fold *fold) {
    return sw_reduce_segments("segmented_reduce", queue, &x, &segments, &out, &op, fold, false);
}

sw_status sw_reduce_rows(const char *name, sw_queue queue, const sw_iter *x, int64_t rows,
                         int64_t length, const sw_iter *out, const sw_op *op, const sw_fold *fold) {
    sw_iter boundaries = sw_counting(SW_INT64, 0, length, rows + 1);
    const request asked = {.name = name,
                           .x = x,
                           .out = out,
                           .op = op,
                           .fold = fold,
                           .list = {.starts = &boundaries, .count = rows, .items = rows * length},
                           .are_rows = true};
    return reduce(queue, &asked, NULL);
}
