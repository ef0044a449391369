/* Segments as head flags, for the algorithms that divide their work by items and not by segments:
 * the segmented scan and sorts. device/head_flags.h reads the flags. */
#pragma once
#include "host/segments.h"

#include "device/head_flags_params.h"

typedef struct {
    int kind; /* 0 for no segments, or SW_HEADS_OF_... */
    int64_t words[2];
} sw_head_flags;

/* Steps of a composite that check the segments, which may not overlap, and set their flags. The
 * bitmap of starts begins a temporary of at least `least_bytes`, which the caller may reuse once it
 * has read the flags. */
sw_status sw_flag_heads(sw_composite *composite, const sw_segment_list *list, int64_t least_bytes,
                        sw_head_flags *heads);
/* `word` is the first of the two words of the call that hold the marks' own. */
void sw_emit_head_flags(sw_emitter *e, int kind, int word);
