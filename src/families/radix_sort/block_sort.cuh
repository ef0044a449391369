// Sorts a piece in shared memory: into bins, and then by swaps. Keys that crowd even the finer bins
// get a radix sort from the least significant digit.
#pragma once
#include "families/radix_sort/bins.cuh"
#include "families/radix_sort/swaps.cuh"
#include "swath/block/radix_rank.cuh"
#if SW_HEADS
#include "device/head_flags.h"
#endif

namespace finish {

using Copier = swath::BulkCopier<THREADS>;

// A bare key's entry is its word. Any other has the top of its spot above its place in the piece,
// its origin, which makes the order stable.
#if SW_BARE
using Entry = word_t;
#else
using Entry = uint32_t;
#endif
constexpr int ORIGIN_BITS = 12, KEPT_FRACTION_BITS = 32 - 2 * ORIGIN_BITS;
static_assert(SW_BARE || PLACES <= 1 << ORIGIN_BITS, "an origin must fit its bits, and so a bin");

SW_DEVICE int origin_of(Entry entry) { return int(entry % (1 << ORIGIN_BITS)); }

struct Storage {
    Copier::Shared copier;
    sw_piece pieces[WARP_SIZE]; // The block's next ones.
    BlockBounds<THREADS> bounds;
    Heads heads;
    union {
        Bins bins;
        struct {
            swath::RadixRankStorage<8, THREADS> rank;
            uint16_t origins[PLACES];
        } radix;
    };
    TileStorage<PLACES> tile;
    union {
        uint16_t starts[PLACES + 2]; // Of the segments.
        NearlySorted<Entry> entries;
    };
};

struct Piece {
    const sw_piece &listed;
    buffer_t tile;
    int count;
    bool has_segments; // Else `heads` has only its start and its end.
    bool needs_bins;
};

// Swaps entries whose tops tie until the whole keys are in order. False if that takes too long.
SW_DEVICE bool break_ties(const int64_t *params, Storage &shared, const Piece &piece) {
    Entry *entries = shared.entries.at;
#pragma unroll 1
    for (int pass = 0, quiet = 0; quiet < 2; pass++) {
        if (pass > int(CROWDED)) return false;
        bool has_swapped = false;
#pragma unroll 1
        for (int i = 2 * own_thread() + 1 + pass % 2; i < piece.count; i += 2 * THREADS) {
            const Entry a = entries[i - 1], b = entries[i];
            if ((a ^ b) >> ORIGIN_BITS || (SW_HEADS && shared.heads.at(i))) continue;
            if (!precedes(params, item_in(piece.tile, origin_of(b)),
                          item_in(piece.tile, origin_of(a)), piece.listed.word))
                continue;
            entries[i - 1] = b, entries[i] = a;
            has_swapped = true;
        }
        quiet = __syncthreads_or(has_swapped) ? 0 : quiet + 1;
    }
    return true;
}

// Spreads each segment's words over its own bins.
SW_DEVICE void find_spots(const Storage &shared, const Piece &piece, Bounds bounds,
                          const word_t (&words)[ROWS], unsigned (&spots)[ROWS]) {
    const scale_t scale = scale_over(
        bounds.least, bounds.greatest,
        piece.has_segments && piece.needs_bins ? 0x7fffffffU : piece.count << FRACTION_BITS, true);
#pragma unroll
    for (int k = 0; k < ROWS; k++) spots[k] = bin_of(scale, words[k]);
    if (!piece.has_segments || !piece.needs_bins) return;
    each_row([&](int k, int i) {
        const uint16_t *start = shared.starts + shared.heads.segment_of(i) - 1;
        spots[k] = (start[0] << FRACTION_BITS) +
                   high_product(spots[k], (start[1] - start[0]) << (FRACTION_BITS + 1));
    });
}

// Returns whether the entries are sorted. It ends with a barrier.
SW_DEVICE bool sort_entries(const int64_t *params, Storage &shared, const Piece &piece) {
    const int count = piece.count;
    word_t words[ROWS];
    Bounds own;
    bool ties_show = false;
    each_row([&](int k, int i) {
        const item_t item = item_in(piece.tile, smaller(i, count - 1));
        own.take(words[k] = word_of(params, item));
        ties_show |= SW_BARE && !is_told_by(words[k], item);
    });
    Bounds bounds;
    if (!SW_BARE || piece.needs_bins) shared.bounds.give(own);
    if (__syncthreads_or(ties_show)) return false;
    if (!SW_BARE || piece.needs_bins) bounds = shared.bounds.get();
    const word_t span = bounds.greatest - bounds.least;
    if (!SW_BARE && !piece.has_segments && span < unsigned(count) / HOPELESS) return false;

    int rounds = HOPELESS / (RUN - 2) + 2;
    const bool spots_span_piece = !piece.has_segments || !piece.needs_bins;
    const bool bins_tell_words = piece.needs_bins && spots_span_piece && span < unsigned(count) / 2;
    unsigned spots[ROWS] = {};
    if (!SW_BARE || piece.needs_bins) find_spots(shared, piece, bounds, words, spots);
    const unsigned most =
        piece.needs_bins ? shared.bins.count_spots(spots, count, bins_tell_words) : 0;
    if (most > HOPELESS && !SW_BARE) return false;
    if (most > HOPELESS) rounds = 2; // Full bins of bare keys often hold just one key.

    Entry entries[ROWS];
    if (!SW_BARE)
        each_row([&](int k, int i) {
            entries[k] = (spots[k] >> (FRACTION_BITS - KEPT_FRACTION_BITS) << ORIGIN_BITS) + i;
        });
    if (piece.needs_bins)
        shared.bins.place(spots);
    else
        each_row([&](int k, int i) { spots[k] = i; });
    if (SW_BARE) // Reading the words again takes less than keeping them.
        each_row([&](int k, int i) { entries[k] = word_of(params, item_in(piece.tile, i)); });
    each_row([&](int k, int i) {
        if (i < count) shared.entries.at[spots[k]] = entries[k];
    });
    __syncthreads();
    if (SW_BARE && bins_tell_words) return true;
    if (!sort_by_swaps(shared.entries, count, shared.heads, rounds)) return false;
    if (SW_BARE) return true;
    // Dividing a bin only stretches the spots within it.
    const unsigned spans_told = unsigned(count) << (KEPT_FRACTION_BITS - 1);
    const bool entries_tell_words = spots_span_piece && span < spans_told;
    return (entries_tell_words && piece.listed.word + 1 == word_count(params)) ||
           break_ties(params, shared, piece);
}

// One stable pass over the origins, by the digits that digits_of(origin_at, digits) gives. It ends
// with a barrier.
template <class DigitsOf>
SW_DEVICE void sort_by_digit(Storage &shared, int count, DigitsOf digits_of) {
    const int thread = own_thread(), own = thread + (thread & -WARP_SIZE) * (ROWS - 1);
    const auto origin_at = [&](int k) {
        return shared.radix.origins[smaller(own + k * WARP_SIZE, count - 1)];
    };
    unsigned found[ROWS];
    digits_of(origin_at, found);
#pragma unroll
    for (int k = 0; k < ROWS; k++) found[k] |= own + k * WARP_SIZE < count ? 0 : 0xff;
    swath::block_radix_rank_each(
        shared.radix.rank, found, [](unsigned digit) { return digit; },
        [&](int k, int rank, unsigned) { found[k] = swath::opaque((rank << 16) + origin_at(k)); });
    __syncthreads();
#pragma unroll
    for (const unsigned each : found) shared.radix.origins[each >> 16] = uint16_t(each);
    __syncthreads();
}

// Sorts the origins by each word from the last, and then by their segments. The items of a deep
// sort carry each word in turn.
SW_DEVICE void sort_by_digits(const int64_t *params, Storage &shared, const Piece &piece) {
    const int count = piece.count, first_word = piece.listed.word;
#pragma unroll 1
    for (int i = own_thread(); i < count; i += THREADS) shared.radix.origins[i] = uint16_t(i);
#pragma unroll 1
    for (int word = word_count(params) - 1; word >= first_word - piece.has_segments; word--) {
        const bool by_segment = SW_HEADS && word < first_word;
        Bounds own;
        __syncthreads();
#pragma unroll 1
        for (int i = own_thread(); i < count; i += THREADS) {
            if (SW_DEEP && word > first_word)
                piece.tile.key[i] = key_carrying(deep_word(params, item_in(piece.tile, i), word));
            else if (SW_DEEP)
                piece.tile.key[i] = item_at(params, piece.listed.place, piece.listed.start + i).key;
            own.take(by_segment ? shared.heads.segment_of(i)
                                : word_of(params, item_in(piece.tile, i)));
        }
        shared.bounds.give(own);
        __syncthreads();
        const Bounds bounds = shared.bounds.get();
#pragma unroll 1
        for (int shift = 0; shift < width_of(bounds.greatest - bounds.least); shift += 8)
            sort_by_digit(shared, count, [&](auto origin_at, unsigned(&digits)[ROWS]) {
                const auto fill = [&](auto value_of) {
#pragma unroll
                    for (int k = 0; k < ROWS; k++)
                        digits[k] =
                            unsigned(word_t(value_of(origin_at(k)) - bounds.least) >> shift);
                };
                if (by_segment)
                    fill([&](int origin) { return shared.heads.segment_of(origin); });
                else
                    fill([&](int origin) { return word_of(params, item_in(piece.tile, origin)); });
            });
    }
}

SW_DEVICE Piece load_piece(const int64_t *params, Storage &shared, Copier &copier,
                           const sw_piece &listed) {
    const buffer_t tile =
        begin_load(params, copier, shared.tile, listed.place, listed.start, listed.count);
    Piece piece = {listed, tile, listed.count, SW_HEADS && listed.has_segments, true};
#if SW_HEADS
    const int first = 32 * own_thread();
    const bool reads = piece.has_segments && first < piece.count;
    piece.needs_bins = shared.heads.set(
        reads ? unsigned(heads_from(params, listed.start + first)) : 0, piece.count, shared.starts);
#endif
    if (piece.needs_bins) shared.bins.clear();
    copier.finish_loads();
    return piece;
}

SW_DEVICE void finish_piece(const int64_t *params, Storage &shared, Copier &copier,
                            const sw_piece &listed, const sw_piece *next) {
    const Piece piece = load_piece(params, shared, copier, listed);
    const bool is_sorted = sort_entries(params, shared, piece);
    if (next) prefetch(params, copier, *next);
#if SW_BARE
    const auto sorted_item = [&](int i) { return item_t{key_of_word(shared.entries.at[i])}; };
#else
    const auto sorted_item = [&](int i) {
        return item_in(piece.tile, origin_of(shared.entries.at[i]));
    };
#endif
#if SW_LEAVES_GAPS
    const int first = 64 * own_thread();
    const bool has_gaps = __syncthreads_or(piece.has_segments && first < piece.count &&
                                           ~inside_from(params, listed.start + first) &
                                               bits_below(piece.count - first));
#endif
    const auto write = [&, start = listed.start](int i, const item_t &item) {
#if SW_LEAVES_GAPS
        if (has_gaps && !(inside_from(params, start + i) & 1)) return;
#endif
        write_item(params, start + i, item);
    };
    if (SW_RARELY(!is_sorted)) {
        sort_by_digits(params, shared, piece);
        in_batches<THREADS>(
            piece.count, [&](int i) { return item_in(piece.tile, shared.radix.origins[i]); },
            write);
    } else {
        in_batches<THREADS>(piece.count, sorted_item, write);
    }
    if (SW_DEEP || !SW_INPUT_IS_BUFFER) copier.release_shared();
    __syncthreads();
}

// The pieces are listed, or else they are the step's groups.
SW_RESIDENT_KERNEL(finish_pieces, THREADS, SW_FINISH_BLOCKS) {
    const int64_t *params = launch.params;
    auto &shared = shared_memory<Storage, SW_FINISH_BYTES>();
    Copier copier(shared.copier);
    const bool are_listed = SW_PLAN.pieces != 0;
    const unsigned pieces = are_listed ? state_of(params).pieces : unsigned(launch.step.groups);
    for (unsigned number = blockIdx.x, turn = 0; number < pieces; number += gridDim.x, turn++) {
        if (turn % WARP_SIZE == 0) {
            const int64_t own = number + int64_t(own_thread()) * gridDim.x,
                          start = own * SW_PLAN.row_items;
            const int count = int(smaller(SW_PLAN.row_items, launch.step.count - start));
            if (warp_index() == 0 && own < pieces)
                shared.pieces[lane_index()] = are_listed
                                                  ? scratch_at<sw_piece>(SW_PLAN.pieces)[own]
                                                  : sw_piece{start, count, 0, SW_INPUT, true};
            __syncthreads();
        }
        const sw_piece *listed = &shared.pieces[turn % WARP_SIZE];
        const bool has_next = (turn + 1) % WARP_SIZE && pieces - number > gridDim.x;
        if (SW_HEADS && alike(listed->count == 0))
            __syncthreads();
        else
            finish_piece(params, shared, copier, *listed, has_next ? listed + 1 : nullptr);
    }
}

} // namespace finish
