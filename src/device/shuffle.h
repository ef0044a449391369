/* A pseudo-random permutation of the numbers below a limit, evaluated at one index with no memory.
 * It is a Feistel network with cycle walking, as in format-preserving encryption (and Thrust's
 * shuffle_iterator). The two halves may differ by a bit, so the domain is under twice any limit
 * above 32. */
#pragma once
#include "device/prelude.h"

/* The network's round function: a multiply-xorshift hash of one half, under a round key. */
SW_FUNCTION uint32_t sw_feistel_round(uint32_t half, uint64_t key) {
    uint32_t x = (half ^ (uint32_t)key) * 0x9e3779b1U;
    x = (x ^ x >> 15 ^ (uint32_t)(key >> 32)) * 0x85ebca6bU;
    return x ^ x >> 16;
}

/* The image of `index` under the permutation of [0, limit) that `seed` chooses. The network
 * permutes all numbers with as many bits as limit - 1. Applying it again until the result is below
 * the limit (cycle walking) permutes just those. At least 6 bits are used, because halves of fewer
 * than 3 bits mix badly. */
SW_FUNCTION int64_t sw_permuted(int64_t index, int64_t limit, int64_t seed) {
#ifdef __CUDA_ARCH__
    const int bits = 64 - __clzll((limit - 1) | 32);
#else
    const int bits = 64 - __builtin_clzll((uint64_t)(limit - 1) | 32);
#endif
    const int low_bits = bits / 2;
    const uint32_t low_mask = ~0U >> (32 - low_bits), high_mask = ~0U >> (32 - (bits - low_bits));
    uint32_t low = (uint32_t)index & low_mask, high = (uint32_t)(index >> low_bits);
    do {
        uint64_t key = (uint64_t)seed;
        for (int i = 0; i < 4; i++) {
            key = (key ^ key >> 31) * 0xbf58476d1ce4e5b9U + 0x9e3779b97f4a7c15U;
            low = (low + sw_feistel_round(high, key)) & low_mask;
            high = (high + sw_feistel_round(low, ~key)) & high_mask;
        }
        index = (int64_t)((uint64_t)high << low_bits | low);
    } while (index >= limit);
    return index;
}
