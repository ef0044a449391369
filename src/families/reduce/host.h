#pragma once
#include "swath/swath.h"

/* sw_reduce() for an algorithm that is built on it, with messages that start with `name`. */
sw_status sw_reduce_as(const char *name, sw_queue queue, const sw_iter *x, const sw_iter *out,
                       const sw_op *op, const sw_fold *fold);
