/* A multiply-xorshift hash that takes 8 bytes at a time. */
#include "base/hash.h"

#include <string.h>

static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ state >> 29;
}

uint64_t sw_hash(const void *bytes, size_t size, uint64_t seed) {
    const char *at = bytes;
    uint64_t state = mix(seed, size), word;
    for (; size >= 8; at += 8, size -= 8) {
        memcpy(&word, at, 8);
        state = mix(state, word);
    }
    word = 0;
    memcpy(&word, at, size);
    return mix(mix(state, word), 0);
}
