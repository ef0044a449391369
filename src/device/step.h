/* The part of a kernel's argument that says what this launch does, of a call's several. */
#pragma once
#include "device/contract.h"

typedef struct {
    int64_t first, count; /* The launch's share of the items, or of whatever the kernel walks. */
    int64_t groups;       /* The blocks of a tile kernel, or the tasks of a task kernel. */

    /* The fold of all items before this launch, and where to put that of its own as well. The
     * first launch of a call has no `carry_in`, and the last no `carry_out`. */
    const void *carry_in;
    void *carry_out;

    /* Arrays of partial results in scratch, for task kernels that fold in levels. */
    const void *partials_in;
    void *partials_out;
    uint32_t only_checks; /* The launch checks a fold, and stores no result. */

    /* The rest is for tile kernels. See device/look_back_state.cuh for these two. */
    uint32_t epoch;
    void *look_back_state;

    int32_t thread_items; /* Of each thread of a tile: an odd number of strips. */
    float thread_items_inverse;
    uint32_t block_tiles, longer_blocks; /* The first `longer_blocks` take one tile more. */
} sw_step;

enum { SW_CLEARED_FLAG_BYTES = 16 }; /* The look-back state of device/grid_totals.cuh. */

/* A bound on the nodes of a tree over `count` values, in which a parent has `fan_in` children. */
#define SW_TREE_NODES(count, fan_in) ((count) + (count) / ((fan_in)-1) + 4)
