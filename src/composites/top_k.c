/* top_k, flat or along an axis. Most calls are one of families/order_statistics/. Scattered lines
 * are copied first, and top_k_by_sorting.c has what that family cannot do. */
#include "composites/axis.h"
#include "composites/ranked_lines.h"

#include <inttypes.h>

typedef struct {
    sw_ranked_lines lines;
    sw_order_statistics best;
    int64_t axes; /* The bit of the axis, or -1 for a flat call. */
} request;

static bool needs_only_the_family(const request *asked) {
    return sw_finds_ranks(asked->lines.key_type, asked->best.k, asked->lines.length) &&
           asked->lines.item_type->size <= SW_REGISTER_BYTES;
}

static sw_status find_in_steps(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_order_statistics best = asked->best;
    const sw_argument all[] = {
        {"x", best.x, 0}, {"out", best.out, SW_WRITTEN}, {"out", best.indices_out, SW_WRITTEN}};
    SW_TRY(sw_check_together(all, 3, &(sw_order){.key = best.key}));
    sw_iter x;
    SW_TRY(sw_pack_ranked_lines(composite, &asked->lines, &x));
    best.x = &x;
    if (!needs_only_the_family(asked)) return sw_top_k_by_sorting(composite, &asked->lines, &best);
    return sw_end_step(composite, sw_find_order_statistics("top_k", composite->queue, &best));
}

/* Checks the arguments, and completes the request. `axis` is NULL for a flat call. */
static sw_status inspect(const sw_queue *queue, const sw_iter *x, const int *axis, request *asked) {
    sw_order_statistics *best = &asked->best;
    sw_ranked_lines *lines = &asked->lines;
    sw_columns columns = {.inner = 1};
    asked->axes = -1;
    if (axis) {
        sw_lines along;
        SW_TRY(sw_lines_along(x, *axis, &along));
        columns = along.columns, asked->axes = (int64_t)along.axes;
    }
    SW_TRY(sw_view_ranked_lines(queue, x, asked->axes, false, best->key, lines));
    best->x = &lines->x, best->lines = lines->count, best->length = lines->length;
    best->out_stride = columns.inner;
    if (best->k < 0 || best->k > lines->length)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'k': expected 0 to %" PRId64 ", the %s, got %" PRId64,
                       lines->length, axis ? "length of the axis" : "number of items", best->k);
    SW_TRY(sw_check_length("out", best->out, lines->count * best->k));
    SW_TRY(sw_check_length("out", best->indices_out, lines->count * best->k));
    return sw_check_holds("out", best->indices_out, lines->length - 1);
}

typedef struct {
    int axis;
    const sw_order_statistics *best;
} along_axis;

static sw_status run_along_axis(sw_queue queue, const sw_iter *x, const sw_iter *outs,
                                const void *arguments) {
    const along_axis *asked = arguments;
    return sw_top_k_axis(queue, *x, asked->axis, asked->best->k, outs[0], outs[1], NULL,
                         asked->best->largest);
}

static bool find_in_distinct(sw_queue queue, const sw_iter *x, const int *axis,
                             const request *whole, sw_status *status) {
    const sw_order_statistics *best = &whole->best;
    if (!axis || best->key || x->kind != SW_ITER_ARRAY) return false;
    const along_axis asked = {*axis, best};
    const sw_line_algorithm algorithm = {"top_k",
                                         x,
                                         (uint64_t)whole->axes,
                                         {best->out, best->indices_out},
                                         .sets = 1,
                                         .each = best->k,
                                         .item_cost = SW_RANKED_ITEM_COST,
                                         .run = run_along_axis,
                                         .arguments = &asked};
    return sw_run_on_distinct_lines(queue, &algorithm, status);
}

static sw_status find_best(sw_queue queue, const sw_iter *x, const int *axis,
                           sw_order_statistics best) {
    request asked;
    asked.best = best, asked.lines.arena = (sw_arena){0};
    sw_status status = inspect(&queue, x, axis, &asked);
    if (status != SW_OK)
        status = sw_fail(status, "top_k: %s", sw_last_error());
    else if (!find_in_distinct(queue, x, axis, &asked, &status))
        status = needs_only_the_family(&asked) && !asked.lines.is_scattered
                     ? sw_find_order_statistics("top_k", queue, &asked.best)
                     : sw_run_ranking("top_k", queue, &asked.lines, find_in_steps, &asked);
    sw_arena_free(&asked.lines.arena);
    return status;
}

sw_status sw_top_k(sw_queue queue, sw_iter x, int64_t k, sw_iter items_out, sw_iter indices_out,
                   const sw_op *key, bool largest) {
    const sw_order_statistics best = {
        .key = key, .out = &items_out, .k = k, .largest = largest, .indices_out = &indices_out};
    return find_best(queue, &x, NULL, best);
}

sw_status sw_top_k_axis(sw_queue queue, sw_iter x, int axis, int64_t k, sw_iter items_out,
                        sw_iter indices_out, const sw_op *key, bool largest) {
    const sw_order_statistics best = {
        .key = key, .out = &items_out, .k = k, .largest = largest, .indices_out = &indices_out};
    return find_best(queue, &x, &axis, best);
}
