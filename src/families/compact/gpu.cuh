// Each thread marks the partitions of its own keys in bit masks. While the block waits to learn
// what came before it, it lists the marked items, way after way. Then neighbouring threads store
// neighbours on that list, so the cost of storing follows what is kept.
#include "device/fold/runs.cuh"
#include "device/fold/seams.cuh"
#include "families/compact/common.h"

using swath::WARP_SIZE;

struct Merge {
    const int64_t *params;
    SW_DEVICE tally_t operator()(const tally_t &a, const tally_t &b) const {
        return merge(params, a, b);
    }
};

struct CompactShared : GridShared<tally_t, Merge> {
    uint32_t before_tile[SW_COUNTS];
    SeamsShared seams;
};

template <class Input> SW_DEVICE auto staged_item(const int64_t *params, const Tile &tile, int at) {
    Strip<typename Input::Arrays, 1> run;
    run.load(at);
    return Input::at(params, tile.first + at, run, 0);
}

// Bit j of a way's mask is set if the thread's item j goes that way.
struct Marks {
    Mask of_way[SW_PARTITIONS] = {};
    swath::Slot<compact_key_t> previous;
    Mask inside = ~Mask(0);

    // Reads what lies outside the tile. The tile's load hides the wait.
    SW_DEVICE Marks(const int64_t *params, const Tile &tile) {
        if (SW_BY_RUNS && threadIdx.x == 0 && tile.first > 0)
            previous.value = keys_at(params, tile.first - 1);
        if (!SW_HEADS) return;
        const int first = int(threadIdx.x) * tile.thread_items;
        if (first >= tile.count) return;
        const int count =
            tile.count - first < tile.thread_items ? tile.count - first : tile.thread_items;
        of_way[0] = Mask(heads_from(params, tile.first + first) & bits_below(count));
        inside = Mask(inside_from(params, tile.first + first) | ~bits_below(count));
    }

    SW_DEVICE void classify_keys(const int64_t *params, const Tile &tile) {
        const int first = int(threadIdx.x) * tile.thread_items;
        if (SW_BY_RUNS && first > 0 && first < tile.count)
            previous.value = staged_item<keys_tile>(params, tile, first - 1);
        for_strips(tile, [&](int at, auto length) {
            constexpr int COUNT = decltype(length)::value;
            Strip<keys_tile::Arrays, COUNT> run;
            run.load(at);
            unsigned marked[SW_PARTITIONS] = {};
#pragma unroll
            for (int j = 0; j < COUNT; j++) {
                const compact_key_t key = keys_tile::at(params, tile.first + at + j, run, j);
#if SW_BY_RUNS
                const int way = (j || at || tile.first) && same_run(params, previous.value, key);
                previous.value = key;
#else
                const int way = classify(params, key);
#endif
                for (int k = 0; k < SW_PARTITIONS; k++) marked[k] |= way == k ? 1U << j : 0;
            }
            for (int k = 0; k < SW_PARTITIONS; k++) of_way[k] |= Mask(marked[k]) << (at - first);
        });
    }
};

#if SW_MODE == SW_SCANS_RUNS
SW_DEVICE void stage_every_item(const int64_t *params, const Tile &tile, const Marks &marks,
                                tally_t &running, int64_t) {
    Mask heads = marks.of_way[0], inside = marks.inside;
    int64_t i = tile.first + int(threadIdx.x) * tile.thread_items;
    const auto step = [&](const acc_t &item, bool) {
        const acc_t before = heads & 1 ? run_init(params, i) : running.value;
        running.value = heads & 1 && !SW_HAS_INIT ? item : combine(params, before, item);
        heads >>= 1, i++;
        return SW_EXCLUSIVE ? before : running.value;
    };
    // Testing each item for a gap would double the work of the many warps that have none.
    if (!SW_HAS_GAPS || !__any_sync(swath::ALL_LANES, inside != ~Mask(0)))
        return map_strips<x_tile, out_tile>(params, tile, step);
    map_strips<x_tile, out_tile>(params, tile, [&](const acc_t &item, bool starts_run) {
        const bool is_folded = inside & 1;
        inside >>= 1;
        if (is_folded) return step(item, starts_run);
        heads >>= 1, i++;
        return sw_zero(acc_t);
    });
}
#elif SW_MODE == SW_NUMBERS_RUNS
SW_DEVICE void stage_every_item(const int64_t *params, const Tile &tile, const Marks &marks,
                                tally_t &running, int64_t earlier_runs) {
    Mask heads = marks.of_way[0];
    map_strips<x_tile, out_tile>(params, tile, [&](const auto &, bool) {
        running.count[0] += heads & 1;
        heads >>= 1;
        return earlier_runs + running.count[0] - 1;
    });
}
#endif

