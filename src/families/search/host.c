/* searchsorted. It is a binary search (tasks.h), except on a GPU for very few needles
 * (warps_gpu.cuh) and for enough to repay the building of a tree (tree_gpu.cuh). */
#include "base/numbers.h"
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
    sw_call call;
    sw_search options;
    sw_node *sorted, *needles, *out;
    sw_bound_order order;
    const sw_type *exact_key; /* NULL if the keys' common type orders them exactly. */
    int64_t sorted_count;
    int sorted_word;
    bool wants_tree, has_wide_places;
} search_call;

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
    int64_t items = ((const search_call *)plan->call)->sorted_count;
    int64_t heap = sw_min(recipe->group_items, 2 * items), fan = recipe->fan_in;
    int64_t levels = items > heap ? items / (fan - 1) + MOST_LEVELS * fan : 0;
    sw_step step = {.count = heap + levels, .groups = sw_ceil_div(heap + levels, recipe->threads)};
    step.from = step.to = sw_plan_scratch(plan, step.count * recipe->accumulator_bytes);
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

static void shape_tree(const search_call *search, sw_emitter *e, sw_recipe *recipe) {
    const sw_call *call = &search->call;
    const sw_node *sorted = search->sorted;
    int64_t key_bytes = search->order.key_type->native->size;
    /* The L1 cache is left as much as each block gets. */
    int64_t heap_bytes =
        call->limits->shared_per_multiprocessor / (TREE_BLOCKS_PER_MULTIPROCESSOR + 1);
    int fan_bits = (int)sw_min(floor_log2(NODE_BYTES / key_bytes), MOST_FAN_BITS);
    int heap_bits = call->small_tiles ? fan_bits : floor_log2(heap_bytes / key_bytes);
    recipe->kernels = &tree;
    recipe->threads = call->small_tiles ? 2 * SW_WARP : TREE_THREADS;
    recipe->shared_bytes = (int)key_bytes << heap_bits;
    recipe->group_items = (int64_t)1 << heap_bits;
    recipe->fan_in = (int64_t)1 << fan_bits;
    recipe->accumulator_bytes = key_bytes;
    recipe->resident_groups =
        (int64_t)call->limits->multiprocessors * TREE_BLOCKS_PER_MULTIPROCESSOR;
    sw_emit_define(e, "SW_FAN_BITS", fan_bits);
    sw_emit_define(e, "SW_HEAP_BITS", heap_bits);
    sw_emit_define(e, "SW_BLOCKS", TREE_BLOCKS_PER_MULTIPROCESSOR);
    sw_emit_define(e, "SW_ITEMS_ARE_DENSE",
                   sorted->kind == SW_ITER_ARRAY && sorted->order != SW_SCATTERED &&
                       sorted->type->size << fan_bits <= 2 * (int64_t)NODE_BYTES);
    SW_EMIT(e, "typedef uint%d_t place_t;\n", search->has_wide_places ? 64 : 32);
}

static void shape_bisection(const search_call *search, sw_emitter *e, sw_recipe *recipe) {
    int64_t key_bytes = search->order.key_type->native->size;
    sw_shape_tasks(e, 0, recipe);
    recipe->kernels = e->for_gpu ? &warps_or_bisection : &bisection;
    recipe->group_items = e->for_gpu ? 1 : CPU_CHUNK;
    sw_emit_define(e, "SW_CHUNK", recipe->group_items);
    sw_emit_define(e, "SW_BATCH", e->for_gpu || key_bytes > MOST_BATCHED_KEY_BYTES ? 1 : CPU_BATCH);
}

/* Replaces `*type`, which is the items' or their keys', by one in which they and the needles can be
 * compared exactly. */
