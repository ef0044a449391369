#include "base/stack.h"

#include <signal.h>
#include <stdint.h>

enum {
    SURE_BYTES = 8 << 10,    /* No more than swath's own functions take. */
    MARGIN_BYTES = 16 << 10, /* For the C library and signal handlers. */
    SPARE_BYTES = 1 << 20,   /* A new thread's stack also holds its thread-local variables. */
};

bool sw_start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_init(&attributes);
    bool started = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                   pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* Zero on a stack that is not the thread's own, such as a coroutine's, whose end is unknown. */
static size_t bytes_left(void) {
    static _Thread_local void *lowest;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (!size && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left < size ? left : 0;
}

struct timespec sw_next_watch(void) {
    enum { NANOSECONDS = 1000000000, A_WATCH = NANOSECONDS / 10 };
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += (time.tv_nsec + A_WATCH) / NANOSECONDS;
    time.tv_nsec = (time.tv_nsec + A_WATCH) % NANOSECONDS;
    return time;
}

bool sw_call_with_stack(size_t bytes, void *(*run)(void *), void (*watch)(void *), void *argument) {
    if (bytes <= SURE_BYTES || bytes + MARGIN_BYTES <= bytes_left()) {
        run(argument);
        return true;
    }
    pthread_t thread;
    if (!sw_start_thread(&thread, bytes + SPARE_BYTES, run, argument)) return false;
    while (watch) {
        const struct timespec deadline = sw_next_watch();
        if (pthread_timedjoin_np(thread, NULL, &deadline) == 0) return true;
        watch(argument);
    }
    return pthread_join(thread, NULL) == 0;
}
