#include "algorithms/tiles.h"
#include "base/numbers.h"
#include "model/typing.h"
#include <stdlib.h> //TUNE

enum {
    WARP = 32,
    VECTOR = 16,
    MOST_THREADS = 256,
    RESERVED_PER_BLOCK = 1024, /* Shared memory that the driver takes. */
    THREADS_PER_MULTIPROCESSOR = 2048,
    TREE_LEVELS = 3,
    MOST_LAUNCH_ITEMS = 1 << 30,
};

static int64_t tuned(const char *name, int64_t otherwise) { //TUNE
    const char *text = getenv(name); //TUNE
    return text && *text ? atoll(text) : otherwise; //TUNE
} //TUNE

/* A node whose items lie in shared memory: an array, or an output's take. */
typedef struct stage {
    sw_node *node;
    int sequence;
    bool is_shared;             /* An output has taken this input's memory. */
    const struct stage *memory; /* The stage whose memory it uses, perhaps itself. */
    struct stage *next;
} stage;

typedef struct {
    sw_arena *arena;
    stage *first, **end;
    int64_t item_bytes; /* In all stages together. */
    int64_t largest, largest_value, lowest_bit, highest_low_bit;
} stage_list;

static void add_stage(stage_list *list, sw_node *node, int sequence, unsigned replaces) {
    stage *added = sw_arena_take(list->arena, sizeof *added);
    if (!added) return;
    int64_t size = node->type->size;
    *added = (stage){node, sequence, false, added, NULL};
    for (stage *other = list->first; other && added->memory == added; other = other->next)
        if (replaces >> other->sequence & 1 && !other->is_shared && other->node->type->size == size) {
            other->is_shared = true;
            added->memory = other;
        }
    *list->end = added;
    list->end = &added->next;
    if (added->memory == added) list->item_bytes += size;
    list->largest = sw_max(list->largest, size);
    list->largest_value = sw_max(list->largest_value, node->type->native->size);
    list->lowest_bit = sw_min(list->lowest_bit, sw_low_bit(size));
    list->highest_low_bit = sw_max(list->highest_low_bit, sw_low_bit(size));
}

static void add_stages(stage_list *list, sw_node *node, int sequence, unsigned replaces) {
    bool written = node->use & SW_WRITTEN;
    if (written ? sw_is_void(node) : node->is_unused) return;
    if (node->kind == SW_ITER_ARRAY || (written && node->kind == SW_ITER_TAKE))
        add_stage(list, node, sequence, replaces);
    else
        for (int i = 0; i < node->part_count; i++) add_stages(list, node->parts[i], sequence, replaces);
}

/* Places the stages from `start` on, and returns where they end. */
static int64_t place_stages(const stage_list *list, int64_t tile_items, int64_t start) {
    for (const stage *at = list->first; at; at = at->next) {
        at->node->stage = at->memory == at ? start : at->memory->node->stage;
        if (at->memory == at) start += sw_round_up(tile_items * at->node->type->size + VECTOR, 128);
    }
    return start;
}

/* Runs fill whole words if registers allow, and whole vectors if that keeps them short. */
static int64_t choose_run(const stage_list *sizes) {
    int64_t run = 1;
    while (run * sizes->lowest_bit < 4 && 2 * run * sizes->largest <= SW_REGISTER_BYTES) run *= 2;
    while (sizes->largest && run * sizes->highest_low_bit < VECTOR && 2 * run * sizes->largest <= 64)
        run *= 2;
    return run;
}

