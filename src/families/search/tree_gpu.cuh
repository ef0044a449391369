// A search of many needles in a static B+ tree, which a first kernel builds over the sorted items.
//
// Level 0 is the items themselves, where they lie. Level L holds the last key of every FAN^L items,
// so a step down reads one node of FAN adjacent keys, and all levels but the items tend to stay in
// the L2 cache. The top of the tree is instead a binary search tree in heap (Eytzinger) order, from
// slot 1, which each block copies to shared memory.
//
// Scratch has the heap, then the levels from the highest down to 1. An entry for an item past the
// end holds the last item's key.
#include "families/search/keys.h"
#include "swath/block/votes.cuh"

#if SW_HAS_WIDE_PLACES
using place_t = uint64_t;
#else
using place_t = uint32_t;
#endif

constexpr int FAN = 1 << SW_FAN_BITS;

// The key of item `i` of the launch's line.
SW_DEVICE order_key_t line_key(const int64_t *params, int64_t i) {
    return sorted_key(params, (SW_HAS_LINES ? args_of(params)->first_item : 0) + i);
}

// The length of a level whose last place is `last`, in whole nodes so that the next is aligned.
SW_DEVICE int64_t padded_length(place_t last) { return int64_t(last | (FAN - 1)) + 1; }

// The tree has the fewest levels that leave the heap at most SW_HEAP_BITS of an item's index.
struct TreeShape {
    int levels;    // Below the heap, with the items; 0 if the heap has every item.
    int heap_bits; // The steps of a search in the heap.

    SW_DEVICE explicit TreeShape(const int64_t *params) {
        const int bits = swath::highest_bit((unsigned long long)SORTED_COUNT - 1) + 1;
        levels = bits > SW_HEAP_BITS ? (bits - SW_HEAP_BITS - 1) / SW_FAN_BITS + 1 : 0;
        heap_bits = bits - levels * SW_FAN_BITS;
    }
    SW_DEVICE int64_t heap_length() const { return padded_length((1U << heap_bits) - 1); }
};

SW_DEVICE place_t at_most(place_t place, place_t most) { return place < most ? place : most; }

SW_DEVICE place_t last_in_level(const int64_t *params, int level) {
    return place_t(SORTED_COUNT - 1) >> level * SW_FAN_BITS;
}

// The index of the item whose key belongs in that entry of scratch. It may be past the end.
SW_DEVICE int64_t item_behind(const int64_t *params, int64_t entry) {
    const TreeShape shape(params);
    if (entry >> shape.heap_bits == 0) {
        const int depth = swath::highest_bit(unsigned(entry) | 1);
        // NOLINTBEGIN(clang-analyzer-core.BitwiseShift): 0 <= depth < heap_bits.
        const int64_t middle = 2 * (entry & ((1 << depth) - 1)) + 1;
        return (middle << (shape.heap_bits - 1 - depth + shape.levels * SW_FAN_BITS)) - 1;
        // NOLINTEND(clang-analyzer-core.BitwiseShift)
    }
    entry -= shape.heap_length();
    for (int level = shape.levels - 1; level > 0 && entry >= 0; level--) {
        const int64_t length = padded_length(last_in_level(params, level));
        if (entry < length) return ((entry + 1) << level * SW_FAN_BITS) - 1;
        entry -= length;
    }
    return SORTED_COUNT;
}

SW_KERNEL(build_tree, SW_THREADS) {
    const int64_t *params = launch.params;
    const int64_t entry = int64_t(blockIdx.x) * SW_THREADS + threadIdx.x;
    if (entry >= launch.step.count) return;
    const int64_t item = item_behind(params, entry);
    static_cast<order_key_t *>(launch.args.tree)[entry] =
        line_key(params, item < SORTED_COUNT ? item : SORTED_COUNT - 1);
}

// A level above the items, whose keys a lane reads WIDTH at a time.
struct Level {
    static constexpr int SIZE = sizeof(order_key_t);
    static constexpr int WIDTH = 16 % SIZE ? 1 : 16 / SIZE < FAN ? 16 / SIZE : FAN;
    const order_key_t *keys;
    place_t last;

    SW_DEVICE order_key_t at(const int64_t *, place_t place) const { return keys[place]; }
    SW_DEVICE void read(const int64_t *, place_t place, order_key_t (&into)[WIDTH]) const {
        using Unit = swath::Unit<WIDTH * SIZE>;
        if constexpr (WIDTH == 1) {
            into[0] = keys[place];
        } else {
            const Unit unit = *reinterpret_cast<const Unit *>(keys + place);
            memcpy(into, &unit, sizeof unit);
        }
    }
};

// Level 0. It has no padding, so places past the end are clamped.
struct ItemLevel {
    static constexpr int WIDTH = 1;
    place_t last;

    SW_DEVICE order_key_t at(const int64_t *params, place_t place) const {
        return line_key(params, int64_t(at_most(place, last)));
    }
    SW_DEVICE void read(const int64_t *params, place_t place, order_key_t (&into)[WIDTH]) const {
        into[0] = at(params, place);
    }
};

