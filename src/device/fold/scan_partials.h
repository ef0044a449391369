/* The down-sweep of a scan by tasks. Each task scans SW_FAN_IN of `partials_out` in place. It
 * starts from its predecessor's entry in the level above, `partials_in`, which has been scanned
 * already. */
#pragma once
#include "device/fold/partials.h"

SW_FUNCTION void finish(const sw_step *step, const int64_t *params, int64_t task,
                        const partial_t *total) {
    ((partial_t *)step->partials_out)[task] = *total;
}

SW_TASK(scan_partials) {
    partial_t *partials = (partial_t *)step->partials_out;
    const int64_t end = chunk_end(step, task, SW_FAN_IN);
    int64_t i = task * SW_FAN_IN;
    partial_t running = task ? ((const partial_t *)step->partials_in)[task - 1] : partials[i++];
    SW_SERIAL
    for (; i < end; i++) partials[i] = running = combine_partials(params, running, partials[i]);
}
