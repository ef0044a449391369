/* The format of an ahead-of-time build.
 *
 * A blob finds a binary by its whole source, as the disk cache does. So a call that uses one still
 * writes its source, for the limits that the blob was built with, and only the compiler is left
 * out. */
#pragma once
#include "backends/backend.h"

/* The blob that the session's calls take their kernels from, or NULL. */
static inline const sw_blob *sw_blob_of(const sw_session *session) {
    return sw_on_gpu(session) && !session->queue.builder ? session->queue.blob : NULL;
}

/* Turns a device's limits into those that the blob's kernels for it were shaped by. */
sw_status sw_blob_limits(const sw_blob *blob, int architecture, sw_limits *limits);
/* Gives the blob's binary for the source, or an error that says to build the blob again. */
sw_status sw_blob_binary(const sw_blob *blob, int architecture, const sw_source *source,
                         sw_buffer *binary);

/* To write a blob, add each program that it does not have yet to a buffer, and then seal that.
 * `source` is from sw_append_source(). */
bool sw_has_program(const sw_buffer *programs, int architecture, const sw_buffer *source);
void sw_add_program(sw_buffer *programs, int architecture, const sw_limits *limits,
                    const sw_buffer *source, const sw_buffer *binary);
void sw_seal_blob(const sw_buffer *programs, const char *label, sw_buffer *blob);
