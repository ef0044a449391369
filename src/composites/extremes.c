/* argmin and argmax: a reduce over lazy (key, index) records, whose output keeps only the index.
 * `kind` is SW_FIRST_MINIMUM or SW_FIRST_MAXIMUM throughout, and `key` may be NULL. */
#include "composites/axis.h"
#include "composites/repeated_lines.h"
#include "composites/steps.h"
#include "families/reduce/host.h"
#include "families/segmented_reduce/host.h"
#include "host/repeats.h"

static sw_iter keys_of(const sw_iter *x, const sw_op *key) { return key ? sw_map(key, x, 1) : *x; }

/* The items' flat indices, times `step`. */
static sw_iter indices_of(const sw_queue *queue, const sw_shape *shape, int64_t step) {
    return sw_in_shape(
        sw_counting(sw_signed_index_type(queue, shape->count), 0, step, shape->count), shape);
}

/* Finds the first extreme in C order while reading `keys` in another. Ties can then not go to the
 * left operand, so the index becomes the key's last field, negated for a maximum. */
static sw_status find_in_order(const char *name, sw_op_kind kind, sw_queue queue,
                               const sw_iter *keys, const sw_shape *shape, const sw_axes *order,
                               const sw_iter *out) {
    const sw_iter columns[] = {*keys, indices_of(&queue, shape, kind == SW_FIRST_MINIMUM ? 1 : -1)};
    const sw_iter ranked = sw_zip(columns, 2, NULL);
    const sw_op op = sw_builtin(kind);
    const sw_op index_of =
        sw_c_op("int64_t index_of(Best p) { return p.f0.f1 < 0 ? -p.f0.f1 : p.f0.f1; }");
    sw_iter records = sw_zip(&ranked, 1, NULL), index = sw_map_output(&index_of, out);
    int64_t inline_arena[256];
    sw_arena arena = {.next = (char *)inline_arena, .left = sizeof inline_arena};
    sw_view(&arena, &records, shape, order, false, &records); /* C order serves if this fails. */
    sw_status status = sw_reduce_as(name, queue, &records, &index, &op, NULL);
    sw_arena_free(&arena);
    return status;
}

/* Leaves the repeating axes out of the order, since a first extreme is at the start of each. */
static void leave_out(uint64_t repeating, sw_axes *order) {
    int kept = 0;
    for (int d = 0; d < order->count; d++)
        if (!(repeating >> order->at[d] & 1)) order->at[kept++] = order->at[d];
    if (kept) order->count = kept;
}

/* Stores the index of the first extreme of `x`, or of each segment unless `segments` is NULL. */
static sw_status find_first(const char *name, sw_op_kind kind, sw_queue queue, const sw_iter *x,
                            const sw_segments *segments, const sw_iter *out, const sw_op *key) {
    sw_shape shape;
    sw_status status = sw_argument_shape("x", x, &shape);
    if (status == SW_OK && !segments && shape.count == 0)
        status = sw_fail(SW_ERROR_VALUE, "argument 'x' is empty");
    if (status == SW_OK) status = sw_check_holds("out", out, shape.count - 1);
    if (status == SW_OK && segments && out->type && out->type->is_unsigned)
        status =
            sw_fail(SW_ERROR_TYPE, "argument 'out' must be signed, since an empty segment gets -1");
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());

    const sw_iter columns[] = {keys_of(x, key), indices_of(&queue, &shape, 1)};
    if (!segments && shape.ndim > 1) {
        sw_stride_table table;
        sw_tabulate_strides(&table, &shape, x, 1);
        sw_axes order = sw_memory_order(&table);
        if (!key) leave_out(sw_repeating_axes(x), &order);
        if (order.count < shape.ndim || !sw_is_c_order(&order, &shape))
            return find_in_order(name, kind, queue, columns, &shape, &order, out);
    }
    sw_iter pairs = sw_zip(columns, 2, NULL);
    sw_op op = sw_builtin(kind), index_of = sw_c_op("int64_t index_of(Pair p) { return p.f1; }");
    sw_iter index = sw_map_output(&index_of, out);
    if (segments) return sw_reduce_segments(name, queue, &pairs, segments, &index, &op, NULL, true);
    return sw_reduce_as(name, queue, &pairs, &index, &op, NULL);
}

/* The records count the items in the order of their view, which takes no division for each. The
 * output turns a line's winner into its place along the axis. */
