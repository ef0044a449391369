/* Maps of sequences that are not contiguous in C order. They run in the output's order of axes, and
 * where an input lies in another order, by blocks of a matrix whose rows follow the output and
 * whose columns follow that input. The kernel for aligned lines also serves any short input. */
#include "base/numbers.h"
#include "families/map/host.h"
#include "host/tasks.h"
#include "host/tiles.h"
#include "model/axis_order.h"

enum {
    SIDE = 64,               /* The items that a block's rows and columns should have at least. */
    LEAST_CPU_DISTANCE = 8,  /* A flat loop that returns to a cache line sooner needs no blocks, */
    LEAST_GPU_DISTANCE = 64, /* and a warp's loads then share most of their sectors. */
    CURSOR_REACH = 1 << 30,  /* See device/cursor.cuh. */
    SHORTEST_LINE = 8,       /* That the CPU gains by. */
    VECTOR = 16,
    VECTOR_THREADS = 256,
    /* So many items are all in flight at once, so staging them would only add a wait. */
    MOST_UNSTAGED_ITEMS = 1 << 20,
};

/* ---- The order of axes ---- */

static bool has_axis(const sw_axes *axes, int axis) {
    for (int d = 0; d < axes->count; d++)
        if (axes->at[d] == axis) return true;
    return false;
}

/* Changes `order` so that it ends with the crossed array's innermost axes, which count the rows,
 * and then with its own innermost, which make up a row. */
static void form_matrix(const sw_stride_table *table, const sw_crossing *crossing, sw_axes *order,
                        sw_map_args *matrix) {
    const int64_t *lengths = table->shape->length;
    sw_axes taken = {0}; /* Innermost first. */
    int64_t across = 1, down = 1;
    for (int d = order->count - 1; across < SIDE && order->at[d] != crossing->axis; d--)
        across *= lengths[taken.at[taken.count++] = order->at[d]];

    sw_stride_table crossed = {.shape = table->shape, .row_count = 1, .rows = {*crossing->row}};
    const sw_axes own = sw_memory_order(&crossed);
    for (int d = own.count - 1; d >= 0 && down < SIDE; d--) {
        if (!has_axis(&taken, own.at[d]))
            down *= lengths[taken.at[taken.count++] = own.at[d]];
        else if (down > 1)
            break;
    }
    for (int d = order->count - 1; d >= 0; d--)
        if (!has_axis(&taken, order->at[d])) taken.at[taken.count++] = order->at[d];
    for (int d = 0; d < order->count; d++) order->at[d] = taken.at[order->count - 1 - d];
    *matrix = (sw_map_args){.row_length = across, .block_height = down};
}

/* The CPU takes longer to enter a line of a few items than to step through them by strides. So if
 * the innermost axes are short and do not merge with the next, that one goes inside them. */
static bool turn_short_lines(const sw_stride_table *table, sw_axes *order, sw_map_args *matrix) {
    const int64_t *lengths = table->shape->length;
    int next = order->count - 1;
    int64_t line = 1;
    while (next > 0 && line * lengths[order->at[next]] < SHORTEST_LINE)
        line *= lengths[order->at[next--]];
    int axis = order->at[next], count = order->count - next;
    if (line == 1 || lengths[axis] < 2L * SHORTEST_LINE ||
        sw_axes_merge(table, order->at + next, count))
        return false;
    for (int d = next; d < order->count - 1; d++) order->at[d] = order->at[d + 1];
    order->at[order->count - 1] = axis;
    *matrix = (sw_map_args){.row_length = lengths[axis], .block_height = line};
    return true;
}

bool sw_arrange_axes(sw_call *call, sw_iter *x, sw_iter *out, sw_shape *shape,
                     sw_map_args *matrix) {
    sw_stride_table table;
    sw_tabulate_strides(&table, shape, out, 1);
    bool out_has_strides = table.row_count > 0;
    if (!out_has_strides) sw_add_strides(&table, x);
    sw_axes order = sw_memory_order(&table);
    if (out_has_strides) sw_add_strides(&table, x);
    const sw_crossing crossing = sw_find_crossing(&table, &order);
    bool transposes = crossing.distance >=
                      (call->queue.device == SW_CPU ? LEAST_CPU_DISTANCE : LEAST_GPU_DISTANCE);
    if (call->queue.device == SW_CPU && turn_short_lines(&table, &order, matrix))
        transposes = true;
    else if (transposes)
        form_matrix(&table, &crossing, &order, matrix);
    if (sw_is_c_order(&order, shape)) return transposes;
    sw_arena *arena = &call->binder.arena;
    sw_iter x_view;
    if (!sw_view(arena, x, shape, &order, false, &x_view) ||
        !sw_view(arena, out, shape, &order, true, out))
        return false;
    *x = x_view;
    *shape = sw_permuted_shape(shape, &order);
    return transposes;
}

