// A segmented reduce by tiles. A block goes through its share a tile at a time: it marks where
// segments end, folds the runs between the marks, and then takes one segment a thread to store
// them. A tile within one segment is just reduced.
#include "device/fold/runs.cuh"
#include "device/fold/tiles.cuh"
#include "families/segmented_reduce/merge_path.h"

using swath::ALL_LANES;
using swath::WARP_SIZE;

// The fold of a stretch's items since the last end in it, or of all if it has none.
struct Open {
    acc_t value;
    bool has_value, has_end;
};

struct Extend {
    const int64_t *params;
    SW_DEVICE Open operator()(const Open &a, const Open &b) const {
        Open both = b;
        both.has_end |= a.has_end;
        if (!b.has_end && a.has_value) {
            both.value = b.has_value ? combine(params, a.value, b.value) : a.value;
            both.has_value = true;
        }
        return both;
    }
};

struct ShareShared {
    Copier::Shared copier;
    split_t splits[2];
    unsigned ended;          // Segments that end in this tile.
    swath::Slot<acc_t> last; // The fold of the run that reaches the tile's end.
    swath::WarpTotals<Open, THREADS> warps;
    swath::WarpTotals<acc_t, THREADS> plain_warps;
    SeamsShared seams;
};

struct FinishShared : GridShared<Open, Extend> {
    SeamsShared seams;
};

// Tiles and shares end on a multiple of this, which keeps the next as aligned as the array is.
constexpr int TILE = THREADS * SW_THREAD_ITEMS, ROUND_PLACES = TILE >= 4096 ? 256 : 16;
// Each piece of a segment of this length gets a turn of its own. Gathering is so much slower than a
// bulk copy that this pays for shorter ones too.
constexpr int LONG = SW_GATHERS ? TILE / 8 : TILE / 2;

// A whole warp searches, 32 probes a step. The first may be where even segments would put it.
SW_DEVICE split_t find_split(const sw_step &step, const int64_t *params, int64_t block) {
    const int64_t length = path_length(params), distance = distance_of(&step, length, block);
    int64_t low = 0, high = SW_SEGMENTS;
    const auto probe_from = [&](int64_t first, int64_t stride) {
        const int64_t probe = first + (swath::lane_index() + 1) * stride - 1;
        const unsigned ended =
            __ballot_sync(ALL_LANES, probe < high && has_ended(params, probe, distance));
        const int passed = ended == ALL_LANES ? WARP_SIZE : __ffs(int(~ended)) - 1;
        const int64_t reached = first + passed * stride;
        if (passed) low = reached;
        if (passed < WARP_SIZE && reached + stride - 1 < high) high = reached + stride - 1;
    };
    if (WARP_SIZE < high && high <= SW_FEW_SEGMENTS) {
        const int guess = int(float(distance) / float(length) * float(high)) - WARP_SIZE / 2;
        probe_from(guess > 0 ? guess : 0, 1);
    }
#pragma unroll 1
    while (low < high) probe_from(low, (high - low) / WARP_SIZE + 1);
    split_t split = split_at(params, length, distance, low);
    const int64_t start = boundary(params, split.segment), round = split.place & -ROUND_PLACES;
    // A checked fold cuts only long segments, so the others' prefixes are always known.
    const int64_t least = start + (SW_CHECKS_FOLD ? LONG : 0);
    if (distance < length) split.place = round >= least ? round : start;
    return split;
}

class Share {
  public:
    SW_DEVICE Share(const sw_launch &launch, ShareShared &shared)
        : params(launch.params), shared(shared), copier(shared.copier),
          result(static_cast<share_t *>(launch.step.to)[blockIdx.x]) {
        for (int side = swath::warp_index(); side < 2; side += THREADS / WARP_SIZE) {
            const split_t split = find_split(launch.step, params, blockIdx.x + side);
            if (swath::lane_index() == 0) shared.splits[side] = split;
        }
        marks()[threadIdx.x] = 0;
        if (threadIdx.x == 0) result.unfinished = -1, shared.ended = ~0U;
#if SW_CHECKS_FOLD
        if (threadIdx.x == 0) result.continued.count = 0;
#endif
        __syncthreads();
        at = shared.splits[0];
        first_place = at.place;
        to = shared.splits[1];
        if (threadIdx.x == 0) result.has_end = to.segment > at.segment;
    }

