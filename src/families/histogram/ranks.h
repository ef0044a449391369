/* Numbers the values of the samples' type in order. A value's number, its rank, is the bit pattern
 * that a radix sort would give it. Ranks let code step to the next float, and search among them. */
#pragma once
#include "families/histogram/params.h"

#include "device/launch.h"

#define RANK_SIGN ((rank_t)1 << (8 * sizeof(sample_t) - 1))

#if SW_SAMPLES_ARE_FLOATS
/* The ranks of -inf and +inf. Those of NaNs lie outside them. */
#define FIRST_RANK (((rank_t)1 << (sizeof(sample_t) == 4 ? 23 : 52)) - 1)
#define LAST_RANK (~FIRST_RANK)

SW_FUNCTION rank_t rank_of(sample_t sample) {
    const union {
        sample_t sample;
        rank_t bits;
    } both = {sample};
    return both.bits & RANK_SIGN ? ~both.bits : both.bits | RANK_SIGN;
}

SW_FUNCTION sample_t sample_of(rank_t rank) {
    const union {
        rank_t bits;
        sample_t sample;
    } both = {rank & RANK_SIGN ? rank ^ RANK_SIGN : ~rank};
    return both.sample;
}
#else
#define FIRST_RANK ((rank_t)0)
#define LAST_RANK (RANK_SIGN | (RANK_SIGN - 1))
#define RANK_OF_ZERO (SW_SAMPLES_ARE_SIGNED ? RANK_SIGN : 0)

SW_FUNCTION rank_t rank_of(sample_t sample) { return (rank_t)sample + RANK_OF_ZERO; }
SW_FUNCTION sample_t sample_of(rank_t rank) { return (sample_t)(rank - RANK_OF_ZERO); }
#endif

/* Whether the value of that rank is above the edge or, unless `strictly`, on it. */
SW_FUNCTION bool reaches(rank_t rank, compared_t edge, bool strictly) {
    const compared_t sample = (compared_t)sample_of(rank);
    return strictly ? sample > edge : sample >= edge;
}

/* The least rank that reaches the edge, which LAST_RANK must. Converting the edge to a sample only
 * comes near, since several integers may round to one float. So a galloping search from there
 * brackets the rank, and a binary search finds it. */
SW_FUNCTION rank_t first_to_reach(compared_t edge, bool strictly) {
    if (reaches(FIRST_RANK, edge, strictly)) return FIRST_RANK;
    rank_t low = edge < (compared_t)sample_of(LAST_RANK) ? rank_of((sample_t)edge) : LAST_RANK;
    rank_t high = low;
    for (rank_t leap = 1; reaches(low, edge, strictly); leap *= 2) {
        high = low;
        low = low - FIRST_RANK > leap ? low - leap : FIRST_RANK;
    }
    for (rank_t leap = 1; !reaches(high, edge, strictly); leap *= 2) {
        low = high;
        high = LAST_RANK - high > leap ? high + leap : LAST_RANK;
    }
    while (high - low > 1) {
        const rank_t middle = low + (high - low) / 2;
        if (reaches(middle, edge, strictly))
            high = middle;
        else
            low = middle;
    }
    return high;
}
