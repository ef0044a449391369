/* The shapes of sequences, and checks of them whose messages name the argument. */
#pragma once
#include "model/type.h"

/* How deep lazy sequences may nest, which bounds the recursion over them. */
enum { SW_MAX_NESTING = 200 };

/* Whether the sequence takes its shape from its parts: a map, zip, take, reverse or output map. */
static inline bool sw_has_parts(const sw_iter *iter) {
    return iter->kind >= SW_ITER_MAP && iter->kind <= SW_ITER_MAP_OUTPUT;
}

/* sw_shape_of(), with the argument's name at the start of any error message. */
sw_status sw_argument_shape(const char *argument, const sw_iter *iter, sw_shape *shape);
/* Fails unless the shape has `count` items, or is open to any count. */
sw_status sw_check_count(const char *argument, const sw_shape *shape, int64_t count);
/* Fails if any axis but the first has a length other than 1, unless the first has length 0.
 * `remedy` ends the message. */
sw_status sw_check_one_axis(const char *argument, const sw_shape *shape, const char *remedy);
/* Fails unless the shape has the axis. A negative one is changed to count from the first. */
sw_status sw_check_axis(const char *argument, const sw_shape *shape, int *axis);
/* Fails unless the shape of 'x' has an axis for each bit of `axes`. */
sw_status sw_check_axes(const sw_shape *shape, int64_t axes);
/* The end of a message about two unequal shapes. It is empty, unless one has a row for each item of
 * the other. */
const char *sw_advice_on_rows(const sw_shape *a, const sw_shape *b);
/* Fails unless there is a value for each key. */
sw_status sw_check_value_count(const sw_iter *keys, const sw_iter *values);
/* Fails if the output is an array of numbers that cannot hold exactly every integer up to `most`,
 * its largest index or count. */
sw_status sw_check_holds(const char *argument, const sw_iter *output, int64_t most);

typedef struct {
    char text[120];
} sw_shape_text;
/* A shape as text for messages, such as "(3, 4)". */
sw_shape_text sw_describe_shape(const sw_shape *shape);
