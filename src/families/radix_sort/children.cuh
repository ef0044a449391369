// What becomes of a range once it is counted: where each chunk's digits go, and the ranges and
// pieces that its split will leave.
#pragma once
#include "families/radix_sort/task.cuh"
#include "swath/block/scan.cuh"

namespace partition {

// Calls visit(counts) for this thread's column in each chunk of its slice, and if STORES, keeps
// what that makes of them.
template <bool STORES, class Visit>
SW_DEVICE void walk_slice(const int64_t *params, const Task &task, Visit visit) {
    constexpr int BATCH = 96 / sizeof(Counts);
    const int thread = own_thread(), length = (task.range.chunks + COUNT_SLICES - 1) / COUNT_SLICES;
    const int begin = thread / COUNT_COLUMNS * length,
              end = smaller(begin + length, task.range.chunks);
    const int chunk_tiles = task.range.chunk_tiles, last_tile = task.range.tiles - 1;
    Counts *column = reinterpret_cast<Counts *>(task.row_of(params, 0)) + thread % COUNT_COLUMNS;
    const auto of_chunk = [&](int chunk) -> Counts & {
        return column[int64_t(smaller((chunk + 1) * chunk_tiles - 1, last_tile)) * COUNT_COLUMNS];
    };
#pragma unroll 1
    for (int first = begin; first < end; first += BATCH) {
        Counts counts[BATCH] = {};
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (first + k < end) counts[k] = of_chunk(first + k);
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            visit(counts[k]);
            if (STORES && first + k < end) of_chunk(first + k) = counts[k];
        }
    }
}

// Sets `begins`, and turns each chunk's counts into where its digits end. `counted` is this
// thread's count in the block's own chunk.
SW_DEVICE void place_digits(const int64_t *params, PlanStorage &shared, const Task &task,
                            unsigned counted) {
    const int digit = own_thread();
    Counts &own = shared.slices[digit / COUNT_COLUMNS][digit % COUNT_COLUMNS];
    Counts running = {};
    const auto add = [&](Counts &counts) {
        for (int j = 0; j < 4; j++) counts.of[j] = running.of[j] += counts.of[j];
    };
    const bool is_alone = task.range.chunks == 1;
    position_t total = is_alone ? counted : 0;
    if (!is_alone) {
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
    if (is_alone && digit < DIGITS)
        task.row_of(params, task.range.tiles - 1)[digit] = shared.begins[digit + 1];
    if (is_alone) return;
    running = own;
    for (int j = 0; j < 4; j++) running.of[j] += shared.begins[digit % COUNT_COLUMNS * 4 + j];
    walk_slice<true>(params, task, add);
}

// Each digit finds how far a piece that started with it would reach. The pieces are those that are
// reached from digit 0, which jumps of doubling length mark.
SW_DEVICE void list_children(const int64_t *params, PlanStorage &shared, const Task &task,
                             const Digits &digits, Bounds bounds) {
    const sw_range &range = task.range;
    const int digit = own_thread(), place = place_after(range.place);
    const bool has_digit = digit < DIGITS;
    const position_t begin = has_digit ? shared.begins[digit] : 0;
    int reach = digit + 1;
    for (int step = DIGITS / 2; step && has_digit; step /= 2)
        if (reach + step <= DIGITS && shared.begins[reach + step] - begin <= SW_PLAN.piece_items)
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
    const int64_t start = range.start + begin, count = shared.begins[reach] - begin;
    if (count <= PIECE_ITEMS) return add_piece(params, start, count, range.word, place);
    const word_t low = begin == 0 ? bounds.least : digits.first_word(digit);
    const word_t high =
        begin + count == range.count ? bounds.greatest : digits.first_word(digit + 1) - 1;
    add_range(params, task.level ^ 1, range_of(start, count, low, high, range.word, place));
}

// If the digits would do little to part the range, it is listed again with its true bounds.
SW_DEVICE void plan_range(const int64_t *params, Storage &shared, Bounds bounds, bool ties_show) {
    const Task &task = shared.task;
    const Digits digits = shared.digits();
    const sw_range &range = task.range;
    const scale_t &scale = digits.scale;
    const bool is_counted_out = SW_BARE && !ties_show && !digits.searches &&
                                scale.span < task.digits && bounds.least >= scale.low &&
                                bounds.greatest - scale.low <= scale.span;
    if (!is_counted_out && digits.of(bounds.greatest) - digits.of(bounds.least) < task.digits / 8) {
        if (own_thread() == 0)
            add_range(params, task.level ^ 1,
                      range_of(range.start, range.count, bounds.least, bounds.greatest, range.word,
                               range.place));
        return;
    }
    unsigned first_split = 0;
    if (own_thread() == 0 && !is_short(range))
        first_split = swath::atomic_add(&state_of(params).levels[task.level].splits, range.tiles);
    place_digits(params, shared.plan, task,
                 own_thread() < DIGITS ? shared.counters[own_thread()] : 0);
    if (own_thread() == 0 && is_short(range)) {
        shared.go_on_to_tile(0);
        shared.next.range.is_counted_out = is_counted_out;
        // The split loads the words that counting has stored.
        if (SW_DEEP) __threadfence(), swath::acquire_for_bulk_copies();
    } else if (own_thread() == 0) {
        task.listed->first_split = int(shared.plan.first_split = first_split);
        task.listed->is_counted_out = is_counted_out;
    }
    if (is_counted_out)
        __syncthreads();
    else
        list_children(params, shared.plan, task, digits, bounds);
    if (is_short(range)) return;
    const unsigned number = task.range_number(params);
#pragma unroll 1
    for (int tile = own_thread(); tile < range.tiles; tile += THREADS)
        scratch_at<unsigned>(SW_PLAN.splits)[shared.plan.first_split + tile] = number;
}

} // namespace partition
