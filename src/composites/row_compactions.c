/* select and the algorithms on runs, for rows. A compaction of the keys lists the indices of the
 * rows that are kept, or that start runs. The rows are then gathered, or their runs folded.
 *
 * A GPU keeps large records in the same way, as rows of one element, since a compaction would give
 * each to one thread. */
#include "base/numbers.h"
#include "composites/row_items.h"
#include "composites/row_steps.h"
#include "families/row_fold/host.h"

/* Fewer large records than this do not repay a second launch. */
enum { FEWEST_RECORDS = 256 };

/* Whether `x` is a flat array of large records, which the flat array `out` takes unchanged. */
static bool moves_large_records(const sw_iter *x, const sw_iter *out) {
    return x && out && x->kind == SW_ITER_ARRAY && x->type && x->type->size > SW_REGISTER_BYTES &&
           x->ndim == 1 && !x->skipped && out->kind == SW_ITER_ARRAY && out->type == x->type &&
           out->ndim == 1 && !out->skipped && (!x->type->has_gaps || out->flags & SW_OWNS_PADDING);
}

static bool is_flat_array(const sw_iter *x) { return x->kind == SW_ITER_ARRAY && x->ndim == 1; }

/* Whether split_records() serves a partition of large records. It may compute the predicate twice,
 * and could not keep a second predicate from the items that the first has chosen. */
static bool can_split(const sw_compaction *compaction) {
    const sw_op *test = compaction->tests;
    sw_shape counts;
    if (compaction->partitions != 2 || !test || (test->capture_count && !test->captures))
        return false;
    for (int i = 0; i < test->capture_count; i++)
        if (test->captures[i].flags & SW_UPDATED || sw_has_parts(&test->captures[i])) return false;
    return moves_large_records(compaction->keys, &compaction->parts[1]) &&
           sw_shape_of(compaction->counts, &counts) == SW_OK && counts.count == 2;
}

static bool keeps_large_records(const sw_queue *queue, const sw_compaction *compaction) {
    const sw_iter *values = compaction->values, *x = values;
    if (!moves_large_records(values, compaction->out)) {
        x = compaction->keys;
        if (!moves_large_records(x, compaction->parts) ||
            (values && !(is_flat_array(values) && is_flat_array(compaction->out))))
            return false;
    }
    return compaction->mode == SW_KEEPS && (compaction->partitions == 1 || can_split(compaction)) &&
           sw_reaches(queue, x->shape ? x->shape[0] : x->count, FEWEST_RECORDS);
}

bool sw_compacts_rows(const sw_queue *queue, const sw_compaction *compaction) {
    return sw_are_rows(compaction->keys) || sw_are_rows(compaction->values) ||
           (queue->device != SW_CPU && keeps_large_records(queue, compaction));
}

typedef struct {
    const sw_compaction *given;
    sw_row_relation equal; /* For keys that are rows. */
} request;

static sw_status fold_runs(sw_composite *composite, const sw_compaction *given,
                           const sw_iter *starts, const int64_t *count) {
    sw_row_fold fold = {
        .name = given->name,
        .is_scan = given->mode == SW_SCANS_RUNS,
        .rows.count = count,
        .segments = {.starts = starts, .count = starts->count, .items = starts->count},
        .op = given->op};
    if (given->fold) fold.fold = *given->fold;
    SW_TRY(sw_list_rows(given->values_name, given->values, &fold.rows.x));
    SW_TRY(sw_list_row_output(given->out_name, given->out, &fold.rows.x, &fold.rows.out));
    return sw_end_step(composite, sw_fold_row_segments(composite->queue, &fold));
}

/* Gathers the listed items of `x`, which are rows, or else are taken as rows of one element. */
static sw_status gather(sw_composite *composite, const char *argument, const sw_iter *x,
                        sw_iter listed, const int64_t *count, const sw_iter *out) {
    const sw_iter rows = sw_are_rows(x) ? *x : sw_rows(x);
    return out ? sw_gather_rows(composite, argument, &rows, listed, count, out) : SW_OK;
}

static sw_status check_arguments(const sw_compaction *given) {
    unsigned use = given->mode == SW_SCANS_RUNS ? SW_IN_PLACE : 0;
    const sw_argument together[] = {
        {given->values_name, given->values, use},
        {given->out_name, given->out, SW_WRITTEN | use},
        {given->parts_name, given->parts, SW_WRITTEN},
        {"count", given->counts, SW_WRITTEN},
        /* The compaction checks other keys itself, and is the only step to read them. */
        {given->keys_name,
         sw_are_rows(given->keys) || moves_large_records(given->keys, given->parts) ? given->keys
                                                                                    : NULL,
         0}};
    return sw_check_rows_together(together, SW_COUNT_OF(together));
}

