/* What a planner tells one launch. The host and the kernels share this file. */
#pragma once

typedef struct {
    int64_t first, count; /* The items of this launch; or, for a level of partial results, theirs. */
    int64_t groups;       /* Blocks of a tile kernel; tasks of a task kernel. */
    /* Accumulators in scratch. Between tile launches, the carry. Either may be null. */
    void *from, *to;
    void *board;  /* Where blocks leave results for later ones. */
    uint32_t tag; /* Marks this launch's words on the board. */
} sw_step;
