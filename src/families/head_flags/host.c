/* Builds the bitmaps of device/head_flags.h from offsets. */
#include "families/head_flags/host.h"
#include "base/numbers.h"
#include "host/tasks.h"

typedef struct {
    sw_call call;
    sw_bound_segments segments;
} flag_call;

static void plan_flags(sw_plan *plan) {
    sw_plan_tasks(plan, 0, plan->recipe->group_items, (sw_step){.count = plan->count});
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels family = {"families/head_flags/tasks.h", {"flag_segments"}, plan_flags};
    const sw_bound_segments *segments = &((flag_call *)base)->segments;
    recipe->kernels = &family;
    e->checks_indices = true;
    sw_shape_tasks(e, 1, recipe);
    sw_emit_define(e, "SW_RANGES", segments->starts != segments->offsets);
    return sw_emit_segments(e, segments, false);
}

static sw_status set_flags(sw_queue queue, const sw_segment_list *list, const int64_t bitmaps[2]) {
    flag_call heads;
    sw_call_begin(&heads.call, "head flags", queue);
    heads.call.count = list->count;
    sw_status status = sw_bind_segments(&heads.call.binder, list->ends ? list->ends : list->starts,
                                        list->ends ? list->starts : NULL, list->count, list->items,
                                        &heads.segments);
    sw_buffer_append(&heads.call.binder.params, bitmaps, 2 * sizeof *bitmaps);
    return sw_call_end(&heads.call,
                       status == SW_OK ? sw_call_run_old(&heads.call, compose) : status);
}

/* Turns the bitmap of the ranges' ends into one of the items inside a range. An item is inside if
 * an odd number of starts and ends lie at or before it, so this is a prefix XOR over the bits:
 * within each word by shifts, and across words by a scan. */
static sw_status find_inside(sw_queue queue, const sw_iter bitmaps[2]) {
    sw_op within_word = sw_c_op("uint32_t odd(uint32_t starts, uint32_t ends) {\n"
                                "    uint32_t bits = starts ^ ends;\n"
                                "    for (int by = 1; by < 32; by *= 2) bits ^= bits << by;\n"
                                "    return bits;\n"
                                "}");
    sw_op across_words =
        sw_c_op("uint32_t go_on(uint32_t a, uint32_t b) { return a >> 31 ? ~b : b; }");
    return sw_scan(queue, sw_map(&within_word, bitmaps, 2), bitmaps[1],
                   sw_associative(across_words), NULL);
}

sw_status sw_flag_heads(sw_composite *composite, const sw_segment_list *list, int64_t least_bytes,
                        sw_head_flags *heads) {
    static const uint32_t zero = 0;
    /* A bitmap is padded, since bits_from() reads three words at a time. After the first comes a
     * second for ranges, or else four words for the first and last boundary. */
    int64_t words = list->items / 128 * 4 + 8, all_words = words + (list->ends ? words : 4);
    sw_iter both =
        sw_temporary(composite, SW_UINT32, sw_max(all_words, sw_ceil_div(least_bytes, 4)));
    both.count = all_words;
    sw_iter bitmaps[] = {both, both};
    bitmaps[0].count = bitmaps[1].count = words;
    bitmaps[1].data = (uint32_t *)both.data + words;
    *heads = (sw_head_flags){list->ends ? SW_HEADS_OF_RANGES : SW_HEADS_OF_BOUNDARIES,
                             {(intptr_t)bitmaps[0].data, (intptr_t)bitmaps[1].data}};
    SW_STEP(composite, sw_copy(composite->queue, sw_value(&zero, SW_UINT32), both));
    SW_STEP(composite, set_flags(composite->queue, list, heads->words));
    if (list->ends) SW_STEP(composite, find_inside(composite->queue, bitmaps));
    return SW_OK;
}

void sw_emit_head_flags(sw_emitter *e, int kind, int word) {
    sw_emit_define(e, "SW_HEADS", kind);
    sw_emit_define(e, "SW_MARK_WORD", word);
    e->checks_indices |= kind > SW_HEADS_OF_ROWS;
}
