/* An elementwise map as a plain loop over each chunk, which a CPU's compiler vectorises. */
#include "params.h"

#include "device/task.h"

SW_TASK(map_items) {
    const int64_t end = chunk_end(step, task, SW_CHUNK);
    SW_ITEMS_ARE_INDEPENDENT
    for (int64_t i = task * SW_CHUNK; i < end; i++) out_put(params, i, x_at(params, i));
}
