/* Results whose length the data decide. The algorithm runs once into results of the greatest
 * possible length, and one that stays mostly empty is then copied into one of its own length. Only
 * where those do not fit does it run twice: first to count, and then to fill. */
#include "base/buffer.h"
#include "engine/faults.h"
#include "engine/mapped_counts.h"

#include <inttypes.h>

/* A result keeps its memory if at least one item in so many of it is filled. */
enum { KEEPS_ONE_IN = 3 };

typedef struct {
    sw_queue queue;
    const sw_fitting *fitting;
    sw_result *results;
    sw_output counts; /* On the device, or mapped. */
} fitting_call;

static void release(const fitting_call *call, sw_result *result) {
    if (result->items.kind) call->fitting->release(call->fitting->context, result->owner);
    *result = (sw_result){0};
}

static void release_all(const fitting_call *call) {
    for (int i = 0; i < call->fitting->result_count; i++) release(call, &call->results[i]);
}

static sw_status allocate(const fitting_call *call, int index, int64_t length, sw_result *result) {
    sw_result made = {.length = length};
    sw_status status = call->fitting->allocate(call->fitting->context, index, length, &made);
    if (status != SW_OK)
        return sw_fail(status, "result %d could not be allocated with %" PRId64 " items", index,
                       length);
    *result = made;
    return SW_OK;
}

/* Results that are not allocated yet are discarded. */
static sw_status run(const fitting_call *call, sw_output counts) {
    sw_output outs[SW_MAX_RESULTS];
    for (int i = 0; i < call->fitting->result_count; i++)
        outs[i] = call->results[i].items.kind ? call->results[i].items : sw_discard();
    return call->fitting->run(call->fitting->context, call->queue, outs, counts);
}

static sw_status read_counts(const fitting_call *call, int64_t *lengths) {
    const void *counts = call->counts.data;
    size_t bytes = (size_t)call->counts.count * sizeof *lengths;
    if (!sw_are_mapped_counts(counts)) return sw_download(call->queue, lengths, counts, bytes);
    SW_TRY(sw_wait_for(call->queue));
    memcpy(lengths, counts, bytes);
    return sw_take_own_fault();
}

static sw_status run_and_count(const fitting_call *call, int64_t *lengths) {
    SW_TRY(run(call, call->counts));
    SW_TRY(read_counts(call, lengths));
    for (int i = 1; !call->fitting->counts_each && i < call->fitting->result_count; i++)
        lengths[i] = lengths[0];
    return SW_OK;
}

/* Cuts an array, or a zip of such, to `length` along its first axis. */
static sw_status cut(sw_arena *arena, sw_iter *items, int64_t length) {
    if (items->kind == SW_ITER_ARRAY && items->ndim == 1) {
        items->shape = NULL, items->count = length;
        return SW_OK;
    }
    if (items->kind == SW_ITER_ARRAY && items->ndim > 1 && items->shape) {
        size_t bytes = (size_t)items->ndim * sizeof *items->shape;
        int64_t *shape = sw_arena_take(arena, bytes);
        if (!shape) return sw_fail_for_memory();
        items->shape = memcpy(shape, items->shape, bytes);
        shape[0] = length;
        return SW_OK;
    }
    if (items->kind != SW_ITER_ZIP)
        return sw_fail(SW_ERROR_VALUE, "a result must be an array with an axis, or a zip");
    sw_iter *parts = sw_arena_take(arena, (size_t)items->part_count * sizeof *parts);
    if (!parts) return sw_fail_for_memory();
    for (int i = 0; i < items->part_count; i++) {
        parts[i] = items->parts[i];
        SW_TRY(cut(arena, &parts[i], length));
    }
    items->parts = parts;
    return SW_OK;
}

