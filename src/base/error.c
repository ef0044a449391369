/* Each thread's latest status and error message. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[4096];
static _Thread_local sw_status latest;

const char *sw_last_error(void) { return message; }

sw_status sw_last_status(void) { return latest; }

void sw_set_status(sw_status status) { latest = status; }

void sw_set_message(const char *format, ...) {
    /* Formats into a temporary, because an argument may point into `message`. */
    char fresh[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
}
