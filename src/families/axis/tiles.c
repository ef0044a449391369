/* The composer and planner of the tile kernel in gpu.cuh. */
#include "host/tiles.h"
#include "base/numbers.h"
#include "families/axis/call_host.h"

enum {
    /* Of an accumulator or an item of a wide matrix. Tasks need fewer registers. */
    MOST_WIDE_BYTES = 64,
    BATCH_BYTES = 64,      /* That a thread loads at once, */
    BATCH_ROWS = 16,       /* in at most so many loads. */
    POLLED_WORDS = 8,      /* Of other blocks' totals, that a thread waits for at once. */
    MOST_CHUNK_ROWS = 256, /* No more floats than this are folded one after another. */
    USUAL_CHUNK_ROWS = 128,
    TEAM = 4,   /* Threads that share a short column, where one alone would meet bank conflicts. */
    WAVES = 16, /* Of a large reduce's blocks, which even out the multiprocessors. */
    LEAST_DENSE_BYTES = 2048, /* That are worth a bulk copy. */
};

typedef struct {
    SW_MEMBERS(SW_AXIS_TILE_CONSTANTS)
} tile_constants;

/* The `dense_items` of a tiling. Bulk copies need addresses and sizes that are multiples of 16. */
static int64_t dense_items_of(const sw_plan *plan) {
    int64_t items = 0;
    for (const sw_node *array = plan->arrays; array; array = array->next_array) {
        if (array->order != SW_SCATTERED ||
            (array->use & (SW_IN_ORDER | SW_WRITTEN)) != SW_IN_ORDER)
            continue;
        int64_t bytes = array->lengths[0] * array->type->size, bits = array->origin | bytes;
        for (int d = 1; d < array->ndim; d++) bits |= array->strides[d];
        if (array->strides[0] != array->type->size || bits % 16 ||
            (items && items != array->lengths[0]) ||
            (bytes < LEAST_DENSE_BYTES && !plan->small_tiles))
            return 0;
        items = array->lengths[0];
    }
    return items;
}

/* Rounds a thread's rows up so that its neighbours start in other banks of shared memory. Where a
 * tile has many whole matrices, a conflict of two threads is cheaper than uneven chunks. */
static int64_t in_other_banks(int64_t rows, int64_t strip, int64_t chunks) {
    int64_t strips = sw_ceil_div(rows, strip);
    return (chunks < 8 && strips % 4 ? strips : strips | 1) * strip;
}

/* A tile is either several whole matrices, or some rows of one. A short input gets smaller tiles,
 * and so more multiprocessors, but is not cut where that would only make blocks wait. */
static void cut_narrow(const sw_plan *plan, sw_columns shape, sw_axis_tiling *t) {
    const sw_recipe *recipe = plan->recipe;
    const sw_axis_options *options = plan->options;
    int64_t threads = recipe->threads / shape.inner, strip = shape.inner == 1 ? recipe->strip : 1;
    int64_t most_rows = recipe->group_items / recipe->threads;
    int64_t spread_rows = sw_ceil_div(plan->count, 2 * recipe->spread * threads * shape.inner);
    int64_t rows = sw_min(in_other_banks(sw_max(spread_rows, 3), strip, 8), most_rows);
    t->width = (uint32_t)shape.inner;
    if (shape.length > threads * most_rows) {
        /* Whole vectors keep the next tile aligned. */
        int64_t chunks = threads < 8 ? threads : threads / 4 * 4;
        int64_t tiles = sw_ceil_div(shape.length, chunks * rows);
        rows = sw_min(rows, in_other_banks(sw_ceil_div(shape.length, chunks * tiles), strip, 8));
        tiles = sw_ceil_div(shape.length, chunks * rows);
        int64_t most_blocks = WAVES * recipe->resident_groups;
        t->chunks = (uint32_t)chunks, t->chunk_rows = (uint32_t)rows;
        if (!options->is_scan)
            t->block_tiles = (uint32_t)sw_ceil_div(tiles, sw_ceil_div(most_blocks, shape.outer));
        return;
    }
    int64_t matrices = sw_min(sw_max(threads * rows / shape.length, 1), shape.outer);
    /* Whole strips keep the next tile aligned, as bulk copies need. */
    int64_t aligned = sw_ceil_div(recipe->strip, sw_low_bit(shape.length * shape.inner));
    if (matrices >= 4 * aligned && matrices < shape.outer) matrices -= matrices % aligned;
    int64_t chunks = sw_max(threads / matrices, sw_min(sw_low_bit(shape.length) / strip / 2, TEAM));
    chunks = sw_min(sw_max(chunks, 1), threads);
    rows = sw_ceil_div(shape.length, chunks);
    if (chunks > 1) rows = in_other_banks(rows, strip, chunks);
    t->chunk_rows = (uint32_t)rows;
    t->chunks = (uint32_t)sw_ceil_div(shape.length, rows);
    t->depth = (uint32_t)(threads / t->chunks);
    if (matrices > t->depth && matrices < shape.outer) matrices -= matrices % t->depth;
    t->tile_matrices = (uint32_t)matrices;
}

