// The merge-path segmented reduce of merge_path.h, with one block for each slice.
//
// A slice is many tiles long, so there is one search for a block, and none for a thread. In each
// tile the block turns the segments' ends into head flags, runs a segmented scan, and then stores
// one segment a thread. A tile within one long segment takes a plain block reduce instead.
#include "fix_up.cuh"

#include "device/fold/runs.cuh"
#include "device/fold/tiles.cuh"

using swath::ALL_LANES;
using swath::WARP_SIZE;

using Totals = TotalsStage<SW_TOTALS_STAGE>;

struct SliceShared {
    Copier::Shared copier;
    path_point_t points[2];  // Where the slice starts and ends.
    unsigned ended;          // How many segments end in this tile.
    swath::Slot<acc_t> last; // The fold so far of the segment of the tile's last item.
    swath::WarpTotals<OpenFold, THREADS> warps;
    swath::WarpTotals<acc_t, THREADS> plain_warps;
    SeamsShared seams;
};

constexpr int TILE = THREADS * SW_THREAD_ITEMS;
// Tiles and slices end on a multiple of this where they can, so that the next tile's load is as
// aligned as the array is.
constexpr int ROUND_PLACES = TILE >= 4096 ? 256 : 16;
// A segment of this length shares no tile with others, and so takes the plain reduce. That also
// replaces a gather by a bulk copy, which is so much faster that shorter ranges gain too.
constexpr int LONG_SEGMENT = SW_GATHERS ? TILE / 8 : TILE / 2;

// The merge-path search, by a whole warp with 32 probes a step. Among few segments, the first
// probes go where segments of one length would put the point. The point then moves back to a round
// place, or to the start of its segment.
SW_DEVICE path_point_t find_slice_start(const sw_step &step, const int64_t *params, int64_t block) {
    const int64_t length = path_length(params),
                  diagonal = diagonal_of(&step, params, length, block);
    int64_t low = 0, high = SW_SEGMENTS;
    const auto probe_from = [&](int64_t first, int64_t stride) {
        const int64_t probe = first + (swath::lane_index() + 1) * stride - 1;
        const unsigned ended =
            __ballot_sync(ALL_LANES, probe < high && has_ended(params, probe, diagonal));
        const int passed = ended == ALL_LANES ? WARP_SIZE : __ffs(int(~ended)) - 1;
        const int64_t reached = first + passed * stride;
        if (passed) low = reached;
        if (passed < WARP_SIZE && reached + stride - 1 < high) high = reached + stride - 1;
    };
    if (WARP_SIZE < high && high <= SW_FEW_SEGMENTS) {
        const int guess = int(float(diagonal) / float(length) * float(high)) - WARP_SIZE / 2;
        probe_from(guess > 0 ? guess : 0, 1);
    }
#pragma unroll 1
    while (low < high) probe_from(low, (high - low) / WARP_SIZE + 1);
    path_point_t point = point_on_diagonal(params, length, diagonal, low);
    const int64_t start = boundary(params, point.segment), round = point.place & -ROUND_PLACES;
    // A checked fold cuts only long segments. So in a tile of several segments, each one's true
    // prefix is known.
    const int64_t least = start + (SW_CHECKS_FOLD ? LONG_SEGMENT : 0);
    if (diagonal < length) point.place = round >= least ? round : start;
    return point;
}

// One block's walk through its slice. Every thread calls every method, but for finish().
class SliceFolder {
  public:
    SW_DEVICE SliceFolder(const sw_launch &launch, SliceShared &shared)
        : params(launch.params), shared(shared), copier(shared.copier),
          result(slices_of(launch.params)[blockIdx.x]) {
        for (int side = swath::warp_index(); side < 2; side += THREADS / WARP_SIZE) {
            const path_point_t point = find_slice_start(launch.step, params, blockIdx.x + side);
            if (swath::lane_index() == 0) shared.points[side] = point;
        }
        head_masks()[threadIdx.x] = 0;
        if (threadIdx.x == 0) result.unfinished = -1, shared.ended = ~0U;
#if SW_CHECKS_FOLD
        if (threadIdx.x == 0) result.continued.count = 0;
#endif
        __syncthreads();
        at = shared.points[0];
        first_place = at.place;
        to = shared.points[1];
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
        result.has_carry_out = carry.present;
        if (carry.present) result.carry_out = carry.value;
    }

  private:
    static constexpr int BATCH = 4; // Offsets that a thread has in flight.

