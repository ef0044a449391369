/* The shapes of sequences. */
#pragma once
#include "model/type.h"

enum { SW_MAX_NESTING = 200 };

/* Whether its shape is that of its parts, and not its own. */
static inline bool sw_has_parts(const sw_iter *iter) {
    return iter->kind >= SW_ITER_MAP && iter->kind <= SW_ITER_MAP_OUTPUT;
}

/* sw_shape_of(), with the argument's name in any message. */
sw_status sw_argument_shape(const char *argument, const sw_iter *iter, sw_shape *shape);
sw_status sw_check_count(const char *argument, const sw_shape *shape, int64_t count);
/* Refuses items that lie along any axis but the first. `remedy` ends the message. */
sw_status sw_check_one_axis(const char *argument, const sw_shape *shape, const char *remedy);
/* Refuses an array of numbers that could not hold `most`, an index or a count. */
sw_status sw_check_holds(const char *argument, const sw_iter *output, int64_t most);

typedef struct {
    char text[120];
} sw_shape_text;
sw_shape_text sw_describe_shape(const sw_shape *shape);