/* A block has as few chunks down a column as give the device enough threads, since wider rows of a
 * tile use memory better and blocks that share no column need not wait. */
static void cut_wide(const sw_plan *plan, sw_columns shape, sw_axis_tiling *t) {
    const sw_recipe *recipe = plan->recipe;
    const sw_axis_options *options = plan->options;
    const tile_constants *constants = plan->constants;
    int64_t lines = shape.outer * shape.inner, rows = constants->batch_rows;
    int64_t resident = recipe->resident_groups * recipe->threads, chunks;
    if (options->is_scan) {
        if (plan->count > resident * rows) rows = constants->kept_rows;
        chunks = sw_ceil_div(resident * 2, lines);
        chunks = sw_min(chunks, sw_ceil_div(shape.length, rows));
    } else {
        int64_t waves = sw_min(plan->count / (resident * USUAL_CHUNK_ROWS), WAVES);
        int64_t busy = waves ? waves * resident : resident * 5 / 8;
        rows = sw_min(sw_round_up(sw_ceil_div(plan->count, busy), rows), MOST_CHUNK_ROWS);
        chunks = sw_ceil_div(shape.length, rows);
    }
    int64_t most_chunks = recipe->threads / SW_WARP;
    bool shares_columns = chunks > most_chunks;
    int64_t width = recipe->threads >> sw_floor_log2(2 * sw_min(chunks, most_chunks) - 1);
    if (shape.inner < 2 * width)
        width =
            sw_ceil_div(shape.inner, sw_ceil_div(shape.inner, sw_min(2 * width, recipe->threads)));
    int64_t threads = recipe->threads / width;
    chunks = sw_min(chunks, threads);
    if (options->is_scan && shape.length <= chunks * constants->kept_rows)
        rows = sw_max(rows, sw_ceil_div(shape.length, chunks));
    if (!options->is_scan && !shares_columns) rows = sw_ceil_div(shape.length, chunks);
    int64_t tiles = sw_ceil_div(shape.length, chunks * rows);
    t->width = (uint32_t)width, t->chunks = (uint32_t)chunks, t->chunk_rows = (uint32_t)rows;
    if (tiles == 1 || !shares_columns) t->tile_matrices = t->depth = (uint32_t)(threads / chunks);
    if (options->is_scan && !shares_columns) t->block_tiles = (uint32_t)tiles;
}

