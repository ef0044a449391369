/* The part of a call that folds: its operator, init and accumulator. */
#pragma once
#include "engine/call.h"

typedef struct {
    sw_node *x, *out; /* The algorithm binds these. */
    sw_fold options;
    int64_t lanes; /* If not 0, init may have so many items instead of one. */
    bool flips_lanes, has_init_a_lane;
    sw_node *init;
    sw_bound_op *op;
    bool init_is_identity;
    const sw_type *accumulator;
} sw_folding;

/* Binds the operator and init, which must outlive the call. The options and lanes have been set.
 * `needs_init` says why the fold cannot do without one, or is NULL. */
sw_status sw_bind_folding(sw_binder *binder, sw_folding *folding, const sw_op *op,
                          const char *needs_init);
/* Types `x` and `out`, and sets the accumulator. */
sw_status sw_type_folding(sw_arena *arena, sw_folding *folding);
/* Declares acc_t, combine(), init_of(w, lane), SW_HAS_INIT and SW_EXCLUSIVE. */
void sw_emit_folding(sw_emitter *e, const sw_folding *folding);

/* Refuses an input that would update an array, for an algorithm that computes items twice. */
sw_status sw_check_repeatable(const sw_node *input);