bool sw_shape_tiles(sw_call *call, sw_emitter *e, const sw_tile_style *style,
                    const sw_tiled *sequences, int count, int64_t folded_bytes,
                    sw_recipe *recipe) {
    const sw_limits *limits = call->limits;
    stage_list sizes = {.arena = e->arena, .end = &sizes.first, .lowest_bit = VECTOR, .highest_low_bit = 1};
    for (int i = 0; i < count; i++) add_stages(&sizes, sequences[i].node, i, sequences[i].replaces);
    int64_t largest = sw_max(sw_max(sizes.largest, sizes.largest_value), folded_bytes);
    if (!e->for_gpu || largest > SW_REGISTER_BYTES) return false;

    /* An odd number of runs puts neighbouring threads in different banks. */
    int64_t run = tuned("T_RUN", choose_run(&sizes)), threads = MOST_THREADS;
    int64_t budget = limits->shared_per_multiprocessor / tuned("T_BLOCKS", style->blocks_per_multiprocessor) -
                     RESERVED_PER_BLOCK;
    int64_t first_stage =
        sw_round_up(VECTOR + 2 * MOST_THREADS / WARP * folded_bytes, 128);
    int64_t items = (budget - first_stage - 256) / (sizes.item_bytes ? sizes.item_bytes : 4);
    while (threads > WARP && items < threads * sw_max(run, threads > 128 ? style->fewest_items : 1))
        threads /= 2;
    threads = tuned("T_THREADS", threads);
    if (style->most_items) items = sw_min(items, threads * style->most_items);
    int64_t runs = (sw_max(items / (threads * run), 1) - 1) | 1;
    runs = tuned("T_RUNS", runs);
    if (call->small_tiles) threads = sw_min(threads, 64), runs = run > 1 ? 1 : sw_min(runs, 3);
    int64_t tile_items = threads * run * runs, tree_bits = call->small_tiles ? 2 : 5;
    int64_t shared_bytes = place_stages(&sizes, tile_items, first_stage);
    if (shared_bytes > limits->shared_per_block) return false;

    recipe->threads = (int)threads;
    recipe->shared_bytes = (int)shared_bytes;
    recipe->group_items = tile_items;
    recipe->run = run;
    recipe->fan_in = 1 << tree_bits;
    recipe->spread = sw_min(limits->multiprocessors, 1 << TREE_LEVELS * tree_bits);
    recipe->accumulator_bytes = folded_bytes;
    recipe->launch_groups = MOST_LAUNCH_ITEMS / tile_items;
    if (call->small_tiles || style->looks_back)
        recipe->launch_groups = sw_min(recipe->launch_groups, 1 << TREE_LEVELS * tree_bits);
    recipe->resident_groups = call->small_tiles ? 2 :
        limits->multiprocessors *
        sw_min(THREADS_PER_MULTIPROCESSOR / threads,
               sw_max(1, limits->shared_per_multiprocessor / (shared_bytes + RESERVED_PER_BLOCK)));
    sw_emit_define(e, "SW_THREADS", threads);
    sw_emit_define(e, "SW_RUN", run);
    sw_emit_define(e, "SW_FAN_IN", call->small_tiles ? 4 : threads);
    sw_emit_define(e, "SW_FIRST_STAGE", first_stage);
    sw_emit_define(e, "SW_TREE_BITS", tree_bits);
    sw_emit_define(e, "SW_AHEAD", tuned("T_AHEAD", style->looks_back ? 4096 : 0) * 1024 / shared_bytes);
    sw_emit_file(e, "cuda/tile.cuh");
    return true;
}

/* A short input is spread over more threads, and then over all multiprocessors. One block is kept
 * for a fold that fits it, since blocks take longer to confer than threads do to work. */
static int64_t choose_thread_items(const sw_plan *plan, int64_t count) {
    const sw_recipe *recipe = plan->recipe;
    bool is_one_block = recipe->accumulator_bytes && count <= recipe->group_items;
    int64_t threads = (int64_t)recipe->threads * (is_one_block ? 1 : recipe->spread);
    int64_t runs = sw_ceil_div(count, threads * recipe->run) | 1;
    return sw_min(runs * recipe->run, recipe->group_items / recipe->threads);
}

void sw_plan_tiles(sw_plan *plan, int64_t most_blocks) {
    const sw_recipe *recipe = plan->recipe;
    int64_t most_items = recipe->launch_groups * recipe->group_items;
    int64_t carry_bytes = plan->count > most_items ? recipe->accumulator_bytes : 0;
    /* A message on the board takes 16 bytes for each 8 of its value. */
    int64_t message_bytes = VECTOR * sw_ceil_div(recipe->accumulator_bytes, 8);
    void *carries[] = {sw_plan_scratch(plan, carry_bytes), sw_plan_scratch(plan, carry_bytes)};
    sw_step step = {0};
    for (int turn = 0;; turn ^= 1) {
        bool is_last = plan->count - step.first <= most_items;
        step.count = is_last ? plan->count - step.first : most_items;
        step.thread_items = (int32_t)choose_thread_items(plan, step.count);
        step.thread_items_inverse = 1 / (float)step.thread_items;
        int64_t tiles = sw_ceil_div(step.count, (int64_t)recipe->threads * step.thread_items);
        step.groups = sw_max(1, sw_min(tiles, most_blocks));
        step.share = (uint32_t)(tiles / step.groups);
        step.longer_shares = (uint32_t)(tiles % step.groups);
        step.from = step.to;
        step.to = is_last ? NULL : carries[turn];
        if (message_bytes && step.groups > 1)
            sw_plan_board(plan, SW_BOARD_SLOTS(step.groups, recipe->fan_in) * message_bytes, &step);
        sw_plan_launch(plan, 0, step.groups, &step);
        if (is_last) return;
        step.first += most_items;
    }
}

void sw_plan_each_tile(sw_plan *plan) {
    if (plan->count) sw_plan_tiles(plan, INT64_MAX);
}
