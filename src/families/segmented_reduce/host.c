/* The entry points of the segmented reduce, and its binder. */
#include "families/segmented_reduce/host.h"
#include "base/numbers.h"
#include "composites/row_items.h"
#include "composites/rows.h"
#include "families/axis/host.h"
#include "families/segmented_reduce/call_host.h"
#include "families/sequential/host.h"

typedef struct {
    const char *name;
    const sw_iter *x, *out;
    const sw_op *op;
    const sw_fold *fold;
    sw_segment_list list;
    sw_segmented_reduce_options options;
} request;

/* The most steps that the merge path can have. */
static int64_t longest_path(const sw_segment_list *list) {
    int64_t places = sw_most_places(list);
    return list->count ? sw_min(places, INT64_MAX - list->count) + list->count : 0;
}

/* `packed` is NULL for boundaries. For ranges, it is the result of sw_pack_segments(). */
static sw_status bind_and_run(sw_call *call, const request *asked, const sw_iter *packed) {
    static const sw_family family = {sw_compose_segmented_reduce, sizeof(sw_segmented_reduce_args),
                                     SW_NAMES(SW_SEGMENTED_REDUCE_OPTIONS),
                                     sizeof(sw_segmented_reduce_options)};
    const sw_segment_list *list = &asked->list;
    sw_binder *binder = &call->binder;
    /* Any segment may turn out empty, so a sum or product always gets its identity as init. */
    bool needs_init = !asked->options.are_rows && sw_is_arithmetic(asked->op->kind);
    sw_fold_request folded = {.op = asked->op,
                              .lines = sw_max(list->count, 1),
                              .needs_init = needs_init ? "a fold of no items" : NULL};
    sw_fold *fold = &folded.fold;
    if (asked->fold) *fold = *asked->fold;
    SW_TRY(sw_check_reduce_options(fold));
    if (!list->count) sw_drop_empty_init(fold);

    sw_segmented_reduce_operands operands;
    sw_shape shape;
    sw_folding *folding = &operands.folding;
    SW_TRY(sw_bind_whole(binder, "x", asked->x, SW_IN_ORDER, &shape, &folding->x));
    SW_TRY(packed ? sw_bind_packed_segments(binder, packed, list->starts, &operands.segments)
                  : sw_bind_segments(binder, list, &operands.segments));
    SW_TRY(sw_bind_exactly(binder, "out", asked->out, SW_WRITTEN, list->count, &folding->out));
    SW_TRY(sw_bind_folding(binder, &folded, folding));
    call->count = longest_path(list);
    const sw_segmented_reduce_args args = {.segments = sw_args_of_segments(list)};
    return sw_call_run(call, &family, &asked->options, &operands, &args);
}

static sw_status reduce(sw_queue queue, const request *asked, const sw_iter *packed) {
    sw_call call;
    sw_call_begin(&call, asked->name, queue);
    return sw_call_end(&call, bind_and_run(&call, asked, packed));
}

static sw_status reduce_ranges(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_iter packed;
    SW_TRY(sw_pack_segments(composite, &asked->list, &packed));
    SW_STEP(composite, reduce(composite->queue, asked, &packed));
    return SW_OK;
}

/* Whether the boundaries are a counter's values, and so give valid segments of one length, which is
 * not 0. Then `*rows` has those segments as its first items. An ahead-of-time build sees no
 * counter's values, so it and its blob do without. */
static bool are_rows(const sw_queue *queue, const sw_segment_list *list, const sw_iter *x,
                     sw_iter *rows, int64_t *length) {
    const sw_iter *offsets = list->starts;
    if (list->ends || offsets->kind != SW_ITER_COUNTING || offsets->skipped || list->count < 1 ||
        queue->builder || queue->blob)
        return false;
    *length = offsets->strides ? offsets->strides[0] : offsets->step;
    __int128 end = offsets->start + (__int128)*length * list->count;
    sw_shape shape;
    if (*length < 1 || offsets->start < 0 || end > list->items ||
        end >> (8 * offsets->type->size - !offsets->type->is_unsigned) ||
        sw_shape_of(x, &shape) != SW_OK || (offsets->start && shape.ndim != 1))
        return false;
    *rows = sw_iter_advance(*x, offsets->start);
    return true;
}

/* Folds segments of one length as the lines along an axis. */
static sw_status reduce_as_lines(sw_queue queue, const request *asked, const sw_iter *rows,
                                 sw_columns shape) {
    sw_fold fold = asked->fold ? *asked->fold : (sw_fold){0};
    sw_status status = sw_check_reduce_options(&fold);
    if (status != SW_OK) return sw_fail(status, "%s: %s", asked->name, sw_last_error());
    return sw_fold_columns(asked->name, false, queue, rows, shape, asked->out, asked->op, &fold);
}

sw_status sw_reduce_segments(const char *name, sw_queue queue, const sw_iter *x,
                             const sw_segments *segments, const sw_iter *out, const sw_op *op,
                             const sw_fold *fold, bool finds_index) {
    request asked = {.name = name,
                     .x = x,
                     .out = out,
                     .op = op,
                     .fold = fold,
                     .options.finds_index = finds_index};
    sw_status status = sw_list_segments(segments, x, &asked.list);
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());
    if (sw_is_sequential(op))
        return sw_reduce_segments_sequentially(name, queue, x, &asked.list, out, op, fold);
    sw_iter rows;
    sw_columns shape = {.outer = asked.list.count, .inner = 1};
    if (!finds_index && are_rows(&queue, &asked.list, x, &rows, &shape.length) &&
        sw_axis_takes_rows(&queue, x, op))
        return reduce_as_lines(queue, &asked, &rows, shape);
    return asked.list.ends ? sw_run_composite(name, queue, reduce_ranges, &asked)
                           : reduce(queue, &asked, NULL);
}

sw_status sw_segmented_reduce(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              sw_op op, const sw_fold *fold) {
    if (sw_are_rows(&x))
        return sw_fold_row_items("segmented_reduce", false, queue, &x, &segments, &out, &op, fold);
    return sw_reduce_segments("segmented_reduce", queue, &x, &segments, &out, &op, fold, false);
}

sw_status sw_reduce_rows(const char *name, sw_queue queue, const sw_iter *x, int64_t rows,
                         int64_t length, const sw_iter *out, const sw_op *op, const sw_fold *fold) {
    sw_iter boundaries = sw_counting(SW_INT64, 0, length, rows + 1);
    const request asked = {.name = name,
                           .x = x,
                           .out = out,
                           .op = op,
                           .fold = fold,
                           .list = {.starts = &boundaries, .count = rows, .items = rows * length},
                           .options.are_rows = true};
    return reduce(queue, &asked, NULL);
}
