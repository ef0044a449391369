/* Sequential: the left-to-right fold of each line, by one thread. */
#pragma once
#include "device/fold/columns.h"
#include "device/fold/params.h"
#include "device/head_flags_params.h"
#include "device/segments_params.h"

#define SW_LINES_ARE_COLUMNS 0  /* Those of an sw_columns. */
#define SW_LINES_ARE_SEGMENTS 1 /* The caller's, as in device/segments.h. */
#define SW_LINES_ARE_RUNS 2     /* Each starts at an offset, and ends where the next starts. */

#define SW_SEQUENTIAL_OPTIONS(X)                                                                   \
    X(lines_are, 1, 2) /* One of the three above. */                                               \
    X(is_scan, 0, 1)                                                                               \
    X(are_long_rows, 0)  /* On a GPU, the lines are many, long, and each adjacent items. */        \
    X(zeroes_gaps, 0, 1) /* A scan of segments stores zeros for the items that are in none. */

#define SW_SEQUENTIAL_CONSTANTS(X)                                                                 \
    X(width, 16, 1)           /* The most columns that a task folds in step. */                    \
    X(cache_line_columns, 16) /* Adjacent columns go to tasks in multiples of this. */             \
    X(tile_items, 8)          /* Of each line in a tile of rows.cuh. */                            \
    X(batch, 1, 4)            /* The items that a GPU thread loads at once, if more than 1. */

typedef struct {
    int64_t capacity; /* The results that `out` can take, which may be fewer than the runs. */

    /* For columns. */
    sw_columns shape;
    int64_t is_reversed;   /* The rows are taken from last to first. */
    uint32_t task_columns; /* At most SW_WIDTH. */

    /* For segments and runs. Of runs, `segments` counts the most that there can be. */
    sw_segment_args segments;
    const int64_t *run_count;
    sw_head_args heads; /* Those of a segmented scan, whose runs may lie in gaps. */
} sw_sequential_args;

#ifndef SW_HOST
typedef sw_sequential_args sw_args;

/* Generated for each call, beside those of the contracts above. */
SW_FUNCTION item_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(acc_t) value);
#endif
