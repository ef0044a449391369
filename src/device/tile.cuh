// Loading and storing a block's tile of any sequence. This is CUB's transposing block load and
// store, with two differences. Each array behind the sequence is staged in shared memory as dense
// items in the caller's own layout, by a bulk copy where its strides allow. And a thread decodes
// its consecutive items from there a strip of SW_STRIP at a time, so a tile need not fit in
// registers.
#pragma once
#include "device/cursor.cuh"
#include "device/tile_params.h"

constexpr int THREADS = SW_THREADS;

using Copier = swath::BulkCopier<THREADS>;

// The kernel's own part of shared memory.
template <class Shared> SW_DEVICE Shared &shared_as() {
    static_assert(sizeof(Shared) <= SW_FIRST_STAGE,
                  "sw_shape_tiles() left too little shared memory");
    return *reinterpret_cast<Shared *>(swath::dynamic_shared());
}

// The items of one tile, of which each thread has `thread_items` consecutive ones.
struct Tile {
    int64_t first;
    int count; // Not positive past the launch's end.
    int thread_items;
    float inverse;

    SW_DEVICE Tile(const sw_step &step, int index)
        : thread_items(step.thread_items), inverse(step.thread_items_inverse) {
        const int length = THREADS * thread_items, left = int(step.count) - index * length;
        first = step.first + index * length;
        count = left < length ? left : length;
    }

    SW_DEVICE Tile(int64_t first, int count)
        : first(first), count(count), thread_items(SW_THREAD_ITEMS),
          inverse(1.0F / SW_THREAD_ITEMS) {}

    // How many threads have any items.
    SW_DEVICE int busy_threads() const {
        // Dividing in float is quicker, and with the half it is exact for any count in a tile.
        return int((float(count) - 0.5F) * inverse) + 1;
    }
};

// One array's tile in shared memory. A dense array is copied in bulk, and mirrored in shared memory
// if it runs backwards. Any other is gathered and scattered item by item.
template <class Array> struct Stage {
    static constexpr bool BULK = Array::ORDER != Order::SCATTERED && Array::WHOLE;
    static constexpr bool MIRRORED = BULK && Array::ORDER == Order::BACKWARD;

    static SW_DEVICE uint8_t *item(int index) { return staged_item<Array>(index); }

    static SW_DEVICE swath::TileCopy<THREADS> copy(const int64_t *params, const Tile &tile) {
        const int64_t lowest = tile.first + (MIRRORED ? tile.count - 1 : 0);
        return {item(0), Array::address(params, lowest), tile.count * Array::SIZE};
    }

    static SW_DEVICE void mirror(const Tile &tile) {
        auto *items = reinterpret_cast<RawItem<Array, Array::SIZE> *>(item(0));
        for (int low = int(threadIdx.x); low < tile.count / 2; low += THREADS) {
            const auto spare = items[low];
            items[low] = items[tile.count - 1 - low];
            items[tile.count - 1 - low] = spare;
        }
    }

    static SW_DEVICE void gather(const int64_t *params, const Tile &tile) {
        if constexpr (!BULK)
            gather_items<THREADS>(Cursor<Array>(params, tile.first), tile.count, [](int at) {
                return Gathered{at, unsigned(at)};
            });
    }

    // GROUP threads store `count` staged items, from `at` on, as those from `first` on.
    template <int GROUP>
    static SW_DEVICE void scatter(const int64_t *params, int at, int64_t first, int count,
                                  int rank) {
        const Cursor<Array> cursor(params, first);
#pragma unroll 2
        for (int k = rank; k < count; k += GROUP) cursor.store(params, first, k, item(at + k));
    }

    static SW_DEVICE void store_by_warp(const int64_t *params, int at, int64_t first, int count) {
        if constexpr (BULK && !MIRRORED)
            swath::TileCopy<THREADS>(item(at), Array::address(params, first), count * Array::SIZE)
                .template store_by<swath::WARP_SIZE>(swath::lane_index());
        else
            scatter<swath::WARP_SIZE>(params, at, first, count, swath::lane_index());
    }

    static SW_DEVICE void after_load(const int64_t *params, const Tile &tile) {
        if constexpr (BULK) copy(params, tile).remove_skew();
        if constexpr (MIRRORED) {
            mirror(tile);
            __syncthreads();
        }
    }

    static SW_DEVICE void before_store(const Tile &tile) {
        if constexpr (MIRRORED) {
            __syncthreads();
            mirror(tile);
        }
    }

    static SW_DEVICE void begin_load(Copier &copier, const int64_t *params, const Tile &tile) {
        if constexpr (BULK) copy(params, tile).load(copier, Array::STREAMING);
    }

    static SW_DEVICE void prefetch(Copier &copier, const int64_t *params, const Tile &tile) {
        if constexpr (BULK) copy(params, tile).prefetch(copier);
    }

    static SW_DEVICE void store(Copier &copier, const int64_t *params, const Tile &tile) {
        if constexpr (BULK)
            copy(params, tile).store(copier);
        else
            scatter<THREADS>(params, 0, tile.first, tile.count, int(threadIdx.x));
    }
};

