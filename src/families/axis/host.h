/* Folds along an axis, as folds down the columns of matrices. */
#pragma once
#include <swath/swath.h>

#include "device/fold/columns.h"

/* Whether sw_fold_columns() is the quickest for matrices of one column, whose lines are
 * adjacent items. Otherwise they are best folded as segments. */
bool sw_axis_takes_rows(const sw_queue *queue, const sw_iter *x, const sw_op *op);

/* Reduces or scans each column of `x`, whose first items `shape` covers. The init has one item, or
 * one for each column of each matrix. Messages start with `name`. */
sw_status sw_fold_columns(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                          sw_columns shape, const sw_iter *out, const sw_op *op,
                          const sw_fold *fold);