    SW_DEVICE void fold() {
        if (SW_RARELY(to.segment < at.segment || to.place < at.place)) {
            report_bad_segment(params);
        } else {
#pragma unroll 1
            while (at.place < to.place || at.segment < to.segment) fold_next();
        }
        if (threadIdx.x != 0) return;
        result.has_tail = carry.present;
        if (carry.present) result.tail = carry.value;
    }

  private:
    static constexpr int BATCH = 4; // Offsets that a thread has in flight.

    const int64_t *params;
    ShareShared &shared;
    Copier copier;
    share_t &result;
    split_t at, to;
    int64_t first_place;
    Partial carry; // Thread 0's: the open segment's items in earlier tiles.

    static SW_DEVICE Mask *marks() {
        return reinterpret_cast<Mask *>(swath::dynamic_shared() + SW_MARKS_STAGE);
    }

    SW_DEVICE void fold_next() {
        int64_t end = (at.place + TILE) & -ROUND_PLACES;
        if (end > to.place) end = to.place;
        const int64_t segment_end =
            at.segment < SW_SEGMENTS ? boundary(params, at.segment + 1) : at.place;
        const bool is_long =
            segment_end > at.place && segment_end - boundary(params, at.segment) >= LONG;
        if (end > at.place && (segment_end > end || is_long))
            fold_within(Tile(at.place, int((segment_end < end ? segment_end : end) - at.place)),
                        segment_end);
        else
            fold_across(Tile(at.place, int(end - at.place)));
    }

    SW_DEVICE void fold_within(const Tile &tile, int64_t segment_end) {
        Tile items = tile;
        items.first += shift_of(params, at.segment);
        begin_tile_load(x_tile::Arrays(), copier, params, items);
        finish_tile_load(x_tile::Arrays(), copier, params, items);
        append_to_carry(items);
        at.place += tile.count;
        const bool ends = at.place == segment_end && at.segment < to.segment;
        if (threadIdx.x == 0 && ends) {
            shared.last.value = carry.value;
            carry.present = false;
            finish(tile, at.segment, offsets_at(params, at.segment),
                   offsets_at(params, at.segment + 1));
        }
        at.segment += ends;
    }

#if SW_CHECKS_FOLD
    // If the segment began in an earlier share, its init or first item stands in for the prefix.
    SW_DEVICE void append_to_carry(const Tile &items) {
        const int64_t start = boundary(params, at.segment),
                      origin = items.first - (at.place - start);
        const bool is_continued = start < first_place;
        if (SW_HAS_INIT && at.place == start) carry = Partial(init_of(params, at.segment));
        if (is_continued && at.place == first_place && threadIdx.x == 0)
            result.continued = own_stretch(items, 0, origin);
        Partial left;
        if (is_continued)
            left = Partial(SW_HAS_INIT ? init_of(params, at.segment) : x_at(params, origin));
        append_checked(
            params, shared.plain_warps, shared.seams, copier, items, carry, [&] { return left; },
            [&] { return own_stretch(items, int(threadIdx.x), origin); });
    }

    // Finds the totals of a tile's segments by the loop from each thread's prefix.
    template <class Input> SW_DEVICE void total_segments(const Tile &tile, Mask heads) {
        const Extend op{params};
        const int valid = tile.busy_threads();
        const int64_t own = tile.first + int(threadIdx.x) * tile.thread_items;
        const auto segment_at = [&](int64_t place) {
            return segment_holding(params, place, at.segment);
        };
        const auto start = [&](int j, const acc_t &item) {
            return start_segment(params, segment_at(own + j), item);
        };
        if (threadIdx.x == 0 && !carry.present) heads |= 1;
        const Open mine{fold_own_runs<Input, false>(params, tile, heads, start), true, heads != 0};
        const Open seed{carry.value, threadIdx.x == 0 && carry.present, false};
        const swath::BlockScan scan(shared.warps, op(seed, mine), op, valid);
        const acc_t before = threadIdx.x ? scan.before().value.value : seed.value;
        const acc_t total = fold_own_runs<Input, true>(params, tile, heads, start, &before);
        const Seams seams(shared.seams, before, mine.value, valid,
                          [&] { return shared.last.value = total; });
        __syncthreads();
        seams.check(params, total, !heads, [&] {
            return stretch_of(params, segment_at(own), own,
                              own_stretch(tile, int(threadIdx.x), 0).count);
        });
    }
#else
    SW_DEVICE void append_to_carry(const Tile &items) {
        Partial mine;
        fold_runs(params, items, mine);
        copier.release_shared();
        mine.value = swath::block_reduce(shared.plain_warps, mine.value, Combine{params},
                                         items.busy_threads());
        if (threadIdx.x == 0) carry.append(mine.value, Combine{params});
    }

