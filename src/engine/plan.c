/* Gives a planner its scratch and boards, and makes its launches. */
#include "backends/cuda/gpu.h"
#include "base/numbers.h"
#include "engine/call.h"

enum { SCRATCH_ALIGNMENT = 16 };

void *sw_plan_scratch(sw_plan *plan, int64_t bytes) {
    size_t start = plan->scratch_bytes;
    plan->scratch_bytes += (size_t)sw_round_up(bytes, SCRATCH_ALIGNMENT);
    return plan->scratch && bytes ? plan->scratch + start : NULL;
}

void sw_plan_look_back_state(sw_plan *plan, int64_t bytes, sw_step *step) {
    plan->state_bytes = (size_t)sw_max((int64_t)plan->state_bytes, bytes);
    step->board = plan->board;
    step->epoch = plan->epochs++;
}

void sw_plan_launch_as(sw_plan *plan, int kernel, int64_t blocks, int threads, int shared_bytes,
                       const sw_step *step) {
    plan->most_threads = sw_max(plan->most_threads, blocks * threads);
    plan->most_block_threads = (int)sw_max(plan->most_block_threads, threads);
    if (!plan->in_earnest || plan->status != SW_OK || step->groups == 0) return;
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
    for (const sw_node *take = plan->call->binder.scatters; take; take = take->next_scatter) {
        int64_t bytes = take->slots * SW_CLAIM_BYTES;
        void *table = sw_plan_scratch(plan, bytes);
        params[take->param + SW_TABLE_PARAM] = (intptr_t)table;
        if (!table || plan->status != SW_OK) continue;
        if (sw_on_gpu(plan->session))
            plan->status = sw_cuda_clear(plan->session, table, (size_t)bytes);
        else
            memset(table, 0, (size_t)bytes);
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
    if (!queue->allocator) return session->backend->allocate(session, bytes, data);
    *data = queue->allocator->allocate(queue->allocator->context, bytes, queue->stream);
    if (*data) return SW_OK;
    return sw_fail(SW_ERROR_MEMORY, "the queue's allocator refused %zu bytes of scratch", bytes);
}

sw_status sw_give_back_scratch(sw_session *session, void *data) {
    const sw_queue *queue = &session->queue;
    if (!data || queue->scratch) return SW_OK;
    if (!queue->allocator) return session->backend->release(session, data);
    queue->allocator->release(queue->allocator->context, data, queue->stream);
    return SW_OK;
}

/* Adds room for the threads' frames after the planner's scratch. A launch that the planner makes
 * only in earnest fits in it too, if its blocks are no larger than the recipe's. */
static size_t plan_frames(sw_plan *sizing) {
    int block_threads = (int)sw_max(sizing->most_block_threads, sizing->recipe->threads);
    size_t bytes = sw_cuda_room_for_frames(sizing->session, sizing->program->module.frame_bytes,
                                           sizing->most_threads, block_threads);
    sw_plan_scratch(sizing, (int64_t)bytes);
    return bytes;
}

sw_status sw_run_plan(sw_session *session, sw_program *program, const sw_call *call) {
    const sw_queue *queue = &session->queue;
    sw_plan sizing = {.recipe = &program->recipe,
                      .call = call,
                      .count = call->count,
                      .session = session,
                      .program = program,
                      .argument = call->binder.params.data};
    sw_plan plan = sizing;
    plan_scatters(&sizing);
    program->recipe.family->plan(&sizing);
    size_t frames_start = sizing.scratch_bytes;
    if (sw_on_gpu(session) && program->module.frame_bytes) plan.frames.size = plan_frames(&sizing);
    if (queue->scratch && !queue->scratch->data) {
        queue->scratch->size =
            (size_t)sw_max(1, (int64_t)(sizing.scratch_bytes + sizing.state_bytes));
        return SW_OK;
    }

    /* A graph replays its epochs, and scratch holds anything, so a board there is cleared first. */
    bool capturing = sw_on_gpu(session) && sw_cuda_is_capturing(session);
    if (capturing && !atomic_exchange(&program->pinned, true)) program->users++;
    if (sizing.state_bytes && !capturing && !queue->scratch && !queue->allocator)
        plan.board =
            sw_cuda_look_back_state(session, sizing.state_bytes, sizing.epochs, &plan.epochs);
    size_t state_in_scratch = plan.board ? 0 : sizing.state_bytes;
    void *scratch = NULL;
    SW_TRY(sw_take_scratch(session, sizing.scratch_bytes + state_in_scratch, &scratch));
    plan.scratch = scratch;
    if (scratch && plan.frames.size) plan.frames.data = plan.scratch + frames_start;
    if (scratch && state_in_scratch) {
        plan.board = plan.scratch + sizing.scratch_bytes;
        plan.epochs = 1;
        plan.status = sw_cuda_clear(session, plan.board, state_in_scratch);
    }
    plan.in_earnest = true;
    plan_scatters(&plan);
    program->recipe.family->plan(&plan);
    sw_status released = sw_give_back_scratch(session, scratch);
    return plan.status != SW_OK ? plan.status : released;
}
