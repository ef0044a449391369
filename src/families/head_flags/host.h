/* Segments as a bit for each item, for the algorithms that go through the items and not through the
 * segments. device/head_flags.h reads them. */
#pragma once
#include "host/segments.h"

#include "families/compact/params.h"

typedef struct {
    int kind; /* 0 for no segments, or SW_MARKS_... */
    int64_t words[2];
} sw_head_flags;

/* Steps that check the segments, which may not overlap, and mark them. The marks' first word is the
 * address of at least `least_bytes`, which the caller may reuse once it has read the marks. */
sw_status sw_flag_heads(sw_composite *composite, const sw_segment_list *list, int64_t least_bytes,
                        sw_head_flags *heads);
/* `word` is the first of the two words of the call that hold the marks' own. */
void sw_emit_head_flags(sw_emitter *e, int kind, int word);
