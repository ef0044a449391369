#include "composites/repeated_lines.h"
#include "base/numbers.h"
#include "composites/steps.h"
#include "host/repeats.h"
#include "model/axis_order.h"

/* In the time that a fold takes for an item: the fixed cost of the copy, and that of a result. */
enum { GPU_COPY_COST = 1 << 22, CPU_COPY_COST = 1 << 16, RESULT_COST = 2 };

typedef struct {
    const sw_line_algorithm *algorithm;
    sw_iter x;                          /* The distinct lines. */
    sw_shape results;                   /* Of those. */
    sw_iter outs[SW_MOST_LINE_OUTPUTS]; /* Viewed in a shape to which `results` broadcasts. */
} request;

static sw_shape shape_of_results(const sw_line_algorithm *algorithm, const sw_shape *x) {
    sw_shape results = {.ndim = x->ndim + 1, .count = algorithm->sets, .length = {algorithm->sets}};
    for (int d = 0; d < x->ndim; d++)
        results.count *= results.length[d + 1] =
            algorithm->axes >> d & 1 ? algorithm->each : x->length[d];
    return results;
}

static sw_status run_and_broadcast(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    const sw_line_algorithm *algorithm = asked->algorithm;
    const sw_argument all[] = {{"x", &asked->x, 0},
                               {"out", asked->outs, SW_WRITTEN},
                               {"out", asked->outs + 1, SW_WRITTEN}};
    SW_TRY(sw_check_together(all, SW_COUNT_OF(all), NULL));
    sw_iter distinct[SW_MOST_LINE_OUTPUTS] = {0};
    for (int i = 0; i < SW_MOST_LINE_OUTPUTS; i++)
        if (asked->outs[i].kind)
            distinct[i] = sw_temporary(composite, asked->outs[i].type, asked->results.count);
    SW_STEP(composite, algorithm->run(composite->queue, &asked->x, distinct, algorithm->arguments));
    for (int i = 0; i < SW_MOST_LINE_OUTPUTS; i++)
        if (asked->outs[i].kind)
            SW_STEP(composite, sw_copy(composite->queue, sw_in_shape(distinct[i], &asked->results),
                                       asked->outs[i]));
    return SW_OK;
}

/* False if some output is no array, or if no strides give it this shape. */
static bool view_outputs(sw_arena *arena, const sw_shape *shape, request *asked) {
    for (int i = 0; i < SW_MOST_LINE_OUTPUTS; i++) {
        const sw_iter *out = asked->algorithm->outs[i];
        if (sw_is_given(out) && (out->kind != SW_ITER_ARRAY ||
                                 !sw_view(arena, out, shape, NULL, true, &asked->outs[i])))
            return false;
    }
    return true;
}

bool sw_run_on_distinct_lines(sw_queue queue, const sw_line_algorithm *algorithm,
                              sw_status *status) {
    sw_shape whole;
    if (!(sw_repeating_axes(algorithm->x) & ~algorithm->axes) || queue.blob || queue.builder ||
        sw_shape_of(algorithm->x, &whole) != SW_OK || whole.ndim == SW_MAX_DIMS)
        return false;
    request asked = {.algorithm = algorithm, .x = *algorithm->x};
    sw_shape distinct = whole;
    sw_drop_repeats_along(&asked.x, &distinct, ~algorithm->axes);
    const sw_shape results = shape_of_results(algorithm, &whole);
    asked.results = shape_of_results(algorithm, &distinct);
    double saved = (double)(whole.count - distinct.count) * (double)algorithm->item_cost -
                   (double)results.count * RESULT_COST;
    if (!results.count || saved < (queue.device == SW_CPU ? CPU_COPY_COST : GPU_COPY_COST))
        return false;

    int64_t storage[64];
    sw_arena arena = {.next = (char *)storage, .left = sizeof storage};
    bool is_viewed = view_outputs(&arena, &results, &asked);
    if (is_viewed) *status = sw_run_composite(algorithm->name, queue, run_and_broadcast, &asked);
    sw_arena_free(&arena);
    return is_viewed && *status != SW_ERROR_MEMORY;
}