// The places in the tile of the items that are kept.
struct List {
    int start[SW_PARTITIONS + 1] = {}; // Of each way's.

    static SW_DEVICE uint16_t *places() {
        return reinterpret_cast<uint16_t *>(swath::dynamic_shared() + SW_LIST_STAGE);
    }

    // `in_tile` is the tally of the whole tile, and `before` that of its earlier threads.
    SW_DEVICE List(const Tile &tile, const Marks &marks, const tally_t &in_tile,
                   const tally_t &before) {
        const int first = int(threadIdx.x) * tile.thread_items;
#pragma unroll
        for (int way = 0; way < SW_PARTITIONS; way++) {
            start[way + 1] = start[way] + int(count_of(in_tile, way, tile.count));
            Mask left = marks.of_way[way];
            int end = start[way] + int(count_of(before, way, first)) + count_bits(left);
#pragma unroll 1
            while (left) {
                const int bit = highest_bit(left);
                places()[--end] = uint16_t(first + bit);
                left ^= Mask(1) << bit;
            }
        }
    }
};

template <class... Array>
SW_DEVICE void store_bounced(ArrayList<Array...>, [[maybe_unused]] const int64_t *params,
                             [[maybe_unused]] int at, [[maybe_unused]] int64_t first,
                             [[maybe_unused]] int count) {
    (Stage<Array>::store_by_warp(params, at, first, count), ...);
}

// Stores item(place) for `count` places, as the output's items from `first` on, as far as it has
// room. Items that one instruction cannot store bounce through a small stage of each warp.
template <class Output, class Item>
SW_DEVICE void store_listed(const int64_t *params, const uint16_t *places, int count, int64_t first,
                            int64_t room, Item item) {
    if (room - first < count) count = room > first ? int(room - first) : 0;
#if SW_BOUNCED_ROWS
    constexpr int BATCH = SW_BOUNCED_ROWS * WARP_SIZE;
    const int own = swath::warp_index() * BATCH;
#pragma unroll 1
    for (int done = own; done < count; done += SW_BOUNCED_ROWS * THREADS) {
        const int batch = count - done < BATCH ? count - done : BATCH;
#pragma unroll 2
        for (int k = swath::lane_index(); k < batch; k += WARP_SIZE)
            stage_item<Output>(params, own + k, item(places[done + k]));
        __syncwarp();
        store_bounced(typename Output::Arrays(), params, own, first + done, batch);
        __syncwarp();
    }
#else
    // Each warp takes 32 items from a multiple of 32 on, which are whole lines of an aligned array.
    const int k = int(threadIdx.x) - int(first % WARP_SIZE);
    if (k >= 0 && k < count) Output::put(params, first + k, item(places[k]));
#pragma unroll 4
    for (int later = k + THREADS; later < count; later += THREADS)
        Output::put(params, first + later, item(places[later]));
#endif
}

#if SW_BOUNCED_ROWS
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

// `before` has how many items of the launch went each way before this tile.
SW_DEVICE void store_kept(const int64_t *params, const Tile &tile, const List &list,
                          const progress_t &progress, const tally_t &before) {
    const auto key = [&](int at) { return staged_item<keys_tile>(params, tile, at); };
    const auto store_way = [&](auto output, int way, int64_t room, auto item) {
        store_listed<decltype(output)>(params, List::places() + list.start[way],
                                       list.start[way + 1] - list.start[way],
                                       place_in_way(progress, before, way, tile.first), room, item);
    };
    store_way(part0_listed(), 0, SW_ROOM(0), key);
    if constexpr (SW_PARTITIONS > 1) store_way(part1_listed(), 1, SW_ROOM(1), key);
    if constexpr (SW_PARTITIONS > 2) store_way(part2_listed(), 2, SW_ROOM(2), key);
#if SW_MODE == SW_KEEPS && SW_HAS_VALUES
    store_way(out_listed(), 0, SW_ROOM_OF_OUT,
              [&](int at) { return staged_item<x_tile>(params, tile, at); });
#elif SW_MODE == SW_REDUCES_RUNS
    // A head has the total of the run before it, which the very first one lacks.
    const int64_t runs = place_in_way(progress, before, 0, tile.first);
    const int skipped = runs == 0;
    store_listed<out_listed>(params, List::places() + skipped, list.start[1] - skipped,
                             runs - 1 + skipped, SW_ROOM_OF_OUT,
                             [](int at) { return Totals::of(at); });
#endif
}

