#include "base/stack.h"

#include <signal.h>
#include <stdint.h>

enum {
    ASSUMED_BYTES = 8 << 10, /* Assumed to be free: swath's own functions take as much. */
    MARGIN_BYTES = 16 << 10, /* For the C library and signal handlers. */
    EXTRA_BYTES = 1 << 20,   /* A new thread's stack also holds its thread-local variables. */
};

bool sw_start_thread(pthread_t *thread, size_t stack_bytes, void *(*function)(void *),
                     void *argument) {
    sigset_t all, before;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_init(&attributes);
    bool started = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                   pthread_create(thread, &attributes, function, argument) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* The bytes left on the calling thread's stack. Gives 0 on a foreign stack, such as a coroutine's,
 * whose end is unknown. */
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

struct timespec sw_next_poll_time(void) {
    enum { NANOSECONDS = 1000000000, INTERVAL = NANOSECONDS / 10 };
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += (time.tv_nsec + INTERVAL) / NANOSECONDS;
    time.tv_nsec = (time.tv_nsec + INTERVAL) % NANOSECONDS;
    return time;
}

bool sw_call_with_stack(size_t bytes, void *(*function)(void *), void (*poll)(void *),
                        void *argument) {
    if (bytes <= ASSUMED_BYTES || bytes + MARGIN_BYTES <= bytes_left()) {
        function(argument);
        return true;
    }
    pthread_t thread;
    if (!sw_start_thread(&thread, bytes + EXTRA_BYTES, function, argument)) return false;
    while (poll) {
        const struct timespec deadline = sw_next_poll_time();
        if (pthread_timedjoin_np(thread, NULL, &deadline) == 0) return true;
        poll(argument);
    }
    return pthread_join(thread, NULL) == 0;
}
