/* The histogram reduces two things across a launch: the samples' minimum and maximum, and the bin
 * mapper's error bounds. Both are held as maxima of int64_t, so that one reduction serves. */
#pragma once
#include "families/histogram/ranks.h"

#define SIGN_OF_INT64 ((uint64_t)1 << 63)

/* The identity of larger_of(). */
SW_FUNCTION sw_maxima no_maxima(void) {
    const int64_t least = (int64_t)SIGN_OF_INT64;
    return sw_make(sw_maxima, {least, least, least});
}

SW_FUNCTION sw_maxima larger_of(sw_maxima a, sw_maxima b) {
    for (int i = 0; i < 3; i++) a.most[i] = a.most[i] > b.most[i] ? a.most[i] : b.most[i];
    return a;
}

/* Flipping the sign bit makes unsigned ranks compare as signed numbers, and inverting the least
 * rank turns its minimum into a maximum. */
SW_FUNCTION sw_maxima min_max_of_ranks(rank_t least, rank_t greatest) {
    return sw_make(sw_maxima, {(int64_t)(~(uint64_t)least ^ SIGN_OF_INT64),
                               (int64_t)(greatest ^ SIGN_OF_INT64), 0});
}

SW_FUNCTION rank_t least_rank(sw_maxima min_max) {
    return (rank_t) ~(min_max.most[0] ^ SIGN_OF_INT64);
}

SW_FUNCTION rank_t greatest_rank(sw_maxima min_max) {
    return (rank_t)(min_max.most[1] ^ SIGN_OF_INT64);
}
