/* Memory on a GPU that has no stream-ordered pools, as a fraction of a virtual one may not. */
#pragma once
#include "backends/backend.h"

sw_status sw_unpooled_allocate(sw_session *session, size_t bytes, void **data);
/* Waits for the session's stream, and frees. If that is being captured, the graph keeps the memory
 * instead, until a call after its end. */
sw_status sw_unpooled_release(sw_session *session, void *data);
