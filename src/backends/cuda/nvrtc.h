/* NVRTC, loaded at run time. SWATH_NVRTC names a library to use instead of the one found. */
#pragma once
#include "backends/backend.h"

#define SW_NVRTC_FUNCTIONS(X)                                                                      \
    X(nvrtcVersion, (int *major, int *minor))                                                      \
    X(nvrtcGetNumSupportedArchs, (int *count))                                                     \
    X(nvrtcGetSupportedArchs, (int *architectures))                                                \
    X(nvrtcCreateProgram, (void **program, const char *source, const char *name, int headers,      \
                           const char *const *texts, const char *const *names))                    \
    X(nvrtcCompileProgram, (void *program, int count, const char *const *options))                 \
    X(nvrtcGetProgramLogSize, (void *program, size_t *size))                                       \
    X(nvrtcGetProgramLog, (void *program, char *log))                                              \
    X(nvrtcGetCUBINSize, (void *program, size_t *size))                                            \
    X(nvrtcGetCUBIN, (void *program, char *cubin))                                                 \
    X(nvrtcGetPTXSize, (void *program, size_t *size))                                              \
    X(nvrtcGetPTX, (void *program, char *ptx))                                                     \
    X(nvrtcGetLTOIRSize, (void *program, size_t *size))                                            \
    X(nvrtcGetLTOIR, (void *program, char *ltoir))                                                 \
    X(nvrtcDestroyProgram, (void **program))

/* Declares a pointer to a function of NVRTC or nvJitLink. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define SW_TOOLKIT_FUNCTION(name, parameters) int(*name) parameters;

/* A loaded NVRTC, and the architecture that it will compile for. */
typedef struct {
    SW_NVRTC_FUNCTIONS(SW_TOOLKIT_FUNCTION)
    int major, minor;
    int target; /* 90 for sm_90. */
} sw_nvrtc;

/* Chooses the first NVRTC that suits the driver and knows the architecture. Failing that, it takes
 * one that knows an earlier architecture with the same major number, whose cubins also run.
 * `for_blob`, in an ahead-of-time build, also allows one that is too new for this machine's
 * driver. */
sw_status sw_nvrtc_choose(int architecture, bool for_blob, sw_nvrtc *chosen);

/* The stack that NVRTC and nvJitLink are given. They recurse deeply, and a caller's thread may have
 * little. */
enum { SW_COMPILER_STACK_BYTES = 4 << 20 };

/* Appends NVRTC's version and options, for the disk cache's key. */
void sw_nvrtc_identify(const sw_nvrtc *nvrtc, sw_buffer *identity);
/* Compiles CUDA C++ to a cubin. Unless `ptx` is NULL, it also gets the PTX that the cubin was
 * assembled from. */
sw_status sw_nvrtc_compile(const sw_nvrtc *nvrtc, const char *source, sw_buffer *cubin,
                           sw_buffer *ptx);
/* Compiles CUDA C++ to LTO-IR, for nvJitLink. */
sw_status sw_nvrtc_compile_ltoir(const sw_nvrtc *nvrtc, const char *source, sw_buffer *ltoir);
/* Assembles a PTX module, which must lack the .version, .target and .address_size directives, to a
 * cubin. */
sw_status sw_nvrtc_assemble(const sw_nvrtc *nvrtc, const char *ptx, sw_buffer *cubin);
