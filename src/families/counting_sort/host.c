/* The counting sort's composer and planner. */
#include "base/numbers.h"
#include "engine/overlap.h"
#include "host/sort_job.h"

#include "families/counting_sort/params.h"

enum {
    FEWEST_KEYS = 1 << 17, /* Fewer are sorted as quickly by merging. */
    FEWEST_BYTE_KEYS = 1 << 14,
    FEWEST_LINE_ITEMS = 2401, /* A shorter line fits in one block's shared memory. */
    WAVES = 2,                /* Of blocks, where there are enough tiles. */
    THREADS = 512,
    THREAD_WORDS = 36, /* The registers for a thread's items and their places. */
};

typedef struct {
    SW_MEMBERS(SW_COUNTING_SORT_CONSTANTS)
} counting_constants;

typedef struct {
    sw_bound_job job;
    int64_t key_bytes; /* For the planner. */
} counting_operands;

enum { COUNT_DIGITS, SUM_COUNTS, SCATTER_DIGITS };

static bool is_in_place(const sw_plan *plan) {
    for (const sw_node *out = plan->arrays; out; out = out->next_array)
        for (const sw_node *in = plan->arrays; in; in = in->next_array)
            if (out->use & SW_WRITTEN && !(in->use & SW_WRITTEN) && !sw_are_apart(out, in))
                return true;
    return false;
}

/* One pass cannot sort in place, so there a second, whose digits are all 0, copies the items back.
 * The alternate buffer is taken in any case, so that scratch does not depend on addresses. */
static void plan_passes(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    const counting_operands *operands = plan->operands;
    sw_counting_sort_args *args = plan->args;
    int64_t lines = plan->count / args->line_items,
            tiles = sw_ceil_div(args->line_items, recipe->group_items);
    int64_t most_chunks = WAVES * recipe->resident_groups;
    int64_t chunk_tiles = sw_ceil_div(tiles, sw_max(1, most_chunks / lines));
    args->chunk_items = (uint32_t)(chunk_tiles * recipe->group_items);
    args->line_chunks = (uint32_t)sw_ceil_div(tiles, chunk_tiles);
    bool counts = args->line_chunks > 1, sums = args->line_chunks > SW_FEW_CHUNKS;
    int64_t chunks = lines * args->line_chunks, row_bytes = SW_DIGITS * sizeof(uint32_t);
    sw_plan_buffers(plan, &operands->job, &args->buffers, true, false);
    /* Scratch follows bounds that grow with the items, so that a longer input's serves a shorter.
     */
    args->counts = sw_plan_scratch(plan, sw_min(lines * tiles, most_chunks) * row_bytes);
    args->totals = sw_plan_scratch(plan, sw_min(lines, most_chunks / SW_FEW_CHUNKS) * row_bytes);
    int passes = operands->key_bytes > 1 || is_in_place(plan) ? 2 : 1;
    for (int pass = 0; pass < passes; pass++) {
        const sw_step step = {.count = plan->count, .groups = chunks};
        args->shift = 8 * pass;
        args->location = pass ? SW_ALTERNATE_BUFFER : SW_INPUT;
        args->is_last_pass = pass + 1 == passes;
        if (counts)
            sw_plan_launch_as(plan, COUNT_DIGITS, chunks, recipe->threads, (int)row_bytes, &step);
        if (sums)
            sw_plan_launch_as(plan, SUM_COUNTS, lines * (SW_DIGITS / SW_WARP),
                              SW_SUMMING_WARPS * SW_WARP,
                              SW_SUMMING_WARPS * SW_WARP * sizeof(uint32_t), &step);
        sw_plan_launch(plan, SCATTER_DIGITS, chunks, &step);
    }
}

static sw_status compose(const void *options, void *bound, sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels kernels = {"families/counting_sort/gpu.cuh",
                                       {"count_digits", "sum_counts", "scatter_digits"},
                                       plan_passes};
    sw_bound_job *job = &((counting_operands *)bound)->job;
    (void)options;
    SW_TRY(sw_type_order(e->arena, &job->order, job->columns[SW_KEY_COLUMN].type));
    SW_TRY(sw_emit_columns(e, job));
    const char *word = sw_word_of_key(e, job);
    SW_EMIT(e,
            "SW_FUNCTION uint32_t key_word(const int64_t *params, SW_IN(key_bytes) key) {\n"
            "    return %s;\n}\n",
            word);
    /* A thread holds its items in registers, of which each column takes at least one. */
    int64_t words = 0, threads = THREADS;
    for (int c = 0; c < SW_COLUMNS; c++)
        if (job->columns[c].type)
            words += sw_units_in(job->columns[c].type) *
                     sw_ceil_div(sw_unit_of(job->columns[c].type), 4);
    counting_constants constants = {.sort_threads = threads,
                                    .thread_items = sw_max(1, THREAD_WORDS / (words + 1))};
    recipe->group_items = threads * constants.thread_items;
    /* Each warp has 2 bytes for each digit, and the block 4. */
    constants.shared_bytes =
        recipe->group_items * sw_item_bytes(job) + (2 * threads / SW_WARP + 5) * SW_DIGITS;
    constants.resident_blocks = sw_blocks_that_fit(e->limits, threads, constants.shared_bytes);
    SW_EMIT_CONSTANTS(e, SW_COUNTING_SORT_CONSTANTS, &constants);
    recipe->kernels = &kernels;
    recipe->threads = (int)threads;
    recipe->shared_bytes = (int)constants.shared_bytes;
    recipe->resident_groups =
        e->small_tiles ? 5 : constants.resident_blocks * e->limits->multiprocessors;
    return SW_OK;
}

static int64_t line_items(const sw_sort_job *job) {
    return job->heads.kind ? job->heads.args.row_length : job->count;
}

bool sw_suits_counting_sort(const sw_queue *queue, const sw_sort_job *job) {
    return queue->device != SW_CPU && job->key_bytes <= 2 && job->heads.kind <= SW_HEADS_OF_ROWS &&
           !job->has_bit_range &&
           sw_reaches(queue, job->count, job->key_bytes == 1 ? FEWEST_BYTE_KEYS : FEWEST_KEYS) &&
           sw_reaches(queue, line_items(job), FEWEST_LINE_ITEMS) &&
           !sw_reaches(queue, line_items(job), 1LL << 31);
}

sw_status sw_run_counting_sort(sw_queue queue, const sw_sort_job *job) {
    static const sw_family family = {.compose = compose,
                                     .args_bytes = sizeof(sw_counting_sort_args)};
    sw_counting_sort_args args = {.line_items = (uint32_t)line_items(job)};
    counting_operands operands = {.key_bytes = job->key_bytes};
    /* The kernels need no head flags, so rows and a flat input share a program. */
    sw_sort_job lines = *job;
    lines.heads = (sw_head_flags){0};
    sw_call call;
    sw_status status = sw_bind_job(&call, queue, &lines, &operands.job, &args.buffers);
    if (status == SW_OK) status = sw_call_run(&call, &family, NULL, &operands, &args);
    return sw_call_end(&call, status);
}
