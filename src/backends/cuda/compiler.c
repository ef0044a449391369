#include "backends/cuda/compiler.h"
#include "backends/cuda/frames.h"
#include "backends/cuda/nvjitlink.h"

/* Makes device/large.cuh keep records in memory, where they can be moved. */
#define RECORDS_IN_MEMORY "SW_RECORDS_IN_MEMORY"

/* A record of a few KiB that an operator only selects is several times as fast in registers, even
 * though they spill. So a stack of nothing but spills is let grow this far. */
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

/* Small ones are not what makes a stack large, so moving them would gain nothing. */
static bool has_large_frames(char *ptx) { return sw_frame_bytes(ptx) > SW_USUAL_STACK_BYTES / 2; }

/* The cubin stays as it is if its frames cannot be moved, which costs only memory. */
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

/* The linker gives PTX only in a run of its own, so `ptx` is sure to be set only if the stack is
 * large. */
static sw_status compile(const sw_nvrtc *nvrtc, const sw_source *source, sw_buffer *cubin,
                         sw_buffer *ptx) {
    cubin->size = ptx->size = 0;
    if (!source->linked_count) return sw_nvrtc_compile(nvrtc, source->text, cubin, ptx);
    SW_TRY(sw_nvjitlink_compile(nvrtc, source, false, cubin));
    return has_large_stack(cubin) ? sw_nvjitlink_compile(nvrtc, source, true, ptx) : SW_OK;
}

/* Large records that are kept in registers spill onto the stack, where only the assembler sees
 * them, so they could not be moved. */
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
