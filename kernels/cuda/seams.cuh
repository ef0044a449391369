// The check of common/fold_check.h in a tile kernel. Each thread folds its items from the prefix
// that it was given, and must arrive at the prefix of the next thread, or of the next block.
#pragma once
#include "common/fold_check.h"
#include "cuda/launch_fold.cuh"

#if SW_CHECKS_FOLD
#define FOLD_KERNEL(name) SW_RESIDENT_KERNEL(name, THREADS, SW_RESIDENT_BLOCKS)

struct SeamsShared {
    swath::Slot<acc_t> of_warp[THREADS / swath::WARP_SIZE]; // Its first thread's prefix.
    swath::Slot<acc_t> after_block;
};

// This thread's items in a tile, of which `origin` is the first of their lane or an earlier one.
SW_DEVICE stretch_t own_stretch(const Tile &tile, int thread, int64_t origin) {
    const int first = thread * tile.thread_items, left = tile.count - first;
    return {tile.first + first, left < tile.thread_items ? left : tile.thread_items, 1,
            tile.first + first - origin};
}

// Each `stretch` argument is a function, which is called only to examine a difference.
class Seams {
  public:
    // The first `valid` threads have items, which follow `before`. The last of them gets from
    // after_block() what it must arrive at.
    template <class After>
    SW_DEVICE Seams(SeamsShared &shared, const acc_t &before, int valid, After after_block)
        : shared(shared), before(before), valid(valid) {
        if (swath::lane_index() == 0) shared.of_warp[swath::warp_index()].value = before;
        if (is_last_thread()) shared.after_block.value = after_block();
    }

    // Every thread calls it, after a block barrier. It `applies` where `total` depends on `before`.
    template <class Stretch>
    SW_DEVICE void check_threads(const int64_t *w, const acc_t &total, bool applies,
                                 Stretch stretch) const {
        acc_t next = swath::shuffle_down(before, 1);
        if (!applies || int(threadIdx.x) >= valid) return;
        if (is_last_thread())
            next = shared.after_block.value;
        else if (swath::lane_index() == swath::WARP_SIZE - 1)
            next = shared.of_warp[swath::warp_index() + 1].value;
        CHECK_TOTAL(w, total, next, before, SW_THREAD_ITEMS, stretch());
    }

    // Where blocks leave their last totals, after the board of a launch's scan of T.
    template <class T> static SW_DEVICE Board<acc_t> board(const sw_step &step) {
        return Board<T>(step).template following<acc_t>(step);
    }

    template <class T> SW_DEVICE void publish(const sw_step &step, const acc_t &total) const {
        if (is_last_thread() && !is_last_block()) board<T>(step).publish(blockIdx.x, total);
    }

    // Compares what the previous block published with this one's `prefix`, in the calling thread.
    template <class T, class Stretch>
    static SW_DEVICE void check_blocks(const sw_launch &launch, const acc_t &prefix,
                                       Stretch stretch) {
        if (blockIdx.x == 0) return;
        swath::Slot<acc_t> arrived;
        board<T>(launch.step).await(blockIdx.x - 1, arrived.value);
        CHECK_TOTAL(launch.words, arrived.value, prefix, arrived.value, SW_THREAD_ITEMS, stretch());
    }

    // Both checks, for a block whose first thread's prefix is the block's. The second falls to
    // the last warp, since thread 0 may be waiting for the tile's stores.
    template <class T, class Stretch>
    SW_DEVICE void check(const sw_launch &launch, const acc_t &total, bool applies,
                         Stretch stretch_of) const {
        check_threads(launch.words, total, applies, [&] { return stretch_of(int(threadIdx.x)); });
        if (threadIdx.x == THREADS - 1)
            check_blocks<T>(launch, shared.of_warp[0].value, [&] { return stretch_of(0); });
    }

  private:
    SeamsShared &shared;
    acc_t before;
    int valid;

    SW_DEVICE bool is_last_thread() const { return int(threadIdx.x) == valid - 1; }
};

// Runs store(), which begins with a block barrier, and check(). The check overlaps the stores,
// unless it may read again the items that they replace.
template <class Store, class Check> SW_DEVICE void store_and_check(Store store, Check check) {
    if (!SW_CHECKS_FLOATS) store();
    if (SW_CHECKS_FLOATS) __syncthreads();
    check();
    if (SW_CHECKS_FLOATS) store();
}
#else
#define FOLD_KERNEL(name) SW_KERNEL(name, THREADS)

struct SeamsShared {};
#endif
