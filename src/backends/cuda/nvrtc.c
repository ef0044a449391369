/* Finds an NVRTC that suits the driver and the GPU, and compiles with it. */
#include "backends/cuda/nvrtc.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/toolkit.h"
#include "base/numbers.h"
#include "base/process.h"
#include "base/stack.h"
#include "model/lexer.h"

#include <dlfcn.h>
#include <stdio.h>

enum { OLDEST_MAJOR = 12, OLDEST_MINOR = 1, NEWEST_MAJOR = 13 };
enum { MOST_ARCHITECTURES = 128, MOST_OPTIONS = 12 };

static bool is_at_least(const sw_nvrtc *nvrtc, int major, int minor) {
    return nvrtc->major > major || (nvrtc->major == major && nvrtc->minor >= minor);
}

/* ---- Choosing one ---- */

typedef struct {
    int architecture;
    int newest_major;  /* A driver runs cubins from its own major version and older ones. */
    bool takes_family; /* It may know only an earlier architecture with the same major number. */
    sw_nvrtc *found;
} requirements;

/* The latest architecture that this NVRTC knows and whose cubins run on `architecture`, or 0. A
 * cubin runs on GPUs with the same major number, and the same or a later minor one. */
static int best_target(const sw_nvrtc *nvrtc, int architecture) {
    int count = 0, known[MOST_ARCHITECTURES], best = 0;
    if (nvrtc->nvrtcGetNumSupportedArchs(&count) != 0 || count > MOST_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(known) != 0)
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] / 10 == architecture / 10 && known[i] <= architecture && known[i] > best)
            best = known[i];
    return best;
}

