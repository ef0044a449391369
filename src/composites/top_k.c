/* top_k, by two short sorts. The input is cut into chunks of equal length, and one pass finds each
 * chunk's best item. The best k items lie in the k chunks whose best items are best, since each of
 * those k beats every item of any other chunk. So one sort picks the chunks, and another sorts
 * their items. */
#include "base/numbers.h"
#include "base/process.h"
#include "composites/steps.h"
#include "engine/call.h"
#include "model/operator.h"

#include <inttypes.h>

/* With fewer items, in all or for each of the k, one sort of everything is quicker. */
enum { FEWEST_ITEMS = 1 << 19, FEWEST_ITEMS_EACH = 8 };

typedef struct {
    sw_iter x, items_out, indices_out;
    int64_t k, count;
    const sw_op *key;
    sw_order order; /* Of the words. */
} request;

/* Replaces `labels`, one for each of `words`, by those of the k best words, best first. Equal words
 * keep their order. */
static sw_status keep_best(sw_composite *composite, const request *asked, sw_iter words,
                           sw_iter *labels) {
    sw_iter sorted = sw_temporary(composite, labels->type, labels->count);
    SW_TRY(sw_sort_step(composite, &words, labels, NULL, &sorted, &asked->order));
    *labels = sorted;
    labels->count = asked->k;
    return SW_OK;
}

/* Sets `best` to a temporary with the best of each whole chunk of `length` words. */
static sw_status find_best_of_each(sw_composite *composite, const request *asked,
                                   const sw_iter *words, int64_t length, sw_iter *best) {
    const sw_type *type;
    int64_t count;
    SW_TRY(sw_inspect_input("x", words, &type, &count));
    sw_iter largest = sw_value(&asked->order.descending, SW_BOOL);
    sw_op better = sw_c_op("Words better(Words a, Words b, bool largest) {\n"
                           "    uint64_t x = a.f0, y = b.f0;\n"
                           "    for (size_t k = 0; x == y && k < sizeof a.f1.words / 8; k++)\n"
                           "        x = a.f1.words[k], y = b.f1.words[k];\n"
                           "    return (x > y) == largest ? a : b;\n}");
    better.captures = &largest, better.capture_count = 1, better.grouping = SW_ASSOCIATIVE;
    if (!type->fields) better = sw_builtin(asked->order.descending ? SW_MAXIMUM : SW_MINIMUM);
    *best = sw_temporary(composite, type, count / length);
    sw_segments segments = sw_boundaries(sw_counting(SW_INT64, 0, length, best->count + 1));
    segments.are_flat = true;
    /* These segments cannot be wrong, so the composite need not wait to hear of a bad one. */
    bool checked = composite->reports_faults;
    SW_STEP(composite,
            sw_segmented_reduce(composite->queue, *words, segments, *best, better, NULL));
    composite->reports_faults = checked;
    return SW_OK;
}

/* Lists in rising order the indices of all items in the chunks at `starts`, and of those after the
 * last whole chunk. */
static sw_status list_candidates(sw_composite *composite, const request *asked, sw_iter starts,
                                 int64_t length, sw_iter *candidates) {
    int64_t whole = asked->k * length, rest = asked->count % length;
    const int64_t shape[] = {asked->k, length}, column[] = {asked->k, 1};
    SW_TRY(sw_sort_step(composite, &starts, NULL, &starts, NULL, NULL));
    *candidates = sw_temporary(composite, starts.type, whole + rest);
    sw_iter rows = *candidates;
    rows.ndim = starts.ndim = 2, rows.shape = shape, starts.shape = column;
    sw_iter parts[] = {starts, sw_counting(starts.type, 0, 1, length)};
    SW_STEP(composite, sw_transform(composite->queue, parts, 2, rows, sw_builtin(SW_ADD)));
    SW_STEP(composite,
            sw_copy(composite->queue, sw_counting(starts.type, asked->count - rest, 1, rest),
                    sw_iter_advance(*candidates, whole)));
    return SW_OK;
}

/* A build is told the threshold rounded up to a power of two. Its k may grow with the length that
 * it tries, and exact thresholds could then give it new lengths without end. */
static bool uses_chunks(const sw_queue *queue, const request *asked) {
    if (asked->k == 0 || asked->k > INT64_MAX / 2 / FEWEST_ITEMS_EACH) return false;
    int64_t fewest = sw_option_value(SW_OPTION_SMALL_TILES) ? 0 : FEWEST_ITEMS;
    int64_t threshold = sw_max(fewest, FEWEST_ITEMS_EACH * asked->k), rounded = 1;
    while (rounded < threshold) rounded *= 2;
    return sw_reaches(queue, asked->count, rounded) || asked->count >= threshold;
}

static sw_status find_top(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_op to_words = sw_builtin(SW_ASCENDING_WORDS);
    sw_iter keys = asked->key ? sw_map(asked->key, &asked->x, 1) : asked->x;
    sw_iter words = sw_map(&to_words, &keys, 1);
    sw_iter indices = sw_counting(sw_index_type(&composite->queue, asked->count), 0, 1,
                                  asked->k ? asked->count : 0);
    if (uses_chunks(&composite->queue, asked)) {
        int64_t length = 1; /* Of a chunk. This makes the two sorts about equally long. */
        while (2 * length * length <= asked->count / asked->k) length *= 2;
        sw_iter best, starts = sw_counting(indices.type, 0, length, asked->count / length);
        SW_TRY(find_best_of_each(composite, asked, &words, length, &best));
        SW_TRY(keep_best(composite, asked, best, &starts));
        SW_TRY(list_candidates(composite, asked, starts, length, &indices));
    }
    SW_TRY(keep_best(composite, asked, sw_unchecked_take(&words, &indices), &indices));
    if (sw_is_given(&asked->items_out))
        SW_TRY(sw_gather(composite, &asked->x, indices, &asked->items_out));
    if (!sw_is_given(&asked->indices_out)) return SW_OK;
    sw_shape shape;
    SW_TRY(sw_shape_of(&asked->indices_out, &shape));
    SW_STEP(composite, sw_copy(composite->queue, sw_in_shape(indices, &shape), asked->indices_out));
    return SW_OK;
}

static sw_status check(request *asked) {
    const sw_type *type;
    SW_TRY(sw_inspect_input("x", &asked->x, &type, &asked->count));
    if (asked->k < 0 || asked->k > asked->count)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'k': expected 0 to %" PRId64 ", the number of items, got %" PRId64,
                       asked->count, asked->k);
    const sw_argument arguments[] = {{"x", &asked->x, 0},
                                     {"out", &asked->items_out, SW_WRITTEN},
                                     {"out", &asked->indices_out, SW_WRITTEN}};
    for (int i = 1; i < 3; i++) SW_TRY(sw_check_length("out", arguments[i].iter, asked->k));
    if (sw_is_given(&asked->indices_out))
        SW_TRY(sw_check_holds("out", &asked->indices_out, asked->count - 1));
    return sw_check_together(arguments, 3, &(sw_order){.key = asked->key});
}

sw_status sw_top_k(sw_queue queue, sw_iter x, int64_t k, sw_iter items_out, sw_iter indices_out,
                   const sw_op *key, bool largest) {
    request asked = {x, items_out, indices_out, k, .key = key, .order = {.descending = largest}};
    sw_status status = check(&asked);
    if (status != SW_OK) return sw_fail(status, "top_k: %s", sw_last_error());
    return sw_run_composite("top_k", queue, find_top, &asked);
}
