/* Assignment to indices that may repeat. Every item with one index stores the value of the last of
 * them, so it does not matter in which order their stores land. A written take locks its places
 * instead, which serves any algorithm, but does not let several threads move one large record. */
#include "base/numbers.h"
#include "engine/composite.h"
#include "host/tasks.h"
#include "model/typing.h"

typedef struct {
    sw_call call;
    sw_node *indices, *last;
    int limit_param;
    int64_t slots;
} last_call;

enum { FREE_SLOTS, CLAIM_SLOTS, READ_SLOTS };

static void plan(sw_plan *plan) {
    int64_t slots = ((const last_call *)plan->call)->slots, chunk = plan->recipe->group_items;
    sw_step step = {.count = 1 + slots, .board = sw_plan_scratch(plan, 8 * (1 + slots))};
    sw_plan_tasks(plan, FREE_SLOTS, chunk, step);
    step.count = plan->count;
    sw_plan_tasks(plan, CLAIM_SLOTS, chunk, step);
    sw_plan_tasks(plan, READ_SLOTS, chunk, step);
}

static const sw_family family = {
    "families/scatter/tasks.h", {"free_slots", "claim_slots", "read_slots"}, plan};

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    last_call *call = (last_call *)base;
    SW_TRY(sw_type_input(e->arena, call->indices, NULL));
    const sw_type *index = call->indices->type;
    if (index->category != SW_INTEGER)
        return sw_fail(SW_ERROR_TYPE, "argument 'indices': expected integers, got %s",
                       SW_NAME_OF(index));
    sw_shape_tasks(base, e, 0, recipe);
    recipe->family = &family;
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
    return sw_call_run(&call->call, compose);
}

static sw_status find_last(sw_queue queue, const sw_iter *indices, int64_t limit,
                           const sw_iter *last) {
    last_call call;
    sw_call_begin(&call.call, "scatter", queue);
    return sw_call_end(&call.call, bind_and_run(&call, indices, limit, last));
}

typedef struct {
    sw_iter x, indices, out;
    sw_casting casting;
} arguments;

static sw_status steps(sw_composite *composite, const void *given) {
    const arguments *a = given;
    sw_shape values, indices, out;
    SW_TRY(sw_argument_shape("x", &a->x, &values));
    SW_TRY(sw_argument_shape("indices", &a->indices, &indices));
    SW_TRY(sw_argument_shape("out", &a->out, &out));
    if (values.count != indices.count)
        return sw_fail(SW_ERROR_VALUE, "argument 'x' has the shape %s, but 'indices' has %s",
                       sw_describe_shape(&values).text, sw_describe_shape(&indices).text);
    sw_iter last =
        sw_temporary(composite, indices.count <= INT32_MAX ? SW_INT32 : SW_INT64, indices.count);
    last.ndim = indices.ndim;
    last.shape = indices.length;
    SW_STEP(composite, find_last(composite->queue, &a->indices, out.count, &last));
    sw_op unless_bad =
        sw_c_op("int64_t place(Index index, Last last) { return last < 0 ? -1UL >> 1 : index; }");
    const sw_iter both[] = {a->indices, last}, places = sw_map(&unless_bad, both, 2);
    unsigned in_range = a->indices.flags & SW_IN_RANGE;
    sw_iter from = sw_take(&a->x, &last), to = sw_take(&a->out, in_range ? &a->indices : &places);
    from.flags = in_range, to.flags = in_range | SW_DISTINCT;
    SW_STEP(composite, sw_assign(composite->queue, from, to, a->casting));
    return SW_OK;
}

/* Whether nothing but an index can be at fault. After that nothing is stored, so nothing need be
 * saved of an output that may be far longer than the indices. */
static bool only_indices_can_fail(const arguments *a) {
    const sw_type *from = a->x.type, *to = a->out.type;
    if (sw_has_parts(&a->indices) || a->indices.generator || sw_has_parts(&a->x) ||
        a->out.kind != SW_ITER_ARRAY || !from || !to)
        return false;
    return from == to || (from->category <= SW_COMPLEX && to->category <= SW_COMPLEX);
}

sw_status sw_scatter(sw_queue queue, sw_iter x, sw_iter indices, sw_iter out, sw_casting casting) {
    const arguments given = {x, indices, out, casting};
    queue.keeps_outputs = !only_indices_can_fail(&given);
    return sw_run_composite("scatter", queue, steps, &given);
}
