/* Folds under SW_SEQUENTIAL, in which one thread takes each line from left to right. Messages start
 * with `name`. */
#pragma once
#include "device/fold/columns.h"
#include "families/compact/host.h"
#include "host/folding.h"

/* The lines are the columns of `shape`, or where that is NULL, all of `x` is one. */
sw_status sw_fold_lines_sequentially(const char *name, bool is_scan, sw_queue queue,
                                     const sw_iter *x, const sw_columns *shape, const sw_iter *out,
                                     const sw_op *op, const sw_fold *fold);
sw_status sw_reduce_segments_sequentially(const char *name, sw_queue queue, const sw_iter *x,
                                          const sw_segment_list *list, const sw_iter *out,
                                          const sw_op *op, const sw_fold *fold);
/* In place of sw_compact(), for a compaction that folds. */
sw_status sw_fold_runs_sequentially(sw_queue queue, const sw_compaction *compaction);
/* Its last step. `starts` is an array with a place for each value, of which the first `*run_count`
 * say where the runs start. That number is in the device's memory. */
sw_status sw_fold_listed_runs(sw_queue queue, const sw_compaction *compaction,
                              const sw_iter *starts, const int64_t *run_count);
