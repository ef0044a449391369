/* The units of datetime and timedelta types: parsing, casting rules and promotion. */
#pragma once
#include "model/type.h"

/* Parses a unit such as "s" or "10ms" into the type's `unit` and `multiple`. */
sw_status sw_parse_unit(const char *text, sw_type *time);
/* Appends the type's unit as sw_parse_unit() reads it, or nothing if it has none. */
void sw_print_unit(sw_buffer *text, const sw_type *time);
/* The English plural of the type's unit, such as "seconds", without its multiple. */
const char *sw_unit_plural(const sw_type *time);

/* Whether converting `from` to `to` can overflow some time in it. Both may be records. */
bool sw_may_overflow(const sw_type *from, const sw_type *to);

/* The strictest rule that allows a cast between two datetimes, or between two timedeltas. */
sw_casting sw_time_casting(const sw_type *from, const sw_type *to);
/* The common type of two datetimes or two timedeltas: the one with the coarsest unit that holds
 * both exactly. NULL, with an error message, if there is none. */
const sw_type *sw_promote_times(const sw_type *a, const sw_type *b);
