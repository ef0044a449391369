#include "engine/call.h"
#include "backends/cuda/gpu.h"
#include "base/numbers.h"
#include "base/process.h"
#include "engine/blob.h"
#include "engine/builder.h"
#include "engine/composite.h"
#include "engine/faults.h"
#include "engine/overlap.h"
#include "engine/undo/host.h"

void sw_call_begin(sw_call *call, const char *name, sw_queue queue) {
    call->name = name;
    call->queue = queue;
    call->count = 0;
    call->small_tiles = sw_option_value(SW_OPTION_SMALL_TILES);
    /* The params follow room for a step, so together they are the kernels' argument. */
    call->binder = (sw_binder){
        .arena = {.next = (char *)call->inline_arena, .left = sizeof call->inline_arena},
        .key = {.data = (char *)call->inline_key, .capacity = sizeof call->inline_key},
        .params = {.data = (char *)call->inline_params, .capacity = sizeof call->inline_params},
        .params_start = sizeof(sw_step),
    };
    sw_buffer_append(&call->binder.params, &(sw_step){0}, sizeof(sw_step));
    sw_buffer_word(&call->binder.params, 0);
}

sw_status sw_call_end(sw_call *call, sw_status status) {
    sw_arena_free(&call->binder.arena);
    sw_buffer_free(&call->binder.key);
    sw_buffer_free(&call->binder.params);
    return status == SW_OK ? SW_OK : sw_fail(status, "%s: %s", call->name, sw_last_error());
}

/* Asking the driver takes longer than the rest of a warm call, so its latest answers that an
 * address is a GPU's are remembered. */
static int locate(const void *address, int expected) {
    static _Thread_local struct {
        const void *address;
        int device;
    } known[13];
    size_t slot = (uintptr_t)address % SW_COUNT_OF(known);
    if (known[slot].address == address && known[slot].device == expected) return expected;
    int device = sw_cuda_locate(address);
    if (device >= 0) known[slot].address = address, known[slot].device = device;
    return device;
}

static sw_status check_devices(sw_call *call) {
    int device = call->queue.device;
    for (const sw_node *array = call->binder.arrays; array; array = array->next_array) {
        if (sw_is_proxy(array->iter->data))
            return sw_fail(
                SW_ERROR_VALUE,
                "argument '%s' is a build-time placeholder, which has no memory. Pass an array.",
                array->argument);
        if (array->iter->flags & SW_ON_QUEUE || array->lengths[0] == 0) continue;
        int found = locate(array->iter->data, device);
        if (found == device || found == SW_ANY_DEVICE) continue;
        sw_arena *arena = &call->binder.arena;
        return sw_fail(
            SW_ERROR_VALUE,
            "argument '%s' is in the memory of %s, but the call runs on %s. Copy it there.",
            array->argument, found == SW_CPU ? "the host" : sw_arena_print(arena, "GPU %d", found),
            device == SW_CPU ? "the CPU" : sw_arena_print(arena, "GPU %d", device));
    }
    return SW_OK;
}

/* Without `program`, the source goes to the queue's builder. */
static sw_status build(sw_call *call, sw_session *session, sw_composer *compose, bool portable,
                       sw_program **program) {
    sw_binder *binder = &call->binder;
    sw_limits limits = *session->limits;
    if (sw_blob_of(session))
        SW_TRY(sw_blob_limits(session->queue.blob, session->architecture, &limits));
    sw_emitter e = {.for_gpu = sw_on_gpu(session), .arena = &binder->arena};
    sw_recipe recipe = {0};
    sw_emit_define(&e, "SW_PARAM_COUNT", sw_next_param(binder));
    if (e.for_gpu && portable) sw_emit_define(&e, "SW_PORTABLE", 1);
    if (e.for_gpu) sw_emit_file(&e, "swath/block/intrinsics.cuh");
    sw_emit_file(&e, "device/launch.h");
    call->limits = &limits;
    sw_status status = compose(call, &e, &recipe);
    call->limits = NULL;
    recipe.is_unawaited = e.checks_for_nan && !e.checks_indices;
    e.checks_indices |= e.checks_for_nan;
    if (status == SW_OK) sw_emit_file(&e, recipe.family->source);
    if (sw_emitter_failed(&e)) status = sw_fail_for_memory();
    const sw_source source = {e.text.data, (const sw_op *const *)e.linked.data,
                              (int)(e.linked.size / sizeof(void *))};
    if (status == SW_OK)
        status = program ? sw_build_program(session, &binder->key, &recipe, &source,
                                            e.checks_indices, program)
                         : sw_builder_add(session, &source);
    sw_buffer_free(&e.text);
    sw_buffer_free(&e.linked);
    /* A build cannot tell whether the call will be made in place. */
    if (status == SW_OK && !program && e.checks_indices) return sw_undo_compile(call->queue);
    return status;
}

