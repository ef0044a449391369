/* The emulator's NVRTC. It checks a source with the real NVRTC, and then compiles it for the
 * host. */
#include "compiler.h"
#include "image.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *source, *name, *log, *object;
    size_t log_bytes, object_bytes;
} Program;

void add_to_hash(void *context, const char *text) {
    uint32_t *hash = context;
    do *hash = (*hash ^ (unsigned char)*text) * 16777619U;
    while (*text++);
}

/* The minor version is a hash of the emulator's settings. swath keys its disk cache on the version,
 * so a program that was cached with fewer checks cannot excuse a later test run from its own. */
int nvrtcVersion(int *major, int *minor) {
    uint32_t hash = FIRST_HASH;
    visit_host_settings(add_to_hash, &hash);
    add_to_hash(&hash, checked_architectures());
    add_to_hash(&hash, folder_of_compiled_sets() ? "some in full" : "all in full");
    *major = 13;
    *minor = (int)(hash >> 1);
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(int result) {
    switch (result) {
    case NVRTC_SUCCESS: return "NVRTC_SUCCESS";
    case NVRTC_ERROR_OUT_OF_MEMORY: return "NVRTC_ERROR_OUT_OF_MEMORY";
    case NVRTC_ERROR_INVALID_INPUT: return "NVRTC_ERROR_INVALID_INPUT";
    case NVRTC_ERROR_COMPILATION: return "NVRTC_ERROR_COMPILATION";
    default: return "NVRTC_ERROR unknown";
    }
}

int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names) {
    if (!source || header_count) return NVRTC_ERROR_INVALID_INPUT;
    Program *made = *program = calloc(1, sizeof *made);
    if (!made) return NVRTC_ERROR_OUT_OF_MEMORY;
    made->source = strdup(source);
    made->name = strdup(name ? name : "default_program");
    if (made->source && made->name) return NVRTC_SUCCESS;
    nvrtcDestroyProgram(program);
    return NVRTC_ERROR_OUT_OF_MEMORY;
}

bool is_for_linker(const Compilation *compilation) {
    for (int i = 0; i < compilation->option_count; i++)
        if (strcmp(compilation->options[i], "-dlto") == 0) return true;
    return false;
}

int nvrtcCompileProgram(void *program, int option_count, const char *const *options) {
    Program *self = program;
    if (self->log || option_count > MOST_OPTIONS) return NVRTC_ERROR_INVALID_INPUT;
    Compilation compilation = {self->source, self->name, options, option_count,
                               .log = open_memstream(&self->log, &self->log_bytes)};
    if (!compilation.log) return NVRTC_ERROR_OUT_OF_MEMORY;
    bool compiled = check_with_nvrtc(&compilation) &&
                    (is_for_linker(&compilation) ||
                     (self->object = compile_for_host(&compilation, &self->object_bytes)));
    fclose(compilation.log);
    return compiled ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

int nvrtcGetProgramLogSize(void *program, size_t *bytes) {
    *bytes = ((const Program *)program)->log_bytes + 1;
    return NVRTC_SUCCESS;
}

int nvrtcGetProgramLog(void *program, char *log) {
    const Program *self = program;
    memcpy(log, self->log ? self->log : "", self->log_bytes + 1);
    return NVRTC_SUCCESS;
}

int nvrtcGetCUBINSize(void *program, size_t *bytes) {
    const Program *self = program;
    *bytes = self->object ? sizeof(ImageHeader) + self->object_bytes : 0;
    return NVRTC_SUCCESS;
}

int nvrtcGetCUBIN(void *program, char *cubin) {
    const Program *self = program;
    if (!self->object) return NVRTC_ERROR_INVALID_INPUT;
    write_image(cubin, self->object, self->object_bytes);
    return NVRTC_SUCCESS;
}

/* The emulator has no PTX, and returns an empty string. */
SW_API int nvrtcGetPTXSize(void *program, size_t *bytes) {
    *bytes = 1;
    return NVRTC_SUCCESS;
}

SW_API int nvrtcGetPTX(void *program, char *ptx) {
    *ptx = 0;
    return NVRTC_SUCCESS;
}

static const int ARCHITECTURES[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

SW_API int nvrtcGetNumSupportedArchs(int *count) {
    *count = sizeof ARCHITECTURES / sizeof *ARCHITECTURES;
    return NVRTC_SUCCESS;
}

SW_API int nvrtcGetSupportedArchs(int *architectures) {
    memcpy(architectures, ARCHITECTURES, sizeof ARCHITECTURES);
    return NVRTC_SUCCESS;
}

int nvrtcGetLTOIRSize(void *program, size_t *bytes) {
    *bytes = sizeof LTOIR_MAGIC + strlen(((const Program *)program)->source);
    return NVRTC_SUCCESS;
}

int nvrtcGetLTOIR(void *program, char *ltoir) {
    stpcpy(stpcpy(ltoir, LTOIR_MAGIC), ((const Program *)program)->source);
    return NVRTC_SUCCESS;
}

int nvrtcDestroyProgram(void **program) {
    Program *self = *program;
    if (!self) return NVRTC_ERROR_INVALID_INPUT;
    free(self->source);
    free(self->name);
    free(self->log);
    free(self->object);
    free(self);
    *program = NULL;
    return NVRTC_SUCCESS;
}
