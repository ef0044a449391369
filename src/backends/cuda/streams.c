/* What the CUDA back end does with streams: each one's look-back state, events, and capture
 * queries. */
#include "backends/cuda/driver.h"
#include "backends/cuda/gpu.h"
#include "base/process.h"

#include <stdatomic.h>

/* The driver does not say when a stream is destroyed, so states are never freed, and their number
 * is limited. */
enum { MOST_STATES = 64, STATE_BYTES = 512 << 10 };

/* A stream's look-back state. It is zeroed once, and after that each launch has epochs of its
 * own. */
typedef struct {
    unsigned long long stream_id;
    int device;
    void *memory;
    _Atomic uint64_t epochs_used;
} state;

static state states[MOST_STATES];
static atomic_int state_count;

static state *find_state(const sw_session *session, unsigned long long stream_id) {
    for (int i = 0, count = state_count; i < count; i++)
        if (states[i].stream_id == stream_id && states[i].device == session->queue.device)
            return &states[i];
    return NULL;
}

static state *add_state(sw_session *session, unsigned long long stream_id) {
    void *memory;
    if (state_count == MOST_STATES ||
        session->backend->allocate(session, STATE_BYTES, &memory) != SW_OK)
        return NULL;
    state *added = NULL;
    if (sw_cuda_clear(session, memory, STATE_BYTES) == SW_OK) {
        sw_lock();
        if (state_count < MOST_STATES && !find_state(session, stream_id)) {
            added = &states[state_count];
            *added = (state){stream_id, session->queue.device, memory, 0};
            state_count++;
        }
        sw_unlock();
    }
    if (!added) session->backend->release(session, memory);
    return added;
}

void *sw_cuda_look_back_state(sw_session *session, size_t bytes, uint32_t epochs,
                              uint32_t *first_epoch) {
    unsigned long long stream_id;
    if (bytes > STATE_BYTES || sw_driver.cuStreamGetId(session->queue.stream, &stream_id) != 0)
        return NULL;
    state *found = find_state(session, stream_id);
    if (!found && !(found = add_state(session, stream_id))) return NULL;
    uint64_t used = atomic_fetch_add(&found->epochs_used, epochs);
    *first_epoch = (uint32_t)used + 1;
    return used + epochs <= UINT32_MAX ? found->memory : NULL;
}

bool sw_cuda_is_capturing(sw_session *session) {
    int status = 0;
    /* The legacy default stream cannot be captured. */
    return session->queue.stream &&
           sw_driver.cuStreamIsCapturing(session->queue.stream, &status) == 0 && status != 0;
}

void sw_cuda_swap_capture_mode(int *mode) {
    _Static_assert((int)SW_RELAXED_CAPTURE == (int)CU_STREAM_CAPTURE_MODE_RELAXED, "one value");
    sw_driver.cuThreadExchangeStreamCaptureMode(mode);
}

static sw_status record(void *stream, void **event) {
    SW_TRY(sw_driver_check(sw_driver.cuEventCreate(event, CU_EVENT_DISABLE_TIMING),
                           "making an event"));
    CUresult result = sw_driver.cuEventRecord(*event, stream);
    if (result != 0) sw_driver.cuEventDestroy(*event);
    return sw_driver_check(result, "recording an event");
}

sw_status sw_cuda_mark(sw_session *session, void **event) {
    return record(session->queue.stream, event);
}

bool sw_cuda_passed(void *event) {
    int mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    bool passed = sw_driver.cuEventQuery(event) != CUDA_ERROR_NOT_READY;
    if (passed) sw_driver.cuEventDestroy(event);
    sw_cuda_swap_capture_mode(&mode);
    return passed;
}

sw_status sw_cuda_follow(sw_session *session, void *stream) {
    void *event;
    SW_TRY(record(stream, &event));
    CUresult result = sw_driver.cuStreamWaitEvent(session->queue.stream, event, 0);
    sw_driver.cuEventDestroy(event);
    return sw_driver_check(result, "ordering two streams");
}
