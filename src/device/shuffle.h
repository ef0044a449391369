/* A permutation of the numbers below a limit, computed one at a time. */
#pragma once
#include "device/prelude.h"

SW_FUNCTION uint32_t sw_scramble(uint32_t half, uint64_t key) {
    uint32_t x = (half ^ (uint32_t)key) * 0x9e3779b1U;
    x = (x ^ x >> 15 ^ (uint32_t)(key >> 32)) * 0x85ebca6bU;
    return x ^ x >> 16;
}

/* A Feistel network permutes the numbers of as many bits as the limit has. Following it from a
 * number below the limit to the next such permutes those, in under two turns on average. Halves of
 * fewer than 3 bits would mix badly. */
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
        for (int turn = 0; turn < 4; turn++) {
            key = (key ^ key >> 31) * 0xbf58476d1ce4e5b9U + 0x9e3779b97f4a7c15U;
            low = (low + sw_scramble(high, key)) & low_mask;
            high = (high + sw_scramble(low, ~key)) & high_mask;
        }
        index = (int64_t)((uint64_t)high << low_bits | low);
    } while (index >= limit);
    return index;
}