// Goes from a node to the needle's place in the node's level, which is its node in the level below.
// Each lane makes a binary search of its own node, which suits a warp that is in few nodes.
template <class Keys>
SW_DEVICE place_t descend_by_lane(const int64_t *params, Keys keys, place_t node,
                                  const order_key_t &needle) {
    place_t place = node * FAN;
#pragma unroll
    for (int half = FAN / 2; half > 0; half /= 2)
        if (goes_before(params, keys.at(params, place + half - 1), needle)) place += half;
    return at_most(place, keys.last);
}

// Goes from a node to the needle's place in the node's level. A team of adjacent lanes reads each
// member's node in one coalesced load, and counts by ballot the keys that go before that member's
// needle. Every lane of the warp calls it.
template <class Keys>
SW_DEVICE place_t descend_by_team(const int64_t *params, Keys keys, place_t node,
                                  const order_key_t &needle) {
    constexpr int WIDTH = Keys::WIDTH, TEAM = FAN / WIDTH;
    const int rank = swath::lane_index() % TEAM, leader = swath::lane_index() - rank;
    order_key_t read[TEAM][WIDTH];
#pragma unroll
    for (int k = 0; k < TEAM; k++)
        keys.read(params, swath::shuffle_from(node, leader + k) * FAN + rank * WIDTH, read[k]);
    unsigned mine[WIDTH] = {};
#pragma unroll
    for (int k = 0; k < TEAM; k++) {
        const order_key_t theirs = swath::shuffle_from(needle, leader + k);
#pragma unroll
        for (int j = 0; j < WIDTH; j++) {
            const unsigned votes = swath::warp_ballot(goes_before(params, read[k][j], theirs));
            mine[j] = k == rank ? votes : mine[j];
        }
    }
    place_t place = node * FAN;
#pragma unroll
    for (const unsigned votes : mine)
        place += swath::count_bits(votes & ((1U << TEAM) - 1) << leader);
    return at_most(place, keys.last);
}

// Goes from a node of the highest level, whose keys are at `keys`, to a place among the items.
template <bool BY_TEAM>
SW_DEVICE place_t descend(const int64_t *params, int levels, const order_key_t *keys, place_t place,
                          const order_key_t &needle) {
#pragma unroll 1
    for (int index = levels - 1; index > 0; index--) {
        const Level level{keys, last_in_level(params, index)};
        place = BY_TEAM ? descend_by_team(params, level, place, needle)
                        : descend_by_lane(params, level, place, needle);
        keys += padded_length(level.last);
    }
    const ItemLevel items{last_in_level(params, 0)};
    return BY_TEAM && SW_ITEMS_ARE_DENSE ? descend_by_team(params, items, place, needle)
                                         : descend_by_lane(params, items, place, needle);
}

// The needle's place, but at most that of the last item. A warp whose needles are in few nodes, as
// sorted needles are, has coalesced loads without teams. Every lane of the warp calls it.
SW_DEVICE place_t place_of(const int64_t *params, TreeShape shape, const order_key_t *heap,
                           const order_key_t *tree, const order_key_t &needle) {
    constexpr int FEW_NODES = 8;
    unsigned slot = 1;
    for (int depth = 0; depth < shape.heap_bits; depth++)
        slot = 2 * slot + goes_before(params, heap[slot], needle);
    const place_t node =
        at_most(slot - (1U << shape.heap_bits), last_in_level(params, shape.levels));
    if (shape.levels == 0) return node;
    tree += shape.heap_length();
    if (swath::count_bits(swath::warp_ballot(node != swath::shuffle_up(node, 1))) < FEW_NODES)
        return descend<false>(params, shape.levels, tree, node, needle);
    return descend<true>(params, shape.levels, tree, node, needle);
}

SW_RESIDENT_KERNEL(search_tree, SW_THREADS, SW_BLOCKS_PER_MULTIPROCESSOR) {
    const int64_t *params = launch.params, count = launch.step.count;
    const int64_t first = SW_HAS_LINES ? launch.step.first : 0;
    const TreeShape shape(params);
    const auto *tree = static_cast<const order_key_t *>(launch.args.tree);
    auto *heap = reinterpret_cast<order_key_t *>(swath::dynamic_shared());
    for (int slot = int(threadIdx.x); slot < 1 << shape.heap_bits; slot += SW_THREADS)
        heap[slot] = tree[slot];
    __syncthreads();

    // A grid-stride loop, which loads each needle a turn early. A lane past the last needle stays
    // in it, since its team needs it.
    const order_key_t last = line_key(params, SORTED_COUNT - 1);
    const int64_t stride = int64_t(gridDim.x) * SW_THREADS;
    int64_t i = int64_t(blockIdx.x) * SW_THREADS + threadIdx.x;
    order_key_t next = i < count ? needle_key(params, first + i) : last;
    for (; i - threadIdx.x < count; i += stride) {
        const order_key_t needle = next;
        if (i + stride < count) next = needle_key(params, first + i + stride);
        const place_t place = place_of(params, shape, heap, tree, needle);
        if (i < count)
            out_put(params, first + i,
                    goes_before(params, last, needle) ? SORTED_COUNT : int64_t(place));
    }
}
