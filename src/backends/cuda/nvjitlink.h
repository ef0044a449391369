/* nvJitLink, loaded at run time when a program first has an LTO-IR operator. SWATH_NVJITLINK names
 * a library to use instead of the one found. */
#pragma once
#include "backends/cuda/nvrtc.h"

/* Appends nvJitLink's version, for the disk cache's key. */
sw_status sw_nvjitlink_identify(const sw_nvrtc *nvrtc, sw_buffer *identity);
/* Fails if the function of any LTO-IR operator does not take the pointers that it would be
 * passed. */
sw_status sw_nvjitlink_check(const sw_nvrtc *nvrtc, const sw_source *source);
/* Compiles the source's text to LTO-IR, and links that with its operators, to a cubin or to PTX. */
sw_status sw_nvjitlink_compile(const sw_nvrtc *nvrtc, const sw_source *source, bool to_ptx,
                               sw_buffer *code);
