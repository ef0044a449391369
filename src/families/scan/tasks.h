/* A reduce-then-scan by tasks. fold_items gives each chunk's total, the tree of partials.h and
 * scan_partials.h scans those, and scan_items scans each chunk from its predecessor's entry. */
#include "params.h"

#include "device/fold/check.h"
#include "device/fold/tasks.h"

#include "device/fold/scan_partials.h"

#if SW_CHECKS_FOLD
/* The loop through a chunk must arrive at the next one's prefix. The first chunk's entry is that
 * same loop's result. */
SW_FUNCTION void check_chunk(const sw_step *step, const int64_t *params, const acc_t *prefixes,
                             int64_t chunk, const acc_t *total) {
    const int64_t first = step->first + chunk * SW_CHUNK;
    if (chunk)
        CHECK_RANGE(params, *total, prefixes[chunk], prefixes[chunk - 1],
                    sw_make(item_range, first, SW_CHUNK, 1, first));
}

/* Only checks the chunks, whose scanned totals are in `partials_in`. */
SW_TASK(check_items) {
    const acc_t *prefixes = (const acc_t *)step->partials_in;
    acc_t totals[SW_CHUNKS_IN_STEP];
    const int count = fold_chunks(step, params, task, prefixes, totals);
    EACH_CHUNK(j)
    if (j < count) check_chunk(step, params, prefixes, task * SW_CHUNKS_IN_STEP + j, &totals[j]);
}
#endif

SW_TASK(scan_items) {
    const acc_t *prefixes = (const acc_t *)step->partials_in;
    const int64_t end = step->first + chunk_end(step, task, SW_CHUNK);
    int64_t i = step->first + task * SW_CHUNK;
    if (SW_STORES_ALL && i == end) return;
    acc_t running = task             ? prefixes[task - 1]
                    : HAS_SEED(step) ? SEED(step, params)
                                     : x_at(params, i);
    if (!task && !HAS_SEED(step)) {
        if (SW_STORES_ALL) out_put(params, i, running);
        i++;
    }
    SW_MAYBE_UNUSED const int64_t first = i;
#if SW_GATHERS_APART
    const acc_t before = running;
    acc_t gathered;
#endif
    SW_SERIAL
    for (; i < end; i++) {
        const acc_t item = x_at(params, i);
        if (SW_EXCLUSIVE) out_put(params, i, running);
#if SW_GATHERS_APART
        gathered = i == first ? item : combine(params, gathered, item);
        running = combine(params, before, gathered);
#else
        running = combine(params, running, item);
#endif
        if (!SW_EXCLUSIVE && SW_STORES_ALL) out_put(params, i, running);
    }
    if (task + 1 == step->groups) {
        if (step->carry_out) *(acc_t *)step->carry_out = running;
        if (!step->carry_out && !SW_STORES_ALL) out_put(params, 0, running);
        return;
    }
#if SW_CHECKS_FOLD
    check_chunk(step, params, prefixes, task, &running);
#endif
}
