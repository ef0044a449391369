/* Moves the large frames of a program's threads from their stacks into scratch.
 *
 * The driver makes room for a kernel's stack in every thread that the GPU can hold, whatever the
 * grid, and keeps it: on an H100, 264 MiB for each KiB. A program with its frames in scratch needs
 * them only for the threads of one launch, and a long grid runs as several launches. */
#pragma once
#include "base/buffer.h"

/* The stack that a context starts with, and so has room for. */
enum { SW_USUAL_STACK_BYTES = 1024 };
/* Scratch for frames has this much to spare, for aligning them. */
enum { SW_FRAME_SLACK_BYTES = 4096 };

/* The most that a thread of any of the kernels keeps on its stack. */
size_t sw_stack_bytes(const sw_buffer *cubin);

/* The bytes of a thread's variables, which do not include spilled registers. Zero if the PTX does
 * what would not work with them moved, such as calling printf. Blanks the comments in `ptx`. */
size_t sw_frame_bytes(char *ptx);

/* Returns the same, and unless that is zero, appends the PTX, without its head, changed to keep
 * those variables in scratch. Each kernel gains three parameters before its own: the scratch, and
 * as 32-bit numbers, the index of the launch's first block in the whole grid, and that grid's
 * length. Blocks must be whole warps. */
size_t sw_move_frames(char *ptx, sw_buffer *moved);
