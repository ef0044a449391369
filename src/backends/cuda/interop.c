/* The part of the C API with which a binding mixes swath's work with other libraries': where memory
 * is, ordering between streams, and lifetimes that follow the GPU's progress without a wait. */
#include "backends/cuda/driver.h"
#include "backends/cuda/gpu.h"
#include "backends/cuda/graphs.h"
#include "base/process.h"

#include <stdatomic.h>
#include <stdlib.h>

sw_location sw_locate(const void *address) {
    int device = sw_cuda_locate(address);
    if (device != SW_ANY_DEVICE) return (sw_location){.device = device};
    int asked = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, owner = 0;
    sw_driver.cuPointerGetAttributes(1, &asked, (void *[]){&owner}, address);
    return (sw_location){.device = owner < 0 ? 0 : owner, .is_shared = true};
}

bool sw_is_capturing(sw_queue queue) {
    sw_session session;
    /* The handles 0 and 1 are the legacy default stream, which cannot be captured. */
    if (queue.device == SW_CPU || (uintptr_t)queue.stream <= 1) return false;
    if (sw_enter(&session, queue) != SW_OK) return false;
    bool is_capturing = sw_cuda_is_capturing(&session);
    sw_leave(&session);
    return is_capturing;
}

sw_status sw_follow_stream(sw_queue queue, void *stream) {
    if (queue.device == SW_CPU) return SW_OK;
    sw_session session;
    SW_TRY(sw_enter(&session, queue));
    sw_status status = sw_cuda_follow(&session, stream);
    sw_leave(&session);
    return status;
}

/* ---- Holds ---- */

/* A deferred release, from sw_hold(). It keeps the caller's arrays alive until the GPU has finished
 * with them. */
typedef struct hold {
    struct hold *next;
    void (*release)(void *context);
    void *context;
    void *event; /* Recorded on the stream after the work that the hold waits for. */
} hold;

/* A queue of the holds that wait for an event, guarded by sw_lock(). `oldest` is atomic so that
 * each call can test it without the lock. */
static hold *_Atomic oldest;
static hold *newest;
/* A stack of the holds that are ready to be released. It is lock-free, because the driver's threads
 * add those of graphs, and must not block. */
static hold *_Atomic finished;

static void add_finished(void *context) {
    hold *added = context;
    added->next = finished;
    while (!atomic_compare_exchange_weak(&finished, &added->next, added)) continue;
}

static void add_newest(hold *added) {
    sw_lock();
    if (oldest)
        newest->next = added;
    else
        oldest = added;
    newest = added;
    sw_unlock();
}

static hold *take_oldest(void) {
    sw_lock();
    hold *taken = oldest;
    if (taken) oldest = taken->next;
    sw_unlock();
    return taken;
}

static void put_back_oldest(hold *taken) {
    sw_lock();
    if (!(taken->next = oldest)) newest = taken;
    oldest = taken;
    sw_unlock();
}

static sw_status start_hold(sw_session *session, hold *added) {
    if (!sw_on_gpu(session)) return add_finished(added), SW_OK;
    if (sw_cuda_is_capturing(session)) return sw_cuda_watch_graph(session, add_finished, added);
    SW_TRY(sw_cuda_mark(session, &added->event));
    add_newest(added);
    return SW_OK;
}

sw_status sw_hold(sw_queue queue, void (*release)(void *context), void *context) {
    if (!release) return sw_fail(SW_ERROR_VALUE, "hold: argument 'release' is NULL");
    sw_session session;
    SW_TRY(sw_enter(&session, queue));
    hold *added = malloc(sizeof *added);
    if (added) *added = (hold){.release = release, .context = context};
    sw_status status = added ? start_hold(&session, added) : sw_fail_for_memory();
    sw_leave(&session);
    if (status != SW_OK) free(added);
    return status;
}

/* Releases a hold, in the relaxed capture mode. A capture on this thread would otherwise forbid the
 * calls with which other libraries free their arrays. */
static void end_hold(hold *ended) {
    int mode = SW_RELAXED_CAPTURE;
    bool has_driver = sw_driver_in_use();
    if (has_driver) sw_cuda_swap_capture_mode(&mode);
    ended->release(ended->context);
    if (has_driver) sw_cuda_swap_capture_mode(&mode);
    free(ended);
}

/* ---- Lasting memory ---- */

sw_status sw_alloc_lasting(sw_queue queue, size_t bytes, void **data) {
    if (!data || !bytes || !sw_is_capturing(queue)) return sw_alloc(queue, bytes, data);
    sw_session session;
    *data = NULL;
    SW_TRY(sw_enter(&session, queue));
    sw_status status = sw_cuda_allocate_lasting(&session, bytes, data);
    sw_leave(&session);
    return status;
}

typedef struct {
    sw_queue queue;
    void *data;
} postponed_free;

static void try_free_again(void *context) {
    postponed_free *postponed = context;
    sw_free_lasting(postponed->queue, postponed->data);
    free(postponed);
}

sw_status sw_free_lasting(sw_queue queue, void *data) {
    if (queue.device == SW_CPU || !data) return sw_free(sw_cpu(), data);
    sw_session session;
    SW_TRY(sw_enter(&session, queue));
    bool is_freed = sw_cuda_free_beside_captures(&session, data);
    sw_leave(&session);
    if (is_freed) return SW_OK;
    /* A hold on the CPU is finished at once, so the next sw_release_finished() tries again. */
    postponed_free *postponed = malloc(sizeof *postponed);
    if (!postponed) return sw_fail_for_memory();
    *postponed = (postponed_free){sw_cuda(queue.device, queue.stream), data};
    sw_status status = sw_hold(sw_cpu(), try_free_again, postponed);
    if (status != SW_OK) free(postponed);
    return status;
}

void sw_release_finished(void) {
    for (hold *each; oldest && (each = take_oldest()); end_hold(each)) {
        if (sw_cuda_passed(each->event)) continue;
        put_back_oldest(each);
        break;
    }
    for (hold *next, *each = finished ? atomic_exchange(&finished, NULL) : NULL; each;
         each = next) {
        next = each->next;
        end_hold(each);
    }
}
