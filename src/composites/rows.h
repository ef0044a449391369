/* Folds along an axis whose items are adjacent: `x` is `rows` consecutive rows of `length` items,
 * and each is folded as a segment. Neither number is 0. The init has one item, or one for each row.
 * Messages start with `name`. */
#pragma once
#include <swath/swath.h>

sw_status sw_reduce_rows(const char *name, sw_queue queue, const sw_iter *x, int64_t rows,
                         int64_t length, const sw_iter *out, const sw_op *op, const sw_fold *fold);
sw_status sw_scan_rows(const char *name, sw_queue queue, const sw_iter *x, int64_t rows,
                       int64_t length, const sw_iter *out, const sw_op *op, const sw_fold *fold);
