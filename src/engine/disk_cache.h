/* The disk cache of binaries. An entry's identity is its source, compiler, options and target.
 * Any failure here is a miss, and costs only speed. */
#pragma once
#include "base/buffer.h"

/* The cache's folder, or NULL if it is off. Valid until the thread's next call. */
const char *sw_disk_folder(void);
/* Gives the binary that was stored under the identity. False on a miss. */
bool sw_disk_fetch(const sw_buffer *identity, sw_buffer *binary);
void sw_disk_store(const sw_buffer *identity, const sw_buffer *binary);
/* Removes the least recently used entries until at most `limit` bytes remain, and counts those. */
void sw_disk_trim(int64_t limit, int64_t *entries, int64_t *bytes);
