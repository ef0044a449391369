/* For algorithms that must take their items in C order. A large array that this order crosses
 * (model/axis_order.h), such as a transposed matrix, is first copied to scratch by the map family's
 * transposing tiles. The copy moves its bytes twice more, while reading it in place would fetch
 * each cache line once for each of its items. The CPU also copies a sliced or broadcast array,
 * since it then needs no division for each item, and can vectorise. */
#pragma once
#include <swath/swath.h>

/* A larger array may be a mapped file, and the host's allocator does not refuse what it lacks. */
enum { SW_MOST_CPU_COPY_BYTES = 1 << 30 };

/* Whether `x`, which may be NULL or zeroed, has an array for which such a copy pays. */
bool sw_has_array_to_copy(const sw_queue *queue, const sw_iter *x);

/* Runs the algorithm on two inputs, either of which may be NULL. */
typedef sw_status sw_ordered_algorithm(sw_queue queue, const sw_iter *a, const sw_iter *b,
                                       const void *arguments);

/* Calls `run` with `a` and `b`, which need not have been checked, or with equal sequences over such
 * copies. If there is no memory for those, it reads the originals. `name` starts any message. */
sw_status sw_run_in_c_order(const char *name, sw_queue queue, const sw_iter *a, const sw_iter *b,
                            sw_ordered_algorithm *run, const void *arguments);
