/* quantile, flat or along axes. families/order_statistics/ searches each line for each quantile.
 * For many quantiles, wide keys or large items, it reads them off sorted lines instead. */
#include "composites/ranked_lines.h"

/* A sort takes about as long as the searches for this many quantiles. */
enum { MOST_SEARCHED = 8 };

typedef struct {
    sw_ranked_lines lines;
    sw_order_statistics quantiles;
} request;

static bool needs_a_sort(const request *asked) {
    return asked->quantiles.fraction_count > MOST_SEARCHED ||
           !sw_finds_ranks(asked->lines.key_type, 2, asked->lines.length) ||
           asked->lines.item_type->size > SW_REGISTER_BYTES;
}

static sw_status find_in_steps(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    const sw_ranked_lines *lines = &asked->lines;
    sw_order_statistics quantiles = asked->quantiles;
    const sw_order order = {.key = quantiles.key};
    const sw_argument all[] = {{"x", quantiles.x, 0}, {"out", quantiles.out, SW_WRITTEN}};
    SW_TRY(sw_check_together(all, 2, &order));
    sw_iter x;
    SW_TRY(sw_pack_ranked_lines(composite, lines, &x));
    if ((quantiles.is_sorted = needs_a_sort(asked))) {
        const int64_t matrix[] = {lines->count, lines->length};
        const sw_iter indices = sw_counting(SW_INT64, 0, 1, lines->shape.count);
        sw_iter in_rows = indices;
        in_rows.ndim = 2, in_rows.shape = matrix;
        const bool has_one_axis =
            lines->shape.ndim > 0 && lines->shape.length[lines->shape.ndim - 1] == lines->length;
        const sw_iter sorted = sw_temporary(composite, lines->item_type, lines->shape.count);
        SW_STEP(composite,
                sw_sort_axis(composite->queue, has_one_axis ? x : sw_unchecked_take(&x, &in_rows),
                             -1, sorted, &order));
        x = sorted;
    }
    quantiles.x = &x;
    return sw_end_step(composite,
                       sw_find_order_statistics("quantile", composite->queue, &quantiles));
}

static sw_status check_fractions(const sw_quantiles *given) {
    if (!given->q || given->count < 0)
        return sw_fail(SW_ERROR_VALUE, "argument 'q' is NULL, or its count is negative");
    for (int64_t i = 0; i < given->count; i++)
        if (!(given->q[i] >= 0 && given->q[i] <= 1))
            return sw_fail(SW_ERROR_VALUE,
                           "argument 'q': expected 0 to 1, got %g. Divide a percentile by 100.",
                           given->q[i]);
    return SW_OK;
}

/* Sets the type of values between two items, for a method that gives such. */
static sw_status choose_between_type(const sw_quantiles *given, const sw_type *item,
                                     const sw_type **type) {
    if (given->method != SW_QUANTILE_LINEAR && given->method != SW_QUANTILE_MIDPOINT) return SW_OK;
    const bool is_number = item->category == SW_INTEGER || item->category == SW_REAL;
    if (given->key || !(is_number || sw_is_time(item)))
        return sw_fail(SW_ERROR_TYPE,
                       "argument 'method': there is no value between two items %s%s. Use the "
                       "method lower, higher or nearest.",
                       given->key ? "that go by a key" : "of ", given->key ? "" : SW_NAME_OF(item));
    *type = sw_unswapped(is_number && given->type       ? given->type
                         : item->category == SW_INTEGER ? SW_FLOAT64
                                                        : item);
    if (!is_number || (*type)->category == SW_REAL) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "argument 'type': expected a float type, got %s",
                   SW_NAME_OF(*type));
}

/* Checks the arguments, and completes the request. */
static sw_status inspect(const sw_queue *queue, const sw_iter *x, int64_t axes,
                         const sw_quantiles *given, request *asked) {
    sw_order_statistics *quantiles = &asked->quantiles;
    sw_ranked_lines *lines = &asked->lines;
    if (!given) return sw_fail(SW_ERROR_VALUE, "argument 'quantiles' is NULL");
    if ((unsigned)given->method > SW_QUANTILE_MIDPOINT)
        return sw_fail(SW_ERROR_VALUE, "argument 'method': %d is no sw_quantile_method",
                       (int)given->method);
    SW_TRY(check_fractions(given));
    /* Which of two items with equal keys comes first shows only if they differ otherwise. */
    SW_TRY(sw_view_ranked_lines(queue, x, axes, !given->key, given->key, lines));
    SW_TRY(choose_between_type(given, lines->item_type, &quantiles->between_type));
    quantiles->x = &lines->x, quantiles->lines = lines->count, quantiles->length = lines->length;
    quantiles->fractions = given->q, quantiles->fraction_count = given->count;
    quantiles->repeats = lines->repeats;
    quantiles->key = given->key, quantiles->method = given->method;
    if (lines->length == 0)
        return sw_fail(SW_ERROR_VALUE, "argument 'x' is empty%s, and so has no quantile",
                       lines->count == 1 ? "" : " along the axis");
    int64_t results;
    if (__builtin_mul_overflow(lines->count, quantiles->fraction_count, &results))
        return sw_fail(SW_ERROR_VALUE, "there would be 2^63 results or more");
    if (!sw_is_given(quantiles->out)) return sw_fail(SW_ERROR_VALUE, "argument 'out' is not given");
    return sw_check_length("out", quantiles->out, results);
}

typedef struct {
    int64_t axes;
    const sw_quantiles *given;
} along_axes;

static sw_status run_along_axes(sw_queue queue, const sw_iter *x, const sw_iter *out,
                                const void *arguments) {
    const along_axes *asked = arguments;
    return sw_quantile_axes(queue, *x, asked->axes, asked->given, *out);
}

static bool find_in_distinct(sw_queue queue, const sw_iter *x, int64_t axes,
                             const sw_quantiles *given, const sw_iter *out, sw_status *status) {
    const along_axes asked = {axes, given};
    const sw_line_algorithm algorithm = {"quantile",
                                         x,
                                         (uint64_t)axes,
                                         {out},
                                         .sets = given->count,
                                         .each = 1,
                                         .item_cost = SW_RANKED_ITEM_COST,
                                         .run = run_along_axes,
                                         .arguments = &asked};
    return !given->key && sw_run_on_distinct_lines(queue, &algorithm, status);
}

static sw_status find_quantiles(sw_queue queue, const sw_iter *x, int64_t axes,
                                const sw_quantiles *given, const sw_iter *out) {
    request asked;
    asked.quantiles = (sw_order_statistics){.out = out}, asked.lines.arena = (sw_arena){0};
    sw_status status = inspect(&queue, x, axes, given, &asked);
    if (status != SW_OK)
        status = sw_fail(status, "quantile: %s", sw_last_error());
    else if (!find_in_distinct(queue, x, axes, given, out, &status))
        status = needs_a_sort(&asked) || asked.lines.is_scattered
                     ? sw_run_ranking("quantile", queue, &asked.lines, find_in_steps, &asked)
                     : sw_find_order_statistics("quantile", queue, &asked.quantiles);
    sw_arena_free(&asked.lines.arena);
    return status;
}

sw_status sw_quantile(sw_queue queue, sw_iter x, const sw_quantiles *quantiles, sw_iter out) {
    return find_quantiles(queue, &x, -1, quantiles, &out);
}

sw_status sw_quantile_axes(sw_queue queue, sw_iter x, int64_t axes, const sw_quantiles *quantiles,
                           sw_iter out) {
    return find_quantiles(queue, &x, axes, quantiles, &out);
}
