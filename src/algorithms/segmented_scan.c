/* A scan by runs, whose heads come from marks. */
#include "algorithms/rows.h"
#include "algorithms/sift.h"

typedef struct {
    const sw_segments *segments;
    sw_sift sift;
} request;

static sw_status scan_segments(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    sw_sift sift = asked->sift;
    sw_segment_list list;
    SW_TRY(sw_list_segments(asked->segments, sift.values, &list));
    SW_TRY(sw_mark_segments(composite, &list, 0, &sift.marks));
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
    sift.marks = (sw_marks){SW_MARKS_ROWS, {length, rows}};
    return sw_run_sift(queue, &sift);
}
