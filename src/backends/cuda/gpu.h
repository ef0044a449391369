/* Functions that the CUDA back end's files share. Every session here is one of sw_gpu_backend. */
#pragma once
#include "backends/backend.h"

enum { SW_MAX_GPUS = 64 };

/* Entries of the back-end table, which backend.h describes under the same names. */
sw_limits sw_cuda_limits_of(int architecture);
int sw_cuda_locate(const void *address);
bool sw_cuda_is_capturing(sw_session *session);
sw_status sw_cuda_clear(sw_session *session, void *data, size_t bytes);
sw_status sw_cuda_take_scratch(sw_session *session, size_t bytes, void **data);
sw_status sw_cuda_give_back_scratch(sw_session *session, void *data);
void *sw_cuda_look_back_state(sw_session *session, size_t bytes, uint32_t epochs,
                              uint32_t *first_epoch);

/* Appends a line such as "NVIDIA H100, sm_90, 132 multiprocessors". */
sw_status sw_cuda_describe(int ordinal, sw_buffer *text);

/* Exchanges the thread's stream capture mode with `*mode`. A graph capture forbids some driver
 * calls on its thread even though they touch no stream, such as loading a module. Put those between
 * two calls of this function, with `mode` first set to SW_RELAXED_CAPTURE. */
enum { SW_RELAXED_CAPTURE = 2 };
void sw_cuda_swap_capture_mode(int *mode);

/* Creates an event, and records it after the work queued so far. */
sw_status sw_cuda_mark(sw_session *session, void **event);
/* Whether the work before the event has ended. If so, it destroys the event. */
bool sw_cuda_passed(void *event);
/* Makes the session's later work wait for the work queued on `stream` so far. */
sw_status sw_cuda_follow(sw_session *session, void *stream);
