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

/* Tasks that interleave their places are launched all together or not at all. */
static void plan_expansion(sw_plan *plan) {
    const expand_constants *constants = plan->constants;
    int64_t chunk = plan->recipe->group_items;
    int64_t count = sw_round_up(plan->count, constants->interleaved * chunk);
    sw_plan_tasks(plan, 0, chunk, (sw_step){.count = count});
}

static sw_status compose(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels tasks = {
        "families/expand/tasks.h", {"expand_segments"}, plan_expansion};
    const expand_options *options = chosen;
    const expand_operands *operands = bound;
    if (options->copies) SW_TRY(sw_type_input(e->arena, operands->x, NULL));
    const sw_type *item = options->copies ? operands->x->type : SW_INT64;
    SW_TRY(sw_type_output(e->arena, operands->out, item));
    SW_TRY(sw_type_output(e->arena, operands->count, SW_INT64));
    if (options->copies) sw_mark_unused(operands->x, operands->out);
    recipe->kernels = &tasks;
    sw_shape_tasks(e, 1, recipe);
    const expand_constants constants = {.interleaved = e->for_gpu ? SW_WARP : 1};
    SW_KEEP_CONSTANTS(e, recipe, SW_EXPAND_CONSTANTS, &constants);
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
