/* What only GPUs have. A session here is one of sw_cuda_backend. */
#pragma once
#include "backends/backend.h"

enum { SW_MAX_GPUS = 64, SW_OLDEST_ARCHITECTURE = 75 };

/* Limits that suit every GPU of the architecture, for building without one. */
sw_limits sw_cuda_limits_of(int architecture);

/* Appends a line such as "NVIDIA H100, sm_90, 132 multiprocessors". */
sw_status sw_cuda_describe(int ordinal, sw_buffer *text);

enum { SW_ANY_DEVICE = -2 };
/* The GPU whose memory `address` is in; SW_CPU for ordinary host memory; or SW_ANY_DEVICE for
 * managed and pinned memory, which all can use. */
int sw_cuda_locate(const void *address);

/* Waits for all work on the GPUs that have been entered. */
sw_status sw_cuda_drain(void);
bool sw_cuda_is_capturing(sw_session *session);
sw_status sw_cuda_clear(sw_session *session, void *data, size_t bytes);
/* The bytes of scratch for a program with moved frames, whose longest launch has `threads` and
 * whose largest block has `block_threads`. */
size_t sw_cuda_room_for_frames(const sw_session *session, size_t frame_bytes, int64_t threads,
                               int block_threads);
/* Zeroed host memory that kernels can write, and that is never freed. */
sw_status sw_cuda_allocate_mapped(size_t bytes, void **data);

/* Calls that a capture elsewhere in this thread would forbid, though they touch no stream, go
 * between two calls of this, with `mode` first set to SW_RELAXED_CAPTURE. */
enum { SW_RELAXED_CAPTURE = 2 };
void sw_cuda_swap_capture_mode(int *mode);

/* A board of at least `bytes` that only this stream's launches use, and the first of `epochs`
 * consecutive epochs that no word on it has. NULL if the stream has none to offer. */
void *sw_cuda_look_back_state(sw_session *session, size_t bytes, uint32_t epochs,
                              uint32_t *first_epoch);

/* Marks the work queued so far. */
sw_status sw_cuda_mark(sw_session *session, void **event);
/* Whether the marked work has ended. If so, the event is destroyed. */
bool sw_cuda_passed(void *event);
/* Makes what is queued next wait for the work queued on `stream` so far. */
sw_status sw_cuda_follow(sw_session *session, void *stream);
