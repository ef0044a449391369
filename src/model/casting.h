/* NumPy's rules for which types can be cast and compared. The functions for casts, such as
 * sw_can_cast(), are public and declared in swath.h. */
#pragma once
#include "model/type.h"

/* Fails with a type error if NumPy's == would refuse to compare values of the two types. */
sw_status sw_check_comparable(const sw_type *a, const sw_type *b);
/* Whether any values of two comparable leaf types can be equal. A number never equals a string. */
bool sw_may_be_equal(const sw_type *a, const sw_type *b);
