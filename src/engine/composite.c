#include "engine/composite.h"
#include "base/numbers.h"
#include "engine/call.h"
#include "engine/faults.h"
#include "engine/undo/host.h"

enum { ALIGNMENT = 256 };

static _Thread_local uintptr_t depth; /* Of the composites that this thread is in. */
static _Thread_local sw_undo *noting; /* The outermost one's, while it is sizing. */

sw_iter sw_temporary(sw_composite *composite, const sw_type *type, int64_t count) {
    sw_iter array = sw_array((void *)(composite->memory + composite->used), type, count);
    array.flags = SW_ON_QUEUE | SW_OWNS_PADDING;
    /* No device has this much, and a few of them still add up without overflow. */
    composite->used += (size_t)sw_round_up(sw_min(count, 1LL << 52) * type->size, ALIGNMENT);
    return array;
}

sw_status sw_end_step(sw_composite *composite, sw_status status) {
    if (composite->step_scratch.size > composite->most_for_a_step)
        composite->most_for_a_step = composite->step_scratch.size;
    composite->reports_faults |= sw_has_checked_call();
    return status;
}

bool sw_note_step(const sw_node *arrays, bool checks) {
    if (noting) sw_undo_add(noting, arrays, checks);
    return depth > 0;
}

static sw_status size_steps(sw_composite *sizing, sw_steps *steps, const void *arguments,
                            sw_undo *undo) {
    if (depth > 1) return steps(sizing, arguments);
    noting = undo;
    sw_status status = steps(sizing, arguments);
    noting = NULL;
    SW_TRY(status);
    if (undo->arena.failed) return sw_fail_for_memory();
    return sw_undo_bytes(undo) ? sw_undo_compile(sizing->queue) : SW_OK;
}

static sw_status run_steps(sw_composite *composite, sw_steps *steps, const void *arguments,
                           const sw_undo *undo, sw_session *session, void *saved) {
    if (!sw_undo_bytes(undo)) return steps(composite, arguments);
    SW_TRY(sw_undo_save(undo, session, saved));
    return sw_undo_finish(undo, session, saved, steps(composite, arguments));
}

static sw_status run(sw_queue queue, sw_steps *steps, const void *arguments, sw_undo *undo) {
    sw_composite sizing = {.queue = queue, .memory = depth << SW_TEMPORARY_SHIFT};
    sizing.queue.scratch = &sizing.step_scratch;
    SW_TRY(size_steps(&sizing, steps, arguments, undo));
    if (queue.builder) return SW_OK;
    size_t own_bytes = sizing.used + sw_undo_bytes(undo);
    size_t bytes = own_bytes + (queue.scratch ? sizing.most_for_a_step : 0);
    if (queue.scratch && !queue.scratch->data) {
        queue.scratch->size = (size_t)sw_max(1, (int64_t)bytes);
        return SW_OK;
    }

    sw_session session;
    void *memory = NULL;
    SW_TRY(sw_enter(&session, queue));
    sw_status status = sw_take_scratch(&session, bytes, &memory);
    if (status == SW_OK) {
        sw_composite composite = {.queue = queue, .memory = (uintptr_t)memory};
        composite.step_scratch =
            (sw_scratch){(void *)(composite.memory + own_bytes), sizing.most_for_a_step};
        if (queue.scratch) composite.queue.scratch = &composite.step_scratch;
        sw_hold_faults(true);
        status = run_steps(&composite, steps, arguments, undo, &session,
                           (void *)(composite.memory + sizing.used));
        sw_hold_faults(false);
        sw_note_checked_call(composite.reports_faults);
        sw_status released = sw_give_back_scratch(&session, memory);
        if (status == SW_OK) status = released;
    }
    sw_leave(&session);
    return status;
}

sw_status sw_run_steps(sw_queue queue, sw_steps *steps, const void *arguments) {
    int64_t inline_arena[256];
    sw_undo undo = {.keeps_all = queue.keeps_outputs,
                    .arena = {.next = (char *)inline_arena, .left = sizeof inline_arena}};
    depth++;
    sw_status status = run(queue, steps, arguments, &undo);
    depth--;
    sw_arena_free(&undo.arena);
    return status;
}

sw_status sw_run_composite(const char *name, sw_queue queue, sw_steps *steps,
                           const void *arguments) {
    sw_status status = sw_run_steps(queue, steps, arguments);
    if (status == SW_OK) return SW_OK;
    /* A step's message starts with its own name, which would mean nothing to the caller. */
    const char *message = sw_last_error();
    size_t word = strcspn(message, " ");
    return sw_fail(status, "%s: %s", name,
                   word && message[word - 1] == ':' ? message + word + 1 : message);
}
