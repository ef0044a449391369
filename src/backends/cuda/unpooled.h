/* Scratch on a GPU without stream-ordered memory pools, such as some virtual GPUs. */
#pragma once
#include "backends/backend.h"

/* Allocates GPU memory that is usable at once, even during a capture. */
sw_status sw_unpooled_allocate(sw_session *session, size_t bytes, void **data);
/* Waits for the session's stream, and frees the memory. If the stream is being captured, the graph
 * keeps the memory instead, and the first call after the graph's destruction frees it. */
sw_status sw_unpooled_release(sw_session *session, void *data);
