/* An algorithm that is a series of calls of others, with arrays of its own between them.
 *
 * The steps run twice. The first time they only check, compile and size their scratch, so a step
 * that would fail on the host does before any has written. */
#pragma once
#include "base/error.h"

typedef struct {
    sw_queue queue; /* For the steps. */

    /* The engine's. */
    uintptr_t memory;
    size_t used, most_for_a_step;
    sw_scratch step_scratch;
    bool checks_indices;
} sw_composite;

typedef sw_status sw_steps(sw_composite *composite, const void *arguments);

sw_status sw_run_composite(const char *name, sw_queue queue, sw_steps *steps,
                           const void *arguments);
/* An array that lasts until the last step. Its items start unset. */
sw_iter sw_temporary(sw_composite *composite, const sw_type *type, int64_t count);

sw_status sw_end_step(sw_composite *composite, sw_status status);
#define SW_STEP(composite, call) SW_TRY(sw_end_step(composite, call))