/* ---- Blocks ---- */

/* The length of equal parts of at most about `most`. Long ones are multiples of 8, which keeps
 * aligned arrays in whole sectors. */
static int64_t even_part(int64_t length, int64_t most) {
    int64_t unit = most >= 32 ? 8 : 1;
    if (length <= most) return length;
    return sw_round_up(sw_ceil_div(length, sw_ceil_div(length, most / unit * unit)), unit);
}

/* Shapes blocks of at most `items`, counting `padding` more in each row. They have the `width` that
 * is asked for, unless a side of the matrix is short. */
static void shape_blocks(sw_map_args *args, int64_t items, int64_t width, int64_t padding) {
    int64_t adjacent_rows = args->block_height;
    if (args->row_length < 2 * width) width = args->row_length;
    if (adjacent_rows * (width + padding) <= items) width = items / adjacent_rows - padding;
    args->block_width = even_part(args->row_length, sw_min(width, items - padding));
    int64_t height = items / (args->block_width + padding);
    args->block_height = adjacent_rows <= height ? height / adjacent_rows * adjacent_rows
                         : height >= 16          ? height / 8 * 8
                                                 : height;
}

static sw_step count_blocks(sw_map_args *args, int64_t count) {
    args->row_count = count / args->row_length;
    args->blocks_across = sw_ceil_div(args->row_length, args->block_width);
    int64_t blocks_down = sw_ceil_div(args->row_count, args->block_height);
    return (sw_step){.groups = args->blocks_across * blocks_down};
}

/* A block's row has a cache line of a transposed array for each item. If their distance is a
 * multiple of a large power of two, they compete for a few sets of the cache, and so must be few.
 */
static int64_t cpu_block_width(const sw_node *arrays) {
    for (const sw_node *array = arrays; array; array = array->next_array)
        if (array->strides[0] && array->strides[0] % 1024 == 0) return 16;
    return 128;
}

static void plan_lines(sw_plan *plan) {
    sw_map_args *args = plan->args;
    int64_t chunk = plan->recipe->group_items;
    if (!plan->count) return;
    if (((const sw_map_options *)plan->options)->transposes)
        shape_blocks(args, chunk, cpu_block_width(plan->arrays), 0);
    else
        *args = (sw_map_args){.row_length = plan->count, .block_width = chunk, .block_height = 1};
    const sw_step step = count_blocks(args, plan->count);
    sw_plan_launch(plan, 0, 0, &step);
}

/* Few items get smaller blocks, so that every multiprocessor has some. A row of a stage has an odd
 * number of items or words, which puts a column's items in different banks. */
static void plan_transposing(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    sw_map_args *args = plan->args;
    int64_t word_items = 1;
    for (const sw_node *array = plan->arrays; array; array = array->next_array)
        if (array->type->size <= 2) word_items = sw_max(word_items, 4 / array->type->size);
    int64_t items = sw_max(2 * (int64_t)recipe->threads, plan->count / (4 * recipe->spread));
    items = sw_min(items, sw_min(recipe->group_items, 1 << 15));
    int64_t width = 8;
    while (2 * width * width <= items) width *= 2;
    shape_blocks(args, items, width, args->row_length < 2 * word_items ? 0 : word_items);
    args->block_height = sw_max(1, sw_min(args->block_height, CURSOR_REACH / args->row_length));
    args->pitch = args->block_width + (args->block_width % (2 * word_items) ? 0 : word_items);
    const sw_step step = count_blocks(args, plan->count);
    sw_plan_launch(plan, 0, step.groups, &step);
}

/* ---- Vectors ---- */

/* The size of the largest item among a sequence's arrays; or more than a vector, if some item
 * cannot move with one instruction. */
static int64_t largest_item(const sw_node *node) {
    if (sw_is_written_late(node)) return INT64_MAX;
    int64_t largest = 1;
    for (int i = 0; i < node->part_count; i++)
        largest = sw_max(largest, largest_item(node->parts[i]));
    if (node->kind != SW_ITER_ARRAY) return largest;
    int64_t size = node->type->size;
    bool suits =
        size && size == sw_low_bit(size) && (!(node->use & SW_WRITTEN) || sw_stores_whole(node));
    return suits ? size : INT64_MAX;
}

