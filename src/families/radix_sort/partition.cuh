// The MSD partitioning passes. Each level is a counting sort by one digit of every bucket listed
// for it, and levels follow until only small buckets are left. The kernel is persistent, so the
// host never learns how many levels there are.
//
// Blocks draw tasks from queue.cuh. A bucket is first counted, a chunk to a task. The block that
// counts its last chunk plans the rest (sub_buckets.cuh), and then it is scattered, a tile to a
// task (scatter.cuh).
#pragma once
#include "families/radix_sort/scatter.cuh"
#include "families/radix_sort/sub_buckets.cuh"

namespace partition {

// The half tiles of a task's chunk, numbered within the bucket. Counting is double-buffered, in the
// two halves of the block's one tile of shared memory.
struct Halves {
    int begin, end, length;
    const Task &task;

    SW_DEVICE explicit Halves(const Task &task)
        : begin(2 * task.number * task.bucket.chunk_tiles),
          end(2 * task.last_tile_of(task.number) + 2), length(task.bucket.tile_items / 2),
          task(task) {}

    SW_DEVICE int64_t first_of(int half) const {
        return task.bucket.start + int64_t(half) * length;
    }
    SW_DEVICE int count_of(int half) const {
        return int(smaller<int64_t>(task.bucket.count - int64_t(half) * length, length));
    }

