/* The emulator's nvJitLink. Its LTO-IR is source text, so linking compiles those sources together
 * for the host. */
#include "compiler.h"
#include "image.h"
#include <stdlib.h>

enum { NVJITLINK_SUCCESS, NVJITLINK_ERROR_INVALID_INPUT = 3, NVJITLINK_ERROR_INTERNAL = 6 };
enum { NVJITLINK_INPUT_LTOIR = 3 };

typedef struct {
    char *sources[MOST_LINKED], *log, *object;
    int source_count;
    size_t log_bytes, object_bytes;
    bool to_ptx;
} Link;

SW_API int nvJitLinkVersion(unsigned *major, unsigned *minor) {
    *major = 13, *minor = 0;
    return NVJITLINK_SUCCESS;
}

SW_API int nvJitLinkCreate(void **link, uint32_t count, const char *const *options) {
    Link *made = *link = calloc(1, sizeof *made);
    for (uint32_t i = 0; made && i < count; i++) made->to_ptx |= strcmp(options[i], "-ptx") == 0;
    return made ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INTERNAL;
}

SW_API int nvJitLinkAddData(void *link, int kind, const void *data, size_t bytes,
                            const char *name) {
    Link *self = link;
    if (kind != NVJITLINK_INPUT_LTOIR || self->source_count == MOST_LINKED ||
        bytes < sizeof LTOIR_MAGIC || memcmp(data, LTOIR_MAGIC, strlen(LTOIR_MAGIC)) != 0)
        return NVJITLINK_ERROR_INVALID_INPUT;
    char *source = strndup(data, bytes);
    if (source) self->sources[self->source_count++] = source;
    return source ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INTERNAL;
}

SW_API int nvJitLinkComplete(void *link) {
    Link *self = link;
    if (self->to_ptx) return NVJITLINK_SUCCESS;
    Compilation compilation = {.source = self->sources[0],
                               .log = open_memstream(&self->log, &self->log_bytes),
                               .linked = self->sources + 1,
                               .linked_count = self->source_count - 1};
    if (!compilation.log) return NVJITLINK_ERROR_INTERNAL;
    if (compilation.source) self->object = compile_for_host(&compilation, &self->object_bytes);
    fclose(compilation.log);
    return self->object ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INVALID_INPUT;
}

SW_API int nvJitLinkGetErrorLogSize(void *link, size_t *bytes) {
    *bytes = ((const Link *)link)->log_bytes;
    return NVJITLINK_SUCCESS;
}

SW_API int nvJitLinkGetErrorLog(void *link, char *log) {
    const Link *self = link;
    if (self->log) memcpy(log, self->log, self->log_bytes);
    return NVJITLINK_SUCCESS;
}

SW_API int nvJitLinkGetLinkedCubinSize(void *link, size_t *bytes) {
    *bytes = sizeof(ImageHeader) + ((const Link *)link)->object_bytes;
    return NVJITLINK_SUCCESS;
}

SW_API int nvJitLinkGetLinkedCubin(void *link, char *cubin) {
    const Link *self = link;
    if (!self->object) return NVJITLINK_ERROR_INVALID_INPUT;
    write_image(cubin, self->object, self->object_bytes);
    return NVJITLINK_SUCCESS;
}

/* The emulator has no PTX, and returns an empty string. */
SW_API int nvJitLinkGetLinkedPtxSize(void *link, size_t *bytes) {
    *bytes = 1;
    return NVJITLINK_SUCCESS;
}

SW_API int nvJitLinkGetLinkedPtx(void *link, char *ptx) {
    *ptx = 0;
    return NVJITLINK_SUCCESS;
}

SW_API int nvJitLinkDestroy(void **link) {
    Link *self = *link;
    for (int i = 0; i < self->source_count; i++) free(self->sources[i]);
    free(self->log);
    free(self->object);
    free(self);
    *link = NULL;
    return NVJITLINK_SUCCESS;
}
