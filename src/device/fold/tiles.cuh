// What the tile kernels of folds share: the operator as a functor, and a thread's fold of its
// items.
#pragma once
#include "device/fold/seams.cuh"

SW_TILED(x_tile, acc_t);

struct Combine {
    const int64_t *params;
    SW_DEVICE acc_t operator()(const acc_t &a, const acc_t &b) const {
        return combine(params, a, b);
    }
};

using Partial = swath::Partial<acc_t>;
struct FoldShared : GridShared<acc_t, Combine> {
    SeamsShared seams;
};

// What comes before the launch's first item: the previous launch's carry, or init.
SW_DEVICE Partial launch_seed(const sw_launch &launch) {
    if (launch.step.carry_in) return Partial(*static_cast<const acc_t *>(launch.step.carry_in));
    if constexpr (SW_HAS_INIT) return Partial(init_of(launch.params, 0));
    return {};
}

// Appends this thread's items to `fold`: one by one if the fold is checked, else a strip at a time.
SW_DEVICE void fold_strips(const int64_t *params, const Tile &tile, Partial &fold) {
    if constexpr (SW_CHECKS_FOLD)
        return visit_strips<x_tile>(params, tile, [&](const acc_t &item, bool starts_strip) {
            fold.present |= !starts_strip;
            fold.append(item, Combine{params});
        });
    for_strips(tile, [&](int at, auto length) {
        constexpr int COUNT = decltype(length)::value;
        Strip<x_tile::Arrays, COUNT> strip;
        strip.load(at);
        acc_t total = x_tile::at(params, tile.first + at, strip, 0);
#pragma unroll
        for (int j = 1; j < COUNT; j++)
            total = combine(params, total, x_tile::at(params, tile.first + at + j, strip, j));
        fold.append(total, Combine{params});
    });
}

#if SW_CHECKS_FOLD
// Appends a loaded tile to thread 0's `carry`, and checks that this is what the loop would give.
// Every thread calls left_of() once the carry is ready. If that gives a value, the loop is the one
// that starts from it, which also tries the carry as a right operand. Gives the thread its own end
// of that loop. Every thread has read the tile when any returns.
template <class Left, class Range>
SW_DEVICE acc_t append_checked(const int64_t *params, swath::WarpTotals<acc_t, THREADS> &warps,
                               SeamsShared &seams_shared, Copier &copier, const Tile &tile,
                               Partial &carry, Left left_of, Range range) {
    const Combine op{params};
    const int valid = tile.busy_threads();
    Partial mine, before = threadIdx.x == 0 ? carry : Partial();
    fold_strips(params, tile, mine);
    const swath::BlockScan scan(warps, before.present ? op(before.value, mine.value) : mine.value,
                                op, valid);
    if (threadIdx.x == 0)
        carry = Partial(scan.total());
    else
        before = scan.before();
    const Partial left = left_of();
    if (left.present && int(threadIdx.x) < valid) before.prepend(left.value, op);
    const Seams seams(seams_shared, before.value, mine.value, valid,
                      [&] { return left.present ? op(left.value, scan.total()) : scan.total(); });
    Partial running = before;
    fold_strips(params, tile, running);
    copier.release_shared();
    __syncthreads();
    seams.check(params, running.value, before.present, range);
    return running.value;
}
#endif
