// The merge sort on a GPU: a block sort of each tile, and then merge-path passes, as in CUB's and
// moderngpu's. It differs in merging four runs a pass, which halves the passes through memory: a
// block merges its parts of two pairs of runs, and then the two results. Segments go two runs a
// pass.
//
// A block takes one tile of the output. merge_path.h finds where that starts in each run.
#include "families/merge_sort/params.h"

#include "device/sort/blocks.cuh"
#include "families/merge_sort/merge_path.h"
#include "swath/block/merge_sort.cuh"
#include "swath/block/scan.cuh"

// A tile leaves one thread's items unused, so that its second pair of runs can start at the start
// of a thread's items.
constexpr int THREADS = SW_THREADS, ITEMS = SW_THREAD_ITEMS, TILE = SW_TILE;
static_assert(TILE == (THREADS - 1) * ITEMS && ITEMS % 2 == 1);
using OwnPlaces = swath::Places<swath::BLOCKED, THREADS, ITEMS>;

// An item's columns without padding between them, in the widest units that will do.
struct Packed {
    using Unit = swath::Unit<SW_PACKED_BYTES>;
    Unit units[SW_PACKED_BYTES / sizeof(Unit)];

#if SW_HEADS
    // A number that rises from one of a tile's segments to the next, in the last two bytes.
    SW_DEVICE uint16_t segment() const {
        uint16_t number;
        memcpy(&number, reinterpret_cast<const char *>(this + 1) - sizeof number, sizeof number);
        return number;
    }
    SW_DEVICE void set_segment(uint16_t number) {
        memcpy(reinterpret_cast<char *>(this + 1) - sizeof number, &number, sizeof number);
    }
#endif
};

SW_DEVICE Packed packed(const item_t &item) {
    Packed all = {};
    char *at = reinterpret_cast<char *>(&all);
#define SW_PACK(c, number) memcpy(at, &item.c, sizeof item.c), at += sizeof item.c;
    SW_EACH_COLUMN(SW_PACK)
    return all;
}

SW_DEVICE item_t unpacked(const Packed &all) {
    item_t item;
    const char *at = reinterpret_cast<const char *>(&all);
#define SW_UNPACK(c, number) memcpy(&item.c, at, sizeof item.c), at += sizeof item.c;
    SW_EACH_COLUMN(SW_UNPACK)
    return item;
}

// Orders by segment first, so that the user's order never sees items of two segments.
struct GoesBefore {
    const int64_t *params;
    SW_DEVICE bool operator()(const Packed &a, const Packed &b) const {
#if SW_HEADS
        if (a.segment() != b.segment()) return a.segment() < b.segment();
#endif
        return goes_before(params, unpacked(a), unpacked(b));
    }
};

struct MergeStorage {
    Packed items[THREADS * ITEMS];
    swath::MergeSeams<THREADS> seams;
    int ends[SW_WAYS];         // Where each run's items end in the tile.
    int64_t shifts[SW_WAYS];   // From an item's index in the tile to that in its buffer.
    buffer_t sources[SW_WAYS]; // The buffers, shifted so, if SW_RUNS_ARE_BUFFERS.
    interval_t moving;
    swath::WarpTotals<int, THREADS> heads;
};

SW_DEVICE int tile_count(const sw_step &step) {
    return int(smaller<int64_t>(step.count - int64_t(blockIdx.x) * TILE, TILE));
}

// Stores load(i) at shared.items[place(i)], for each i below `count`, and ends with a barrier.
template <class Load, class Place>
SW_DEVICE void stage_tile(MergeStorage &shared, int count, Load load, Place place) {
    const int thread = thread_index();
    Packed items[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) items[k] = load(smaller(k * THREADS + thread, count - 1));
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (k * THREADS + thread < count) shared.items[place(k * THREADS + thread)] = items[k];
    __syncthreads();
}

// Stores this thread's `count` items at shared.items[first] on, and ends with a barrier.
SW_DEVICE void stage_own(MergeStorage &shared, const Packed (&items)[ITEMS], int first, int count) {
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (k < count) shared.items[first + k] = items[k];
    __syncthreads();
}

// Writes the staged tile to the pass's destination.
SW_DEVICE void store_tile(const int64_t *params, const MergeStorage &shared, int count) {
    const int64_t first = int64_t(blockIdx.x) * TILE;
    const buffer_t to = buffer_at(params, int(args_of(params)->to) % SW_LOCATIONS, first);
    const auto store_each = [&](auto store) {
#pragma unroll
        for (int k = 0, i = thread_index(); k < ITEMS; k++, i += THREADS)
            if (const Packed item = shared.items[i]; i < count) store(i, unpacked(item));
    };
    if (args_of(params)->to == SW_OUTPUTS || !SW_SORTS)
        store_each([&](int i, const item_t &item) { write_item(params, first + i, item); });
    else
        store_each([&](int i, const item_t &item) { set_item(to, i, item); });
}

#if SW_HEADS
// Gives each of this thread's `own` items the number of its segment, by a scan of the head flags,
// and records the tile's first and last head. It is a barrier.
SW_DEVICE void number_segments(const int64_t *params, MergeStorage &shared, Packed (&items)[ITEMS],
                               int own, int count) {
    const int64_t tile = int64_t(blockIdx.x) * TILE, first = tile + OwnPlaces::of(0);
    const unsigned heads = own ? unsigned(heads_from(params, first) & bits_below(own)) : 0;
    const swath::BlockScan scan(shared.heads, __popc(heads), swath::Plus());
    const auto before = scan.before();
    const int earlier = before.present ? before.value : 0, total = scan.total();
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        items[k].set_segment(uint16_t(earlier + __popc(heads << (31 - k))));
    sw_run_heads &noted = *heads_of(params, tile);
    if (total == 0 && thread_index() == 0) noted = {tile + count, tile};
    if (heads && earlier == 0) noted.first = first + __ffs(int(heads)) - 1;
    if (heads && earlier + __popc(heads) == total) noted.last = first + 31 - __clz(int(heads));
}
#endif

