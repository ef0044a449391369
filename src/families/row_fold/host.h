/* Reduces and scans of segments of rows, element by element. */
#pragma once
#include "host/row_binding.h"
#include "host/segments.h"

typedef struct {
    const char *name; /* For messages. */
    bool is_scan;
    /* A reduce's `out` has a row for each segment, or for runs any number. If `rows.count` is set,
     * the segments are that many runs, and `segments.starts` has an item for each row. */
    sw_row_pair rows;
    sw_segment_list segments;
    bool are_callers;      /* The segments are to be checked, and may be empty. */
    const sw_iter *packed; /* For ranges, the result of sw_pack_segments(). */
    const uint8_t *inside; /* For a scan of ranges: whether each row is in one, on the device. */
    const sw_op *op;
    sw_fold fold; /* The init broadcasts to a row, or to all the results of a segmented reduce. */
} sw_row_fold;

sw_status sw_fold_row_segments(sw_queue queue, const sw_row_fold *fold);
