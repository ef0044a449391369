#include "families/expand/host.h"
#include "base/numbers.h"
#include "host/segments.h"
#include "host/tasks.h"
#include "model/typing.h"

typedef struct {
    sw_call call;
    sw_bound_segments segments;
    sw_node *x, *out, *count;
} expand_call;

/* On a GPU the tasks of a warp interleave their places, so only whole warps are launched. */
static void plan_expansion(sw_plan *plan) {
    int64_t chunk = plan->recipe->group_items;
    int64_t count = plan->recipe->threads ? sw_round_up(plan->count, SW_WARP * chunk) : plan->count;
    sw_plan_tasks(plan, 0, chunk, (sw_step){.count = count});
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels family = {
        "families/expand/tasks.h", {"expand_segments"}, plan_expansion};
    expand_call *call = (expand_call *)base;
    if (call->x) SW_TRY(sw_type_input(e->arena, call->x, NULL));
    const sw_type *item = call->x ? call->x->type : SW_INT64;
    SW_TRY(sw_type_output(e->arena, call->out, item));
    SW_TRY(sw_type_output(e->arena, call->count, SW_INT64));
    if (call->x) sw_mark_unused(call->x, call->out);
    recipe->kernels = &family;
    sw_shape_tasks(e, 1, recipe);
    sw_emit_define(e, "SW_INTERLEAVED", e->for_gpu ? SW_WARP : 1);
    sw_emit_define(e, "SW_COPIES", call->x != NULL);
    if (call->x) sw_emit_input(e, "x", call->x, item, false);
    sw_emit_output(e, "out", call->out, item, false);
    sw_emit_output(e, "count", call->count, SW_INT64, false);
    return sw_emit_segments(e, &call->segments, true);
}

static sw_status bind_and_run(expand_call *call, const sw_expansion *asked) {
    sw_binder *binder = &call->call.binder;
    sw_shape shape;
    call->x = NULL;
    sw_buffer_word(&binder->key, asked->x != NULL);
    if (asked->x) SW_TRY(sw_bind_whole(binder, "x", asked->x, 0, &shape, &call->x));
    SW_TRY(sw_bind_whole(binder, "out", asked->out, SW_WRITTEN, &shape, &call->out));
    if (!asked->x) SW_TRY(sw_check_holds("out", asked->out, asked->segments - 1));
    call->call.count = shape.is_open ? 0 : shape.count;
    SW_TRY(sw_bind_exactly(binder, "count", asked->count, SW_WRITTEN, 1, &call->count));
    SW_TRY(sw_bind_segments(binder, asked->packed, asked->starts, asked->segments, call->call.count,
                            &call->segments));
    return sw_call_run_old(&call->call, compose);
}

sw_status sw_expand_segments(sw_queue queue, const sw_expansion *asked) {
    expand_call call;
    sw_call_begin(&call.call, "expand", queue);
    return sw_call_end(&call.call, bind_and_run(&call, asked));
}
