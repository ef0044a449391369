// Each warp sifts its stretch of the tile, 32 neighbours at a time, and packs what it keeps at the
// start of that stretch, often over the input. When the block has learnt what came before it, each
// warp stores its packed items.
#include "common/sift.h"
#include "cuda/launch_fold.cuh"

using swath::ALL_LANES;
using swath::WARP_SIZE;

struct Merge {
    const int64_t *w;
    SW_DEVICE tally_t operator()(const tally_t &a, const tally_t &b) const { return merge(w, a, b); }
};

template <int WAY> struct Part;
template <> struct Part<0> : part0_tile {};
template <> struct Part<1> : part1_tile {};
template <> struct Part<2> : part2_tile {};

template <class Body> SW_DEVICE void for_ways(Body body) {
    body(Length<0>());
    if constexpr (SW_WAYS > 1) body(Length<1>());
    if constexpr (SW_WAYS > 2) body(Length<2>());
}

class WarpSift {
  public:
    const int first, end; // Of the warp's stretch, in the tile.
    int kept[SW_WAYS] = {};

    // Comes before the tile's load, which hides the wait for the key before the stretch.
    SW_DEVICE WarpSift(const int64_t *w, const Tile &tile)
        : first(swath::warp_index() * WARP_SIZE * tile.thread_items),
          end(first + WARP_SIZE * tile.thread_items < tile.count
                  ? first + WARP_SIZE * tile.thread_items
                  : tile.count),
          w(w), tile(tile) {
#if SW_BY_RUNS
        if (swath::lane_index() == WARP_SIZE - 1 && first < end && tile.first + first > 0)
            latest.value = keys_at(w, tile.first + first - 1);
#endif
    }

    SW_DEVICE void sift() {
        constexpr int BATCH = sizeof(Runs) <= 8 ? 4 : sizeof(Runs) <= 16 ? 2 : 1;
#pragma unroll 1
        for (int base = first; base < end; base += BATCH * WARP_SIZE) {
            Runs runs[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                const int at = base + k * WARP_SIZE + swath::lane_index();
                if (at < end) runs[k].load(at);
            }
            __syncwarp();
#pragma unroll
            for (int k = 0; k < BATCH; k++) sift_row(base + k * WARP_SIZE, runs[k]);
        }
    }

    // Bit j says whether this thread's own item j starts a run. A thread has at most 32.
    SW_DEVICE unsigned heads_of_thread() const {
        const int bit = swath::lane_index() * tile.thread_items;
        const unsigned low = __shfl_sync(ALL_LANES, heads_of_row, bit / WARP_SIZE);
        const unsigned high = __shfl_sync(ALL_LANES, heads_of_row, bit / WARP_SIZE + 1);
        return __funnelshift_r(low, high, bit % WARP_SIZE) & ALL_LANES >> (32 - tile.thread_items);
    }

    // Stores `count` packed items, from the warp's `skipped` on, as those from `start` on.
    template <class... Array>
    SW_DEVICE void store(ArrayList<Array...>, int64_t start, int count, int64_t room,
                         [[maybe_unused]] int skipped = 0) const {
        if (room - start < count) count = room > start ? int(room - start) : 0;
        if (count > 0) (Stage<Array>::store_by_warp(w, first + skipped, start, count), ...);
    }

  private:
#if SW_SINK == SW_KEEPS
    using Runs = Run<decltype(keys_tile::Arrays() + x_tile::Arrays()), 1>;
#else
    using Runs = Run<keys_tile::Arrays, 1>;
#endif
    const int64_t *w;
    const Tile &tile;
    swath::Slot<sift_key_t> latest; // The last lane's is the key before the next row.
    unsigned heads_of_row = 0;      // Lane r has those of row r.

    SW_DEVICE int way_of(int at, Runs &runs) {
#if SW_BY_RUNS
        swath::Slot<sift_key_t> key;
        if (at < end) key.value = keys_tile::at(w, tile.first + at, runs, 0);
        if (swath::lane_index() < WARP_SIZE - 1) latest.value = key.value;
        const sift_key_t previous = swath::shuffle_from(latest.value, swath::lane_index() + 31);
        latest.value = key.value;
        return at < end && (tile.first + at == 0 || !same_run(w, previous, key.value)) ? 0 : -1;
#else
        if (at >= end) return -1;
        latest.value = keys_tile::at(w, tile.first + at, runs, 0);
        return classify(w, latest.value);
#endif
    }

    SW_DEVICE void sift_row(int row_start, Runs &runs) {
        const int at = row_start + swath::lane_index(), way = way_of(at, runs);
        for_ways([&](auto constant) {
            constexpr int WAY = decltype(constant)::value;
            const unsigned lanes = __ballot_sync(ALL_LANES, way == WAY);
            const int slot = first + kept[WAY] + __popc(lanes & ~(ALL_LANES << swath::lane_index()));
            kept[WAY] += __popc(lanes);
            if (row_start == first + swath::lane_index() * WARP_SIZE) heads_of_row = lanes;
            if (way != WAY) return;
            stage_item<Part<WAY>>(w, slot, latest.value);
#if SW_SINK == SW_KEEPS
            if (WAY == 0) stage_item<out_tile>(w, slot, x_tile::at(w, tile.first + at, runs, 0));
#endif
        });
    }
};

#if SW_FOLDS
// A thread's own items, cut into runs. Those that end within them are staged, for a reduce, but for
// the first, which may have begun before.
struct ThreadRuns {
    swath::Partial<acc_t> leading; // The items before the first head.
    swath::Slot<acc_t> trailing;   // Those from the last head on; or all, if there is none.
    int first_slot;

