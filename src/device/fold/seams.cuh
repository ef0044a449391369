// The check of device/fold/check.h in a tile kernel. A seam is where one thread's or block's items
// end and the next one's begin. Each thread folds its items from the prefix that the scan gave it,
// and must arrive at the prefix that the scan gave to the thread after the seam.
#pragma once
#include "device/fold/check.h"
#include "device/grid_fold.cuh"

#if SW_CHECKS_FOLD
#define FOLD_KERNEL(name) SW_RESIDENT_KERNEL(name, THREADS, SW_RESIDENT_BLOCKS)

struct SeamsShared {
    swath::Slot<acc_t> of_warp[THREADS / swath::WARP_SIZE]; // Its first thread's prefix.
    swath::Slot<acc_t> after_block;
    swath::Slot<acc_t> earlier_seam[2];
};

// This thread's items in a tile, of which `origin` is the first of their line or an earlier one.
SW_DEVICE item_range thread_range(const Tile &tile, int thread, int64_t origin) {
    const int first = thread * tile.thread_items, left = tile.count - first;
    return {tile.first + first, left < tile.thread_items ? left : tile.thread_items, 1,
            tile.first + first - origin};
}

// Floats in two prefixes have been rounded at the size of totals far away, so they get more slack.
constexpr int FAR_STEPS = 1 << 15;

// The seams between a block's threads. Here and below, `range` is a function that is called only
// to examine a difference.
class Seams {
  public:
    // The first `valid` threads have items, which follow `before` and whose own fold is `own`. The
    // last of them gets from after_block() what it must arrive at.
    template <class After>
    SW_DEVICE Seams(SeamsShared &shared, const acc_t &before, const acc_t &own, int valid,
                    After after_block)
        : shared(shared), before(before), own(own), valid(valid) {
        if (swath::lane_index() == 0) shared.of_warp[swath::warp_index()].value = before;
        if (is_last_thread()) shared.after_block.value = after_block();
    }

    SW_DEVICE bool is_last_thread() const { return int(threadIdx.x) == valid - 1; }

    // Every thread calls it, after a block barrier. It `applies` where `total` depends on `before`.
    template <class Range>
    SW_DEVICE void check(const int64_t *params, acc_t total, bool applies, Range range) const {
        acc_t next = swath::shuffle_down(before, 1);
        if (!applies || int(threadIdx.x) >= valid) return;
        if (is_last_thread())
            next = shared.after_block.value;
        else if (swath::lane_index() == swath::WARP_SIZE - 1)
            next = shared.of_warp[swath::warp_index() + 1].value;
        if constexpr (SW_CHECKS_FLOATS) {
            const acc_t joined = combine(params, before, own);
            CHECK_TOTAL(params, total, joined, before, SW_THREAD_ITEMS, own, before, range());
            total = joined;
        }
        CHECK_TOTAL(params, total, next, own, FAR_STEPS, own, before, range());
    }

  private:
    SeamsShared &shared;
    acc_t before, own;
    int valid;
};

// The seams between the blocks of a launch's scan of T, in two arrays of slots after the scan's
// own. Waiting for the previous block's last total would add a twentieth to every block's life. So
// a block leaves its prefix, and the block LAG later fetches the two while it looks back. Only the
// launch's last blocks check their own seams. `range` takes the index of the block after a seam.
template <class T> class BlockSeams {
  public:
    SW_DEVICE explicit BlockSeams(const sw_launch &launch)
        : params(launch.params),
          totals(LookBackState<T>(launch.step).template following<acc_t>(launch.step)),
          prefixes(totals.template following<acc_t>(launch.step)) {}

    SW_DEVICE void leave_prefix(const acc_t &prefix) const {
        if (threadIdx.x == 0 && blockIdx.x > 0) prefixes.publish(blockIdx.x, prefix);
    }

    // For the block's last thread.
    SW_DEVICE void leave_total(const acc_t &total) const {
        if (!is_last_block()) totals.publish(blockIdx.x, total);
    }

    // The comparison is left to check_lagging(), because a call to the search here would push the
    // variables of the kernel's loops out of its registers.
    SW_DEVICE void fetch_earlier(SeamsShared &shared) const {
        if (blockIdx.x > LAG && is_checker()) fetch(blockIdx.x - LAG, shared.earlier_seam);
    }

    template <class Range>
    SW_DEVICE void check_lagging(const SeamsShared &shared, Range range) const {
        if (blockIdx.x > LAG && is_checker()) compare(blockIdx.x - LAG, shared.earlier_seam, range);
        if (blockIdx.x + LAG >= gridDim.x) check_own(range);
    }

    // A barrier has followed leave_prefix().
    template <class Range> SW_DEVICE void check_own(Range range) const {
        if (blockIdx.x == 0 || !is_checker()) return;
        swath::Slot<acc_t> seam[2];
        fetch(blockIdx.x, seam);
        compare(blockIdx.x, seam, range);
    }

  private:
    static constexpr unsigned LAG = 1U << 2 * SW_TREE_BITS; // More blocks than run at once.

    // The last warp neither looks back nor waits for stores.
    static SW_DEVICE bool is_checker() { return threadIdx.x == THREADS - 1; }

    SW_DEVICE void fetch(unsigned block, swath::Slot<acc_t> *seam) const {
        totals.await(block - 1, seam[0].value);
        prefixes.await(block, seam[1].value);
    }

    template <class Range>
    SW_DEVICE void compare(unsigned block, const swath::Slot<acc_t> *seam, Range range) const {
        const acc_t total = seam[0].value, prefix = seam[1].value;
        CHECK_TOTAL(params, total, prefix, total, FAR_STEPS, prefix, total, range(block));
    }

    const int64_t *params;
    LookBackState<acc_t> totals, prefixes;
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
