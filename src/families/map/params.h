/* Map: out[i] = x[i] for each item. A transform is that copy from a lazily mapped sequence. */
#pragma once
#include "device/contract.h"

#define SW_MAP_OPTIONS(X)                                                                          \
    X(is_transform, 0) /* `x` maps the caller's operator, which may have effects of its own. */    \
    X(by_leaves, 0)    /* A warp casts or compares each large record; see leaves_gpu.cuh. */       \
    X(move_bytes, 16)  /* If not 0, items go as they are, in units of so many bytes. */            \
    X(transposes, 1)   /* The arrays' orders of axes differ, so items go by blocks. */             \
    X(vector_items, 4) /* If not 0, threads access memory directly, so many items at once. */

/* For the kernels that take the items as a matrix, in C order, and work on blocks of it. */
typedef struct {
    int64_t row_length, row_count;
    int64_t block_width, blocks_across;
    int64_t block_height; /* Before planning, how many rows lie together in a transposed array. */
    int64_t pitch;        /* The items from one row of a stage to the next. */
} sw_map_args;

/* For vectors_gpu.cuh. */
#define SW_VECTOR_CONSTANTS(X) X(thread_vectors, 2) /* That a thread loads before it stores. */

/* For move_tasks.h. */
#define SW_MOVE_CONSTANTS(X)                                                                       \
    X(item_bytes, 512)                                                                             \
    X(item_threads, 8) /* The neighbouring GPU threads that share an item. */

/* For leaves_gpu.cuh. */
#define SW_LEAVES_CONSTANTS(X)                                                                     \
    X(compares, 0, 1) /* Records `a` and `b` are compared; else `a` is cast into `b`. */           \
    X(wants_equal, 1) /* The comparison is ==, and not !=. */

#ifndef SW_HOST
typedef sw_map_args sw_args;

/* Generated for each call. The GPU kernels of small items have the structs x_tile and out_tile
 * instead. */
SW_GENERATED_TYPE(item_t, int32_t);
SW_FUNCTION item_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(item_t) value);

/* Where item `i` lies, for the kernels that work on memory. Null for an index out of range. */
SW_FUNCTION uint8_t *x_address(const int64_t *params, int64_t i);
SW_FUNCTION uint8_t *out_address(const int64_t *params, int64_t i);
SW_FUNCTION uint8_t *a_address(const int64_t *params, int64_t i);
SW_FUNCTION uint8_t *b_address(const int64_t *params, int64_t i);

/* Casts or compares the leaves of one record that fall to `lane`. True unless any differ. */
SW_FUNCTION bool visit_leaves(const int64_t *params, const uint8_t *a, uint8_t *b, int lane);
#endif
