/* The driver's stream and event functions, on top of queues.c. */
#include "queues.h"
#include <stdlib.h>

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

typedef struct {
    int device;
    Mark mark;
} Event;

static _Thread_local int capture_mode;

CUresult cuStreamGetId(void *stream, unsigned long long *id) {
    int device;
    TRY(current_device(&device));
    uintptr_t handle = stream ? (uintptr_t)stream : LEGACY_STREAM;
    if (handle == PER_THREAD_STREAM) handle = (uintptr_t)&capture_mode;
    *id = handle * DEVICES + (unsigned)device;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(void *stream, int *status) {
    TRY(capture_status(stream, status));
    return require_context();
}

CUresult cuStreamSynchronize(void *stream) {
    TRY(require_context());
    return drain(stream);
}

CUresult cuThreadExchangeStreamCaptureMode(int *mode) {
    int previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return require_init();
}

CUresult cuEventCreate(void **event, unsigned flags) {
    int device;
    TRY(current_device(&device));
    Event *made = malloc(sizeof *made);
    if (!made) return fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
    *made = (Event){.device = device};
    *event = made;
    return CUDA_SUCCESS;
}

static CUresult require_event(const void *event) {
    return event ? CUDA_SUCCESS : fail(CUDA_ERROR_INVALID_VALUE, "the event is NULL");
}

CUresult cuEventQuery(void *event) {
    TRY(require_event(event));
    return query_mark(((const Event *)event)->mark);
}

CUresult cuEventRecord(void *event, void *stream) {
    TRY(require_event(event));
    TRY(require_context_of(((const Event *)event)->device, "event"));
    return set_mark(stream, &((Event *)event)->mark);
}

CUresult cuStreamWaitEvent(void *stream, void *event, unsigned flags) {
    TRY(require_event(event));
    TRY(require_context());
    return submit_wait(stream, ((const Event *)event)->mark);
}

CUresult cuEventDestroy_v2(void *event) {
    TRY(require_event(event));
    free(event);
    return CUDA_SUCCESS;
}
