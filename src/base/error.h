/* The calling thread's error message. */
#pragma once
#include <swath/swath.h>

#define SW_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

void sw_set_message(const char *format, ...) SW_PRINTF(1);
void sw_set_status(sw_status status);

static inline sw_status sw_failed(sw_status status) {
    sw_set_status(status);
    return status;
}

/* Sets the message, whose arguments may include the present one, and gives `status`. */
#define sw_fail(status, ...) (sw_set_message(__VA_ARGS__), sw_failed(status))
#define sw_fail_for_memory() sw_fail(SW_ERROR_MEMORY, "out of host memory")

#define SW_TRY(expression)                                                                         \
    do {                                                                                           \
        sw_status tried = (expression);                                                            \
        if (tried != SW_OK) return tried;                                                          \
    } while (0)
