/* A histogram's bins on the host: binding an sw_bins to a call, checking it, and writing its part
 * of the program. */
#pragma once
#include "engine/family.h"
#include "families/histogram/params.h"

typedef struct {
    SW_MEMBERS(SW_HISTOGRAM_OPTIONS)
} sw_histogram_options;

typedef struct {
    SW_MEMBERS(SW_BINS_CONSTANTS)
} sw_bins_constants;

typedef struct {
    sw_node *edges, *low, *high; /* The edges, or the two ends, or none if the range is found. */
    const sw_type *edge_type, *bound_type;
} sw_bound_bins;

/* Checks and binds the bins, and gives their number and the options that describe them. `sample` is
 * the samples' type, or NULL if that is not known yet. */
sw_status sw_bind_bins(sw_binder *binder, const sw_bins *bins, const sw_type *sample,
                       sw_bound_bins *bound, sw_histogram_options *options, int64_t *count);

/* ---- For the composer ---- */

/* Sets the types of the edges and of the range's bounds, and checks them and the samples'. */
sw_status sw_type_bins(sw_arena *arena, sw_bound_bins *bins, const sw_type *sample);
/* Emits the types of params.h and its functions for edges, and keeps SW_BINS_CONSTANTS. */
void sw_emit_bins(sw_emitter *e, const sw_bound_bins *bins, const sw_type *sample,
                  sw_recipe *recipe);
