/* Segmented reduce: one fold for each segment. merge_path.h has the algorithm. */
#pragma once
#include "device/fold/params.h"
#include "device/segments_params.h"

/* Up to so many segments, the merge-path search is cheap enough to start from a guess. */
enum { SW_FEW_SEGMENTS = 1 << 15 };

#define SW_SEGMENTED_REDUCE_OPTIONS(X)                                                             \
    X(are_rows, 0, 0, 1) /* The segments have one length, and their offsets need no checks. */     \
    X(finds_index, 1, 0) /* Items are (key, index) records, and indices count from each start. */

/* The last two are for the tile kernel. A stage is given by its offset in shared memory. */
#define SW_SEGMENTED_REDUCE_CONSTANTS(X)                                                           \
    X(slice_bytes, 64)      /* An upper bound of sizeof(slice_t), as merge_path.h asserts. */      \
    X(shortest_slice, 1536) /* In steps of the path: a tile's or a chunk's items. */               \
    X(totals_stage, 4096)   /* For the totals of the segments that end in a tile. */               \
    X(heads_stage, 16384)   /* For each thread's mask of head flags. */

typedef struct {
    sw_segment_args segments;
    void *slices;        /* Scratch: a slice_t for each block or task of fold_slices. */
    int64_t slice_steps; /* The length of a slice; or 0 to divide the path evenly. */
} sw_segmented_reduce_args;

#ifndef SW_HOST
typedef sw_segmented_reduce_args sw_args;

/* Generated for each call, beside the two contracts' above. The tile kernel has x_tile, and x_at()
 * only if it gathers or checks the fold. */
SW_FUNCTION acc_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(acc_t) value);
/* Under SW_FINDS_INDEX: the (key, index) record, with `by` taken off its index. */
SW_FUNCTION acc_t lower_index(acc_t pair, int64_t by);
#endif
