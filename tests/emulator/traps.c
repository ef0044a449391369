/* Signal handlers that turn a kernel's crash into a launch error. */
#include "traps.h"
#include <pthread.h>
#include <signal.h>

/* Kernels are compiled so that a misaligned access executes the processor's trap instruction. */
static const struct {
    int signal;
    CUresult error;
    const char *what;
} FAULTS[] = {
    {SIGSEGV, CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access"},
    {SIGBUS, CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access"},
    {SIGILL, CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned address"},
    {SIGTRAP, CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned address"},
    {SIGFPE, CUDA_ERROR_LAUNCH_FAILED, "an undefined integer division"},
};
enum { FAULT_COUNT = sizeof FAULTS / sizeof *FAULTS };

static struct sigaction previous_actions[FAULT_COUNT];
static stack_t previous_stack;
static pthread_t catcher;
static void (*escape_to)(CUresult error, const char *what);

static void on_signal(int number) {
    for (int i = 0; i < FAULT_COUNT; i++) {
        if (FAULTS[i].signal != number) continue;
        if (pthread_equal(pthread_self(), catcher)) escape_to(FAULTS[i].error, FAULTS[i].what);
        /* Another thread's fault recurs on return, and then goes to the previous handler. */
        sigaction(number, &previous_actions[i], NULL);
    }
}

void traps_catch(void (*escape)(CUresult error, const char *what)) {
    /* The handler needs a stack of its own when a fiber has overflowed. */
    static unsigned char stack[128 * 1024];
    catcher = pthread_self();
    escape_to = escape;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &previous_stack);
    /* SA_NODEFER, because the handler is left without restoring the signal mask. */
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    for (int i = 0; i < FAULT_COUNT; i++)
        sigaction(FAULTS[i].signal, &action, &previous_actions[i]);
}

void traps_release(void) {
    for (int i = 0; i < FAULT_COUNT; i++) sigaction(FAULTS[i].signal, &previous_actions[i], NULL);
    sigaltstack(&previous_stack, NULL);
}
