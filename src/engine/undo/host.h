/* Keeps a call's outputs as they were if one of its kernels reports a fault.
 *
 * The outputs' bytes are saved in scratch before the call, and put back after it. A GPU decides
 * that by itself, so nothing waits and a graph can capture it all. */
#pragma once
#include "backends/backend.h"
#include "model/node.h"

/* Starts zeroed, but for `keeps_all` and any storage for the arena. */
typedef struct {
    bool keeps_all; /* Every output is kept, and not only those that are inputs too. */
    bool checks;    /* Some kernel may report a fault. */
    sw_arena arena;
    sw_node *inputs, *kept;
} sw_undo;

/* Whether a call of one step, with these arrays, has any to keep. */
bool sw_has_arrays_to_keep(const sw_node *arrays, bool keeps_all);
/* Adds the arrays of the call's next step, apart from a composite's temporaries. */
void sw_undo_add(sw_undo *undo, const sw_node *arrays, bool checks);
/* The scratch that sw_undo_save() needs, or 0 if there is nothing to undo. */
size_t sw_undo_bytes(const sw_undo *undo);

/* Saves the kept arrays in `memory`, before the steps. */
sw_status sw_undo_save(const sw_undo *undo, sw_session *session, void *memory);
/* Restores them if the steps have failed. Returns the steps' `status`, unless restoring fails too.
 */
sw_status sw_undo_finish(const sw_undo *undo, sw_session *session, void *memory, sw_status status);
/* Only compiles the kernels, on a queue that sizes scratch or builds a blob. */
sw_status sw_undo_compile(sw_queue queue);
