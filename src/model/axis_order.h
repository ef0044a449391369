/* The layout step, which comes before a family is chosen: find the order in which the axes of some
 * sequences lie in memory, and view the sequences with their axes in that order. It works on
 * descriptions whose shapes have been checked. Binding then merges the axes that have become
 * contiguous, so the view of a transposed matrix runs the program of a flat array.
 *
 *     sw_stride_table table;
 *     sw_tabulate_strides(&table, &shape, &x, 1);
 *     const sw_axes order = sw_memory_order(&table);
 *     if (!sw_is_c_order(&order, &shape) && sw_view(arena, &x, &shape, &order, false, &x_view) &&
 *         sw_view(arena, &out, &shape, &order, true, &out_view))
 *         x = x_view, out = out_view;
 *
 * All of it depends on shapes, strides and item sizes alone, and never on addresses. */
#pragma once
#include "base/buffer.h"
#include "model/shape.h"

/* Distinct axes of a shape, outermost first. */
typedef struct {
    int count;
    int at[SW_MAX_DIMS];
} sw_axes;

/* An array or counter within a sequence, broadcast to the table's shape. */
typedef struct {
    int64_t item_bytes; /* 0 for a counter, shuffle or generator. */
    /* The bytes of its distinct items, and of later arrays' with the same strides and item size. */
    double bytes;
    int64_t strides[SW_MAX_DIMS]; /* 0 along an axis that it is broadcast on, or of length 1. */
} sw_stride_row;

/* The strides of the arrays and counters that some sequences access at their own index: through
 * maps, zips, reverses and takes' indices, but not takes' sources or captures. It only guides
 * choices, so it leaves out the rest of a sequence that has very many. */
typedef struct {
    const sw_shape *shape;
    int row_count;
    sw_stride_row rows[8];
} sw_stride_table;

/* Fills the table from `count` sequences, each of which broadcasts to `*shape`. It keeps that
 * pointer. A sequence with another shape of equal count goes through sw_view() first. */
void sw_tabulate_strides(sw_stride_table *table, const sw_shape *shape, const sw_iter *xs,
                         int count);
/* Adds one more such sequence. */
void sw_add_strides(sw_stride_table *table, const sw_iter *x);

/* All the axes, from the greatest absolute stride to the least. Where arrays disagree, those with
 * more bytes win, and ties keep C order. Axes of length 1, and those along which no array moves,
 * come first, so they are never in the inner loop. With no arrays, it is C order. */
sw_axes sw_memory_order(const sw_stride_table *table);
/* All the axes in NumPy's order 'K', which a new result takes: two axes leave C order only if every
 * array that moves along both agrees. */
sw_axes sw_agreed_order(const sw_stride_table *table);
/* Whether the axes that are longer than 1 ascend, so that a view in this order changes nothing. */
bool sw_is_c_order(const sw_axes *order, const sw_shape *shape);

/* The axis with the least absolute stride in the row, other than 0; or -1 if it has none. */
int sw_innermost_axis(const sw_stride_table *table, const sw_stride_row *row);
/* Whether the arrays' orders conflict with a loop along `inner`. It gives -1 if each array either
 * stands still along `inner` or has that as its innermost axis. Otherwise it gives the innermost
 * axis of the largest array that does not. */
int sw_conflicting_axis(const sw_stride_table *table, int inner);
/* The absolute stride along `axis` of the array with the most bytes, or 0 if there is no array. */
int64_t sw_main_stride(const sw_stride_table *table, int axis);
/* Whether `count` axes, given outermost first, can be walked as one in every row. */
bool sw_axes_merge(const sw_stride_table *table, const int *axes, int count);

/* Describes `x` with the shape `*shape` and then with its axes in `order`, so that axis d of
 * `*view` is axis `order->at[d]` of that shape. A NULL order is C order, and an axis that an order
 * leaves out stays at index 0. `view` may be `x`.
 *
 * `x` either broadcasts to the shape, or has as many items, which are then taken in C order. So a
 * flat output can be permuted along with its input, and a view can be viewed again to merge or
 * split its axes. A part with no axes, such as a value or a discard, stays as it is.
 *
 * False, with `*view` unchanged, if no strides describe the new shape, if `x` is a written take
 * whose last item for an index must win, or if memory runs out. The caller then keeps C order. The
 * view points into the arena, where it takes 16 bytes an axis for each array and an sw_iter for
 * each part; an arena that starts on the stack thus seldom allocates. */
bool sw_view(sw_arena *arena, const sw_iter *x, const sw_shape *shape, const sw_axes *order,
             bool is_written, sw_iter *view);
/* The shape of such a view. */
sw_shape sw_permuted_shape(const sw_shape *shape, const sw_axes *order);

/* Changes a terminal in place, keeping its kind and type. False if it cannot. */
typedef bool sw_terminal_changer(void *context, sw_iter *terminal);
/* The walk behind sw_view(): replaces `*x` by a copy in the arena, in which `change` has had each
 * terminal that is accessed at the sequence's own index. It fails where sw_view() would. */
bool sw_change_terminals(sw_arena *arena, sw_iter *x, bool is_written, sw_terminal_changer *change,
                         void *context);

/* For an input whose order does not matter: replaces `*x` by its view in memory order, in which an
 * array also runs forwards along every axis. One of fewer than two axes stays as it is. */
void sw_to_memory_order(sw_arena *arena, sw_iter *x, sw_shape *shape);

/* A loop *crosses* an array if it uses a small part of each cache line, and comes back for the rest
 * only when an outer axis moves on. */
typedef struct {
    const sw_stride_row *row; /* NULL if no array is crossed. */
    int axis;                 /* That outer axis. */
    int64_t distance;         /* The items that the loop visits before it comes back. */
    int64_t visits;           /* How often it comes to each cache line. */
} sw_crossing;

/* The largest array that a loop over the axes in `order` crosses. A NULL order is C order. */
sw_crossing sw_find_crossing(const sw_stride_table *table, const sw_axes *order);
