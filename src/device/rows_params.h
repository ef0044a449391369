/* The contract between host/row_binding.c and device/rows.h, for a family that reads the rows `x`
 * and writes the rows `out`. It has an sw_row_args named `rows` in its args. */
#pragma once
#include "device/contract.h"

#define SW_ROW_OPTIONS(X)                                                                          \
    X(x_is_indexed, 1, 0)   /* Its rows are not simply the stored ones, in order. */               \
    X(out_is_indexed, 0, 1) /* Likewise. */                                                        \
    X(x_is_dense, 1, 0)     /* The kernels address its rows in memory, by an sw_dense_rows. */     \
    X(out_is_dense, 1, 0)   /* Likewise. */

/* Contiguous rows, `stride` bytes apart. */
typedef struct {
    int64_t address, stride;
} sw_dense_rows;

typedef struct {
    int64_t width;
    sw_dense_rows x, out;
    /* NULL, or where `out` may name a row twice: for each of its rows, the last one that goes to
     * the same place. */
    const int64_t *last;
} sw_row_args;

#ifndef SW_HOST
/* Generated for each call, if the rows are indexed: sw_row_numbers(). */
SW_FUNCTION int64_t x_number_at(const int64_t *params, int64_t i);
SW_FUNCTION int64_t out_number_at(const int64_t *params, int64_t i);
#endif
