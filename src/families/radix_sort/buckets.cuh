// The lists in scratch of the buckets that await a scatter pass, and of the small buckets that
// await the block sort. Any thread may append to them. Nothing checks their capacity: plan_lists()
// in gpu_plan.c sizes them for the worst keys, so a change in what is listed must be made there
// too.
#pragma once
#include "families/radix_sort/collectives.cuh"
#include "families/radix_sort/tile.cuh"
#include "swath/block/atomics.cuh"

// Whether there may be several batches.
#define SW_DEFERS (SW_MOST_BATCHES > 1)

// A place within a bucket.
#if SW_LONG_POSITIONS
using position_t = uint64_t;
#else
using position_t = uint32_t;
#endif

constexpr int SMALL_BUCKET_ITEMS = SW_SMALL_BUCKET_ITEMS, WINDOW = SW_WINDOW, TILE = SW_TILE;
static_assert(WINDOW <= 1 << 14, "a deferred bucket's offset must fit its bits");

SW_DEVICE sw_sort_state &state_of(const int64_t *params) {
    return *in_scratch(args_of(params)->state);
}

// Lists a small bucket, for the block sort.
SW_DEVICE void add_small_bucket(const int64_t *params, int64_t start, int64_t count, int word,
                                int location) {
    in_scratch(
        args_of(params)->small_buckets)[swath::atomic_add(&state_of(params).small_buckets, 1)] = {
        start, int(count), int16_t(word), int8_t(location), false};
}

// A bucket that has not been counted or listed.
SW_DEVICE sw_bucket bucket_of(int64_t start, int64_t count, word_t low, word_t high, int word,
                              int location) {
    return {start, count, low, high, ~uint64_t(0), 0, int16_t(word), uint8_t(location)};
}

// Whether one block both counts the bucket and scatters it, with no phase between.
SW_DEVICE bool is_fused(const sw_bucket &bucket) { return bucket.tiles <= SW_FUSED_TILES; }

// Whether the bucket's counts go in rows that belong to its block, and not in rows of its own.
SW_DEVICE bool uses_block_rows(const int64_t *params, const sw_bucket &bucket) {
    return is_fused(bucket) && args_of(params)->block_rows;
}

// Leaves the bucket to the batch where it starts. Its bounds are dropped, and counting finds them
// again.
SW_DEVICE void defer(const int64_t *params, const sw_bucket &bucket) {
    in_scratch(args_of(params)->deferred)[bucket.start / WINDOW] = {
        uint64_t(bucket.count), uint64_t(bucket.start % WINDOW), bucket.location, bucket.all_equal};
}

// Lists a bucket of more than SMALL_BUCKET_ITEMS for the level of this parity, and cuts it into
// tiles and chunks. If its words are all the same, it goes on to its keys' next word; after the
// last, its keys are all equal, and need only be written out.
SW_DEVICE void add_bucket(const int64_t *params, unsigned level, sw_bucket bucket) {
    if (bucket.low == bucket.high) {
        bucket.needs_next_word = bucket.word + 1 < word_count(params);
        bucket.all_equal = !bucket.needs_next_word;
        bucket.word += bucket.needs_next_word;
        bucket.low = 0, bucket.high = SW_TOP_WORD;
        if (bucket.all_equal && is_in_outputs(bucket.location)) return;
    }
    if (SW_DEFERS && bucket.start >= args_of(params)->batch_end) return defer(params, bucket);
    sw_level &listed = state_of(params).levels[level];
    const unsigned most_chunks = unsigned(args_of(params)->most_chunks);
    const unsigned tiles = unsigned(bucket.is_sampled ? args_of(params)->first_tiles
                                                      : (bucket.count + TILE - 1) / TILE);
    // The tiles are equally long, and a multiple of 32 items.
    bucket.tile_items = int((position_t(bucket.count - 1) / tiles | 31) + 1);
    bucket.tiles = int(position_t(bucket.count - 1) / bucket.tile_items + 1);
    bucket.chunk_tiles =
        larger(int(args_of(params)->chunk_tiles), int((bucket.tiles - 1) / most_chunks + 1));
    if (is_fused(bucket)) bucket.chunk_tiles = bucket.tiles;
    if (!uses_block_rows(params, bucket))
        bucket.first_row = int(swath::atomic_add(&listed.rows, bucket.tiles));
    bucket.chunks = int((bucket.tiles - 1U) / bucket.chunk_tiles + 1);
    bucket.first_chunk = int(swath::atomic_add(&listed.chunks, bucket.chunks));
    const unsigned number = swath::atomic_add(&listed.buckets, 1);
    in_scratch(args_of(params)->buckets[level])[number] = bucket;
    sw_chunk *chunks = in_scratch(args_of(params)->chunks[level]) + bucket.first_chunk;
#pragma unroll 1
    for (int k = 0; k < bucket.chunks; k++) chunks[k] = {number, 0};
}

// Lists the bucket that was deferred in the window, if there is one.
SW_DEVICE void resume(const int64_t *params, int64_t window) {
    const sw_deferred slot = in_scratch(args_of(params)->deferred)[window];
    if (slot.count == 0) return;
    const int64_t start = window * WINDOW + int64_t(slot.offset);
    add_bucket(params, 0,
               bucket_of(start, int64_t(slot.count), 0, slot.all_equal ? 0 : SW_TOP_WORD, 0,
                         slot.location));
}
