/* What a compaction's binder (host.c), composer (compose.c, tile_shape.c) and planners (plan.c)
 * share. */
#pragma once
#include "families/compact/host.h"
#include "host/folding.h"

typedef struct {
    sw_call call;
    const sw_compaction *compaction;
    sw_node *keys, *parts[SW_MOST_PARTITIONS], *counts;
    sw_fold_request request;
    sw_folding values;                          /* Just `x` and `out`, unless the mode folds. */
    sw_bound_op *tests[SW_MOST_PARTITIONS - 1]; /* NULL where there is none. */
    sw_head_options heads;
    int capacity_param, stored_counts;
} sw_compact_call;

static inline bool sw_mode_folds(int mode) {
    return mode == SW_REDUCES_RUNS || mode == SW_SCANS_RUNS;
}

/* Whether `out` gets a result for every item, at the item's own index. */
static inline bool sw_mode_writes_all(int mode) {
    return mode == SW_SCANS_RUNS || mode == SW_NUMBERS_RUNS;
}

sw_old_composer sw_compose_compaction;

/* Lays out the tile kernel's shared memory, and sets `staged_rows` to SW_STAGED_ROWS. False if the
 * task kernels must run instead. */
bool sw_shape_compaction_tiles(sw_compact_call *call, sw_emitter *e, int mode,
                               int64_t aggregate_bytes, int *staged_rows, sw_recipe *recipe);

extern const sw_kernels sw_compaction_tiles, sw_compaction_tasks;
