/* searchsorted. It is a binary search (tasks.h), except on a GPU for very few needles
 * (warps_gpu.cuh), for enough to repay the building of a tree (tree_gpu.cuh), and for many lines
 * or a short one with many needles (lines_gpu.cuh). */
#include "base/numbers.h"
#include "families/search/params.h"
#include "host/order.h"
#include "host/reordering.h"
#include "host/tasks.h"
#include "model/convert.h"
#include "model/typing.h"

enum {
    CPU_CHUNK = 256,             /* The needles of a task. */
    CPU_BATCH = 32,              /* The searches that go in step. */
    MOST_BATCHED_KEY_BYTES = 64, /* Larger keys are searched for one at a time. */
    MOST_LAUNCH_NEEDLES = 1 << 30,
    MOST_NEEDLES_BY_WARPS = 4096,

    FEWEST_TREE_NEEDLES = 1 << 18,
    MOST_ITEMS_A_TREE_NEEDLE = 64,
    MOST_TREE_KEY_BYTES = 16,
    TREE_THREADS = 768,
    TREE_BLOCKS_PER_MULTIPROCESSOR = 2,
    NODE_BYTES = 64, /* What the L2 cache fetches from memory at a time. */
    MOST_FAN_BITS = 4,
    MOST_LEVELS = 32, /* Each may have up to a node of padding. */
    FEWEST_TREE_LINE_ITEMS =
        1 << 18, /* Each line has launches of its own, so it needs so many items, */
    FEWEST_TREE_LINE_NEEDLES = 1 << 20, /* and needles. */

    LINE_THREADS = 256,
    LINE_BATCH = 4,
    FEWEST_STAGED_NEEDLES = 256,     /* Of a line that is worth a heap in shared memory. */
    MOST_STAGED_ITEMS = 4096,        /* A single line is staged if it has at most so many items, */
    FEWEST_ONLY_LINE_NEEDLES = 1024, /* and at least so many needles. */
    MOST_BLOCK_NEEDLES = 1 << 15,
    LINE_HEAP_BYTES = 32 << 10,
};

typedef struct {
    SW_MEMBERS(SW_SEARCH_OPTIONS)
} search_options;

typedef struct {
    SW_MEMBERS(SW_SEARCH_TREE_CONSTANTS)
} tree_constants;

typedef struct {
    SW_MEMBERS(SW_SEARCH_LINE_CONSTANTS)
} line_constants;

typedef struct {
    sw_node *sorted, *needles, *out;
    sw_node *starts; /* For each needle, the first item of its line. NULL if there is one line. */
    sw_bound_order order;
    const sw_type *exact_key; /* From typing. NULL if the keys' common type orders them exactly. */
} search_operands;

enum { BY_BISECTION, BY_WARPS };

static void plan_bisection(sw_plan *plan) {
    for (int64_t first = 0; first < plan->count; first += MOST_LAUNCH_NEEDLES) {
        sw_step step = {.first = first, .count = sw_min(plan->count - first, MOST_LAUNCH_NEEDLES)};
        sw_plan_tasks(plan, BY_BISECTION, plan->recipe->group_items, step);
    }
}

static void plan_warps_or_bisection(sw_plan *plan) {
    if (plan->count > (plan->small_tiles ? SW_WARP : MOST_NEEDLES_BY_WARPS)) {
        plan_bisection(plan);
        return;
    }
    int64_t blocks = sw_ceil_div(plan->count * SW_WARP, plan->recipe->threads);
    sw_plan_launch(plan, BY_WARPS, blocks, &(sw_step){.count = plan->count, .groups = blocks});
}

enum { BUILD_TREE, SEARCH_TREE };

