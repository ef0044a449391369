/* Finds the stored rows behind the sequences of rows `x` and `out`. */
#pragma once
#include "device/launch.h"
#include "device/rows_params.h"

#define SW_ROW_ARGS (args_of(params)->rows)

/* The stored row that is row `i` of `x`, or -1 after a bad index. */
SW_FUNCTION int64_t x_row(const int64_t *params, int64_t i) {
#if SW_X_IS_INDEXED
    return x_number_at(params, i) - 1;
#else
    return i;
#endif
}

/* The stored row that gets row `i` of `out`; or -1 after a bad index, or if a later row wins. */
SW_FUNCTION int64_t out_row(const int64_t *params, int64_t i) {
#if SW_OUT_IS_INDEXED
    const int64_t row = out_number_at(params, i) - 1, *last = SW_ROW_ARGS.last;
    return last && last[i] != i ? -1 : row;
#else
    return i;
#endif
}

#define is_x_row(row) (!SW_X_IS_INDEXED || (row) >= 0)
#define is_out_row(row) (!SW_OUT_IS_INDEXED || (row) >= 0)

/* The address of the byte at `offset` in a row. */
SW_FUNCTION uint8_t *in_row(const sw_dense_rows *rows, int64_t row, int64_t offset) {
    return sw_memory(rows->address + offset + row * rows->stride);
}
