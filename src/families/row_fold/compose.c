/* The composer and planner of the row fold. */
#include "base/numbers.h"
#include "families/row_fold/call_host.h"
#include "host/tasks.h"

enum { FOLD_SEGMENTS, SCAN_PARTIALS, FINISH_PIECES };

enum {
    /* A chunk has from 2^4 to 2^9 rows. More would lose floats that are added one by one. */
    LEAST_CHUNK_SHIFT = 4,
    MOST_CHUNK_SHIFT = 9,
    FAN_SHIFT = 6,
    CPU_STRIP_BYTES = 2048,   /* Of a task's totals. */
    CPU_TASK_ELEMENTS = 8192, /* That are worth a task. */
    CPU_MOST_TEAMS = 4096,
    GPU_THREADS = 128,          /* Of a block. */
    GPU_FEWEST_BLOCKS = 4,      /* On a multiprocessor; */
    GPU_FEWEST_LEAN_BLOCKS = 6, /* or for a sum with few totals. More would spill. */
    GPU_VECTOR_BYTES = 16,      /* Of a thread's strip of `x`, */
    GPU_STRIP_BYTES = 64,       /* unless its totals would take more than this. */
    GPU_BATCH = 8,              /* For a reduce by a built-in. Other folds take half as many. */
    GPU_BUSY_THREADS = 1024, /* For each multiprocessor. Chunks grow while they make more tasks. */
    /* The short segments get at most so many times the busy threads. Runs get fewer, since only the
     * device knows their number, and most teams might find none. */
    GPU_WAVES = 32,
    GPU_WAVES_OF_RUNS = 8,
};

typedef struct {
    SW_MEMBERS(SW_ROW_FOLD_CONSTANTS)
} fold_constants;

static void launch(sw_plan *plan, int kernel, int64_t teams, bool only_checks) {
    const sw_row_fold_args *args = plan->args;
    const sw_step step = {.groups = teams * args->team_size, .only_checks = only_checks};
    int threads = plan->recipe->threads;
    sw_plan_launch(plan, kernel, sw_ceil_div(step.groups, sw_max(threads, 1)), &step);
}

/* Whether each GPU thread's strip of every dense row can be accessed as aligned vectors. */
static bool are_strips_aligned(const sw_plan *plan) {
    const sw_row_fold_operands *operands = plan->operands;
    const fold_constants *constants = plan->constants;
    const sw_row_args *rows = &((const sw_row_fold_args *)plan->args)->rows;
    int64_t x_vector = constants->strip * constants->x_bytes;
    int64_t out_vector = sw_min(constants->strip * constants->out_bytes, GPU_VECTOR_BYTES);
    return plan->recipe->threads && operands->rows.options.x_is_dense &&
           rows->width % constants->strip == 0 && sw_address_bits(rows->x) % x_vector == 0 &&
           (!operands->rows.options.out_is_dense || sw_address_bits(rows->out) % out_vector == 0);
}

/* Sets how many tasks there are across a row, for the short segments, and for the chunks. */
static void divide_work(const sw_plan *plan, sw_row_fold_args *args) {
    const fold_constants *constants = plan->constants;
    int64_t rows = plan->count, segments = sw_min(args->segments.count, args->capacity), teams;
    args->team_size = sw_ceil_div(args->rows.width, constants->strip);
    args->chunk_shift = MOST_CHUNK_SHIFT;
    args->fan_shift = FAN_SHIFT;
    if (plan->recipe->threads) {
        int64_t busy_teams = sw_ceil_div(plan->recipe->resident_groups, args->team_size);
        args->chunk_shift = LEAST_CHUNK_SHIFT;
        while (args->chunk_shift < MOST_CHUNK_SHIFT && rows >> args->chunk_shift > busy_teams)
            args->chunk_shift++;
        teams = busy_teams * (args->run_count ? GPU_WAVES_OF_RUNS : GPU_WAVES);
    } else {
        int64_t task_rows =
            sw_ceil_div(CPU_TASK_ELEMENTS, sw_min(args->rows.width, constants->strip));
        teams = sw_min(rows / task_rows + segments / task_rows + 1, CPU_MOST_TEAMS);
    }
    if (plan->small_tiles) args->chunk_shift = 2, args->fan_shift = 1, teams = 5;
    args->segment_teams = sw_min(teams, segments);
    args->chunks = (rows >> args->chunk_shift) + 1;
}

static void plan_tasks(sw_plan *plan) {
    const sw_row_fold_options *options = plan->options;
    const sw_row_fold_operands *operands = plan->operands;
    const fold_constants *constants = plan->constants;
    sw_row_fold_args *args = plan->args;
    if (args->rows.width == 0) return;
    divide_work(plan, args);
    args->is_aligned = are_strips_aligned(plan);
    int64_t chunks = args->chunks;
    if (constants->cuts_segments) {
        args->owners = sw_plan_scratch(plan, chunks * (int64_t)sizeof *args->owners);
        args->partials =
            sw_plan_scratch(plan, chunks * args->rows.width * plan->recipe->accumulator_bytes);
    }
    bool cuts = constants->cuts_segments && chunks > 1;
    launch(plan, FOLD_SEGMENTS, args->segment_teams + (cuts || args->zeroes_gaps ? chunks : 0),
           false);
    if (!cuts) return;
    /* Only one team of a plain reduce goes through a segment's top level, so that may be longer. */
    bool refolds = options->is_scan || operands->folding.is_checked;
    int64_t most_at_top = refolds ? 4 : (int64_t)1 << args->fan_shift;
    for (; chunks >> args->level_shift > most_at_top; args->level_shift += args->fan_shift)
        launch(plan, SCAN_PARTIALS, ((chunks - 1) >> args->level_shift) + 1, false);
    if (options->is_scan && sw_checks_before_storing(plan))
        launch(plan, FINISH_PIECES, chunks, true);
    launch(plan, FINISH_PIECES, chunks, false);
}