/* The kernels work out the tree's shape; this only bounds its size. */
static void plan_tree(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    const tree_constants *constants = plan->constants;
    sw_search_args *args = plan->args;
    int64_t items = args->sorted_count, fan = (int64_t)1 << constants->fan_bits;
    int64_t heap = sw_min((int64_t)1 << constants->heap_bits, 2 * items);
    int64_t levels = items > heap ? items / (fan - 1) + MOST_LEVELS * fan : 0;
    const sw_step building = {.count = heap + levels,
                              .groups = sw_ceil_div(heap + levels, recipe->threads)};
    sw_step step = {.count = args->line_needles,
                    .groups = sw_min(sw_ceil_div(args->line_needles, recipe->threads),
                                     recipe->resident_groups)};
    args->tree = sw_plan_scratch(plan, building.count * constants->key_bytes);
    for (; step.first < plan->count; step.first += step.count, args->first_item += items) {
        sw_plan_launch(plan, BUILD_TREE, building.groups, &building);
        sw_plan_launch(plan, SEARCH_TREE, step.groups, &step);
    }
}

enum { SEARCH_LINES, SEARCH_STAGED_LINES };

/* Divides each line's needles among blocks, and returns the threads of one. Every block builds the
 * line's heap, so a line gets more than one only to keep the device busy. */
static int divide_lines(const sw_plan *plan, sw_search_args *args) {
    const sw_recipe *recipe = plan->recipe;
    int64_t wanted = sw_max(recipe->group_items,
                            sw_min(plan->count / recipe->resident_groups, MOST_BLOCK_NEEDLES));
    int64_t blocks = sw_ceil_div(args->line_needles, wanted);
    args->block_needles = (int32_t)sw_round_up(sw_ceil_div(args->line_needles, blocks), SW_WARP);
    args->line_blocks = (uint32_t)sw_ceil_div(args->line_needles, args->block_needles);
    return (int)sw_min(sw_round_up(args->block_needles / LINE_BATCH, SW_WARP), recipe->threads);
}

/* A heap has the whole line if that is not much longer than the block's needles. Otherwise each of
 * its keys costs a load of its own, and it has fewer than there are needles. */
static void plan_lines(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    sw_search_args *args = plan->args;
    sw_step step = {.count = plan->count, .groups = sw_ceil_div(plan->count, recipe->group_items)};
    if (args->line_needles < FEWEST_STAGED_NEEDLES || args->sorted_count < 2) {
        sw_plan_launch_as(plan, SEARCH_LINES, step.groups, recipe->threads, 0, &step);
        return;
    }
    int threads = divide_lines(plan, args), bits = sw_floor_log2(args->sorted_count - 1) + 1;
    int key_bytes = (int)((const line_constants *)plan->constants)->key_bytes;
    int most_bits = sw_floor_log2(recipe->shared_bytes / key_bytes),
        needle_bits = sw_floor_log2(args->block_needles);
    args->heap_bits = (int32_t)sw_min(bits <= needle_bits + 3 ? bits : needle_bits - 1, most_bits);
    args->heap_shift = bits - args->heap_bits;
    step.groups = plan->count / args->line_needles * args->line_blocks;
    sw_plan_launch_as(plan, SEARCH_STAGED_LINES, step.groups, threads, key_bytes << args->heap_bits,
                      &step);
}

static const sw_kernels bisection = {
    "families/search/tasks.h", {"search_by_bisection"}, plan_bisection};
static const sw_kernels warps_or_bisection = {"families/search/warps_gpu.cuh",
                                              {"search_by_bisection", "search_by_warps"},
                                              plan_warps_or_bisection};
static const sw_kernels tree = {
    "families/search/tree_gpu.cuh", {"build_tree", "search_tree"}, plan_tree};
static const sw_kernels lines = {
    "families/search/lines_gpu.cuh", {"search_lines", "search_staged_lines"}, plan_lines};

