/* For algorithms that ask only which items an input has, and how often. Along a broadcast axis an
 * array repeats the same items, so they need read only one index of it. */
#pragma once
#include <swath/swath.h>

/* A bit for each broadcast axis of a checked array that is longer than 1. Any other sequence has
 * none. */
uint64_t sw_repeating_axes(const sw_iter *x);

/* Cuts the broadcast axes of an array that are among `axes` to length 1, and returns how many of
 * its former items each now stands for. Any other sequence stays as it is. `*shape` is the checked
 * shape of `*x`, and is cut too; `*x` may then point into it. First occurrences keep their order.
 */
int64_t sw_drop_repeats_along(sw_iter *x, sw_shape *shape, uint64_t axes);

static inline int64_t sw_drop_repeats(sw_iter *x, sw_shape *shape) {
    return sw_drop_repeats_along(x, shape, UINT64_MAX);
}
