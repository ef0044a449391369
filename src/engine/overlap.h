/* Tells from strides alone whether a call's arrays share memory, as NumPy's may_share_memory does,
 * but exactly for the columns of a matrix and the fields of a record array. */
#pragma once
#include "model/node.h"

/* Checks each written array against itself and all the others. Where both are used SW_IN_PLACE, an
 * output may lie on an input item for item. Errs towards seeing overlap. */
sw_status sw_check_overlap(const sw_node *arrays);
/* Whether two arrays that have items surely share no memory. */
bool sw_are_apart(const sw_node *a, const sw_node *b);
