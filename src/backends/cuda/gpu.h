/* What only GPUs have. A session here is one of sw_gpu_backend. */
#pragma once
#include "backends/backend.h"

enum { SW_MAX_GPUS = 64 };

/* These five serve the entries of the back-end table with the same names, which describes them. */
sw_limits sw_cuda_limits_of(int architecture);
int sw_cuda_locate(const void *address);
bool sw_cuda_is_capturing(sw_session *session);
sw_status sw_cuda_clear(sw_session *session, void *data, size_t bytes);
void *sw_cuda_look_back_state(sw_session *session, size_t bytes, uint32_t epochs,
                              uint32_t *first_epoch);

/* Appends a line such as "NVIDIA H100, sm_90, 132 multiprocessors". */
sw_status sw_cuda_describe(int ordinal, sw_buffer *text);

/* Calls that a capture elsewhere in this thread would forbid, though they touch no stream, go
 * between two calls of this, with `mode` first set to SW_RELAXED_CAPTURE. */
enum { SW_RELAXED_CAPTURE = 2 };
void sw_cuda_swap_capture_mode(int *mode);

/* Marks the work queued so far. */
sw_status sw_cuda_mark(sw_session *session, void **event);
/* Whether the marked work has ended. If so, the event is destroyed. */
bool sw_cuda_passed(void *event);
/* Makes what is queued next wait for the work queued on `stream` so far. */
sw_status sw_cuda_follow(sw_session *session, void *stream);
