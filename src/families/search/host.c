/* searchsorted. It is a binary search (tasks.h), except on a GPU for very few needles
 * (warps_gpu.cuh) and for enough to repay the building of a tree (tree_gpu.cuh). */
#include "base/numbers.h"
#include "families/search/params.h"
#include "host/order.h"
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
};

typedef struct {
    SW_MEMBERS(SW_SEARCH_OPTIONS)
} search_options;

typedef struct {
    SW_MEMBERS(SW_SEARCH_TREE_CONSTANTS)
} tree_constants;

typedef struct {
    sw_node *sorted, *needles, *out;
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
    sw_step step = {.count = heap + levels, .groups = sw_ceil_div(heap + levels, recipe->threads)};
    args->tree = sw_plan_scratch(plan, step.count * constants->key_bytes);
    sw_plan_launch(plan, BUILD_TREE, step.groups, &step);
    step.count = plan->count;
    step.groups = sw_min(sw_ceil_div(plan->count, recipe->threads), recipe->resident_groups);
    sw_plan_launch(plan, SEARCH_TREE, step.groups, &step);
}

static const sw_kernels bisection = {
    "families/search/tasks.h", {"search_by_bisection"}, plan_bisection};
static const sw_kernels warps_or_bisection = {"families/search/warps_gpu.cuh",
                                              {"search_by_bisection", "search_by_warps"},
                                              plan_warps_or_bisection};
static const sw_kernels tree = {
    "families/search/tree_gpu.cuh", {"build_tree", "search_tree"}, plan_tree};

static int floor_log2(int64_t number) { return 63 - __builtin_clzll((uint64_t)number); }

static void shape_tree(const search_operands *search, sw_emitter *e, sw_recipe *recipe) {
    const sw_node *sorted = search->sorted;
    int64_t key_bytes = search->order.key_type->native->size;
    /* The L1 cache is left as much as each block gets. */
    int64_t heap_bytes =
        e->limits->shared_per_multiprocessor / (TREE_BLOCKS_PER_MULTIPROCESSOR + 1);
    int fan_bits = (int)sw_min(floor_log2(NODE_BYTES / key_bytes), MOST_FAN_BITS);
    const tree_constants constants = {
        .key_bytes = key_bytes,
        .fan_bits = fan_bits,
        .heap_bits = e->small_tiles ? fan_bits : floor_log2(heap_bytes / key_bytes),
        .blocks_per_multiprocessor = TREE_BLOCKS_PER_MULTIPROCESSOR,
        .items_are_dense = sorted->kind == SW_ITER_ARRAY && sorted->order != SW_SCATTERED &&
                           sorted->type->size << fan_bits <= 2 * (int64_t)NODE_BYTES};
    SW_KEEP_CONSTANTS(e, recipe, SW_SEARCH_TREE_CONSTANTS, &constants);
    recipe->kernels = &tree;
    recipe->threads = e->small_tiles ? 2 * SW_WARP : TREE_THREADS;
    recipe->shared_bytes = (int)key_bytes << constants.heap_bits;
    recipe->resident_groups = e->limits->multiprocessors * constants.blocks_per_multiprocessor;
}

static void shape_bisection(const search_operands *search, sw_emitter *e, sw_recipe *recipe) {
    int64_t key_bytes = search->order.key_type->native->size;
    const struct {
        SW_MEMBERS(SW_BISECTION_CONSTANTS)
    } constants = {.task_needles = e->for_gpu ? 1 : CPU_CHUNK,
                   .batch = e->for_gpu || key_bytes > MOST_BATCHED_KEY_BYTES ? 1 : CPU_BATCH};
    SW_EMIT_CONSTANTS(e, SW_BISECTION_CONSTANTS, &constants);
    sw_shape_tasks(e, 0, recipe);
    recipe->kernels = e->for_gpu ? &warps_or_bisection : &bisection;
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
    if (options->wants_tree && search->order.key_type->native->size <= MOST_TREE_KEY_BYTES)
        shape_tree(search, e, recipe);
    else
        shape_bisection(search, e, recipe);
    emit_inputs(e, search, options->needles_are_keys);
    sw_emit_output(e, "out", search->out, SW_INT64, false);
    return SW_OK;
}

static const sw_family family = {compose, sizeof(sw_search_args), SW_NAMES(SW_SEARCH_OPTIONS),
                                 sizeof(search_options)};

/* The last condition has no threshold. A build meets it with two equal lengths. */
static bool pays_for_a_tree(const sw_call *call, int64_t items) {
    int64_t needles = call->count, fewest = call->small_tiles ? 8 * SW_WARP : FEWEST_TREE_NEEDLES;
    return call->queue.device != SW_CPU && items > 1 && sw_reaches(&call->queue, needles, fewest) &&
           needles >= items / MOST_ITEMS_A_TREE_NEEDLE;
}

static sw_status bind_and_run(sw_call *call, const sw_iter *sorted, const sw_iter *needles,
                              const sw_iter *out, const sw_search *asked) {
    sw_binder *binder = &call->binder;
    search_operands search;
    sw_shape items, shape;
    unsigned use = SW_IN_ORDER | SW_IN_PLACE;
    SW_TRY(sw_bind_whole(binder, "sorted", sorted, 0, &items, &search.sorted));
    SW_TRY(sw_check_one_axis("sorted", &items,
                             "search each row by itself, or for a key of several "
                             "columns pass those as a zip"));
    SW_TRY(sw_bind_whole(binder, "needles", needles, use, &shape, &search.needles));
    SW_TRY(sw_bind_exactly(binder, "out", out, use | SW_WRITTEN, shape.count, &search.out));
    SW_TRY(sw_check_holds("out", out, items.count));
    SW_TRY(sw_bind_order(binder, &asked->order, &search.order));
    call->count = shape.count;
    bool wants_tree = pays_for_a_tree(call, items.count);
    const search_options options = {
        .right = asked->right,
        .needles_are_keys = asked->needles_are_keys,
        .wants_tree = wants_tree,
        .has_wide_places = wants_tree && sw_reaches(&call->queue, items.count, 1LL << 31)};
    return sw_call_run(call, &family, &options, &search,
                       &(sw_search_args){.sorted_count = items.count});
}

sw_status sw_searchsorted(sw_queue queue, sw_iter sorted, sw_iter needles, sw_iter out,
                          const sw_search *options) {
    static const sw_search defaults;
    sw_call call;
    sw_call_begin(&call, "searchsorted", queue);
    return sw_call_end(&call,
                       bind_and_run(&call, &sorted, &needles, &out, options ? options : &defaults));
}
