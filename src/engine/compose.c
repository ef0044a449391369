#include "engine/compose.h"
#include "base/hash.h"
#include "device/launch.h"
#include "engine/blob.h"

static sw_status emit_body(const sw_request *request, sw_emitter *e, sw_recipe *recipe) {
    if (e->for_gpu) sw_emit_file(e, "swath/block/intrinsics.cuh");
    sw_emit_file(e, "device/step.h");
    for (const sw_bound_options *bound = request->call->binder.options; bound; bound = bound->next)
        sw_emit_constants(e, bound->names, bound->values);
    SW_TRY(request->family->compose(request->options, request->operands, e, recipe));
    const struct {
        SW_MEMBERS(SW_LAUNCH_CONSTANTS)
    } constants = {.param_count = request->param_count, .threads = recipe->threads};
    SW_EMIT_CONSTANTS(e, SW_LAUNCH_CONSTANTS, &constants);
    sw_emit_file(e, recipe->kernels->source);
    return SW_OK;
}

sw_status sw_compose(const sw_request *request, const sw_session *session, sw_composition *result) {
    sw_binder *binder = &request->call->binder;
    memset(result, 0, sizeof *result); /* The recipe's padding is hashed too. */
    sw_limits limits = *session->limits;
    if (sw_blob_of(session))
        SW_TRY(sw_blob_limits(session->queue.blob, session->architecture, &limits));
    sw_emitter e = {.for_gpu = sw_on_gpu(session),
                    .limits = &limits,
                    .small_tiles = request->call->small_tiles,
                    .arrays = binder->arrays,
                    .arena = &binder->arena};
    sw_status status = emit_body(request, &e, &result->recipe);
    sw_buffer_print(&result->text, "#define SW_COMPOSED\n");
    if (e.for_gpu && request->is_portable)
        sw_buffer_print(&result->text, "#define SW_PORTABLE 1\n");
    /* NVRTC has no such warning, so the emulator's compiler gives it for GPU programs. */
    if (!e.for_gpu && request->checks_itself)
        sw_buffer_print(&result->text, "#pragma GCC diagnostic error \"-Wundef\"\n");
    bool is_whole = sw_emitter_finish(&e, &result->text);
    result->linked = e.linked;
    result->faults = e.reports_faults       ? SW_AWAITED_FAULTS
                     : e.reports_nan_faults ? SW_UNAWAITED_FAULTS
                                            : SW_NO_FAULTS;
    result->source = (sw_source){result->text.data, (const sw_op *const *)e.linked.data,
                                 (int)(e.linked.size / sizeof(void *))};
    return is_whole ? status : sw_fail_for_memory();
}

void sw_free_composition(sw_composition *composition) {
    sw_buffer_free(&composition->text);
    sw_buffer_free(&composition->linked);
}

uint64_t sw_fingerprint(const sw_composition *composition) {
    uint64_t hash = sw_hash(&composition->recipe, sizeof composition->recipe, composition->faults);
    return sw_hash(composition->text.data, composition->text.size, hash);
}
