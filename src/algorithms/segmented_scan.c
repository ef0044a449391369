/* A scan by runs, whose heads come from a bitmap that is made first. Making it takes a thread for
 * every few segments and the scan one for every few items, so neither minds how long segments are.
 */
#include "algorithms/rows.h"
#include "algorithms/segments.h"
#include "algorithms/sift.h"
#include "algorithms/tasks.h"

typedef struct {
    sw_call call;
    sw_bound_segments segments;
} mark_call;

static void plan_marks(sw_plan *plan) {
    sw_plan_tasks(plan, 0, plan->recipe->group_items, (sw_step){.count = plan->count});
}

static sw_status compose_marks(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    static const sw_family family = {"tasks/mark_tasks.h", {"mark_segments"}, plan_marks};
    const sw_bound_segments *segments = &((mark_call *)base)->segments;
    recipe->family = &family;
    e->checks_indices = true;
    sw_shape_tasks(base, e, 1, recipe);
    sw_emit_define(e, "SW_RANGES", segments->starts != segments->offsets);
    return sw_emit_segments(e, segments, false);
}

static sw_status mark(sw_queue queue, const sw_segment_list *list, const int64_t bitmaps[2]) {
    mark_call marks;
    sw_call_begin(&marks.call, "mark", queue);
    marks.call.count = list->count;
    sw_status status = sw_bind_segments(&marks.call.binder, list->ends ? list->ends : list->starts,
                                        list->ends ? list->starts : NULL, list->count, list->items,
                                        &marks.segments);
    sw_buffer_append(&marks.call.binder.words, bitmaps, 2 * sizeof *bitmaps);
    return sw_call_end(&marks.call,
                       status == SW_OK ? sw_call_run(&marks.call, compose_marks) : status);
}

/* An item is inside a range if an odd number of starts and ends lie at or before it. */
static sw_status find_inside(sw_queue queue, const sw_iter bitmaps[2]) {
    sw_op within_word = sw_c_op("uint32_t odd(uint32_t starts, uint32_t ends) {\n"
                                "    uint32_t bits = starts ^ ends;\n"
                                "    for (int by = 1; by < 32; by *= 2) bits ^= bits << by;\n"
                                "    return bits;\n"
                                "}");
    sw_op across_words =
        sw_c_op("uint32_t go_on(uint32_t a, uint32_t b) { return a >> 31 ? ~b : b; }");
    return sw_scan(queue, sw_map(&within_word, bitmaps, 2), bitmaps[1], across_words, NULL);
}

typedef struct {
    const sw_segments *segments;
    sw_sift sift;
} request;

static sw_status scan_segments(sw_composite *composite, const void *arguments) {
    static const uint32_t zero = 0;
    const request *asked = arguments;
    sw_sift sift = asked->sift;
    sw_segment_list list;
    SW_TRY(sw_list_segments(asked->segments, sift.values, &list));
    /* Readers take three words at a time. Two int64 boundaries fit in four. */
    int64_t words = list.items / 128 * 4 + 8;
    sw_iter both = sw_temporary(composite, SW_UINT32, words + (list.ends ? words : 4));
    sw_iter bitmaps[] = {both, both};
    bitmaps[0].count = bitmaps[1].count = words;
    bitmaps[1].data = (uint32_t *)both.data + words;
    sift.marks = list.ends ? SW_MARKS_RANGES : SW_MARKS_BOUNDARIES;
    for (int i = 0; i < 2; i++) sift.mark_words[i] = (intptr_t)bitmaps[i].data;
    SW_STEP(composite, sw_copy(composite->queue, sw_value(&zero, SW_UINT32), both));
    SW_STEP(composite, mark(composite->queue, &list, sift.mark_words));
    if (list.ends) SW_STEP(composite, find_inside(composite->queue, bitmaps));
    SW_STEP(composite, sw_run_sift(composite->queue, &sift));
    return SW_OK;
}

static sw_sift scan_of(const char *name, const sw_iter *x, const sw_iter *out, const sw_op *op,
                       const sw_fold *fold) {
    return (sw_sift){.name = name,
                     .values_name = "x",
                     .out_name = "out",
                     .rule = SW_BY_MARKS,
                     .sink = SW_SCANS_RUNS,
                     .ways = 1,
                     .values = x,
                     .out = out,
                     .op = op,
                     .fold = fold};
}

sw_status sw_segmented_scan(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out, sw_op op,
                            const sw_fold *fold) {
    const request asked = {&segments, scan_of("segmented_scan", &x, &out, &op, fold)};
    return sw_run_composite(asked.sift.name, queue, scan_segments, &asked);
}

sw_status sw_scan_rows(const char *name, sw_queue queue, const sw_iter *x, int64_t rows,
                       int64_t length, const sw_iter *out, const sw_op *op, const sw_fold *fold) {
    sw_sift sift = scan_of(name, x, out, op, fold);
    sift.marks = SW_MARKS_ROWS;
    sift.mark_words[0] = length;
    sift.mark_words[1] = rows;
    return sw_run_sift(queue, &sift);
}