    SW_DEVICE buffer_t load(const int64_t *params, Storage &shared, Copier &copier,
                            int half) const {
        const bool skips_values =
            !task.bucket.all_equal && !(SW_MULTI_WORD && task.bucket.needs_next_word);
        return begin_load(params, copier, shared.halves[half % 2], task.bucket.location,
                          first_of(half), count_of(half), skips_values,
                          half == begin && task.is_loading);
    }
};

// Calls use(first, items, count) for each half tile of the chunk while the next one loads, and
// then(tile) after each whole tile, between two barriers. During the last half it starts the next
// task's first load.
template <class Use, class Then>
SW_DEVICE void each_half(const int64_t *params, Storage &shared, Copier &copier, Use use,
                         Then then) {
    const Halves halves(shared.task);
    buffer_t items = {};
#pragma unroll 1
    for (int half = halves.begin; half <= halves.end; half++) {
        const buffer_t loaded = items;
        if (half < halves.end && halves.count_of(half) > 0)
            items = halves.load(params, shared, copier, half);
        if (half == halves.end && SW_INPUT_IS_BUFFER && shared.next.listed)
            Halves(shared.next).load(params, shared, copier, Halves(shared.next).begin);
        if (half == halves.begin)
            shared.look_ahead(params);
        else
            use(halves.first_of(half - 1), loaded, halves.count_of(half - 1));
        if (SW_MULTI_WORD || !SW_INPUT_IS_BUFFER) copier.release_shared();
        if (half > halves.begin && half % 2 == 0) {
            __syncthreads();
            then(half / 2 - 1);
        }
        if (half < halves.end) copier.finish_loads();
    }
    if (thread_index() == 0) shared.next.is_loading = SW_INPUT_IS_BUFFER;
}

// Puts the bucket's present word into the key column, both in shared memory and in the buffer. Each
// thread replaces just the words that it goes on to count, so no barrier is needed.
SW_DEVICE void load_next_word(const int64_t *params, const Task &task, int64_t first, buffer_t tile,
                              int count) {
    const int word = task.bucket.word, location = task.bucket.location;
    const buffer_t kept =
        buffer_at(params, location == SW_INPUT ? SW_OUTPUT_BUFFER : location, first);
    for_each_item<THREADS>(
        count, [&](int i) { return key_holding(later_word(params, item_in(tile, i), word)); },
        [&](int i, key_bytes key) { kept.key[i] = tile.key[i] = key; });
}

// Counts the digits of the task's chunk into its rows, and gives its bounds to `shared.bounds`.
// Returns whether any key is lossy. If the bucket's keys are all equal, it writes the chunk to the
// outputs instead.
SW_DEVICE bool count_chunk(const int64_t *params, Storage &shared, Copier &copier) {
    const Task &task = shared.task;
    const Digits digits = shared.digits();
    const bool needs_next_word = SW_MULTI_WORD && task.bucket.needs_next_word,
               all_equal = task.bucket.all_equal;
    const int digit = thread_index();
    if (digit < DIGITS) shared.counters[digit] = 0;
    Bounds bounds;
    bool has_lossy_keys = false;
    const auto count_tile = [&](int64_t first, buffer_t tile, int count) {
        const auto get = [&](int i) { return item_in(tile, i); };
        if (all_equal)
            return for_each_item<THREADS>(count, get, [&](int i, const item_t &item) {
                write_item(params, first + i, item);
            });
        if (needs_next_word) load_next_word(params, task, first, tile, count);
        digits.apply([&](auto digit_of) {
            const auto take = [&](int i) {
                const word_t word = word_of(params, get(i));
                bounds.take(word);
                has_lossy_keys |= !is_rebuildable(word, get(i));
                return digit_of(word);
            };
            for_each_item<THREADS>(count, take, [&](int, unsigned found) {
                swath::atomic_add(&shared.counters[found], 1);
            });
        });
    };
    each_half(params, shared, copier, count_tile, [&](int number) {
        if (digit < DIGITS) task.row_of(params, number)[digit] = shared.counters[digit];
    });
    shared.bounds.give(bounds);
    return __syncthreads_or(has_lossy_keys);
}

// Counts the task's chunk, and plans the bucket if this was the last of its chunks to be counted.
SW_DEVICE void count_and_plan(const int64_t *params, Storage &shared, Copier &copier) {
    const Task &task = shared.task;
    sw_bucket &listed = *task.listed;
    bool has_lossy_keys = count_chunk(params, shared, copier);
    if (task.bucket.all_equal) return;
    Bounds bounds = shared.bounds.get();
    bool is_last = task.bucket.chunks == 1;
    if (thread_index() == 0)
        task.chunk(params, task.number) = {task.bucket_number(params), has_lossy_keys};
    if (!is_last) {
        if (thread_index() == 0) {
            swath::atomic_min(&listed.least, bounds.least);
            swath::atomic_max(&listed.greatest, bounds.greatest);
            if (SW_KEYS_ONLY && has_lossy_keys) listed.has_lossy_keys = true;
            __threadfence();
            is_last = swath::atomic_add(&listed.counted_chunks, 1) + 1 == task.bucket.chunks;
            if (is_last) __threadfence();
        }
        if (!__syncthreads_or(is_last)) return;
        bounds = {word_t(listed.least), word_t(listed.greatest)};
        has_lossy_keys = listed.has_lossy_keys;
    }
    plan_bucket(params, shared, bounds, has_lossy_keys);
}

SW_RESIDENT_KERNEL(partition_buckets, THREADS, SW_SCATTER_BLOCKS) {
    const int64_t *params = launch.params;
    auto &shared = shared_memory<Storage, SW_SCATTER_BYTES>();
    Copier copier(shared.copier);
    if (thread_index() == 0)
        shared.ticket = {}, shared.next.listed = nullptr, shared.sampled.is_read = false;
    for (;;) {
        if (thread_index() == 0) {
            if (!shared.next.listed) shared.ticket.find_next(params, shared.next);
            shared.task = shared.next;
        }
        __syncthreads();
        if (warp_uniform(!shared.task.listed)) return;
        if (warp_uniform(shared.task.bucket.is_sampled && !shared.sampled.is_read))
            shared.sampled.read(params);
        if (warp_uniform(!shared.task.is_scattering))
            count_and_plan(params, shared, copier);
        else if (SW_KEYS_ONLY && warp_uniform(shared.task.bucket.fills_from_counts))
            fill_tile(params, shared);
        else
            scatter_tile(params, shared, copier);
        __syncthreads();
    }
}

} // namespace partition
