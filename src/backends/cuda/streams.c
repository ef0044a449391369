/* Boards, events and capture. */
#include "backends/cuda/driver.h"
#include "backends/cuda/gpu.h"
#include "base/process.h"

#include <stdatomic.h>

/* Nothing says when a stream is destroyed, so boards are kept for good, and only so many. */
enum { MOST_BOARDS = 64, BOARD_BYTES = 512 << 10 };

typedef struct {
    unsigned long long stream_id;
    int device;
    void *memory;
    _Atomic uint64_t tags_used;
} board;

static board boards[MOST_BOARDS];
static atomic_int board_count;

static board *find_board(const sw_session *session, unsigned long long stream_id) {
    for (int i = 0, count = board_count; i < count; i++)
        if (boards[i].stream_id == stream_id && boards[i].device == session->queue.device)
            return &boards[i];
    return NULL;
}

static board *add_board(sw_session *session, unsigned long long stream_id) {
    void *memory;
    if (board_count == MOST_BOARDS ||
        session->backend->allocate(session, BOARD_BYTES, &memory) != SW_OK)
        return NULL;
    board *added = NULL;
    if (sw_cuda_clear(session, memory, BOARD_BYTES) == SW_OK) {
        sw_lock();
        if (board_count < MOST_BOARDS && !find_board(session, stream_id)) {
            added = &boards[board_count];
            *added = (board){stream_id, session->queue.device, memory, 0};
            board_count++;
        }
        sw_unlock();
    }
    if (!added) session->backend->release(session, memory);
    return added;
}

void *sw_cuda_stream_board(sw_session *session, size_t bytes, uint32_t tags, uint32_t *first_tag) {
    unsigned long long stream_id;
    if (bytes > BOARD_BYTES || sw_driver.cuStreamGetId(session->queue.stream, &stream_id) != 0)
        return NULL;
    board *found = find_board(session, stream_id);
    if (!found && !(found = add_board(session, stream_id))) return NULL;
    uint64_t used = atomic_fetch_add(&found->tags_used, tags);
    *first_tag = (uint32_t)used + 1;
    return used + tags <= UINT32_MAX ? found->memory : NULL;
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
