/* top_k for wide keys, a large k or large items. It finds the indices, and then gathers the items.
 *
 * Several lines are each sorted whole. One long line takes two short sorts: it is cut into chunks
 * of equal length, and one pass finds each chunk's best item. The best k items lie in the k chunks
 * whose best items are best, since each of those k beats every item of any other chunk. So one sort
 * picks the chunks, and another sorts their items. */
#include "base/numbers.h"
#include "base/process.h"
#include "composites/ranked_lines.h"
#include "model/operator.h"

/* With fewer items, in all or for each of the k, one sort of everything is quicker. */
enum { FEWEST_ITEMS = 1 << 19, FEWEST_ITEMS_EACH = 8 };

typedef struct {
    int64_t k, count;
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
 * it tries, and exact thresholds could then give it new lengths without end. It is also told
 * half of that, since a short input with a small k takes neither of these sorts. */
static bool uses_chunks(const sw_queue *queue, const request *asked) {
    if (asked->k == 0 || asked->k > INT64_MAX / 2 / FEWEST_ITEMS_EACH) return false;
    int64_t fewest = sw_option_value(SW_OPTION_SMALL_TILES) ? 0 : FEWEST_ITEMS;
    int64_t threshold = sw_max(fewest, FEWEST_ITEMS_EACH * asked->k), rounded = 1;
    while (rounded < threshold) rounded *= 2;
    return sw_reaches(queue, asked->count, rounded / 2) &&
           (sw_reaches(queue, asked->count, rounded) || asked->count >= threshold);
}

/* Sets `indices`, which counts the words, to a temporary with those of the best k. */
static sw_status find_in_one_line(sw_composite *composite, const request *asked,
                                  const sw_iter *words, sw_iter *indices) {
    if (uses_chunks(&composite->queue, asked)) {
        int64_t length = 1; /* Of a chunk. This makes the two sorts about equally long. */
        while (2 * length * length <= asked->count / asked->k) length *= 2;
        sw_iter best, starts = sw_counting(indices->type, 0, length, asked->count / length);
        SW_TRY(find_best_of_each(composite, asked, words, length, &best));
        SW_TRY(keep_best(composite, asked, best, &starts));
        SW_TRY(list_candidates(composite, asked, starts, length, indices));
    }
    return keep_best(composite, asked, sw_unchecked_take(words, indices), indices);
}

/* Sets `indices` to a temporary with a row for each line, which starts with the indices of its best
 * k, and `row_length` to the length of those rows. */
static sw_status find_indices(sw_composite *composite, const sw_ranked_lines *lines,
                              const sw_order_statistics *asked, sw_iter *indices,
                              int64_t *row_length) {
    const sw_type *index = sw_index_type(&composite->queue, lines->length);
    *row_length = asked->k;
    if (sw_finds_ranks(lines->key_type, asked->k, lines->length)) {
        sw_order_statistics only_indices = *asked;
        *indices = sw_temporary(composite, index, lines->count * asked->k);
        only_indices.out = NULL, only_indices.indices_out = indices, only_indices.out_stride = 1;
        return sw_end_step(composite,
                           sw_find_order_statistics("top_k", composite->queue, &only_indices));
    }
    const request line = {asked->k, lines->length, {.descending = asked->largest}};
    const sw_op to_words = sw_builtin(SW_ASCENDING_WORDS);
    const sw_iter keys = asked->key ? sw_map(asked->key, asked->x, 1) : *asked->x;
    const sw_iter words = sw_map(&to_words, &keys, 1);
    if (lines->count == 1) {
        *indices = sw_counting(index, 0, 1, asked->k ? lines->length : 0);
        return find_in_one_line(composite, &line, &words, indices);
    }
    *indices = sw_temporary(composite, index, lines->shape.count);
    *row_length = lines->length;
    return sw_end_step(composite,
                       sw_argsort_axis(composite->queue, words, -1, *indices, &line.order));
}

sw_status sw_top_k_by_sorting(sw_composite *composite, const sw_ranked_lines *lines,
                              const sw_order_statistics *asked) {
    sw_iter indices;
    int64_t row_length;
    SW_TRY(find_indices(composite, lines, asked, &indices, &row_length));
    /* The outputs' matrices have a line's results in each column. */
    const int64_t columns = sw_max(asked->out_stride, 1), size = indices.type->size;
    const int64_t shape[] = {lines->count / columns, asked->k, columns};
    const int64_t strides[] = {columns * row_length * size, size, row_length * size};
    const int64_t steps[] = {columns * lines->length, 0, lines->length};
    indices.ndim = 3, indices.shape = shape, indices.strides = strides;
    const sw_iter all = sw_counting(SW_INT64, 0, 1, lines->count * asked->k);
    if (sw_is_given(asked->out)) {
        sw_iter terms[] = {
            sw_counting(sw_index_type(&composite->queue, lines->shape.count), 0, 0, 0), indices};
        terms[0].ndim = 3, terms[0].shape = shape, terms[0].strides = steps;
        sw_iter places = indices;
        if (lines->count != 1) {
            places = sw_temporary(composite, terms[0].type, all.count);
            places.ndim = 3, places.shape = shape;
            SW_STEP(composite,
                    sw_transform(composite->queue, terms, 2, places, sw_builtin(SW_ADD)));
        }
        places.ndim = 1, places.count = all.count, places.shape = places.strides = NULL;
        SW_TRY(sw_gather(composite, asked->x, places, asked->out));
    }
    if (!sw_is_given(asked->indices_out)) return SW_OK;
    return sw_gather(composite, &indices, all, asked->indices_out);
}
