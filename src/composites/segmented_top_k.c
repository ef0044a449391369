/* segmented_top_k. A scan of the segments' lengths, cut to k, gives the boundaries between their
 * results. families/order_statistics/ then finds those; or what it cannot, a segmented sort. */
#include "base/numbers.h"
#include "composites/ranked_lines.h"
#include "families/expand/host.h"

#include <inttypes.h>

typedef struct {
    const sw_segments *segments;
    const sw_iter *offsets_out, *count;
    sw_order_statistics best;
} request;

static sw_status check(const request *asked, const sw_segment_list *list) {
    const sw_order_statistics *best = &asked->best;
    if (best->k < 0)
        return sw_fail(SW_ERROR_VALUE, "argument 'k': expected 0 or more, got %" PRId64, best->k);
    int64_t most = INT64_MAX;
    if (__builtin_mul_overflow(best->k, list->count, &most)) most = INT64_MAX;
    most = sw_min(most, sw_most_places(list));
    SW_TRY(sw_check_length("out", asked->offsets_out, list->count + 1));
    SW_TRY(sw_check_length("count", asked->count, 1));
    SW_TRY(sw_check_holds("out", asked->offsets_out, most));
    SW_TRY(sw_check_holds("count", asked->count, most));
    SW_TRY(sw_check_holds("out", best->indices_out, list->items - 1));
    const sw_argument all[] = {{"x", best->x, 0},
                               {"offsets", list->starts, 0},
                               {"offsets", list->ends, 0},
                               {"out", best->out, SW_WRITTEN},
                               {"out", best->indices_out, SW_WRITTEN},
                               {"out", asked->offsets_out, SW_WRITTEN},
                               {"count", asked->count, SW_WRITTEN}};
    return sw_check_together(all, SW_COUNT_OF(all), &(sw_order){.key = best->key});
}

/* Sorts the items' indices within the segments, and copies the first of each segment. */
static sw_status find_by_sorting(sw_composite *composite, const request *asked,
                                 const sw_order_statistics *best) {
    const sw_segment_list *list = best->segments;
    const sw_op to_words = sw_builtin(SW_ASCENDING_WORDS);
    const sw_iter keys = best->key ? sw_map(best->key, best->x, 1) : *best->x;
    const sw_iter all =
        sw_counting(sw_index_type(&composite->queue, list->items), 0, 1, list->items);
    const sw_iter order = sw_temporary(composite, all.type, list->items), nowhere = sw_discard();
    SW_STEP(composite,
            sw_segmented_sort(composite->queue, sw_map(&to_words, &keys, 1), all, *asked->segments,
                              (sw_iter){0}, order, &(sw_order){.descending = best->largest}));
    sw_expansion copy = {best->boundaries, list->count, list->starts, NULL, best->out, &nowhere};
    if (sw_is_given(best->out)) {
        const sw_iter sorted = sw_take(best->x, &order);
        copy.x = &sorted;
        SW_STEP(composite, sw_expand_segments(composite->queue, &copy));
    }
    if (!sw_is_given(best->indices_out)) return SW_OK;
    const sw_iter numbers = sw_temporary(composite, SW_INT64, list->items);
    const sw_expansion numbering = {best->boundaries, list->count, .out = &numbers,
                                    .count = &nowhere};
    SW_STEP(composite, sw_expand_segments(composite->queue, &numbering));
    sw_op index = sw_c_op(
        "int64_t index(Place place, Numbers numbers, Starts starts, Packed packed, Order order) {\n"
        "    const int64_t segment = sw_at(numbers, place), start = sw_at(starts, segment);\n"
        "    return (int64_t)sw_at(order, start + place - sw_at(packed, segment)) - start;\n"
        "}");
    const sw_iter captures[] = {numbers, *list->starts, *best->boundaries, order};
    index.captures = captures, index.capture_count = SW_COUNT_OF(captures);
    const sw_iter indices = sw_map(&index, &all, 1);
    copy.starts = best->boundaries, copy.x = &indices, copy.out = best->indices_out;
    return sw_end_step(composite, sw_expand_segments(composite->queue, &copy));
}

static sw_status find_in_segments(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_order_statistics best = asked->best;
    sw_segment_list list;
    sw_iter boundaries;
    const sw_type *item, *key;
    SW_TRY(sw_list_segments(asked->segments, best.x, &list));
    SW_TRY(check(asked, &list));
    SW_TRY(sw_inspect_ranked(best.x, best.key, &item, &key));
    best.k = sw_min(best.k, list.items);
    best.lines = list.count, best.length = list.items, best.out_stride = 1;
    best.segments = &list, best.boundaries = &boundaries;
    SW_TRY(sw_pack_segment_heads(composite, &list, best.k, &boundaries));
    if (sw_finds_ranks(key, best.k, list.items) && item->size <= SW_REGISTER_BYTES)
        SW_STEP(composite, sw_find_order_statistics("segmented_top_k", composite->queue, &best));
    else
        SW_TRY(find_by_sorting(composite, asked, &best));
    if (sw_is_given(asked->offsets_out))
        SW_STEP(composite, sw_copy(composite->queue, boundaries, *asked->offsets_out));
    if (sw_is_given(asked->count)) {
        sw_iter total = boundaries;
        total.data = (int64_t *)total.data + list.count, total.ndim = 0;
        SW_STEP(composite, sw_copy(composite->queue, total, *asked->count));
    }
    return SW_OK;
}

sw_status sw_segmented_top_k(sw_queue queue, sw_iter x, sw_segments segments, int64_t k,
                             sw_iter items_out, sw_iter indices_out, sw_iter offsets_out,
                             sw_iter count, const sw_op *key, bool largest) {
    const sw_order_statistics best = {.x = &x,
                                      .key = key,
                                      .out = &items_out,
                                      .k = k,
                                      .largest = largest,
                                      .indices_out = &indices_out};
    const request asked = {&segments, &offsets_out, &count, best};
    return sw_run_composite("segmented_top_k", queue, find_in_segments, &asked);
}
