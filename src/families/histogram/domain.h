/* The domain of a histogram: the interval of samples that fall in some bin, and the linear map from
 * those to positions. A position is a bin's number in fixed point, with FRACTION_BITS after it. */
#pragma once
#include "families/histogram/edges.h"

#define FRACTION_BITS (args_of(params)->fraction_bits)

typedef struct {
    sample_t lowest, highest; /* Both included. If no sample is in a bin, lowest > highest. */
    guess_t scale;            /* Positions for each unit of a sample, or 0 if there is no map. */
} domain_t;

/* The position of a sample in the domain, but for rounding, if the bins are even. It never
 * decreases as the sample grows. */
SW_FUNCTION guess_t scaled(domain_t domain, sample_t sample) {
#if SW_SAMPLES_ARE_FLOATS
    return (sample - domain.lowest) * domain.scale;
#else
    return (guess_t)((rank_t)sample - (rank_t)domain.lowest) * domain.scale;
#endif
}

/* Compares two integers exactly, whether each is signed or not. */
#define IS_LESS(a, b) (((a) < 0) != ((b) < 0) ? (a) < 0 : (uint64_t)(a) < (uint64_t)(b))

SW_FUNCTION domain_t domain_of(const int64_t *params, range_t range) {
    const domain_t empty = {1, 0, 0};
    const compared_t bottom = (compared_t)edge_of(params, range, 0);
    const compared_t top = (compared_t)edge_of(params, range, BIN_COUNT);
    if (!(bottom <= top) || !reaches(LAST_RANK, bottom, false) ||
        reaches(FIRST_RANK, top, !SW_OPEN_END))
        return empty;
    const bool has_end = reaches(LAST_RANK, top, !SW_OPEN_END);
    domain_t domain = {sample_of(first_to_reach(bottom, false)),
                       sample_of(has_end ? first_to_reach(top, !SW_OPEN_END) - 1 : LAST_RANK), 0};
#if SW_RANGE_IS_EXACT
    /* Integers just outside the range may round to its edges, but NumPy leaves them out. */
    if (range.low < range.high) {
        if (IS_LESS(domain.highest, range.low) || IS_LESS(range.high, domain.lowest)) return empty;
        if (IS_LESS(domain.lowest, range.low)) domain.lowest = (sample_t)range.low;
        if (IS_LESS(range.high, domain.highest)) domain.highest = (sample_t)range.high;
    }
#endif
    if (domain.lowest > domain.highest) return empty;
    const double positions = (double)(BIN_COUNT << FRACTION_BITS);
    domain.scale = (guess_t)(positions / ((double)top - (double)bottom));
    /* A map that overflows, or gives NaN, could not be converted to 32-bit positions. */
    if (!(scaled(domain, domain.highest) <= (guess_t)(1.25 * positions))) domain.scale = 0;
    return domain;
}
