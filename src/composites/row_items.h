/* The algorithms on rows as items. Each public entry point hands its call to one of these where
 * sw_are_rows() holds. An ordinary algorithm works on the keys and the rows' indices, and then
 * families/row_move or row_fold goes through the rows once. Messages start with `name`. */
#pragma once
#include "composites/axis.h"
#include "families/compact/host.h"
#include "model/row_list.h"

/* ---- row_copies.c ---- */

/* sw_copy() where either side is rows. `cast` is NULL, or is applied to each element. Where only
 * `out` is rows, `x` broadcasts to the shape that they have as an array. */
sw_status sw_copy_rows(const char *name, sw_queue queue, const sw_iter *x, const sw_iter *out,
                       const sw_op *cast);

/* ---- row_compactions.c ---- */

/* Whether the compaction's keys or values are rows, or records that are best moved as rows. */
bool sw_compacts_rows(const sw_queue *queue, const sw_compaction *compaction);
sw_status sw_compact_rows(sw_queue queue, const sw_compaction *compaction);

/* ---- row_predicates.c ---- */

/* sw_compact() where predicates test keys that are rows. */
sw_status sw_test_rows(sw_queue queue, const sw_compaction *compaction);

/* ---- row_folds.c ---- */

/* A reduce or scan of the segments of `x`, or where `segments` is NULL, of all of it. */
sw_status sw_fold_row_items(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                            const sw_segments *segments, const sw_iter *out, const sw_op *op,
                            const sw_fold *options);
/* A reduce or scan of the lines of `x`, which must each be consecutive rows. */
sw_status sw_fold_row_lines(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                            const sw_lines *lines, const sw_iter *out, const sw_op *op,
                            const sw_fold *fold);

/* ---- row_orders.c ---- */

/* sw_sort_by_key() where the keys or the values are rows. `values` and the outputs may be NULL. */
sw_status sw_sort_row_items(const char *name, sw_queue queue, const sw_iter *keys,
                            const sw_iter *values, const sw_iter *keys_out,
                            const sw_iter *values_out, const sw_order *order);
sw_status sw_argsort_row_items(sw_queue queue, const sw_iter *x, const sw_iter *out,
                               const sw_order *order);
sw_status sw_unique_row_items(sw_queue queue, const sw_iter *x, const sw_iter *out,
                              const sw_iter *count, const sw_unique_extras *extras);
/* sw_group_by() where the keys or the values are rows. */
sw_status sw_group_row_items(sw_queue queue, const sw_iter *keys, const sw_iter *values,
                             const sw_iter *keys_out, const sw_iter *values_out,
                             const sw_iter *count, const sw_op *op, const sw_fold *fold);
