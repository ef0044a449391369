/* The fallback allocator, on cuMemAlloc() and cuMemFree(). */
#include "backends/cuda/unpooled.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/gpu.h"
#include "backends/cuda/graphs.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct leftover {
    int device;
    void *data;
    struct leftover *next;
} leftover;

/* For each GPU, a lock-free stack of the memory of destroyed graphs. A later call frees it, since
 * the callback that reports a graph's end may not call CUDA. */
static leftover *_Atomic leftovers[SW_MAX_GPUS];

static void note_leftover(void *context) {
    leftover *ended = context;
    leftover *_Atomic *list = &leftovers[ended->device];
    ended->next = *list;
    while (!atomic_compare_exchange_weak(list, &ended->next, ended)) {
    }
}

static CUresult free_now(void *data) {
    int mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    CUresult result = sw_driver.cuMemFree(data);
    sw_cuda_swap_capture_mode(&mode);
    return result;
}

static void free_leftovers(int device) {
    for (leftover *next, *each = atomic_exchange(&leftovers[device], NULL); each; each = next) {
        next = each->next;
        free_now(each->data);
        free(each);
    }
}

sw_status sw_unpooled_allocate(sw_session *session, size_t bytes, void **data) {
    if (!sw_cuda_is_capturing(session)) free_leftovers(session->queue.device);
    return sw_cuda_allocate_lasting(session, bytes, data);
}

static sw_status give_to_graph(sw_session *session, void *data) {
    leftover *kept = malloc(sizeof *kept);
    if (!kept) return sw_fail_for_memory();
    *kept = (leftover){session->queue.device, data, NULL};
    sw_status status = sw_cuda_watch_graph(session, note_leftover, kept);
    if (status != SW_OK) free(kept);
    return status;
}

sw_status sw_unpooled_release(sw_session *session, void *data) {
    if (sw_cuda_is_capturing(session)) return give_to_graph(session, data);
    SW_TRY(session->backend->synchronize(session));
    free_leftovers(session->queue.device);
    return sw_driver_check(free_now(data), "freeing GPU memory");
}
