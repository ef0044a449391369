/* segment_ids: a scan of the segments' lengths, and an expansion. */
#include "families/expand/host.h"
#include "host/segments.h"

typedef struct {
    const sw_segments *segments;
    const sw_iter *out, *count;
} request;

static sw_status number_items(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_segment_list list;
    sw_iter packed;
    SW_TRY(sw_list_segments(asked->segments, NULL, &list));
    SW_TRY(sw_check_holds("count", asked->count, INT64_MAX));
    SW_TRY(sw_pack_segments(composite, &list, &packed));
    const sw_expansion ids = {
        .packed = &packed, .out = asked->out, .count = asked->count, .segments = list.count};
    SW_STEP(composite, sw_expand_segments(composite->queue, &ids));
    return SW_OK;
}

sw_status sw_segment_ids(sw_queue queue, sw_segments segments, sw_iter out, sw_iter count) {
    const request asked = {&segments, &out, &count};
    return sw_run_composite("segment_ids", queue, number_items, &asked);
}
