/* What the radix sort's composer shares with its two planners. */
#pragma once
#include "host/sort_job.h"

#include "families/radix_sort/params.h"

/* Whether places within a bucket need 64 bits. */
static inline bool sw_is_long_sort(const sw_call *call) {
    return call->count > (call->small_tiles ? 20000 : UINT32_MAX);
}

/* Each writes what its kernels need, and sets the recipe's family. `fan_in` is the digits. */
void sw_shape_radix_blocks(const sw_sort_call *call, sw_emitter *e, bool is_keys_only,
                           sw_recipe *recipe);
void sw_shape_radix_tasks(const sw_sort_call *call, sw_emitter *e, sw_recipe *recipe);

/* sw_plan_places(), with what the job says besides. */
sw_radix_plan *sw_plan_radix(sw_plan *plan, bool needs_buffers);

/* What the shapes of a GPU's blocks and the planner of its launches share. */
enum {
    SW_RADIX_SAMPLES_A_DIGIT = 16,
    SW_RADIX_FUSED_TILES = 2, /* The most in a fused bucket. */
};
extern const sw_kernels sw_radix_blocks;
