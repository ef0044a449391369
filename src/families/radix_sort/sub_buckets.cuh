// The step between counting a bucket and scattering it. One block takes the prefix sums of the
// counts, which place each chunk's digits, and lists the sub-buckets that the scatter pass will
// leave.
#pragma once
#include "families/radix_sort/task.cuh"
#include "swath/block/scan.cuh"

namespace partition {

// Calls visit(counts) for this thread's four digits in the last row of each chunk of its slice. If
// STORES, it writes back what that leaves in `counts`.
template <bool STORES, class Visit>
SW_DEVICE void walk_slice(const int64_t *params, const Task &task, Visit visit) {
    constexpr int UNROLL = 96 / sizeof(Counts);
    const int thread = thread_index(),
              length = (task.bucket.chunks + COUNT_SLICES - 1) / COUNT_SLICES;
    const int begin = thread / COUNT_COLUMNS * length,
              end = smaller(begin + length, task.bucket.chunks);
    const int chunk_tiles = task.bucket.chunk_tiles, last_tile = task.bucket.tiles - 1;
    Counts *column = reinterpret_cast<Counts *>(task.row_of(params, 0)) + thread % COUNT_COLUMNS;
    const auto of_chunk = [&](int chunk) -> Counts & {
        return column[int64_t(smaller((chunk + 1) * chunk_tiles - 1, last_tile)) * COUNT_COLUMNS];
    };
#pragma unroll 1
    for (int first = begin; first < end; first += UNROLL) {
        Counts counts[UNROLL] = {};
#pragma unroll
        for (int k = 0; k < UNROLL; k++)
            if (first + k < end) counts[k] = of_chunk(first + k);
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            visit(counts[k]);
            if (STORES && first + k < end) of_chunk(first + k) = counts[k];
        }
    }
}

// Sets `begins`, and turns the counts in each chunk's last row into where its digits end. This is a
// reduce-then-scan down the chunks, which are dealt to the threads in slices. `counted` is the
// count of this thread's digit in the block's own chunk, which is all that a bucket of one chunk
// needs.
SW_DEVICE void place_digits(const int64_t *params, PlanStorage &shared, const Task &task,
                            unsigned counted) {
    const int digit = thread_index();
    Counts &own = shared.slices[digit / COUNT_COLUMNS][digit % COUNT_COLUMNS];
    Counts running = {};
    const auto add = [&](Counts &counts) {
        for (int j = 0; j < 4; j++) counts.of[j] = running.of[j] += counts.of[j];
    };
    const bool is_one_chunk = task.bucket.chunks == 1;
    position_t total = is_one_chunk ? counted : 0;
    if (!is_one_chunk) {
        walk_slice<false>(params, task, add);
        own = running;
        __syncthreads();
        for (int slice = 0; slice < COUNT_SLICES && digit < DIGITS; slice++) {
            position_t &sum = shared.slices[slice][digit / 4].of[digit % 4];
            total += sum;
            sum = total - sum;
        }
    }
    const auto before = swath::BlockScan(shared.totals, total, swath::Plus()).before();
    if (digit < DIGITS) shared.begins[digit + 1] = (before.present ? before.value : 0) + total;
    if (digit == 0) shared.begins[0] = 0;
    __syncthreads();
    if (is_one_chunk && digit < DIGITS)
        task.row_of(params, task.bucket.tiles - 1)[digit] = shared.begins[digit + 1];
    if (is_one_chunk) return;
    running = own;
    for (int j = 0; j < 4; j++) running.of[j] += shared.begins[digit % COUNT_COLUMNS * 4 + j];
    walk_slice<true>(params, task, add);
}

