// Each block folds a stretch of tiles, and the last one ends with the fold of them all.
#include "cuda/fold_tiles.cuh"

#if SW_REDUCES_UNSTAGED
// With at most a run for each thread, staging would only add a wait. The grouping is a tile's.
SW_DEVICE void reduce_unstaged(const int64_t *w, FoldShared &shared, int count) {
    const Combine op{w};
    const int first = int(threadIdx.x) * SW_RUN;
    swath::Slot<acc_t> items[SW_RUN];
#pragma unroll
    for (int j = 0; j < SW_RUN; j++)
        if (first + j < count) items[j].value = x_at(w, first + j);
    acc_t &total = items[0].value;
#pragma unroll
    for (int j = 1; j < SW_RUN; j++)
        if (first + j < count) total = op(total, items[j].value);
    total = swath::block_reduce(shared.warps, total, op, (count + SW_RUN - 1) / SW_RUN);
    if (threadIdx.x == 0) out_put(w, 0, SW_HAS_INIT ? op(init_of(w, 0), total) : total);
}
#endif

SW_KERNEL(reduce_tiles, THREADS) {
    auto &shared = shared_as<FoldShared>();
#if SW_REDUCES_UNSTAGED
    const int64_t count = launch.step.count;
    if (0 < count && count <= int64_t{THREADS} * SW_RUN && !launch.step.from)
        return reduce_unstaged(launch.words, shared, int(count));
#endif
    const Combine op{launch.words};
    const TileRange range(launch.step);

    Copier copier(shared.copier);
    Partial total = starts_launch() ? launch_seed(launch) : Partial();
#pragma unroll 1
    for (unsigned index = range.first; index < range.end; index++) {
        const Tile tile(launch.step, int(index));
        load_tile(x_tile::Arrays(), copier, launch.words, tile, launch.step);
        Partial mine;
        fold_runs(launch.words, tile, mine);
        if (index + 1 < range.end) copier.release_shared();
        mine.value = swath::block_reduce(shared.warps, mine.value, op, tile.busy_threads());
        if (threadIdx.x == 0) total.append(mine.value, op);
    }

    if (fold_all(shared, launch.step, total.value, op)) finish_reduce(launch, total.value);
}
