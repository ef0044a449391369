// The digits by which a bucket is partitioned. They are equal intervals between the bucket's
// bounds. But where a sample shows that those would get very unequal numbers of items, they are the
// intervals between splitters from that sample, as in a sample sort. Only the first bucket of a
// sort without segments is sampled.
#pragma once
#include "families/radix_sort/queue.cuh"

constexpr int DIGITS = 1 << SW_DIGIT_BITS;
static_assert(DIGITS <= SW_SCATTER_THREADS, "each digit needs a thread");

// Draws a stratified sample of the input's words, and leaves it sorted in scratch. Every block
// draws the same sample, and each warp finds the ranks of two of its words by counting the smaller
// ones.
template <int THREADS> SW_DEVICE void sort_sample(const int64_t *params, int64_t count) {
    auto &words = shared_memory<word_t[SW_SAMPLES_A_DIGIT * DIGITS], SW_SCATTER_BYTES>();
    const int samples = int(args_of(params)->sample_count);
    // The length of a stratum, with 8 bits of fraction. `samples` is a power of two.
    const uint64_t stride = (uint64_t(count) << 8) >> width_of(samples / 2);
    const auto draw = [&](unsigned k) {
        // A hash picks the item within its stratum, so that periodic data cannot hide from it.
        const unsigned mixed = k * k * 0x9e3779b1U >> 24;
        return word_of(params,
                       read_item(params, int64_t((k * stride + (mixed * stride >> 8)) >> 8)));
    };
    for_each_item<THREADS>(samples, draw, [&](int k, word_t word) { words[k] = word; });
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
            in_scratch(static_cast<word_t *>(args_of(params)->sample))[rank] = own[j];
}

// The least word of each digit, in shared memory. One word of padding after each row of banks
// spreads over all banks the splitters that one step of a warp's binary searches may read.
struct Splitters {
    static constexpr unsigned ROW = 128 / sizeof(word_t);
    word_t words[DIGITS + DIGITS / ROW];

    static SW_DEVICE unsigned slot_of(unsigned digit) { return digit + digit / ROW; }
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

// The digits that a block derives from the sorted sample.
struct Sampled {
    Splitters splitters;
    scale_t scale;       // Between the sample's bounds.
    bool uses_splitters; // The scale would be too uneven, so the splitters give the digits.
    bool is_read;

    // Sets all members. The scale is too uneven if splitters `max_skew` digits apart fall in one of
    // its bins. Every thread calls it, and it ends with a barrier.
    SW_DEVICE void read(const int64_t *params) {
        const word_t *sample = in_scratch(static_cast<word_t *>(args_of(params)->sample));
        const int digit = thread_index(), max_skew = int(args_of(params)->max_skew);
        const int step = int(args_of(params)->sample_count) / DIGITS;
        const auto first_of = [&](int each) { return sample[smaller(each, DIGITS - 1) * step]; };
        const word_t splitter = first_of(digit), before = first_of(larger(digit - 1, 0));
        const word_t further = first_of(digit + max_skew);
        word_t least = sample[0], greatest = sample[args_of(params)->sample_count - 1];
        if (least == greatest) least -= least > 0, greatest += greatest < SW_TOP_WORD;
        // A word that fills a whole step of the sample gets a digit to itself.
        if (digit < DIGITS)
            splitters.words[Splitters::slot_of(digit)] =
                splitter + (splitter == before && splitter < SW_TOP_WORD);
        const scale_t even = scale_over(least, greatest, DIGITS, false);
        const bool is_skewed = __syncthreads_or(digit + max_skew < DIGITS &&
                                                bin_of(even, splitter) == bin_of(even, further));
        if (digit == 0)
            scale = even, uses_splitters = is_skewed && even.span >= DIGITS, is_read = true;
        __syncthreads();
    }
};

// How many digits the bucket is partitioned by. Sub-buckets only just too long for the block sort
// would be a great many to count and plan. Fewer digits leave fewer and longer ones, which the next
// level finishes just the same.
SW_DEVICE unsigned digits_for(const sw_bucket &bucket) {
    const int64_t small_buckets = bucket.count / (SMALL_BUCKET_ITEMS - SMALL_BUCKET_ITEMS / 32);
    if (bucket.is_sampled || small_buckets <= DIGITS || bucket.high - bucket.low < DIGITS * DIGITS)
        return DIGITS;
    return unsigned(
        smaller<int64_t>(larger<int64_t>(small_buckets / 16, SW_FEWEST_DIGITS), DIGITS));
}

// Maps the words of one bucket to their digits.
struct Digits {
    const Splitters &splitters;
    scale_t scale;
    bool uses_splitters;

    SW_DEVICE unsigned of(word_t word) const {
        return uses_splitters ? splitters.digit_of(word) : nearest_bin(scale, word);
    }

    // Calls use(digit_of), so that splitters or scale are chosen outside the loops of `use`.
    template <class Use> SW_DEVICE void apply(Use use) const {
        if (uses_splitters)
            use([&](word_t word) { return splitters.digit_of(word); });
        else
            use([&](word_t word) { return nearest_bin(scale, word); });
    }

    // The least word of a digit above 0. Some item must have that digit or a higher one.
    SW_DEVICE word_t first_word(unsigned digit) const {
        return uses_splitters ? splitters.words[Splitters::slot_of(digit)]
                              : first_word_of(scale, digit);
    }
};
