// Tiles of a sequence. Every array behind the sequence is staged in shared memory as dense items in
// the caller's layout, whatever its strides and alignment, and is decoded from registers. A thread
// owns consecutive items, and works through them in runs of SW_RUN.
#pragma once
#include "common/launch.h"
#include "swath/block/load_store.cuh"

constexpr int THREADS = SW_THREADS;

using Copier = swath::BulkCopier<THREADS>;

enum class Order { FORWARD, BACKWARD, SCATTERED };

// The emitter describes each array by a struct with SIZE, ALIGNMENT, STAGE (its offset in shared
// memory), ORDER and address(); and if stores may not cover WHOLE items, put_fields().
template <class... Array> struct ArrayList {};

template <class Shared> SW_DEVICE Shared &shared_as() {
    static_assert(sizeof(Shared) <= SW_FIRST_STAGE, "the planner left too little room");
    return *reinterpret_cast<Shared *>(swath::dynamic_shared());
}

struct Tile {
    int64_t first;
    int count; // Not positive past the launch's end.
    int thread_items;
    float inverse;

    SW_DEVICE Tile(const sw_step &step, int index) : thread_items(step.thread_items), inverse(step.thread_items_inverse) {
        const int length = THREADS * thread_items, left = int(step.count) - index * length;
        first = step.first + index * length;
        count = left < length ? left : length;
    }

    SW_DEVICE int busy_threads() const {
        // Dividing in float is quicker, and with the half it is exact for any count in a tile.
        return int((float(count) - 0.5F) * inverse) + 1;
    }
};

template <class Array> struct Stage {
    static constexpr bool BULK = Array::ORDER != Order::SCATTERED && Array::WHOLE;
    static constexpr bool MIRRORED = BULK && Array::ORDER == Order::BACKWARD;

    static SW_DEVICE uint8_t *item(int index) {
        return swath::dynamic_shared() + Array::STAGE + index * Array::SIZE;
    }

    static SW_DEVICE swath::TileCopy<THREADS> copy(const int64_t *w, const Tile &tile) {
        const int64_t lowest = tile.first + (MIRRORED ? tile.count - 1 : 0);
        return {item(0), Array::address(w, lowest), tile.count * Array::SIZE};
    }

    template <int ALIGNMENT> struct Raw {
        swath::Unit<ALIGNMENT> units[Array::SIZE / sizeof(swath::Unit<ALIGNMENT>)];
    };

    static SW_DEVICE void mirror(const Tile &tile) {
        auto *items = reinterpret_cast<Raw<Array::SIZE> *>(item(0));
        for (int low = int(threadIdx.x); low < tile.count / 2; low += THREADS) {
            const auto spare = items[low];
            items[low] = items[tile.count - 1 - low];
            items[tile.count - 1 - low] = spare;
        }
    }

    static SW_DEVICE void gather(const int64_t *w, const Tile &tile) {
        using Item = Raw<Array::ALIGNMENT>;
        swath::copy_striped<THREADS, Item>(
            tile.count, [](int at) { return reinterpret_cast<Item *>(item(at)); },
            [&](int at) { return reinterpret_cast<Item *>(Array::address(w, tile.first + at)); });
    }

    static SW_DEVICE void scatter(const int64_t *w, const Tile &tile) {
        using Item = Raw<Array::ALIGNMENT>;
#pragma unroll 1
        for (int at = int(threadIdx.x); at < tile.count; at += THREADS) {
            uint8_t *to = Array::address(w, tile.first + at);
            if constexpr (Array::WHOLE)
                *reinterpret_cast<Item *>(to) = *reinterpret_cast<const Item *>(item(at));
            else
                Array::put_fields(to, item(at));
        }
    }

    static SW_DEVICE void after_load(const int64_t *w, const Tile &tile) {
        if constexpr (BULK) copy(w, tile).remove_skew();
        if constexpr (MIRRORED) {
            mirror(tile);
            __syncthreads();
        }
    }

    static SW_DEVICE void before_store(const int64_t *w, const Tile &tile) {
        if constexpr (MIRRORED) {
            __syncthreads();
            mirror(tile);
        }
        if constexpr (BULK) copy(w, tile).add_skew();
    }

    template <class Use> static SW_DEVICE void if_bulk(const int64_t *w, const Tile &tile, Use use) {
        if constexpr (BULK) use(copy(w, tile));
    }

    template <class Use> static SW_DEVICE void unless_bulk(Use use) {
        if constexpr (!BULK) use(Stage());
    }
};