FOLD_KERNEL(compact_tiles) {
    auto &shared = shared_as<CompactShared>();
    const sw_step &step = launch.step;
    const int64_t *params = launch.params;
    const Merge op{params};
    const Tile tile(step, int(blockIdx.x));
    if (SW_RARELY(tile.count == 0)) {
        if (threadIdx.x == 0) end_launch(&step, params, progress_t{}, tally_t{});
        return;
    }
    Copier copier(shared.copier);
    Marks marks(params, tile);
    load_tile(keys_tile::Arrays() + x_tile::Arrays(), copier, params, tile, step);
    if (!SW_HEADS) marks.classify_keys(params, tile);
    [[maybe_unused]] const Mask heads = marks.of_way[0];
    tally_t mine;
    for (int way = 0; way < SW_COUNTS; way++) mine.count[way] = count_bits(marks.of_way[way]);
#if SW_FOLDS
    const auto start = [&](int j, const acc_t &item) {
        if (SW_HAS_GAPS && !(marks.inside >> j & 1)) return item;
        return start_run(params, tile.first + int(threadIdx.x) * tile.thread_items + j, item);
    };
    // A checked reduce finds its totals later, in the loop from the thread's prefix.
    constexpr bool KEEPS_TOTALS = SW_MODE == SW_REDUCES_RUNS && !SW_CHECKS_FOLD;
    mine.value = fold_own_runs<x_tile, KEEPS_TOTALS>(params, tile, heads, start);
#endif
    const int valid = tile.busy_threads();
    const auto progress = [&] {
        return step.from ? *static_cast<const progress_t *>(step.from) : progress_t{};
    };
    if constexpr (SW_MODE == SW_ONLY_COUNTS) {
        mine = swath::block_reduce(shared.warps, mine, op, valid);
        if (fold_all(shared, step, mine, op)) end_launch(&step, params, progress(), mine);
        return;
    }

    GridScan scan(shared, step, mine, op, valid,
                  [&] { return swath::Partial<tally_t>(progress().open); });
#if SW_MODE == SW_KEEPS || SW_MODE == SW_REDUCES_RUNS
    const List list(tile, marks, scan.block_total(),
                    threadIdx.x ? scan.before_in_block().value : tally_t{});
#endif
#if SW_CHECKS_FOLD
    const BlockSeams<tally_t> blocks(launch);
    const auto up_to_head = [&](const Tile &of, int thread) {
        stretch_t stretch = own_stretch(of, thread, 0);
        stretch.count = count_to_head(params, stretch.first, 1, stretch.count);
        return stretch;
    };
    const auto start_of = [&](int block) { return up_to_head(Tile(step, block), 0); };
    blocks.fetch_earlier(shared.seams);
#endif
    const progress_t earlier = progress();
    tally_t running = scan.before_in_launch().value;
    if (is_last_block() && int(threadIdx.x) == valid - 1)
        end_launch(&step, params, earlier, op(running, mine));
#if SW_CHECKS_FOLD
    blocks.leave_prefix(running.value);
    const Seams seams(shared.seams, running.value, mine.value, valid,
                      [&] { return op(running, mine).value; });
#endif

#if SW_MODE == SW_SCANS_RUNS || SW_MODE == SW_NUMBERS_RUNS
    stage_every_item(params, tile, marks, running, earlier.done[0]);
    const auto store = [&] {
        if (SW_HAS_GAPS && !SW_ZEROES_GAPS && __syncthreads_or(marks.inside != ~Mask(0)))
            store_some(out_tile::Arrays(), params, tile,
                       [&](int64_t i) { return inside_from(params, i) & 1; });
        else
            store_tile(out_tile::Arrays(), copier, params, tile);
    };
#elif SW_MODE == SW_ONLY_COUNTS
    const auto store = [] {};
#else
#if SW_CHECKS_FOLD
    running.value = fold_own_runs<x_tile, true>(params, tile, heads, start, &running.value);
#elif SW_MODE == SW_REDUCES_RUNS
    if (heads && (threadIdx.x || tile.first))
        complete_first_total(params, tile, heads, running.value);
#endif
    const auto store = [&] {
        for (int way = 0; way < SW_COUNTS; way++)
            if (threadIdx.x == 0) shared.before_tile[way] = running.count[way];
        __syncthreads();
        tally_t before;
        for (int way = 0; way < SW_COUNTS; way++) before.count[way] = shared.before_tile[way];
        store_kept(params, tile, list, earlier, before);
    };
#endif
#if SW_CHECKS_FOLD
    // A thread with a head has its total from the loop itself.
    if (seams.is_last_thread()) blocks.leave_total(heads ? mine.value : running.value);
    store_and_check(store, [&] {
        seams.check(params, running.value, !heads,
                    [&] { return up_to_head(tile, int(threadIdx.x)); });
        blocks.check_lagging(shared.seams, start_of);
    });
#else
    store();
#endif
}
