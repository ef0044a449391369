/* Sequences of rows, as sw_rows() and any takes and reverses around it describe them.
 *
 * The *elements* are the sequence that sw_rows() was given, whose items are taken flat, and a row's
 * *width* is how many of them it has. The binder refuses rows, so no algorithm can misread them;
 * one that takes them binds their elements and their numbers instead (host/row_binding.h). */
#pragma once
#include "base/buffer.h"
#include "model/shape.h"

static inline bool sw_are_rows(const sw_iter *iter) {
    for (int depth = 0; iter && depth <= SW_MAX_NESTING; depth++) {
        if (iter->kind != SW_ITER_TAKE && iter->kind != SW_ITER_REVERSE)
            return iter->kind == SW_ITER_ROWS;
        iter = iter->kind == SW_ITER_TAKE ? iter->source : iter->parts;
    }
    return false;
}

/* Rows whose shapes have been checked. */
typedef struct {
    const char *argument;    /* For messages. */
    const sw_iter *sequence; /* As it was given. */
    const sw_iter *elements;
    sw_shape shape; /* That the elements have, or broadcast to. */
    int row_ndim;   /* How many of its last axes are a row's. */
    int64_t width;
    int64_t stored;   /* The rows that the elements have. */
    int64_t count;    /* The rows of the sequence. For a discard, as many as it may get. */
    bool is_indexed;  /* Its rows are not simply the stored ones, in order. */
    bool is_distinct; /* It names no stored row twice. */
} sw_row_list;

/* Checks and describes a sequence for which sw_are_rows() holds. */
sw_status sw_list_rows(const char *argument, const sw_iter *iter, sw_row_list *rows);
/* Describes an output for the rows `like`. It is rows of their shape, a discard, or any other
 * sequence whose last axes have that shape. */
sw_status sw_list_row_output(const char *argument, const sw_iter *iter, const sw_row_list *like,
                             sw_row_list *rows);
/* Describes an input that is to be copied to the rows `like`. It is as many rows of their shape, or
 * any other sequence that broadcasts to them. */
sw_status sw_list_row_source(const char *argument, const sw_iter *iter, const sw_row_list *like,
                             sw_row_list *rows);
/* Fails unless there are `count` rows. */
sw_status sw_check_row_count(const sw_row_list *rows, int64_t count);
/* The shape `leading`, followed by the axes of a row. */
sw_status sw_shape_with_rows(const sw_shape *leading, const sw_row_list *rows, sw_shape *shape);

/* The sequence with the same takes and reverses, around `stand_in` in place of the stored rows,
 * for each of which that has an item. It points into the arena. */
sw_status sw_replace_rows(sw_arena *arena, const sw_row_list *rows, sw_iter stand_in,
                          const sw_iter **result);
/* An int64 input with the number of each row among the stored ones, counted from 1. A bad index
 * reads as zero, so that stands for no row. It points into the arena. */
sw_status sw_row_numbers(sw_arena *arena, const sw_row_list *rows, const sw_iter **numbers);
/* Whether the elements are an array in which each row is contiguous, and the rows are evenly
 * spaced. If so, sets the bytes from one row to the next. */
bool sw_has_dense_rows(const sw_row_list *rows, int64_t *stride);

/* The binder's error for rows. */
sw_status sw_refuse_rows(const char *argument);
