/* Builds the bitmaps of device/head_flags.h from offsets. */
#include "families/head_flags/host.h"
#include "base/numbers.h"
#include "families/head_flags/params.h"
#include "host/tasks.h"

static void plan_flags(sw_plan *plan) {
    sw_plan_tasks(plan, 0, plan->recipe->group_items, (sw_step){.count = plan->count});
}

static sw_status compose(const void *options, void *segments, sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels tasks = {"families/head_flags/tasks.h", {"flag_segments"}, plan_flags};
    (void)options;
    recipe->kernels = &tasks;
    e->reports_faults = true;
    sw_shape_tasks(e, 1, recipe);
    return sw_emit_segments(e, segments);
}

static sw_status set_flags(sw_queue queue, const sw_segment_list *list, sw_head_args heads) {
    static const sw_family family = {.compose = compose, .args_bytes = sizeof(sw_flagging_args)};
    const sw_flagging_args args = {sw_args_of_segments(list), heads, list->is_flipped};
    sw_call call;
    sw_bound_segments segments;
    sw_call_begin(&call, "head_flags", queue);
    call.count = list->count;
    sw_status status = sw_bind_segments(&call.binder, list, &segments);
    if (status == SW_OK) status = sw_call_run(&call, &family, NULL, &segments, &args);
    return sw_call_end(&call, status);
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
    *heads = (sw_head_flags){.kind = list->ends ? SW_HEADS_OF_RANGES : SW_HEADS_OF_BOUNDARIES,
                             .args.starts = bitmaps[0].data};
    if (list->ends)
        heads->args.inside = bitmaps[1].data;
    else
        heads->args.extent = bitmaps[1].data;
    SW_STEP(composite, sw_copy(composite->queue, sw_value(&zero, SW_UINT32), both));
    SW_STEP(composite, set_flags(composite->queue, list, heads->args));
    if (list->ends) SW_STEP(composite, find_inside(composite->queue, bitmaps));
    return SW_OK;
}

void sw_bind_head_flags(sw_binder *binder, const sw_head_flags *heads, sw_head_options *options) {
    *options = (sw_head_options){.heads = heads->kind};
    SW_BIND_OPTIONS(binder, SW_HEAD_OPTIONS, options);
}

void sw_emit_head_flags(sw_emitter *e, const sw_head_options *options) {
    e->reports_faults |= options->heads > SW_HEADS_OF_ROWS;
}
