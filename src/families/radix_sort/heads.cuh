// The shape of a finishing block, and where segments start within its piece.
#pragma once
#include "families/radix_sort/queue.cuh"

namespace finish {

constexpr int THREADS = SW_FINISH_THREADS, WARPS = THREADS / WARP_SIZE;
constexpr int ROWS = (PIECE_ITEMS + THREADS - 1) / THREADS, PLACES = ROWS * THREADS;
constexpr int HEAD_WORDS = PLACES / 32 + 2;
static_assert(HEAD_WORDS <= THREADS, "each word of heads needs a thread");

// A bit for each place, set where a segment starts and from the piece's end on.
struct Heads {
    struct alignas(8) Word {
        unsigned bits, earlier; // How many heads come before these.
    } words[SW_HEADS ? HEAD_WORDS : 1];
    SumsBefore<THREADS> sums;

    SW_DEVICE bool at(int place) const { return words[place / 32].bits >> place % 32 & 1; }
    SW_DEVICE unsigned from(int place) const {
        return __funnelshift_r(words[place / 32].bits, words[place / 32 + 1].bits, place);
    }
    // Counted from 1.
    SW_DEVICE unsigned segment_of(int place) const {
        const Word word = words[place >> 5];
        return word.earlier + __popc(word.bits << (31 - lane_of(place)));
    }
    static SW_DEVICE int lane_of(int place) { return place & 31; }

    // Every thread gives its word, and it is a barrier. After the next, the others may be called.
    // Returns whether a segment may be too long for swaps alone. If so, it lists all `starts`.
    SW_DEVICE bool set(unsigned own, int count, uint16_t *starts) {
        const int thread = own_thread(), inside = count - 32 * thread;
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

} // namespace finish