// Starts the bulk copies of a tile.
template <class... Array>
SW_DEVICE void begin_tile_load(ArrayList<Array...>, Copier &copier, const int64_t *params,
                               const Tile &tile) {
    (Stage<Array>::begin_load(copier, params, tile), ...);
}

// Gathers the other arrays, and waits for the copies. It is a block barrier.
template <class... Array>
SW_DEVICE void finish_tile_load(ArrayList<Array...>, Copier &copier, const int64_t *params,
                                const Tile &tile) {
    (Stage<Array>::gather(params, tile), ...);
    if constexpr ((!Stage<Array>::BULK || ...)) swath::await_async_copies();
    copier.finish_loads();
    (Stage<Array>::after_load(params, tile), ...);
}

// Loads a tile, and is a block barrier. A block that takes one tile also has the L2 cache fetch
// that of the block SW_PREFETCH_TILES later, so that memory stays busy while blocks wait for each
// other.
template <class... Array>
SW_DEVICE void load_tile(ArrayList<Array...> arrays, Copier &copier, const int64_t *params,
                         const Tile &tile, const sw_step &step) {
    begin_tile_load(arrays, copier, params, tile);
    const Tile ahead(step, int(blockIdx.x) + SW_PREFETCH_TILES);
    if (SW_PREFETCH_TILES && ahead.count > 0) (Stage<Array>::prefetch(copier, params, ahead), ...);
    finish_tile_load(arrays, copier, params, tile);
}

// Stores only the items for which wanted(index) holds. A barrier has followed their staging.
template <class... Array, class Wanted>
SW_DEVICE void store_some(ArrayList<Array...>, const int64_t *params, const Tile &tile,
                          Wanted wanted) {
    for (int at = int(threadIdx.x); at < tile.count; at += THREADS)
        if (wanted(tile.first + at))
            (Stage<Array>::template scatter<1>(params, at, tile.first + at, 1, 0), ...);
}

// Stores a staged tile. It begins with a block barrier.
template <class... Array>
SW_DEVICE void store_tile(ArrayList<Array...>, Copier &copier, const int64_t *params,
                          const Tile &tile) {
    (Stage<Array>::before_store(tile), ...);
    copier.begin_stores();
    (Stage<Array>::store(copier, params, tile), ...);
    copier.finish_stores();
}

template <int COUNT> struct Length { static constexpr int value = COUNT; };

// Calls body(at, length) for this thread's items, in order: whole strips, then what is left singly.
template <class Body> SW_DEVICE void for_strips(const Tile &tile, Body body) {
    int at = int(threadIdx.x) * tile.thread_items;
    const int end = at + tile.thread_items < tile.count ? at + tile.thread_items : tile.count;
#pragma unroll 1
    for (; at + SW_STRIP <= end; at += SW_STRIP) body(at, Length<SW_STRIP>());
    if constexpr (SW_STRIP > 1) {
#pragma unroll 1
        for (; SW_RARELY(at < end); at++) body(at, Length<1>());
    }
}

// Calls visit(item, starts_strip) for each of this thread's items, in order.
template <class Input, class Visit>
SW_DEVICE void visit_strips(const int64_t *params, const Tile &tile, Visit visit) {
    for_strips(tile, [&](int at, auto length) {
        constexpr int COUNT = decltype(length)::value;
        Strip<typename Input::Arrays, COUNT> strip;
        strip.load(at);
#pragma unroll
        for (int j = 0; j < COUNT; j++)
            visit(Input::at(params, tile.first + at + j, strip, j), j == 0);
    });
}

template <class Output, class T>
SW_DEVICE void stage_item(const int64_t *params, int at, const T &item) {
    Strip<typename Output::Arrays, 1> strip;
    Output::put(params, strip, 0, item);
    strip.store(at);
}

// Stages step(item, starts_strip) as the output for each of this thread's items, in order.
template <class Input, class Output, class Step>
SW_DEVICE void map_strips(const int64_t *params, const Tile &tile, Step step) {
    for_strips(tile, [&](int at, auto length) {
        constexpr int COUNT = decltype(length)::value;
        Strip<typename Input::Arrays, COUNT> in;
        Strip<typename Output::Arrays, COUNT> out;
        in.load(at);
#pragma unroll
        for (int j = 0; j < COUNT; j++) {
            Output::put(params, out, j,
                        step(Input::at(params, tile.first + at + j, in, j), j == 0));
        }
        out.store(at);
    });
}