static void shape_tree(const search_operands *search, sw_emitter *e, sw_recipe *recipe) {
    const sw_node *sorted = search->sorted;
    int64_t key_bytes = search->order.key_type->native->size;
    /* The L1 cache is left as much as each block gets. */
    int64_t heap_bytes =
        e->limits->shared_per_multiprocessor / (TREE_BLOCKS_PER_MULTIPROCESSOR + 1);
    int fan_bits = (int)sw_min(sw_floor_log2(NODE_BYTES / key_bytes), MOST_FAN_BITS);
    const tree_constants constants = {
        .key_bytes = key_bytes,
        .fan_bits = fan_bits,
        .heap_bits = e->small_tiles ? fan_bits : sw_floor_log2(heap_bytes / key_bytes),
        .blocks_per_multiprocessor = TREE_BLOCKS_PER_MULTIPROCESSOR,
        .items_are_dense = sorted->kind == SW_ITER_ARRAY && sorted->order != SW_SCATTERED &&
                           sorted->type->size << fan_bits <= 2 * (int64_t)NODE_BYTES};
    SW_KEEP_CONSTANTS(e, recipe, SW_SEARCH_TREE_CONSTANTS, &constants);
    recipe->kernels = &tree;
    recipe->threads = e->small_tiles ? 2 * SW_WARP : TREE_THREADS;
    recipe->shared_bytes = (int)key_bytes << constants.heap_bits;
    recipe->resident_groups = e->limits->multiprocessors * constants.blocks_per_multiprocessor;
}

static void shape_lines(const search_operands *search, sw_emitter *e, sw_recipe *recipe) {
    const line_constants constants = {.key_bytes = sw_max(1, search->order.key_type->native->size),
                                      .line_batch = LINE_BATCH};
    SW_KEEP_CONSTANTS(e, recipe, SW_SEARCH_LINE_CONSTANTS, &constants);
    recipe->kernels = &lines;
    recipe->threads = e->small_tiles ? 2 * SW_WARP : LINE_THREADS;
    recipe->shared_bytes = e->small_tiles ? 256 : LINE_HEAP_BYTES;
    recipe->group_items = recipe->threads * constants.line_batch;
    /* Several waves of blocks, so that the last is a small part of the time. */
    recipe->resident_groups = e->small_tiles ? 8 : 32 * e->limits->multiprocessors;
}

static void shape_bisection(const search_operands *search, sw_emitter *e, sw_recipe *recipe) {
    int64_t key_bytes = search->order.key_type->native->size;
    const struct {
        SW_MEMBERS(SW_BISECTION_CONSTANTS)
    } constants = {.task_needles = e->for_gpu ? 1 : CPU_CHUNK,
                   .batch = e->for_gpu || key_bytes > MOST_BATCHED_KEY_BYTES ? 1 : CPU_BATCH};
    SW_EMIT_CONSTANTS(e, SW_BISECTION_CONSTANTS, &constants);
    sw_shape_tasks(e, 0, recipe);
    recipe->kernels = e->for_gpu && !search->starts ? &warps_or_bisection : &bisection;
    recipe->group_items = constants.task_needles;
}

/* Replaces `*type`, which is the items' or their keys', by one in which they and the needles can be
 * compared exactly. */
static sw_status promote_with_needles(search_operands *search, bool by_keys, const sw_type **type) {
    const sw_type *own = *type, *needle = search->needles->type;
    if (!(*type = sw_promote(own, needle)))
        return sw_fail(sw_last_status(), "argument 'needles' does not compare with the %s: %s",
                       by_keys ? "keys" : "items", sw_last_error());
    /* An operator must get both in one ordinary type. */
    if (search->order.less || (search->order.key && !by_keys))
        return sw_check_signs(own, needle, "argument 'needles'");
    const sw_type *exact = sw_exact_key_type(own, needle);
    if (exact != *type) *type = search->exact_key = exact;
    return exact ? SW_OK : sw_last_status();
}

