/* What reduce and scan share: their arguments, their accumulator, and what they emit. */
#pragma once
#include "algorithms/tiles.h"

typedef struct {
    sw_call call;
    sw_fold options;
    sw_node *x, *out, *init;
    sw_bound_op *op;
    bool init_is_identity;
} sw_fold_call;

/* The kernels of one kind of fold. */
typedef struct {
    const sw_family *tiles, *tasks;
    sw_tile_style style;
    bool is_scan;
} sw_fold_kind;

/* Binds the arguments to a call that has begun. They must outlive it. */
sw_status sw_bind_fold(sw_fold_call *fold, const sw_fold_kind *kind, const sw_iter *x,
                       const sw_iter *out, const sw_op *op, const sw_fold *options);
sw_status sw_compose_fold(sw_fold_call *fold, const sw_fold_kind *kind, sw_emitter *e,
                          sw_recipe *recipe);

/* sw_reduce() under another algorithm's name. */
sw_status sw_reduce_as(const char *name, sw_queue queue, const sw_iter *x, const sw_iter *out,
                       const sw_op *op, const sw_fold *options);
