/* Queues, and memory on their devices. */
#include "engine/faults.h"

sw_queue sw_cpu(void) { return (sw_queue){.device = SW_CPU}; }

sw_queue sw_cuda(int device, void *stream) {
    return (sw_queue){.device = device, .stream = stream};
}

sw_queue sw_default_queue(void) { return sw_gpu_count() ? sw_cuda(0, NULL) : sw_cpu(); }

static sw_status leave_with(sw_session *session, sw_status status) {
    sw_leave(session);
    return status;
}

sw_status sw_alloc(sw_queue queue, size_t bytes, void **data) {
    sw_session session;
    if (!data) return sw_fail(SW_ERROR_VALUE, "alloc: argument 'data' is NULL");
    *data = NULL;
    SW_TRY(sw_enter(&session, queue));
    return leave_with(&session, bytes ? session.backend->allocate(&session, bytes, data) : SW_OK);
}

sw_status sw_free(sw_queue queue, void *data) {
    sw_session session;
    SW_TRY(sw_enter(&session, queue));
    return leave_with(&session, data ? session.backend->release(&session, data) : SW_OK);
}

static sw_status transfer(sw_queue queue, void *to, const void *from, size_t bytes, bool to_host) {
    sw_session session;
    if (bytes == 0) return SW_OK;
    if (!to || !from) return sw_fail(SW_ERROR_VALUE, "cannot copy %zu bytes at NULL", bytes);
    SW_TRY(sw_enter(&session, queue));
    return leave_with(&session, session.backend->transfer(&session, to, from, bytes, to_host));
}

sw_status sw_upload(sw_queue queue, void *to, const void *host, size_t bytes) {
    return transfer(queue, to, host, bytes, false);
}

sw_status sw_download(sw_queue queue, void *host, const void *from, size_t bytes) {
    SW_TRY(transfer(queue, host, from, bytes, true));
    return sw_take_own_fault();
}

sw_status sw_wait_for(sw_queue queue) {
    sw_session session;
    SW_TRY(sw_enter(&session, queue));
    return leave_with(&session, session.backend->synchronize(&session));
}

sw_status sw_synchronize(sw_queue queue) {
    SW_TRY(sw_wait_for(queue));
    return sw_take_faults(&queue);
}

sw_status sw_synchronize_all(void) {
    SW_TRY(sw_gpu_backend.drain());
    return sw_take_faults(NULL);
}

sw_status sw_check_indices(sw_queue queue) {
    if (!sw_has_checked_call()) return SW_OK;
    SW_TRY(sw_wait_for(queue));
    return sw_take_own_fault();
}
