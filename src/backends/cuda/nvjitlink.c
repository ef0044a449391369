/* Finds nvJitLink, links a program with its LTO-IR operators, and checks their parameter lists. */
#include "backends/cuda/nvjitlink.h"
#include "backends/cuda/toolkit.h"
#include "base/stack.h"

#include <dlfcn.h>
#include <stdio.h>

#define NVJITLINK_FUNCTIONS(X)                                                                     \
    X(nvJitLinkVersion, (unsigned *major, unsigned *minor))                                        \
    X(nvJitLinkCreate, (void **link, uint32_t count, const char *const *options))                  \
    X(nvJitLinkAddData, (void *link, int kind, const void *data, size_t size, const char *name))   \
    X(nvJitLinkComplete, (void *link))                                                             \
    X(nvJitLinkGetErrorLogSize, (void *link, size_t *size))                                        \
    X(nvJitLinkGetErrorLog, (void *link, char *log))                                               \
    X(nvJitLinkGetLinkedCubinSize, (void *link, size_t *size))                                     \
    X(nvJitLinkGetLinkedCubin, (void *link, char *cubin))                                          \
    X(nvJitLinkGetLinkedPtxSize, (void *link, size_t *size))                                       \
    X(nvJitLinkGetLinkedPtx, (void *link, char *ptx))                                              \
    X(nvJitLinkDestroy, (void **link))

typedef struct {
    NVJITLINK_FUNCTIONS(SW_TOOLKIT_FUNCTION)
    unsigned major, minor;
} functions;

enum { NVJITLINK_INPUT_LTOIR = 3 };

/* Looks a function up by its plain name, and then by the versioned name that is all that older
 * libraries export. */
static void *look_up(void *library, const char *name, int major) {
    char versioned[64];
    snprintf(versioned, sizeof versioned, "__%s_%d_0", name, major);
    void *function = dlsym(library, name);
    return function ? function : dlsym(library, versioned);
}

typedef struct {
    const sw_nvrtc *nvrtc;
    bool takes_older;
    functions *found;
} requirements;

