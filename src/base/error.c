#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[4096];
static _Thread_local sw_status latest;

const char *sw_last_error(void) { return message; }

sw_status sw_last_status(void) { return latest; }

sw_status sw_fail(sw_status status, const char *format, ...) {
    char fresh[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
    return latest = status;
}

sw_status sw_fail_for_memory(void) { return sw_fail(SW_ERROR_MEMORY, "out of host memory"); }
