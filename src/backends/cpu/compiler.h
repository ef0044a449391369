/* The CPU back end's compiler: the system's `cc`, or the program that SWATH_CC names. */
#pragma once
#include "base/buffer.h"

/* The command that runs the compiler. */
const char *sw_cc_name(void);
/* Appends everything but the source that decides a binary, for the disk cache's key: the options,
 * and the predefined macros, which show the compiler's version and this CPU's features. */
sw_status sw_cc_identify(sw_buffer *identity);
/* Compiles `source` to a shared object in `binary`. Sets `frame_bytes` to the sum of its functions'
 * stack frames, which bounds the stack that it needs. */
sw_status sw_cc_compile(const char *source, sw_buffer *binary, size_t *frame_bytes);