    // Finds the totals of a tile's segments. Each thread's first gets its prefix afterwards.
    template <class Input> SW_DEVICE void total_segments(const Tile &tile, Mask heads) {
        const Extend op{params};
        const int valid = tile.busy_threads();
        const auto as_it_is = [](int, const acc_t &item) { return item; };
        const Open mine{fold_own_runs<Input, true>(params, tile, heads, as_it_is), true,
                        heads != 0};
        const Open seed{carry.value, threadIdx.x == 0 && carry.present, false};
        const swath::BlockScan scan(shared.warps, op(seed, mine), op, valid);
        if (int(threadIdx.x) < valid) {
            const Open before = threadIdx.x ? scan.before().value : seed;
            if (heads && before.has_value) complete_first_total(params, tile, heads, before.value);
            if (int(threadIdx.x) == valid - 1) shared.last.value = op(before, mine).value;
        }
        __syncthreads();
    }
#endif

    SW_DEVICE void fold_across(const Tile &tile) {
#if SW_GATHERS
        using Input = Totals;
        mark_ends(tile);
        gather(tile);
        __syncthreads();
#else
        using Input = x_tile;
        begin_tile_load(x_tile::Arrays(), copier, params, tile);
        mark_ends(tile);
        finish_tile_load(x_tile::Arrays(), copier, params, tile);
#endif
        const int64_t left = to.segment - at.segment;
        const int ended = at.place + tile.count == to.place || shared.ended > left
                              ? int(left)
                              : int(shared.ended);
        const Mask heads = marks()[threadIdx.x];
        marks()[threadIdx.x] = 0;
        if (tile.count)
            total_segments<Input>(tile, heads);
        else
            __syncthreads();
        if (threadIdx.x == 0) {
            shared.ended = ~0U;
            if (tile.count) carry = Partial(shared.last.value);
            if (ended && boundary(params, at.segment + ended) == tile.first + tile.count)
                carry.present = false;
        }
        finish_segments(tile, ended);
        at = {at.segment + ended, at.place + tile.count};
        copier.release_shared();
        __syncthreads();
    }

