// The shape of a block of the block sort, and the head flags of its small bucket in shared memory.
#pragma once
#include "families/radix_sort/buckets.cuh"

namespace block_sort {

constexpr int THREADS = SW_BLOCK_SORT_THREADS, WARPS = THREADS / WARP_SIZE;
// A thread's items, and the block's.
constexpr int ITEMS = (SMALL_BUCKET_ITEMS + THREADS - 1) / THREADS, SLOTS = ITEMS * THREADS;
constexpr int HEAD_WORDS = SLOTS / 32 + 2;
static_assert(HEAD_WORDS <= THREADS, "each word of heads needs a thread");

// A bit for each slot, set where a segment starts and from the bucket's end on.
struct Heads {
    struct alignas(8) Word {
        unsigned bits, earlier; // How many heads come before these.
    } words[SW_HEADS ? HEAD_WORDS : 1];
    ExclusiveSum<THREADS> sums;

    SW_DEVICE bool at(int slot) const { return words[slot / 32].bits >> slot % 32 & 1; }
    // The 32 flags from `slot` on.
    SW_DEVICE unsigned from(int slot) const {
        return __funnelshift_r(words[slot / 32].bits, words[slot / 32 + 1].bits, slot);
    }
    // The number of the slot's segment, counted from 1.
    SW_DEVICE unsigned segment_of(int slot) const {
        const Word word = words[slot >> 5];
        return word.earlier + __popc(word.bits << (31 - bit_of(slot)));
    }
    static SW_DEVICE int bit_of(int slot) { return slot & 31; }

    // Takes a word of flags from every thread, and is a barrier. The other members may be called
    // after a further barrier. Returns whether some aligned 16 slots have no head, so that a
    // segment may be too long for swaps alone. If so, it lists the `starts` of all segments, and
    // the end of the last.
    SW_DEVICE bool set(unsigned own, int count, uint16_t *starts) {
        const int thread = thread_index(), inside = count - 32 * thread;
        own |= (thread == 0) | (inside <= 0 ? ~0U : inside < 32 ? ~0U << inside : 0);
        const unsigned given = sums.give(__popc(own));
        const bool has_long = __syncthreads_or(!(own & 0xffff) || !(own >> 16));
        unsigned earlier = sums.get(given);
        if (thread < HEAD_WORDS) words[thread] = {own, earlier};
        if (inside < 31) own &= inside < 0 ? 0 : (2U << inside) - 1;
#pragma unroll 1
        for (; own && has_long; own &= own - 1)
            starts[earlier++] = uint16_t(32 * thread + __ffs(int(own)) - 1);
        return has_long;
    }
};

} // namespace block_sort
