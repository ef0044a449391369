/* What select, partition and the keyed algorithms share. families/compact/common.h has the terms.
 */
#pragma once
#include "families/head_flags/host.h"

enum { SW_MOST_PARTITIONS = 3 };

typedef enum { SW_BY_PREDICATES, SW_BY_TRUTH, SW_BY_RUNS, SW_BY_HEAD_FLAGS } sw_compaction_rule;

/* A NULL output discards, and NULL values are none. */
typedef struct {
    const char *name, *keys_name, *values_name, *parts_name, *out_name; /* For messages. */
    sw_compaction_rule rule;
    int mode, partitions;
    bool stores_counts; /* What `out` gets can be as large as the number of items. */
    const sw_iter *keys, *values, *parts, *out, *counts;
    const sw_op *tests; /* The predicates; or the equality, which may be NULL. */
    const sw_op *op;
    const sw_fold *fold;
    sw_head_flags heads; /* Under SW_BY_HEAD_FLAGS, which has no keys. */
} sw_compaction;

sw_status sw_compact(sw_queue queue, const sw_compaction *compaction);