/* Whether some array is strided, and the lines of all are aligned vectors of so many items. */
static bool are_lines_vectors(const sw_node *arrays, int64_t items) {
    bool is_strided = false;
    for (const sw_node *array = arrays; array; array = array->next_array) {
        if (!(array->use & SW_IN_ORDER)) continue;
        int64_t bits = array->origin;
        for (int d = 1; d < array->ndim; d++) bits |= array->strides[d];
        int64_t bytes = array->type->size * (array->inner_stride == SW_STILL ? 1 : items);
        if (array->inner_stride == SW_SPACED || array->lengths[0] % items || bits % bytes)
            return false;
        is_strided |= array->order == SW_SCATTERED;
    }
    return is_strided;
}

static bool are_items_aligned(const sw_node *arrays) {
    for (const sw_node *array = arrays; array; array = array->next_array)
        if (array->use & SW_IN_ORDER && array->alignment < array->type->size) return false;
    return true;
}

int64_t sw_vector_items(const sw_call *call, const sw_map_operands *map, bool transposes) {
    /* A blob's programs must serve any address and length. */
    if (call->queue.blob || call->queue.builder || call->count > CURSOR_REACH) return 0;
    int64_t items = VECTOR / sw_max(largest_item(map->x), largest_item(map->out));
    if (items == 0) return 0;
    if (!transposes && are_lines_vectors(call->binder.arrays, items)) return items;
    return call->count <= MOST_UNSTAGED_ITEMS && !call->small_tiles &&
           are_items_aligned(call->binder.arrays);
}

/* Few single items are spread over all multiprocessors before a thread takes several. */
static void plan_vectors(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    sw_step step = {.count = plan->count, .groups = sw_ceil_div(plan->count, recipe->group_items)};
    step.groups =
        sw_max(step.groups, sw_min(sw_ceil_div(plan->count, recipe->threads), recipe->spread));
    sw_plan_launch(plan, 0, step.groups, &step);
}

/* ---- Composing ---- */

static const sw_kernels lines = {"families/map/line_tasks.h", {"map_lines"}, plan_lines};
static const sw_kernels vectors = {"families/map/vectors_gpu.cuh", {"map_vectors"}, plan_vectors};
static const sw_kernels transposing = {
    "families/map/transposing_gpu.cuh", {"map_transposing"}, plan_transposing};

static void shape_vectors(int64_t items, sw_emitter *e, sw_recipe *recipe) {
    const struct {
        SW_MEMBERS(SW_VECTOR_CONSTANTS)
    } constants = {.thread_vectors = items == 1 ? 4 : items < VECTOR ? 2 : 1};
    SW_EMIT_CONSTANTS(e, SW_VECTOR_CONSTANTS, &constants);
    sw_emit_file(e, "device/cursor.cuh");
    recipe->threads = e->small_tiles ? SW_WARP : VECTOR_THREADS;
    recipe->group_items = recipe->threads * constants.thread_vectors * items;
    recipe->spread = items == 1 ? e->limits->multiprocessors : 0;
}

bool sw_compose_strided(const sw_map_options *options, const sw_map_operands *map, sw_emitter *e,
                        sw_recipe *recipe) {
    const sw_tile_style style = {
        .blocks_per_multiprocessor = 5, .most_threads = 256, .fewest_items = 1};
    /* The output needs no stage. It is listed so that its items' size is checked. */
    const sw_tiled sequences[] = {{.node = map->x}, {.node = map->out, .rows = 1}};
    if (!e->for_gpu && sw_gains_by_lines(map->x, map->out)) {
        sw_shape_tasks(e, 0, recipe);
        sw_emit_lines(e, map->x, map->out);
        recipe->kernels = &lines;
    } else if (options->vector_items) {
        shape_vectors(options->vector_items, e, recipe);
        sw_mark_lines(map->x);
        recipe->kernels = &vectors;
    } else if (options->transposes && sw_shape_tiles(e, &style, sequences, 2, 0, recipe)) {
        recipe->kernels = &transposing;
    } else {
        return false;
    }
    sw_emit_input(e, "x", map->x, map->x->type, e->for_gpu);
    sw_emit_output(e, "out", map->out, map->x->type, e->for_gpu);
    return true;
}
