/* Types bound sequences from their leaves and operators. Only a call that needs a new program
 * does this; a key that matches has passed these checks before. */
#pragma once
#include "model/node.h"

/* sw_type_op() for a bound operator and its captures. */
sw_status sw_type_bound_op(sw_arena *arena, sw_bound_op *op, const sw_type *const *operands,
                           int count, const sw_type *wanted);
/* Sets the type of each node that is read. `wanted` is as for sw_type_op(). */
sw_status sw_type_input(sw_arena *arena, sw_node *node, const sw_type *wanted);
/* Checks that values of type `given` can be written. */
sw_status sw_type_output(sw_arena *arena, sw_node *node, const sw_type *given);
/* The type that an output stores, or NULL if that depends on what it gets. */
const sw_type *sw_stored_type(sw_arena *arena, const sw_node *output);

/* Whether writing to the output has no effect. */
bool sw_is_void(const sw_node *output);
/* Marks what need not be read, given that items go from `input` to `output` field by field. */
void sw_mark_unused(sw_node *input, const sw_node *output);
