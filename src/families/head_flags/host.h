/* Segments as head flags, for the algorithms that divide their work by items and not by segments:
 * the segmented scan and sorts. device/head_flags.h reads the flags. */
#pragma once
#include "device/head_flags_params.h"
#include "host/segments.h"

/* Zeroed if there are no segments. */
typedef struct {
    int kind;          /* SW_HEADS_OF_... */
    int64_t rows;      /* How many there are, for SW_HEADS_OF_ROWS. */
    sw_head_args args; /* For the family to copy into its own. */
} sw_head_flags;

static inline sw_head_flags sw_heads_of_rows(int64_t rows, int64_t length) {
    return (sw_head_flags){SW_HEADS_OF_ROWS, rows, {.row_length = length}};
}

/* Steps of a composite that check the segments, which may not overlap, and set their flags. The
 * bitmap of starts begins a temporary of at least `least_bytes`, which the caller may reuse once it
 * has read the flags. */
sw_status sw_flag_heads(sw_composite *composite, const sw_segment_list *list, int64_t least_bytes,
                        sw_head_flags *heads);

/* All that a composer may know of head flags. */
typedef struct {
    SW_MEMBERS(SW_HEAD_OPTIONS)
} sw_head_options;

/* Sets `options` and adds them to the call's key. They must outlive the call. */
void sw_bind_head_flags(sw_binder *binder, const sw_head_flags *heads, sw_head_options *options);
/* For a composer whose kernels call heads_from(), which may report a fault. */
void sw_emit_head_flags(sw_emitter *e, const sw_head_options *options);
