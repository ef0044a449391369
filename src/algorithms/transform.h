#pragma once
#include <swath/swath.h>

/* sw_assign() for a new array, which has nothing to keep if the cast fails. */
sw_status sw_cast_into(sw_queue queue, sw_iter x, sw_iter out, sw_casting casting);
