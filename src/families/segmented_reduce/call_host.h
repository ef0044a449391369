/* What the segmented reduce's binder (host.c) and composer (compose.c) share. */
#pragma once
#include "families/segmented_reduce/params.h"
#include "host/folding.h"
#include "host/segments.h"

typedef struct {
    SW_MEMBERS(SW_SEGMENTED_REDUCE_OPTIONS)
} sw_segmented_reduce_options;

typedef struct {
    sw_folding folding;
    sw_bound_segments segments;
} sw_segmented_reduce_operands;

sw_composer sw_compose_segmented_reduce;
