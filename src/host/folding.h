/* The host's side of every fold: binding its operator and init, choosing its accumulator, and
 * emitting what device/fold/params.h declares. */
#pragma once
#include "device/fold/params.h"
#include "engine/call.h"

/* A fold as the caller asked for it. */
typedef struct {
    const sw_op *op;
    sw_fold fold;
    int64_t lines;          /* If not 0, init may have so many items instead of one. */
    bool flips_lines;       /* The kernels number the lines from the last. */
    const char *needs_init; /* Why the fold cannot do without one, for a message; or NULL. */
} sw_fold_request;

typedef struct {
    SW_MEMBERS(SW_FOLD_OPTIONS)
} sw_fold_options;

/* The operands of a fold. */
typedef struct {
    sw_node *x, *out; /* The family binds these. */
    sw_node *init;    /* NULL if there is none. */
    sw_bound_op *op;
    sw_fold_options options;
    const sw_type *asked_accumulator; /* NULL to choose one. */

    /* From sw_type_folding(). */
    const sw_type *accumulator;
    const sw_type *running; /* What kernels carry: the accumulator, or its wide form. */
    bool is_checked;        /* As device/fold/check.h describes. */
} sw_folding;

/* Refuses the options that only a scan has. */
sw_status sw_check_reduce_options(const sw_fold *fold);
/* For a fold of no lines or segments, where an init with an item for each is as good as none. */
void sw_drop_empty_init(sw_fold *fold);

/* Binds the operator, init and options. The request must outlive the call, and may get an init. */
sw_status sw_bind_folding(sw_binder *binder, sw_fold_request *request, sw_folding *folding);

/* ---- For composers ---- */

/* Types `x` and `out`, and sets the rest. A built-in product of floats is carried wide. */
sw_status sw_type_folding(sw_arena *arena, sw_folding *folding);
/* Carries a built-in sum wide too. Long chains need that of float32, to stay accurate. A scan needs
 * it of float64 as well, or results that are grouped differently could fall where no item does. */
void sw_widen_sums(sw_folding *folding, bool is_scan);
/* Emits what device/fold/params.h declares. */
void sw_emit_folding(sw_emitter *e, const sw_folding *folding, sw_recipe *recipe);
/* Defines the constants of device/fold/params.h for a program that folds nothing. */
void sw_emit_no_folding(sw_emitter *e);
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

/* Whether a scan folds each chunk's floats apart from the total before it, which would round them
 * away one by one. Wide totals have no need of that, and a checked fold must follow the loop. */
static inline bool sw_gathers_apart(const sw_folding *folding) {
    return folding->running->has_floats && folding->running == folding->accumulator &&
           !folding->is_checked;
}

/* Refuses an input that would update an array, for an algorithm that computes items twice. */
sw_status sw_check_repeatable(const sw_node *input);
