/* How far from its expected place a rank may lie in a sample. Kernels choose brackets by this, and
 * planners size the memory for their candidates. */
#pragma once
#include "families/order_statistics/params.h"

#ifdef SW_HOST
#define SW_SHARED_FUNCTION static inline
#else
#define SW_SHARED_FUNCTION SW_FUNCTION
#endif

/* The sampled entries to keep on either side of the `expected` place in a sample of `size`. The
 * place has a binomial distribution at worst. It falls outside about as seldom as a normal one does
 * beyond `sigmas`, for which the last term allows for the skew at small counts. */
SW_SHARED_FUNCTION float sw_margin(float expected, float size, int sigmas) {
    const float variance = expected < size ? expected * (1 - expected / size) : 0;
#ifdef __cplusplus
    const float deviation = sqrtf(variance);
#else
    const float deviation = __builtin_sqrtf(variance);
#endif
    return (float)sigmas * (deviation + (float)sigmas / 6);
}

/* The further sampled entries that a bracket may take in, which spares a search its last steps. */
SW_SHARED_FUNCTION int sw_margin_slack(float margin) { return 1 + (int)(margin / 16); }

/* The logarithm of the size of a sample of `count` entries, which is at most `most_bits`. */
SW_SHARED_FUNCTION int sw_sample_bits(int64_t count, int64_t most_bits) {
    int bits = (int)most_bits;
    while (bits > 0 && count >> (bits + SW_SAMPLE_GAP_BITS) == 0) bits--;
    return bits;
}
