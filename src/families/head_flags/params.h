/* Head flags from offsets. The options are those of the segments. */
#pragma once
#include "device/head_flags_params.h"
#include "device/segments_params.h"

typedef struct {
    sw_segment_args segments;
    sw_head_args heads; /* Zeroed. For ranges, `inside` first gets a bit where each one ends. */
    int64_t is_flipped; /* The flags are for the items from the last to the first. */
} sw_flagging_args;

#ifndef SW_HOST
typedef sw_flagging_args sw_args;
#endif
