/* Allocation, freeing and lifetimes that are safe during the capture of a CUDA graph. */
#pragma once
#include "backends/backend.h"

/* Arranges for ended(context) to be called once the graph that the session's stream is capturing is
 * destroyed and its launches have finished. On failure it is never called. The call may come from
 * any thread, and must neither block nor use CUDA. */
sw_status sw_cuda_watch_graph(sw_session *session, void (*ended)(void *), void *context);

/* Allocates with cuMemAlloc(), so the memory exists at once and outlives a graph's launches. A
 * stream-ordered allocation would be captured, and made anew by each launch. */
sw_status sw_cuda_allocate_lasting(sw_session *session, size_t bytes, void **data);

/* Frees memory in stream order, without invalidating any capture in progress. False if that is not
 * possible now, and must be tried again later. */
bool sw_cuda_free_beside_captures(sw_session *session, void *data);
