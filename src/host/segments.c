#include "host/segments.h"
#include "base/numbers.h"
#include "host/folding.h"
#include "model/typing.h"

#include <inttypes.h>

sw_segments sw_boundaries(sw_iter offsets) { return (sw_segments){.starts = offsets}; }

sw_segments sw_ranges(sw_iter starts, sw_iter ends) {
    return (sw_segments){.starts = starts, .ends = ends};
}

static sw_status check_integers(const sw_type *type) {
    if (!type || type->category == SW_INTEGER) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "argument 'offsets': expected integers, got %s",
                   SW_NAME_OF(type));
}

static sw_status check_offsets(sw_arena *arena, sw_node *offsets) {
    SW_TRY(sw_type_input(arena, offsets, NULL));
    SW_TRY(sw_check_repeatable(offsets));
    return check_integers(offsets->type);
}

static sw_status check_lazy_offsets(const sw_iter *offsets) {
    if (offsets->kind == SW_ITER_ARRAY) return SW_OK;
    sw_call call;
    sw_shape shape;
    sw_node *node;
    sw_call_begin(&call, "offsets", sw_cpu());
    sw_status status = sw_bind_whole(&call.binder, "offsets", offsets, 0, &shape, &node);
    return sw_call_end(&call, status == SW_OK ? check_offsets(&call.binder.arena, node) : status);
}

sw_status sw_check_lazy_segments(const sw_segment_list *list) {
    SW_TRY(check_lazy_offsets(list->starts));
    return list->ends ? check_lazy_offsets(list->ends) : SW_OK;
}

sw_status sw_list_segments(const sw_segments *segments, const sw_iter *x, sw_segment_list *list) {
    const sw_iter *starts = &segments->starts, *ends = segments->ends.kind ? &segments->ends : NULL;
    sw_shape shape = {.count = INT64_MAX};
    if (x) SW_TRY(sw_argument_shape("x", x, &shape));
    if (!segments->are_flat)
        SW_TRY(
            sw_check_one_axis("x", &shape, "for segments of rows, pass sw.rows(x) or sw_rows()"));
    *list = (sw_segment_list){.starts = starts, .ends = ends, .items = shape.count};
    SW_TRY(sw_argument_shape("offsets", starts, &shape));
    SW_TRY(check_integers(starts->type));
    if (!ends && shape.ndim > 1)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'offsets': boundaries have one dimension, got the shape %s. Pass "
                       "starts and ends as a tuple.",
                       sw_describe_shape(&shape).text);
    if (!ends && shape.ndim == 0)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'offsets' is one number, and not the segments' boundaries. For "
                       "segments of one length, pass its multiples, as from sw.arange.");
    list->count = shape.count - !ends;
    if (list->count < 0)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'offsets' is empty; even no segments have a boundary");
    if (!ends) return SW_OK;
    SW_TRY(sw_argument_shape("offsets", ends, &shape));
    SW_TRY(check_integers(ends->type));
    if (shape.count != list->count)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'offsets' has %" PRId64 " starts and %" PRId64 " ends",
                       list->count, shape.count);
    return SW_OK;
}

int64_t sw_most_places(const sw_segment_list *list) {
    int64_t places = list->items;
    bool overflows = list->ends && __builtin_mul_overflow(list->items, list->count, &places);
    return overflows ? INT64_MAX : places;
}

sw_status sw_sum_lengths(sw_composite *composite, sw_iter lengths, int64_t count,
                         sw_iter *boundaries) {
    static const int64_t zero = 0;
    *boundaries = sw_temporary(composite, SW_INT64, count + 1);
    sw_iter first = *boundaries, rest = *boundaries;
    first.count = 1;
    rest.data = (int64_t *)rest.data + 1;
    rest.count = count;
    SW_STEP(composite, sw_copy(composite->queue, sw_value(&zero, SW_INT64), first));
    SW_STEP(composite, sw_scan(composite->queue, lengths, rest, sw_builtin(SW_ADD), NULL));
    return SW_OK;
}

sw_status sw_pack_segments(sw_composite *composite, const sw_segment_list *list, sw_iter *packed) {
    return sw_pack_segment_heads(composite, list, INT64_MAX, packed);
}

sw_status sw_pack_segment_heads(sw_composite *composite, const sw_segment_list *list, int64_t most,
                                sw_iter *packed) {
    SW_TRY(sw_check_lazy_segments(list));
    int64_t longest = INT64_MAX / sw_max(list->count, 1); /* So that the sum cannot wrap. */
    sw_iter limits[] = {sw_value(&list->items, SW_INT64), sw_value(&longest, SW_INT64),
                        sw_value(&most, SW_INT64)};
    sw_op length =
        sw_c_op("int64_t length(Start first, End last, int64_t items, int64_t longest,\n"
                "               int64_t most, sw_bounds bounds) {\n"
                "    const int64_t start = first, end = last;\n"
                "    if (0 <= start && start <= end && end <= items && end - start <= longest)\n"
                "        return end - start < most ? end - start : most;\n"
                "    *bounds = SW_BAD_SEGMENT;\n"
                "    return 0;\n"
                "}");
    length.captures = limits;
    length.capture_count = 3;
    sw_shape starts, ends;
    SW_TRY(sw_shape_of(list->starts, &starts));
    SW_TRY(sw_shape_of(list->ends ? list->ends : list->starts, &ends));
    bool are_columns = list->ends && starts.ndim == 1 && ends.ndim == 1;
    sw_iter numbers[] = {sw_counting(SW_INT64, 0, 1, list->count),
                         sw_counting(SW_INT64, !list->ends, 1, list->count)};
    sw_iter sides[] = {are_columns ? *list->starts : sw_take(list->starts, &numbers[0]),
                       are_columns ? *list->ends
                                   : sw_take(list->ends ? list->ends : list->starts, &numbers[1])};
    return sw_sum_lengths(composite, sw_map(&length, sides, 2), list->count, packed);
}

static sw_status bind_offsets(sw_binder *binder, const sw_iter *offsets, const sw_iter *starts,
                              bool gathers, sw_bound_segments *bound) {
    sw_shape shape;
    bound->options.has_starts = starts != NULL;
    bound->options.gathers = gathers;
    SW_BIND_OPTIONS(binder, SW_SEGMENT_OPTIONS, &bound->options);
    SW_TRY(sw_bind_whole(binder, "offsets", offsets, 0, &shape, &bound->offsets));
    bound->starts = bound->offsets;
    return starts ? sw_bind_whole(binder, "offsets", starts, 0, &shape, &bound->starts) : SW_OK;
}

sw_status sw_bind_segments(sw_binder *binder, const sw_segment_list *list,
                           sw_bound_segments *bound) {
    return list->ends ? bind_offsets(binder, list->ends, list->starts, false, bound)
                      : bind_offsets(binder, list->starts, NULL, false, bound);
}

sw_status sw_bind_packed_segments(sw_binder *binder, const sw_iter *packed, const sw_iter *starts,
                                  sw_bound_segments *bound) {
    return bind_offsets(binder, packed, starts, true, bound);
}

sw_status sw_emit_segments(sw_emitter *e, const sw_bound_segments *bound) {
    SW_TRY(check_offsets(e->arena, bound->offsets));
    SW_TRY(check_offsets(e->arena, bound->starts));
    sw_emit_input(e, "offsets", bound->offsets, SW_INT64, false);
    sw_emit_input(e, "starts", bound->starts, SW_INT64, false);
    return SW_OK;
}
