/* unique and group_by: a stable sort, which makes equal keys a run, and then an algorithm on
 * runs. The distinct items of a narrow type need no sort, and are found by direct indexing. */
#include "composites/row_items.h"
#include "composites/steps.h"
#include "families/direct_index/host.h"
#include "host/repeats.h"

static const sw_op same_key = {.kind = SW_SAME_KEY}, tie_nans = {.kind = SW_TIE_NANS};

static bool has_complex(const sw_type *type) {
    if (type->item) return has_complex(type->item);
    bool has = type->category == SW_COMPLEX;
    for (int64_t i = 0; type->fields && i < type->count && !has; i++)
        has = has_complex(type->fields[i].type);
    return has;
}

sw_order sw_order_of_groups(const sw_type *key) {
    return (sw_order){.key = has_complex(key) ? &tie_nans : NULL};
}

/* A temporary with the type and the length of `input`. */
static sw_status temporary_like(sw_composite *composite, const char *name, const sw_iter *input,
                                sw_iter *temporary) {
    const sw_type *type;
    int64_t count;
    SW_TRY(sw_inspect_input(name, input, &type, &count));
    *temporary = sw_temporary(composite, type, count);
    return SW_OK;
}

typedef struct {
    sw_iter x, items, count;
    sw_unique_extras extras;
} unique_request;

/* sw_run_lengths(), where each item stands for `repeats` of them. */
static sw_status count_runs(sw_composite *composite, const unique_request *asked, sw_iter sorted,
                            int64_t repeats) {
    const sw_iter *counts = &asked->extras.counts;
    sw_op times = sw_c_op("int64_t times(int64_t count, int64_t by) { return count * by; }");
    const sw_iter by = sw_value(&repeats, SW_INT64);
    times.captures = &by, times.capture_count = 1;
    SW_TRY(sw_check_holds("counts", counts, sorted.count * repeats));
    SW_STEP(composite, sw_run_lengths(composite->queue, sorted, asked->items,
                                      repeats > 1 ? sw_map_output(&times, counts) : *counts,
                                      asked->count, &same_key));
    return SW_OK;
}

static sw_status find_unique(sw_composite *composite, const void *arguments) {
    const unique_request *asked = arguments;
    const sw_unique_extras *extras = &asked->extras;
    const sw_argument outputs[] = {{"out", &asked->items, SW_WRITTEN},
                                   {"count", &asked->count, SW_WRITTEN},
                                   {"indices", &extras->indices, SW_WRITTEN},
                                   {"inverse", &extras->inverse, SW_WRITTEN},
                                   {"counts", &extras->counts, SW_WRITTEN}};
    SW_TRY(sw_check_together(outputs, 5, NULL));
    bool needs_order = extras->indices.kind || extras->inverse.kind;
    sw_iter x = asked->x, sorted;
    sw_shape shape;
    SW_TRY(sw_argument_shape("x", &x, &shape));
    int64_t repeats = needs_order ? 1 : sw_drop_repeats(&x, &shape);
    SW_TRY(temporary_like(composite, "x", &x, &sorted));
    const sw_type *index = sw_index_type(&composite->queue, sorted.count);
    sw_iter positions = sw_counting(index, 0, 1, sorted.count), none = {0}, nowhere = sw_discard();
    sw_iter order = sw_temporary(composite, index, needs_order ? sorted.count : 0);
    /* Of plain complex NaNs, NumPy keeps the first in their own order. */
    const sw_order by_groups = sw_order_of_groups(sorted.type);
    SW_TRY(sw_sort_step(composite, &x, needs_order ? &positions : NULL, &sorted,
                        needs_order ? &order : NULL,
                        sw_is_record(sorted.type) ? &by_groups : NULL));

    const sw_op *same = &same_key;
    sw_queue queue = composite->queue;
    if (extras->indices.kind) SW_TRY(sw_check_holds("indices", &extras->indices, sorted.count - 1));
    if (extras->counts.kind) SW_TRY(count_runs(composite, asked, sorted, repeats));
    if (extras->indices.kind || !extras->counts.kind)
        SW_STEP(composite, sw_unique_by_key(queue, sorted, extras->indices.kind ? order : none,
                                            extras->counts.kind ? nowhere : asked->items,
                                            extras->indices, asked->count, same));
    if (!extras->inverse.kind) return SW_OK;
    SW_TRY(sw_check_length("inverse", &extras->inverse, sorted.count));
    SW_TRY(sw_check_holds("inverse", &extras->inverse, sorted.count - 1));
    SW_STEP(composite,
            sw_run_ids(queue, sorted, sw_unchecked_take(&extras->inverse, &order), same));
    return SW_OK;
}

sw_status sw_unique(sw_queue queue, sw_iter x, sw_iter out, sw_iter count,
                    const sw_unique_extras *extras) {
    if (sw_are_rows(&x)) return sw_unique_row_items(queue, &x, &out, &count, extras);
    unique_request asked = {.x = x, .items = out, .count = count};
    if (extras) asked.extras = *extras;
    if (sw_can_index_distinct(&x, &out, &asked.extras))
        return sw_unique_by_direct_index(queue, &x, &out, &count, &asked.extras.counts);
    return sw_run_composite("unique", queue, find_unique, &asked);
}

typedef struct {
    sw_iter keys, values, keys_out, values_out, count;
    sw_op op;
    const sw_fold *fold;
} group_request;

static sw_status fold_groups(sw_composite *composite, const void *arguments) {
    const group_request *asked = arguments;
    sw_iter keys, values;
    SW_TRY(temporary_like(composite, "keys", &asked->keys, &keys));
    SW_TRY(temporary_like(composite, "values", &asked->values, &values));
    const sw_order order = sw_order_of_groups(keys.type);
    SW_TRY(sw_sort_step(composite, &asked->keys, &asked->values, &keys, &values, &order));
    SW_STEP(composite,
            sw_reduce_by_key(composite->queue, keys, values, asked->keys_out, asked->values_out,
                             asked->count, asked->op, &same_key, asked->fold));
    return SW_OK;
}

sw_status sw_group_by(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                      sw_iter values_out, sw_iter count, sw_op op, const sw_fold *fold) {
    if (sw_are_rows(&keys) || sw_are_rows(&values))
        return sw_group_row_items(queue, &keys, &values, &keys_out, &values_out, &count, &op, fold);
    const group_request asked = {keys, values, keys_out, values_out, count, op, fold};
    return sw_run_composite("group_by", queue, fold_groups, &asked);
}
