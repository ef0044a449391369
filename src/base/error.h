/* The calling thread's error message. */
#pragma once
#include <swath/swath.h>

#define SW_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Sets the message, whose arguments may include the present one, and returns `status`. */
sw_status sw_fail(sw_status status, const char *format, ...) SW_PRINTF(2);
sw_status sw_fail_for_memory(void);
/* The status of the thread's latest sw_fail(), for callees that only return NULL. */
sw_status sw_last_status(void);

#define SW_TRY(expression)                                                                         \
    do {                                                                                           \
        sw_status tried = (expression);                                                            \
        if (tried != SW_OK) return tried;                                                          \
    } while (0)
