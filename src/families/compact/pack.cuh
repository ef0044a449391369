// The last phase of the tile kernel, for keeping items of one or two bytes. A list of their indices
// would be as large as they are. So each thread copies its kept items to their places in the
// output's stage, and the block stores that as vectors.
#pragma once
#include "flags.cuh"

struct KeptItems {
    int count;

    // Packs this thread's items. `in_tile` summarises the whole tile, and `before` the items of its
    // earlier threads.
    SW_DEVICE KeptItems(const int64_t *params, const Tile &tile, const ThreadFlags &flags,
                        const aggregate_t &in_tile, const aggregate_t &before)
        : count(int(in_tile.count[0])) {
        pack<keys_tile, part0_tile>(params, tile, flags.of_partition[0], int(before.count[0]));
        if (SW_HAS_VALUES)
            pack<x_tile, out_tile>(params, tile, flags.of_partition[0], int(before.count[0]));
    }

    // Stores both outputs. `before` counts the launch's items before this tile.
    SW_DEVICE void store(const int64_t *params, const Tile &tile, Copier &copier,
                         const carry_t &carry, const aggregate_t &before) const {
        const int64_t first = output_offset(carry, before, 0, tile.first);
        store_packed(part0_tile::Arrays(), params, copier, first,
                     args_of(params)->part_capacity[0]);
        store_packed(out_tile::Arrays(), params, copier, first, args_of(params)->out_capacity);
    }

  private:
    template <class Input, class Output>
    static SW_DEVICE void pack(const int64_t *params, const Tile &tile, Mask kept, int to) {
        for_strips(tile, [&](int at, auto length) {
            constexpr int COUNT = decltype(length)::value;
            Strip<typename Input::Arrays, COUNT> strip;
            strip.load(at);
#pragma unroll
            for (int j = 0; j < COUNT; j++)
                if (unsigned(kept) >> j & 1)
                    stage_item<Output>(params, to++,
                                       Input::at(params, tile.first + at + j, strip, j));
            kept >>= COUNT;
        });
    }

    template <class... Array>
    SW_DEVICE void store_packed(ArrayList<Array...> arrays, const int64_t *params, Copier &copier,
                                int64_t first, int64_t capacity) const {
        if (sizeof...(Array) && count && first < capacity)
            store_tile(arrays, copier, params,
                       Tile(first, capacity - first < count ? int(capacity - first) : count));
    }
};