    // Marks the item after each end in the tile, and finds the first segment that ends later.
    SW_DEVICE void mark_ends(const Tile &tile) {
        const int left = int(to.segment - at.segment);
#pragma unroll 1
        for (int first = int(threadIdx.x);; first += BATCH * THREADS) {
            int64_t ends[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                ends[k] = first + k * THREADS < left
                              ? boundary(params, at.segment + first + k * THREADS + 1) - tile.first
                              : tile.count + 1;
            unsigned later = ~0U;
#pragma unroll
            for (int k = BATCH - 1; k >= 0; k--) {
                if (ends[k] > tile.count) later = first + k * THREADS;
                if (ends[k] <= 0 || ends[k] >= tile.count) continue;
                const unsigned owner = unsigned(ends[k]) / SW_THREAD_ITEMS,
                               bit = unsigned(ends[k]) % SW_THREAD_ITEMS;
                atomicOr(reinterpret_cast<unsigned *>(marks() + owner) + bit / 32, 1U << bit % 32);
            }
            if (!__any_sync(ALL_LANES, later != ~0U)) continue;
            later = swath::warp_reduce(later, swath::Minimum());
            if (swath::lane_index() == 0) atomicMin(&shared.ended, later);
            return;
        }
    }

#if SW_GATHERS
    SW_DEVICE void gather(const Tile &tile) {
        constexpr int STRETCH = WARP_SIZE * SW_THREAD_ITEMS;
        constexpr int ROWS = sizeof(acc_t) <= 4 ? 16 : sizeof(acc_t) <= 16 ? 4 : 1;
        const int first = swath::warp_index() * STRETCH;
        const int end = first + STRETCH < tile.count ? first + STRETCH : tile.count;
        cursor_t cursor{at.segment, 0, 0};
        int reach = 0; // Where the cursor's segment ends, in the tile.
#pragma unroll 1
        for (int base = first + swath::lane_index(); base < end; base += ROWS * WARP_SIZE) {
            swath::Slot<acc_t> items[ROWS];
#pragma unroll
            for (int k = 0, place = base; k < ROWS; k++, place += WARP_SIZE) {
                if (SW_RARELY(place >= reach && place < end)) {
                    move_cursor(params, &cursor, tile.first + place);
                    reach = cursor.end - tile.first < end ? int(cursor.end - tile.first) : end;
                }
                if (place < end) items[k].value = x_at(params, tile.first + cursor.shift + place);
            }
#pragma unroll
            for (int k = 0, place = base; k < ROWS; k++, place += WARP_SIZE)
                if (place < end) Totals::of(place) = items[k].value;
        }
    }
#endif

    SW_DEVICE void finish_segments(const Tile &tile, int ended) {
#pragma unroll 1
        for (int first = int(threadIdx.x); first < ended; first += BATCH * THREADS) {
            int64_t starts[BATCH], ends[BATCH];
#pragma unroll
            for (int k = 0, index = first; k < BATCH; k++, index += THREADS)
                if (index < ended)
                    starts[k] = offsets_at(params, at.segment + index),
                    ends[k] = offsets_at(params, at.segment + index + 1);
#pragma unroll
            for (int k = 0, index = first; k < BATCH; k++, index += THREADS)
                if (index < ended) finish(tile, at.segment + index, starts[k], ends[k]);
        }
    }

    SW_DEVICE void finish(const Tile &tile, int64_t segment, int64_t start, int64_t end) {
        const int64_t place = end - tile.first;
        if (SW_RARELY(!is_sound(params, start, end) || place < 0 || place > tile.count)) {
            report_bad_segment(params);
        } else if (start == end) {
            finish_empty(params, segment);
        } else if (SW_RARELY(start < first_place || place == 0)) {
            result.unfinished = segment;
            if ((result.has_head = place > 0)) result.head = total_before(tile, int(place));
        } else {
            finish_segment(params, segment, total_before(tile, int(place)));
        }
    }

    SW_DEVICE const acc_t &total_before(const Tile &tile, int place) const {
        return place == tile.count ? shared.last.value : Totals::of(place);
    }
};

FOLD_KERNEL(fold_shares) { Share(launch, shared_as<ShareShared>()).fold(); }

#if SW_CHECKS_FOLD
// Each share's prefix must be `after` of the share before it, if a segment goes on between them.
SW_DEVICE void check_prefixes(const sw_launch &launch, SeamsShared &shared, const share_t *share,
                              const Open &before, const Open &after, int valid) {
    const BlockSeams<Open> blocks(launch);
    const Seams seams(shared, before.value, share->tail, valid, [&] { return after.value; });
    const auto stretch = [&] { return share->continued; };
    blocks.leave_prefix(before.value);
    if (seams.is_last_thread()) blocks.leave_total(after.value);
    __syncthreads();
    seams.check(launch.params, after.value, before.has_value && share->has_tail && !share->has_end,
                stretch);
    const share_t &first = static_cast<const share_t *>(launch.step.from)[blockIdx.x * THREADS];
    if (first.continued.count) blocks.check_own([&](int) { return first.continued; });
}
#endif

// A thread for each of the `count` shares.
FOLD_KERNEL(finish_shares) {
    const Extend op{launch.params};
    const int first = int(blockIdx.x) * THREADS, left = int(launch.step.count) - first;
    const bool is_valid = int(threadIdx.x) < left;
    const share_t &share =
        static_cast<const share_t *>(launch.step.from)[first + (is_valid ? threadIdx.x : 0)];
    const Open mine{share.tail, share.has_tail, share.has_end};
    auto &shared = shared_as<FinishShared>();
    const int valid = left < THREADS ? left : THREADS;
    const Open before =
        GridScan(shared, launch.step, mine, op, valid, [] { return swath::Partial<Open>(Open{}); })
            .before_in_launch()
            .value;
#if SW_CHECKS_FOLD
    check_prefixes(launch, shared.seams, &share, before, is_valid ? op(before, mine) : mine, valid);
#endif
    if (!is_valid || share.unfinished < 0) return;
    const Open whole = op(before, Open{share.head, share.has_head, false});
    if (whole.has_value) finish_segment(launch.params, share.unfinished, whole.value);
}