/* `by_keys` says that the needles are keys, and not items. */
static sw_status type_search(sw_arena *arena, search_operands *search, bool by_keys) {
    sw_bound_order *order = &search->order;
    SW_TRY(sw_type_input(arena, search->sorted, NULL));
    SW_TRY(sw_type_input(arena, search->needles, NULL));
    const sw_type *item = search->sorted->type;
    search->exact_key = NULL;
    if (!by_keys) SW_TRY(promote_with_needles(search, by_keys, &item));
    SW_TRY(sw_type_order_key(arena, order, item));
    if (by_keys) SW_TRY(promote_with_needles(search, by_keys, &order->key_type));
    SW_TRY(sw_type_order_less(arena, order));
    return sw_type_output(arena, search->out, SW_INT64);
}

/* Declares `<name>_at()`, which gives an input's items as exact keys. `reader` is the order's key
 * operator, or NULL. */
static void emit_exact_input(sw_emitter *e, const char *name, const sw_node *input,
                             const sw_bound_op *reader, const sw_type *exact) {
    sw_expression key = {sw_item(e, input), input->type};
    if (reader) {
        const sw_type *result = reader->typed.result;
        key = (sw_expression){sw_as_stored(e, sw_applied(e, reader, &key), result), result};
    }
    const char *read = sw_exact_key(e, key.text, key.type, exact);
    SW_EMIT(
        e, "SW_FUNCTION order_key_t %s_at(const int64_t *params, int64_t i) {\n    return %s;\n}\n",
        name, read);
}

/* With an exact key, the kernels see both inputs as sequences of such keys. */
static void emit_inputs(sw_emitter *e, const search_operands *search, bool by_keys) {
    sw_bound_order order = search->order;
    if (search->exact_key) {
        order.key = NULL, order.item_type = search->exact_key;
        sw_emit_order(e, &order);
        emit_exact_input(e, "sorted", search->sorted, search->order.key, search->exact_key);
        emit_exact_input(e, "needles", search->needles, NULL, search->exact_key);
        return;
    }
    sw_emit_order(e, &order);
    sw_emit_input(e, "sorted", search->sorted, order.item_type, false);
    sw_emit_input(e, "needles", search->needles, by_keys ? order.key_type : order.item_type, false);
}

static sw_status compose(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const search_options *options = chosen;
    search_operands *search = bound;
    SW_TRY(type_search(e->arena, search, options->needles_are_keys));
    bool has_small_keys = search->order.key_type->native->size <= MOST_TREE_KEY_BYTES;
    if (options->wants_tree && has_small_keys)
        shape_tree(search, e, recipe);
    else if ((options->has_lines || options->wants_staging) && e->for_gpu && has_small_keys)
        shape_lines(search, e, recipe);
    else
        shape_bisection(search, e, recipe);
    emit_inputs(e, search, options->needles_are_keys);
    if (options->has_lines) sw_emit_input(e, "starts", search->starts, SW_INT64, false);
    sw_emit_output(e, "out", search->out, SW_INT64, false);
    return SW_OK;
}

static const sw_family family = {compose, sizeof(sw_search_args), SW_NAMES(SW_SEARCH_OPTIONS),
                                 sizeof(search_options)};

/* The last condition has no threshold. A build meets it with two equal lengths. */
static bool pays_for_a_tree(const sw_call *call, const sw_search_args *args, bool has_lines) {
    int64_t items = args->sorted_count, needles = args->line_needles;
    int64_t fewest = has_lines ? FEWEST_TREE_LINE_NEEDLES : FEWEST_TREE_NEEDLES;
    if (call->small_tiles) fewest = (has_lines ? 64 : 8) * (int64_t)SW_WARP;
    return call->queue.device != SW_CPU && items > 1 && sw_reaches(&call->queue, needles, fewest) &&
           (!has_lines ||
            sw_reaches(&call->queue, items, call->small_tiles ? 2 : FEWEST_TREE_LINE_ITEMS)) &&
           needles >= items / MOST_ITEMS_A_TREE_NEEDLE;
}