static sw_status run_program(sw_call *call, sw_session *session, sw_program *program) {
    sw_buffer *params = &call->binder.params;
    if (!program->checks_indices) return sw_run_plan(session, program, call);
    volatile uint32_t *word;
    SW_TRY(sw_fault_word(session, &word));
    memcpy(params->data + call->binder.params_start, &word, sizeof word);
    sw_status status = sw_run_plan(session, program, call);
    if (status == SW_ERROR_STOPPED) *word = 0;
    SW_TRY(status);
    if (!sw_on_gpu(session)) return sw_take_cpu_fault();
    sw_note_checked_call(!program->recipe.is_unawaited && !sw_cuda_is_capturing(session));
    return SW_OK;
}

typedef struct {
    sw_call *call;
    const sw_session *session;
    sw_program *program;
} only_step;

static sw_status run_as_step(sw_composite *composite, const void *arguments) {
    const only_step *step = arguments;
    sw_session session = *step->session;
    session.queue = composite->queue;
    sw_note_step(step->call->binder.arrays, true);
    return sw_end_step(composite, run_program(step->call, &session, step->program));
}

/* A call that may have to be undone becomes a composite of one step, unless it is a step already.
 */
static sw_status run_safely(sw_call *call, sw_session *session, sw_program *program) {
    const sw_node *arrays = call->binder.arrays;
    if (sw_note_step(arrays, program->checks_indices) || !program->checks_indices ||
        !sw_has_arrays_to_keep(arrays, call->queue.keeps_outputs))
        return run_program(call, session, program);
    return sw_run_steps(call->queue, run_as_step, &(only_step){call, session, program});
}

static sw_status run_in_session(sw_call *call, sw_session *session, sw_composer *compose) {
    sw_binder *binder = &call->binder;
    bool portable = sw_option_value(SW_OPTION_PORTABLE);
    const sw_blob *blob = sw_blob_of(session);
    int64_t context[] = {(intptr_t)compose, call->queue.device, 2 * portable + call->small_tiles,
                         blob ? (int64_t)blob->checksum | 1 : 0};
    sw_buffer_append(&binder->key, context, sizeof context);
    if (binder->key.failed || binder->params.failed) return sw_fail_for_memory();
    if (sw_on_gpu(session) && binder->params.size > SW_MAX_ARGUMENT_BYTES)
        return sw_fail(
            SW_ERROR_VALUE,
            "the values from the host take %zu bytes, and a GPU kernel takes at most %d. "
            "Pass the large ones as arrays on the GPU.",
            binder->params.size, SW_MAX_ARGUMENT_BYTES);
    if (call->queue.builder) return build(call, session, compose, portable, NULL);
    SW_TRY(check_devices(call));
    SW_TRY(sw_check_overlap(binder->arrays));
    sw_program *program = sw_find_program(&binder->key);
    if (!program) SW_TRY(build(call, session, compose, portable, &program));
    sw_status status = run_safely(call, session, program);
    sw_release_program(program);
    return status;
}

sw_status sw_call_run(sw_call *call, sw_composer *compose) {
    sw_session session;
    sw_note_checked_call(false);
    if (call->queue.builder) {
        session = sw_building_session(call->queue);
        return run_in_session(call, &session, compose);
    }
    SW_TRY(sw_enter(&session, call->queue));
    sw_status status = sw_take_earlier_fault(&session);
    if (status == SW_OK) status = run_in_session(call, &session, compose);
    sw_leave(&session);
    return status;
}
