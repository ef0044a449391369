/* segmented_select. One select runs the predicate, and also leaves a bitmap of the items that it
 * keeps. A scan of the words' population counts makes that a rank dictionary, which tells in two
 * loads how many items are kept before any offset. */
#include "base/numbers.h"
#include "composites/steps.h"
#include "engine/overlap.h"
#include "families/compact/host.h"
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

#define POPCOUNT_SOURCE                                                                            \
    "int64_t ones_in(uint32_t bits) {\n"                                                           \
    "    bits -= bits >> 1 & 0x55555555U;\n"                                                       \
    "    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);\n"                               \
    "    return ((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;\n"                       \
    "}\n"

/* The captures of kept_before(). */
enum { BITS, SUMS, ITEMS, DICTIONARY_PARTS };

/* The operator that checks a segment, and gives the number of items kept before its end. */
static sw_op kept_before(const sw_iter dictionary[DICTIONARY_PARTS]) {
    return capturing(
        POPCOUNT_SOURCE
        "int64_t rank(Start first, End last, Bits bits, Sums sums, int64_t items, sw_bounds "
        "bounds) {\n"
        "    const int64_t start = first, end = last;\n"
        "    if (start < 0 || start > end || end > items) *bounds = SW_BAD_SEGMENT;\n"
        "    if (end <= 0 || end > items) return 0;\n"
        "    const uint32_t later = sw_at(bits, (end - 1) / 32) >> (end - 1) % 32 >> 1;\n"
        "    return sw_at(sums, (end - 1) / 32) - ones_in(later);\n"
        "}",
        dictionary, DICTIONARY_PARTS);
}

/* Runs the predicate in a select that `outputs` completes, and builds the dictionary of that. */
static sw_status select_and_index(sw_composite *composite, const request *asked,
                                  const sw_segment_list *list, sw_compaction outputs,
                                  sw_iter dictionary[DICTIONARY_PARTS]) {
    int64_t words = sw_ceil_div(list->items, 32);
    dictionary[BITS] = sw_temporary(composite, SW_UINT32, words);
    dictionary[SUMS] = sw_temporary(composite, SW_INT64, words);
    dictionary[ITEMS] = sw_value(&list->items, SW_INT64);
    outputs.name = "select", outputs.keys_name = "x", outputs.parts_name = "out";
    outputs.rule = SW_BY_PREDICATES, outputs.mode = SW_KEEPS, outputs.partitions = 1;
    outputs.keys = asked->x, outputs.tests = asked->predicate;
    outputs.kept_bits = dictionary[BITS].data;
    SW_STEP(composite, sw_compact(composite->queue, &outputs));
    const sw_op count_bits = sw_c_op(POPCOUNT_SOURCE);
    SW_STEP(composite, sw_scan(composite->queue, sw_map(&count_bits, &dictionary[BITS], 1),
                               dictionary[SUMS], sw_builtin(SW_ADD), NULL));
    return SW_OK;
}

/* Segments between boundaries adjoin in the order of `x`, so the select itself stores the items,
 * those from the first boundary up to the last. */
static sw_status keep_between(sw_composite *composite, const request *asked,
                              const sw_segment_list *list) {
    static const int64_t zero = 0;
    const sw_iter items = sw_value(&list->items, SW_INT64);
    const sw_op clamp = capturing("int64_t clamp(Offset offset, int64_t items) {\n"
                                  "    const int64_t at = offset;\n"
                                  "    return at < 0 ? 0 : at > items ? items : at;\n"
                                  "}",
                                  &items, 1);
    const sw_iter first_and_last = sw_counting(SW_INT64, 0, list->count, 2);
    const sw_iter ends = sw_unchecked_take(list->starts, &first_and_last);
    const sw_iter extent = sw_temporary(composite, SW_INT64, 2);
    SW_STEP(composite, sw_transform(composite->queue, &ends, 1, extent, clamp));
    sw_iter dictionary[DICTIONARY_PARTS];
    SW_TRY(select_and_index(
        composite, asked, list,
        (sw_compaction){.parts = asked->out, .counts = asked->count, .extent = extent.data},
        dictionary));
    if (list->count == 0) {
        SW_STEP(composite,
                sw_copy(composite->queue, sw_value(&zero, SW_INT64), *asked->offsets_out));
        return SW_OK;
    }
    const sw_op before = sw_c_op("int64_t before(int64_t k) { return k ? k - 1 : 0; }");
    const sw_iter numbers = sw_counting(SW_INT64, 0, 1, list->count + 1),
                  earlier = sw_map(&before, &numbers, 1);
    const sw_iter sides[] = {sw_unchecked_take(list->starts, &earlier), *list->starts};
    const sw_op rank = kept_before(dictionary);
    SW_STEP(composite, sw_copy(composite->queue, sw_map(&rank, sides, 2), *asked->offsets_out));
    return SW_OK;
}

/* Ranges may overlap and come in any order, so the select stores the indices of all the items that
 * it keeps. A range's own are consecutive in that list, and an expansion copies their items. */
static sw_status keep_in_ranges(sw_composite *composite, const request *asked,
                                const sw_segment_list *list) {
    const sw_type *index = sw_index_type(&composite->queue, list->items);
    const sw_iter places = sw_counting(index, 0, 1, list->items),
                  found = sw_temporary(composite, index, list->items);
    sw_iter dictionary[DICTIONARY_PARTS], packed;
    SW_TRY(select_and_index(
        composite, asked, list,
        (sw_compaction){.values_name = "x", .out_name = "out", .values = &places, .out = &found},
        dictionary));
    const sw_op rank = kept_before(dictionary);
    const sw_op length =
        sw_c_op("int64_t length(int64_t a, int64_t b) { return b > a ? b - a : 0; }");
    const sw_iter numbers = sw_counting(SW_INT64, 0, 1, list->count),
                  starts = sw_unchecked_take(list->starts, &numbers);
    const sw_iter sides[] = {starts, starts, sw_unchecked_take(list->ends, &numbers)};
    const sw_iter ranks[] = {sw_temporary(composite, SW_INT64, list->count),
                             sw_map(&rank, &sides[1], 2)};
    SW_STEP(composite, sw_transform(composite->queue, sides, 2, ranks[0], rank));
    SW_TRY(sw_sum_lengths(composite, sw_map(&length, ranks, 2), list->count, &packed));
    const sw_iter kept = sw_unchecked_take(asked->x, &found);
    const sw_expansion items = {&packed, list->count, &ranks[0], &kept, asked->out, asked->count};
    SW_STEP(composite, sw_expand_segments(composite->queue, &items));
    SW_STEP(composite, sw_copy(composite->queue, packed, *asked->offsets_out));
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
    SW_TRY(sw_check_lazy_segments(&list));
    return (list.ends ? keep_in_ranges : keep_between)(composite, asked, &list);
}

sw_status sw_segmented_select(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              sw_iter offsets_out, sw_iter count, sw_op predicate) {
    const request asked = {&x, &out, &offsets_out, &count, &segments, &predicate};
    return sw_run_composite("segmented_select", queue, select_in_segments, &asked);
}