static void plan_tiles(sw_plan *plan) {
    const sw_axis_options *options = plan->options;
    const tile_constants *constants = plan->constants;
    sw_axis_args *args = plan->args;
    const sw_columns shape = args->shape;
    if (plan->count == 0) return;
    sw_axis_tiling *t = &args->tiling;
    *t = (sw_axis_tiling){.depth = 1, .tile_matrices = 1, .block_tiles = 1};
    (options->is_narrow ? cut_narrow : cut_wide)(plan, shape, t);
    t->across = (uint32_t)sw_ceil_div(shape.inner, t->width);
    t->down =
        (uint32_t)sw_ceil_div(shape.length, (int64_t)t->chunks * t->chunk_rows * t->block_tiles);
    t->dense_items = options->is_narrow ? dense_items_of(plan) : 0;
    t->tree_bits =
        (uint32_t)sw_min(sw_floor_log2(t->chunks * constants->polls + 1), plan->small_tiles  ? 2
                                                                          : options->is_scan ? 7
                                                                                             : 10);
    sw_step step = {.count = plan->count,
                    .groups = sw_ceil_div(shape.outer, t->tile_matrices) * t->down * t->across};
    int64_t nodes = 0;
    for (int64_t level = t->down - 1; level; level >>= t->tree_bits) nodes += level;
    if (nodes)
        sw_plan_look_back_state(
            plan, nodes * shape.outer * shape.inner * plan->recipe->look_back_bytes, &step);
    sw_plan_launch(plan, 0, step.groups, &step);
}

static const sw_kernels tiles = {"families/axis/gpu.cuh", {"fold_columns"}, plan_tiles};

/* The bytes of one item in the arrays that are read, or written, in order. */
static int64_t item_bytes_of(const sw_emitter *e, unsigned written) {
    int64_t bytes = 0;
    for (const sw_node *array = e->arrays; array; array = array->next_array)
        if ((array->use & (SW_IN_ORDER | SW_WRITTEN)) == (SW_IN_ORDER | written) &&
            !array->is_unused)
            bytes += array->type->size;
    return bytes;
}

bool sw_compose_axis_tiles(const sw_axis_options *options, sw_folding *folding, sw_emitter *e,
                           sw_recipe *recipe) {
    if (!e->for_gpu || folding->is_checked || options->is_short || options->is_empty) return false;
    bool is_scan = options->is_scan, is_narrow = options->is_narrow;
    /* A narrow reduce is a short tree, as a flat one is. */
    if (is_scan || !is_narrow) sw_widen_sums(folding, is_scan);
    int64_t size = folding->running->size;
    int64_t read_bytes = sw_max(item_bytes_of(e, 0), 1);
    int64_t largest = sw_max(sw_max(size, read_bytes), item_bytes_of(e, SW_WRITTEN));
    if (!size || (!is_narrow && largest > MOST_WIDE_BYTES)) return false;
    tile_constants c = {.batch_rows = sw_max(1, sw_min(BATCH_BYTES / sw_max(read_bytes, size / 2),
                                                       e->small_tiles ? 3 : BATCH_ROWS)),
                        .polls = sw_max(POLLED_WORDS / (2 * sw_ceil_div(size, 8)), 1)};
    c.kept_rows = 2 * c.batch_rows;
    const sw_tile_style style = {.blocks_per_multiprocessor = (is_narrow ? 4 : 5) - is_scan,
                                 .most_threads = is_scan && is_narrow ? 384 : 256,
                                 .fewest_threads = is_scan ? 0 : 192,
                                 .fewest_items = 5,
                                 .looks_back = is_scan};
    sw_node totals = sw_spare_stage(folding->running);
    const sw_tiled sequences[] = {
        {.node = &totals, .rows = 2},
        {.node = is_narrow || is_scan ? folding->x : NULL,
         .rows = is_narrow ? 0 : (int)c.kept_rows},
        {.node = is_narrow && is_scan ? folding->out : NULL, .replaces = 2}};
    if (!sw_shape_tiles(e, &style, sequences, 3, size, recipe)) return false;
    c.totals_stage = totals.stage;
    c.fewest_blocks = size <= 8 ? style.blocks_per_multiprocessor : size <= 16 ? 3 : 1;
    SW_KEEP_CONSTANTS(e, recipe, SW_AXIS_TILE_CONSTANTS, &c);
    recipe->kernels = &tiles;
    if (!is_narrow)
        recipe->resident_groups =
            sw_min(recipe->resident_groups,
                   (int64_t)style.blocks_per_multiprocessor * e->limits->multiprocessors);
    sw_emit_folding(e, folding, recipe);
    sw_emit_items(e, folding, true);
    sw_emit_results(e, folding, options->is_scan);
    return true;
}
