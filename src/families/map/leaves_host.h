/* Casts and comparisons of records that are too large for a GPU thread's registers. */
#pragma once
#include "engine/call.h"

/* Whether `x` casts a large array into the array `out`, or compares two. */
bool sw_goes_by_leaves(const sw_iter *x, const sw_iter *out);
/* Writes the program for those, once typed. False, with nothing done, if the two records' leaves
 * do not pair off one to one. */
bool sw_compose_leaves(sw_call *call, sw_emitter *e, const sw_node *x, const sw_node *out,
                       sw_recipe *recipe);