static sw_status find_in_lines(const char *name, sw_op_kind kind, sw_queue queue, const sw_iter *x,
                               const sw_lines *lines, const sw_iter *out, const sw_op *key) {
    sw_shape own;
    SW_TRY(sw_shape_of(x, &own));
    const sw_iter columns[] = {keys_of(x, key), indices_of(&queue, &own, 1)};
    const sw_iter sizes[] = {sw_value(&lines->columns.inner, SW_INT64),
                             sw_value(&lines->columns.length, SW_INT64)};
    sw_op place_of =
        sw_c_op(columns[1].type == SW_INT64
                    ? "int64_t place_of(Pair p, int64_t inner, int64_t length) { return p.f1 / "
                      "inner % length; }"
                    : "int64_t place_of(Pair p, int64_t inner, int64_t length) {\n"
                      "    return (uint32_t)p.f1 / (uint32_t)inner % (uint32_t)length;\n"
                      "}");
    place_of.captures = sizes, place_of.capture_count = 2;
    const sw_iter pairs = sw_zip(columns, 2, NULL), places = sw_map_output(&place_of, out);
    const sw_op op = sw_builtin(kind);
    return sw_fold_arranged(name, false, queue, &pairs, lines->columns, &places, &op,
                            &(sw_fold){0});
}

typedef struct {
    sw_op_kind kind;
    int axis;
} request;

static sw_status run_request(sw_queue queue, const sw_iter *x, const sw_iter *out,
                             const void *arguments) {
    const request *asked = arguments;
    return (asked->kind == SW_FIRST_MINIMUM ? sw_argmin_axis
                                            : sw_argmax_axis)(queue, *x, asked->axis, *out, NULL);
}

static sw_status find_along(const char *name, sw_op_kind kind, sw_queue queue, sw_iter x, int axis,
                            sw_iter out, const sw_op *key) {
    sw_lines lines;
    sw_status status = sw_lines_along(&x, axis, &lines);
    if (status == SW_OK && lines.columns.length == 0)
        status = sw_fail(SW_ERROR_VALUE, "argument 'x' is empty along axis %d", axis);
    if (status == SW_OK) status = sw_check_holds("out", &out, lines.columns.length - 1);
    if (status == SW_OK && sw_repeating_axes(&x))
        status = sw_check_length("out", &out, lines.columns.outer * lines.columns.inner);
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());
    if (lines.columns.length == lines.shape.count)
        return find_first(name, kind, queue, &x, NULL, &out, key);
    if (!key) {
        sw_shorten_lines(&lines, &x);
        const request asked = {kind, axis};
        const sw_line_algorithm algorithm = {name,
                                             &x,
                                             lines.axes,
                                             {&out},
                                             .sets = 1,
                                             .each = 1,
                                             .item_cost = 2,
                                             .run = run_request,
                                             .arguments = &asked};
        if (sw_run_on_distinct_lines(queue, &algorithm, &status)) return status;
    }

    int64_t inline_arena[256];
    sw_arena arena = {.next = (char *)inline_arena, .left = sizeof inline_arena};
    status = sw_arrange_lines(&arena, &lines, false, &x, &out, NULL);
    status = status == SW_OK ? find_in_lines(name, kind, queue, &x, &lines, &out, key)
                             : sw_fail(status, "%s: %s", name, sw_last_error());
    sw_arena_free(&arena);
    return status;
}

sw_status sw_argmin_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, const sw_op *key) {
    return find_along("argmin", SW_FIRST_MINIMUM, queue, x, axis, out, key);
}

sw_status sw_argmax_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, const sw_op *key) {
    return find_along("argmax", SW_FIRST_MAXIMUM, queue, x, axis, out, key);
}

sw_status sw_argmin(sw_queue queue, sw_iter x, sw_iter out, const sw_op *key) {
    return find_first("argmin", SW_FIRST_MINIMUM, queue, &x, NULL, &out, key);
}

sw_status sw_argmax(sw_queue queue, sw_iter x, sw_iter out, const sw_op *key) {
    return find_first("argmax", SW_FIRST_MAXIMUM, queue, &x, NULL, &out, key);
}

sw_status sw_segmented_argmin(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              const sw_op *key) {
    return find_first("segmented_argmin", SW_FIRST_MINIMUM, queue, &x, &segments, &out, key);
}

sw_status sw_segmented_argmax(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              const sw_op *key) {
    return find_first("segmented_argmax", SW_FIRST_MAXIMUM, queue, &x, &segments, &out, key);
}
