// Moves a tile's items between threads through padded shared memory, like CUB's BlockExchange,
// BlockShuffle and WarpExchange. Every thread of the group calls each function. Only the first
// `valid` places of the tile are read and written.
#pragma once
#include "layout.cuh"

namespace swath {

// Shared storage for a tile, indexed by place. It may be reused after the group's next barrier.
template <class T, int THREADS, int ITEMS> struct ExchangeStorage {
    // If a thread's items fill an even number of vectors, blocked accesses would have bank
    // conflicts. There is then one item of padding after each ROW items.
    static constexpr int ROW = sizeof(T) <= 4 ? 32 : sizeof(T) <= 8 ? 16 : 8;
    static constexpr bool HAS_GAPS = ITEMS % 2 == 0 && ITEMS * sizeof(T) % 32 == 0;
    // The padded tile, and one more item that a merge may read ahead.
    alignas(16) alignas(
        T) Items<T, THREADS * ITEMS + (HAS_GAPS ? THREADS * ITEMS / ROW : 0) + 1> padded;

    SW_DEVICE T &operator[](int place) { return padded[place + gaps_before(place)]; }

    // The storage of the thread's item k. Where it can, it computes the index as that of item 0
    // plus a constant, which the compiler folds into the address.
    template <Layout LAYOUT> SW_DEVICE T &own(int k) {
        using Own = Places<LAYOUT, THREADS, ITEMS>;
        if constexpr (LAYOUT != BLOCKED || ROW % ITEMS == 0 || ITEMS % ROW == 0)
            return padded[Own::of(k) + gaps_before(Own::of(0)) + gaps_before(k * Own::STEP)];
        else
            return (*this)[Own::of(k)];
    }

    // Writes the thread's valid items to their places.
    template <Layout LAYOUT, class ArrayLike> SW_DEVICE void put(ArrayLike &&in, int valid) {
        const int count = Places<LAYOUT, THREADS, ITEMS>::count(valid);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (k < count) own<LAYOUT>(k) = static_cast<T>(in[k]);
    }

    // Reads the thread's valid items from their places.
    template <Layout LAYOUT, class ArrayLike> SW_DEVICE void take(ArrayLike &&out, int valid) {
        const int count = Places<LAYOUT, THREADS, ITEMS>::count(valid);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (k < count) out[k] = T(own<LAYOUT>(k));
    }

  private:
    static SW_DEVICE int gaps_before(unsigned place) { return HAS_GAPS ? int(place / ROW) : 0; }
};

// Rearranges a tile from the layout FROM to the layout TO.
template <Layout FROM, Layout TO, class T, int THREADS, int ITEMS, class ArrayLikeIn,
          class ArrayLikeOut>
SW_DEVICE void block_exchange(ExchangeStorage<T, THREADS, ITEMS> &shared, ArrayLikeIn &&in,
                              ArrayLikeOut &&out, int valid = WHOLE_TILE) {
    static_assert(extent_of<Items<T, ITEMS>, ArrayLikeIn, ArrayLikeOut> > 0);
    shared.template put<FROM>(in, valid);
    sync_group<FROM == STRIPED || TO == STRIPED ? THREADS : WARP_SIZE>();
    shared.template take<TO>(out, valid);
}

// Sends each item to the place that `places` gives it. The places have the layout of `in`, and must
// be a permutation of the valid ones.
template <Layout FROM, Layout TO, class T, int THREADS, int ITEMS, class ArrayLikeIn,
          class ArrayLikePlaces, class ArrayLikeOut>
SW_DEVICE void block_scatter(ExchangeStorage<T, THREADS, ITEMS> &shared, ArrayLikeIn &&in,
                             ArrayLikePlaces &&places, ArrayLikeOut &&out, int valid = WHOLE_TILE) {
    const int count = Places<FROM, THREADS, ITEMS>::count(valid);
#pragma unroll
    for (int k = 0; k < extent_of<Items<T, ITEMS>, ArrayLikeIn, ArrayLikePlaces, ArrayLikeOut>; k++)
        if (k < count) shared[static_cast<int>(places[k])] = static_cast<T>(in[k]);
    sync_group<THREADS>();
    shared.template take<TO>(out, valid);
}

// Rotates a tile: place i gets the item at place i + distance, modulo the number of valid places.
// The distance may be negative, and may differ from thread to thread.
template <Layout LAYOUT = BLOCKED, class T, int THREADS, int ITEMS, class ArrayLikeIn,
          class ArrayLikeOut>
SW_DEVICE void block_shuffle(ExchangeStorage<T, THREADS, ITEMS> &shared, ArrayLikeIn &&in,
                             ArrayLikeOut &&out, int distance, int valid = WHOLE_TILE) {
    using Own = Places<LAYOUT, THREADS, ITEMS>;
    constexpr int COUNT = extent_of<Items<T, ITEMS>, ArrayLikeIn, ArrayLikeOut>;
    const int count = Own::count(valid), size = valid < Own::TILE ? valid : Own::TILE;
    shared.template put<LAYOUT>(in, valid);
    sync_group<THREADS>();
    if (count == 0) return;
    distance %= size;
    if (distance < 0) distance += size;
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        const int place = Own::of(k) + distance;
        if (k < count) out[k] = T(shared[place < size ? place : place - size]);
    }
}

// Rearranges a warp's tile from the layout FROM to the layout TO. Each warp has its own storage.
template <Layout FROM, Layout TO, class T, int ITEMS, class ArrayLikeIn, class ArrayLikeOut>
SW_DEVICE void warp_exchange(ExchangeStorage<T, WARP_SIZE, ITEMS> &shared, ArrayLikeIn &&in,
                             ArrayLikeOut &&out, int valid = WHOLE_TILE) {
    block_exchange<FROM, TO>(shared, in, out, valid);
}

} // namespace swath
