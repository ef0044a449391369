// Serial folds of lines whose items are adjacent. Each lane of a warp takes one line, so its own
// accesses would not coalesce. The warp instead moves SW_TILE_ITEMS items of each line through
// shared memory, and loads the next such tile while it folds this one.
#include "params.h"

#include "device/launch.h"
#include "swath/block/partial.cuh"
#include "swath/block/warp.cuh"

constexpr int LINES = swath::WARP_SIZE, LINES_AT_ONCE = LINES / SW_TILE_ITEMS;

// The spare item of each line puts neighbouring lines in other banks.
struct Stages {
    swath::Slot<item_t> items[LINES][SW_TILE_ITEMS + 1];
    swath::Slot<acc_t> results[LINES][SW_TILE_ITEMS + 1];
};

// Calls move(k, line, place, i) for this lane's share of the tile that starts `start` items into
// each line: its item number `k` is at `place` in one of the warp's lines, and has the index `i`.
template <class Move> SW_DEVICE void each_moved(const sw_args &args, int64_t start, Move move) {
    const int64_t length = args.shape.length, first_line = int64_t{blockIdx.x} * LINES;
    const int place = swath::lane_index() % SW_TILE_ITEMS,
              top = swath::lane_index() / SW_TILE_ITEMS;
    const int64_t lines = args.shape.outer - first_line, along = start + place;
    const int count = along >= length ? 0 : lines < LINES ? int(lines) : LINES;
    int64_t i = (first_line + top) * length + (args.is_reversed ? length - 1 - along : along);
#pragma unroll
    for (int k = 0; k < SW_TILE_ITEMS; k++, i += LINES_AT_ONCE * length)
        if (top + k * LINES_AT_ONCE < count) move(k, top + k * LINES_AT_ONCE, place, i);
}

SW_KERNEL(fold_lines, LINES) {
    auto &stages = *reinterpret_cast<Stages *>(swath::dynamic_shared());
    const int64_t *params = launch.params;
    const int lane = swath::lane_index();
    const int64_t length = launch.args.shape.length, own = int64_t{blockIdx.x} * LINES + lane;
    const bool has_line = own < launch.args.shape.outer;
    item_t ahead[SW_TILE_ITEMS] = {};
    acc_t state = has_line ? init_of(params, own) : sw_zero(acc_t);
#pragma unroll 1
    for (int64_t start = -SW_TILE_ITEMS; start < length; start += SW_TILE_ITEMS) {
#pragma unroll
        for (int k = 0; k < SW_TILE_ITEMS; k++)
            stages.items[lane / SW_TILE_ITEMS + k * LINES_AT_ONCE][lane % SW_TILE_ITEMS].value =
                ahead[k];
        __syncthreads();
        each_moved(launch.args, start + SW_TILE_ITEMS,
                   [&](int k, int, int, int64_t i) { ahead[k] = x_at(params, i); });
        const int64_t left = has_line && start >= 0 ? length - start : 0;
        const int count = left < SW_TILE_ITEMS ? int(left) : SW_TILE_ITEMS;
        int place = 0;
#if !SW_HAS_INIT
        if (start == 0 && has_line)
            state = stages.results[lane][0].value = stages.items[lane][place++].value;
#endif
#pragma unroll 4
        for (; place < count; place++) {
            if (SW_IS_SCAN && SW_EXCLUSIVE) stages.results[lane][place].value = state;
            state = combine(params, state, stages.items[lane][place].value);
            if (SW_IS_SCAN && !SW_EXCLUSIVE) stages.results[lane][place].value = state;
        }
        __syncthreads();
        if (SW_IS_SCAN && start >= 0)
            each_moved(launch.args, start, [&](int, int line, int at, int64_t i) {
                // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it cannot bound a quotient.
                out_put(params, i, stages.results[line][at].value);
            });
    }
    if (!SW_IS_SCAN && has_line) out_put(params, own, state);
}
