/* What a compaction's binder (host.c), composer (compose.c, tile_shape.c) and planners (plan.c)
 * share. */
#pragma once
#include "families/compact/host.h"
#include "host/folding.h"

typedef struct {
    SW_MEMBERS(SW_COMPACT_OPTIONS)
} sw_compact_options;

typedef struct {
    SW_MEMBERS(SW_COMPACT_CONSTANTS)
} sw_compact_constants;

typedef struct {
    sw_node *keys, *parts[SW_MOST_PARTITIONS], *counts;
    sw_folding values;                          /* Just `x` and `out`, unless the mode folds. */
    sw_bound_op *tests[SW_MOST_PARTITIONS - 1]; /* NULL after the option `tests` of them. */
    sw_head_options heads;
} sw_compact_operands;

static inline bool sw_mode_folds(int64_t mode) {
    return mode == SW_REDUCES_RUNS || mode == SW_SCANS_RUNS;
}

/* Whether `out` gets a result for every item, at the item's own index. */
static inline bool sw_mode_writes_all(int64_t mode) {
    return mode == SW_SCANS_RUNS || mode == SW_NUMBERS_RUNS;
}

sw_composer sw_compose_compaction;

/* Lays out the tile kernel's shared memory, given the constants `mode` and `aggregate_bytes`, and
 * sets the constants that say where. False if the task kernels must run instead. */
bool sw_shape_compaction_tiles(const sw_compact_options *options,
                               const sw_compact_operands *operands, sw_emitter *e,
                               sw_compact_constants *constants, sw_recipe *recipe);

extern const sw_kernels sw_compaction_tiles, sw_compaction_tasks;
