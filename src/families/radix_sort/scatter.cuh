// The scatter pass of a counting sort, for one tile. It ranks the tile's items by digit in shared
// memory, and writes them to the other buffer in that order, so that the writes of one digit
// coalesce. The counts give every tile its places beforehand, so there is no look-back and tiles
// may go in any order. The pass is stable if the ranks within the tile are.
#pragma once
#include "families/radix_sort/task.cuh"

namespace partition {

// Sets `ranked`, by the block library's radix rank. A ballot for each bit of the digit makes these
// ranks stable, and their cost the same however often a digit occurs.
SW_DEVICE void rank_stably(const int64_t *params, Storage &shared, buffer_t tile, int count) {
    const Digits digits = shared.digits();
    const int thread = thread_index(), own = thread + (thread & -WARP_SIZE) * (ITEMS - 1);
    unsigned found[ITEMS] = {};
    if (warp_uniform(
            digits.uses_splitters)) { // An unrolled search for each item would be too much code.
        for_each_item<THREADS>(
            count,
            [&](int i) { return digits.splitters.digit_of(word_of(params, item_in(tile, i))); },
            [&](int i, unsigned digit) { shared.ranked[i] = digit; });
        __syncthreads();
#pragma unroll
        for (int k = 0; k < ITEMS; k++) found[k] = shared.ranked[own + k * WARP_SIZE];
    } else if (warp_uniform(own < count)) {
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const int i =
                SW_KEYS_ONLY ? own + k * WARP_SIZE : smaller(own + k * WARP_SIZE, count - 1);
            found[k] = nearest_bin(digits.scale, word_of(params, item_in(tile, i)));
        }
    }
    // Places past the end get the last digit, and so rank behind all items.
    if (warp_uniform(own + (ITEMS - 1) * WARP_SIZE >= count))
        for (int k = 0; k < ITEMS; k++)
            found[k] = own + k * WARP_SIZE < count ? found[k] : DIGITS - 1;
    swath::block_radix_rank_each(
        shared.rank, found, [](unsigned digit) { return digit; },
        [&](int k, int rank, unsigned digit) {
            shared.ranked[rank] = (own << 16) + digit + (k * WARP_SIZE << 16);
        },
        swath::WHOLE_TILE, warp_uniform(own < count));
}

// Sets `ranked` with one shared atomic an item, which is quicker but not stable. `counters` must
// hold the rank at which each digit starts.
SW_DEVICE void rank_by_atomics(const int64_t *params, Storage &shared, buffer_t tile, int count) {
    struct Found {
        unsigned digit, rank;
    };
    shared.digits().apply([&](auto digit_of) {
        for_each_item<THREADS>(
            count, [&](int i) { return Found{digit_of(word_of(params, item_in(tile, i)))}; },
            [&](int, Found &found) {
                found.rank = swath::atomic_add(&shared.counters[found.digit], 1);
            },
            [&](int i, const Found &found) {
                shared.ranked[found.rank] = (i << 16) + found.digit;
            });
    });
}

// Where in the bucket one tile's items of this thread's digit begin and end, from the rows that
// task.cuh describes.
struct Span {
    position_t begin = 0, end = 0;

    SW_DEVICE Span(const int64_t *params, const Task &task, int tile, int chunk) {
        const int digit = thread_index();
        if (digit >= DIGITS) return;
        const position_t *row = task.row_of(params, tile) + digit;
        // A chunk's items of a digit follow those of the chunk before. The first chunk's follow the
        // last chunk's items of the digit before.
        const position_t *ends =
            task.row_of(params, task.last_tile_of((chunk ? chunk : task.bucket.chunks) - 1));
        const position_t base = chunk || digit ? ends[digit - !chunk] : 0;
        begin = base + (tile == chunk * task.bucket.chunk_tiles ? 0 : row[-DIGITS]);
        end = row[0] + (tile == task.last_tile_of(chunk) ? 0 : base);
    }
};

