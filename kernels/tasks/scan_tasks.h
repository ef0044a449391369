/* Each chunk starts from its predecessor's entry among the scanned partial results, `from`. */
#include "tasks/fold_tasks.h"
#include "tasks/scan_partials.h"

SW_TASK(scan_items) {
    const int64_t end = chunk_end(step, task, SW_CHUNK);
    int64_t i = task * SW_CHUNK;
    acc_t running;
    if (task) {
        running = ((const acc_t *)step->from)[task - 1];
    } else if (SW_HAS_INIT) {
        running = init_of(w, 0);
    } else {
        running = x_at(w, i);
        out_put(w, i++, running);
    }
#if SW_ROUNDS
    /* Small items would be lost, one by one, in a large running total; so they gather apart. */
    const acc_t before = running;
    acc_t gathered;
    const int64_t first = i;
#endif
    SW_SERIAL
    for (; i < end; i++) {
        const acc_t item = x_at(w, i);
        if (SW_EXCLUSIVE) out_put(w, i, running);
#if SW_ROUNDS
        gathered = i == first ? item : combine(w, gathered, item);
        running = combine(w, before, gathered);
#else
        running = combine(w, running, item);
#endif
        if (!SW_EXCLUSIVE) out_put(w, i, running);
    }
}
