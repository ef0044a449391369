/* An algorithm that is a series of calls of others, with arrays of its own between them.
 *
 * The steps run twice. The first time they only check, compile and size their scratch, so a step
 * that would fail on the host does before any has written. That pass also finds the outputs that
 * undo/host.h must keep. */
#pragma once
#include "model/node.h"

typedef struct {
    sw_queue queue; /* For the steps. */

    /* The engine's. */
    uintptr_t memory;
    size_t used, most_for_a_step;
    sw_scratch step_scratch;
    bool reports_faults;
} sw_composite;

typedef sw_status sw_steps(sw_composite *composite, const void *arguments);

/* Runs the steps, and puts `name` in place of a failed step's own in its message. */
sw_status sw_run_composite(const char *name, sw_queue queue, sw_steps *steps,
                           const void *arguments);
/* sw_run_composite() that leaves the steps' messages as they are. */
sw_status sw_run_steps(sw_queue queue, sw_steps *steps, const void *arguments);
/* Tells any composite that this thread is in about its step. False if there is none. */
bool sw_note_step(const sw_node *arrays, bool checks);

/* An array that lasts until the last step. Its items start unset. */
sw_iter sw_temporary(sw_composite *composite, const sw_type *type, int64_t count);

/* While sizing, temporaries are at addresses that no memory has, nor an outer composite. */
enum { SW_TEMPORARY_SHIFT = 60 };
static inline bool sw_is_temporary(const void *data) {
    return (uintptr_t)data >> SW_TEMPORARY_SHIFT != 0;
}

/* Wraps each call that the steps make, and returns from them if it fails. */
sw_status sw_end_step(sw_composite *composite, sw_status status);
#define SW_STEP(composite, call) SW_TRY(sw_end_step(composite, call))
