/* The sorts along an axis. Every sequence is viewed with that axis last, so that its lines are
 * rows, and with the other axes in the order of memory. Where a line's items then lie far apart,
 * the sort reads a transposed copy of the input (host/reordering.h), and writes a temporary that is
 * transposed into the output. */
#include "composites/repeated_lines.h"
#include "composites/sort.h"
#include "composites/steps.h"
#include "host/reordering.h"
#include "model/axis_order.h"
#include "model/row_list.h"

static const char *input_name(const sw_row_sort *rows, int column) {
    return column == SW_VALUE_COLUMN                 ? "values"
           : sw_is_given(&rows->in[SW_VALUE_COLUMN]) ? "keys"
                                                     : "x";
}

/* Checks the arguments, finds the keys' shape, and makes `axis` count from the first. */
static sw_status check_lines(sw_row_sort *rows, int *axis, sw_shape *shape) {
    const char *name = input_name(rows, SW_KEY_COLUMN);
    for (int c = 0; c < SW_COLUMNS; c++)
        if (sw_are_rows(&rows->in[c])) return sw_refuse_rows(input_name(rows, c));
    SW_TRY(sw_argument_shape(name, &rows->in[SW_KEY_COLUMN], shape));
    SW_TRY(sw_check_axis(name, shape, axis));
    rows->count = shape->count, rows->length = shape->length[*axis];
    for (int c = 0; c < SW_COLUMNS; c++) SW_TRY(sw_check_length("out", &rows->out[c], rows->count));
    if (!sw_is_given(&rows->in[SW_VALUE_COLUMN]))
        return rows->gives_indices || !sw_is_given(&rows->out[SW_VALUE_COLUMN])
                   ? SW_OK
                   : sw_fail(SW_ERROR_VALUE, "pass both 'values' and their output, or neither");
    sw_shape values;
    SW_TRY(sw_argument_shape("values", &rows->in[SW_VALUE_COLUMN], &values));
    if (values.ndim == shape->ndim &&
        memcmp(values.length, shape->length, (size_t)shape->ndim * sizeof *shape->length) == 0)
        return SW_OK;
    return sw_fail(SW_ERROR_VALUE,
                   "argument 'keys' has the shape %s, but 'values' has %s. Along an axis, they "
                   "need one shape.",
                   sw_describe_shape(shape).text, sw_describe_shape(&values).text);
}

/* The axes in the order of the inputs' memory, but with `axis` last. */
static sw_axes order_of_rows(const sw_row_sort *rows, const sw_shape *shape, int axis) {
    sw_stride_table table;
    sw_tabulate_strides(&table, shape, rows->in, 1 + sw_is_given(&rows->in[SW_VALUE_COLUMN]));
    const sw_axes in_memory = sw_memory_order(&table);
    sw_axes order = {0};
    for (int d = 0; d < in_memory.count; d++)
        if (in_memory.at[d] != axis) order.at[order.count++] = in_memory.at[d];
    order.at[order.count++] = axis;
    return order;
}

/* Replaces `*x` by its view. One that no strides describe is reached through a take instead. */
static sw_status view_as_rows(sw_arena *arena, const sw_shape *shape, const sw_axes *order,
                              bool is_written, sw_iter *x) {
    if (!sw_is_given(x) || sw_view(arena, x, shape, order, is_written, x)) return SW_OK;
    sw_iter *parts = sw_arena_take(arena, 2 * sizeof *parts);
    const sw_iter places = sw_counting(SW_INT64, 0, 1, shape->count);
    if (!parts || !sw_view(arena, &places, shape, order, false, &parts[1]))
        return sw_fail_for_memory();
    parts[0] = *x;
    *x = sw_unchecked_take(&parts[0], &parts[1]);
    return SW_OK;
}

/* Checks the arguments, views them as rows, and makes `axis` count from the first. */
static sw_status lay_out(sw_arena *arena, int *axis, sw_row_sort *rows) {
    sw_shape shape = {0};
    SW_TRY(check_lines(rows, axis, &shape));
    if (rows->gives_indices)
        SW_TRY(sw_check_holds("out", &rows->out[SW_VALUE_COLUMN], rows->length - 1));
    if (shape.ndim == 1 || shape.count == 0) return SW_OK;
    const sw_axes order = order_of_rows(rows, &shape, *axis);
    for (int c = 0; c < SW_COLUMNS; c++) {
        SW_TRY(view_as_rows(arena, &shape, &order, false, &rows->in[c]));
        SW_TRY(view_as_rows(arena, &shape, &order, true, &rows->out[c]));
    }
    return SW_OK;
}

