/* The scans of segments and of rows: a scan by key, with head flags in place of the keys. */
#include "composites/row_items.h"
#include "composites/rows.h"
#include "families/compact/host.h"

typedef struct {
    const sw_segments *segments;
    sw_compaction compaction;
} request;

static sw_status scan_segments(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_compaction compaction = asked->compaction;
    sw_segment_list list;
    SW_TRY(sw_list_segments(asked->segments, compaction.values, &list));
    list.is_flipped = compaction.fold && compaction.fold->reverse;
    SW_TRY(sw_flag_heads(composite, &list, 0, &compaction.heads));
    SW_STEP(composite, sw_compact(composite->queue, &compaction));
    return SW_OK;
}

static sw_compaction scan_of(const char *name, const sw_iter *x, const sw_iter *out,
                             const sw_op *op, const sw_fold *fold) {
    return (sw_compaction){.name = name,
                           .values_name = "x",
                           .out_name = "out",
                           .rule = SW_BY_HEAD_FLAGS,
                           .mode = SW_SCANS_RUNS,
                           .partitions = 1,
                           .values = x,
                           .out = out,
                           .op = op,
                           .fold = fold};
}

sw_status sw_segmented_scan(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out, sw_op op,
                            const sw_fold *fold) {
    if (sw_are_rows(&x))
        return sw_fold_row_items("segmented_scan", true, queue, &x, &segments, &out, &op, fold);
    const request asked = {&segments, scan_of("segmented_scan", &x, &out, &op, fold)};
    return sw_run_composite(asked.compaction.name, queue, scan_segments, &asked);
}

sw_status sw_scan_rows(const char *name, sw_queue queue, const sw_iter *x, int64_t rows,
                       int64_t length, const sw_iter *out, const sw_op *op, const sw_fold *fold) {
    sw_compaction compaction = scan_of(name, x, out, op, fold);
    compaction.heads = sw_heads_of_rows(rows, length);
    return sw_compact(queue, &compaction);
}
