/* What the radix sort's composer shares with its two planners. */
#pragma once
#include "host/sort_job.h"

#include "families/radix_sort/params.h"

typedef struct {
    SW_MEMBERS(SW_RADIX_OPTIONS)
} sw_radix_options;

/* A program has the constants of one kind of device, and zeros for the other's. */
#define SW_ALL_RADIX_CONSTANTS(X)                                                                  \
    SW_RADIX_CONSTANTS(X) SW_RADIX_CPU_CONSTANTS(X) SW_RADIX_GPU_CONSTANTS(X)

typedef struct {
    SW_MEMBERS(SW_ALL_RADIX_CONSTANTS)
} sw_radix_constants;

/* Each fills in the recipe and the constants for its device, given `keys_only` and `key_bits`. */
void sw_shape_radix_blocks(const sw_emitter *e, const sw_bound_job *job,
                           const sw_radix_options *options, sw_radix_constants *shape,
                           sw_recipe *recipe);
void sw_shape_radix_tasks(const sw_emitter *e, const sw_bound_job *job, sw_radix_constants *shape,
                          sw_recipe *recipe);

/* The GPU's kernels, with the planner of gpu_plan.c. */
extern const sw_kernels sw_radix_blocks;