static const sw_kernels tasks = {
    "families/row_fold/tasks.h", {"fold_segments", "scan_partials", "finish_pieces"}, plan_tasks};
static const sw_kernels sequential_tasks = {
    "families/row_fold/tasks.h", {"fold_segments"}, plan_tasks};

static fold_constants shape_tasks(const sw_row_fold_options *options,
                                  const sw_row_fold_operands *operands, const sw_emitter *e,
                                  sw_recipe *recipe) {
    const sw_folding *folding = &operands->folding;
    const sw_op *op = folding->op->op;
    int64_t total_bytes = sw_max(folding->running->size, 1);
    int64_t element_bytes = sw_max(folding->x->type->size, 1);
    fold_constants c = {.strip = sw_max(1, CPU_STRIP_BYTES / total_bytes),
                        .batch = 1,
                        .x_bytes = operands->rows.options.x_is_dense ? element_bytes : 1,
                        .out_bytes =
                            operands->rows.options.out_is_dense ? folding->out->type->size : 1,
                        .cuts_segments = !sw_is_sequential(op)};
    recipe->accumulator_bytes = folding->running->size;
    if (e->for_gpu) {
        bool is_light = op->kind != SW_OP_SOURCE && !options->is_scan;
        c.strip = 1;
        while (!folding->is_checked && 2 * c.strip * element_bytes <= GPU_VECTOR_BYTES &&
               2 * c.strip * total_bytes <= GPU_STRIP_BYTES)
            c.strip *= 2;
        if (sw_max(element_bytes, total_bytes) <= GPU_STRIP_BYTES)
            c.batch = is_light ? GPU_BATCH : GPU_BATCH / 2;
        c.sums_batches = is_light && op->kind == SW_ADD && c.cuts_segments;
        bool is_lean =
            c.sums_batches && c.strip * total_bytes <= 32 && !operands->rows.options.x_is_indexed;
        c.fewest_blocks = is_lean ? GPU_FEWEST_LEAN_BLOCKS : GPU_FEWEST_BLOCKS;
        recipe->threads = GPU_THREADS;
        recipe->resident_groups = (int64_t)GPU_BUSY_THREADS * e->limits->multiprocessors;
    } else if (e->small_tiles) {
        c.strip = sw_min(c.strip, 5);
    }
    return c;
}

/* Emits the accesses to the elements that params.h declares. A GPU decodes and encodes them in
 * registers, whose alignment it does not rely on. */
static void emit_elements(sw_emitter *e, const sw_row_fold_operands *operands) {
    const sw_folding *folding = &operands->folding;
    const sw_type *operand = sw_item_type(folding), *x = folding->x->type;
    sw_emit_type(e, "operand_t", operand);
    sw_emit_input(e, "element", folding->x, operand, false);
    if (operands->rows.options.x_is_dense) {
        const char *load = sw_loader(e, x, e->for_gpu ? 1 : x->alignment);
        const char *value = sw_converted(e, SW_TEXT(e, "%s(bytes)", load), x, operand);
        SW_EMIT(e, "SW_FUNCTION operand_t decode_element(const uint8_t *bytes) { return %s; }\n",
                value);
    }
    if (!operands->rows.options.out_is_dense) {
        sw_emit_output(e, "result", folding->out, folding->accumulator, false);
        return;
    }
    const sw_type *out = folding->out->type;
    const char *store = sw_storer(e, out, e->for_gpu ? 1 : out->alignment, true);
    const char *value = sw_converted(e, "value", folding->accumulator, out);
    SW_EMIT(e,
            "SW_FUNCTION void encode_result(uint8_t *bytes, SW_IN(narrow_t) value) {\n"
            "    %s(bytes, %s);\n}\n",
            store, value);
}

sw_status sw_compose_row_fold(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const sw_row_fold_options *options = chosen;
    sw_row_fold_operands *operands = bound;
    sw_folding *folding = &operands->folding;
    SW_TRY(sw_type_folding(e->arena, folding));
    SW_TRY(sw_emit_segments(e, &operands->segments));
    recipe->kernels = &sw_no_kernels;
    if (folding->x->is_unused) return SW_OK;
    bool is_sequential = sw_is_sequential(folding->op->op);
    if (!is_sequential && (options->is_scan || folding->is_checked))
        SW_TRY(sw_check_repeatable(folding->x));
    recipe->kernels = is_sequential ? &sequential_tasks : &tasks;
    sw_widen_sums(folding, options->is_scan);
    const fold_constants constants = shape_tasks(options, operands, e, recipe);
    SW_KEEP_CONSTANTS(e, recipe, SW_ROW_FOLD_CONSTANTS, &constants);
    e->reports_faults |= options->checks_segments;
    sw_emit_folding(e, folding, recipe);
    emit_elements(e, operands);
    if (constants.sums_batches) {
        const char *add = sw_builtin_function(e, SW_ADD, folding->accumulator);
        SW_EMIT(e,
                "SW_FUNCTION operand_t add_operands(SW_IN(operand_t) a, SW_IN(operand_t) b) {\n"
                "    return %s(a, b);\n}\n",
                add);
    }
    return sw_emit_row_numbers(e, &operands->rows);
}