// Lists the sub-buckets, joining neighbouring digits greedily into small buckets of up to
// `join_items`. Each digit finds by binary search how far a small bucket that started with it would
// reach. Pointer jumping then marks the chain of those from digit 0, and each marked digit lists
// its own.
SW_DEVICE void list_sub_buckets(const int64_t *params, PlanStorage &shared, const Task &task,
                                const Digits &digits, Bounds bounds) {
    const sw_bucket &bucket = task.bucket;
    const int digit = thread_index(), location = location_after(bucket.location);
    const bool has_digit = digit < DIGITS;
    const position_t begin = has_digit ? shared.begins[digit] : 0;
    int reach = digit + 1;
    for (int step = DIGITS / 2; step && has_digit; step /= 2)
        if (reach + step <= DIGITS &&
            shared.begins[reach + step] - begin <= args_of(params)->join_items)
            reach += step;
    if (has_digit) shared.jumps[digit] = uint16_t(reach), shared.is_reached[digit] = digit == 0;
#pragma unroll 1
    for (int jump = reach, round = 0; round < SW_DIGIT_BITS; round++) {
        __syncthreads();
        const bool goes_on = has_digit && jump < DIGITS;
        const bool is_reached = goes_on && shared.is_reached[digit];
        const int further = goes_on ? shared.jumps[jump] : DIGITS;
        __syncthreads();
        if (is_reached) shared.is_reached[jump] = true;
        if (has_digit) shared.jumps[digit] = uint16_t(jump = further);
    }
    __syncthreads();
    if (!has_digit || !shared.is_reached[digit] || shared.begins[reach] == begin) return;
    const int64_t start = bucket.start + begin, count = shared.begins[reach] - begin;
    if (count <= SMALL_BUCKET_ITEMS)
        return add_small_bucket(params, start, count, bucket.word, location);
    const word_t low = begin == 0 ? bounds.least : digits.first_word(digit);
    const word_t high =
        begin + count == bucket.count ? bounds.greatest : digits.first_word(digit + 1) - 1;
    add_bucket(params, task.level ^ 1, bucket_of(start, count, low, high, bucket.word, location));
}

// Decides what becomes of a counted bucket, whose words lie within `bounds`, and lists its scatter
// tasks. If the words cover under an eighth of the digits, a pass would do little to part them, so
// the bucket is listed again with its true bounds.
SW_DEVICE void plan_bucket(const int64_t *params, Storage &shared, Bounds bounds,
                           bool has_lossy_keys) {
    const Task &task = shared.task;
    const Digits digits = shared.digits();
    const sw_bucket &bucket = task.bucket;
    const scale_t &scale = digits.scale;
    const bool fills_from_counts = SW_KEYS_ONLY && !has_lossy_keys && !digits.uses_splitters &&
                                   scale.span < task.digits && bounds.least >= scale.low &&
                                   bounds.greatest - scale.low <= scale.span;
    if (!fills_from_counts &&
        digits.of(bounds.greatest) - digits.of(bounds.least) < task.digits / 8) {
        if (thread_index() == 0)
            add_bucket(params, task.level ^ 1,
                       bucket_of(bucket.start, bucket.count, bounds.least, bounds.greatest,
                                 bucket.word, bucket.location));
        return;
    }
    unsigned first_scatter = 0;
    if (thread_index() == 0 && !is_fused(bucket))
        first_scatter =
            swath::atomic_add(&state_of(params).levels[task.level].scatters, bucket.tiles);
    place_digits(params, shared.plan, task,
                 thread_index() < DIGITS ? shared.counters[thread_index()] : 0);
    if (thread_index() == 0 && is_fused(bucket)) {
        shared.go_on_to_tile(0);
        shared.next.bucket.fills_from_counts = fills_from_counts;
        // The scatter's bulk copies must see the words that counting has stored.
        if (SW_MULTI_WORD) __threadfence(), swath::acquire_for_bulk_copies();
    } else if (thread_index() == 0) {
        task.listed->first_scatter = int(shared.plan.first_scatter = first_scatter);
        task.listed->fills_from_counts = fills_from_counts;
    }
    if (fills_from_counts)
        __syncthreads();
    else
        list_sub_buckets(params, shared.plan, task, digits, bounds);
    if (is_fused(bucket)) return;
    const unsigned number = task.bucket_number(params);
#pragma unroll 1
    for (int tile = thread_index(); tile < bucket.tiles; tile += THREADS)
        in_scratch(args_of(params)->scatters)[shared.plan.first_scatter + tile] = number;
}

} // namespace partition
