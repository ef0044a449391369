#include "host/reordering.h"
#include "base/process.h"
#include "engine/composite.h"
#include "model/axis_order.h"

enum {
    /* Fewer items take less time than the copy's launch and scratch. */
    FEWEST_ON_A_GPU = 1 << 19,
    FEWEST_ON_THE_CPU = 1 << 12,
    FEWEST_VISITS = 4,   /* To a cache line. The copy and its reading cost three. */
    LEAST_DISTANCE = 16, /* The nearest cache still holds a line after fewer items. */
};

/* Whether the table has one array, of numbers or small records, whose axes do not merge. */
static bool is_strided(const sw_stride_table *table) {
    int axes[SW_MAX_DIMS], ndim = table->shape->ndim;
    for (int d = 0; d < ndim; d++) axes[d] = d;
    return table->row_count == 1 && table->rows->item_bytes && table->rows->item_bytes <= 8 &&
           !sw_axes_merge(table, axes, ndim);
}

typedef enum { NO_COPY, OF_DISTINCT_ITEMS, OF_ALL_ITEMS } copy_kind;

/* Broadcast axes are filled in only for an array that is the whole input. Within a lazy sequence,
 * they are how a caller avoids that memory. */
static copy_kind choose_copy(const sw_stride_table *table, bool on_cpu, bool is_whole_input) {
    int64_t count = table->shape->count;
    int64_t fewest =
        on_cpu || sw_option_value(SW_OPTION_SMALL_TILES) ? FEWEST_ON_THE_CPU : FEWEST_ON_A_GPU;
    if (count < fewest) return NO_COPY;
    if (on_cpu && is_strided(table)) {
        double bytes = (double)count * (double)table->rows->item_bytes;
        if (bytes <= SW_MOST_CPU_COPY_BYTES && (is_whole_input || table->rows->bytes >= bytes))
            return OF_ALL_ITEMS;
    }
    const sw_crossing crossing = sw_find_crossing(table, NULL);
    bool pays = crossing.visits >= FEWEST_VISITS && crossing.distance >= LEAST_DISTANCE;
    return pays && !(on_cpu && crossing.row->bytes > SW_MOST_CPU_COPY_BYTES) ? OF_DISTINCT_ITEMS
                                                                             : NO_COPY;
}

bool sw_has_array_to_copy(const sw_queue *queue, const sw_iter *x) {
    if (!x || !x->kind || (!sw_has_parts(x) && x->ndim < 2)) return false;
    sw_shape shape;
    if (sw_shape_of(x, &shape) != SW_OK || shape.ndim < 2) return false;
    sw_stride_table table;
    sw_tabulate_strides(&table, &shape, x, 1);
    return choose_copy(&table, queue->device == SW_CPU, !sw_has_parts(x)) != NO_COPY;
}

typedef struct {
    const sw_iter *inputs[2];
    sw_ordered_algorithm *run;
    const void *arguments;
} request;

typedef struct {
    sw_composite *composite;
    sw_arena arena;
    const sw_shape *shape; /* Of the input. */
    bool is_array;         /* The input has no parts. */
    sw_status status;
} copying;

/* Items are copied as unsigned integers where they can be, so that few programs serve all types. */
static const sw_type *copied_type(const sw_type *type) {
    switch (type->size) {
    case 1: return SW_UINT8;
    case 2: return SW_UINT16;
    case 4: return SW_UINT32;
    case 8: return SW_UINT64;
    default: return type;
    }
}

/* Replaces an array by its copy in C order. */
static bool copy_if_worthwhile(void *context, sw_iter *array) {
    copying *job = context;
    if (array->kind != SW_ITER_ARRAY || array->ndim < 2 || !array->strides) return true;
    sw_stride_table table;
    sw_tabulate_strides(&table, job->shape, array, 1);
    copy_kind kind = choose_copy(&table, job->composite->queue.device == SW_CPU, job->is_array);
    if (kind == NO_COPY) return true;

    int64_t lengths[SW_MAX_DIMS], count = 1;
    int64_t *strides = sw_arena_take(&job->arena, (size_t)array->ndim * sizeof *strides);
    if (!strides) return false;
    for (int d = array->ndim - 1; d >= 0; d--) {
        bool is_copied = array->strides[d] || kind == OF_ALL_ITEMS;
        lengths[d] = is_copied ? array->shape[d] : 1;
        strides[d] = is_copied ? count * array->type->size : 0;
        count *= lengths[d];
    }
    sw_iter from = *array, to = sw_temporary(job->composite, copied_type(array->type), count);
    from.type = to.type, from.shape = to.shape = lengths, to.ndim = from.ndim;
    job->status = sw_end_step(job->composite, sw_copy(job->composite->queue, from, to));
    array->data = to.data, array->strides = strides, array->flags = to.flags;
    return job->status == SW_OK;
}

static sw_status copy_and_run(copying *job, const request *asked) {
    sw_iter copies[2];
    const sw_iter *inputs[] = {asked->inputs[0], asked->inputs[1]};
    for (int i = 0; i < 2; i++) {
        if (!sw_has_array_to_copy(&job->composite->queue, inputs[i])) continue;
        sw_shape shape;
        SW_TRY(sw_shape_of(inputs[i], &shape));
        job->shape = &shape, job->is_array = !sw_has_parts(inputs[i]);
        copies[i] = *inputs[i];
        inputs[i] = &copies[i];
        if (!sw_change_terminals(&job->arena, &copies[i], false, copy_if_worthwhile, job))
            return job->status != SW_OK ? job->status : sw_fail_for_memory();
    }
    sw_queue queue = job->composite->queue;
    return sw_end_step(job->composite, asked->run(queue, inputs[0], inputs[1], asked->arguments));
}

static sw_status steps(sw_composite *composite, const void *arguments) {
    int64_t storage[128];
    copying job = {.composite = composite,
                   .arena = {.next = (char *)storage, .left = sizeof storage}};
    sw_status status = copy_and_run(&job, arguments);
    sw_arena_free(&job.arena);
    return status;
}

sw_status sw_run_in_c_order(const char *name, sw_queue queue, const sw_iter *a, const sw_iter *b,
                            sw_ordered_algorithm *run, const void *arguments) {
    /* A blob has only the programs that serve every length. */
    if (!queue.blob && !queue.builder &&
        (sw_has_array_to_copy(&queue, a) || sw_has_array_to_copy(&queue, b))) {
        sw_status status = sw_run_composite(name, queue, steps, &(request){{a, b}, run, arguments});
        if (status != SW_ERROR_MEMORY) return status;
    }
    return run(queue, a, b, arguments);
}
