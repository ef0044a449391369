/* What the family's composer and its planners share. */
#pragma once
#include "engine/plan.h"
#include "families/order_statistics/params.h"

typedef struct {
    SW_MEMBERS(SW_ORDER_STATISTICS_OPTIONS)
} sw_order_statistics_options;

typedef struct {
    SW_MEMBERS(SW_ORDER_STATISTICS_CONSTANTS)
} sw_order_statistics_constants;

/* The kernels for the option `lines`. */
const sw_kernels *sw_order_statistics_kernels(int64_t lines, bool for_gpu);
