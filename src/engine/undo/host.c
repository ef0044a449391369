#include "engine/undo/host.h"
#include "base/numbers.h"
#include "engine/call.h"
#include "engine/composite.h"
#include "engine/faults.h"
#include "engine/overlap.h"

#include "engine/undo/params.h"

_Static_assert(SW_REGION_DIMS == SW_MAX_DIMS + 1, "a region holds any array");

enum { VECTOR = 16, GPU_THREADS = 256, MOST_GPU_TASKS = 1 << 18, CPU_TASK_UNITS = 1 << 14 };
enum { SAVE_REGION, RESTORE_REGION };

/* ---- Which arrays ---- */

static bool is_changed(const sw_node *array) { return array->use & (SW_WRITTEN | SW_MODIFIED); }

static bool needs_keeping(const sw_node *array, const sw_node *others, bool keeps_all) {
    if (!is_changed(array) || array->lengths[0] == 0) return false;
    for (const sw_node *other = others; other && !keeps_all; other = other->next_array)
        if (!is_changed(other) && other->lengths[0] && !sw_are_apart(array, other)) return true;
    return keeps_all;
}

bool sw_has_arrays_to_keep(const sw_node *arrays, bool keeps_all) {
    for (const sw_node *array = arrays; array; array = array->next_array)
        if (needs_keeping(array, arrays, keeps_all)) return true;
    return false;
}

/* A step's nodes end with the step, so the list gets a copy of the array's type and layout. */
static void add_copy(sw_arena *arena, const sw_node *array, sw_node **list) {
    size_t bytes = (size_t)array->ndim * sizeof(int64_t);
    if (sw_is_temporary(array->iter->data)) return;
    sw_node *copy = sw_arena_take(arena, sizeof *copy + 2 * bytes);
    if (!copy) return;
    *copy = *array;
    copy->lengths = memcpy(copy + 1, array->lengths, bytes);
    copy->strides = memcpy(copy->lengths + array->ndim, array->strides, bytes);
    copy->next_array = *list;
    *list = copy;
}

void sw_undo_add(sw_undo *undo, const sw_node *arrays, bool checks) {
    undo->checks |= checks;
    for (const sw_node *array = arrays; array; array = array->next_array)
        if (!is_changed(array)) add_copy(&undo->arena, array, &undo->inputs);
    for (const sw_node *array = arrays; array; array = array->next_array)
        if (needs_keeping(array, undo->inputs, undo->keeps_all))
            add_copy(&undo->arena, array, &undo->kept);
}

static int64_t bytes_in(const sw_node *array) {
    int64_t bytes = array->type->size;
    for (int d = 0; d < array->ndim; d++)
        if (array->strides[d]) bytes *= array->lengths[d];
    return bytes;
}

/* The first vector of the scratch holds the call's error word. */
size_t sw_undo_bytes(const sw_undo *undo) {
    size_t bytes = 0;
    for (const sw_node *array = undo->kept; array && undo->checks; array = array->next_array)
        bytes += (size_t)sw_round_up(bytes_in(array), VECTOR);
    return bytes ? VECTOR + bytes : 0;
}

/* ---- The kernels ---- */

static void plan(sw_plan *plan) {
    const sw_undo_args *args = plan->args;
    int64_t tasks = plan->recipe->threads ? sw_min(plan->count, MOST_GPU_TASKS)
                                          : sw_ceil_div(plan->count, CPU_TASK_UNITS);
    sw_plan_launch(plan, args->restores ? RESTORE_REGION : SAVE_REGION,
                   sw_ceil_div(tasks, GPU_THREADS),
                   &(sw_step){.count = plan->count, .groups = tasks});
}

/* The layout is all in the args, so one program serves every array, and any blob can have it. */
static sw_status compose(const void *options, void *operands, sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels kernels = {
        "engine/undo/tasks.h", {"save_region", "restore_region"}, plan};
    (void)options, (void)operands;
    recipe->kernels = &kernels;
    recipe->threads = e->for_gpu ? GPU_THREADS : 0;
    return SW_OK;
}

static sw_status run(sw_queue queue, const sw_undo_args *args, int64_t units) {
    static const sw_family family = {.compose = compose, .args_bytes = sizeof *args};
    sw_call call;
    queue.should_stop = NULL;
    sw_call_begin(&call, "undo", queue);
    call.count = units;
    sw_status status = sw_call_run(&call, &family, NULL, NULL, args);
    sw_call_end(&call, SW_OK);
    return status;
}

sw_status sw_undo_compile(sw_queue queue) { return run(queue, &(sw_undo_args){0}, 0); }

static void add_dimension(sw_region *region, int64_t length, int64_t stride) {
    region->lengths[region->ndim] = length;
    region->strides[region->ndim++] = stride;
}

/* Order does not matter, so strides are made positive, and adjacent items become one range of
 * bytes. */
static void describe(const sw_node *array, sw_region *region) {
    bool is_dense = sw_abs(array->strides[0]) == array->type->size;
    int64_t dense_bytes = array->type->size * (is_dense ? array->lengths[0] : 1),
            bits = dense_bytes;
    region->origin = array->origin;
    for (int d = 0; d < array->ndim; d++) {
        region->origin += sw_min(0, array->strides[d] * (array->lengths[d] - 1));
        if (d >= is_dense) bits |= array->strides[d];
    }
    region->unit = sw_low_bit(bits | region->origin | VECTOR);
    region->ndim = 0;
    if (dense_bytes > region->unit) add_dimension(region, dense_bytes / region->unit, region->unit);
    for (int d = is_dense; d < array->ndim; d++)
        if (array->strides[d]) add_dimension(region, array->lengths[d], sw_abs(array->strides[d]));
    if (!region->ndim) add_dimension(region, 1, 0);
}

static sw_status run_on_each(const sw_undo *undo, sw_session *session, void *memory,
                             bool restores) {
    sw_undo_args args = {.restores = restores, .copy = (intptr_t)memory + VECTOR};
    if (sw_on_gpu(session)) {
        args.call_word = memory;
        SW_TRY(sw_fault_word(session, &args.thread_word));
    }
    for (const sw_node *array = undo->kept; array; array = array->next_array) {
        describe(array, &args.region);
        SW_TRY(run(session->queue, &args, bytes_in(array) / args.region.unit));
        args.copy += sw_round_up(bytes_in(array), VECTOR);
    }
    return SW_OK;
}

/* The call gets an error word in the GPU's memory. Every thread of the last kernel reads it, and
 * the host cannot clear it meanwhile. */
sw_status sw_undo_save(const sw_undo *undo, sw_session *session, void *memory) {
    SW_TRY(run_on_each(undo, session, memory, false));
    sw_divert_faults(memory);
    return SW_OK;
}

sw_status sw_undo_finish(const sw_undo *undo, sw_session *session, void *memory, sw_status status) {
    sw_divert_faults(NULL);
    if (sw_on_gpu(session) || status != SW_OK) SW_TRY(run_on_each(undo, session, memory, true));
    return status;
}
