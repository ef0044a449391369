/* Binds a fold of rows. */
#include "families/row_fold/host.h"
#include "base/numbers.h"
#include "families/row_fold/call_host.h"
#include "model/line_init.h"

/* Whether kernels can load or store each of these dense rows' elements in one unit. */
static bool has_plain_elements(const sw_row_list *rows, sw_dense_rows dense) {
    const sw_type *type = rows->elements->type;
    return sw_is_number(type) && sw_address_bits(dense) % type->size == 0;
}

/* Makes the init a sequence with an item for each element of a row, or with `lines` set, of so many
 * rows. An init of one item stays as it is. */
static sw_status broadcast_init(const sw_row_fold *asked, int64_t lines, sw_iter *init,
                                sw_line_init *storage) {
    if (init->kind == SW_ITER_ROWS && !init->skipped && init->parts) *init = *init->parts;
    sw_shape given, shape;
    SW_TRY(sw_argument_shape("init", init, &given));
    const sw_shape leading = {
        .ndim = lines < 0 ? 1 : 2, .count = lines < 0 ? 1 : lines, .length = {1, lines}};
    SW_TRY(sw_shape_with_rows(&leading, &asked->rows.x, &shape));
    if (sw_broadcast_init(&shape, 1, init, storage) == SW_OK) return SW_OK;
    memmove(shape.length, shape.length + 1, (size_t)--shape.ndim * sizeof *shape.length);
    return sw_fail(SW_ERROR_VALUE,
                   "argument 'init' has the shape %s, which does not broadcast to %s, that of %s",
                   sw_describe_shape(&given).text, sw_describe_shape(&shape).text,
                   lines < 0 ? "a row" : "the result");
}

static sw_status prepare_init(const sw_row_fold *asked, sw_fold_request *request,
                              sw_line_init *storage, sw_row_fold_args *args) {
    const sw_segment_list *list = &asked->segments;
    int64_t width = asked->rows.x.width;
    bool by_segment = asked->are_callers && !asked->is_scan;
    bool is_empty = !asked->are_callers && !asked->rows.count && !list->items;
    /* Any segment may turn out empty, so a sum or product always gets its identity as init. */
    if (width && !asked->is_scan && (by_segment ? sw_is_arithmetic(asked->op->kind) : is_empty))
        request->needs_init = "a fold of no items";
    if (!request->fold.init.kind) return SW_OK;
    SW_TRY(broadcast_init(asked, by_segment ? list->count : -1, &request->fold.init, storage));
    args->init_stride = by_segment ? width : 0;
    request->lines = by_segment ? list->count * width : width;
    if (request->lines == 0) sw_drop_empty_init(&request->fold);
    return SW_OK;
}

static sw_status bind_and_run(sw_call *call, const sw_row_fold *asked) {
    static const sw_family family = {sw_compose_row_fold, sizeof(sw_row_fold_args),
                                     SW_NAMES(SW_ROW_FOLD_OPTIONS), sizeof(sw_row_fold_options)};
    sw_binder *binder = &call->binder;
    const sw_row_pair *rows = &asked->rows;
    const sw_segment_list *list = &asked->segments;
    if (!asked->is_scan) SW_TRY(sw_check_reduce_options(&asked->fold));
    if (asked->is_scan || !rows->count)
        SW_TRY(sw_check_row_count(&rows->out, asked->is_scan ? list->items : list->count));
    sw_row_fold_args args = {.segments = sw_args_of_segments(list),
                             .run_count = rows->count,
                             .capacity = asked->is_scan ? INT64_MAX : rows->out.count,
                             .is_reversed = asked->fold.reverse,
                             .zeroes_gaps = asked->is_scan && asked->fold.zero_gaps,
                             .inside = asked->inside};
    sw_row_fold_operands operands;
    sw_bound_rows *bound = &operands.rows;
    sw_locate_rows(rows, bound, &args.rows);
    if (bound->options.x_is_dense)
        bound->options.x_is_dense = has_plain_elements(&rows->x, args.rows.x);
    if (bound->options.out_is_dense)
        bound->options.out_is_dense = has_plain_elements(&rows->out, args.rows.out);
    SW_TRY(sw_bind_rows(binder, rows, asked->is_scan, bound));
    SW_TRY(asked->packed
               ? sw_bind_packed_segments(binder, asked->packed, list->starts, &operands.segments)
               : sw_bind_segments(binder, list, &operands.segments));

    sw_fold_request request = {.op = asked->op, .fold = asked->fold};
    sw_line_init init;
    operands.folding = (sw_folding){.x = bound->x, .out = bound->out};
    SW_TRY(prepare_init(asked, &request, &init, &args));
    SW_TRY(sw_bind_folding(binder, &request, &operands.folding));
    call->count = list->items;
    const sw_row_fold_options options = {.is_scan = asked->is_scan,
                                         .checks_segments = asked->are_callers};
    return sw_call_run(call, &family, &options, &operands, &args);
}

typedef struct {
    sw_row_fold fold;
    sw_row_pair written; /* The fold's rows, with a count only if that bounds those of `out`. */
} request;

static sw_status run(sw_queue queue, const void *arguments) {
    const request *asked = arguments;
    sw_row_fold fold = asked->fold;
    fold.rows.last = asked->written.last;
    sw_call call;
    sw_call_begin(&call, fold.name, queue);
    return sw_call_end(&call, bind_and_run(&call, &fold));
}

sw_status sw_fold_row_segments(sw_queue queue, const sw_row_fold *fold) {
    request asked = {*fold, fold->rows};
    if (fold->is_scan) asked.written.count = NULL;
    return sw_run_on_rows(fold->name, queue, &asked.written, run, &asked);
}
