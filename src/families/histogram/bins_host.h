/* A histogram's bins on the host: binding an sw_bins to a call, checking it, and writing its part
 * of the program. */
#pragma once
#include "emit/emitter.h"

typedef struct {
    int64_t count;
    sw_node *edges, *low, *high; /* The edges, or the two ends, or none if the range is found. */
    bool open_end;
    bool needs_check; /* Only the device can tell whether the edges are valid. */
    const sw_type *edge_type, *bound_type;
} sw_bound_bins;

/* Checks and binds the bins. `sample` is the samples' type, or NULL if that is not known yet. */
sw_status sw_bind_bins(sw_binder *binder, const sw_bins *bins, const sw_type *sample,
                       sw_bound_bins *bound);
/* Sets the types of the edges and of the range's bounds, and checks them and the samples'. */
sw_status sw_type_bins(sw_arena *arena, sw_bound_bins *bins, const sw_type *sample);
/* Writes what families/histogram/bin_mapper.h needs to know of types and edges. */
void sw_emit_bins(sw_emitter *e, const sw_bound_bins *bins, const sw_type *sample);

static inline bool sw_finds_range(const sw_bound_bins *bins) { return !bins->edges && !bins->low; }
