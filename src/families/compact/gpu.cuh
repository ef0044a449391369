// Single-pass stream compaction with look-back, as in CUB's DeviceSelect and ReduceByKey; common.h
// has the terms. Each block takes one tile.
//
// It differs from CUB's in three ways. A thread keeps its flags as bit masks, and the items stay in
// shared memory, so a tile can be large. Kept items are not compacted in shared memory, only their
// 2-byte indices (scatter.cuh), unless they are no larger than those (pack.cuh). And the look-back
// follows a fixed tree, so floats repeat.
#include "flags.cuh"
#if SW_PACKS_KEPT
#include "pack.cuh"
#else
#include "scatter.cuh"
#endif

#include "device/fold/seams.cuh"

struct JoinAggregates {
    const int64_t *params;
    SW_DEVICE aggregate_t operator()(const aggregate_t &a, const aggregate_t &b) const {
        return join_aggregates(params, a, b);
    }
};

struct CompactShared : GridShared<aggregate_t, JoinAggregates> {
    uint32_t before_tile[SW_COUNTS]; // The counts of the launch's earlier tiles.
    SeamsShared seams;
};

// Stages a result in `out` for each of the thread's items. `running` starts as the thread's prefix.
#if SW_MODE == SW_SCANS_RUNS
SW_DEVICE void stage_every_item(const int64_t *params, const Tile &tile, const ThreadFlags &flags,
                                aggregate_t &running, int64_t) {
    Mask heads = flags.of_partition[0], inside = flags.inside;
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
    map_strips<x_tile, out_tile>(params, tile, [&](const acc_t &item, bool starts_strip) {
        const bool is_folded = inside & 1;
        inside >>= 1;
        if (is_folded) return step(item, starts_strip);
        heads >>= 1, i++;
        return sw_zero(acc_t);
    });
}
#elif SW_MODE == SW_NUMBERS_RUNS
SW_DEVICE void stage_every_item(const int64_t *params, const Tile &tile, const ThreadFlags &flags,
                                aggregate_t &running, int64_t earlier_runs) {
    Mask heads = flags.of_partition[0];
    map_strips<x_tile, out_tile>(params, tile, [&](const auto &, bool) {
        running.count[0] += heads & 1;
        heads >>= 1;
        return earlier_runs + running.count[0] - 1;
    });
}
#endif

FOLD_KERNEL(compact_tiles) {
    auto &shared = shared_as<CompactShared>();
    const sw_step &step = launch.step;
    const int64_t *params = launch.params;
    const JoinAggregates op{params};
    const Tile tile(step, int(blockIdx.x));
    if (SW_RARELY(tile.count == 0)) {
        if (threadIdx.x == 0) end_launch(&step, params, carry_t{}, aggregate_t{});
        return;
    }

    // Load the tile, flag each thread's items, and summarise them.
    Copier copier(shared.copier);
    ThreadFlags flags(params, tile);
    load_tile(keys_tile::Arrays() + x_tile::Arrays(), copier, params, tile, step);
    if (!SW_HEADS) flags.classify_keys(params, tile);
    if (SW_MARKS_KEPT) flags.mark_kept(params, tile);
    [[maybe_unused]] const Mask heads = flags.of_partition[0];
    aggregate_t mine;
    for (int p = 0; p < SW_COUNTS; p++) mine.count[p] = count_bits(flags.of_partition[p]);
#if SW_HAS_FOLD
    const auto start = [&](int j, const acc_t &item) {
        if (SW_HAS_GAPS && !(flags.inside >> j & 1)) return item;
        return start_run(params, tile.first + int(threadIdx.x) * tile.thread_items + j, item);
    };
    // A checked reduce must give what the loop gives, so it finds its runs' totals later, by
    // folding again from the thread's prefix.
    constexpr bool KEEPS_TOTALS = SW_MODE == SW_REDUCES_RUNS && !SW_CHECKS_FOLD;
    mine.value = fold_own_runs<x_tile, Totals, KEEPS_TOTALS>(params, tile, heads, start);
#endif
    const int valid = tile.busy_threads();
    const auto load_carry = [&] {
        return step.carry_in ? *static_cast<const carry_t *>(step.carry_in) : carry_t{};
    };
    if constexpr (SW_MODE == SW_ONLY_COUNTS) {
        mine = swath::block_reduce(shared.warps, mine, op, valid);
        if (fold_all(shared, step, mine, op)) end_launch(&step, params, load_carry(), mine);
        return;
    }

    // Scan the block and publish its aggregate. List the kept items before looking back, to
    // give earlier blocks time to publish theirs.
    GridScan scan(shared, step, mine, op, valid,
                  [&] { return swath::Partial<aggregate_t>(load_carry().open_run); });
#if SW_MODE == SW_KEEPS || SW_MODE == SW_REDUCES_RUNS
    const KeptItems kept(params, tile, flags, scan.block_total(),
                         threadIdx.x ? scan.before_in_block().value : aggregate_t{});
#endif
#if SW_CHECKS_FOLD
    const BlockSeams<aggregate_t> blocks(launch);
    const auto up_to_head = [&](const Tile &of, int thread) {
        item_range range = thread_range(of, thread, 0);
        range.count = count_to_head(params, range.first, 1, range.count);
        return range;
    };
    const auto start_of = [&](int block) { return up_to_head(Tile(step, block), 0); };
    blocks.fetch_earlier(shared.seams);
#endif
    const carry_t carry = load_carry();
    aggregate_t running = scan.before_in_launch().value;
    if (is_last_block() && int(threadIdx.x) == valid - 1)
        end_launch(&step, params, carry, op(running, mine));
#if SW_CHECKS_FOLD
    blocks.leave_prefix(running.value);
    const Seams seams(shared.seams, running.value, mine.value, valid,
                      [&] { return op(running, mine).value; });
#endif

    // Finish the results with the thread's prefix, and store them.
#if SW_MODE == SW_SCANS_RUNS || SW_MODE == SW_NUMBERS_RUNS
    stage_every_item(params, tile, flags, running, carry.count[0]);
    const auto store = [&] {
        if (SW_HAS_GAPS && !SW_ZEROES_GAPS && __syncthreads_or(flags.inside != ~Mask(0)))
            store_some(out_tile::Arrays(), params, tile,
                       [&](int64_t i) { return is_inside(params, i); });
        else
            store_tile(out_tile::Arrays(), copier, params, tile);
    };
#elif SW_MODE == SW_ONLY_COUNTS
    const auto store = [] {};
#else
#if SW_CHECKS_FOLD
    running.value = fold_own_runs<x_tile, Totals, true>(params, tile, heads, start, &running.value);
#elif SW_MODE == SW_REDUCES_RUNS
    if (heads && (threadIdx.x || tile.first))
        complete_first_total<Totals>(params, tile, heads, running.value);
#endif
    const auto store = [&] {
        for (int p = 0; p < SW_COUNTS; p++)
            if (threadIdx.x == 0) shared.before_tile[p] = running.count[p];
        __syncthreads();
        aggregate_t before;
        for (int p = 0; p < SW_COUNTS; p++) before.count[p] = shared.before_tile[p];
        kept.store(params, tile, copier, carry, before);
    };
#endif
#if SW_CHECKS_FOLD
    // From a head on, a thread's fold is the left-to-right loop itself, so only the threads without
    // one are checked.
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