static sw_status sort_into_temporaries(sw_composite *composite, const void *arguments) {
    const sw_row_sort *given = arguments;
    const sw_argument outputs[] = {{"out", &given->out[SW_KEY_COLUMN], SW_WRITTEN},
                                   {"out", &given->out[SW_VALUE_COLUMN], SW_WRITTEN}};
    SW_TRY(sw_check_together(outputs, SW_COLUMNS, NULL));
    sw_row_sort rows = *given;
    sw_shape shape;
    SW_TRY(sw_shape_of(&given->in[SW_KEY_COLUMN], &shape));
    for (int c = 0; c < SW_COLUMNS; c++) {
        if (!sw_has_array_to_copy(&composite->queue, &given->out[c])) continue;
        const sw_type *type = sw_index_type(&composite->queue, rows.count);
        if (!rows.gives_indices)
            SW_TRY(sw_inspect_input(input_name(given, c), &given->in[c], &type, &rows.count));
        rows.out[c] = sw_in_shape(sw_temporary(composite, type, rows.count), &shape);
    }
    SW_STEP(composite, sw_sort_rows(composite->queue, &rows));
    for (int c = 0; c < SW_COLUMNS; c++)
        if (sw_has_array_to_copy(&composite->queue, &given->out[c]))
            SW_STEP(composite, sw_copy(composite->queue, rows.out[c], given->out[c]));
    return SW_OK;
}

/* Without memory for the temporaries, the sort writes its outputs where they lie. */
static sw_status sort_views(sw_queue queue, const sw_row_sort *rows) {
    if (sw_has_array_to_copy(&queue, &rows->out[SW_KEY_COLUMN]) ||
        sw_has_array_to_copy(&queue, &rows->out[SW_VALUE_COLUMN])) {
        sw_status status = sw_run_composite(rows->name, queue, sort_into_temporaries, rows);
        if (status != SW_ERROR_MEMORY) return status;
    }
    return sw_sort_rows(queue, rows);
}

typedef struct {
    int axis;
    const sw_row_sort *given;
} along_axis;

static sw_status run_along_axis(sw_queue queue, const sw_iter *x, const sw_iter *out,
                                const void *arguments) {
    const along_axis *asked = arguments;
    return (asked->given->gives_indices ? sw_argsort_axis : sw_sort_axis)(
        queue, *x, asked->axis, *out, asked->given->order);
}

/* sw_run_on_distinct_lines() for a sort or argsort that has no operator. */
static bool sort_distinct(sw_queue queue, int axis, const sw_row_sort *given, sw_status *status) {
    enum { ITEM_COST = 8 };
    const sw_iter *x = &given->in[SW_KEY_COLUMN];
    const sw_order *order = given->order;
    if (x->kind != SW_ITER_ARRAY || !x->shape || sw_is_given(&given->in[SW_VALUE_COLUMN]) ||
        (order && (order->key || order->less)))
        return false;
    const along_axis asked = {axis, given};
    const sw_line_algorithm algorithm = {
        given->name,
        x,
        (uint64_t)1 << asked.axis,
        {&given->out[given->gives_indices ? SW_VALUE_COLUMN : SW_KEY_COLUMN]},
        .sets = 1,
        .each = x->shape[asked.axis],
        .item_cost = ITEM_COST,
        .run = run_along_axis,
        .arguments = &asked};
    return sw_run_on_distinct_lines(queue, &algorithm, status);
}

static sw_status sort_lines(sw_queue queue, int axis, const sw_row_sort *given) {
    int64_t storage[256];
    sw_arena arena = {.next = (char *)storage, .left = sizeof storage};
    sw_row_sort rows = *given;
    sw_status status = lay_out(&arena, &axis, &rows);
    if (status != SW_OK)
        status = sw_fail(status, "%s: %s", rows.name, sw_last_error());
    else if (!sort_distinct(queue, axis, given, &status))
        status = sort_views(queue, &rows);
    sw_arena_free(&arena);
    return status;
}

sw_status sw_sort_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, const sw_order *order) {
    return sort_lines(queue, axis, &(sw_row_sort){"sort", {x}, {out}, .order = order});
}

sw_status sw_argsort_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, const sw_order *order) {
    return sort_lines(
        queue, axis,
        &(sw_row_sort){"argsort", {x}, {[SW_VALUE_COLUMN] = out}, order, .gives_indices = true});
}

sw_status sw_sort_by_key_axis(sw_queue queue, sw_iter keys, sw_iter values, int axis,
                              sw_iter keys_out, sw_iter values_out, const sw_order *order) {
    return sort_lines(
        queue, axis,
        &(sw_row_sort){"sort_by_key", {keys, values}, {keys_out, values_out}, .order = order});
}
