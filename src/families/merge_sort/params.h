/* Merge sort: sorted tiles, and then passes that merge runs by merge path. */
#pragma once
#include "device/sort/params.h"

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
    int64_t run, span;
    int64_t from, to;     /* Locations. */
    int64_t partitions;   /* For each tile, where it starts in each run. */
    int64_t heads;        /* An sw_run_heads for each tile, if there are segments. */
    int64_t inconsistent; /* Flags: the partitions contradict each other. */
} sw_merge_plan;
