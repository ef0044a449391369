/* Search: the place of each needle among sorted items. */
#pragma once
#include "device/order_params.h"

#define SW_SEARCH_OPTIONS(X)                                                                       \
    X(right, 0, 1)            /* A needle goes after the items that it ties with. */               \
    X(needles_are_keys, 0, 1) /* The order's key applies to the items alone. */                    \
    X(wants_tree, 0)          /* The needles are enough to repay a tree, if the keys are small. */ \
    X(wants_staging, 0) /* They repay a heap of all the items in each block's shared memory. */    \
    X(has_wide_places, 0, 1) /* Places in that tree need 64 bits. */                               \
    X(has_lines, 1, 0)       /* The items are several lines, each with needles of its own. */

/* For tasks.h. */
#define SW_BISECTION_CONSTANTS(X)                                                                  \
    X(task_needles, 256, 1)                                                                        \
    X(batch, 32, 1) /* The searches that a task makes in step. */

/* For lines_gpu.cuh. */
#define SW_SEARCH_LINE_CONSTANTS(X)                                                                \
    X(key_bytes, 4)                                                                                \
    X(line_batch, 4) /* The searches that a thread makes in step. */

/* For tree_gpu.cuh. */
#define SW_SEARCH_TREE_CONSTANTS(X)                                                                \
    X(key_bytes, 4)                                                                                \
    X(fan_bits, 4)   /* A node has 2 to this power keys, */                                        \
    X(heap_bits, 14) /* and the heap in shared memory at most 2 to this power. */                  \
    X(blocks_per_multiprocessor, 2)                                                                \
    X(items_are_dense, 1, 0) /* The items of a node lie close enough for a coalesced load. */

typedef struct {
    int64_t sorted_count, line_needles; /* The items and the needles of one line. */

    /* For tree_gpu.cuh, whose launches take one line each. */
    int64_t first_item;
    void *tree; /* Scratch for the tree's keys, each an order_key_t. */

    /* For search_staged_lines. */
    uint32_t line_blocks;
    int32_t block_needles, heap_bits, heap_shift;
} sw_search_args;

#ifndef SW_HOST
typedef sw_search_args sw_args;

/* Generated for each call, beside device/order_params.h's. */
SW_FUNCTION order_item_t sorted_at(const int64_t *params, int64_t i);
#if SW_NEEDLES_ARE_KEYS
SW_FUNCTION order_key_t needles_at(const int64_t *params, int64_t i);
#else
SW_FUNCTION order_item_t needles_at(const int64_t *params, int64_t i);
#endif
/* Under SW_HAS_LINES: the index of the first item in the line of needle `i`. */
SW_FUNCTION int64_t starts_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);
#endif
