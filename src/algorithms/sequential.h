/* Folds under SW_SEQUENTIAL, in which one thread takes each lane from left to right. Messages start
 * with `name`. */
#pragma once
#include "algorithms/folding.h"
#include "algorithms/sift.h"

#include "common/columns.h"

/* The lanes are the columns of `shape`, or where that is NULL, all of `x` is one. */
sw_status sw_fold_lanes_sequentially(const char *name, bool is_scan, sw_queue queue,
                                     const sw_iter *x, const sw_columns *shape, const sw_iter *out,
                                     const sw_op *op, const sw_fold *fold);
sw_status sw_reduce_segments_sequentially(const char *name, sw_queue queue, const sw_iter *x,
                                          const sw_segment_list *list, const sw_iter *out,
                                          const sw_op *op, const sw_fold *fold);
/* In place of sw_run_sift(), for a sift that folds. */
sw_status sw_fold_runs_sequentially(sw_queue queue, const sw_sift *sift);
