// Stages a tile through shared memory: bulk copies to and from global memory at any alignment, and
// vector moves between shared memory and registers with no bank conflicts. Where CUB's transposing
// loads pad shared memory, these use an XOR swizzle.
#pragma once
#include "array_like.cuh"
#include "bulk_copier.cuh"
#include "warp.cuh"

namespace swath {

// The XOR swizzle for a thread that moves COUNT consecutive units. Eight lanes move 16-byte vectors
// in one transaction, and conflict if their data lie a multiple of 32 bytes apart. They do not if
// each lane visits its vectors in the order k ^ of_lane().
template <int COUNT, int UNIT_BYTES> struct Swizzle {
    static constexpr int WAYS = UNIT_BYTES < 16 ? 1 : COUNT % 8 ? COUNT & -COUNT : 8;

    static SW_DEVICE int of_lane() { return lane_index() % 8 * WAYS / 8; }

    // Swaps each units[k] with units[k ^ of_lane()]. Registers cannot be indexed at run time, so it
    // takes a conditional swap for each bit.
    template <class ArrayLike> static SW_DEVICE void permute(ArrayLike &units) {
#pragma unroll
        for (int bit = 1; bit < WAYS; bit *= 2) {
            const bool swap = of_lane() & bit;
#pragma unroll
            for (int k = 0; k < COUNT; k++) {
                if (k & bit) continue;
                const auto low = units[k], high = units[k | bit];
                units[k] = swap ? high : low;
                units[k | bit] = swap ? low : high;
            }
        }
    }
};

// Fills `units` from consecutive shared memory. There are no bank conflicts if neighbouring
// threads' addresses are an odd multiple of the size of `units` apart.
template <class U, class ArrayLike> SW_DEVICE void load_units(const U *shared, ArrayLike &&units) {
    using Swizzled = Swizzle<extent_of<ArrayLike>, sizeof(U)>;
#pragma unroll
    for (int k = 0; k < extent_of<ArrayLike>; k++) units[k] = shared[k ^ Swizzled::of_lane()];
    Swizzled::permute(units);
}

// Stores `units` to consecutive shared memory, with no bank conflicts if neighbouring threads'
// addresses are an odd multiple of its size apart. It leaves `units` permuted.
template <class U, class ArrayLike> SW_DEVICE void store_units(U *shared, ArrayLike &&units) {
    using Swizzled = Swizzle<extent_of<ArrayLike>, sizeof(U)>;
    Swizzled::permute(units);
#pragma unroll
    for (int k = 0; k < extent_of<ArrayLike>; k++) shared[k ^ Swizzled::of_lane()] = units[k];
}

// Copies `bytes` of global memory, at any address, to or from a tile in shared memory. The tile is
// aligned to 16 bytes, and has 16 extra bytes at its end. The aligned body moves in vectors and the
// bytes at either end singly, so no global byte outside the range is touched. Every thread of the
// block calls each member except store_by().
//
// To load, call load(), BulkCopier::finish_loads() and remove_skew().
// To store, call BulkCopier::begin_stores(), store() and BulkCopier::finish_stores().
template <int THREADS> class TileCopy {
  public:
    SW_DEVICE TileCopy(unsigned char *tile, unsigned char *global, int bytes)
        : tile(tile), global(global), bytes(bytes) {}

    // Starts the load. The bytes land skew() bytes into the tile, so that both sides of the copy
    // have the same alignment.
    SW_DEVICE void load(BulkCopier<THREADS> &copier, bool streaming = false) const {
        if (body()) copier.load(tile + skew() + head(), global + head(), body(), streaming);
        if (!SW_RARELY(skew() || bytes % 16)) return;
        const int at = edge_byte(static_cast<int>(threadIdx.x) - (THREADS - WARP_SIZE));
        if (at >= 0) tile[skew() + at] = global[at];
    }

    // Shifts the loaded bytes down to the start of the tile. It has block barriers only if the
    // global address is misaligned.
    SW_DEVICE void remove_skew() const {
        if (!SW_RARELY(skew())) return;
        auto *vectors = reinterpret_cast<Vector *>(tile);
        const int count = (bytes + 15) / 16, share = (count + THREADS - 1) / THREADS | 1;
        const int first = static_cast<int>(threadIdx.x) * share;
        const int end = first + share < count ? first + share : count;
        Vector low = {}, last = {};
        if (first < end) low = vectors[first], last = vectors[end];
        __syncthreads();
#pragma unroll 1
        for (int v = first; v < end; v++) {
            Vector high = last;
            if (v + 1 < end) high = vectors[v + 1];
            vectors[v] = bytes_from(low, high, skew());
            low = high;
        }
        __syncthreads();
    }

    SW_DEVICE void store(BulkCopier<THREADS> &copier) const {
        if (SW_RARELY(skew() || bytes % 16))
            store_by<THREADS>(static_cast<int>(threadIdx.x));
        else if (bytes)
            copier.store(global, tile, bytes);
    }

    // Stores the tile using only a group of GROUP threads, at least 32, in which this thread has
    // index `rank`. The tile may then have any alignment.
    template <int GROUP> SW_DEVICE void store_by(int rank) const {
        const int offset = static_cast<int>(reinterpret_cast<size_t>(tile + head()) % 16);
        const auto *from = reinterpret_cast<const Vector *>(tile + head() - offset);
        auto *to = reinterpret_cast<Vector *>(global + head());
#pragma unroll 2
        for (int v = rank; v < body() / 16; v += GROUP)
            to[v] = bytes_from(from[v], from[v + (offset != 0)], offset);
        const int at = edge_byte(rank);
        if (at >= 0) global[at] = tile[at];
    }

    SW_DEVICE void prefetch(BulkCopier<THREADS> &copier) const {
        if (body()) copier.prefetch(global + head(), body());
    }

  private:
    unsigned char *tile, *global;
    int bytes;

    // The global address modulo 16, the bytes before the first aligned vector, and the bytes in
    // whole vectors.
    SW_DEVICE int skew() const { return static_cast<int>(reinterpret_cast<size_t>(global) % 16); }
    SW_DEVICE int head() const { return (-skew() & 15) < bytes ? -skew() & 15 : bytes; }
    SW_DEVICE int body() const { return (bytes - head()) & ~15; }

    // The offset of byte number `rank` among those before and after the body, or -1 if there is
    // none.
    SW_DEVICE int edge_byte(int rank) const {
        const int at = rank < head() ? rank : rank + body();
        return rank >= 0 && at < bytes ? at : -1;
    }

    // The 16 bytes that start `offset` bytes into the concatenation of `low` and `high`.
    static SW_DEVICE Vector bytes_from(const Vector &low, const Vector &high, int offset) {
        unsigned word[8] = {low.word[0],  low.word[1],  low.word[2],  low.word[3],
                            high.word[0], high.word[1], high.word[2], high.word[3]};
#pragma unroll
        for (int k = 0; k < 6; k++) word[k] = offset & 8 ? word[k + 2] : word[k];
#pragma unroll
        for (int k = 0; k < 5; k++) word[k] = offset & 4 ? word[k + 1] : word[k];
        Vector result;
#pragma unroll
        for (int k = 0; k < 4; k++)
            result.word[k] = __funnelshift_r(word[k], word[k + 1], offset % 4 * 8);
        return result;
    }
};

} // namespace swath