/* Moves a result's first `length` items into memory of their own. */
static sw_status shrink(const fitting_call *call, int index, int64_t length) {
    sw_result *result = &call->results[index], spare = *result;
    SW_TRY(allocate(call, index, length, result));
    sw_arena arena = {0};
    sw_iter filled = spare.items;
    sw_status status = cut(&arena, &filled, length);
    if (status == SW_OK && length) status = sw_copy(call->queue, filled, result->items);
    sw_arena_free(&arena);
    release(call, &spare);
    return status;
}

static sw_status run_once(const fitting_call *call) {
    int64_t capacity = call->fitting->capacity, lengths[SW_MAX_RESULTS];
    for (int i = 0; i < call->fitting->result_count; i++)
        SW_TRY(allocate(call, i, capacity, &call->results[i]));
    SW_TRY(run_and_count(call, lengths));
    for (int i = 0; i < call->fitting->result_count; i++) {
        if (lengths[i] > capacity)
            return sw_fail(SW_ERROR_VALUE,
                           "a result has %" PRId64 " items, but 'capacity' is %" PRId64, lengths[i],
                           capacity);
        if (capacity && lengths[i] <= (capacity - 1) / KEEPS_ONE_IN)
            SW_TRY(shrink(call, i, lengths[i]));
        call->results[i].length = lengths[i];
    }
    return SW_OK;
}

static sw_status count_first(const fitting_call *call) {
    int64_t lengths[SW_MAX_RESULTS];
    SW_TRY(run_and_count(call, lengths));
    for (int i = 0; i < call->fitting->result_count; i++)
        SW_TRY(allocate(call, i, lengths[i], &call->results[i]));
    return run(call, sw_discard());
}

static sw_status fit(const fitting_call *call) {
    if (call->fitting->capacity >= 0) {
        sw_status status = run_once(call);
        if (status != SW_ERROR_MEMORY || call->fitting->runs_once) return status;
        release_all(call);
    }
    return count_first(call);
}

static sw_status check_fitting(sw_queue queue, const sw_fitting *fitting,
                               const sw_result *results) {
    if (!fitting || !results || !fitting->run || !fitting->allocate || !fitting->release)
        return sw_fail(SW_ERROR_VALUE, "fit_results: an argument or one of its functions is NULL");
    if (fitting->result_count < 1 || fitting->result_count > SW_MAX_RESULTS)
        return sw_fail(SW_ERROR_VALUE, "fit_results: expected 1 to %d results, got %d",
                       SW_MAX_RESULTS, fitting->result_count);
    if (fitting->runs_once && fitting->capacity < 0)
        return sw_fail(SW_ERROR_VALUE, "fit_results: 'runs_once' needs a 'capacity'");
    if (queue.scratch && !queue.scratch->data)
        return sw_fail(SW_ERROR_VALUE, "fit_results: size the scratch with the algorithm itself");
    if (!sw_is_capturing(queue)) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "the result's length depends on the data, and a CUDA graph "
                                   "cannot wait for that. Pass 'out'.");
}

sw_status sw_fit_results(sw_queue queue, const sw_fitting *fitting, sw_result *results) {
    SW_TRY(check_fitting(queue, fitting, results));
    memset(results, 0, (size_t)fitting->result_count * sizeof *results);
    int count = fitting->counts_each ? fitting->result_count : 1;
    fitting_call call = {queue, fitting, results, sw_array(NULL, SW_INT64, count)};
    call.counts.flags = SW_ON_QUEUE;
    int64_t *mapped = call.counts.data = sw_take_mapped_counts(queue);
    if (!mapped) SW_TRY(sw_alloc(queue, (size_t)count * sizeof(int64_t), &call.counts.data));
    sw_status status = fit(&call), freed = SW_OK;
    /* After a failure, a kernel that stores the counts may still be queued. */
    if (mapped && (status == SW_OK || sw_wait_for(queue) == SW_OK))
        sw_give_back_mapped_counts(mapped);
    if (!mapped) freed = sw_free(queue, call.counts.data);
    if (status == SW_OK) status = freed;
    if (status != SW_OK) release_all(&call);
    return status;
}