    SW_DEVICE ThreadRuns(const int64_t *w, const Tile &tile, int warp_first, unsigned heads) {
        const int count = __popc(heads);
        const auto add = [](int a, int b) { return a + b; };
        int slot = first_slot = warp_first + swath::warp_scan(count, add) - count;
        bool is_first = true;
        visit_runs<x_tile>(w, tile, [&](const acc_t &item, bool starts_run) {
            is_first &= starts_run;
            if (heads & 1) {
                if (slot == first_slot)
                    leading.value = trailing.value, leading.present = !is_first;
                else if (SW_SINK == SW_REDUCES_RUNS)
                    stage_item<out_tile>(w, slot, trailing.value);
                slot++;
                trailing.value = start_run(w, item);
            } else if (is_first) {
                trailing.value = item;
            } else {
                trailing.value = combine(w, trailing.value, item);
            }
            heads >>= 1;
            is_first = false;
        });
    }
};
#endif

// Stages an output item for each of the thread's own.
SW_DEVICE void stage_every_item([[maybe_unused]] const int64_t *w, [[maybe_unused]] const Tile &tile,
                                [[maybe_unused]] unsigned heads, [[maybe_unused]] tally_t running) {
#if SW_SINK == SW_SCANS_RUNS
    map_runs<x_tile, out_tile>(w, tile, [&](const acc_t &item, bool) {
        const acc_t before = heads & 1 ? init_at(w, 0) : running.value;
        running.value = heads & 1 && !SW_HAS_INIT ? item : combine(w, before, item);
        heads >>= 1;
        return SW_EXCLUSIVE ? before : running.value;
    });
#elif SW_SINK == SW_NUMBERS_RUNS
    map_runs<x_tile, out_tile>(w, tile, [&](const auto &, bool) {
        running.count[0] += heads & 1;
        heads >>= 1;
        return running.count[0] - 1;
    });
#endif
}

SW_DEVICE tally_t carried(const sw_step &step) {
    return step.from ? *static_cast<const tally_t *>(step.from) : tally_t{};
}

SW_KERNEL(sift_tiles, THREADS) {
    constexpr bool WRITES_ALL = SW_SINK == SW_SCANS_RUNS || SW_SINK == SW_NUMBERS_RUNS;
    auto &shared = shared_as<LaunchShared<tally_t, Merge>>();
    const sw_step &step = launch.step;
    const int64_t *w = launch.words;
    const Merge op{w};
    const Tile tile(step, int(blockIdx.x));
    if (SW_RARELY(tile.count == 0)) {
        if (threadIdx.x == 0) end_launch(&step, w, tally_t{});
        return;
    }
    Copier copier(shared.copier);
    WarpSift warp(w, tile);
    load_tile(keys_tile::Arrays() + x_tile::Arrays(), copier, w, tile, step);
    warp.sift();

    // Unless values fold, the warp's first lane speaks for it.
    tally_t mine = {};
    const unsigned heads = SW_FOLDS || WRITES_ALL ? warp.heads_of_thread() : 0;
    for (int way = 0; way < SW_COUNTS; way++)
        mine.count[way] = SW_FOLDS || WRITES_ALL ? __popc(heads)
                          : swath::lane_index() == 0 ? warp.kept[way]
                                                     : 0;
#if SW_FOLDS
    ThreadRuns runs(w, tile, warp.first, heads);
    mine.value = runs.trailing.value;
#endif
    const int valid = tile.busy_threads();
    if constexpr (SW_SINK == SW_ONLY_COUNTS) {
        mine = swath::block_reduce(shared.warps, mine, op, valid);
        if (fold_all(shared, step, mine, op)) end_launch(&step, w, op(carried(step), mine));
        return;
    }

    const tally_t before = fold_before(shared, step, mine, op, valid, [&] {
                               return swath::Partial<tally_t>(carried(step));
                           }).value;
    if (is_last_block() && int(threadIdx.x) == valid - 1) end_launch(&step, w, op(before, mine));
    if constexpr (WRITES_ALL) {
        stage_every_item(w, tile, heads, before);
        store_tile(out_tile::Arrays(), copier, w, tile);
        return;
    }

    tally_t warp_before;
    for (int way = 0; way < SW_COUNTS; way++)
        warp_before.count[way] = swath::shuffle_from(before.count[way], 0);
    if (warp.first >= warp.end) return;
    for_ways([&](auto constant) {
        constexpr int WAY = decltype(constant)::value;
        warp.store(typename Part<WAY>::Arrays(), count_of(warp_before, WAY, tile.first + warp.first),
                   warp.kept[WAY], SW_ROOM(WAY));
    });
#if SW_SINK == SW_KEEPS
    warp.store(out_tile::Arrays(), warp_before.count[0], warp.kept[0], SW_ROOM_OF_OUT);
#elif SW_SINK == SW_REDUCES_RUNS
    // A head's slot holds the fold of the run before it, which the very first head lacks.
    if (heads && before.count[0] > 0) {
        runs.leading.prepend(before.value,
                             [&](const acc_t &a, const acc_t &b) { return combine(w, a, b); });
        stage_item<out_tile>(w, runs.first_slot, runs.leading.value);
    }
    __syncwarp();
    const int skipped = warp_before.count[0] == 0;
    warp.store(out_tile::Arrays(), warp_before.count[0] - 1 + skipped, warp.kept[0] - skipped,
               SW_ROOM_OF_OUT, skipped);
#endif
}