static bool suits(void *library, void *context) {
    const requirements *wanted = context;
    sw_nvrtc *nvrtc = wanted->found;
    const char *missing = NULL;
#define LOOK_UP(name, parameters)                                                                  \
    if (!(*(void **)&nvrtc->name = dlsym(library, #name))) missing = #name;
    SW_NVRTC_FUNCTIONS(LOOK_UP)
    if (missing) {
        sw_set_message("it lacks %s", missing);
        return false;
    }
    nvrtc->nvrtcVersion(&nvrtc->major, &nvrtc->minor);
    nvrtc->target = best_target(nvrtc, wanted->architecture);
    if (!is_at_least(nvrtc, OLDEST_MAJOR, OLDEST_MINOR))
        sw_set_message("%d.%d is older than %d.%d", nvrtc->major, nvrtc->minor, OLDEST_MAJOR,
                       OLDEST_MINOR);
    else if (nvrtc->major > wanted->newest_major)
        sw_set_message("%d.%d is too new for a driver of CUDA %d", nvrtc->major, nvrtc->minor,
                       wanted->newest_major);
    else if (wanted->takes_family ? !nvrtc->target : nvrtc->target != wanted->architecture)
        sw_set_message("%d.%d does not know sm_%d", nvrtc->major, nvrtc->minor,
                       wanted->architecture);
    else
        return true;
    return false;
}

static bool find(int architecture, int newest_major, sw_nvrtc *found) {
    requirements wanted = {architecture, newest_major, false, found};
    const sw_toolkit_search search = {"nvrtc", "SWATH_NVRTC", newest_major, OLDEST_MAJOR,
                                      NULL,    suits,         &wanted};
    if (sw_find_toolkit_library(&search)) return true;
    wanted.takes_family = true;
    return sw_find_toolkit_library(&search);
}

/* Searches for an NVRTC that is no newer than the driver. With no driver any version will do, since
 * building ahead of time needs none. */
static sw_status search_for(int architecture, bool for_blob, sw_nvrtc *found) {
    int version = 1000 * NEWEST_MAJOR;
    if (sw_driver_start() == SW_OK) sw_driver.cuDriverGetVersion(&version);
    int major = version / 1000;
    if (find(architecture, major, found) ||
        (for_blob && major < NEWEST_MAJOR && find(architecture, NEWEST_MAJOR, found)))
        return SW_OK;
    return sw_fail(
        SW_ERROR_COMPILE,
        "no NVRTC, which compiles GPU kernels, was found for sm_%d (%s). Install it with "
        "'pip install swath[cu%d]' or the CUDA toolkit, or give its path in SWATH_NVRTC.",
        architecture, sw_last_error(), (int)sw_min(major, NEWEST_MAJOR));
}

/* Choices are remembered, but failures are not, so installing NVRTC mends a running process. */
sw_status sw_nvrtc_choose(int architecture, bool for_blob, sw_nvrtc *chosen) {
    static struct {
        int architecture;
        bool for_blob;
        sw_nvrtc nvrtc;
    } choices[SW_MAX_ARCHITECTURES];
    static size_t count;
    bool is_known = false;
    sw_lock();
    for (size_t i = 0; i < count && !is_known; i++) {
        is_known = choices[i].architecture == architecture && choices[i].for_blob == for_blob;
        if (is_known) *chosen = choices[i].nvrtc;
    }
    sw_unlock();
    if (is_known) return SW_OK;
    SW_TRY(search_for(architecture, for_blob, chosen));
    sw_lock();
    if (count < SW_COUNT_OF(choices)) {
        choices[count].architecture = architecture, choices[count].for_blob = for_blob;
        choices[count++].nvrtc = *chosen;
    }
    sw_unlock();
    return SW_OK;
}

/* ---- Compiling ---- */

typedef struct {
    const sw_nvrtc *nvrtc;
    char target[24];
    const char *options[MOST_OPTIONS];
    int option_count;
    void *program;
    int result;
} compilation;

static void add_option(compilation *job, const char *option) {
    job->options[job->option_count++] = option;
}

static void choose_options(const sw_nvrtc *nvrtc, compilation *job) {
    *job = (compilation){.nvrtc = nvrtc};
    snprintf(job->target, sizeof job->target, "-arch=sm_%d", nvrtc->target);
    /* Diagnostic 940 is a missing return statement. The suppressed ones are warnings that generated
     * code would set off. */
    const char *always[] = {job->target,      "-std=c++17",       "-default-device",
                            "--fmad=false",   "--diag-error=940", "--diag-suppress=177,550,2361",
                            "--device-int128"};
    for (size_t i = 0; i < SW_COUNT_OF(always); i++) add_option(job, always[i]);
    if (is_at_least(nvrtc, 12, 4)) add_option(job, "--minimal");
    if (is_at_least(nvrtc, 12, 9)) add_option(job, "--no-cache");
}

void sw_nvrtc_identify(const sw_nvrtc *nvrtc, sw_buffer *identity) {
    compilation job;
    choose_options(nvrtc, &job);
    sw_buffer_print(identity, "NVRTC %d.%d", nvrtc->major, nvrtc->minor);
    for (int i = 0; i < job.option_count; i++) sw_buffer_print(identity, " %s", job.options[i]);
}

static void *run_compiler(void *context) {
    compilation *job = context;
    job->result = job->nvrtc->nvrtcCompileProgram(job->program, job->option_count, job->options);
    return NULL;
}

static sw_status refuse(const compilation *job) {
    const sw_nvrtc *nvrtc = job->nvrtc;
    sw_buffer log = {0};
    bool has_log = sw_fetch_output(job->program, nvrtc->nvrtcGetProgramLogSize,
                                   nvrtc->nvrtcGetProgramLog, &log);
    sw_status status = sw_fail(SW_ERROR_COMPILE, "NVRTC failed for sm_%d with error %d:\n%s",
                               nvrtc->target, job->result, has_log ? log.data : "");
    sw_buffer_free(&log);
    return status;
}

/* Whether a program has so much code that NVRTC should optimise its kernels in parallel. That also
 * changes the machine code, so comments and white space do not count. */
static bool is_long(const char *source) {
    enum { LONG_CODE_BYTES = 68000 };
    return sw_code_bytes(source) > LONG_CODE_BYTES;
}

/* Compiles `source`, and fills those of the outputs that are not NULL. Ask either for `ltoir`, or
 * for `cubin` and perhaps `ptx`. */
static sw_status compile(const sw_nvrtc *nvrtc, const char *source, sw_buffer *cubin,
                         sw_buffer *ptx, sw_buffer *ltoir) {
    compilation job;
    choose_options(nvrtc, &job);
    if (is_long(source)) {
        add_option(&job, "--split-compile=4");
        if (is_at_least(nvrtc, 13, 0) && !ltoir) add_option(&job, "-Xptxas=--split-compile=4");
    }
    if (ltoir) add_option(&job, "-dlto");
    if (nvrtc->nvrtcCreateProgram(&job.program, source, "swath", 0, NULL, NULL) != 0)
        return sw_fail_for_memory();
    void *program = job.program;
    sw_status status = SW_OK;
    bool has_run = sw_call_with_stack(SW_COMPILER_STACK_BYTES, run_compiler, NULL, &job);
    if (has_run && job.result != 0)
        status = refuse(&job);
    else if (!has_run ||
             (cubin &&
              !sw_fetch_output(program, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN, cubin)) ||
             (ptx && !sw_fetch_output(program, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX, ptx)) ||
             (ltoir &&
              !sw_fetch_output(program, nvrtc->nvrtcGetLTOIRSize, nvrtc->nvrtcGetLTOIR, ltoir)))
        status = sw_fail_for_memory();
    nvrtc->nvrtcDestroyProgram(&job.program);
    return status;
}

sw_status sw_nvrtc_compile(const sw_nvrtc *nvrtc, const char *source, sw_buffer *cubin,
                           sw_buffer *ptx) {
    return compile(nvrtc, source, cubin, ptx, NULL);
}

sw_status sw_nvrtc_compile_ltoir(const sw_nvrtc *nvrtc, const char *source, sw_buffer *ltoir) {
    return compile(nvrtc, source, NULL, NULL, ltoir);
}

/* NVRTC reads only C++, but passes inline assembly to its assembler unchecked. So the PTX is
 * wrapped as the inline assembly of an empty kernel: it starts by closing that kernel, and ends by
 * opening another for NVRTC's own closing brace. The unused operand makes every version read %% as
 * %. */
sw_status sw_nvrtc_assemble(const sw_nvrtc *nvrtc, const char *ptx, sw_buffer *cubin) {
    sw_buffer source = {0};
    sw_buffer_print(&source, "extern \"C\" __global__ void sw_before() { asm volatile(\"ret; }\\n");
    for (; *ptx; ptx++) {
        if (*ptx == '%') sw_buffer_append(&source, "%", 1);
        if (*ptx == '\n' || *ptx == '"' || *ptx == '\\') sw_buffer_append(&source, "\\", 1);
        sw_buffer_append(&source, *ptx == '\n' ? "n" : ptx, 1);
    }
    sw_buffer_print(&source, ".visible .entry sw_after() {\" :: \"n\"(0)); }\n");
    sw_status status =
        source.failed ? sw_fail_for_memory() : compile(nvrtc, source.data, cubin, NULL, NULL);
    sw_buffer_free(&source);
    return status;
}
