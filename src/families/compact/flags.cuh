// The first phase of the tile kernel: each thread finds the partitions of its own items.
#pragma once
#include "common.h"

#include "device/thread_mask.cuh"
#include "swath/block/partial.cuh"

SW_TILED(keys_tile, compact_key_t);
SW_TILED(x_tile, value_t);

// These exist under SW_STAGED_ROWS and SW_PACKS_KEPT, and the last also in the modes that write
// every item.
SW_TILED(part0_tile, compact_key_t);
SW_TILED(part1_tile, compact_key_t);
SW_TILED(part2_tile, compact_key_t);
SW_TILED(out_tile, value_t);

// Item `at` of the tile, decoded from the input's stages.
template <class Input> SW_DEVICE auto staged_item(const int64_t *params, const Tile &tile, int at) {
    Strip<typename Input::Arrays, 1> strip;
    strip.load(at);
    return Input::at(params, tile.first + at, strip, 0);
}

// For each partition, a mask of the thread's items that go there.
struct ThreadFlags {
    Mask of_partition[SW_PARTITIONS] = {};
    swath::Slot<compact_key_t> previous; // The key before the next one to classify.
    Mask inside = ~Mask(0);              // The items that lie in a segment, and not in a gap.

    // Reads what the tile's stages will not hold: the key before the tile, or the head flags. It is
    // called before the tile is loaded, so that the two waits overlap.
    SW_DEVICE ThreadFlags(const int64_t *params, const Tile &tile) {
        if (SW_RULE == SW_BY_RUNS && threadIdx.x == 0 && tile.first > 0)
            previous.value = keys_at(params, tile.first - 1);
        const int first = int(threadIdx.x) * tile.thread_items;
        if (SW_MARKS_KEPT && args_of(params)->extent)
            inside = Mask(bits_within(args_of(params)->extent, tile.first + first));
        if (!SW_HEADS || first >= tile.count) return;
        const int count =
            tile.count - first < tile.thread_items ? tile.count - first : tile.thread_items;
        of_partition[0] = Mask(heads_from(params, tile.first + first) & bits_below(count));
        inside = Mask(inside_from(params, tile.first + first) | ~bits_below(count));
    }

    // Sets the masks from the staged keys.
    SW_DEVICE void classify_keys(const int64_t *params, const Tile &tile) {
        const int first = int(threadIdx.x) * tile.thread_items;
        if (SW_RULE == SW_BY_RUNS && first > 0 && first < tile.count)
            previous.value = staged_item<keys_tile>(params, tile, first - 1);
        for_strips(tile, [&](int at, auto length) {
            constexpr int COUNT = decltype(length)::value;
            Strip<keys_tile::Arrays, COUNT> strip;
            strip.load(at);
            unsigned flagged[SW_PARTITIONS] = {};
#pragma unroll
            for (int j = 0; j < COUNT; j++) {
                const compact_key_t key = keys_tile::at(params, tile.first + at + j, strip, j);
#if SW_RULE == SW_BY_RUNS
                const int p = (j || at || tile.first) && same_run(params, previous.value, key);
                previous.value = key;
#else
                const int p = classify(params, key);
#endif
                for (int k = 0; k < SW_PARTITIONS; k++) flagged[k] |= p == k ? 1U << j : 0;
            }
            for (int k = 0; k < SW_PARTITIONS; k++)
                of_partition[k] |= Mask(flagged[k]) << (at - first);
        });
        if (SW_MARKS_KEPT) of_partition[0] &= inside;
    }

    // Stores the masks of partition 0 in `kept_bits`. A warp's masks make a word for each item that
    // one thread has, and a lane collects a word from the lanes whose items lie in it.
    SW_DEVICE void mark_kept(const int64_t *params, const Tile &tile) const {
        const int items = tile.thread_items, warp_words = swath::warp_index() * items;
#pragma unroll 1
        for (int word = swath::lane_index(); word - swath::lane_index() < items; word += 32) {
            int lane = int((float(32 * word) + 0.5F) * tile.inverse),
                got = items * (lane + 1) - 32 * word;
            auto bits = unsigned(swath::shuffle_from(of_partition[0], lane % 32) >> (items - got));
#pragma unroll 1
            for (int most = 31; most > 0; most -= items, got += items) {
                const auto next = unsigned(swath::shuffle_from(of_partition[0], ++lane % 32));
                if (got < 32) bits |= next << got;
            }
            if (word < items && 32 * (warp_words + word) < tile.count)
                SW_KEPT_BITS[tile.first / 32 + warp_words + word] = bits;
        }
    }
};
