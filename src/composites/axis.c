/* Folds along axes. The layout step views the input with its axes in memory order, which makes its
 * lines the columns of matrices, and the shape of those chooses the family. */
#include "composites/axis.h"
#include "composites/repeated_lines.h"
#include "composites/row_items.h"
#include "composites/rows.h"
#include "composites/steps.h"
#include "families/axis/host.h"
#include "families/reduce/host.h"
#include "families/sequential/host.h"
#include "host/repeats.h"
#include "model/line_init.h"

/* A line whose adjacent items come in fewer than this is better read along with its neighbours. */
enum { FEWEST_ADJACENT = 16 };

static bool has_axis(const sw_lines *lines, int axis) { return lines->axes >> axis & 1; }

/* Sets the order and the columns. The lines' own axes go where the last of them is among the first
 * `end` of `given`, in their given order if `commutes`, and otherwise in C order. */
static void place_axes(sw_lines *lines, const sw_axes *given, int end, bool commutes) {
    const int64_t *lengths = lines->shape.length;
    sw_axes *order = &lines->order;
    sw_columns *columns = &lines->columns;
    while (end > 0 && !has_axis(lines, given->at[end - 1])) end--;
    order->count = 0;
    *columns = (sw_columns){1, 1, 1};
    for (int d = 0; d < end; d++)
        if (!has_axis(lines, given->at[d]))
            columns->outer *= lengths[order->at[order->count++] = given->at[d]];
    for (int d = 0; d < given->count; d++) {
        int axis = commutes ? given->at[d] : d;
        if (has_axis(lines, axis)) columns->length *= lengths[order->at[order->count++] = axis];
    }
    for (int d = end; d < given->count; d++)
        if (!has_axis(lines, given->at[d]))
            columns->inner *= lengths[order->at[order->count++] = given->at[d]];
}

static void place_in_c_order(sw_lines *lines) {
    sw_axes all = {.count = lines->shape.ndim};
    for (int d = 0; d < all.count; d++) all.at[d] = d;
    place_axes(lines, &all, all.count, false);
}

static void place_in_memory_order(sw_lines *lines, const sw_stride_table *table, bool commutes) {
    const sw_axes memory = sw_memory_order(table);
    int end = memory.count;
    int64_t adjacent = 1;
    for (; end && has_axis(lines, memory.at[end - 1]); end--)
        adjacent *= lines->shape.length[memory.at[end - 1]];
    bool is_in_pieces = adjacent < FEWEST_ADJACENT && adjacent < lines->columns.length;
    place_axes(lines, &memory, is_in_pieces ? end : memory.count, commutes);
}

sw_status sw_lines_along(const sw_iter *x, int axis, sw_lines *lines) {
    SW_TRY(sw_argument_shape("x", x, &lines->shape));
    SW_TRY(sw_check_axis("x", &lines->shape, &axis));
    lines->axes = (uint64_t)1 << axis;
    place_in_c_order(lines);
    return SW_OK;
}

sw_status sw_lines_across(const sw_iter *x, int64_t axes, sw_lines *lines) {
    SW_TRY(sw_argument_shape("x", x, &lines->shape));
    SW_TRY(sw_check_axes(&lines->shape, axes));
    lines->axes = (uint64_t)axes;
    place_in_c_order(lines);
    return SW_OK;
}

void sw_shorten_lines(sw_lines *lines, sw_iter *x) {
    if (!(sw_repeating_axes(x) & lines->axes)) return;
    sw_drop_repeats_along(x, &lines->shape, lines->axes);
    place_in_c_order(lines);
}

/* Replaces a sequence that has an item for each line by its view in the lines' order. False, with
 * nothing changed, if there is none. */
static bool view_per_line(sw_arena *arena, const sw_lines *lines, bool is_written, sw_iter *each) {
    sw_shape kept = lines->shape, own;
    kept.count = lines->columns.outer * lines->columns.inner;
    for (int d = 0; d < kept.ndim; d++)
        if (has_axis(lines, d)) kept.length[d] = 1;
    if (!sw_is_given(each) || sw_is_c_order(&lines->order, &kept)) return true;
    if (sw_shape_of(each, &own) != SW_OK) return false;
    return own.count == 1 || sw_view(arena, each, &kept, &lines->order, is_written, each);
}

