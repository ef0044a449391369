#include "host/tiles.h"
#include "base/numbers.h"
#include "device/tile_params.h"
#include "model/typing.h"

enum {
    VECTOR = 16,
    FEW_THREADS = 128,
    RESERVED_PER_BLOCK = 1024, /* Shared memory that the driver takes. */
    THREADS_PER_MULTIPROCESSOR = 2048,
    REGISTERS = 1 << 16, /* Of a multiprocessor. */
    /* A checked fold is held to the registers that its usual path needs: so many, and so many of
     * the values that it folds. Its rare search would otherwise take far more, and crowd out
     * blocks. */
    CHECK_REGISTERS = 32,
    CHECK_LIVE_VALUES = 5,
    TREE_LEVELS = 3,
    MOST_LAUNCH_ITEMS = 1 << 30,
};

/* A node whose items lie in shared memory: an array, or an output that is written late. */
typedef struct stage {
    sw_node *node;
    int sequence, rows;
    bool is_replaced;
    const struct stage *memory; /* The stage whose memory it uses, perhaps itself. */
    struct stage *next;
} stage;

typedef struct {
    sw_arena *arena;
    stage *first, **end;
    int64_t largest_value;
    /* Of the stages that hold a whole tile. */
    int64_t item_bytes, read_bytes, largest, lowest_bit, highest_low_bit;
} stage_list;

/* Gives the node a stage, or the memory of an earlier one of the same size that it may replace. */
static void add_stage(stage_list *list, sw_node *node, const sw_tiled *sequence, int index) {
    stage *added = sw_arena_take(list->arena, sizeof *added);
    if (!added) return;
    int64_t size = node->type->size;
    *added = (stage){node, index, sequence->rows, false, added, NULL};
    for (stage *other = list->first; other && added->memory == added; other = other->next)
        if (sequence->replaces >> other->sequence & 1 && !other->is_replaced &&
            other->node->type->size == size) {
            other->is_replaced = true;
            added->memory = other->memory;
        }
    *list->end = added;
    list->end = &added->next;
    list->largest_value = sw_max(list->largest_value, sw_max(size, node->type->native->size));
    if (added->rows) return;
    if (added->memory == added) list->item_bytes += size;
    if (node->iter && !(node->use & SW_WRITTEN)) list->read_bytes += size;
    if (!node->iter && !sequence->replaces) return; /* A spare stage that is not read in strips. */
    list->largest = sw_max(list->largest, size);
    list->lowest_bit = sw_min(list->lowest_bit, sw_low_bit(size));
    list->highest_low_bit = sw_max(list->highest_low_bit, sw_low_bit(size));
}

static void add_stages(stage_list *list, sw_node *node, const sw_tiled *sequence, int index) {
    bool written = node->use & SW_WRITTEN;
    if (written ? sw_is_void(node) : node->is_unused) return;
    if (node->kind == SW_ITER_ARRAY || sw_is_written_late(node))
        add_stage(list, node, sequence, index);
    else
        for (int i = 0; i < node->part_count; i++)
            add_stages(list, node->parts[i], sequence, index);
}

typedef struct {
    int64_t threads, items; /* Items are each thread's. */
} tile_shape;

/* Places the stages from `start` on, and returns where they end. */
static int64_t place_stages(const stage_list *list, tile_shape shape, int64_t start) {
    for (const stage *at = list->first; at; at = at->next) {
        int64_t bytes = shape.threads * (at->rows ? at->rows : shape.items) * at->node->type->size;
        at->node->stage = at->memory == at ? start : at->memory->node->stage;
        if (at->memory == at) start += sw_round_up(bytes + VECTOR, 128);
    }
    return start;
}

