/* The CUDA back end's `identify` and `compile`. Neither needs an entered session, so they also
 * serve ahead-of-time builds with no GPU. */
#pragma once
#include "backends/backend.h"

/* Appends the compilers' versions and options, for the disk cache's key. */
sw_status sw_cuda_identify(sw_session *session, const sw_source *source, sw_buffer *identity);
/* Compiles a program to a cubin. Sets `frame_bytes` to the scratch that each thread needs if its
 * stack frames were moved there (frames.h), and otherwise to 0. */
sw_status sw_cuda_compile(sw_session *session, const sw_source *source, sw_buffer *cubin,
                          size_t *frame_bytes);