    const int64_t *params;
    SliceShared &shared;
    Copier copier;
    slice_t &result;
    path_point_t at, to; // How far the walk has come, and where it ends.
    int64_t first_place; // Of the slice.
    Partial
        carry; // In thread 0: the fold of the open segment's items in the slice's earlier tiles.

    // For each thread, a mask of its items that start a segment.
    static SW_DEVICE Mask *head_masks() {
        return reinterpret_cast<Mask *>(swath::dynamic_shared() + SW_HEADS_STAGE);
    }

    // Takes the next tile.
    SW_DEVICE void fold_next() {
        int64_t end = (at.place + TILE) & -ROUND_PLACES;
        if (end > to.place) end = to.place;
        const int64_t segment_end =
            at.segment < SW_SEGMENTS ? boundary(params, at.segment + 1) : at.place;
        const bool is_long =
            segment_end > at.place && segment_end - boundary(params, at.segment) >= LONG_SEGMENT;
        if (end > at.place && (segment_end > end || is_long))
            fold_within(Tile(at.place, int((segment_end < end ? segment_end : end) - at.place)),
                        segment_end);
        else
            fold_across(Tile(at.place, int(end - at.place)));
    }

    // Reduces a tile that lies within one segment.
    SW_DEVICE void fold_within(const Tile &tile, int64_t segment_end) {
        Tile items = tile;
        items.first += shift_of(params, at.segment);
        begin_tile_load(x_tile::Arrays(), copier, params, items);
        finish_tile_load(x_tile::Arrays(), copier, params, items);
        append_to_carry(items);
        at.place += tile.count;
        const bool ends = at.place == segment_end && at.segment < to.segment;
        if (threadIdx.x == 0 && ends) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): thread 0 has just set it.
            shared.last.value = carry.value;
            carry.present = false;
            finish(tile, at.segment, offsets_at(params, at.segment),
                   offsets_at(params, at.segment + 1));
        }
        at.segment += ends;
    }

#if SW_CHECKS_FOLD
    // If the segment began in an earlier slice its prefix is not known yet, so the check uses the
    // segment's init or first item as a left operand instead.
    SW_DEVICE void append_to_carry(const Tile &items) {
        const int64_t start = boundary(params, at.segment),
                      origin = items.first - (at.place - start);
        const bool is_continued = start < first_place;
        if (SW_HAS_INIT && at.place == start) carry = Partial(init_of(params, at.segment));
        if (is_continued && at.place == first_place && threadIdx.x == 0)
            result.continued = thread_range(items, 0, origin);
        Partial left;
        if (is_continued)
            left = Partial(SW_HAS_INIT ? init_of(params, at.segment) : x_at(params, origin));
        append_checked(
            params, shared.plain_warps, shared.seams, copier, items, carry, [&] { return left; },
            [&] { return thread_range(items, int(threadIdx.x), origin); });
    }

    // Leaves each segment's total in Totals, at the next head. The threads fold twice, the second
    // time from their prefixes, so that the totals are the left-to-right loop's.
    template <class Input> SW_DEVICE void total_segments(const Tile &tile, Mask heads) {
        const JoinOpenFolds op{params};
        const int valid = tile.busy_threads();
        const int64_t own = tile.first + int(threadIdx.x) * tile.thread_items;
        const auto segment_at = [&](int64_t place) {
            return segment_holding(params, place, at.segment);
        };
        const auto start = [&](int j, const acc_t &item) {
            return start_segment(params, segment_at(own + j), item);
        };
        if (threadIdx.x == 0 && !carry.present) heads |= 1;
        const OpenFold mine{fold_own_runs<Input, Totals, false>(params, tile, heads, start), true,
                            heads != 0};
        const OpenFold seed{carry.value, threadIdx.x == 0 && carry.present, false};
        const swath::BlockScan scan(shared.warps, op(seed, mine), op, valid);
        const acc_t before = threadIdx.x ? scan.before().value.value : seed.value;
        const acc_t total = fold_own_runs<Input, Totals, true>(params, tile, heads, start, &before);
        const Seams seams(shared.seams, before, mine.value, valid,
                          [&] { return shared.last.value = total; });
        __syncthreads();
        seams.check(params, total, !heads, [&] {
            return stretch_of(params, segment_at(own), own,
                              thread_range(tile, int(threadIdx.x), 0).count);
        });
    }