#if SW_SORTS
// Makes the first runs, of one tile each.
SW_RESIDENT_KERNEL(sort_tiles, THREADS, SW_RESIDENT_BLOCKS) {
    union Storage {
        MergeStorage merge;
        swath::MergeSortStorage<Packed, THREADS, ITEMS> sort;
    };
    const int64_t *params = launch.params;
    auto &shared = shared_memory<Storage, SW_SHARED_BYTES>();
    const int count = tile_count(launch.step), own = OwnPlaces::count(count);
    Packed items[ITEMS] = {};
    const int64_t first = int64_t(blockIdx.x) * TILE;
    stage_tile(
        shared.merge, count, [&](int i) { return packed(read_item(params, first + i)); },
        [](int i) { return i; });
    swath::block_load<swath::BLOCKED, THREADS>(shared.merge.items, items, count);
#if SW_HEADS
    number_segments(params, shared.merge, items, own, count);
#endif
    __syncthreads();
    swath::block_merge_sort(shared.sort, items, items, GoesBefore{params}, count);
    __syncthreads();
    stage_own(shared.merge, items, OwnPlaces::of(0), own);
    store_tile(params, shared.merge, count);
}
#endif

// One warp records in shared memory what the tile takes from each run. If the partitions are
// inconsistent, the tile takes the items that lie at its own places.
SW_DEVICE void find_runs(const int64_t *params, MergeStorage &shared, int64_t count) {
    const int64_t tile = blockIdx.x;
    const int run = lane_index() % SW_WAYS;
    int64_t start = partitions_of(params, tile)[run], end = tile_end(params, count, tile, run);
    if (*inconsistent_flag(params, tile)) {
        start = larger(tile * TILE, run_start(params, count, tile, run));
        end = larger(start, smaller((tile + 1) * TILE, run_start(params, count, tile, run + 1)));
    }
    const int own = int(end - start), through = swath::warp_scan(own, swath::Plus());
    if (lane_index() >= SW_WAYS) return;
    shared.ends[run] = through;
    shared.shifts[run] = start - (through - own);
    // A merge's planner gives the second input the location of the alternate buffer.
    const int location = SW_SORTS ? int(args_of(params)->from)
                         : run    ? SW_ALTERNATE_BUFFER
                                  : SW_INPUT;
    shared.sources[run] = buffer_at(params, location, shared.shifts[run]);
    if (SW_HEADS && run == 0) shared.moving = moving_items(params, count, tile);
}

SW_RESIDENT_KERNEL(merge_tiles, THREADS, SW_RESIDENT_BLOCKS) {
    const int64_t *params = launch.params;
    auto &shared = shared_memory<MergeStorage, SW_SHARED_BYTES>();
    const int count = tile_count(launch.step);
    if (warp_index() == 0) find_runs(params, shared, launch.step.count);
    __syncthreads();
    int starts[SW_WAYS] = {};
    for (int run = 1; run < SW_WAYS; run++) starts[run] = shared.ends[run - 1];
    const int half = starts[SW_WAYS / 2];
    const int gap = SW_WAYS == 2 ? 0 : (ITEMS - half % ITEMS) % ITEMS;

    // The run is picked without a branch, which would keep a thread's loads from overlapping.
    const auto load = [&](int i) {
        int run = 0;
        for (int later = 1; later < SW_WAYS; later++) run += i >= starts[later];
        const int64_t place = shared.shifts[run] + i;
        Packed item = packed(SW_RUNS_ARE_BUFFERS ? item_in(shared.sources[run], i)
                                                 : read_item(params, place));
#if SW_HEADS
        // Items before and after the moving segment count as two other segments, and so stay put.
        item.set_segment((place >= shared.moving.start) + (place >= shared.moving.end));
#endif
        return item;
    };
    stage_tile(shared, count, load, [&](int i) { return i < half ? i : i + gap; });

    // Most tiles of short segments lie in one run.
    if (SW_HEADS && (half == 0 || half == count)) return store_tile(params, shared, count);
        // With four runs, the first round merges both pairs side by side.
#pragma unroll 1
    for (bool is_last = SW_WAYS == 2;; is_last = true) {
        Packed items[ITEMS] = {};
        const int own = OwnPlaces::of(0);
        const bool is_second = !is_last && own >= half;
        const int shift = is_second ? gap : 0;
        const int first = is_second ? half : 0, end = is_last || is_second ? count : half;
        const int middle = is_last ? half : is_second ? starts[SW_WAYS - 1] : starts[1];
        const int taken = larger(smaller(end + shift - own, ITEMS), 0);
        swath::block_merge<ITEMS>(shared.seams, shared.items, first + shift, middle + shift,
                                  end + shift, GoesBefore{params},
                                  [&](int k, const Packed &item, int) { items[k] = item; });
        __syncthreads();
        stage_own(shared, items, own - shift, taken);
        if (is_last) break;
    }
    store_tile(params, shared, count);
}
