/* NVRTC's interface, and the two compilers behind the emulator's version of it. */
#pragma once
#include <stdio.h>
#include <swath/swath.h>

enum {
    NVRTC_SUCCESS = 0,
    NVRTC_ERROR_OUT_OF_MEMORY = 1,
    NVRTC_ERROR_INVALID_INPUT = 3,
    NVRTC_ERROR_COMPILATION = 6,
};

SW_API int nvrtcVersion(int *major, int *minor);
SW_API const char *nvrtcGetErrorString(int result);
SW_API int nvrtcCreateProgram(void **program, const char *source, const char *name,
                              int header_count, const char *const *headers,
                              const char *const *header_names);
SW_API int nvrtcCompileProgram(void *program, int option_count, const char *const *options);
SW_API int nvrtcGetProgramLogSize(void *program, size_t *bytes);
SW_API int nvrtcGetProgramLog(void *program, char *log);
SW_API int nvrtcGetCUBINSize(void *program, size_t *bytes);
SW_API int nvrtcGetCUBIN(void *program, char *cubin);
SW_API int nvrtcGetLTOIRSize(void *program, size_t *bytes);
SW_API int nvrtcGetLTOIR(void *program, char *ltoir);
SW_API int nvrtcDestroyProgram(void **program);

enum { MOST_OPTIONS = 32, MOST_LINKED = 16 };

typedef struct {
    const char *source, *name;
    const char *const *options;
    int option_count; /* At most MOST_OPTIONS. */
    FILE *log;
    char *const *linked; /* More sources to link in, at most MOST_LINKED. */
    int linked_count;
} Compilation;

/* Whether the compilation asks for LTO-IR. NVRTC then assembles no PTX, and so does not check
 * it. */
bool is_for_linker(const Compilation *compilation);

#define FIRST_HASH 2166136261U
/* Mixes `text` into the uint32_t at `context`, by FNV-1a. */
void add_to_hash(void *context, const char *text);

/* The folder that records which sets of kernel files have been compiled in full, or NULL. */
const char *folder_of_compiled_sets(void);
/* The architectures that the real NVRTC checks each program for, such as "sm_75 sm_90". */
const char *checked_architectures(void);
/* Whether the real NVRTC accepts the source for each of checked_architectures(). */
bool check_with_nvrtc(const Compilation *compilation);

/* Compiles the source for the host. Returns the bytes of a shared object, which the caller frees,
 * or NULL on failure. */
char *compile_for_host(const Compilation *compilation, size_t *bytes);
/* Calls `visit` with each text, other than the source, that the shared object depends on. */
void visit_host_settings(void (*visit)(void *context, const char *text), void *context);
