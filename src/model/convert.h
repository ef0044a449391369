/* Implicit conversions: which types a value may become with no cast, as when it is passed to an
 * operator or stored in an output. convert.c also defines type promotion, sw_promote(). */
#pragma once
#include "model/type.h"

typedef enum {
    SW_KEEP_VALUE, /* Only to a type that holds every value, or from an integer to a float. */
    SW_MAY_NARROW, /* Also within integers, within floats and within complex numbers. */
    SW_ANY_NUMBER, /* Any number to any number. */
} sw_strictness;

/* Fails with a type error, whose message starts with `what`, unless `from` converts implicitly to
 * `to`. Records convert by the positions of their fields. */
sw_status sw_check_conversion(const sw_type *from, const sw_type *to, sw_strictness strictness,
                              const char *what);

/* Whether `test` holds for some leaf of `a` and the corresponding leaf of `b`. Fields correspond by
 * position, so two records must have equally many. */
bool sw_any_leaves(const sw_type *a, const sw_type *b,
                   bool (*test)(const sw_type *a, const sw_type *b));

/* Whether one type is uint64 and the other a signed integer. NumPy promotes that pair to float64,
 * which loses digits. */
bool sw_mixes_signs(const sw_type *a, const sw_type *b);
/* Fails with a type error, whose message starts with `what`, if sw_mixes_signs() holds for any
 * corresponding leaves. The two types must have a common type. */
sw_status sw_check_signs(const sw_type *a, const sw_type *b, const char *what);
