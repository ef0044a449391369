/* The radix sort on the CPU. A launch has ended when it returns, so the planner itself keeps the
 * list of long ranges, and sums their counts between the steps. */
#include "backends/cpu/pool.h"
#include "base/numbers.h"
#include "families/radix_sort/host.h"

enum { FINISH_WINDOWS, MEASURE_CHUNKS, DELIVER_CHUNKS, COUNT_CHUNKS, SPLIT_CHUNKS, FINISH_DIGITS };
enum { TASKS_A_THREAD = 8, MOST_CHUNKS = 256, ROOM_BYTES = 1 << 14, MOST_WINDOW_ITEMS = 1 << 12 };

typedef struct {
    sw_plan *plan;
    sw_radix_plan *radix;
    sw_range *ranges;
    int64_t listed, *counts, digits;
} sorter;

/* False if the call was stopped, so that the step's results must not be read. */
static bool launch_turn(sw_plan *plan, int kernel, int64_t tasks, int turn) {
    sw_plan_launch(plan, kernel, tasks,
                   &(sw_step){.first = turn, .count = plan->count, .groups = tasks});
    return plan->status == SW_OK;
}

static bool launch(sw_plan *plan, int kernel, int64_t tasks) {
    return launch_turn(plan, kernel, tasks, 0);
}

/* A task keeps room for a window on its stack, which may be a caller's small one. */
static int64_t window_items(const sw_sort_call *call) {
    return call->call.small_tiles
               ? 64
               : sw_min(MOST_WINDOW_ITEMS, ROOM_BYTES / sw_item_bytes(call->job) / 64 * 64);
}

/* Leaves listed only the ranges that are too long for one thread. */
static void finish_windows(sorter *sort, bool has_segments, int64_t windows) {
    if (!has_segments)
        sort->ranges[0] = (sw_range){.count = sort->plan->count, .place = SW_INPUT};
    else if (!launch_turn(sort->plan, FINISH_WINDOWS, windows, 0))
        return;
    int64_t most = sort->radix->piece_items;
    bool has_shorter = false;
    for (int64_t i = 0; i < windows; i++)
        has_shorter |= sort->ranges[i].count && sort->ranges[i].count <= most;
    if (has_shorter) launch_turn(sort->plan, FINISH_WINDOWS, windows, 1);
    for (int64_t i = 0; i < windows; i++)
        if (sort->ranges[i].count > most) sort->ranges[sort->listed++] = sort->ranges[i];
}

/* Finds the range's bounds, in its first word that has more than one value. False if none has. */
static bool measure(const sorter *sort, sw_range *range) {
    for (;; range->word++, range->is_stale = true) {
        if (range->word == sort->radix->key_words) return false;
        if (!launch(sort->plan, MEASURE_CHUNKS, range->chunks)) return false;
        range->low = UINT64_MAX, range->high = 0;
        for (int64_t chunk = 0; chunk < range->chunks; chunk++) {
            const uint64_t *bounds = (uint64_t *)sort->counts + chunk * sort->digits;
            if (bounds[0] < range->low) range->low = bounds[0];
            if (bounds[1] > range->high) range->high = bounds[1];
        }
        if (range->low < range->high) return true;
    }
}

/* Turns the counts into places, and lists the digits that get too many items for one thread. */
static void place_digits(sorter *sort, const sw_range *range) {
    int64_t place = range->start;
    for (int64_t digit = 0; digit < sort->digits; digit++) {
        int64_t start = place, *count = sort->counts + digit;
        for (int64_t chunk = 0; chunk < range->chunks; chunk++, count += sort->digits) {
            place += *count;
            *count = place - *count;
        }
        if (place - start > sort->radix->piece_items)
            sort->ranges[sort->listed++] =
                (sw_range){.start = start,
                           .count = place - start,
                           .word = range->word,
                           .place = range->place == SW_SPARE ? SW_HOME : SW_SPARE};
    }
}

static void split(sorter *sort, sw_range *range) {
    range->chunks =
        (int32_t)sw_min(range->count / sort->radix->chunk_size, sort->radix->most_chunks);
    if (!measure(sort, range)) {
        launch(sort->plan, DELIVER_CHUNKS, range->chunks);
        return;
    }
    if (!launch(sort->plan, COUNT_CHUNKS, range->chunks)) return;
    place_digits(sort, range);
    launch(sort->plan, SPLIT_CHUNKS, range->chunks);
    launch(sort->plan, FINISH_DIGITS, sort->digits);
}

static void plan_tasks(sw_plan *plan) {
    const sw_sort_call *call = (const sw_sort_call *)plan->call;
    const sw_sort_job *job = call->job;
    bool has_segments = job->heads.kind;
    int64_t count = plan->count, chunk = plan->recipe->group_items;
    sw_radix_plan *radix = sw_plan_radix(plan, true);
    sorter sort = {plan, radix, .digits = plan->recipe->fan_in};
    int64_t windows = has_segments ? sw_ceil_div(count, window_items(call)) : 1;
    sort.ranges =
        sw_plan_scratch(plan, sw_max(windows, count / (2 * chunk)) * (int64_t)sizeof(sw_range));
    /* The chunks' counts take one row, or at most a sixteenth of the items' bytes. */
    int64_t row_bytes = sort.digits * (int64_t)sizeof *sort.counts;
    int64_t rows = sw_min(count / sw_max(chunk, 16 * row_bytes / sw_item_bytes(job)), MOST_CHUNKS);
    rows = sw_max(rows, count > chunk);
    sort.counts = sw_plan_scratch(plan, rows * row_bytes);
    if (!plan->in_earnest || count == 0) return;

    int64_t tasks = count > 2 * chunk ? TASKS_A_THREAD * (int64_t)sw_pool_threads() : 1;
    radix->ranges[0] = (intptr_t)sort.ranges;
    radix->counts = (intptr_t)sort.counts;
    radix->chunk_size = chunk;
    radix->most_chunks = sw_min(tasks, rows);
    radix->piece_items = sw_min(sw_max(2 * chunk, count / tasks), INT32_MAX);
    finish_windows(&sort, has_segments, windows);
    while (sort.listed) {
        radix->range = sort.ranges[--sort.listed];
        split(&sort, &radix->range);
    }
}

static const sw_family family = {"families/radix_sort/tasks.h",
                                 {"finish_windows", "measure_chunks", "deliver_chunks",
                                  "count_chunks", "split_chunks", "finish_digits"},
                                 plan_tasks};

void sw_shape_radix_tasks(const sw_sort_call *call, sw_emitter *e, sw_recipe *recipe) {
    int digit_bits = call->call.small_tiles ? 3 : 10;
    recipe->family = &family;
    recipe->group_items = call->call.small_tiles ? 100 : 1 << 15;
    recipe->fan_in = 1 << digit_bits;
    sw_emit_define(e, "SW_DIGIT_BITS", digit_bits);
    sw_emit_define(e, "SW_ROOM_ITEMS", window_items(call));
}