sw_status sw_arrange_lines(sw_arena *arena, sw_lines *lines, bool commutes, sw_iter *x,
                           sw_iter *out, sw_iter *init) {
    SW_TRY(sw_check_length("out", out, lines->columns.outer * lines->columns.inner));
    if (lines->shape.count == 0) return SW_OK;
    sw_stride_table table;
    sw_tabulate_strides(&table, &lines->shape, x, 1);
    place_in_memory_order(lines, &table, commutes);
    sw_iter out_view = *out;
    if (view_per_line(arena, lines, true, &out_view) && view_per_line(arena, lines, false, init))
        *out = out_view;
    else
        place_in_c_order(lines);
    if (sw_is_c_order(&lines->order, &lines->shape) ||
        sw_view(arena, x, &lines->shape, &lines->order, false, x))
        return SW_OK;
    return sw_fail_for_memory();
}

/* The layout step of a scan. The order is the output's, since scattered stores cost more than
 * scattered loads. */
static sw_status arrange_scan(sw_arena *arena, sw_lines *lines, sw_iter *x, sw_iter *out,
                              sw_iter *init) {
    const sw_shape *shape = &lines->shape;
    sw_iter x_view, out_view;
    SW_TRY(sw_check_length("out", out, shape->count));
    if (shape->count == 0 || !sw_view(arena, out, shape, NULL, true, &out_view)) return SW_OK;
    sw_stride_table table;
    sw_tabulate_strides(&table, shape, &out_view, 1);
    if (table.row_count == 0) sw_add_strides(&table, x);
    place_in_memory_order(lines, &table, false);
    if (sw_is_c_order(&lines->order, shape)) return SW_OK;
    if (sw_view(arena, x, shape, &lines->order, false, &x_view) &&
        sw_view(arena, &out_view, shape, &lines->order, true, &out_view) &&
        view_per_line(arena, lines, false, init))
        *x = x_view, *out = out_view;
    else
        place_in_c_order(lines);
    return SW_OK;
}

sw_status sw_fold_arranged(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                           sw_columns shape, const sw_iter *out, const sw_op *op,
                           const sw_fold *fold) {
    int64_t lines = shape.outer * shape.inner;
    if (sw_is_sequential(op))
        return sw_fold_lines_sequentially(name, is_scan, queue, x, &shape, out, op, fold);
    if (lines && shape.length && shape.inner == 1 && !sw_axis_takes_rows(&queue, x, op))
        return (is_scan ? sw_scan_rows : sw_reduce_rows)(name, queue, x, lines, shape.length, out,
                                                         op, fold);
    return sw_fold_columns(name, is_scan, queue, x, shape, out, op, fold);
}

static sw_status named(const char *name, sw_status status) {
    return status == SW_OK ? SW_OK : sw_fail(status, "%s: %s", name, sw_last_error());
}

typedef struct {
    uint64_t axes;
    const sw_op *op;
    const sw_fold *fold;
} reduction;

static sw_status run_reduction(sw_queue queue, const sw_iter *x, const sw_iter *out,
                               const void *arguments) {
    const reduction *asked = arguments;
    return sw_reduce_axes(queue, *x, (int64_t)asked->axes, *out, *asked->op, asked->fold);
}

/* sw_run_on_distinct_lines() for a reduce by a built-in, unless its lines have inits of their own.
 */
