#include "backends/cuda/nvrtc.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/toolkit.h"
#include "base/process.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion, (int *major, int *minor))                                                      \
    X(nvrtcCreateProgram, (void **program, const char *source, const char *name, int headers,      \
                           const char *const *texts, const char *const *names))                    \
    X(nvrtcCompileProgram, (void *program, int count, const char *const *options))                 \
    X(nvrtcGetProgramLogSize, (void *program, size_t *size))                                       \
    X(nvrtcGetProgramLog, (void *program, char *log))                                              \
    X(nvrtcGetCUBINSize, (void *program, size_t *size))                                            \
    X(nvrtcGetCUBIN, (void *program, char *cubin))                                                 \
    X(nvrtcGetLTOIRSize, (void *program, size_t *size))                                            \
    X(nvrtcGetLTOIR, (void *program, char *ltoir))                                                 \
    X(nvrtcDestroyProgram, (void **program))

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define DECLARE(name, parameters) int(*name) parameters;
    NVRTC_FUNCTIONS(DECLARE)
    int version;
} functions;

enum { OLDEST_VERSION = 12010, NEWEST_MAJOR = 13, MOST_OPTIONS = 12 };

static functions nvrtc;
static atomic_bool is_loaded;

/* A driver runs cubins from its own major version and older ones. Building needs no driver. */
static sw_status open_library(void **library) {
    int version = 1000 * NEWEST_MAJOR;
    if (sw_driver_start() == SW_OK) sw_driver.cuDriverGetVersion(&version);
    if ((*library = sw_open_toolkit_library("nvrtc", "SWATH_NVRTC", version / 1000,
                                            OLDEST_VERSION / 1000, NULL)))
        return SW_OK;
    return sw_fail(SW_ERROR_COMPILE,
                   "NVRTC, which compiles GPU kernels, was not found (%s). Install it with 'pip "
                   "install swath[cu%d]' or the CUDA toolkit, or give its path in SWATH_NVRTC.",
                   sw_last_error(), version / 1000);
}

/* A failure is not remembered, so that installing NVRTC mends a running process. */
static sw_status load(void) {
    if (is_loaded) return SW_OK;
    int major = 0, minor = 0;
    void *library = NULL;
    functions found;
    SW_TRY(open_library(&library));
#define LOOK_UP(name, parameters)                                                                  \
    if (!(*(void **)&found.name = dlsym(library, #name)))                                          \
        return sw_fail(SW_ERROR_COMPILE, "the NVRTC library lacks %s", #name);
    NVRTC_FUNCTIONS(LOOK_UP)
    found.nvrtcVersion(&major, &minor);
    found.version = 1000 * major + 10 * minor;
    if (found.version < OLDEST_VERSION)
        return sw_fail(SW_ERROR_COMPILE, "NVRTC is %d.%d; swath needs 12.1 or later", major, minor);
    sw_lock();
    if (!is_loaded) nvrtc = found;
    is_loaded = true;
    sw_unlock();
    return SW_OK;
}

sw_status sw_nvrtc_version(int *version) {
    SW_TRY(load());
    *version = nvrtc.version;
    return SW_OK;
}

const void *sw_nvrtc_address(void) { return (const void *)nvrtc.nvrtcVersion; }

typedef struct {
    char target[24];
    const char *list[MOST_OPTIONS];
    int count;
} options;

static sw_status choose_options(int architecture, options *chosen) {
    SW_TRY(load());
    snprintf(chosen->target, sizeof chosen->target, "-arch=sm_%d", architecture);
    /* Diagnostic 940 is a function that can end without its result. */
    const char *always[] = {chosen->target,   "-std=c++17",       "-default-device",
                            "--fmad=false",   "--diag-error=940", "--diag-suppress=177,550,2361",
                            "--device-int128"};
    memcpy(chosen->list, always, sizeof always);
    chosen->count = sizeof always / sizeof *always;
    if (nvrtc.version >= 12040) chosen->list[chosen->count++] = "--minimal";
    if (nvrtc.version >= 12090) chosen->list[chosen->count++] = "--no-cache";
    return SW_OK;
}

sw_status sw_nvrtc_identify(int architecture, sw_buffer *identity) {
    options chosen;
    SW_TRY(choose_options(architecture, &chosen));
    sw_buffer_print(identity, "NVRTC %d", nvrtc.version);
    for (int i = 0; i < chosen.count; i++) sw_buffer_print(identity, " %s", chosen.list[i]);
    return SW_OK;
}

/* A program this long has several large kernels, which threads can optimise side by side. */
enum { LONG_SOURCE_BYTES = 100000 };

sw_status sw_nvrtc_compile(int architecture, const char *source, sw_nvrtc_output output,
                           sw_buffer *code) {
    options chosen;
    void *program;
    SW_TRY(choose_options(architecture, &chosen));
    if (strlen(source) > LONG_SOURCE_BYTES) {
        chosen.list[chosen.count++] = "--split-compile=4";
        if (nvrtc.version >= 13000 && output == SW_CUBIN)
            chosen.list[chosen.count++] = "-Xptxas=--split-compile=4";
    }
    if (output == SW_LTOIR) chosen.list[chosen.count++] = "-dlto";
    if (nvrtc.nvrtcCreateProgram(&program, source, "swath", 0, NULL, NULL) != 0)
        return sw_fail_for_memory();
    sw_status status = SW_OK;
    int result = nvrtc.nvrtcCompileProgram(program, chosen.count, chosen.list);
    if (result != 0) {
        sw_buffer log = {0};
        bool has_log =
            sw_fetch_output(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &log);
        status = sw_fail(SW_ERROR_COMPILE, "NVRTC failed for sm_%d with error %d:\n%s",
                         architecture, result, has_log ? log.data : "");
        sw_buffer_free(&log);
    } else if (!(output == SW_LTOIR
                     ? sw_fetch_output(program, nvrtc.nvrtcGetLTOIRSize, nvrtc.nvrtcGetLTOIR, code)
                     : sw_fetch_output(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN,
                                       code))) {
        status = sw_fail_for_memory();
    }
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}
