// A single-pass tree reduce. Each block folds a range of consecutive tiles, and the last block
// gathers the others' totals through the look-back state. Unlike CUB's DeviceReduce, it keeps the
// items' order, so the operator need not commute, and it takes one launch and not two.
#include "families/reduce/common.cuh"

#if SW_REDUCES_UNSTAGED
// With at most a strip for each thread, staging would only add a wait. The grouping is a tile's.
SW_DEVICE void reduce_unstaged(const int64_t *params, FoldShared &shared, int count) {
    const Combine op{params};
    const int first = int(threadIdx.x) * SW_STRIP;
    swath::Slot<acc_t> items[SW_STRIP];
#pragma unroll
    for (int j = 0; j < SW_STRIP; j++)
        if (first + j < count) items[j].value = x_at(params, first + j);
    acc_t &total = items[0].value;
#pragma unroll
    for (int j = 1; j < SW_STRIP; j++)
        if (first + j < count) total = op(total, items[j].value);
    total = swath::block_reduce(shared.warps, total, op, (count + SW_STRIP - 1) / SW_STRIP);
    if (threadIdx.x == 0) out_put(params, 0, SW_HAS_INIT ? op(init_of(params, 0), total) : total);
}
#endif

SW_KERNEL(reduce_tiles, THREADS) {
    auto &shared = shared_as<FoldShared>();
#if SW_REDUCES_UNSTAGED
    const int64_t count = launch.step.count;
    if (0 < count && count <= int64_t{THREADS} * SW_STRIP && !launch.step.carry_in)
        return reduce_unstaged(launch.params, shared, int(count));
#endif
    const Combine op{launch.params};
    const TileRange range(launch.step);

    Copier copier(shared.copier);
    Partial total = starts_launch() ? launch_seed(launch) : Partial();
#pragma unroll 1
    for (unsigned index = range.first; index < range.end; index++) {
        const Tile tile(launch.step, int(index));
        load_tile(x_tile::Arrays(), copier, launch.params, tile, launch.step);
        Partial mine;
        fold_strips(launch.params, tile, mine);
        if (index + 1 < range.end) copier.release_shared();
        mine.value = swath::block_reduce(shared.warps, mine.value, op, tile.busy_threads());
        if (threadIdx.x == 0) total.append(mine.value, op);
    }

    if (fold_all(shared, launch.step, total.value, op)) finish_reduce(launch, total.value);
}
