/* Binaries on disk, by all that decided them. Any failure here is a miss, and costs only speed. */
#pragma once
#include "base/buffer.h"

/* NULL if there is no disk cache. Valid until the thread's next call. */
const char *sw_disk_folder(void);
bool sw_disk_fetch(const sw_buffer *identity, sw_buffer *binary);
void sw_disk_store(const sw_buffer *identity, const sw_buffer *binary);
/* Removes the least recently used entries until at most `limit` bytes remain, and counts those. */
void sw_disk_trim(int64_t limit, int64_t *entries, int64_t *bytes);
