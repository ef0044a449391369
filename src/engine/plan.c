#include "engine/plan.h"
#include "base/numbers.h"

enum { SCRATCH_ALIGNMENT = 16 };

void *sw_plan_scratch(sw_plan *plan, int64_t bytes) {
    size_t start = plan->scratch_bytes;
    plan->scratch_bytes += (size_t)sw_round_up(bytes, SCRATCH_ALIGNMENT);
    return plan->scratch && bytes ? plan->scratch + start : NULL;
}

void sw_plan_look_back_state(sw_plan *plan, int64_t bytes, sw_step *step) {
    plan->look_back_bytes = (size_t)sw_max((int64_t)plan->look_back_bytes, bytes);
    step->look_back_state = plan->look_back_state;
    step->epoch = plan->epochs++;
}

void sw_plan_launch_as(sw_plan *plan, int kernel, int64_t blocks, int threads, int shared_bytes,
                       const sw_step *step) {
    plan->most_threads = sw_max(plan->most_threads, blocks * threads);
    plan->most_block_threads = (int)sw_max(plan->most_block_threads, threads);
    if (plan->is_sizing || plan->status != SW_OK || step->groups == 0) return;
    sw_module module = plan->program->module;
    module.threads = threads, module.shared_bytes = shared_bytes, module.frames = plan->frames;
    memcpy(plan->argument, step, sizeof *step);
    plan->status = plan->session->backend->launch(plan->session, &module, kernel,
                                                  sw_on_gpu(plan->session) ? blocks : step->groups,
                                                  plan->argument);
}

void sw_plan_launch(sw_plan *plan, int kernel, int64_t blocks, const sw_step *step) {
    sw_plan_launch_as(plan, kernel, blocks, plan->recipe->threads, plan->recipe->shared_bytes,
                      step);
}

/* Gives each written take whose indices may repeat an empty table of places. */
static void plan_scatters(sw_plan *plan) {
    int64_t *params = (int64_t *)((sw_step *)plan->argument + 1);
    for (const sw_node *take = plan->scatters; take; take = take->next_scatter) {
        int64_t bytes = take->slots * SW_CLAIM_BYTES;
        void *table = sw_plan_scratch(plan, bytes);
        params[take->param + SW_TABLE_PARAM] = (intptr_t)table;
        if (table && plan->status == SW_OK)
            plan->status = plan->session->backend->clear(plan->session, table, (size_t)bytes);
    }
}

sw_status sw_take_scratch(sw_session *session, size_t bytes, void **data) {
    const sw_queue *queue = &session->queue;
    if (bytes == 0) return SW_OK;
    if (queue->scratch) {
        *data = queue->scratch->data;
        if (queue->scratch->size >= bytes && (uintptr_t)*data % SCRATCH_ALIGNMENT == 0)
            return SW_OK;
        return sw_fail(SW_ERROR_MEMORY,
                       "the scratch must have %zu bytes and be aligned to %d; it has %zu at %p",
                       bytes, SCRATCH_ALIGNMENT, queue->scratch->size, *data);
    }
    if (!queue->allocator) return session->backend->take_scratch(session, bytes, data);
    *data = queue->allocator->allocate(queue->allocator->context, bytes, queue->stream);
    if (*data) return SW_OK;
    return sw_fail(SW_ERROR_MEMORY, "the queue's allocator refused %zu bytes of scratch", bytes);
}

sw_status sw_give_back_scratch(sw_session *session, void *data) {
    const sw_queue *queue = &session->queue;
    if (!data || queue->scratch) return SW_OK;
    if (!queue->allocator) return session->backend->give_back_scratch(session, data);
    queue->allocator->release(queue->allocator->context, data, queue->stream);
    return SW_OK;
}

/* Adds space for the GPU threads' frames after the planner's scratch. A launch that the planner
 * leaves out while sizing fits in it too, if its blocks are no larger than the recipe's. */
static size_t plan_frames(sw_plan *sizing) {
    int block_threads = (int)sw_max(sizing->most_block_threads, sizing->recipe->threads);
    size_t bytes = sizing->session->backend->size_frames(
        sizing->session, sizing->program->module.frame_bytes, sizing->most_threads, block_threads);
    sw_plan_scratch(sizing, (int64_t)bytes);
    return bytes;
}

static void run_pass(sw_plan *plan) {
    if (plan->first_args)
        memcpy(plan->args, plan->first_args, plan->args_bytes);
    else
        memset(plan->args, 0, plan->args_bytes);
    plan_scatters(plan);
    plan->recipe->kernels->plan(plan);
}

sw_status sw_run_plan(sw_plan *plan, sw_program *program) {
    sw_session *session = plan->session;
    const sw_backend *backend = session->backend;
    const sw_queue *queue = &session->queue;
    sw_plan sizing = *plan;
    sizing.is_sizing = true;
    run_pass(&sizing);
    size_t frames_start = sizing.scratch_bytes;
    if (backend->size_frames && program->module.frame_bytes)
        plan->frames.size = plan_frames(&sizing);
    if (queue->scratch && !queue->scratch->data) {
        queue->scratch->size =
            (size_t)sw_max(1, (int64_t)(sizing.scratch_bytes + sizing.look_back_bytes));
        return SW_OK;
    }

    bool capturing = backend->is_capturing(session);
    if (capturing && !atomic_exchange(&program->pinned, true)) program->users++;
    /* A stream's own look-back state needs no clearing, as each launch has a new epoch. A graph
     * replays its epochs, and the caller's memory holds anything, so there it is cleared scratch.
     */
    if (sizing.look_back_bytes && !capturing && !queue->scratch && !queue->allocator)
        plan->look_back_state =
            backend->look_back_state(session, sizing.look_back_bytes, sizing.epochs, &plan->epochs);
    size_t state_in_scratch = plan->look_back_state ? 0 : sizing.look_back_bytes;
    void *scratch = NULL;
    SW_TRY(sw_take_scratch(session, sizing.scratch_bytes + state_in_scratch, &scratch));
    plan->scratch = scratch;
    if (scratch && plan->frames.size) plan->frames.data = plan->scratch + frames_start;
    if (scratch && state_in_scratch) {
        plan->look_back_state = plan->scratch + sizing.scratch_bytes;
        plan->epochs = 1;
        plan->status = backend->clear(session, plan->look_back_state, state_in_scratch);
    }
    run_pass(plan);
    sw_status released = sw_give_back_scratch(session, scratch);
    return plan->status != SW_OK ? plan->status : released;
}

static void plan_nothing(sw_plan *plan) { (void)plan; }

const sw_kernels sw_no_kernels = {"device/step.h", {NULL}, plan_nothing};
