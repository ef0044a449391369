#include "families/scatter/host.h"
#include "families/scatter/params.h"
#include "host/tasks.h"
#include "model/typing.h"

typedef struct {
    sw_node *indices, *last;
} scatter_operands;

enum { CLEAR_SLOTS, CLAIM_SLOTS, READ_SLOTS };

static void plan_tasks(sw_plan *plan) {
    sw_scatter_args *args = plan->args;
    int64_t flag_and_slots = 1 + sw_slot_count(args->table), chunk = plan->recipe->group_items;
    args->any_is_bad = sw_plan_scratch(plan, flag_and_slots * (int64_t)sizeof(sw_slot));
    sw_plan_tasks(plan, CLEAR_SLOTS, chunk, (sw_step){.count = flag_and_slots});
    sw_plan_tasks(plan, CLAIM_SLOTS, chunk, (sw_step){.count = plan->count});
    sw_plan_tasks(plan, READ_SLOTS, chunk, (sw_step){.count = plan->count});
}

static const sw_kernels tasks = {
    "families/scatter/tasks.h", {"clear_slots", "claim_slots", "read_slots"}, plan_tasks};

static sw_status compose(const void *options, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const scatter_operands *operands = bound;
    (void)options;
    SW_TRY(sw_type_input(e->arena, operands->indices, NULL));
    const sw_type *index = operands->indices->type;
    if (index->category != SW_INTEGER)
        return sw_fail(SW_ERROR_TYPE, "argument 'indices': expected integers, got %s",
                       SW_NAME_OF(index));
    sw_shape_tasks(e, 0, recipe);
    recipe->kernels = &tasks;
    const struct {
        SW_MEMBERS(SW_SCATTER_CONSTANTS)
    } constants = {.indices_are_signed = !index->is_unsigned};
    SW_EMIT_CONSTANTS(e, SW_SCATTER_CONSTANTS, &constants);
    sw_emit_input(e, "indices", operands->indices, SW_INT64, false);
    sw_emit_output(e, "last", operands->last, SW_INT64, false);
    return SW_OK;
}

static sw_status bind_and_run(sw_call *call, const sw_iter *indices, int64_t limit,
                              const sw_iter *last) {
    static const sw_family family = {.compose = compose, .args_bytes = sizeof(sw_scatter_args)};
    scatter_operands operands;
    sw_shape shape;
    SW_TRY(sw_bind_whole(&call->binder, "indices", indices, 0, &shape, &operands.indices));
    SW_TRY(sw_bind_exactly(&call->binder, "last", last, SW_WRITTEN, shape.count, &operands.last));
    call->count = shape.count;
    const sw_scatter_args args = {.table = sw_slot_table_for(shape.count, limit)};
    return sw_call_run(call, &family, NULL, &operands, &args);
}

sw_status sw_find_last_occurrences(sw_queue queue, const sw_iter *indices, int64_t limit,
                                   const sw_iter *last) {
    sw_call call;
    sw_call_begin(&call, "scatter", queue);
    return sw_call_end(&call, bind_and_run(&call, indices, limit, last));
}
