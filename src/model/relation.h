/* Operators that say whether something holds of two items: `less` and `equal`. */
#pragma once
#include "model/operator.h"

/* Refuses one that may be a three-way comparison, whose every answer but a tie would count as true.
 * C gives `a < b` the type int, so an integer result is judged by the operator's source. */
sw_status sw_check_relation(const char *argument, const sw_typed_op *typed);
