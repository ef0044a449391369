/* The system's C compiler: `cc`, or the program that SWATH_CC names. */
#pragma once
#include "base/buffer.h"

const char *sw_cc_name(void);
/* Appends the options, and the macros that show the compiler's version and this CPU's features. */
sw_status sw_cc_identify(sw_buffer *identity);
/* Makes a shared object, whose functions together take `frame_bytes` of stack. */
sw_status sw_cc_compile(const char *source, sw_buffer *binary, size_t *frame_bytes);
