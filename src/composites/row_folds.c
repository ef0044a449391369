/* The flat and segmented folds of rows. A flat fold is that along the elements' first axis, or for
 * rows with indices that of one segment. */
#include "composites/row_items.h"
#include "composites/row_steps.h"
#include "families/row_fold/host.h"

/* Finds which rows lie in a range, by a scan of ones that also checks that no two overlap. */
static sw_status mark_ranges(sw_composite *composite, const sw_segment_list *list,
                             sw_iter *inside) {
    static const uint8_t one = 1;
    *inside = sw_temporary(composite, SW_UINT8, list->items);
    return sw_end_step(composite,
                       sw_segmented_scan(composite->queue, sw_repeat(&one, SW_UINT8, list->items),
                                         sw_ranges(*list->starts, *list->ends), *inside,
                                         sw_builtin(SW_MAXIMUM), &(sw_fold){.zero_gaps = true}));
}

static sw_status fold_ranges(sw_composite *composite, const void *arguments) {
    sw_row_fold fold = *(const sw_row_fold *)arguments;
    sw_iter packed, inside = {0};
    SW_TRY(sw_pack_segments(composite, &fold.segments, &packed));
    if (fold.is_scan) SW_TRY(mark_ranges(composite, &fold.segments, &inside));
    fold.packed = &packed, fold.inside = inside.data;
    return sw_end_step(composite, sw_fold_row_segments(composite->queue, &fold));
}

static sw_status list_arguments(const sw_iter *x, const sw_segments *segments, const sw_iter *out,
                                sw_row_fold *fold) {
    SW_TRY(sw_list_rows("x", x, &fold->rows.x));
    SW_TRY(sw_list_row_output("out", out, &fold->rows.x, &fold->rows.out));
    if (!segments)
        return sw_check_row_count(&fold->rows.out, fold->is_scan ? fold->rows.x.count : 1);
    if (fold->is_scan && !fold->fold.zero_gaps && !fold->rows.out.is_distinct)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'out' is a take of rows that may name one twice. Promise that its "
                       "indices are distinct, or scan into an array and assign that.");
    return sw_list_segments(segments, x, &fold->segments);
}

sw_status sw_fold_row_items(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                            const sw_segments *segments, const sw_iter *out, const sw_op *op,
                            const sw_fold *options) {
    sw_row_fold fold = {.name = name, .is_scan = is_scan, .are_callers = segments, .op = op};
    if (options) fold.fold = *options;
    sw_status status = list_arguments(x, segments, out, &fold);
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());
    const sw_row_pair *rows = &fold.rows;
    if (!segments && !rows->x.is_indexed && !rows->out.is_indexed)
        return (is_scan ? sw_scan_axis : sw_reduce_axis)(queue, *rows->x.elements, 0,
                                                         *rows->out.elements, *op, options);
    const sw_iter whole = sw_counting(SW_INT64, 0, fold.rows.x.count, 2);
    if (!segments)
        fold.segments = (sw_segment_list){.starts = &whole, .count = 1, .items = fold.rows.x.count};
    return fold.segments.ends ? sw_run_composite(name, queue, fold_ranges, &fold)
                              : sw_fold_row_segments(queue, &fold);
}

sw_status sw_fold_row_lines(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                            const sw_lines *lines, const sw_iter *out, const sw_op *op,
                            const sw_fold *fold) {
    const sw_columns shape = lines->columns;
    if (shape.inner != 1 || !sw_is_c_order(&lines->order, &lines->shape))
        return sw_fail(SW_ERROR_VALUE,
                       "%s: argument 'x' has rows, which are folded only along the last axes of "
                       "their indices. Transpose the indices.",
                       name);
    sw_segments segments = sw_boundaries(sw_counting(SW_INT64, 0, shape.length, shape.outer + 1));
    segments.are_flat = true;
    return sw_fold_row_items(name, is_scan, queue, x, shape.outer == 1 ? NULL : &segments, out, op,
                             fold);
}
