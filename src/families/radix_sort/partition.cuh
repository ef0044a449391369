// Splits ranges by their most significant digits until only pieces are left. A range is counted in
// chunks of tiles, and the block that counts its last chunk plans its split.
#pragma once
#include "families/radix_sort/children.cuh"
#include "families/radix_sort/scatter.cuh"

namespace partition {

// A chunk is loaded half a tile at a time.
struct Halves {
    int begin, end, length;
    const Task &task;

    SW_DEVICE explicit Halves(const Task &task)
        : begin(2 * task.number * task.range.chunk_tiles),
          end(2 * task.last_tile_of(task.number) + 2), length(task.range.tile_items / 2),
          task(task) {}

    SW_DEVICE int64_t first_of(int half) const { return task.range.start + int64_t(half) * length; }
    SW_DEVICE int count_of(int half) const {
        return int(smaller<int64_t>(task.range.count - int64_t(half) * length, length));
    }

    SW_DEVICE buffer_t load(const int64_t *params, Storage &shared, Copier &copier,
                            int half) const {
        const bool keys_alone = !task.range.is_flat && !(SW_DEEP && task.range.is_stale);
        return begin_load(params, copier, shared.halves[half % 2], task.range.place, first_of(half),
                          count_of(half), keys_alone, half == begin && task.is_loading);
    }
};

// Calls use(first, items, count) for each half while the next loads, and then(number) for each tile
// between two barriers.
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
        if (SW_DEEP || !SW_INPUT_IS_BUFFER) copier.release_shared();
        if (half > halves.begin && half % 2 == 0) {
            __syncthreads();
            then(half / 2 - 1);
        }
        if (half < halves.end) copier.finish_loads();
    }
    if (own_thread() == 0) shared.next.is_loading = SW_INPUT_IS_BUFFER;
}

// Each thread replaces the words that it goes on to count. A deep sort's input is its home.
SW_DEVICE void carry_next_word(const int64_t *params, const Task &task, int64_t first,
                               buffer_t tile, int count) {
    const int word = task.range.word, place = task.range.place;
    const buffer_t kept = buffer_at(params, place == SW_INPUT ? SW_HOME : place, first);
    in_batches<THREADS>(
        count, [&](int i) { return key_carrying(deep_word(params, item_in(tile, i), word)); },
        [&](int i, key_bytes key) { kept.key[i] = tile.key[i] = key; });
}

// Counts the task's chunk, or if its range is flat, writes it out. Returns whether the order
// of equal keys would show.
SW_DEVICE bool count_chunk(const int64_t *params, Storage &shared, Copier &copier) {
    const Task &task = shared.task;
    const Digits digits = shared.digits();
    const bool is_stale = SW_DEEP && task.range.is_stale, is_flat = task.range.is_flat;
    const int digit = own_thread();
    if (digit < DIGITS) shared.counters[digit] = 0;
    Bounds bounds;
    bool ties_show = false;
    const auto count_tile = [&](int64_t first, buffer_t tile, int count) {
        const auto get = [&](int i) { return item_in(tile, i); };
        if (is_flat)
            return in_batches<THREADS>(count, get, [&](int i, const item_t &item) {
                write_item(params, first + i, item);
            });
        if (is_stale) carry_next_word(params, task, first, tile, count);
        digits.apply([&](auto digit_of) {
            const auto take = [&](int i) {
                const word_t word = word_of(params, get(i));
                bounds.take(word);
                ties_show |= !is_told_by(word, get(i));
                return digit_of(word);
            };
            in_batches<THREADS>(count, take, [&](int, unsigned found) {
                swath::atomic_add(&shared.counters[found], 1);
            });
        });
    };
    each_half(params, shared, copier, count_tile, [&](int number) {
        if (digit < DIGITS) task.row_of(params, number)[digit] = shared.counters[digit];
    });
    shared.bounds.give(bounds);
    return __syncthreads_or(ties_show);
}

SW_DEVICE void count_and_plan(const int64_t *params, Storage &shared, Copier &copier) {
    const Task &task = shared.task;
    sw_range &listed = *task.listed;
    bool ties_show = count_chunk(params, shared, copier);
    if (task.range.is_flat) return;
    Bounds bounds = shared.bounds.get();
    bool is_last = task.range.chunks == 1;
    if (own_thread() == 0) task.chunk(params, task.number) = {task.range_number(params), ties_show};
    if (!is_last) {
        if (own_thread() == 0) {
            swath::atomic_min(&listed.least, bounds.least);
            swath::atomic_max(&listed.greatest, bounds.greatest);
            if (SW_BARE && ties_show) listed.ties_show = true;
            __threadfence();
            is_last = swath::atomic_add(&listed.counted_chunks, 1) + 1 == task.range.chunks;
            if (is_last) __threadfence();
        }
        if (!__syncthreads_or(is_last)) return;
        bounds = {word_t(listed.least), word_t(listed.greatest)};
        ties_show = listed.ties_show;
    }
    plan_range(params, shared, bounds, ties_show);
}

SW_RESIDENT_KERNEL(partition_ranges, THREADS, SW_SPLIT_BLOCKS) {
    const int64_t *params = launch.params;
    auto &shared = shared_memory<Storage, SW_SPLIT_BYTES>();
    Copier copier(shared.copier);
    if (own_thread() == 0)
        shared.ticket = {}, shared.next.listed = nullptr, shared.sampled.is_read = false;
    for (;;) {
        if (own_thread() == 0) {
            if (!shared.next.listed) shared.ticket.find_next(params, shared.next);
            shared.task = shared.next;
        }
        __syncthreads();
        if (alike(!shared.task.listed)) return;
        if (alike(shared.task.range.is_sampled && !shared.sampled.is_read))
            shared.sampled.read(params);
        if (alike(!shared.task.is_splitting))
            count_and_plan(params, shared, copier);
        else if (SW_BARE && alike(shared.task.range.is_counted_out))
            fill_tile(params, shared);
        else
            split_tile(params, shared, copier);
        __syncthreads();
    }
}

} // namespace partition
