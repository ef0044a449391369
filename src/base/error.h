/* Error reporting. A function that fails returns a status, and leaves a message in thread-local
 * storage for sw_last_error(). */
#pragma once
#include <swath/swath.h>

/* Has the compiler check a printf() format, which is parameter number `at`. */
#define SW_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Sets the text that sw_last_error() returns on this thread. */
void sw_set_message(const char *format, ...) SW_PRINTF(1);
/* Sets the status that sw_last_status() returns on this thread. */
void sw_set_status(sw_status status);

/* Records `status` and returns it. It is inline so that static analysis sees which value comes
 * back. */
static inline sw_status sw_failed(sw_status status) {
    sw_set_status(status);
    return status;
}

/* Records a status and a printf()-style message, and evaluates to the status. The arguments may
 * include sw_last_error(), to wrap the present message in a longer one. */
#define sw_fail(status, ...) (sw_set_message(__VA_ARGS__), sw_failed(status))
#define sw_fail_for_memory() sw_fail(SW_ERROR_MEMORY, "out of host memory")

/* Returns from the enclosing function if `expression` gives a status other than SW_OK. */
#define SW_TRY(expression)                                                                         \
    do {                                                                                           \
        sw_status tried = (expression);                                                            \
        if (tried != SW_OK) return tried;                                                          \
    } while (0)
