/* What the row fold's binder (host.c) and composer (compose.c) share. */
#pragma once
#include "families/row_fold/params.h"
#include "host/folding.h"
#include "host/row_binding.h"
#include "host/segments.h"

typedef struct {
    SW_MEMBERS(SW_ROW_FOLD_OPTIONS)
} sw_row_fold_options;

typedef struct {
    sw_bound_rows rows;
    sw_bound_segments segments;
    sw_folding folding; /* Of the elements. */
} sw_row_fold_operands;

sw_composer sw_compose_row_fold;
