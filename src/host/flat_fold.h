/* What reduce and scan share on the host: the binding of a flat fold, and the shape of its tasks.
 */
#pragma once
#include "host/folding.h"

/* Binds a whole call, and runs `family`, whose composer gets an sw_folding as its operands. */
sw_status sw_run_flat_fold(const char *name, const sw_family *family, bool is_scan, sw_queue queue,
                           const sw_iter *x, const sw_iter *out, const sw_op *op,
                           const sw_fold *fold);

/* sw_shape_fold_tasks() with the long windows that a flat fold can afford. */
int64_t sw_shape_flat_fold_tasks(sw_emitter *e, const sw_folding *folding, sw_recipe *recipe);
