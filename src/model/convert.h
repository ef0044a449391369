/* Which values may become which. sw_promote() is here too. */
#pragma once
#include "model/type.h"

typedef enum {
    SW_KEEP_VALUE, /* Only to a type that holds every value, or from an integer to a float. */
    SW_MAY_NARROW, /* Also within integers, within floats and within complex numbers. */
    SW_ANY_NUMBER, /* Any number to any number. */
} sw_strictness;

/* Records convert by position. On failure, the message starts with `what`. */
sw_status sw_check_conversion(const sw_type *from, const sw_type *to, sw_strictness strictness,
                              const char *what);

/* Whether `test` holds for some leaf of `a` and its counterpart in `b`. Records go by position, so
 * they must have as many fields. */
bool sw_any_leaves(const sw_type *a, const sw_type *b,
                   bool (*test)(const sw_type *a, const sw_type *b));

/* Whether one is uint64 and the other a signed integer, which promote to float64. */
bool sw_mixes_signs(const sw_type *a, const sw_type *b);
/* Refuses two types that promote, if any of their leaves do that. The message starts with `what`.
 */
sw_status sw_check_signs(const sw_type *a, const sw_type *b, const char *what);
