/* The part of a call that folds: its operator, init and accumulator. */
#pragma once
#include "engine/call.h"

typedef struct {
    sw_node *x, *out; /* The algorithm binds these. */
    sw_fold options;
    int64_t lines; /* If not 0, init may have so many items instead of one. */
    bool flips_lines, has_init_a_line;
    sw_node *init;
    sw_bound_op *op;
    bool init_is_identity;
    const sw_type *accumulator;
    const sw_type *running; /* What kernels carry: the accumulator, or its wide form. */
    bool is_checked;        /* As device/fold/check.h describes. */
} sw_folding;

/* Binds the operator and init, which must outlive the call. The options and lines have been set.
 * `needs_init` says why the fold cannot do without one, or is NULL. */
sw_status sw_bind_folding(sw_binder *binder, sw_folding *folding, const sw_op *op,
                          const char *needs_init);
/* Types `x` and `out`, and sets the rest. A built-in product of floats is carried wide. */
sw_status sw_type_folding(sw_arena *arena, sw_folding *folding);
/* Carries a built-in sum wide too. Long chains need that of float32, to stay accurate. A scan needs
 * it of float64 as well, or results that are grouped differently could fall where no item does. */
void sw_widen_sums(sw_folding *folding, bool is_scan);
/* Declares acc_t, combine(), init_of(params, line), SW_HAS_INIT, SW_EXCLUSIVE, SW_GATHERS_APART and
 * what device/fold/check.h needs but x_at(). */
void sw_emit_folding(sw_emitter *e, const sw_folding *folding, sw_recipe *recipe);
/* sw_emit_input() and sw_emit_output() for the items as `x` and the results as `out`, in acc_t.
 * An item can also be had in two steps, as widened(narrow_x_at(params, i)) of a narrow_t. */
void sw_emit_items(sw_emitter *e, const sw_folding *folding, bool tiled);
void sw_emit_results(sw_emitter *e, const sw_folding *folding, bool tiled);

static inline bool sw_is_sequential(const sw_op *op) { return op->grouping == SW_SEQUENTIAL; }

/* The type of the operator's right operand. Only a sequential step with an init has its own. */
static inline const sw_type *sw_item_type(const sw_folding *folding) {
    const sw_op *op = folding->op->op;
    bool is_own = op->kind == SW_OP_SOURCE && sw_is_sequential(op) && folding->init;
    return is_own ? folding->x->type->native : folding->accumulator;
}

/* Whether the check of a fold may read its items again, with x_at(). */
static inline bool sw_examines_items(const sw_folding *folding) {
    return folding->is_checked && folding->running->has_floats;
}

/* Whether a scan adds each stretch's floats apart from the total before it, which would swallow
 * them one by one. Wide totals have no need, and a checked fold must follow the loop. */
static inline bool sw_gathers_apart(const sw_folding *folding) {
    return folding->running->has_floats && folding->running == folding->accumulator &&
           !folding->is_checked;
}

/* Refuses an input that would update an array, for an algorithm that computes items twice. */
sw_status sw_check_repeatable(const sw_node *input);
