/* The sorts, unique and group_by, for rows. They sort indices, and then go through the rows once.
 * Keys that are rows are compared through their indices, by the merge sort. */
#include "base/numbers.h"
#include "composites/row_items.h"
#include "composites/row_steps.h"

/* A call whose keys may be rows. It has the members that its algorithm takes. */
typedef struct {
    const char *keys_name;
    const sw_iter *keys, *values, *keys_out, *values_out, *indices_out, *count;
    const sw_order *order;
    sw_unique_extras extras;
    const sw_op *op;
    const sw_fold *fold;
    sw_row_relation less, same; /* If the keys are rows. */
} request;

static sw_status check_arguments(const request *asked, int64_t *count) {
    sw_shape keys;
    SW_TRY(sw_argument_shape(asked->keys_name, asked->keys, &keys));
    *count = keys.count;
    if (asked->values) SW_TRY(sw_check_value_count(asked->keys, asked->values));
    const sw_argument together[] = {{asked->keys_name, asked->keys, 0},
                                    {"values", asked->values, 0},
                                    {"out", asked->keys_out, SW_WRITTEN},
                                    {"out", asked->values_out, SW_WRITTEN},
                                    {"out", asked->indices_out, SW_WRITTEN},
                                    {"count", asked->count, SW_WRITTEN},
                                    {"indices", &asked->extras.indices, SW_WRITTEN},
                                    {"inverse", &asked->extras.inverse, SW_WRITTEN},
                                    {"counts", &asked->extras.counts, SW_WRITTEN}};
    return sw_check_rows_together(together, SW_COUNT_OF(together));
}

/* Gives in `order` a temporary with the indices of the keys, in the order of a stable sort. Keys
 * that are not rows go to `keys_out`, if that is not NULL. */
static sw_status find_order(sw_composite *composite, const request *asked, int64_t count,
                            const sw_iter *keys_out, sw_iter *order) {
    const sw_iter places = sw_counting(sw_index_type(&composite->queue, count), 0, 1, count);
    *order = sw_temporary(composite, places.type, count);
    if (!sw_are_rows(asked->keys))
        return sw_sort_step(composite, asked->keys, &places, keys_out, order, asked->order);
    return sw_sort_step(composite, &places, NULL, order, NULL,
                        &(sw_order){.less = &asked->less.op});
}

static sw_status gather(sw_composite *composite, const char *argument, const sw_iter *x,
                        sw_iter order, const sw_iter *out) {
    if (!sw_is_given(out)) return SW_OK;
    if (sw_are_rows(x)) return sw_gather_rows(composite, argument, x, order, NULL, out);
    SW_TRY(sw_check_length("out", out, order.count));
    return sw_gather(composite, x, order, out);
}

static sw_status sort(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    int64_t count;
    sw_iter order;
    SW_TRY(check_arguments(asked, &count));
    SW_TRY(find_order(composite, asked, count, asked->keys_out, &order));
    if (sw_are_rows(asked->keys))
        SW_TRY(gather(composite, asked->keys_name, asked->keys, order, asked->keys_out));
    if (asked->values) return gather(composite, "values", asked->values, order, asked->values_out);
    const sw_iter places = sw_counting(order.type, 0, 1, count);
    SW_TRY(sw_check_holds("out", asked->indices_out, count - 1));
    return gather(composite, "x", &places, order, asked->indices_out);
}

/* Sorts keys that are rows, and gives in `groups` a temporary with the number of the group of each
 * in that order. So the rows are compared once, however many steps need their runs. */
static sw_status number_groups(sw_composite *composite, const request *asked, int64_t count,
                               sw_iter *order, sw_iter *groups) {
    SW_TRY(find_order(composite, asked, count, NULL, order));
    *groups = sw_temporary(composite, order->type, count);
    return sw_end_step(composite, sw_run_ids(composite->queue, *order, *groups, &asked->same.op));
}

/* Stores the first key of each group, and their number. */
static sw_status store_first_keys(sw_composite *composite, const request *asked, sw_iter order,
                                  sw_iter groups) {
    const sw_iter in_order = sw_unchecked_take(asked->keys, &order);
    return sw_end_step(composite, sw_unique_by_key(composite->queue, groups, in_order, sw_discard(),
                                                   *asked->keys_out, *asked->count, NULL));
}

static sw_status find_unique(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    const sw_unique_extras *extras = &asked->extras;
    const sw_iter nowhere = sw_discard();
    int64_t count;
    sw_iter order, groups;
    SW_TRY(check_arguments(asked, &count));
    SW_TRY(number_groups(composite, asked, count, &order, &groups));
    SW_TRY(store_first_keys(composite, asked, order, groups));
    sw_queue queue = composite->queue;
    if (extras->counts.kind)
        SW_STEP(composite, sw_run_lengths(queue, groups, nowhere, extras->counts, nowhere, NULL));
    SW_TRY(sw_check_holds("indices", &extras->indices, count - 1));
    if (extras->indices.kind)
        SW_STEP(composite,
                sw_unique_by_key(queue, groups, order, nowhere, extras->indices, nowhere, NULL));
    if (!extras->inverse.kind) return SW_OK;
    SW_TRY(sw_check_length("inverse", &extras->inverse, count));
    SW_TRY(sw_check_holds("inverse", &extras->inverse, count - 1));
    return sw_end_step(composite,
                       sw_copy(queue, groups, sw_unchecked_take(&extras->inverse, &order)));
}

