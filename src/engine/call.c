#include "engine/call.h"
#include "base/numbers.h"
#include "base/process.h"
#include "engine/blob.h"
#include "engine/builder.h"
#include "engine/compose.h"
#include "engine/composite.h"
#include "engine/faults.h"
#include "engine/overlap.h"
#include "engine/undo/host.h"

void sw_call_begin(sw_call *call, const char *name, sw_queue queue) {
    call->name = name;
    call->queue = queue;
    call->count = 0;
    call->small_tiles = sw_option_value(SW_OPTION_SMALL_TILES);
    /* The parameters' buffer becomes the kernels' sw_launch, so it starts with space for a step. */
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
    int device = sw_gpu_backend.locate(address);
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

static sw_status add_to_build(const sw_request *request, sw_session *session) {
    sw_composition composition;
    sw_status status = sw_compose(request, session, &composition);
    if (status == SW_OK) status = sw_builder_add(session, &composition.source);
    sw_free_composition(&composition);
    /* A build cannot tell whether the call will be made in place, and so need undoing. */
    return status == SW_OK && composition.faults ? sw_undo_compile(session->queue) : status;
}

/* Finds the call's program in the cache, or builds it. Under the option `self_check`, a program
 * that is found is composed again. A difference means that the composer reads something that is not
 * in the key, which would otherwise run another call's kernels without a sign. */
static sw_status get_program(const sw_request *request, sw_session *session, sw_program **program) {
    const sw_buffer *key = &request->call->binder.key;
    *program = sw_find_program(key);
    if (*program && !request->checks_itself) return SW_OK;
    sw_composition composition;
    sw_status status = sw_compose(request, session, &composition);
    if (!*program) {
        if (status == SW_OK) status = sw_build_program(session, key, &composition, program);
    } else if (status != SW_ERROR_MEMORY &&
               (status != SW_OK || sw_fingerprint(&composition) != (*program)->fingerprint)) {
        status = sw_fail(SW_ERROR_COMPILE,
                         "self-check: two calls with one key compose %s differently, so its "
                         "composer reads something that is neither an option nor bound",
                         (*program)->recipe.kernels->source);
    }
    sw_free_composition(&composition);
    return status;
}

static sw_status run_program(const sw_request *request, sw_session *session, sw_program *program) {
    const sw_call *call = request->call;
    char *params = call->binder.params.data + call->binder.params_start;
    sw_plan plan = {.recipe = &program->recipe,
                    .constants = program->recipe.constants,
                    .options = request->options,
                    .operands = request->operands,
                    .args = params + request->param_count * sizeof(int64_t),
                    .count = call->count,
                    .arrays = call->binder.arrays,
                    .small_tiles = call->small_tiles,
                    .session = session,
                    .program = program,
                    .argument = call->binder.params.data,
                    .first_args = request->args,
                    .args_bytes = request->family->args_bytes,
                    .scatters = call->binder.scatters};
    if (!program->faults) return sw_run_plan(&plan, program);
    volatile uint32_t *word;
    SW_TRY(sw_fault_word(session, &word));
    memcpy(params, &word, sizeof word);
    sw_status status = sw_run_plan(&plan, program);
    if (status == SW_ERROR_STOPPED) *word = 0;
    SW_TRY(status);
    if (!sw_on_gpu(session)) return sw_take_cpu_fault();
    sw_note_checked_call(program->faults == SW_AWAITED_FAULTS &&
                         !session->backend->is_capturing(session));
    return SW_OK;
}

typedef struct {
    const sw_request *request;
    const sw_session *session;
    sw_program *program;
} only_step;

static sw_status run_as_step(sw_composite *composite, const void *arguments) {
    const only_step *step = arguments;
    sw_session session = *step->session;
    session.queue = composite->queue;
    sw_note_step(step->request->call->binder.arrays, true);
    return sw_end_step(composite, run_program(step->request, &session, step->program));
}

/* Undoing is the work of composites. So a call that may have to be undone becomes a composite of
 * one step, unless it is a step already. */
static sw_status run_safely(const sw_request *request, sw_session *session, sw_program *program) {
    const sw_call *call = request->call;
    const sw_node *arrays = call->binder.arrays;
    if (sw_note_step(arrays, program->faults) || !program->faults ||
        !sw_has_arrays_to_keep(arrays, call->queue.keeps_outputs))
        return run_program(request, session, program);
    return sw_run_steps(call->queue, run_as_step, &(only_step){request, session, program});
}

/* Adds the options and the process's settings to the key, and space for the args to the launch. */
static sw_status finish_binding(const sw_request *request, const sw_session *session) {
    const sw_call *call = request->call;
    const sw_family *family = request->family;
    sw_binder *binder = &request->call->binder;
    const sw_blob *blob = sw_blob_of(session);
    if (family->option_names)
        sw_bind_options(binder, family->option_names, request->options, family->options_bytes);
    int64_t context[] = {(intptr_t)family->compose, call->queue.device,
                         4 * request->checks_itself + 2 * request->is_portable + call->small_tiles,
                         blob ? (int64_t)blob->checksum | 1 : 0};
    sw_buffer_append(&binder->key, context, sizeof context);
    for (size_t bytes = 0; bytes < family->args_bytes; bytes += sizeof(int64_t))
        sw_buffer_word(&binder->params, 0);
    if (binder->key.failed || binder->params.failed || binder->arena.failed)
        return sw_fail_for_memory();
    if (!sw_on_gpu(session) || binder->params.size <= SW_MAX_ARGUMENT_BYTES) return SW_OK;
    return sw_fail(SW_ERROR_VALUE,
                   "the values from the host take %zu bytes, and a GPU kernel takes at most %d. "
                   "Pass the large ones as arrays on the GPU.",
                   binder->params.size, SW_MAX_ARGUMENT_BYTES);
}

static sw_status run_in_session(const sw_request *request, sw_session *session) {
    SW_TRY(finish_binding(request, session));
    if (session->queue.builder) return add_to_build(request, session);
    SW_TRY(check_devices(request->call));
    SW_TRY(sw_check_overlap(request->call->binder.arrays));
    sw_program *program;
    sw_status status = get_program(request, session, &program);
    if (status == SW_OK) status = run_safely(request, session, program);
    if (program) sw_release_program(program);
    return status;
}

sw_status sw_call_run(sw_call *call, const sw_family *family, const void *options, void *operands,
                      const void *args) {
    const sw_request request = {.call = call,
                                .family = family,
                                .options = options,
                                .args = args,
                                .operands = operands,
                                .param_count = sw_next_param(&call->binder),
                                .is_portable = sw_option_value(SW_OPTION_PORTABLE),
                                .checks_itself = sw_option_value(SW_OPTION_SELF_CHECK)};
    sw_session session;
    sw_note_checked_call(false);
    if (call->queue.builder) {
        session = sw_building_session(call->queue);
        return run_in_session(&request, &session);
    }
    SW_TRY(sw_enter(&session, call->queue));
    sw_status status = sw_take_earlier_fault(&session);
    if (status == SW_OK) status = run_in_session(&request, &session);
    sw_leave(&session);
    return status;
}
