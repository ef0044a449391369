/* The units of datetimes and timedeltas. */
#pragma once
#include "model/type.h"

/* Reads a unit such as "s" or "10ms" into the type's `unit` and `multiple`. */
sw_status sw_parse_unit(const char *text, sw_type *time);
/* The reverse; "" for no unit. */
void sw_print_unit(sw_buffer *text, const sw_type *time);
/* Such as "seconds", whatever the multiple. */
const char *sw_unit_in_words(const sw_type *time);

/* Whether some time of `from` does not fit its counterpart in `to`. Both may be records. */
bool sw_may_overflow(const sw_type *from, const sw_type *to);

/* These take two datetimes or two timedeltas. */
sw_casting sw_time_casting(const sw_type *from, const sw_type *to);
/* The one with the coarsest unit that holds both exactly. NULL, with a message, if none does. */
const sw_type *sw_promote_times(const sw_type *a, const sw_type *b);
