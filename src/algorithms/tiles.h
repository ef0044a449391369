/* GPU tile kernels: their shape, and their launches. */
#pragma once
#include "engine/call.h"

/* What a family of tile kernels wants of its tiles. */
typedef struct {
    int blocks_per_multiprocessor; /* That its shared memory is divided among. */
    int fewest_items;              /* A thread should have; large records get fewer threads. */
    bool looks_back;               /* Its blocks use kernels/cuda/block_tree.cuh. */
} sw_tile_style;

/* Shapes a tile over the arrays that are used SW_IN_ORDER, and writes what kernels/cuda/tile.cuh
 * needs. False, with nothing done, if the records are too large or this is the CPU. The shape
 * depends on types and the device alone. `accumulator` may be NULL. */
bool sw_shape_tiles(sw_call *call, sw_emitter *e, const sw_tile_style *style,
                    const sw_type *accumulator, sw_recipe *recipe);

/* Launches kernel 0 over all items, as often as the recipe's launch limit requires, with at most
 * `most_blocks` in each launch. Folds get a board, and a carry from one launch to the next. */
void sw_plan_tiles(sw_plan *plan, int64_t most_blocks);
