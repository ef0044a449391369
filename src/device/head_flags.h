/* Runs that are given, rather than found by comparing keys. Each function answers for the 64 items
 * from `i` on, a bit each. An item that is in no run counts as a head, so no fold goes on from it.
 */
#pragma once
#include "device/prelude.h"
#include "families/compact/params.h"

#define SW_MARK(k) params[SW_MARK_WORD + (k)]

SW_FUNCTION uint64_t bits_from(int64_t bitmap, int64_t i) {
    const uint32_t *at = (const uint32_t *)sw_memory(bitmap) + i / 32;
    const uint64_t low = (uint64_t)at[1] << 32 | at[0];
    return low >> i % 32 | (uint64_t)at[2] << 32 << 1 << (31 - i % 32);
}

SW_FUNCTION uint64_t bits_below(int64_t count) {
    return count <= 0 ? 0 : count >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << count) - 1;
}

SW_FUNCTION uint64_t inside_from(const int64_t *params, int64_t i) {
    if (SW_HEADS == SW_HEADS_OF_RANGES) return bits_from(SW_MARK(1), i);
    if (SW_HEADS != SW_HEADS_OF_BOUNDARIES) return ~(uint64_t)0;
    const int64_t *ends = (const int64_t *)sw_memory(SW_MARK(1));
    return bits_below(ends[1] - i) & ~bits_below(ends[0] - i);
}

SW_FUNCTION uint64_t heads_from(const int64_t *params, int64_t i) {
    if (SW_HEADS == SW_HEADS_OF_ROWS) {
        uint64_t heads = 0;
        for (int64_t at = SW_MARK(0) - 1 - (i + SW_MARK(0) - 1) % SW_MARK(0); at < 64;
             at += SW_MARK(0))
            heads |= (uint64_t)1 << at;
        return heads;
    }
    /* Where ranges first overlap, one starts and the count of open ones turns even. */
    const uint64_t starts = bits_from(SW_MARK(0), i), outside = ~inside_from(params, i);
    if (starts & outside) sw_report(params, SW_BAD_SEGMENT);
    return starts | outside;
}

#define SW_ROW_OF(i) ((i) / SW_MARK(0))
