/* Moves a program's large stack frames from local memory into scratch, by rewriting its PTX.
 *
 * The driver reserves a kernel's stack for every thread that the GPU can hold, whatever the grid,
 * and keeps that memory: on an H100, 264 MiB for each KiB of stack. Frames in scratch are needed
 * only for the threads of one launch, and a long grid runs as several launches. */
#pragma once
#include "base/buffer.h"

/* A context's default stack size for each thread, which is reserved anyway. */
enum { SW_USUAL_STACK_BYTES = 1024 };
/* Extra bytes in the scratch for frames, so that the kernel can align them. */
enum { SW_FRAME_SLACK_BYTES = 4096 };

/* The largest stack size, for each thread, of any kernel in the cubin. */
size_t sw_stack_bytes(const sw_buffer *cubin);

/* The bytes of a thread's stack variables, not counting spilled registers. 0 if the PTX does
 * something that would not work with them moved, such as calling printf. It blanks the comments in
 * `ptx`. */
size_t sw_frame_bytes(char *ptx);

/* Returns sw_frame_bytes(ptx), and unless that is 0, appends to `moved` a module that keeps those
 * variables in scratch. The module lacks the .version, .target and .address_size directives. Each
 * kernel gains three leading parameters: the scratch's address, the index of the launch's first
 * block in the whole grid, and that grid's length (both 32-bit). Blocks must be whole warps. */
size_t sw_move_frames(char *ptx, sw_buffer *moved);