static bool pays_for_staging(const sw_call *call, const sw_search_args *args) {
    return call->queue.device != SW_CPU && !call->small_tiles &&
           !sw_reaches(&call->queue, args->sorted_count, MOST_STAGED_ITEMS + 1) &&
           sw_reaches(&call->queue, args->line_needles, FEWEST_ONLY_LINE_NEEDLES);
}

/* Finds the items and the needles of one line. Items with at most one axis are one line. */
static sw_status measure_lines(const sw_shape *items, const sw_shape *needles,
                               sw_search_args *args) {
    *args = (sw_search_args){.sorted_count = items->count, .line_needles = needles->count};
    int last = items->ndim - 1;
    if (last < 1) return SW_OK;
    if (needles->ndim != items->ndim ||
        memcmp(needles->length, items->length, (size_t)last * sizeof(int64_t)) != 0)
        return sw_fail(
            SW_ERROR_VALUE,
            "argument 'sorted' has the shape %s, and 'needles' %s. To search line by "
            "line, all their axes but the last must match. To search all of 'sorted', reshape it "
            "to (-1,); for a key of several columns, pass those as a zip.",
            sw_describe_shape(items).text, sw_describe_shape(needles).text);
    args->sorted_count = items->length[last], args->line_needles = needles->length[last];
    return SW_OK;
}

static sw_status bind_and_run(sw_call *call, const sw_iter *sorted, const sw_iter *needles,
                              const sw_iter *out, const sw_search *asked) {
    sw_binder *binder = &call->binder;
    search_operands search = {0};
    sw_search_args args;
    sw_shape items, shape;
    unsigned use = SW_IN_ORDER | SW_IN_PLACE;
    SW_TRY(sw_bind_whole(binder, "sorted", sorted, 0, &items, &search.sorted));
    SW_TRY(sw_bind_whole(binder, "needles", needles, use, &shape, &search.needles));
    SW_TRY(measure_lines(&items, &shape, &args));
    SW_TRY(sw_bind_exactly(binder, "out", out, use | SW_WRITTEN, shape.count, &search.out));
    SW_TRY(sw_check_holds("out", out, args.sorted_count));
    SW_TRY(sw_bind_order(binder, &asked->order, &search.order));
    call->count = shape.count;
    bool has_lines = shape.count > args.line_needles;
    const int64_t lengths[] = {has_lines ? shape.count / args.line_needles : 1, args.line_needles};
    const int64_t strides[] = {args.sorted_count, 0};
    sw_iter starts = sw_counting(SW_INT64, 0, 1, shape.count);
    starts.ndim = 2, starts.shape = lengths, starts.strides = strides;
    if (has_lines) SW_TRY(sw_bind_whole(binder, "sorted", &starts, 0, &shape, &search.starts));
    bool wants_staging = !has_lines && call->count && pays_for_staging(call, &args);
    bool wants_tree = !wants_staging && call->count && pays_for_a_tree(call, &args, has_lines);
    const search_options options = {
        .right = asked->right,
        .needles_are_keys = asked->needles_are_keys,
        .wants_tree = wants_tree,
        .wants_staging = wants_staging,
        .has_wide_places = wants_tree && sw_reaches(&call->queue, args.sorted_count, 1LL << 31),
        .has_lines = has_lines};
    return sw_call_run(call, &family, &options, &search, &args);
}

typedef struct {
    const sw_iter *out;
    const sw_search *options;
} request;

static sw_status run(sw_queue queue, const sw_iter *sorted, const sw_iter *needles,
                     const void *arguments) {
    const request *asked = arguments;
    sw_call call;
    sw_call_begin(&call, "searchsorted", queue);
    return sw_call_end(&call, bind_and_run(&call, sorted, needles, asked->out, asked->options));
}

sw_status sw_searchsorted(sw_queue queue, sw_iter sorted, sw_iter needles, sw_iter out,
                          const sw_search *options) {
    static const sw_search defaults;
    const request asked = {&out, options ? options : &defaults};
    return sw_run_in_c_order("searchsorted", queue, &sorted, &needles, run, &asked);
}
