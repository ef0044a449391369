/* Merge sort: sorted tiles, and then passes that merge runs by merge path. */
#pragma once
#include "device/order_params.h"
#include "device/sort/params.h"

/* Beside the options of device/sort/params.h, the order and the head flags. */
#define SW_MERGE_OPTIONS(X)                                                                        \
    X(keys_are_indices, 0) /* What is compared is a further input, at those indices. */

#define SW_MERGE_CONSTANTS(X)                                                                      \
    X(sorts, 1, 1, 0)             /* Else it merges two inputs. */                                 \
    X(ways, 4, 2)                 /* The runs that a pass merges into one. */                      \
    X(tile, 381)                  /* The items of a GPU's block or a CPU's task. */                \
    X(runs_are_buffers, 1, 1, 0)  /* A pass can read all its runs as plain arrays. */              \
    X(compares_out_of_line, 0, 1) /* The comparison is too long to inline. */                      \
    /* The rest is for a GPU. */                                                                   \
    X(thread_items, 3)    /* An odd number. */                                                     \
    X(packed_bytes, 8)    /* Of an item in registers and shared memory. */                         \
    X(shared_bytes, 8192) /* Of a block. */                                                        \
    X(resident_blocks, 2) /* How many a multiprocessor should hold. */

/* As a pass's destination: the caller's outputs, whatever their layout. */
enum { SW_OUTPUTS = SW_LOCATIONS };

/* Where the first and the last segment start in a run; or if none does, the run's end and its
 * start. `first` is kept in the entry of the run's first tile, and `last` in that of its last. */
typedef struct {
    int64_t first, last;
} sw_run_heads;

/* A pass merges each `span` items, which are sorted runs of `run` items and a last one with the
 * rest. */
typedef struct {
    sw_buffers buffers;
    sw_head_args heads;
    int64_t run, span;
    int64_t from, to; /* The locations that the pass reads and writes. */

    /* In scratch. */
    int64_t *partitions;     /* For each tile, where it starts in each run. */
    sw_run_heads *run_heads; /* For each tile, if there are segments. */
    uint32_t *inconsistent;  /* Flags that say that the partitions contradict each other. */
} sw_merge_args;

#ifndef SW_HOST
typedef sw_merge_args sw_args;

/* Generated for each call: what the order compares for this key. */
SW_FUNCTION order_item_t compared_item(const int64_t *params, SW_IN(key_bytes) key);
#endif
