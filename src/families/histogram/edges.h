/* A histogram's edges: given, or spread evenly over a range that is given or found. Each way
 * defines
 *
 *     range_of()   the range, from the result of the min-max pass if there is one;
 *     edge_of()    edge `k`, from 0 to BIN_COUNT;
 *     fault_of()   what is wrong with the range or with a bin's two edges, or 0. */
#pragma once
#include "families/histogram/maxima.h"

#define BIN_COUNT (args_of(params)->bin_count)

typedef struct {
    bound_t low, high;
} range_t;

#if SW_EDGES_ARE_GIVEN
SW_FUNCTION range_t range_of(const int64_t *params, sw_maxima min_max) { return sw_zero(range_t); }
#elif SW_FINDS_RANGE
SW_FUNCTION range_t range_of(const int64_t *params, sw_maxima min_max) {
    const rank_t least = least_rank(min_max), greatest = greatest_rank(min_max);
    if (least > greatest) return sw_make(range_t, 0, 1); /* NumPy's range for no samples. */
    return sw_make(range_t, sample_of(least), sample_of(greatest));
}
#else
SW_FUNCTION range_t range_of(const int64_t *params, sw_maxima min_max) {
    return sw_make(range_t, low_at(params, 0), high_at(params, 0));
}
#endif

#if SW_EDGES_ARE_GIVEN
SW_FUNCTION edge_t edge_of(const int64_t *params, range_t range, int k) {
    return edges_at(params, k);
}

SW_FUNCTION uint32_t fault_of(range_t range, edge_t edge, edge_t next) {
    return edge <= next ? 0 : SW_BAD_EDGES;
}
#elif SW_EDGES_ARE_WHOLE
/* low + ceil(k * width / bins), arranged so that no product overflows. */
SW_FUNCTION edge_t edge_of(const int64_t *params, range_t range, int k) {
    const uint64_t width = (uint64_t)range.high - (uint64_t)range.low, bins = BIN_COUNT;
    return (edge_t)((uint64_t)range.low + width / bins * k + (width % bins * k + bins - 1) / bins);
}

SW_FUNCTION uint32_t fault_of(range_t range, edge_t edge, edge_t next) {
    return range.low <= range.high ? 0 : SW_BAD_RANGE;
}
#else
/* Repeats the operations of np.linspace, with the same rounding after each. As in np.histogram, a
 * range of no width is widened by a half on each side. */
SW_FUNCTION edge_t edge_of(const int64_t *params, range_t range, int k) {
    const real_t margin = range.low == range.high ? 0.5F : 0;
    const real_t low = as_real((real_t)range.low - margin);
    const real_t high = as_real((real_t)range.high + margin);
    const real_t width = as_real(high - low), bins = as_real((real_t)BIN_COUNT);
    const real_t step = as_real(width / bins), index = as_real((real_t)k);
    const real_t offset = step == 0 ? as_real(index / bins) * width : index * step;
    return as_edge(k == BIN_COUNT ? high : as_real(as_real(offset) + low));
}

SW_FUNCTION uint32_t fault_of(range_t range, edge_t edge, edge_t next) {
    const real_t width = as_real((real_t)range.high - (real_t)range.low);
    const real_t zero_if_finite = width * 0 + (real_t)(edge * 0 + next * 0);
    if (zero_if_finite != 0 || range.low > range.high) return SW_BAD_RANGE;
    return edge < next ? 0 : SW_NARROW_BINS;
}
#endif

/* Stores edge `k` for the caller, and reports any fault of the bin that it starts. */
SW_FUNCTION void publish_edge(const int64_t *params, range_t range, int k, edge_t edge) {
    edges_put(params, k, edge);
#if SW_CHECKS_EDGES
    const uint32_t fault = k < BIN_COUNT ? fault_of(range, edge, edge_of(params, range, k + 1)) : 0;
    if (fault) sw_report(params, fault);
#endif
}