/* The values are folded where they lie, through a take. */
static sw_status fold_groups(sw_composite *composite, const void *arguments) {
    static const sw_op same_key = {.kind = SW_SAME_KEY};
    const request *asked = arguments;
    bool has_row_keys = sw_are_rows(asked->keys);
    int64_t count;
    sw_iter order, keys;
    SW_TRY(check_arguments(asked, &count));
    if (has_row_keys) {
        SW_TRY(number_groups(composite, asked, count, &order, &keys));
        SW_TRY(store_first_keys(composite, asked, order, keys));
    } else {
        const sw_type *type;
        SW_TRY(sw_inspect_input("keys", asked->keys, &type, &count));
        request by_groups = *asked;
        const sw_order tying = sw_order_of_groups(type);
        by_groups.order = &tying;
        keys = sw_temporary(composite, type, count);
        SW_TRY(find_order(composite, &by_groups, count, &keys, &order));
    }
    return sw_end_step(composite, sw_reduce_by_key(composite->queue, keys,
                                                   sw_unchecked_take(asked->values, &order),
                                                   has_row_keys ? sw_discard() : *asked->keys_out,
                                                   *asked->values_out,
                                                   has_row_keys ? sw_discard() : *asked->count,
                                                   *asked->op, &same_key, asked->fold));
}

static sw_status relate_keys(sw_arena *arena, request *asked) {
    const sw_order order = asked->order ? *asked->order : (sw_order){0};
    if (!sw_are_rows(asked->keys)) return SW_OK;
    if (order.key || order.less || order.directions)
        return sw_fail(SW_ERROR_TYPE,
                       "argument '%s' has rows, which are compared element by element, in one "
                       "direction and with no 'key' or 'less'. Compute a key for each row, and "
                       "pass the rows as the values of sort_by_key.",
                       asked->keys_name);
    sw_row_test test = asked->count       ? SW_ROWS_FORM_GROUPS
                       : order.descending ? SW_ROWS_DESCEND
                                          : SW_ROWS_ASCEND;
    SW_TRY(sw_relate_rows(arena, asked->keys_name, asked->keys, test, &asked->less));
    if (!asked->count) return SW_OK;
    return sw_relate_rows(arena, asked->keys_name, asked->keys, SW_ROWS_ARE_ONE_KEY, &asked->same);
}

static sw_status run(const char *name, sw_queue queue, sw_steps *steps, request *asked) {
    sw_arena arena = {0};
    sw_status status = relate_keys(&arena, asked);
    status = status == SW_OK ? sw_run_composite(name, queue, steps, asked)
                             : sw_fail(status, "%s: %s", name, sw_last_error());
    sw_arena_free(&arena);
    return status;
}

sw_status sw_sort_row_items(const char *name, sw_queue queue, const sw_iter *keys,
                            const sw_iter *values, const sw_iter *keys_out,
                            const sw_iter *values_out, const sw_order *order) {
    if (!sw_is_given(values ? values_out : keys_out))
        return sw_fail(SW_ERROR_VALUE, "%s: argument 'out' is not given", name);
    return run(name, queue, sort,
               &(request){.keys_name = values ? "keys" : "x",
                          .keys = keys,
                          .values = values,
                          .keys_out = keys_out,
                          .values_out = values_out,
                          .order = order});
}

sw_status sw_argsort_row_items(sw_queue queue, const sw_iter *x, const sw_iter *out,
                               const sw_order *order) {
    if (!sw_is_given(out)) return sw_fail(SW_ERROR_VALUE, "argsort: argument 'out' is not given");
    return run("argsort", queue, sort,
               &(request){.keys_name = "x", .keys = x, .indices_out = out, .order = order});
}

sw_status sw_unique_row_items(sw_queue queue, const sw_iter *x, const sw_iter *out,
                              const sw_iter *count, const sw_unique_extras *extras) {
    request asked = {.keys_name = "x", .keys = x, .keys_out = out, .count = count};
    if (extras) asked.extras = *extras;
    return run("unique", queue, find_unique, &asked);
}

sw_status sw_group_row_items(sw_queue queue, const sw_iter *keys, const sw_iter *values,
                             const sw_iter *keys_out, const sw_iter *values_out,
                             const sw_iter *count, const sw_op *op, const sw_fold *fold) {
    return run("group_by", queue, fold_groups,
               &(request){.keys_name = "keys",
                          .keys = keys,
                          .values = values,
                          .keys_out = keys_out,
                          .values_out = values_out,
                          .count = count,
                          .op = op,
                          .fold = fold});
}