/* Strips fill whole words if registers allow, and whole vectors if that keeps them short. */
static int64_t choose_strip(const stage_list *stages) {
    int64_t strip = 1, largest = stages->largest;
    while (strip * stages->lowest_bit < 4 && 2 * strip * largest <= SW_REGISTER_BYTES) strip *= 2;
    while (largest && strip * stages->highest_low_bit < VECTOR && 2 * strip * largest <= 64)
        strip *= 2;
    return strip;
}

/* Chooses the most threads that leave each enough items and still fill most of the budget. A thread
 * has an odd number of strips, which puts its neighbours in other banks. */
static tile_shape choose_shape(const stage_list *stages, const sw_tile_style *style, int64_t strip,
                               int64_t budget) {
    int64_t most_items = style->most_items ? style->most_items : stages->item_bytes ? 256 : 63;
    tile_shape best = {SW_WARP, strip};
    for (int64_t threads = style->most_threads; threads > SW_WARP; threads -= SW_WARP) {
        if (threads < style->fewest_threads && best.threads > SW_WARP) break;
        tile_shape shape = {threads, -strip};
        while (shape.items + 2 * strip <= most_items &&
               place_stages(stages, (tile_shape){threads, shape.items + 2 * strip}, 0) <= budget)
            shape.items += 2 * strip;
        if (threads > FEW_THREADS && shape.items < style->fewest_items) continue;
        if (7 * shape.threads * shape.items > 8 * best.threads * best.items) best = shape;
    }
    return best;
}

bool sw_shape_tiles(sw_emitter *e, const sw_tile_style *style, const sw_tiled *sequences, int count,
                    int64_t folded_bytes, sw_recipe *recipe) {
    const sw_limits *limits = e->limits;
    stage_list stages = {
        .arena = e->arena, .end = &stages.first, .lowest_bit = VECTOR, .highest_low_bit = 1};
    for (int i = 0; i < count; i++)
        if (sequences[i].node) add_stages(&stages, sequences[i].node, &sequences[i], i);
    if (!e->for_gpu || sw_max(stages.largest_value, folded_bytes) > SW_REGISTER_BYTES) return false;

    int64_t strip = choose_strip(&stages), tree_bits = e->small_tiles ? 2 : 5;
    /* The kernel's own shared memory holds the copier's barrier, and values of the block's scan,
     * its look-back and its check. */
    int64_t warps = style->most_threads / SW_WARP;
    int64_t shared_values = 2 * warps + 1 + (style->checks_fold ? warps + 3 : 0);
    int64_t first_stage = sw_round_up(6 * VECTOR + shared_values * folded_bytes, 128);
    int64_t share = limits->shared_per_multiprocessor / style->blocks_per_multiprocessor;
    tile_shape shape =
        choose_shape(&stages, style, strip, share - RESERVED_PER_BLOCK - first_stage);
    if (e->small_tiles) shape = (tile_shape){2 * (int64_t)SW_WARP, strip > 1 ? strip : 3};
    int64_t shared_bytes = place_stages(&stages, shape, first_stage);
    if (shared_bytes > limits->shared_per_block) return false;

    int64_t tree_blocks = 1 << TREE_LEVELS * tree_bits;
    int64_t resident = limits->shared_per_multiprocessor / (shared_bytes + RESERVED_PER_BLOCK);
    resident = sw_max(1, sw_min(resident, THREADS_PER_MULTIPROCESSOR / shape.threads));
    if (style->checks_fold) {
        int64_t registers = CHECK_REGISTERS + CHECK_LIVE_VALUES * sw_ceil_div(folded_bytes, 4);
        resident = sw_max(1, sw_min(resident, REGISTERS / registers / shape.threads));
    }
    recipe->threads = (int)shape.threads;
    recipe->shared_bytes = (int)shared_bytes;
    recipe->group_items = shape.threads * shape.items;
    recipe->strip = strip;
    recipe->fan_in = 1 << tree_bits;
    recipe->spread = sw_min(limits->multiprocessors, tree_blocks);
    recipe->resident_groups = e->small_tiles ? 2 : limits->multiprocessors * resident;
    recipe->accumulator_bytes = recipe->carry_bytes = folded_bytes;
    /* A message takes 16 bytes for each 8 of its value, and a checked fold has three of them. */
    recipe->look_back_bytes = VECTOR * sw_ceil_div(folded_bytes, 8) * (style->checks_fold ? 3 : 1);
    recipe->launch_groups = MOST_LAUNCH_ITEMS / recipe->group_items;
    if (e->small_tiles || style->looks_back)
        recipe->launch_groups = sw_min(recipe->launch_groups, tree_blocks);

    /* Further ahead than a twelfth of the L2 cache, tiles are evicted before their blocks start. */
    int64_t ahead_items =
        style->looks_back && stages.read_bytes ? limits->l2_bytes / 12 / stages.read_bytes : 0;
    const struct {
        SW_MEMBERS(SW_TILE_CONSTANTS)
    } constants = {.thread_items = shape.items,
                   .strip = strip,
                   .first_stage = first_stage,
                   .prefetch_tiles = ahead_items / recipe->group_items,
                   .tree_bits = tree_bits,
                   .block_fan_in = e->small_tiles ? recipe->fan_in : shape.threads,
                   .resident_blocks = resident};
    SW_EMIT_CONSTANTS(e, SW_TILE_CONSTANTS, &constants);
    sw_emit_file(e, "device/tile.cuh");
    return true;
}

