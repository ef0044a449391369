/* segmented_select. The predicate's results go to an array of flags. A segmented sum and a scan of
 * those give the new offsets, and then the flagged items are stored one segment after another. */
#include "engine/overlap.h"
#include "families/expand/host.h"
#include "host/folding.h"
#include "host/segments.h"

typedef struct {
    const sw_iter *x, *out, *offsets_out, *count;
    const sw_segments *segments;
    const sw_op *predicate;
} request;

static sw_op capturing(const char *source, const sw_iter *captures, int count) {
    sw_op op = sw_c_op(source);
    op.captures = captures;
    op.capture_count = count;
    return op;
}

/* Stores the flagged items, for boundaries. The segments adjoin in the order of `x`, so this is one
 * select of the items between the first and the last boundary. */
static sw_status keep_between(sw_composite *composite, const request *asked,
                              const sw_segment_list *list, sw_iter flags) {
    sw_op inside = capturing(
        "bool inside(bool flag, int64_t i, Offsets offsets) {\n"
        "    const int64_t first = sw_at(offsets, 0), last = sw_at(offsets, sw_len(offsets) - 1);\n"
        "    return flag & (first <= i) & (i < last);\n"
        "}",
        list->starts, 1);
    sw_iter columns[] = {flags, sw_counting(SW_INT64, 0, 1, list->items)};
    SW_STEP(composite, sw_select_masked(composite->queue, *asked->x, sw_map(&inside, columns, 2),
                                        *asked->out, *asked->count));
    return SW_OK;
}

/* Stores the flagged items, for ranges, which may overlap and come in any order. It lists the
 * indices of all flagged items. A range's own are consecutive in that list, from the lower bound of
 * its start on, and an expansion copies them. */
static sw_status keep_in_ranges(sw_composite *composite, const request *asked,
                                const sw_segment_list *list, sw_iter flags, const sw_iter *packed) {
    sw_iter found[] = {sw_temporary(composite, SW_INT64, list->items),
                       sw_temporary(composite, SW_INT64, 1)};
    SW_STEP(composite, sw_select_masked(composite->queue, sw_counting(SW_INT64, 0, 1, list->items),
                                        flags, found[0], found[1]));
    sw_op rank =
        capturing("int64_t rank(Start start, Indices indices, Count count) {\n"
                  "    int64_t low = 0, high = sw_at(count, 0);\n"
                  "    while (low < high) {\n"
                  "        const int64_t middle = low + (high - low) / 2;\n"
                  "        if (sw_at(indices, middle) < (int64_t)start) low = middle + 1;\n"
                  "        else high = middle;\n"
                  "    }\n"
                  "    return low;\n"
                  "}",
                  found, 2);
    sw_iter firsts = sw_temporary(composite, SW_INT64, list->count),
            numbers = sw_counting(SW_INT64, 0, 1, list->count);
    sw_iter starts = sw_take(list->starts, &numbers), kept = sw_take(asked->x, &found[0]);
    SW_STEP(composite, sw_transform(composite->queue, &starts, 1, firsts, rank));
    const sw_expansion items = {packed, list->count, &firsts, &kept, asked->out, asked->count};
    SW_STEP(composite, sw_expand_segments(composite->queue, &items));
    return SW_OK;
}

/* Refuses arguments that overlap. No one step has them all, so none of the steps could. */
static sw_status check_together(sw_binder *binder, const request *asked) {
    sw_shape shape;
    sw_node *node;
    sw_bound_op *predicate;
    SW_TRY(sw_bind_whole(binder, "x", asked->x, 0, &shape, &node));
    SW_TRY(sw_check_repeatable(node));
    SW_TRY(sw_bind_whole(binder, "offsets", &asked->segments->starts, 0, &shape, &node));
    if (asked->segments->ends.kind)
        SW_TRY(sw_bind_whole(binder, "offsets", &asked->segments->ends, 0, &shape, &node));
    SW_TRY(sw_bind_op(binder, asked->predicate, &predicate));
    SW_TRY(sw_bind_whole(binder, "out", asked->out, SW_WRITTEN, &shape, &node));
    SW_TRY(sw_bind_whole(binder, "out", asked->offsets_out, SW_WRITTEN, &shape, &node));
    SW_TRY(sw_bind_whole(binder, "count", asked->count, SW_WRITTEN, &shape, &node));
    return sw_check_overlap(binder->arrays);
}

static sw_status select_in_segments(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_segment_list list;
    sw_shape shape;
    SW_TRY(sw_list_segments(asked->segments, asked->x, &list));
    SW_TRY(sw_argument_shape("out", asked->offsets_out, &shape));
    if (!shape.is_open && (shape.ndim != 1 || shape.count != list.count + 1))
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'out': the offsets need one more item than the %lld segments",
                       (long long)list.count);
    int64_t most = sw_most_places(&list);
    SW_TRY(sw_check_holds("out", asked->offsets_out, most));
    SW_TRY(sw_check_holds("count", asked->count, most));
    sw_call together;
    sw_call_begin(&together, "together", composite->queue);
    SW_TRY(sw_call_end(&together, check_together(&together.binder, asked)));

    sw_iter flags = sw_temporary(composite, SW_BOOL, list.items), shaped = flags;
    SW_TRY(sw_shape_of(asked->x, &shape));
    shaped.ndim = shape.ndim;
    shaped.shape = shape.length;
    static const bool yes = true;
    sw_iter pair[] = {sw_map(asked->predicate, asked->x, 1), sw_value(&yes, SW_BOOL)};
    SW_STEP(composite, sw_transform(composite->queue, pair, 2, shaped, sw_builtin(SW_LOGICAL_AND)));

    sw_iter lengths = sw_temporary(composite, SW_INT64, list.count), packed;
    SW_STEP(composite, sw_segmented_reduce(composite->queue, flags, *asked->segments, lengths,
                                           sw_builtin(SW_ADD), NULL));
    SW_TRY(sw_sum_lengths(composite, lengths, list.count, &packed));
    SW_TRY(list.ends ? keep_in_ranges(composite, asked, &list, flags, &packed)
                     : keep_between(composite, asked, &list, flags));
    SW_STEP(composite, sw_copy(composite->queue, packed, *asked->offsets_out));
    return SW_OK;
}

sw_status sw_segmented_select(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              sw_iter offsets_out, sw_iter count, sw_op predicate) {
    const request asked = {&x, &out, &offsets_out, &count, &segments, &predicate};
    return sw_run_composite("segmented_select", queue, select_in_segments, &asked);
}
