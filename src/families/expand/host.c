/* The binder, composer and planner of an expansion. */
#include "families/expand/host.h"
#include "base/numbers.h"
#include "families/expand/params.h"
#include "host/segments.h"
#include "host/tasks.h"
#include "model/typing.h"

typedef struct {
    SW_MEMBERS(SW_EXPAND_OPTIONS)
} expand_options;

typedef struct {
    SW_MEMBERS(SW_EXPAND_CONSTANTS)
} expand_constants;

typedef struct {
    sw_bound_segments segments;
    sw_node *x, *out, *count;
} expand_operands;

static void plan_tasks(sw_plan *plan) {
    sw_plan_tasks(plan, 0, plan->recipe->group_items, (sw_step){.count = plan->count});
}

/* Only the device knows the number of places, so the blocks cover as many as `out` can take. */
static void plan_slices(sw_plan *plan) {
    const sw_expand_args *args = plan->args;
    int64_t blocks =
        plan->count ? sw_ceil_div(plan->count + args->segments.count, plan->recipe->group_items)
                    : 1;
    sw_plan_launch(plan, 0, blocks, &(sw_step){.count = plan->count, .groups = blocks});
}

static void shape_expansion(sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels tasks = {"families/expand/tasks.h", {"expand_segments"}, plan_tasks};
    static const sw_kernels slices = {"families/expand/gpu.cuh", {"expand_slices"}, plan_slices};
    recipe->kernels = e->for_gpu ? &slices : &tasks;
    if (!e->for_gpu) {
        sw_shape_tasks(e, 1, recipe);
        return;
    }
    const expand_constants constants = {.thread_places = e->small_tiles ? 8 : 40};
    SW_EMIT_CONSTANTS(e, SW_EXPAND_CONSTANTS, &constants);
    recipe->threads = e->small_tiles ? 2 * SW_WARP : 256;
    recipe->group_items = recipe->threads * constants.thread_places;
    recipe->shared_bytes = 2 * (int)recipe->group_items + SW_EXPAND_FIXED_BYTES;
}

static sw_status compose(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const expand_options *options = chosen;
    const expand_operands *operands = bound;
    if (options->copies) SW_TRY(sw_type_input(e->arena, operands->x, NULL));
    const sw_type *item = options->copies ? operands->x->type : SW_INT64;
    SW_TRY(sw_type_output(e->arena, operands->out, item));
    SW_TRY(sw_type_output(e->arena, operands->count, SW_INT64));
    if (options->copies) sw_mark_unused(operands->x, operands->out);
    shape_expansion(e, recipe);
    sw_emit_type(e, "item_t", item);
    if (options->copies) sw_emit_input(e, "x", operands->x, item, false);
    sw_emit_output(e, "out", operands->out, item, false);
    sw_emit_output(e, "count", operands->count, SW_INT64, false);
    return sw_emit_segments(e, &operands->segments);
}

static const sw_family family = {compose, sizeof(sw_expand_args), SW_NAMES(SW_EXPAND_OPTIONS),
                                 sizeof(expand_options)};

static sw_status bind_and_run(sw_call *call, const sw_expansion *expansion) {
    sw_binder *binder = &call->binder;
    const expand_options options = {.copies = expansion->x != NULL};
    expand_operands operands = {0};
    sw_shape shape;
    if (expansion->x) SW_TRY(sw_bind_whole(binder, "x", expansion->x, 0, &shape, &operands.x));
    SW_TRY(sw_bind_whole(binder, "out", expansion->out, SW_WRITTEN, &shape, &operands.out));
    if (!expansion->x) SW_TRY(sw_check_holds("out", expansion->out, expansion->segments - 1));
    call->count = shape.is_open ? 0 : shape.count;
    SW_TRY(sw_bind_exactly(binder, "count", expansion->count, SW_WRITTEN, 1, &operands.count));
    SW_TRY(
        sw_bind_packed_segments(binder, expansion->packed, expansion->starts, &operands.segments));
    const sw_expand_args args = {.segments = {expansion->segments, call->count}};
    return sw_call_run(call, &family, &options, &operands, &args);
}

sw_status sw_expand_segments(sw_queue queue, const sw_expansion *expansion) {
    sw_call call;
    sw_call_begin(&call, "expand", queue);
    return sw_call_end(&call, bind_and_run(&call, expansion));
}
