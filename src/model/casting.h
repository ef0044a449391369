/* NumPy's rules for casts and for comparisons. swath.h declares those of casts. */
#pragma once
#include "model/type.h"

/* Whether == has an answer for the two, and not an error. */
sw_status sw_check_comparable(const sw_type *a, const sw_type *b);
/* For two leaves that are comparable: whether any of their values are equal. */
bool sw_may_be_equal(const sw_type *a, const sw_type *b);
