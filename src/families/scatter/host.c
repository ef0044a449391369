#include "families/scatter/host.h"
#include "base/numbers.h"
#include "host/tasks.h"
#include "model/typing.h"

typedef struct {
    sw_call call;
    sw_node *indices, *last;
    int limit_param;
    int64_t slots;
} last_call;

enum { CLEAR_SLOTS, CLAIM_SLOTS, READ_SLOTS };

static void plan(sw_plan *plan) {
    int64_t slots = ((const last_call *)plan->call)->slots, chunk = plan->recipe->group_items;
    sw_step step = {.count = 1 + slots, .board = sw_plan_scratch(plan, 8 * (1 + slots))};
    sw_plan_tasks(plan, CLEAR_SLOTS, chunk, step);
    step.count = plan->count;
    sw_plan_tasks(plan, CLAIM_SLOTS, chunk, step);
    sw_plan_tasks(plan, READ_SLOTS, chunk, step);
}

static const sw_kernels family = {
    "families/scatter/tasks.h", {"clear_slots", "claim_slots", "read_slots"}, plan};

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    last_call *call = (last_call *)base;
    SW_TRY(sw_type_input(e->arena, call->indices, NULL));
    const sw_type *index = call->indices->type;
    if (index->category != SW_INTEGER)
        return sw_fail(SW_ERROR_TYPE, "argument 'indices': expected integers, got %s",
                       SW_NAME_OF(index));
    sw_shape_tasks(e, 0, recipe);
    recipe->kernels = &family;
    sw_emit_define(e, "SW_LIMIT_WORD", call->limit_param);
    sw_emit_define(e, "SW_INDICES_ARE_SIGNED", !index->is_unsigned);
    sw_emit_input(e, "indices", call->indices, SW_INT64, false);
    sw_emit_output(e, "last", call->last, SW_INT64, false);
    return SW_OK;
}

static sw_status bind_and_run(last_call *call, const sw_iter *indices, int64_t limit,
                              const sw_iter *last) {
    sw_binder *binder = &call->call.binder;
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, "indices", indices, 0, &shape, &call->indices));
    SW_TRY(sw_bind_exactly(binder, "last", last, SW_WRITTEN, shape.count, &call->last));
    call->call.count = shape.count;
    call->limit_param = sw_next_param(binder);
    call->slots = sw_bind_slots(binder, shape.count, limit);
    return sw_call_run_old(&call->call, compose);
}

sw_status sw_find_last_occurrences(sw_queue queue, const sw_iter *indices, int64_t limit,
                                   const sw_iter *last) {
    last_call call;
    sw_call_begin(&call.call, "scatter", queue);
    return sw_call_end(&call.call, bind_and_run(&call, indices, limit, last));
}