static bool suits(void *library, void *context) {
    const requirements *wanted = context;
    const sw_nvrtc *nvrtc = wanted->nvrtc;
    functions *linker = wanted->found;
    const char *missing = NULL;
#define LOOK_UP(name, parameters)                                                                  \
    if (!(*(void **)&linker->name = look_up(library, #name, nvrtc->major))) missing = #name;
    NVJITLINK_FUNCTIONS(LOOK_UP)
    if (missing) {
        sw_set_message("it lacks %s, and swath needs 12.3 or later", missing);
        return false;
    }
    linker->nvJitLinkVersion(&linker->major, &linker->minor);
    if (linker->major == (unsigned)nvrtc->major &&
        (wanted->takes_older || linker->minor >= (unsigned)nvrtc->minor))
        return true;
    sw_set_message("%u.%u does not suit NVRTC %d.%d", linker->major, linker->minor, nvrtc->major,
                   nvrtc->minor);
    return false;
}

/* Loads an nvJitLink of NVRTC's major version, preferring one that is no older and lies beside
 * NVRTC. The result is not remembered, since only a miss in the in-memory cache gets here. */
static sw_status load(const sw_nvrtc *nvrtc, functions *linker) {
    requirements wanted = {nvrtc, false, linker};
    const sw_toolkit_search search = {"nvJitLink",
                                      "SWATH_NVJITLINK",
                                      nvrtc->major,
                                      nvrtc->major,
                                      (const void *)nvrtc->nvrtcVersion,
                                      suits,
                                      &wanted};
    if (sw_find_toolkit_library(&search)) return SW_OK;
    wanted.takes_older = true;
    if (sw_find_toolkit_library(&search)) return SW_OK;
    return sw_fail(
        SW_ERROR_COMPILE,
        "nvJitLink, which links LTO-IR operators, was not found (%s). Install it with "
        "'pip install swath[cu%d]' or the CUDA toolkit, or give its path in SWATH_NVJITLINK.",
        sw_last_error(), nvrtc->major);
}

sw_status sw_nvjitlink_identify(const sw_nvrtc *nvrtc, sw_buffer *identity) {
    functions linker;
    SW_TRY(load(nvrtc, &linker));
    sw_buffer_print(identity, " nvJitLink %u.%u", linker.major, linker.minor);
    return SW_OK;
}

/* Whether an identical module comes before this one. Operators may share a module, and adding it
 * twice would define its functions twice. */
static bool comes_earlier(const sw_source *source, int op, int module) {
    const sw_code *code = &source->linked[op]->ltoir->modules[module];
    for (int i = 0; i <= op; i++) {
        const sw_ltoir *other = source->linked[i]->ltoir;
        for (int m = 0; m < (i < op ? other->module_count : module); m++)
            if (other->modules[m].size == code->size &&
                memcmp(other->modules[m].data, code->data, code->size) == 0)
                return true;
    }
    return false;
}

typedef struct {
    functions linker;
    const sw_buffer *kernels;
    const sw_source *source;
    void *link;
    int result;
} linking;

static void *link_modules(void *context) {
    linking *job = context;
    const functions *linker = &job->linker;
    int result = linker->nvJitLinkAddData(job->link, NVJITLINK_INPUT_LTOIR, job->kernels->data,
                                          job->kernels->size, "swath");
    for (int op = 0; op < job->source->linked_count; op++) {
        const sw_ltoir *ltoir = job->source->linked[op]->ltoir;
        for (int m = 0; result == 0 && m < ltoir->module_count; m++)
            if (!comes_earlier(job->source, op, m))
                result = linker->nvJitLinkAddData(job->link, NVJITLINK_INPUT_LTOIR,
                                                  ltoir->modules[m].data, ltoir->modules[m].size,
                                                  ltoir->name);
    }
    job->result = result == 0 ? linker->nvJitLinkComplete(job->link) : result;
    return NULL;
}

static sw_status refuse(const linking *job, int architecture) {
    const functions *linker = &job->linker;
    sw_buffer log = {0};
    bool has_log = job->link && sw_fetch_output(job->link, linker->nvJitLinkGetErrorLogSize,
                                                linker->nvJitLinkGetErrorLog, &log);
    sw_status status = sw_fail(
        SW_ERROR_COMPILE,
        "nvJitLink %u.%u cannot link the operator '%s' for sm_%d (error %d). It takes LTO-IR "
        "of its own major version, from no newer a compiler and for no newer a GPU, that "
        "defines each extern \"C\" function once:\n%s",
        linker->major, linker->minor, job->source->linked[0]->ltoir->name, architecture,
        job->result, has_log ? log.data : "");
    sw_buffer_free(&log);
    return status;
}

static sw_status link_kernels(const sw_nvrtc *nvrtc, const sw_buffer *kernels,
                              const sw_source *source, bool to_ptx, sw_buffer *code) {
    linking job = {.kernels = kernels, .source = source};
    const functions *linker = &job.linker;
    SW_TRY(load(nvrtc, &job.linker));
    char target[24];
    snprintf(target, sizeof target, "-arch=sm_%d", nvrtc->target);
    /* -fma=0 is needed again here, because the linker decides on fused multiply-adds, whatever the
     * modules were compiled with. */
    const char *options[] = {target, "-lto", "-fma=0", "-ptx"};
    job.result = linker->nvJitLinkCreate(&job.link, 3 + to_ptx, options);
    bool has_run =
        job.result == 0 && sw_call_with_stack(SW_COMPILER_STACK_BYTES, link_modules, NULL, &job);
    sw_status status = SW_OK;
    if (job.result != 0)
        status = refuse(&job, nvrtc->target);
    else if (!has_run || !(to_ptx ? sw_fetch_output(job.link, linker->nvJitLinkGetLinkedPtxSize,
                                                    linker->nvJitLinkGetLinkedPtx, code)
                                  : sw_fetch_output(job.link, linker->nvJitLinkGetLinkedCubinSize,
                                                    linker->nvJitLinkGetLinkedCubin, code)))
        status = sw_fail_for_memory();
    if (job.link) linker->nvJitLinkDestroy(&job.link);
    return status;
}

sw_status sw_nvjitlink_compile(const sw_nvrtc *nvrtc, const sw_source *source, bool to_ptx,
                               sw_buffer *code) {
    sw_buffer kernels = {0};
    sw_status status = sw_nvrtc_compile_ltoir(nvrtc, source->text, &kernels);
    if (status == SW_OK) status = link_kernels(nvrtc, &kernels, source, to_ptx, code);
    sw_buffer_free(&kernels);
    return status;
}

/* Writes a probe: a kernel that passes its own pointer parameters straight to the operator. */
static void write_probe(const char *name, int pointers, sw_buffer *text) {
    sw_buffer_print(text, "namespace sw_code { extern \"C\" __device__ void %s(void *", name);
    for (int i = 1; i < pointers; i++) sw_buffer_print(text, ", void *");
    sw_buffer_print(text, "); }\nextern \"C\" __global__ void sw_probe(void *p0");
    for (int i = 1; i < pointers; i++) sw_buffer_print(text, ", void *p%d", i);
    sw_buffer_print(text, ") { sw_code::%s(p0", name);
    for (int i = 1; i < pointers; i++) sw_buffer_print(text, ", p%d", i);
    sw_buffer_print(text, "); }\n");
}

/* Whether the probe's linked PTX shows that the operator has other parameters. If it has too many
 * or too few, the probe declares its last pointer and never reads it. If they are not pointers, the
 * probe takes the function's address. */
static bool shows_mismatch(const char *ptx, const char *name, int pointers) {
    char last[40];
    snprintf(last, sizeof last, "sw_probe_param_%d", pointers - 1);
    const char *declared = strstr(ptx, last);
    if (declared && !strstr(declared + 1, last)) return true;
    for (const char *at = declared; at && (at = strstr(at + 1, name));)
        if (strncmp(at - 2, ", ", 2) == 0 && at[strlen(name)] == ';') return true;
    return false;
}

/* Checks an operator's parameters by linking a probe. The linker does not report a mismatch itself:
 * it makes the kernel trap, or leaves the result unset. */
static sw_status check_parameters(const sw_nvrtc *nvrtc, const sw_source *source, const sw_op *op) {
    const char *name = op->ltoir->name;
    int pointers = op->capture_count + op->ltoir->operand_count + 1;
    sw_buffer text = {0}, ptx = {0};
    write_probe(name, pointers, &text);
    const sw_source probe = {text.data, source->linked, source->linked_count};
    sw_status status =
        text.failed ? sw_fail_for_memory() : sw_nvjitlink_compile(nvrtc, &probe, true, &ptx);
    if (status == SW_OK && ptx.data && shows_mismatch(ptx.data, name, pointers))
        status = sw_fail(
            SW_ERROR_TYPE,
            "the operator '%s' must take %d pointers, to %s%d operand%s and its result, and "
            "write to the last. Its LTO-IR does not.",
            name, pointers, op->capture_count ? "its state, " : "", op->ltoir->operand_count,
            op->ltoir->operand_count == 1 ? "" : "s");
    sw_buffer_free(&text);
    sw_buffer_free(&ptx);
    return status;
}

sw_status sw_nvjitlink_check(const sw_nvrtc *nvrtc, const sw_source *source) {
    for (int i = 0; i < source->linked_count; i++)
        SW_TRY(check_parameters(nvrtc, source, source->linked[i]));
    return SW_OK;
}