// A block barrier. `ahead` is a tile that a later block will load.
template <class... Array>
SW_DEVICE void load_tile(ArrayList<Array...>, Copier &copier, const int64_t *w, const Tile &tile,
                         const Tile *ahead = nullptr) {
    (Stage<Array>::if_bulk(w, tile, [&](auto copy) { copy.load(copier); }), ...);
    if (ahead && ahead->count > 0)
        (Stage<Array>::if_bulk(w, *ahead, [&](auto copy) { copy.prefetch(copier); }), ...);
    (Stage<Array>::unless_bulk([&](auto stage) { stage.gather(w, tile); }), ...);
    copier.finish_loads();
    (Stage<Array>::after_load(w, tile), ...);
}

// A block barrier.
template <class... Array>
SW_DEVICE void store_tile(ArrayList<Array...>, Copier &copier, const int64_t *w, const Tile &tile) {
    (Stage<Array>::before_store(w, tile), ...);
    copier.begin_stores();
    (Stage<Array>::if_bulk(w, tile, [&](auto copy) { copy.store(copier); }), ...);
    (Stage<Array>::unless_bulk([&](auto stage) { stage.scatter(w, tile); }), ...);
    copier.finish_stores();
}

template <class Array, int COUNT> struct ArrayRun {
    using Unit = swath::Unit<COUNT * Array::SIZE>;
    Unit units[COUNT * Array::SIZE / sizeof(Unit)];

    SW_DEVICE void load(int at) {
        swath::load_units(reinterpret_cast<const Unit *>(Stage<Array>::item(at)), units);
    }
    SW_DEVICE void store(int at) {
        swath::store_units(reinterpret_cast<Unit *>(Stage<Array>::item(at)), units);
    }
};

// The bytes of COUNT consecutive items of each array, in registers.
template <class Arrays, int COUNT> struct Run;
template <class... Array, int COUNT>
struct Run<ArrayList<Array...>, COUNT> : ArrayRun<Array, COUNT>... {
    SW_DEVICE void load([[maybe_unused]] int at) { (ArrayRun<Array, COUNT>::load(at), ...); }
    SW_DEVICE void store([[maybe_unused]] int at) { (ArrayRun<Array, COUNT>::store(at), ...); }
};

template <class Array, int COUNT>
SW_DEVICE uint8_t *item_bytes(ArrayRun<Array, COUNT> &run, int index) {
    return reinterpret_cast<uint8_t *>(run.units) + index * Array::SIZE;
}

template <int COUNT> struct Length {
    static constexpr int value = COUNT;
};

// Calls body(at, length) for this thread's items, in order: whole runs, then what is left singly.
template <class Body> SW_DEVICE void for_runs(const Tile &tile, Body body) {
    int at = int(threadIdx.x) * tile.thread_items;
    const int end = at + tile.thread_items < tile.count ? at + tile.thread_items : tile.count;
#pragma unroll 1
    for (; at + SW_RUN <= end; at += SW_RUN) body(at, Length<SW_RUN>());
    if constexpr (SW_RUN > 1) {
#pragma unroll 1
        for (; SW_RARELY(at < end); at++) body(at, Length<1>());
    }
}

// Stages step(item, is_first_of_run) as the output for each of this thread's items, in order.
template <class Input, class Output, class Step>
SW_DEVICE void map_runs(const int64_t *w, const Tile &tile, Step step) {
    for_runs(tile, [&](int at, auto length) {
        constexpr int COUNT = decltype(length)::value;
        Run<typename Input::Arrays, COUNT> in;
        Run<typename Output::Arrays, COUNT> out;
        in.load(at);
#pragma unroll
        for (int j = 0; j < COUNT; j++) {
            const int64_t i = tile.first + at + j;
            Output::put(w, i, out, j, step(Input::at(w, i, in, j), j == 0));
        }
        out.store(at);
    });
}