static bool reduce_distinct(const char *name, sw_queue queue, const sw_iter *x,
                            const sw_lines *lines, const sw_iter *out, const sw_op *op,
                            const sw_fold *fold, sw_status *status) {
    if (!sw_repeating_axes(x) || (fold->init.kind && !sw_is_one_value(&fold->init)) ||
        sw_check_length("out", out, lines->columns.outer * lines->columns.inner) != SW_OK)
        return false;
    const reduction asked = {lines->axes, op, fold};
    const sw_line_algorithm algorithm = {name,
                                         x,
                                         lines->axes,
                                         {out},
                                         .sets = 1,
                                         .each = 1,
                                         .item_cost = 1,
                                         .run = run_reduction,
                                         .arguments = &asked};
    return sw_run_on_distinct_lines(queue, &algorithm, status);
}

static sw_status fold_lines(const char *name, bool is_scan, sw_queue queue, sw_iter x,
                            sw_lines *lines, sw_iter out, const sw_op *op, const sw_fold *options) {
    if (sw_are_rows(&x))
        return sw_fold_row_lines(name, is_scan, queue, &x, lines, &out, op, options);
    sw_fold fold = options ? *options : (sw_fold){0};
    sw_line_init init;
    if (!is_scan) SW_TRY(named(name, sw_check_reduce_options(&fold)));
    SW_TRY(named(name, sw_broadcast_init(&lines->shape, lines->axes, &fold.init, &init)));
    int64_t count = lines->columns.outer * lines->columns.inner;
    if (count == 1)
        return is_scan ? sw_scan(queue, x, out, *op, &fold)
                       : sw_reduce_as(name, queue, &x, &out, op, &fold);
    if (count == 0) sw_drop_empty_init(&fold);

    sw_status status;
    bool commutes = sw_commutes(op->kind) && !sw_is_sequential(op);
    if (commutes && !is_scan) {
        if (sw_is_idempotent(op->kind)) sw_shorten_lines(lines, &x);
        if (reduce_distinct(name, queue, &x, lines, &out, op, &fold, &status)) return status;
    }

    int64_t inline_arena[256];
    sw_arena arena = {.next = (char *)inline_arena, .left = sizeof inline_arena};
    status = named(name, is_scan ? arrange_scan(&arena, lines, &x, &out, &fold.init)
                                 : sw_arrange_lines(&arena, lines, commutes, &x, &out, &fold.init));
    if (status == SW_OK)
        status = sw_fold_arranged(name, is_scan, queue, &x, lines->columns, &out, op, &fold);
    sw_arena_free(&arena);
    return status;
}

sw_status sw_reduce_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, sw_op op,
                         const sw_fold *fold) {
    sw_lines lines;
    SW_TRY(named("reduce", sw_lines_along(&x, axis, &lines)));
    return fold_lines("reduce", false, queue, x, &lines, out, &op, fold);
}

sw_status sw_reduce_axes(sw_queue queue, sw_iter x, int64_t axes, sw_iter out, sw_op op,
                         const sw_fold *fold) {
    sw_lines lines;
    SW_TRY(named("reduce", sw_lines_across(&x, axes, &lines)));
    return fold_lines("reduce", false, queue, x, &lines, out, &op, fold);
}

sw_status sw_scan_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, sw_op op,
                       const sw_fold *fold) {
    sw_lines lines;
    SW_TRY(named("scan", sw_lines_along(&x, axis, &lines)));
    return fold_lines("scan", true, queue, x, &lines, out, &op, fold);
}

/* A sum of the predicate's results, each compared with zero. */
sw_status sw_count_axes(sw_queue queue, sw_iter x, int64_t axes, sw_iter out, sw_op predicate) {
    static const bool no = false;
    sw_lines lines;
    SW_TRY(named("count", sw_lines_across(&x, axes, &lines)));
    SW_TRY(named("count", sw_check_holds("out", &out, lines.columns.length)));
    const sw_op differs = sw_builtin(SW_NOT_EQUAL), add = sw_builtin(SW_ADD);
    const sw_iter sides[] = {sw_map(&predicate, &x, 1), sw_value(&no, SW_BOOL)};
    const sw_fold fold = {.accumulator = sw_signed_index_type(&queue, lines.columns.length)};
    return fold_lines("count", false, queue, sw_map(&differs, sides, 2), &lines, out, &add, &fold);
}
