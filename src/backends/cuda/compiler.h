/* The CUDA back end's way from source to cubin. The session need not have been entered. */
#pragma once
#include "backends/backend.h"

sw_status sw_cuda_identify(sw_session *session, const sw_source *source, sw_buffer *identity);
/* `frame_bytes` is not 0 if the program's frames were moved into scratch; see frames.h. */
sw_status sw_cuda_compile(sw_session *session, const sw_source *source, sw_buffer *cubin,
                          size_t *frame_bytes);
