/* Applies sw_iter_advance() to a description. */
#pragma once
#include "model/shape.h"

/* Replaces `*iter`, whose shape has been checked, by a copy in which the leaves have moved instead.
 * So an advanced sequence has the structure, and the program, of one that began there. */
sw_status sw_move_leaves(sw_arena *arena, const sw_iter **iter);
