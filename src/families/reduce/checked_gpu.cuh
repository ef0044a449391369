// The reduce with the check of device/fold/check.h. Each block scans a range of tiles without
// storing, and looks back while it holds the last one, which it checks from its true prefix. So the
// check is exact if every block has one tile. An earlier tile's prefix is not known yet, and the
// launch's carry or first item stands in for all that precedes the block.
// It is compiled only with X(checks_fold, 1).
#include "families/reduce/common.cuh"

FOLD_KERNEL(reduce_tiles) {
    auto &shared = shared_as<FoldShared>();
    const sw_step &step = launch.step;
    const int64_t *params = launch.params;
    const Combine op{params};
    Partial carry = starts_launch() ? launch_seed(launch) : Partial(), left;
    if (SW_RARELY(step.count == 0)) {
        if (threadIdx.x == 0) finish_reduce(launch, carry.value);
        return;
    }
    const TileRange tiles(step);
    if (blockIdx.x > 0 && tiles.end - tiles.first > 1) {
        left = launch_seed(launch);
        if (!left.present) left = Partial(x_at(params, 0));
    }

    Copier copier(shared.copier);
#pragma unroll 1
    for (unsigned index = tiles.first;; index++) {
        const Tile tile(step, int(index));
        const bool is_last = index + 1 == tiles.end;
        const auto range = [&] { return thread_range(tile, int(threadIdx.x), 0); };
        const auto left_of = [&] {
            if (!is_last) return left;
            LookBack<acc_t, THREADS, Combine> tree(shared.tree, step, op);
            if (threadIdx.x == 0 && !is_last_block()) tree.publish(carry.value);
            left = Partial();
            if (blockIdx.x > 0) {
                tree.look_back();
                tree.prepend_earlier(left);
            }
            return left;
        };
        load_tile(x_tile::Arrays(), copier, params, tile, step);
        const acc_t total =
            append_checked(params, shared.warps, shared.seams, copier, tile, carry, left_of, range);
        if (!is_last) continue;
        const BlockSeams<acc_t> blocks(launch);
        if (int(threadIdx.x) == tile.busy_threads() - 1) {
            blocks.leave_total(total);
            if (is_last_block()) finish_reduce(launch, total);
        }
        blocks.leave_prefix(left.value);
        __syncthreads();
        blocks.check_own([&](int) { return thread_range(tile, 0, 0); });
        return;
    }
}
