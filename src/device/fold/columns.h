/* An array and one of its axes, seen as `outer` matrices, each of `length` rows and `inner`
 * columns. The axis runs down the columns, so each column is one line. The host and the kernels
 * share this file. */
#pragma once

typedef struct {
    int64_t outer, length, inner;
    int64_t is_reversed; /* The rows are taken from last to first. */
    /* 2 to this power chunks of items share a stretch of rows, taking a row each in turn. */
    int64_t interleaving;
} sw_columns;

/* Where it lies among the parameters. */
#define SW_COLUMNS_WORD 1
