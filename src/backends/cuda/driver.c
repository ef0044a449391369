/* Opens the CUDA driver with dlopen(), so that one binary works with or without a GPU. */
#include "backends/cuda/driver.h"
#include "base/error.h"
#include "base/process.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

sw_driver_functions sw_driver;

static pthread_once_t loading = PTHREAD_ONCE_INIT, starting = PTHREAD_ONCE_INIT;
static atomic_bool is_loaded;
static char failure[400]; /* Why the driver cannot be used, or empty. */

static const char *library_name(void) { return sw_setting("SWATH_CUDA_DRIVER", "libcuda.so.1"); }

static void load(void) {
    void *library = dlopen(library_name(), RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(failure, sizeof failure, "no NVIDIA driver was found (%s)", dlerror());
        return;
    }
    const char *missing = NULL;
#define SW_LOOK_UP(name, suffix, parameters)                                                       \
    if (!(*(void **)&sw_driver.name = dlsym(library, #name #suffix))) missing = #name;
    SW_DRIVER_FUNCTIONS(SW_LOOK_UP)
    if (missing)
        snprintf(failure, sizeof failure,
                 "the NVIDIA driver lacks %s; swath needs one for CUDA 12.1 or later", missing);
    is_loaded = !missing;
}

static void start(void) {
    pthread_once(&loading, load);
    if (is_loaded && sw_driver_check(sw_driver.cuInit(0), "starting the NVIDIA driver") != SW_OK)
        snprintf(failure, sizeof failure, "%s", sw_last_error());
}

sw_status sw_driver_start(void) {
    pthread_once(&starting, start);
    return *failure ? sw_fail(SW_ERROR_DEVICE, "%s", failure) : SW_OK;
}

/* A dl_iterate_phdr() callback that looks for libcuda. It gives up at once if no library has been
 * loaded since this thread last looked. */
static int find_driver(struct dl_phdr_info *library, size_t size, void *is_first) {
    static _Thread_local unsigned long long libraries_seen;
    (void)size;
    if (*(bool *)is_first && libraries_seen == library->dlpi_adds) return -1;
    *(bool *)is_first = false;
    libraries_seen = library->dlpi_adds;
    return strstr(library->dlpi_name, "libcuda.so") != NULL;
}

bool sw_driver_in_use(void) {
    bool is_first = true;
    if (!is_loaded && dl_iterate_phdr(find_driver, &is_first) > 0) pthread_once(&loading, load);
    return is_loaded;
}

sw_status sw_driver_check(CUresult result, const char *doing) {
    if (result == 0) return SW_OK;
    const char *text = NULL;
    sw_driver.cuGetErrorString(result, &text);
    return sw_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? SW_ERROR_MEMORY : SW_ERROR_DEVICE,
                   "%s failed: %s (CUDA error %d)", doing, text ? text : "unknown error", result);
}
