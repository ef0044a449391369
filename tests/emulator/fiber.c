/* Fibers, with a context switch in assembly. swapcontext() would make a system call for the signal
 * mask each time. */
#include "fiber.h"
#include <stdint.h>
#include <string.h>

/* As much local memory as CUDA allows a thread. */
enum { STACK_BYTES = 512 * 1024 };

/* A switch pushes the callee-saved registers onto one stack, and pops them from the other. */
#if defined(__x86_64__)
/* The last word stands for the return address that a call to `entry` would have pushed. */
enum { FRAME_WORDS = 8, RETURN_WORD = 6 };
#define SWITCH                                                                                     \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"                           \
    "mov %rsp, (%rdi); mov (%rsi), %rsp\n"                                                         \
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
#elif defined(__aarch64__)
enum { FRAME_WORDS = 20, RETURN_WORD = 1 };
#define SWITCH                                                                                     \
    "stp x29, x30, [sp, -160]!; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]\n"                  \
    "stp x23, x24, [sp, 48]; stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]\n"                     \
    "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]\n"                                              \
    "stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"                                           \
    "mov x2, sp; str x2, [x0]; ldr x2, [x1]; mov sp, x2\n"                                         \
    "ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"                                           \
    "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]\n"                                              \
    "ldp x23, x24, [sp, 48]; ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]\n"                     \
    "ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x29, x30, [sp], 160; ret\n"
#else
#error "The emulator switches fibers on x86-64 and AArch64 only."
#endif

__asm__(".pushsection .text\n.balign 16\n.globl fiber_switch\n.hidden fiber_switch\n"
        ".type fiber_switch, %function\nfiber_switch:\n" SWITCH ".popsection");

bool fiber_start(Fiber *fiber, void (*entry)(void)) {
    if (!fiber->stack.begin && !region_map(&fiber->stack, STACK_BYTES)) return false;
    /* Stagger the stacks' tops, which would otherwise all map to the same cache sets. */
    size_t stagger = ((uintptr_t)fiber->stack.end >> 12) % 31 * 64;
    uintptr_t *frame = (uintptr_t *)(fiber->stack.end - stagger) - FRAME_WORDS;
    memset(frame, 0, FRAME_WORDS * sizeof *frame);
    frame[RETURN_WORD] = (uintptr_t)entry;
    fiber->saved = frame;
    return true;
}
