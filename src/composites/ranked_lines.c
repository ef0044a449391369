#include "composites/ranked_lines.h"
#include "host/reordering.h"
#include "model/axis_order.h"

/* Fewer items stay in a cache, where their order matters little. Larger ones fill sectors. */
enum { FEWEST_COPIED_ON_GPU = 1 << 22, FEWEST_COPIED_ON_CPU = 1 << 15, MOST_COPIED_BYTES = 8 };
enum { FEWEST_UNEVEN_ON_CPU = 1 << 11 };

/* A copy pays if the items lie closest along another axis than the one that neighbouring threads
 * follow. That is the lines' last; but where a thread has a whole line, the last before theirs too.
 * On the CPU it also pays for a line without one stride, whose addresses take a division each. */
static bool is_scattered(const sw_queue *queue, const sw_stride_table *table, const sw_axes *order,
                         int other_axes, const sw_ranked_lines *lines) {
    const bool on_gpu = queue->device != SW_CPU;
    int last = -1, last_other = -1;
    for (int d = 0; d < order->count; d++)
        if (lines->shape.length[d] > 1) *(d < other_axes ? &last_other : &last) = order->at[d];
    const int64_t size = lines->item_type->size;
    if (last < 0 || !size || size > MOST_COPIED_BYTES) return false;
    if (!on_gpu && sw_reaches(queue, lines->shape.count, SW_MOST_CPU_COPY_BYTES / size))
        return false;
    if (!on_gpu && !sw_axes_merge(table, order->at + other_axes, order->count - other_axes))
        return sw_reaches(queue, lines->shape.count, FEWEST_UNEVEN_ON_CPU);
    const int closest = sw_conflicting_axis(table, last);
    if (closest < 0 || (closest == last_other && lines->length <= SW_THREAD_LENGTH)) return false;
    return sw_reaches(queue, lines->shape.count,
                      on_gpu ? FEWEST_COPIED_ON_GPU : FEWEST_COPIED_ON_CPU);
}

sw_status sw_inspect_ranked(const sw_iter *x, const sw_op *key, const sw_type **item_type,
                            const sw_type **key_type) {
    int64_t count;
    SW_TRY(sw_inspect_input("x", x, item_type, &count));
    *key_type = key ? sw_result_type(*key, item_type, 1) : *item_type;
    return *key_type ? SW_OK : sw_fail(sw_last_status(), "argument 'key': %s", sw_last_error());
}

sw_status sw_view_ranked_lines(const sw_queue *queue, const sw_iter *x, int64_t axes,
                               bool any_order, const sw_op *key, sw_ranked_lines *lines) {
    lines->arena =
        (sw_arena){.next = (char *)lines->inline_arena, .left = sizeof lines->inline_arena};
    sw_shape shape;
    SW_TRY(sw_argument_shape("x", x, &shape));
    if (axes != -1) SW_TRY(sw_check_axes(&shape, axes));
    SW_TRY(sw_inspect_ranked(x, key, &lines->item_type, &lines->key_type));
    lines->x = *x, lines->shape = shape, lines->count = lines->length = lines->repeats = 1;
    lines->is_scattered = false;
    for (int d = 0; d < shape.ndim; d++)
        *(axes >> d & 1 ? &lines->length : &lines->count) *= shape.length[d];
    if (shape.ndim < 2) return SW_OK;

    sw_stride_table table;
    sw_tabulate_strides(&table, &shape, x, 1);
    const sw_axes in_memory = sw_memory_order(&table);
    sw_axes order = {0};
    for (int d = 0; d < shape.ndim; d++)
        if (!(axes >> d & 1)) order.at[order.count++] = d;
    const int other_axes = order.count;
    for (int d = 0; d < shape.ndim; d++) {
        const int axis = any_order ? in_memory.at[d] : d;
        if (!(axes >> axis & 1)) continue;
        if (any_order && shape.count && x->kind == SW_ITER_ARRAY && x->strides && !x->strides[axis])
            lines->repeats *= shape.length[axis];
        else
            order.at[order.count++] = axis;
    }
    lines->length /= lines->repeats;
    lines->shape = sw_permuted_shape(&shape, &order);
    if (!sw_view(&lines->arena, x, &shape, &order, false, &lines->x)) return sw_fail_for_memory();
    lines->is_scattered = is_scattered(queue, &table, &order, other_axes, lines);
    return SW_OK;
}

sw_status sw_pack_ranked_lines(sw_composite *composite, const sw_ranked_lines *lines, sw_iter *x) {
    *x = lines->x;
    if (!lines->is_scattered) return SW_OK;
    *x = sw_in_shape(sw_temporary(composite, lines->item_type, lines->shape.count), &lines->shape);
    SW_STEP(composite, sw_copy(composite->queue, lines->x, *x));
    return SW_OK;
}

sw_status sw_run_ranking(const char *name, sw_queue queue, sw_ranked_lines *lines, sw_steps *steps,
                         const void *arguments) {
    const sw_status status = sw_run_composite(name, queue, steps, arguments);
    if (status != SW_ERROR_MEMORY || !lines->is_scattered) return status;
    lines->is_scattered = false;
    return sw_run_composite(name, queue, steps, arguments);
}