static sw_status list_and_move(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    const sw_compaction *given = asked->given;
    SW_TRY(check_arguments(given));
    bool has_row_keys = sw_are_rows(given->keys), has_row_values = sw_are_rows(given->values);
    bool moves_keys = has_row_keys || moves_large_records(given->keys, given->parts);
    sw_shape shape;
    SW_TRY(given->values ? sw_argument_shape(given->values_name, given->values, &shape)
                         : sw_argument_shape(given->keys_name, given->keys, &shape));
    const sw_type *index = sw_index_type(&composite->queue, shape.count);
    const sw_iter places = sw_in_shape(sw_counting(index, 0, 1, shape.count), &shape);
    const sw_iter listed = sw_temporary(composite, index, shape.count);
    const sw_iter count = sw_readable_count(composite, given->counts);

    sw_compaction listing = *given;
    sw_iter key_places;
    listing.counts = &count;
    if (moves_keys) listing.parts = NULL;
    if (has_row_keys) {
        sw_shape keys;
        SW_TRY(sw_argument_shape(given->keys_name, given->keys, &keys));
        key_places = sw_counting(index, 0, 1, keys.count);
        listing.keys = &key_places, listing.tests = &asked->equal.op;
    }
    bool lists_values = has_row_values || !has_row_keys;
    if (lists_values) {
        listing.mode = SW_KEEPS, listing.op = NULL, listing.fold = NULL;
        listing.values = &places, listing.out = &listed;
        if (!given->values) listing.values_name = listing.out_name = given->keys_name;
    } else if (given->parts) {
        listing.parts = &listed;
    }
    SW_STEP(composite, sw_compact(composite->queue, &listing));

    if (moves_keys)
        SW_TRY(gather(composite, given->keys_name, given->keys, listed, count.data, given->parts));
    if (lists_values && given->values)
        SW_TRY(given->op ? fold_runs(composite, given, &listed, count.data)
                         : gather(composite, given->values_name, given->values, listed, count.data,
                                  given->out));
    return sw_store_count(composite, count, given->counts, shape.count);
}

/* Partitions pairs of the predicate's result and an index, and keeps only the indices. */
static sw_status split_records(sw_composite *composite, const void *arguments) {
    const sw_compaction *given = arguments;
    const sw_argument together[] = {{given->keys_name, given->keys, 0},
                                    {given->parts_name, &given->parts[0], SW_WRITTEN},
                                    {given->parts_name, &given->parts[1], SW_WRITTEN},
                                    {"count", given->counts, SW_WRITTEN}};
    SW_TRY(sw_check_together(together, SW_COUNT_OF(together), NULL));
    int64_t count = given->keys->shape ? given->keys->shape[0] : given->keys->count;
    const sw_type *index = sw_index_type(&composite->queue, count), *pair;
    const sw_iter columns[] = {sw_map(given->tests, given->keys, 1),
                               sw_counting(index, 0, 1, count)};
    const sw_iter pairs = sw_zip(columns, 2, NULL);
    SW_TRY(sw_inspect_input(given->keys_name, &pairs, &pair, &count));
    const sw_iter lists[2][2] = {{sw_discard(), sw_temporary(composite, index, count)},
                                 {sw_discard(), sw_temporary(composite, index, count)}};
    const sw_iter parts[] = {sw_zip(lists[0], 2, NULL), sw_zip(lists[1], 2, NULL)};
    const sw_iter counts = sw_temporary(composite, SW_INT64, 2);
    sw_compaction listing = *given;
    listing.keys = &pairs, listing.parts = parts, listing.counts = &counts;
    if (!(listing.tests = sw_field_key(pair, (const char *[]){"f0"}, 1, false)))
        return sw_last_status();
    SW_STEP(composite, sw_compact(composite->queue, &listing));
    for (int p = 0; p < 2; p++)
        SW_TRY(gather(composite, given->keys_name, given->keys, lists[p][1],
                      (const int64_t *)counts.data + p, &given->parts[p]));
    sw_shape shape;
    SW_TRY(sw_shape_of(given->counts, &shape));
    SW_TRY(sw_check_holds("count", given->counts, count));
    return sw_end_step(composite,
                       sw_copy(composite->queue, sw_in_shape(counts, &shape), *given->counts));
}

static sw_status prepare_keys(sw_arena *arena, request *asked) {
    const sw_compaction *given = asked->given;
    if (!sw_are_rows(given->keys)) return SW_OK;
    if (given->rule != SW_BY_RUNS) return sw_refuse_rows(given->keys_name);
    if (given->tests)
        return sw_fail(SW_ERROR_TYPE,
                       "argument '%s' has rows, which 'equal' cannot take. Leave it out to compare "
                       "every element, or pass the columns as a zip.",
                       given->keys_name);
    return sw_relate_rows(arena, given->keys_name, given->keys, SW_ROWS_ARE_EQUAL, &asked->equal);
}

sw_status sw_compact_rows(sw_queue queue, const sw_compaction *compaction) {
    if (compaction->rule == SW_BY_PREDICATES && sw_are_rows(compaction->keys))
        return sw_test_rows(queue, compaction);
    if (compaction->partitions > 1)
        return sw_run_composite(compaction->name, queue, split_records, compaction);
    sw_arena arena = {0};
    request asked = {.given = compaction};
    sw_status status = prepare_keys(&arena, &asked);
    status = status == SW_OK ? sw_run_composite(compaction->name, queue, list_and_move, &asked)
                             : sw_fail(status, "%s: %s", compaction->name, sw_last_error());
    sw_arena_free(&arena);
    return status;
}
