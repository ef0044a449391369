/* Stream compaction: the one call behind count, select, partition, the algorithms on runs of equal
 * keys, and the scans of segments and rows. common.h describes the algorithm. */
#pragma once
#include "families/head_flags/host.h"

#include "families/compact/params.h"

/* One compaction. Any output may be NULL, to discard it, and `values` may be NULL for none. */
typedef struct {
    const char *name, *keys_name, *values_name, *parts_name, *out_name; /* For messages. */
    int rule, mode; /* A rule and an output mode of params.h. */
    int partitions;
    bool stores_counts; /* `out` gets counts, so its type must hold the number of items. */
    const sw_iter *keys, *values;
    const sw_iter *parts;  /* An output for each partition's keys. */
    const sw_iter *out;    /* For what the mode makes of the values. */
    const sw_iter *counts; /* For each partition's size. The last of several may be left out. */
    const sw_op *tests;    /* The predicates; or under SW_BY_RUNS the equality, or NULL for ==. */
    const sw_op *op;       /* With `fold`, for the modes that fold runs. */
    const sw_fold *fold;
    sw_head_flags heads; /* Under SW_BY_HEAD_FLAGS. */
    /* For a select within segments, on the device; see sw_compact_args. Each may be NULL. */
    uint32_t *kept_bits;
    const int64_t *extent;
} sw_compaction;

sw_status sw_compact(sw_queue queue, const sw_compaction *compaction);
