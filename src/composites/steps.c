#include "composites/steps.h"
#include "engine/overlap.h"
#include "host/folding.h"
#include "host/sort_job.h"
#include "model/typing.h"

/* Ends a call that was only bound, without putting its name before any message. */
static sw_status end_quietly(sw_call *call, sw_status status) {
    sw_call_end(call, SW_OK);
    return status;
}

sw_status sw_inspect_input(const char *argument, const sw_iter *input, const sw_type **type,
                           int64_t *count) {
    sw_shape shape;
    SW_TRY(sw_argument_shape(argument, input, &shape));
    *count = shape.count;
    *type = input->type;
    if (input->kind == SW_ITER_ARRAY) return SW_OK;
    sw_call call;
    sw_node *node;
    sw_call_begin(&call, argument, sw_cpu());
    sw_status status = sw_bind(&call.binder, argument, input, &shape, 0, &node);
    if (status == SW_OK) status = sw_type_input(&call.binder.arena, node, NULL);
    if (status == SW_OK) *type = node->type;
    return end_quietly(&call, status);
}

sw_status sw_check_length(const char *argument, const sw_iter *output, int64_t count) {
    sw_shape shape;
    if (!sw_is_given(output)) return SW_OK;
    SW_TRY(sw_argument_shape(argument, output, &shape));
    return sw_check_count(argument, &shape, count);
}

static sw_status check_together(sw_binder *binder, const sw_argument *arguments, int count,
                                const sw_order *order) {
    sw_bound_order bound;
    SW_TRY(sw_bind_order(binder, order, &bound));
    SW_TRY(sw_check_order_repeatable(&bound));
    for (const sw_argument *each = arguments; each < arguments + count; each++) {
        if (!sw_is_given(each->iter)) continue;
        sw_shape shape;
        sw_node *node;
        SW_TRY(sw_bind_whole(binder, each->name, each->iter, each->use, &shape, &node));
        if (!(each->use & SW_WRITTEN)) SW_TRY(sw_check_repeatable(node));
    }
    return sw_check_overlap(binder->arrays);
}

sw_status sw_check_together(const sw_argument *arguments, int count, const sw_order *order) {
    sw_call call;
    sw_call_begin(&call, "", sw_cpu());
    return end_quietly(&call, check_together(&call.binder, arguments, count, order));
}

const sw_type *sw_index_type(const sw_queue *queue, int64_t count) {
    return sw_reaches(queue, count, 1LL << 32) ? SW_UINT64 : SW_UINT32;
}

sw_status sw_gather(sw_composite *composite, const sw_iter *x, sw_iter indices,
                    const sw_iter *out) {
    sw_shape shape;
    SW_TRY(sw_shape_of(out, &shape));
    indices = sw_in_shape(indices, &shape);
    SW_STEP(composite, sw_copy(composite->queue, sw_unchecked_take(x, &indices), *out));
    return SW_OK;
}

sw_status sw_clear_indices(sw_composite *composite, sw_iter indices) {
    static const uint64_t all_ones = UINT64_MAX;
    SW_STEP(composite, sw_copy(composite->queue, sw_value(&all_ones, indices.type), indices));
    return SW_OK;
}

sw_status sw_gather_where_set(sw_composite *composite, const sw_iter *x, sw_iter indices,
                              const sw_iter *out) {
    sw_iter captures[] = {*x, *out};
    captures[1].flags |= SW_UPDATED;
    sw_op move = sw_c_op("bool move(Index from, int64_t to, In x, Out out) {\n"
                         "    if (from != (Index)-1) sw_set(out, to, sw_at(x, from));\n"
                         "    return true;\n"
                         "}");
    move.captures = captures, move.capture_count = 2;
    const sw_iter places[] = {indices, sw_counting(SW_INT64, 0, 1, indices.count)};
    SW_STEP(composite, sw_transform(composite->queue, places, 2, sw_discard(), move));
    return SW_OK;
}