/* A short input is spread over more threads, and then over all multiprocessors. One block is kept
 * for a fold that fits it, since passing results between blocks takes longer than the work saved.
 */
static int64_t choose_thread_items(const sw_plan *plan, int64_t count) {
    const sw_recipe *recipe = plan->recipe;
    bool is_one_block = recipe->accumulator_bytes && count <= recipe->group_items;
    int64_t threads = (int64_t)recipe->threads * (is_one_block ? 1 : recipe->spread);
    int64_t strips = sw_ceil_div(count, threads * recipe->strip) | 1;
    return sw_min(strips * recipe->strip, recipe->group_items / recipe->threads);
}

void sw_plan_look_back(sw_plan *plan, sw_step *step) {
    const sw_recipe *recipe = plan->recipe;
    int64_t nodes = SW_TREE_NODES(step->groups, recipe->fan_in);
    if (step->groups > 1) sw_plan_look_back_state(plan, nodes * recipe->look_back_bytes, step);
}

void sw_plan_tiles(sw_plan *plan, int64_t most_blocks) {
    const sw_recipe *recipe = plan->recipe;
    int64_t most_items = recipe->launch_groups * recipe->group_items;
    int64_t carry_bytes = plan->count > most_items ? recipe->carry_bytes : 0;
    void *carries[] = {sw_plan_scratch(plan, carry_bytes), sw_plan_scratch(plan, carry_bytes)};
    sw_step step = {0};
    for (int turn = 0;; turn ^= 1) {
        bool is_last = plan->count - step.first <= most_items;
        step.count = is_last ? plan->count - step.first : most_items;
        step.thread_items = (int32_t)choose_thread_items(plan, step.count);
        step.thread_items_inverse = 1 / (float)step.thread_items;
        int64_t tiles = sw_ceil_div(step.count, (int64_t)recipe->threads * step.thread_items);
        step.groups = sw_max(1, sw_min(tiles, most_blocks));
        step.block_tiles = (uint32_t)(tiles / step.groups);
        step.longer_blocks = (uint32_t)(tiles % step.groups);
        step.carry_in = step.carry_out;
        step.carry_out = is_last ? NULL : carries[turn];
        if (recipe->accumulator_bytes) sw_plan_look_back(plan, &step);
        sw_plan_launch(plan, 0, step.groups, &step);
        if (is_last) return;
        step.first += most_items;
    }
}

void sw_plan_each_tile(sw_plan *plan) {
    if (plan->count) sw_plan_tiles(plan, INT64_MAX);
}
