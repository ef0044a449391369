/* Types bound sequences from their leaves and operators. Only a call that needs a new program
 * does this; a key that matches has passed these checks before. */
#pragma once
#include "model/node.h"

/* Sets the type of each node that is read. `wanted` is as for sw_type_op(). */
sw_status sw_type_input(sw_arena *arena, sw_node *node, const sw_type *wanted);
/* Checks that values of type `given` can be written. */
sw_status sw_type_output(sw_arena *arena, sw_node *node, const sw_type *given);
/* The type that an output stores, if it has just one. */
const sw_type *sw_stored_type(const sw_node *output);
