/* What reduce and scan share. */
#pragma once
#include "algorithms/tiles.h"

/* The kernels of one kind of fold. */
typedef struct {
    const sw_family *tiles, *tasks;
    sw_tile_style style;
    bool is_scan;
} sw_fold_kind;

sw_status sw_run_fold(const char *name, const sw_fold_kind *kind, sw_queue queue, const sw_iter *x,
                      const sw_iter *out, const sw_op *op, const sw_fold *options);

extern const sw_fold_kind sw_reduce_kind;
