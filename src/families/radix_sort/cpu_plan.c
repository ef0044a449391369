/* The radix sort on the CPU: its planner, for the kernels of tasks.h. A launch has ended when it
 * returns, so the planner itself keeps the stack of buckets that await a scatter pass, and takes
 * the prefix sums of their counts between the launches. */
#include "backends/cpu/pool.h"
#include "base/numbers.h"
#include "families/radix_sort/host.h"

enum { SORT_WINDOWS, MEASURE_CHUNKS, WRITE_CHUNKS, COUNT_CHUNKS, SCATTER_CHUNKS, SORT_DIGITS };
enum { TASKS_A_THREAD = 8, MOST_CHUNKS = 256, STACK_BYTES = 1 << 14, MOST_WINDOW_ITEMS = 1 << 12 };

typedef struct {
    sw_plan *plan;
    sw_radix_args *args;
    sw_bucket *buckets; /* The stack, which has `listed` of them. */
    int64_t listed, *counts, digits;
    int64_t chunk_items, most_chunks;
} sorter;

/* False if the call was stopped, so that the launch's results must not be read. */
static bool launch(sw_plan *plan, int kernel, int64_t tasks) {
    sw_plan_launch(plan, kernel, tasks, &(sw_step){.count = plan->count, .groups = tasks});
    return plan->status == SW_OK;
}

/* Sorts the segments, or the whole input, where they are small buckets, and lists the others. */
static void sort_windows(sorter *sort, bool has_segments, int64_t windows) {
    if (!has_segments)
        sort->buckets[0] = (sw_bucket){.count = sort->plan->count, .location = SW_INPUT};
    else if (!launch(sort->plan, SORT_WINDOWS, windows))
        return;
    int64_t most = sort->args->serial_items;
    bool has_shorter = false;
    for (int64_t i = 0; i < windows; i++)
        has_shorter |= sort->buckets[i].count && sort->buckets[i].count <= most;
    sort->args->is_second_launch = true;
    if (has_shorter) launch(sort->plan, SORT_WINDOWS, windows);
    for (int64_t i = 0; i < windows; i++)
        if (sort->buckets[i].count > most) sort->buckets[sort->listed++] = sort->buckets[i];
}

/* Finds the bucket's bounds, in the first word in which its keys differ. False if they are all
 * equal. */
static bool measure(const sorter *sort, sw_bucket *bucket) {
    for (;; bucket->word++, bucket->needs_next_word = true) {
        if (bucket->word == sort->args->key_words) return false;
        if (!launch(sort->plan, MEASURE_CHUNKS, bucket->chunks)) return false;
        bucket->low = UINT64_MAX, bucket->high = 0;
        for (int64_t chunk = 0; chunk < bucket->chunks; chunk++) {
            const uint64_t *bounds = (uint64_t *)sort->counts + chunk * sort->digits;
            if (bounds[0] < bucket->low) bucket->low = bounds[0];
            if (bounds[1] > bucket->high) bucket->high = bounds[1];
        }
        if (bucket->low < bucket->high) return true;
    }
}

/* Turns the counts into places by a prefix sum, and lists the sub-buckets that are not small. */
static void place_digits(sorter *sort, const sw_bucket *bucket) {
    int64_t place = bucket->start;
    for (int64_t digit = 0; digit < sort->digits; digit++) {
        int64_t start = place, *count = sort->counts + digit;
        for (int64_t chunk = 0; chunk < bucket->chunks; chunk++, count += sort->digits) {
            place += *count;
            *count = place - *count;
        }
        if (place - start > sort->args->serial_items)
            sort->buckets[sort->listed++] = (sw_bucket){
                .start = start,
                .count = place - start,
                .word = bucket->word,
                .location = bucket->location == SW_ALTERNATE_BUFFER ? SW_OUTPUT_BUFFER
                                                                    : SW_ALTERNATE_BUFFER};
    }
}

/* One scatter pass over the bucket, and then the sort of its small sub-buckets. */
static void partition(sorter *sort, sw_bucket *bucket) {
    bucket->chunks = (int32_t)sw_min(bucket->count / sort->chunk_items, sort->most_chunks);
    if (!measure(sort, bucket)) {
        launch(sort->plan, WRITE_CHUNKS, bucket->chunks);
        return;
    }
    if (!launch(sort->plan, COUNT_CHUNKS, bucket->chunks)) return;
    place_digits(sort, bucket);
    launch(sort->plan, SCATTER_CHUNKS, bucket->chunks);
    launch(sort->plan, SORT_DIGITS, sort->digits);
}

static void plan_tasks(sw_plan *plan) {
    const sw_bound_job *job = plan->operands;
    const sw_radix_constants *shape = plan->constants;
    sw_radix_args *args = plan->args;
    bool has_segments = job->heads.heads != 0;
    int64_t count = plan->count, chunk = shape->chunk_items;
    sw_plan_buffers(plan, job, &args->buffers, true, true);
    sorter sort = {plan, args, .digits = 1 << shape->digit_bits, .chunk_items = chunk};
    int64_t windows = has_segments ? sw_ceil_div(count, shape->window) : 1;
    sort.buckets =
        sw_plan_scratch(plan, sw_max(windows, count / (2 * chunk)) * (int64_t)sizeof(sw_bucket));
    /* The chunks' counts take one row, or at most a sixteenth of the items' bytes. */
    int64_t row_bytes = sort.digits * (int64_t)sizeof *sort.counts;
    int64_t rows = sw_min(count / sw_max(chunk, 16 * row_bytes / sw_item_bytes(job)), MOST_CHUNKS);
    rows = sw_max(rows, count > chunk);
    sort.counts = sw_plan_scratch(plan, rows * row_bytes);
    if (plan->is_sizing || count == 0) return;

    int64_t tasks = count > 2 * chunk ? TASKS_A_THREAD * (int64_t)sw_pool_threads() : 1;
    args->window_buckets = sort.buckets;
    args->counts = sort.counts;
    sort.most_chunks = sw_min(tasks, rows);
    args->serial_items = sw_min(sw_max(2 * chunk, count / tasks), INT32_MAX);
    sort_windows(&sort, has_segments, windows);
    while (sort.listed) {
        args->bucket = sort.buckets[--sort.listed];
        partition(&sort, &args->bucket);
    }
}

static const sw_kernels kernels = {"families/radix_sort/tasks.h",
                                   {"sort_windows", "measure_chunks", "write_chunks",
                                    "count_chunks", "scatter_chunks", "sort_digits"},
                                   plan_tasks};

void sw_shape_radix_tasks(const sw_emitter *e, const sw_bound_job *job, sw_radix_constants *shape,
                          sw_recipe *recipe) {
    recipe->kernels = &kernels;
    shape->digit_bits = e->small_tiles ? 3 : 10;
    shape->chunk_items = e->small_tiles ? 100 : 1 << 15;
    /* A task keeps a buffer for one window on its stack, which may be a caller's small one. */
    shape->window =
        e->small_tiles ? 64 : sw_min(MOST_WINDOW_ITEMS, STACK_BYTES / sw_item_bytes(job) / 64 * 64);
}