// Writes the tile's items in the order of their ranks.
SW_DEVICE void write_tile(const int64_t *params, const Storage &shared, buffer_t tile) {
    struct Placed {
        item_t item;
        position_t place;
    };
    const Task &task = shared.task;
    const buffer_t to = buffer_at(params, location_after(task.bucket.location), task.bucket.start);
    const auto find = [&](int i) {
        const unsigned ranked = shared.ranked[i];
        return Placed{item_in(tile, ranked >> 16), shared.shifts[ranked & 0xffff] + i};
    };
    for_each_item<THREADS>(task.count_of(task.number), find, [&](int, const Placed &placed) {
        set_item(to, placed.place, placed.item);
    });
}

// Scatters the task's tile. Neighbouring tiles write to the same cache lines, and those writes must
// meet in the L2 cache before a half-written cache line is evicted. So a task is just one tile, and
// blocks take the tiles in order.
SW_DEVICE void scatter_tile(const int64_t *params, Storage &shared, Copier &copier) {
    const Task &task = shared.task;
    const buffer_t tile = begin_load(params, copier, shared.tile, task.bucket.location,
                                     task.start_of(task.number), task.count_of(task.number));
    unsigned given = 0;
    position_t begin = 0;
    bool needs_stable_ranks = !SW_KEYS_ONLY;
    if (thread_index() < DIGITS) {
        const int chunk = int(unsigned(task.number) / task.bucket.chunk_tiles);
        const Span span(params, task, task.number, chunk);
        // Atomics would be serialised on a digit that most items have.
        needs_stable_ranks = !SW_KEYS_ONLY || task.chunk(params, chunk).has_lossy_keys ||
                             span.end - span.begin > unsigned(task.bucket.tile_items) / 4 * 3;
        given = shared.sums.give(unsigned(span.end - span.begin));
        begin = span.begin;
    }
    shared.look_ahead(params);
    copier.finish_loads();
    if (const int digit = thread_index(); digit < DIGITS) {
        const unsigned start = shared.sums.get(given);
        shared.counters[digit] = start;
        shared.shifts[digit] = begin - start;
    }
    const int count = task.count_of(task.number);
    if (warp_uniform(!SW_KEYS_ONLY || __syncthreads_or(needs_stable_ranks)))
        rank_stably(params, shared, tile, count);
    else if constexpr (SW_KEYS_ONLY)
        rank_by_atomics(params, shared, tile, count);
    __syncthreads();
    write_tile(params, shared, tile);
    if (SW_MULTI_WORD || !SW_INPUT_IS_BUFFER) copier.release_shared();
}

// Writes the task's tile of the output from the counts alone, for keys only where each digit is one
// word. Nothing is loaded, and the bucket is then done.
SW_DEVICE void fill_tile([[maybe_unused]] const int64_t *params, [[maybe_unused]] Storage &shared) {
#if SW_KEYS_ONLY
    const Task &task = shared.task;
    const int64_t start = task.start_of(task.number);
    const int count = task.count_of(task.number);
    word_t *words = reinterpret_cast<word_t *>(shared.ranked);
    if (const int digit = thread_index(); digit < DIGITS) {
        const int64_t end =
            task.bucket.start + task.row_of(params, task.bucket.tiles - 1)[digit] - start;
        shared.counters[digit] = unsigned(larger<int64_t>(smaller<int64_t>(end, count), 0));
        words[digit] = first_word_of(shared.digits().scale, digit);
    }
    shared.look_ahead(params);
    __syncthreads();
    unsigned digit = 0;
#pragma unroll 1
    for (unsigned i = thread_index(); i < unsigned(count); i += THREADS) {
        if (shared.counters[digit] <= i) {
            digit = 0;
            for (int step = DIGITS / 2; step; step /= 2)
                digit += shared.counters[digit + step - 1] <= i ? step : 0;
        }
        write_item(params, start + i, {key_of_word(words[digit])});
    }
#endif
}

} // namespace partition
