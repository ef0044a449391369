/* Validation, typing and cache keys for operators that come compiled, as LTO-IR. */
#pragma once
#include "model/operator.h"

/* Checks an LTO-IR operator's name, modules, types and state. */
sw_status sw_check_ltoir(const sw_op *op);
/* Checks that the operands convert to the types that the operator declares, and sets the parameter
 * and result types in `typed`. The caller has set its `op` and `operand_count`, and allocated its
 * `parameters`. */
sw_status sw_type_ltoir(sw_arena *arena, const sw_type *const *operands, sw_typed_op *typed);
/* Appends the operator's identity to a program's key. It includes the addresses of types, so it
 * holds only within this process. */
void sw_key_ltoir(const sw_ltoir *ltoir, sw_buffer *key);
/* Appends the number of the operator's modules, and then each one's size and bytes. */
void sw_append_modules(const sw_ltoir *ltoir, sw_buffer *to);
