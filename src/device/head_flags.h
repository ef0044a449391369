/* Head flags: segments given as a bit for each item, which is set where a segment starts. Each
 * function answers for the 64 items from `i` on, with item `i` in the lowest bit.
 *
 * An item that lies in no segment is in a gap. It counts as a head, so no fold runs across it. */
#pragma once
#include "device/head_flags_params.h"
#include "device/launch.h"

#define SW_HAS_GAPS (SW_HEADS >= SW_HEADS_OF_BOUNDARIES)
#define SW_HEAD_ARGS (args_of(params)->heads)

/* 64 bits of a bitmap. This reads three 32-bit words, so the bitmap is padded. */
SW_FUNCTION uint64_t bits_from(const uint32_t *bitmap, int64_t i) {
    const uint32_t *at = (const uint32_t *)sw_memory((int64_t)bitmap) + i / 32;
    const uint64_t low = (uint64_t)at[1] << 32 | at[0];
    return low >> i % 32 | (uint64_t)at[2] << 32 << 1 << (31 - i % 32);
}

/* A mask of the lowest `count` bits, for any count. */
SW_FUNCTION uint64_t bits_below(int64_t count) {
    return count <= 0 ? 0 : count >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << count) - 1;
}

/* The items from extent[0] up to extent[1]. */
SW_FUNCTION uint64_t bits_within(const int64_t *extent, int64_t i) {
    extent = (const int64_t *)sw_memory((int64_t)extent);
    return bits_below(extent[1] - i) & ~bits_below(extent[0] - i);
}

/* The items that lie in a segment. */
SW_FUNCTION uint64_t inside_from(const int64_t *params, int64_t i) {
    if (SW_HEADS == SW_HEADS_OF_RANGES) return bits_from(SW_HEAD_ARGS.inside, i);
    return SW_HEADS == SW_HEADS_OF_BOUNDARIES ? bits_within(SW_HEAD_ARGS.extent, i) : ~(uint64_t)0;
}

#define is_inside(params, i) (inside_from(params, i) & 1)

/* The items that start a segment or lie in a gap. Reports ranges that overlap. */
SW_FUNCTION uint64_t heads_from(const int64_t *params, int64_t i) {
    if (SW_HEADS == SW_HEADS_OF_ROWS) {
        const int64_t length = SW_HEAD_ARGS.row_length;
        uint64_t heads = 0;
        for (int64_t at = length - 1 - (i + length - 1) % length; at < 64; at += length)
            heads |= (uint64_t)1 << at;
        return heads;
    }
    /* An item is inside if an odd number of ranges are open there. So a range that starts within
     * another seems to start in a gap, which is how an overlap shows. */
    const uint64_t starts = bits_from(SW_HEAD_ARGS.starts, i), outside = ~inside_from(params, i);
    if (starts & outside) sw_report(params, SW_BAD_SEGMENT);
    return starts | outside;
}

/* Under SW_HEADS_OF_ROWS, the row that holds item `i`. */
#define SW_ROW_OF(i) ((i) / SW_HEAD_ARGS.row_length)
