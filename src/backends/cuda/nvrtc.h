/* NVRTC, loaded at run time. SWATH_NVRTC names a library to use instead of the one found. */
#pragma once
#include "base/buffer.h"

/* Names a function that is asked for the path of NVRTC, or NULL, if the system's loader has none.
 */
void sw_nvrtc_set_locator(const char *(*locate)(void));

/* As 1000 * major + 10 * minor. */
sw_status sw_nvrtc_version(int *version);
/* `architecture` is as 90 for sm_90. */
sw_status sw_nvrtc_identify(int architecture, sw_buffer *identity);
sw_status sw_nvrtc_compile(int architecture, const char *source, sw_buffer *cubin);
