/* Type inference and checking for bound sequences. Only a call that needs a new program does this,
 * since a key that is in the cache has passed these checks before. */
#pragma once
#include "model/node.h"

/* Checks that the operator takes `count` operands of these types, types its captures, and sets
 * `op->typed.result`. `wanted`, the type that the result will be stored as or NULL, is only a hint:
 * check the result with sw_check_conversion() or sw_type_output(). */
sw_status sw_type_bound_op(sw_arena *arena, sw_bound_op *op, const sw_type *const *operands,
                           int count, const sw_type *wanted);
/* Infers the type of every node of an input, so that `node->type` is its items'. `wanted` is the
 * type that they will be stored as, or NULL if that is not known. */
sw_status sw_type_input(sw_arena *arena, sw_node *node, const sw_type *wanted);
/* Checks that values of type `given` can be written to an output, and types its nodes. */
sw_status sw_type_output(sw_arena *arena, sw_node *node, const sw_type *given);
/* The type that an output stores, or NULL if that depends on the values that it is given. */
const sw_type *sw_stored_type(sw_arena *arena, const sw_node *output);

/* Whether writing to the output has no effect, because all of it is discarded. */
bool sw_is_void(const sw_node *output);
/* Sets `is_unused` on the parts of `input` that `output` would discard, so that they are not read.
 * The algorithm must copy items from one to the other unchanged. */
void sw_mark_unused(sw_node *input, const sw_node *output);