#else
    SW_DEVICE void append_to_carry(const Tile &items) {
        Partial mine;
        fold_strips(params, items, mine);
        copier.release_shared();
        mine.value = swath::block_reduce(shared.plain_warps, mine.value, Combine{params},
                                         items.busy_threads());
        if (threadIdx.x == 0) carry.append(mine.value, Combine{params});
    }

    // Leaves each segment's total in Totals, at the next head. The threads fold once, and then put
    // their prefixes before their first totals.
    template <class Input> SW_DEVICE void total_segments(const Tile &tile, Mask heads) {
        const JoinOpenFolds op{params};
        const int valid = tile.busy_threads();
        const auto as_it_is = [](int, const acc_t &item) { return item; };
        const OpenFold mine{fold_own_runs<Input, Totals, true>(params, tile, heads, as_it_is), true,
                            heads != 0};
        const OpenFold seed{carry.value, threadIdx.x == 0 && carry.present, false};
        const swath::BlockScan scan(shared.warps, op(seed, mine), op, valid);
        if (int(threadIdx.x) < valid) {
            const OpenFold before = threadIdx.x ? scan.before().value : seed;
            if (heads && before.has_value)
                complete_first_total<Totals>(params, tile, heads, before.value);
            if (int(threadIdx.x) == valid - 1) shared.last.value = op(before, mine).value;
        }
        __syncthreads();
    }
#endif

    // Folds a tile that may hold several segments, and stores those that end in it.
    SW_DEVICE void fold_across(const Tile &tile) {
#if SW_GATHERS
        using Input = Totals;
        flag_heads(tile);
        gather(tile);
        __syncthreads();
#else
        using Input = x_tile;
        begin_tile_load(x_tile::Arrays(), copier, params, tile);
        flag_heads(tile);
        finish_tile_load(x_tile::Arrays(), copier, params, tile);
#endif
        const int64_t left = to.segment - at.segment;
        const int ended = at.place + tile.count == to.place || shared.ended > left
                              ? int(left)
                              : int(shared.ended);
        const Mask heads = head_masks()[threadIdx.x];
        head_masks()[threadIdx.x] = 0;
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

    // Sets the head flag of the item after each segment end in the tile, and counts those ends in
    // shared.ended.
    SW_DEVICE void flag_heads(const Tile &tile) {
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
                atomicOr(reinterpret_cast<unsigned *>(head_masks() + owner) + bit / 32,
                         1U << bit % 32);
            }
            if (!__any_sync(ALL_LANES, later != ~0U)) continue;
            later = swath::warp_reduce(later, swath::Minimum());
            if (swath::lane_index() == 0) atomicMin(&shared.ended, later);
            return;
        }
    }

#if SW_GATHERS
    // Loads the items that the tile's places stand for into Totals. Each warp takes the places of
    // its own threads, with ROWS coalesced loads in flight.
    SW_DEVICE void gather(const Tile &tile) {
        constexpr int WARP_ITEMS = WARP_SIZE * SW_THREAD_ITEMS;
        constexpr int ROWS = sizeof(acc_t) <= 4 ? 16 : sizeof(acc_t) <= 16 ? 4 : 1;
        const int first = swath::warp_index() * WARP_ITEMS;
        const int end = first + WARP_ITEMS < tile.count ? first + WARP_ITEMS : tile.count;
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

    // Stores the `ended` segments that end in the tile, one a thread.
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

    // Checks the offsets of a segment that ends in the tile, and stores its result; or if it began
    // before the slice, leaves its last piece for the fix-up.
    SW_DEVICE void finish(const Tile &tile, int64_t segment, int64_t start, int64_t end) {
        const int64_t place = end - tile.first;
        if (SW_RARELY(!is_valid_segment(params, start, end) || place < 0 || place > tile.count)) {
            report_bad_segment(params);
        } else if (start == end) {
            finish_empty(params, segment);
        } else if (SW_RARELY(start < first_place || place == 0)) {
            result.unfinished = segment;
            if ((result.has_closing = place > 0)) result.closing = total_before(tile, int(place));
        } else {
            finish_segment(params, segment, total_before(tile, int(place)));
        }
    }

    // The total of the segment that ends at `place` in the tile.
    SW_DEVICE const acc_t &total_before(const Tile &tile, int place) const {
        return place == tile.count ? shared.last.value : Totals::of(place);
    }
};

FOLD_KERNEL(fold_slices) { SliceFolder(launch, shared_as<SliceShared>()).fold(); }
