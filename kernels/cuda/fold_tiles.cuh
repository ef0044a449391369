// What reduce and scan share.
#pragma once
#include "cuda/launch_fold.cuh"

struct Combine {
    const int64_t *w;
    SW_DEVICE acc_t operator()(const acc_t &a, const acc_t &b) const { return combine(w, a, b); }
};

using Partial = swath::Partial<acc_t>;
using FoldShared = LaunchShared<acc_t, Combine>;

// What comes before the launch's first item: the previous launch's carry, or init.
SW_DEVICE Partial launch_seed(const sw_launch &launch) {
    if (launch.step.from) return Partial(*static_cast<const acc_t *>(launch.step.from));
    if constexpr (SW_HAS_INIT) return Partial(init_of(launch.words, 0));
    return {};
}

// Appends this thread's items to `fold`.
SW_DEVICE void fold_runs(const int64_t *w, const Tile &tile, Partial &fold) {
    for_runs(tile, [&](int at, auto length) {
        constexpr int COUNT = decltype(length)::value;
        Run<x_tile::Arrays, COUNT> run;
        run.load(at);
        acc_t total = x_tile::at(w, tile.first + at, run, 0);
#pragma unroll
        for (int j = 1; j < COUNT; j++)
            total = combine(w, total, x_tile::at(w, tile.first + at + j, run, j));
        fold.append(total, Combine{w});
    });
}
