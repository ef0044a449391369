/* Axis: reduces and scans down the columns of matrices, by a tree of chunks. See walk.h. */
#pragma once
#include "device/fold/columns.h"
#include "device/fold/params.h"

#define SW_AXIS_OPTIONS(X)                                                                         \
    X(is_scan, 1, 0)                                                                               \
    X(is_short, 0) /* The columns are many and so short that a GPU thread takes several. */        \
    X(is_empty, 0) /* A reduce's columns have no items, so there is nothing to check. */

#define SW_AXIS_CONSTANTS(X)                                                                       \
    X(width, 4, 1)          /* The most columns of a task. */                                      \
    X(batch, 4)             /* The rows of partial results that a GPU thread loads at once. */     \
    X(item_batch, 2)        /* The rows of items that it does, which are no more. */               \
    X(block_rows, 256, 0)   /* Of a scan's blocked summation, or 0; see scan_tasks.h. */           \
    X(most_chunk_rows, 256) /* Of items. A chunk of partial results has the recipe's fan-in. */    \
    X(busy_tasks, 8)        /* So many keep the device busy. With that many across, */             \
    X(one_pass_rows, 65536) /* a scan takes a column of up to so many rows as one chunk. */

typedef struct {
    sw_columns shape;
    int64_t is_reversed; /* The rows of items are taken from last to first. */
    /* 2 to this power chunks of items share a band of rows, taking a row each in turn. */
    int64_t interleaving;

    /* How the launch's level is cut. The step's count is that level's rows. */
    int64_t chunks; /* Of a column. */
    uint32_t chunk_rows;
} sw_axis_args;

#ifndef SW_HOST
typedef sw_axis_args sw_args;

/* Generated for each call, beside device/fold/params.h's. */
SW_FUNCTION acc_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(acc_t) value);

/* x_at() in two steps. They are macros where acc_t is narrow_t. */
#ifndef widened
SW_FUNCTION narrow_t narrow_x_at(const int64_t *params, int64_t i);
SW_FUNCTION acc_t widened(SW_IN(narrow_t) x);
#endif
#endif
