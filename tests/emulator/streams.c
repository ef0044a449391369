/* Streams and events. Work runs as it is queued, so any handle is a stream and none is ever busy.
 */
#include "emulator.h"
#include <stdlib.h>

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

typedef struct {
    int device;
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
    *status = 0;
    return require_context();
}

CUresult cuStreamSynchronize(void *stream) { return require_context(); }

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
    made->device = device;
    *event = made;
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(void *event) {
    return event ? CUDA_SUCCESS : fail(CUDA_ERROR_INVALID_VALUE, "the event is NULL");
}

CUresult cuEventRecord(void *event, void *stream) {
    TRY(cuEventQuery(event));
    return require_context_of(((const Event *)event)->device, "event");
}

CUresult cuStreamWaitEvent(void *stream, void *event, unsigned flags) {
    TRY(cuEventQuery(event));
    return require_context();
}

CUresult cuEventDestroy_v2(void *event) {
    TRY(cuEventQuery(event));
    free(event);
    return CUDA_SUCCESS;
}
