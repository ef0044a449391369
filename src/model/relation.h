/* Validation of the binary predicates `less` and `equal`. */
#pragma once
#include "model/operator.h"

/* Fails unless the operator returns a truth value. This catches a qsort()-style three-way
 * comparison, for which every result but a tie would count as true. Since C gives `a < b` the type
 * int, an integer result is accepted if the source's return statements are evidently
 * comparisons. */
sw_status sw_check_relation(const char *argument, const sw_typed_op *typed);
