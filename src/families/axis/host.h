/* Folds along an axis whose items are not adjacent, as folds down the columns of matrices. */
#pragma once
#include <swath/swath.h>

#include "device/fold/columns.h"

/* Checks the axis, and gives `x` as matrices whose columns run along it. */
sw_status sw_split_at(const sw_iter *x, int axis, sw_columns *columns);

/* Reduces or scans each column of `x`, all of which `shape` covers. The init has one item, or one
 * for each column of each matrix. Messages start with `name`. */
sw_status sw_fold_columns(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                          sw_columns shape, const sw_iter *out, const sw_op *op,
                          const sw_fold *fold);
