/* Folds along axes, for the algorithms that are built on them. Messages start with `name`. */
#pragma once
#include "device/fold/columns.h"
#include "model/axis_order.h"

/* A sequence's lines along some of its axes. */
typedef struct {
    sw_shape shape; /* The sequence's. */
    uint64_t axes;  /* Bit d is set if the lines run along axis d. */
    /* From sw_arrange_lines(): the order in which to view the axes, and the matrices whose columns
     * the lines then are. */
    sw_axes order;
    sw_columns columns;
} sw_lines;

/* Each checks `x` and its axes, and gives its lines in C order. */
sw_status sw_lines_along(const sw_iter *x, int axis, sw_lines *lines);
sw_status sw_lines_across(const sw_iter *x, int64_t axes, sw_lines *lines);

/* Leaves one item of each line along an axis where the array `x` repeats it. `*x` may then point
 * into `*lines`. */
void sw_shorten_lines(sw_lines *lines, sw_iter *x);

/* The layout step of a reduce. It orders the axes as they lie in memory, and replaces `x`, `out`
 * and any `init` by their views in that order, which point into the arena. `out` and `init` have an
 * item for each line. Unless the operator `commutes`, each line keeps its items in C order. */
sw_status sw_arrange_lines(sw_arena *arena, sw_lines *lines, bool commutes, sw_iter *x,
                           sw_iter *out, sw_iter *init);

/* Folds the columns of `x`, which has been arranged, by the family that suits their shape. */
sw_status sw_fold_arranged(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                           sw_columns shape, const sw_iter *out, const sw_op *op,
                           const sw_fold *fold);
