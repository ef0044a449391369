// The last phase of the tile kernel, for the modes that keep only some items. The block lists the
// indices of those, and neighbouring threads then store neighbours on the list. So stores coalesce,
// and their cost follows the number kept.
#pragma once
#include "flags.cuh"

#include "device/fold/runs.cuh"

#if SW_HAS_FOLD
using Totals = TotalsStage<SW_TOTALS_STAGE>;
#endif

using swath::WARP_SIZE;

// The indices in the tile of its kept items, in shared memory: partition 0's in order, then 1's and
// 2's. It needs only the block's own scan.
struct KeptItems {
    int start[SW_PARTITIONS + 1] = {}; // Where each partition's indices begin.

    static SW_DEVICE uint16_t *places() {
        return reinterpret_cast<uint16_t *>(swath::dynamic_shared() + SW_LIST_STAGE);
    }

    // Writes this thread's indices. `in_tile` summarises the whole tile, and `before` the items of
    // its earlier threads.
    SW_DEVICE KeptItems(const int64_t *, const Tile &tile, const ThreadFlags &flags,
                        const aggregate_t &in_tile, const aggregate_t &before) {
        const int first = int(threadIdx.x) * tile.thread_items;
#pragma unroll
        for (int p = 0; p < SW_PARTITIONS; p++) {
            start[p + 1] = start[p] + int(count_of(in_tile, p, tile.count));
            Mask left = flags.of_partition[p];
            int end = start[p] + int(count_of(before, p, first)) + count_bits(left);
#pragma unroll 1
            while (left) {
                const int bit = highest_bit(left);
                places()[--end] = uint16_t(first + bit);
                left ^= Mask(1) << bit;
            }
        }
    }

    // Stores the listed items of every output. `before` counts the launch's items before this tile.
    SW_DEVICE void store(const int64_t *params, const Tile &tile, Copier &, const carry_t &carry,
                         const aggregate_t &before) const;
};

template <class... Array>
SW_DEVICE void store_warp_stages(ArrayList<Array...>, [[maybe_unused]] const int64_t *params,
                                 [[maybe_unused]] int at, [[maybe_unused]] int64_t first,
                                 [[maybe_unused]] int count) {
    (Stage<Array>::store_by_warp(params, at, first, count), ...);
}

// Stores item(places[k]) as the output's item first + k, for `count` places or as far as the
// output's capacity. Under SW_STAGED_ROWS each warp gathers a batch in a small stage and stores
// that as vectors, because narrow or odd-sized items would take many small stores.
template <class Output, class Item>
SW_DEVICE void store_listed(const int64_t *params, const uint16_t *places, int count, int64_t first,
                            int64_t capacity, Item item) {
    if (capacity - first < count) count = capacity > first ? int(capacity - first) : 0;
#if SW_STAGED_ROWS
    constexpr int BATCH = SW_STAGED_ROWS * WARP_SIZE;
    const int own = swath::warp_index() * BATCH;
#pragma unroll 1
    for (int done = own; done < count; done += SW_STAGED_ROWS * THREADS) {
        const int batch = count - done < BATCH ? count - done : BATCH;
#pragma unroll 2
        for (int k = swath::lane_index(); k < batch; k += WARP_SIZE)
            stage_item<Output>(params, own + k, item(places[done + k]));
        __syncwarp();
        store_warp_stages(typename Output::Arrays(), params, own, first + done, batch);
        __syncwarp();
    }
#else
    // Each warp's 32 items start at a multiple of 32, and so fill whole cache lines of an aligned
    // array.
    const int k = int(threadIdx.x) - int(first % WARP_SIZE);
    if (k >= 0 && k < count) Output::put(params, first + k, item(places[k]));
#pragma unroll 4
    for (int later = k + THREADS; later < count; later += THREADS)
        Output::put(params, first + later, item(places[later]));
#endif
}

// Gives an output the type that store_listed() needs.
#if SW_STAGED_ROWS
#define SW_LISTED_OUTPUT(name) using name##_listed = name##_tile
#else
#define SW_LISTED_OUTPUT(name)                                                                     \
    struct name##_listed {                                                                         \
        template <class T> SW_FUNCTION void put(const int64_t *params, int64_t i, const T &item) { \
            name##_put(params, i, item);                                                           \
        }                                                                                          \
    }
#endif
SW_LISTED_OUTPUT(part0);
SW_LISTED_OUTPUT(part1);
SW_LISTED_OUTPUT(part2);
SW_LISTED_OUTPUT(out);

SW_DEVICE void KeptItems::store(const int64_t *params, const Tile &tile, Copier &,
                                const carry_t &carry, const aggregate_t &before) const {
    const sw_args *args = args_of(params);
    const auto key = [&](int at) { return staged_item<keys_tile>(params, tile, at); };
    const auto store_partition = [&](auto output, int p, int64_t capacity, auto item) {
        store_listed<decltype(output)>(params, places() + start[p], start[p + 1] - start[p],
                                       output_offset(carry, before, p, tile.first), capacity, item);
    };
    store_partition(part0_listed(), 0, args->part_capacity[0], key);
    if constexpr (SW_PARTITIONS > 1)
        store_partition(part1_listed(), 1, args->part_capacity[1], key);
    if constexpr (SW_PARTITIONS > 2)
        store_partition(part2_listed(), 2, args->part_capacity[2], key);
#if SW_MODE == SW_KEEPS && SW_HAS_VALUES
    store_partition(out_listed(), 0, args->out_capacity,
                    [&](int at) { return staged_item<x_tile>(params, tile, at); });
#elif SW_MODE == SW_REDUCES_RUNS
    // Totals holds at each head the fold of the run before it. The input's first head has none.
    const int64_t runs = output_offset(carry, before, 0, tile.first);
    const int skipped = runs == 0;
    store_listed<out_listed>(params, places() + skipped, start[1] - skipped, runs - 1 + skipped,
                             args->out_capacity, [](int at) { return Totals::of(at); });
#endif
}
