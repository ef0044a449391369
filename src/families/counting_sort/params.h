/* Counting sort: a stable sort of long lines by keys of one or two bytes, on a GPU. See gpu.cuh.
 *
 * word    A key as an unsigned integer in the same order. Each of its bytes is a digit.
 * line    A row, or all the items.
 * chunk   Consecutive tiles of one line, which one block counts and scatters.
 */
#pragma once
#include "device/sort/params.h"

/* The options are those of device/sort/params.h, the order and the head flags. */
#define SW_COUNTING_SORT_CONSTANTS(X)                                                              \
    X(sort_threads, 512)                                                                           \
    X(thread_items, 12) /* Of a tile. */                                                           \
    X(shared_bytes, 65536)                                                                         \
    X(resident_blocks, 2) /* Of a multiprocessor. */

enum {
    SW_DIGITS = 256,
    SW_FEW_CHUNKS = 8,     /* For a line of at most so many, each block sums their counts itself. */
    SW_SUMMING_WARPS = 32, /* Of a block of sum_counts, which takes 32 digits of one line. */
};

typedef struct {
    sw_buffers buffers;
    /* In scratch: a row of SW_DIGITS counts for each chunk. After sum_counts, each is the count in
     * the line's earlier chunks, and `totals` has a row for each line. */
    uint32_t *counts, *totals;
    uint32_t line_items, line_chunks, chunk_items;
    int32_t shift;    /* Of the pass's digit in a word. */
    int32_t location; /* That the pass reads. */
    int32_t is_last_pass;
} sw_counting_sort_args;

#ifndef SW_HOST
typedef sw_counting_sort_args sw_args;

/* Generated for each call. */
SW_FUNCTION uint32_t key_word(const int64_t *params, SW_IN(key_bytes) key);
#endif