static sw_status promote_with_needles(search_call *search, const sw_type **type) {
    const sw_type *own = *type, *needle = search->needles->type;
    bool by_keys = search->options.needles_are_keys;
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

static sw_status type_search(sw_arena *arena, search_call *search) {
    sw_bound_order *order = &search->order;
    bool by_keys = search->options.needles_are_keys;
    SW_TRY(sw_type_input(arena, search->sorted, NULL));
    SW_TRY(sw_type_input(arena, search->needles, NULL));
    const sw_type *item = search->sorted->type;
    search->exact_key = NULL;
    if (!by_keys) SW_TRY(promote_with_needles(search, &item));
    SW_TRY(sw_type_order_key(arena, order, item));
    if (by_keys) SW_TRY(promote_with_needles(search, &order->key_type));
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
static void emit_inputs(sw_emitter *e, const search_call *search) {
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
    sw_emit_input(e, "needles", search->needles,
                  search->options.needles_are_keys ? order.key_type : order.item_type, false);
}

static sw_status compose(sw_call *call, sw_emitter *e, sw_recipe *recipe) {
    search_call *search = (search_call *)call;
    const sw_bound_order *order = &search->order;
    bool by_keys = search->options.needles_are_keys;
    SW_TRY(type_search(e->arena, search));
    if (search->wants_tree && order->key_type->native->size <= MOST_TREE_KEY_BYTES)
        shape_tree(search, e, recipe);
    else
        shape_bisection(search, e, recipe);
    sw_emit_define(e, "SW_RIGHT", search->options.right);
    sw_emit_define(e, "SW_NEEDLES_ARE_KEYS", by_keys);
    sw_emit_define(e, "SW_SORTED_WORD", search->sorted_word);
    emit_inputs(e, search);
    sw_emit_output(e, "out", search->out, SW_INT64, false);
    return SW_OK;
}

static bool pays_for_a_tree(const sw_call *call, int64_t items) {
    return call->queue.device != SW_CPU && items > 1 &&
           call->count >= (call->small_tiles ? 8 * SW_WARP : FEWEST_TREE_NEEDLES) &&
           call->count >= items / MOST_ITEMS_A_TREE_NEEDLE;
}

static sw_status bind_and_run(search_call *search, const sw_iter *sorted, const sw_iter *needles,
                              const sw_iter *out) {
    sw_call *call = &search->call;
    sw_binder *binder = &call->binder;
    sw_shape items, shape;
    unsigned use = SW_IN_ORDER | SW_IN_PLACE;
    SW_TRY(sw_bind_whole(binder, "sorted", sorted, 0, &items, &search->sorted));
    SW_TRY(sw_check_one_axis("sorted", &items,
                             "search each row by itself, or for a key of several "
                             "columns pass those as a zip"));
    SW_TRY(sw_bind_whole(binder, "needles", needles, use, &shape, &search->needles));
    SW_TRY(sw_bind_exactly(binder, "out", out, use | SW_WRITTEN, shape.count, &search->out));
    SW_TRY(sw_check_holds("out", out, items.count));
    SW_TRY(sw_bind_order(binder, &search->options.order, &search->order));
    call->count = shape.count;
    search->sorted_count = items.count;
    search->sorted_word = sw_next_param(binder);
    sw_buffer_word(&binder->params, (uint64_t)items.count);
    search->wants_tree = pays_for_a_tree(call, items.count);
    search->has_wide_places = search->wants_tree && items.count > INT32_MAX;
    bool choices[8] = {search->options.right, search->options.needles_are_keys, search->wants_tree,
                       search->has_wide_places};
    sw_buffer_append(&binder->key, choices, sizeof choices);
    return sw_call_run_old(call, compose);
}

sw_status sw_searchsorted(sw_queue queue, sw_iter sorted, sw_iter needles, sw_iter out,
                          const sw_search *options) {
    search_call search;
    search.options = options ? *options : (sw_search){0};
    sw_call_begin(&search.call, "searchsorted", queue);
    return sw_call_end(&search.call, bind_and_run(&search, &sorted, &needles, &out));
}
