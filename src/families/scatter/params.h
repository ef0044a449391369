/* Scatter's first step: the last occurrence of each index. It has no options. */
#pragma once
#include "device/slots_params.h"

#define SW_SCATTER_CONSTANTS(X) X(indices_are_signed, 1, 0) /* So they may count from the end. */

typedef struct {
    sw_slot_table table;
    /* Scratch: a flag that is set if any index is out of range, and after it the table's slots. */
    sw_slot *any_is_bad;
} sw_scatter_args;

#ifndef SW_HOST
typedef sw_scatter_args sw_args;

/* Generated for each call. */
SW_FUNCTION int64_t indices_at(const int64_t *params, int64_t i);
SW_FUNCTION void last_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);
#endif
