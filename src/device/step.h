/* What a planner tells one launch. The host and the kernels share this file. */
#pragma once

typedef struct {
    int64_t first,
        count;      /* The items of this launch; or, for a level of partial results, theirs. */
    int64_t groups; /* Blocks of a tile kernel; tasks of a task kernel. */
    /* Accumulators in scratch. Between tile launches, the carry. Either may be null. */
    void *from, *to;
    void *board;          /* Where blocks leave results for later ones. */
    uint32_t epoch;       /* Marks this launch's words on the board. */
    int32_t thread_items; /* Of a tile: an odd number of runs. */
    float thread_items_inverse;
    /* Each block takes `share` tiles, and the first `longer_shares` blocks one more. */
    uint32_t share, longer_shares;
    uint32_t only_checks; /* A checked fold's task stores nothing. */
} sw_step;

/* Room on the board for each block, and for the nodes of a tree over them that have at least
 * `fan_in` children. */
#define SW_TREE_NODES(blocks, fan_in) ((blocks) + (blocks) / ((fan_in)-1) + 4)
