/* Holds the global lock, and the options, which start from the environment when the library
 * loads. */
#include "base/process.h"
#include "base/error.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    const char *variable;
    _Atomic int64_t value;
} options[] = {
    [SW_OPTION_THREADS] = {"SWATH_THREADS", 0},
    [SW_OPTION_CACHE_BYTES] = {"SWATH_CACHE_BYTES", 256 << 20},
    [SW_OPTION_POOL_BYTES] = {"SWATH_POOL_BYTES", 0},
    [SW_OPTION_SMALL_TILES] = {"SWATH_SMALL_TILES", 0},
    [SW_OPTION_PORTABLE] = {"SWATH_PORTABLE", 0},
    [SW_OPTION_SELF_CHECK] = {"SWATH_SELF_CHECK", 0},
};

void sw_lock(void) { pthread_mutex_lock(&lock); }

void sw_unlock(void) { pthread_mutex_unlock(&lock); }

const char *sw_setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

__attribute__((constructor)) static void start(void) {
    pthread_atfork(sw_lock, sw_unlock, sw_unlock);
    for (size_t i = 0; i < SW_COUNT_OF(options); i++) {
        const char *text = sw_setting(options[i].variable, NULL);
        char *end = NULL;
        int64_t value = text ? strtoll(text, &end, 10) : -1;
        if (value >= 0 && !*end) options[i].value = value;
    }
}

int64_t sw_option_value(sw_option option) { return options[option].value; }

sw_status sw_set_option(sw_option option, int64_t value) {
    if ((size_t)option >= SW_COUNT_OF(options) || value < 0)
        return sw_fail(SW_ERROR_VALUE,
                       "set_option: expected an sw_option and a value of at least 0");
    options[option].value = value;
    return SW_OK;
}
