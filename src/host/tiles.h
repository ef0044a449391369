/* The host's side of tile kernels (device/tile.cuh): the shape of a tile, and its launches. */
#pragma once
#include "engine/call.h"

/* What a family of tile kernels wants of its tiles. */
typedef struct {
    int blocks_per_multiprocessor; /* That its shared memory is divided among. */
    int most_threads;
    int fewest_threads; /* That a block should keep, even if fewer would fill a larger tile. */
    int fewest_items;   /* That a thread should have. Large records get fewer threads. */
    int most_items;     /* That a thread may have, or 0 for the default. */
    bool looks_back;    /* Its blocks use device/look_back.cuh. */
    bool checks_fold;   /* They use device/fold/seams.cuh. */
} sw_tile_style;

/* A typed sequence that goes through shared memory, where each of its arrays has a stage. */
typedef struct {
    sw_node *node;
    /* A bit for each earlier sequence, by its place in the list, that the kernel has done with
     * wherever it writes this one. It takes their stages where the sizes match. */
    unsigned replaces;
    int rows; /* If not 0, its stages hold only this many items for each thread. */
} sw_tiled;

/* Stands for a stage that a kernel has for its own use. */
static inline sw_node sw_spare_stage(const sw_type *item) {
    return (sw_node){.kind = SW_ITER_ARRAY, .type = item};
}

/* Sets the recipe's shape, places each array's stage, and emits device/tile.cuh with its constants.
 * False, with nothing done, if the records are too large or this is the CPU. The shape depends on
 * types and the device alone. `folded_bytes` is the size of what blocks pass on to each other, or
 * 0. */
bool sw_shape_tiles(sw_emitter *e, const sw_tile_style *style, const sw_tiled *sequences, int count,
                    int64_t folded_bytes, sw_recipe *recipe);

/* Gives the step the look-back state that its blocks need to fold across the launch. */
void sw_plan_look_back(sw_plan *plan, sw_step *step);
/* Launches kernel 0 over all items, as often as the recipe's launch limit requires, with at most
 * `most_blocks` in each launch. Folds get a look-back state, and a carry from one launch to the
 * next. */
void sw_plan_tiles(sw_plan *plan, int64_t most_blocks);
/* The planner of a kernel with a block for each tile, and nothing to do for no items. */
void sw_plan_each_tile(sw_plan *plan);
