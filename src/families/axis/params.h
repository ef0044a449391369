/* Axis: reduces and scans down the columns of matrices, by a tree of chunks. A matrix of one column
 * is a line of adjacent items. gpu.cuh describes the tile kernel, and walk.h the task kernels. */
#pragma once
#include "device/fold/columns.h"
#include "device/fold/params.h"

#define SW_AXIS_OPTIONS(X)                                                                         \
    X(is_scan, 1, 0)                                                                               \
    X(is_short, 0)        /* The columns are many and so short that a GPU thread takes several. */ \
    X(is_empty, 0)        /* A reduce's columns have no items, so there is nothing to check. */    \
    X(is_narrow, 1, 1, 0) /* A matrix has too few columns for a warp, or a CPU's vectors. */       \
    X(is_one_column, 1, 0)      /* It has only one. */                                             \
    X(has_row_strides, 1, 1, 0) /* In each array, one stride leads from any row to the next. */

/* For the tile kernel. */
#define SW_AXIS_TILE_CONSTANTS(X)                                                                  \
    X(totals_stage, 8192) /* The offset in shared memory of two partial results a thread. */       \
    X(batch_rows, 4)      /* The items that a thread loads at once from a wide matrix. */          \
    X(kept_rows, 8)       /* How many of those a scan keeps in shared memory: whole batches. */    \
    X(fewest_blocks, 4)   /* That a multiprocessor must have the registers for. */                 \
    X(polls, 2, 1)        /* The other blocks' totals that a thread waits for at once. */

/* For the task kernels. */
#define SW_AXIS_CONSTANTS(X)                                                                       \
    X(width, 4, 1)          /* The most columns of a task. */                                      \
    X(batch, 4)             /* The rows of partial results that a GPU thread loads at once. */     \
    X(item_batch, 2)        /* The rows of items that it does, which are no more. */               \
    X(block_rows, 256, 0)   /* Of a scan's blocked summation, or 0; see scan_tasks.h. */           \
    X(most_chunk_rows, 256) /* Of items. A chunk of partial results has the recipe's fan-in. */    \
    X(goes_by_lines, 0)     /* A CPU task enters each row of its columns; see device/lines.h. */   \
    X(stores_vectors, 0) /* Of a reduce's results there, unless that would be a slow scatter. */   \
    X(busy_tasks, 8)     /* So many keep the device busy. With that many across, */                \
    X(one_pass_rows, 65536) /* a scan takes a column of up to so many rows as one chunk. */

/* How the tile kernel divides the matrices. A block's threads form a box of `width` columns,
 * `chunks` down each, and `depth` matrices. */
typedef struct {
    uint32_t width, chunks, depth;
    uint32_t chunk_rows;    /* Of one thread in one tile. */
    uint32_t tile_matrices; /* More than 1 only if a tile has all their rows. */
    uint32_t block_tiles;   /* The tiles that a block takes, one below the other. */
    uint32_t across, down;  /* The blocks that share a matrix's columns, and its rows. */
    uint32_t tree_bits; /* A node of the tree over a column's blocks has 2^tree_bits children. */
    /* Unless it is 0, each strided array is adjacent items from any multiple of this to the next.
     */
    int64_t dense_items;
} sw_axis_tiling;

typedef struct {
    sw_columns shape;
    int64_t is_reversed; /* The rows of items are taken from last to first. */
    sw_axis_tiling tiling;

    /* For the task kernels: how the launch's level is cut. The step's count is its rows. */
    int64_t chunks; /* Of a column. */
    uint32_t chunk_rows;
    /* A CPU task's columns lie between two multiples of this, which divides the matrix's. Every
     * array has one stride there. */
    int64_t even_columns;
    int64_t even_results; /* The same for a reduce's `out`, which does not cut the tasks. */
    int64_t tasks_across; /* Of one matrix. */
} sw_axis_args;

#ifndef SW_HOST
typedef sw_axis_args sw_args;

/* Generated for each call, beside device/fold/params.h's. The tile kernel has x_tile in place of
 * x_at(), and if it scans, out_tile in place of out_put(). */
SW_FUNCTION acc_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(acc_t) value);

/* x_at() in two steps. They are macros where acc_t is narrow_t. */
#ifndef widened
SW_FUNCTION narrow_t narrow_x_at(const int64_t *params, int64_t i);
SW_FUNCTION acc_t widened(SW_IN(narrow_t) x);
#endif
#endif
