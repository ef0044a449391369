// The digits by which a range is split: even steps between its bounds or, where a sample shows that
// those would be far from even in items, the steps between splitters from that sample.
#pragma once
#include "families/radix_sort/queue.cuh"

constexpr int DIGITS = 1 << SW_DIGIT_BITS;
static_assert(DIGITS <= SW_SPLIT_THREADS, "each digit needs a thread");

// Each warp puts two words of the sample where they belong among the others.
template <int THREADS> SW_DEVICE void sort_sample(const int64_t *params, int64_t count) {
    auto &words = shared_memory<word_t[SW_MOST_SAMPLES], SW_SPLIT_BYTES>();
    const int samples = int(SW_PLAN.sample_count);
    const uint64_t stride = (uint64_t(count) << 8) >> (width_of(samples) - 1);
    const auto draw = [&](unsigned k) {
        // Scattered within its stretch, so that periodic data cannot hide from it.
        const unsigned mixed = k * k * 0x9e3779b1U >> 24;
        return word_of(params,
                       read_item(params, int64_t((k * stride + (mixed * stride >> 8)) >> 8)));
    };
    in_batches<THREADS>(samples, draw, [&](int k, word_t word) { words[k] = word; });
    __syncthreads();
    const int first = 2 * (int(blockIdx.x) * (THREADS / WARP_SIZE) + warp_index());
    if (first >= samples) return;
    const word_t own[] = {words[first], words[first + 1]};
    unsigned ranks[2] = {};
#pragma unroll 4
    for (int k = lane_index(); k < samples; k += WARP_SIZE)
        for (int j = 0; j < 2; j++)
            ranks[j] += k < first + j ? words[k] <= own[j] : words[k] < own[j];
    for (int j = 0; j < 2; j++)
        if (const unsigned rank = warp_sum(ranks[j]); lane_index() == 0)
            scratch_at<word_t>(SW_PLAN.sample)[rank] = own[j];
}

// A digit's splitter is its least word. A gap after each row of banks spreads over all of them the
// splitters that a step of the search may read.
struct Splitters {
    static constexpr unsigned ROW = 128 / sizeof(word_t);
    word_t words[DIGITS + DIGITS / ROW];

    static SW_DEVICE unsigned place_of(unsigned digit) { return digit + digit / ROW; }
    SW_DEVICE unsigned digit_of(word_t word) const {
        const char *all = reinterpret_cast<const char *>(words);
        unsigned bytes = 0;
#pragma unroll
        for (unsigned step = DIGITS / 2; step; step /= 2) {
            const unsigned further = bytes + (step + step / ROW) * sizeof(word_t);
            if (word >= *reinterpret_cast<const word_t *>(all + further)) bytes = further;
        }
        return bytes / sizeof(word_t) - bytes / unsigned((ROW + 1) * sizeof(word_t));
    }
};

// What a block makes of the sample, which only the first range has.
struct Sampled {
    Splitters splitters;
    scale_t scale;
    bool searches, is_read;

    // Every thread calls it, and it ends with a barrier.
    SW_DEVICE void read(const int64_t *params) {
        const word_t *sample = scratch_at<word_t>(SW_PLAN.sample);
        const int digit = own_thread(), crowd = int(SW_PLAN.crowd);
        const int step = int(SW_PLAN.sample_count) / DIGITS;
        const auto first_of = [&](int each) { return sample[smaller(each, DIGITS - 1) * step]; };
        const word_t splitter = first_of(digit), before = first_of(larger(digit - 1, 0));
        const word_t further = first_of(digit + crowd);
        word_t least = sample[0], greatest = sample[SW_PLAN.sample_count - 1];
        if (least == greatest) least -= least > 0, greatest += greatest < SW_TOP_WORD;
        // A word that fills a whole step of the sample gets a digit to itself.
        if (digit < DIGITS)
            splitters.words[Splitters::place_of(digit)] =
                splitter + (splitter == before && splitter < SW_TOP_WORD);
        const scale_t even = scale_over(least, greatest, DIGITS, false);
        const bool is_crowded = __syncthreads_or(digit + crowd < DIGITS &&
                                                 bin_of(even, splitter) == bin_of(even, further));
        if (digit == 0) scale = even, searches = is_crowded && even.span >= DIGITS, is_read = true;
        __syncthreads();
    }
};

// A split into ranges of little more than a piece would leave a great many to count and plan. Fewer
// digits leave fewer and longer ones, which the next level finishes just the same.
SW_DEVICE unsigned digits_for(const sw_range &range) {
    const int64_t pieces = range.count / (PIECE_ITEMS - PIECE_ITEMS / 32);
    if (range.is_sampled || pieces <= DIGITS || range.high - range.low < DIGITS * DIGITS)
        return DIGITS;
    return unsigned(smaller<int64_t>(larger<int64_t>(pieces / 16, SW_FEWEST_DIGITS), DIGITS));
}

struct Digits {
    const Splitters &splitters;
    scale_t scale;
    bool searches;

    SW_DEVICE unsigned of(word_t word) const {
        return searches ? splitters.digit_of(word) : nearest_bin(scale, word);
    }

    // Calls use(digit_of), so that the choice is made outside the loops.
    template <class Use> SW_DEVICE void apply(Use use) const {
        if (searches)
            use([&](word_t word) { return splitters.digit_of(word); });
        else
            use([&](word_t word) { return nearest_bin(scale, word); });
    }

    // For a digit above 0 that some word has or exceeds.
    SW_DEVICE word_t first_word(unsigned digit) const {
        return searches ? splitters.words[Splitters::place_of(digit)] : first_word_of(scale, digit);
    }
};
