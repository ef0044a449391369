/* Compiles a GPU program with NVRTC, and with nvJitLink if it has LTO-IR operators. A program that
 * turns out to have a large stack is compiled again, so that its frames can be moved to scratch. */
#include "backends/cuda/compiler.h"
#include "backends/cuda/frames.h"
#include "backends/cuda/nvjitlink.h"

/* The macro that makes device/large.cuh keep large records in stack frames, which can be moved, and
 * not in registers. */
#define RECORDS_IN_MEMORY "SW_RECORDS_IN_MEMORY"

/* How large a stack of nothing but register spills may grow. A record of a few KiB that an operator
 * only selects is several times as fast in registers, even though they spill. */
enum { MOST_SPILLED_BYTES = 4096 };

static sw_status choose_nvrtc(const sw_session *session, sw_nvrtc *nvrtc) {
    return sw_nvrtc_choose(session->architecture, session->queue.builder, nvrtc);
}

sw_status sw_cuda_identify(sw_session *session, const sw_source *source, sw_buffer *identity) {
    sw_nvrtc nvrtc;
    SW_TRY(choose_nvrtc(session, &nvrtc));
    sw_nvrtc_identify(&nvrtc, identity);
    return source->linked_count ? sw_nvjitlink_identify(&nvrtc, identity) : SW_OK;
}

static bool has_large_stack(const sw_buffer *cubin) {
    return sw_stack_bytes(cubin) > SW_USUAL_STACK_BYTES;
}

/* Whether the variables, as opposed to spills, are a large enough part of the stack to be worth
 * moving. */
static bool has_large_frames(char *ptx) { return sw_frame_bytes(ptx) > SW_USUAL_STACK_BYTES / 2; }

/* Replaces `cubin` by one with its frames in scratch. If they cannot be moved, the original stays,
 * which costs only memory. */
static sw_status move_frames(const sw_nvrtc *nvrtc, char *ptx, sw_buffer *cubin,
                             size_t *frame_bytes) {
    sw_buffer moved = {0}, assembled = {0};
    size_t bytes = sw_move_frames(ptx, &moved);
    sw_status status = moved.failed ? sw_fail_for_memory() : SW_OK;
    if (status == SW_OK && bytes) status = sw_nvrtc_assemble(nvrtc, moved.data, &assembled);
    if (status == SW_OK && bytes) {
        *frame_bytes = bytes;
        cubin->size = 0;
        sw_buffer_append(cubin, assembled.data, assembled.size);
    }
    sw_buffer_free(&moved);
    sw_buffer_free(&assembled);
    return status == SW_ERROR_COMPILE ? SW_OK : status;
}

/* Compiles to a cubin and its PTX. nvJitLink needs a second pass for PTX, so with LTO-IR operators
 * `ptx` is filled only if the stack is large. */
static sw_status compile(const sw_nvrtc *nvrtc, const sw_source *source, sw_buffer *cubin,
                         sw_buffer *ptx) {
    cubin->size = ptx->size = 0;
    if (!source->linked_count) return sw_nvrtc_compile(nvrtc, source->text, cubin, ptx);
    SW_TRY(sw_nvjitlink_compile(nvrtc, source, false, cubin));
    return has_large_stack(cubin) ? sw_nvjitlink_compile(nvrtc, source, true, ptx) : SW_OK;
}

/* Compiles again with RECORDS_IN_MEMORY defined. Otherwise large records spill from registers, and
 * spills do not appear in PTX, so they could not be moved. */
static sw_status compile_with_records_in_memory(const sw_nvrtc *nvrtc, const sw_source *source,
                                                sw_buffer *cubin, sw_buffer *ptx) {
    sw_buffer text = {0};
    sw_buffer_print(&text, "#define " RECORDS_IN_MEMORY "\n%s", source->text);
    const sw_source changed = {text.data, source->linked, source->linked_count};
    sw_status status = text.failed ? sw_fail_for_memory() : compile(nvrtc, &changed, cubin, ptx);
    sw_buffer_free(&text);
    return status;
}

sw_status sw_cuda_compile(sw_session *session, const sw_source *source, sw_buffer *cubin,
                          size_t *frame_bytes) {
    sw_nvrtc nvrtc;
    *frame_bytes = 0;
    SW_TRY(choose_nvrtc(session, &nvrtc));
    SW_TRY(sw_nvjitlink_check(&nvrtc, source));
    sw_buffer ptx = {0};
    sw_status status = compile(&nvrtc, source, cubin, &ptx);
    if (status == SW_OK && has_large_stack(cubin) && strstr(source->text, RECORDS_IN_MEMORY) &&
        (sw_stack_bytes(cubin) > MOST_SPILLED_BYTES || has_large_frames(ptx.data)))
        status = compile_with_records_in_memory(&nvrtc, source, cubin, &ptx);
    if (status == SW_OK && has_large_stack(cubin) && has_large_frames(ptx.data))
        status = move_frames(&nvrtc, ptx.data, cubin, frame_bytes);
    sw_buffer_free(&ptx);
    return status;
}
