/* Advanced sequences. sw_iter_advance() only records a count of skipped items, and binding resolves
 * it here. */
#pragma once
#include "model/shape.h"

/* Replaces `*iter`, whose shape has been checked, by a copy in the arena that skips nothing: each
 * array or counter in it starts later instead. An advanced sequence thus has the same structure as
 * any other, and needs no program of its own. */
sw_status sw_resolve_skipped(sw_arena *arena, const sw_iter **iter);
