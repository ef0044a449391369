// The block sort, which sorts one small bucket in shared memory and writes it to the outputs. An
// interpolation sort brings the items near their ranks (bins.cuh), and odd-even swaps do the rest
// (swaps.cuh), which is quick however wide the words are. Keys too clustered for that fall back on
// a radix sort from the least significant digit, like CUB's BlockRadixSort.
#pragma once
#include "families/radix_sort/bins.cuh"
#include "families/radix_sort/swaps.cuh"
#include "swath/block/radix_rank.cuh"
#if SW_HEADS
#include "device/head_flags.h"
#endif

namespace block_sort {

using Copier = swath::BulkCopier<THREADS>;

// Entries are what is sorted, in place of items. For keys only, an entry is the word. Otherwise it
// has the top bits of the item's estimated rank, and below them its origin, its index in the
// unsorted bucket, which makes the order stable.
#if SW_KEYS_ONLY
using Entry = word_t;
#else
using Entry = uint32_t;
#endif
constexpr int ORIGIN_BITS = 12, KEPT_FRACTION_BITS = 32 - 2 * ORIGIN_BITS;
static_assert(SW_KEYS_ONLY || SLOTS <= 1 << ORIGIN_BITS,
              "an origin must fit its bits, and so a bin");

SW_DEVICE int origin_of(Entry entry) { return int(entry % (1 << ORIGIN_BITS)); }

// shape_block_sort() in gpu_shape.c must allow for its size.
struct Storage {
    Copier::Shared copier;
    sw_small_bucket buckets[WARP_SIZE]; // The block's next ones.
    BlockBounds<THREADS> bounds;
    Heads heads;
    union {
        Bins bins;
        struct {
            swath::RadixRankStorage<8, THREADS> rank;
            uint16_t origins[SLOTS];
        } radix;
    };
    TileStorage<SLOTS> tile;
    union {
        uint16_t starts[SLOTS + 2]; // Of the segments.
        NearlySorted<Entry> entries;
    };
};

// A small bucket in shared memory.
struct LoadedBucket {
    const sw_small_bucket &listed;
    buffer_t tile;
    int count;
    bool has_segments; // Else `heads` has only its start and its end.
    bool needs_bins;   // Else all its segments are short enough for swaps alone.
};

// Entries with equal estimates are in the order of their origins. This swaps them, odd and even in
// turn, until their whole keys are in order. False if that takes too many passes.
SW_DEVICE bool break_ties(const int64_t *params, Storage &shared, const LoadedBucket &bucket) {
    Entry *entries = shared.entries.at;
#pragma unroll 1
    for (int pass = 0, quiet = 0; quiet < 2; pass++) {
        if (pass > int(REFINE_ABOVE)) return false;
        bool has_swapped = false;
#pragma unroll 1
        for (int i = 2 * thread_index() + 1 + pass % 2; i < bucket.count; i += 2 * THREADS) {
            const Entry a = entries[i - 1], b = entries[i];
            if ((a ^ b) >> ORIGIN_BITS || (SW_HEADS && shared.heads.at(i))) continue;
            if (!precedes(params, item_in(bucket.tile, origin_of(b)),
                          item_in(bucket.tile, origin_of(a)), bucket.listed.word))
                continue;
            entries[i - 1] = b, entries[i] = a;
            has_swapped = true;
        }
        quiet = __syncthreads_or(has_swapped) ? 0 : quiet + 1;
    }
    return true;
}

// Estimates the rank of each word, by linear interpolation between `bounds`. Where segments go into
// bins, each segment's words are spread over its own slots.
SW_DEVICE void estimate_ranks(const Storage &shared, const LoadedBucket &bucket, Bounds bounds,
                              const word_t (&words)[ITEMS], unsigned (&estimates)[ITEMS]) {
    const scale_t scale = scale_over(
        bounds.least, bounds.greatest,
        bucket.has_segments && bucket.needs_bins ? 0x7fffffffU : bucket.count << FRACTION_BITS,
        true);
#pragma unroll
    for (int k = 0; k < ITEMS; k++) estimates[k] = bin_of(scale, words[k]);
    if (!bucket.has_segments || !bucket.needs_bins) return;
    for_each_own([&](int k, int i) {
        const uint16_t *start = shared.starts + shared.heads.segment_of(i) - 1;
        estimates[k] = (start[0] << FRACTION_BITS) +
                       high_product(estimates[k], (start[1] - start[0]) << (FRACTION_BITS + 1));
    });
}

// Sorts `shared.entries` by bins and swaps. Returns false, with the tile untouched, if the keys are
// lossy or too clustered. It ends with a barrier.
SW_DEVICE bool sort_entries(const int64_t *params, Storage &shared, const LoadedBucket &bucket) {
    const int count = bucket.count;
    word_t words[ITEMS];
    Bounds own;
    bool has_lossy_keys = false;
    for_each_own([&](int k, int i) {
        const item_t item = item_in(bucket.tile, smaller(i, count - 1));
        own.take(words[k] = word_of(params, item));
        has_lossy_keys |= SW_KEYS_ONLY && !is_rebuildable(words[k], item);
    });
    Bounds bounds;
    if (!SW_KEYS_ONLY || bucket.needs_bins) shared.bounds.give(own);
    if (__syncthreads_or(has_lossy_keys)) return false;
    if (!SW_KEYS_ONLY || bucket.needs_bins) bounds = shared.bounds.get();
    const word_t span = bounds.greatest - bounds.least;
    if (!SW_KEYS_ONLY && !bucket.has_segments && span < unsigned(count) / GIVE_UP_ABOVE)
        return false;

    int rounds = GIVE_UP_ABOVE / (STRIP - 2) + 2;
    const bool spans_bucket = !bucket.has_segments || !bucket.needs_bins;
    // With twice as many bins as possible words, no bin gets two different words.
    const bool bins_are_exact = bucket.needs_bins && spans_bucket && span < unsigned(count) / 2;
    unsigned estimates[ITEMS] = {};
    if (!SW_KEYS_ONLY || bucket.needs_bins)
        estimate_ranks(shared, bucket, bounds, words, estimates);
    const unsigned most =
        bucket.needs_bins ? shared.bins.count_estimates(estimates, count, bins_are_exact) : 0;
    if (most > GIVE_UP_ABOVE && !SW_KEYS_ONLY) return false;
    if (most > GIVE_UP_ABOVE) rounds = 2; // A full bin often holds copies of just one key.

    Entry entries[ITEMS];
    if (!SW_KEYS_ONLY)
        for_each_own([&](int k, int i) {
            entries[k] = (estimates[k] >> (FRACTION_BITS - KEPT_FRACTION_BITS) << ORIGIN_BITS) + i;
        });
    if (bucket.needs_bins)
        shared.bins.place(estimates);
    else
        for_each_own([&](int k, int i) { estimates[k] = i; });
    if (SW_KEYS_ONLY) // Reading the words again is cheaper than keeping them in registers.
        for_each_own([&](int k, int i) { entries[k] = word_of(params, item_in(bucket.tile, i)); });
    for_each_own([&](int k, int i) {
        if (i < count) shared.entries.at[estimates[k]] = entries[k];
    });
    __syncthreads();
    if (SW_KEYS_ONLY && bins_are_exact) return true;
    if (!sort_by_swaps(shared.entries, count, shared.heads, rounds)) return false;
    if (SW_KEYS_ONLY) return true;
    // Over a narrow enough span, different words got different estimates, and no tie is left to
    // break. Refining a bin only moves the estimates within it further apart.
    const unsigned widest_exact_span = unsigned(count) << (KEPT_FRACTION_BITS - 1);
    const bool entries_are_exact = spans_bucket && span < widest_exact_span;
    return (entries_are_exact && bucket.listed.word + 1 == word_count(params)) ||
           break_ties(params, shared, bucket);
}

// One stable counting pass over the origins, by the 8-bit digits that digits_of(origin_at, digits)
// gives for this thread's items. It ends with a barrier.
template <class DigitsOf>
SW_DEVICE void sort_by_digit(Storage &shared, int count, DigitsOf digits_of) {
    const int thread = thread_index(), own = thread + (thread & -WARP_SIZE) * (ITEMS - 1);
    const auto origin_at = [&](int k) {
        return shared.radix.origins[smaller(own + k * WARP_SIZE, count - 1)];
    };
    unsigned found[ITEMS];
    digits_of(origin_at, found);
#pragma unroll
    for (int k = 0; k < ITEMS; k++) found[k] |= own + k * WARP_SIZE < count ? 0 : 0xff;
    swath::block_radix_rank_each(
        shared.radix.rank, found, [](unsigned digit) { return digit; },
        [&](int k, int rank, unsigned) { found[k] = swath::opaque((rank << 16) + origin_at(k)); });
    __syncthreads();
#pragma unroll
    for (const unsigned each : found) shared.radix.origins[each >> 16] = uint16_t(each);
    __syncthreads();
}

// The fallback: an LSD radix sort of the origins, by each word from the last and then by the number
// of the segment. It takes only as many digits as the bounds of each call for. The key column of a
// multi-word key holds each word in turn.
SW_DEVICE void sort_by_digits(const int64_t *params, Storage &shared, const LoadedBucket &bucket) {
    const int count = bucket.count, first_word = bucket.listed.word;
#pragma unroll 1
    for (int i = thread_index(); i < count; i += THREADS) shared.radix.origins[i] = uint16_t(i);
#pragma unroll 1
    for (int word = word_count(params) - 1; word >= first_word - bucket.has_segments; word--) {
        const bool by_segment = SW_HEADS && word < first_word;
        Bounds own;
        __syncthreads();
#pragma unroll 1
        for (int i = thread_index(); i < count; i += THREADS) {
            if (SW_MULTI_WORD && word > first_word)
                bucket.tile.key[i] = key_holding(later_word(params, item_in(bucket.tile, i), word));
            else if (SW_MULTI_WORD)
                bucket.tile.key[i] =
                    item_at(params, bucket.listed.location, bucket.listed.start + i).key;
            own.take(by_segment ? shared.heads.segment_of(i)
                                : word_of(params, item_in(bucket.tile, i)));
        }
        shared.bounds.give(own);
        __syncthreads();
        const Bounds bounds = shared.bounds.get();
#pragma unroll 1
        for (int shift = 0; shift < width_of(bounds.greatest - bounds.least); shift += 8)
            sort_by_digit(shared, count, [&](auto origin_at, unsigned(&digits)[ITEMS]) {
                const auto fill = [&](auto value_of) {
#pragma unroll
                    for (int k = 0; k < ITEMS; k++)
                        digits[k] =
                            unsigned(word_t(value_of(origin_at(k)) - bounds.least) >> shift);
                };
                if (by_segment)
                    fill([&](int origin) { return shared.heads.segment_of(origin); });
                else
                    fill([&](int origin) { return word_of(params, item_in(bucket.tile, origin)); });
            });
    }
}

SW_DEVICE LoadedBucket load_bucket(const int64_t *params, Storage &shared, Copier &copier,
                                   const sw_small_bucket &listed) {
    const buffer_t tile =
        begin_load(params, copier, shared.tile, listed.location, listed.start, listed.count);
    LoadedBucket bucket = {listed, tile, listed.count, SW_HEADS && listed.has_segments, true};
#if SW_HEADS
    const int first = 32 * thread_index();
    const bool reads = bucket.has_segments && first < bucket.count;
    bucket.needs_bins =
        shared.heads.set(reads ? unsigned(heads_from(params, listed.start + first)) : 0,
                         bucket.count, shared.starts);
#endif
    if (bucket.needs_bins) shared.bins.clear();
    copier.finish_loads();
    return bucket;
}

SW_DEVICE void sort_bucket(const int64_t *params, Storage &shared, Copier &copier,
                           const sw_small_bucket &listed, const sw_small_bucket *next) {
    const LoadedBucket bucket = load_bucket(params, shared, copier, listed);
    const bool is_sorted = sort_entries(params, shared, bucket);
    if (next) prefetch(params, copier, *next);
#if SW_KEYS_ONLY
    const auto sorted_item = [&](int i) { return item_t{key_of_word(shared.entries.at[i])}; };
#else
    const auto sorted_item = [&](int i) {
        return item_in(bucket.tile, origin_of(shared.entries.at[i]));
    };
#endif
#if SW_LEAVES_GAPS
    const int first = 64 * thread_index();
    const bool has_gaps = __syncthreads_or(bucket.has_segments && first < bucket.count &&
                                           ~inside_from(params, listed.start + first) &
                                               bits_below(bucket.count - first));
#endif
    const auto write = [&, start = listed.start](int i, const item_t &item) {
#if SW_LEAVES_GAPS
        if (has_gaps && !(inside_from(params, start + i) & 1)) return;
#endif
        write_item(params, start + i, item);
    };
    if (const sw_run_args &runs = args_of(params)->runs; SW_RARELY(!is_sorted || runs.length)) {
        if (!is_sorted) sort_by_digits(params, shared, bucket);
        for_each_item<THREADS>(
            bucket.count,
            [&](int i) {
                return is_sorted ? sorted_item(i) : item_in(bucket.tile, shared.radix.origins[i]);
            },
            [&](int i, const item_t &item) {
                if (runs.length)
                    set_item(buffer_at(params, runs.location, listed.start), i, item);
                else
                    write(i, item);
            });
    } else {
        for_each_item<THREADS>(bucket.count, sorted_item, write);
    }
    if (SW_MULTI_WORD || !SW_INPUT_IS_BUFFER) copier.release_shared();
    __syncthreads();
}

// A small bucket of a sort that has no list of them: a run, or else `row_items` in whole rows.
SW_DEVICE sw_small_bucket unlisted_bucket(const int64_t *params, int64_t number) {
    if (const sw_run_args &runs = args_of(params)->runs; runs.length) {
        const unsigned line = unsigned(number) / runs.line_runs,
                       skipped = unsigned(number) % runs.line_runs * runs.length;
        return {line * runs.line_items + skipped,
                int(smaller(runs.length, runs.line_items - skipped)), 0, SW_INPUT, false};
    }
    const int64_t items = args_of(params)->row_items, start = number * items;
    return {start, int(smaller(items, args_of(params)->count - start)), 0, SW_INPUT, true};
}

// Blocks take the small buckets in turn, and fetch 32 of their entries at a time. If there is no
// list, the step's groups are the small buckets.
SW_RESIDENT_KERNEL(sort_small_buckets, THREADS, SW_BLOCK_SORT_BLOCKS) {
    const int64_t *params = launch.params;
    auto &shared = shared_memory<Storage, SW_BLOCK_SORT_BYTES>();
    Copier copier(shared.copier);
    const bool are_listed = args_of(params)->small_buckets != nullptr;
    const unsigned buckets =
        are_listed ? state_of(params).small_buckets : unsigned(launch.step.groups);
    for (unsigned number = blockIdx.x, turn = 0; number < buckets; number += gridDim.x, turn++) {
        if (turn % WARP_SIZE == 0) {
            const int64_t own = number + int64_t(thread_index()) * gridDim.x;
            if (warp_index() == 0 && own < buckets)
                shared.buckets[lane_index()] = are_listed
                                                   ? in_scratch(args_of(params)->small_buckets)[own]
                                                   : unlisted_bucket(params, own);
            __syncthreads();
        }
        const sw_small_bucket *listed = &shared.buckets[turn % WARP_SIZE];
        const bool has_next = (turn + 1) % WARP_SIZE && buckets - number > gridDim.x;
        if (SW_HEADS && warp_uniform(listed->count == 0))
            __syncthreads();
        else
            sort_bucket(params, shared, copier, *listed, has_next ? listed + 1 : nullptr);
    }
}

} // namespace block_sort
